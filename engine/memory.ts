/**
 * Who frees a tensor. The garbage collector cannot see a back end's memory, so everything is
 * held by the scope it was made in, and by whatever else needs it: a view holds its storage, a
 * result holds the inputs that its gradient will read. When the last holder goes, so does it.
 */

import type { Tensor } from "./tensor.ts";

const openScopes: Scope[] = [];

/** Something that lives for as long as it has a holder. */
export class Resource {
  #holders = 1;
  readonly #held: Resource[] = [];

  /** With no scope open, the first hold is never given up. */
  constructor(owner: Resource | null = openScopes.at(-1) ?? null) {
    if (owner) owner.#held.push(this);
  }

  /** Whether it has been freed. Any use then throws. */
  get released(): boolean {
    return this.#holders === 0;
  }

  /** Whether it has several holders. */
  get shared(): boolean {
    return this.#holders > 1;
  }

  /** Keeps `other` alive for at least as long as this. */
  protected hold(other: Resource): void {
    if (this.released || other.released) throw releasedError();
    other.#holders++;
    this.#held.push(other);
  }

  /** Holds `next` in place of `previous`. */
  protected exchange(previous: Resource | undefined, next: Resource | undefined): void {
    if (next) this.hold(next);
    if (previous && !this.released) {
      this.#held.splice(this.#held.lastIndexOf(previous), 1);
      previous.release();
    }
  }

  /** Gives up one hold. A work list stands in for recursion, as graphs can be very deep. */
  protected release(): void {
    const pending: Resource[] = [this];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (--next.#holders > 0) continue;
      for (const held of next.#held) pending.push(held);
      next.#held.length = 0;
      next.free();
    }
  }

  protected free(): void {}
}

export function releasedError(): Error {
  return new Error(
    "This tensor was released when its scope closed. Return it from tidy(), or await its user first.",
  );
}

class Scope extends Resource implements Disposable {
  constructor() {
    super(null);
    openScopes.push(this);
  }

  [Symbol.dispose](): void {
    if (this.released) return;
    const innermost = openScopes.at(-1) === this;
    openScopes.splice(openScopes.lastIndexOf(this), 1);
    this.release();
    if (!innermost) {
      throw new Error("Scopes closed out of order: two async tasks had one open at the same time");
    }
  }
}

/** After `using _ = scope()`, the tensors made in a block are freed at its end. */
export function scope(): Disposable;
/** The same where there is no `using`: frees when `compute` returns, or its promise settles. */
export function scope<T>(compute: () => T): T;
export function scope(compute?: () => unknown): unknown {
  return within(new Scope(), compute);
}

/** Gives `opened` for `using` to close, or else closes it after `compute`. */
export function within(opened: Disposable, compute?: () => unknown): unknown {
  if (!compute) return opened;
  const close = (): void => opened[Symbol.dispose]();
  let result: unknown;
  try {
    result = compute();
    return result instanceof Promise ? result.finally(close) : result;
  } finally {
    if (!(result instanceof Promise)) close();
  }
}

/** One replaceable value, such as a growing cache, that lasts as long as the slot's own scope. */
export class Slot<T extends Resource = Tensor> extends Resource {
  #value: T | undefined;

  constructor(value?: T) {
    super();
    this.value = value;
  }

  /** Setting it lets go of the value before. */
  get value(): T | undefined {
    return this.#value;
  }

  set value(next: T | undefined) {
    this.exchange(this.#value, next);
    this.#value = next;
  }
}
