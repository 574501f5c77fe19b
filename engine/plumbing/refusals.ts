/** Slips that JavaScript would let pass in silence: a name that we lack, and extra arguments. */

/**
 * Makes each name throw with our spelling, where JavaScript would give undefined or set a new
 * field. A program may still add a method of that name, and a subclass a field.
 */
export function refuseNames(prototype: object, owner: string, ours: Record<string, string>): void {
  for (const [name, spelling] of Object.entries(ours)) {
    const refuse = (): never => {
      throw new TypeError(`${owner} has no ${name}; write ${spelling}`);
    };
    Object.defineProperty(prototype, name, {
      get: refuse,
      set(value: unknown) {
        if (typeof value !== "function" && Object.getPrototypeOf(this) === prototype) refuse();
        addField(this, name, value);
      },
      configurable: true,
    });
  }
}

/** What `target[name] = value` does when no setter is in the way. */
export function addField(target: object, name: string, value: unknown): void {
  const plain = { value, writable: true, enumerable: true, configurable: true };
  Object.defineProperty(target, name, plain);
}

/** Refuses arguments past the last, but not the index and list that `map` gives its callback. */
export function refuseExtra(op: string, extra: readonly unknown[], advice: string): void {
  if (extra[0] === undefined) return;
  const last = extra.at(-1);
  if (Array.isArray(last) || ArrayBuffer.isView(last)) return;
  throw new TypeError(`${op} was given too many arguments; ${advice}`);
}
