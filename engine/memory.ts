/**
 * Who frees a tensor. Everything is held by the scope it was made in, and by whatever else needs
 * it: a view holds its storage, and a result holds the inputs that its gradient will read. It goes
 * when its last holder does, or sooner if plumbing/collector.ts finds that nothing refers to it.
 */

import { makeRoom } from "./plumbing/collector.ts";
import { Entry, scopes } from "./plumbing/ledger.ts";
import { recording } from "./plumbing/recording.ts";

/** Something that lives for as long as it has a holder. */
export class Resource {
  readonly #entry: Entry;

  constructor(free?: () => void) {
    makeRoom(0);
    this.#entry = new Entry(this, free);
    scopes[scopes.length - 1].held.push(this.#entry);
    recording?.made.add(this);
  }

  /** Whether it has been freed. Any use then throws. */
  get released(): boolean {
    return this.#entry.holders === 0;
  }

  /** Whether it has several holders. */
  get shared(): boolean {
    return this.#entry.holders > 1;
  }

  /** Keeps `other` from being freed with its scope, for at least as long as this lives. */
  protected hold(other: Resource): void {
    if (this.released || other.released) throw releasedError();
    other.#entry.holders++;
    this.#entry.held.push(other.#entry);
  }

  /** Holds `next` in place of `previous`. */
  protected exchange(previous: Resource | undefined, next: Resource | undefined): void {
    if (next) this.hold(next);
    if (previous && !this.released) {
      const { held } = this.#entry;
      held.splice(held.lastIndexOf(previous.#entry), 1);
      previous.#entry.release();
    }
  }
}

export function releasedError(): Error {
  return new Error(
    "This tensor was released when its scope closed. Return it from tidy(), or await its user first.",
  );
}

class Scope implements Disposable {
  readonly #entry = new Entry(this);

  constructor() {
    scopes.push(this.#entry);
  }

  [Symbol.dispose](): void {
    if (this.#entry.holders === 0) return;
    const innermost = scopes[scopes.length - 1] === this.#entry;
    if (innermost) scopes.pop();
    else scopes.splice(scopes.lastIndexOf(this.#entry), 1);
    this.#entry.release();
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
