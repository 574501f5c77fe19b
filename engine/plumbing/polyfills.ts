/**
 * The few standard features that the engine uses and Node 20 or some browser lacks. Only the
 * JavaScript build includes this file, and it adds only what is missing.
 */

function provide(owner: object, name: string, value: unknown): void {
  if (name in owner) return;
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

// Compilers that rewrite `using` look for this very symbol.
provide(Symbol, "dispose", Symbol.for("Symbol.dispose"));

type Table = Map<unknown, unknown>;

function getOrInsertComputed(this: Table, key: unknown, make: (key: unknown) => unknown): unknown {
  if (!this.has(key)) this.set(key, make(key));
  return this.get(key);
}

function getOrInsert(this: Table, key: unknown, value: unknown): unknown {
  return getOrInsertComputed.call(this, key, () => value);
}

for (const { prototype } of [Map, WeakMap]) {
  provide(prototype, "getOrInsertComputed", getOrInsertComputed);
  provide(prototype, "getOrInsert", getOrInsert);
}
