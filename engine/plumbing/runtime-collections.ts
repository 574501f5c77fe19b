/**
 * How each runtime is made to collect garbage. JavaScript keeps the target of a `WeakRef` until the
 * running code yields, so in a loop that never does, a collection must first let go of those.
 */

/** `bytes` is about as much garbage as there may be. */
export type Collection = (bytes: number) => void;

interface Collections {
  /** Of recent objects only, and so quick however large the program's own data. */
  quick?: Collection;
  full: Collection;
  /** Whether it can only be asked for, and happens after the program has yielded. */
  waits?: boolean;
}

function underBun(): Collections {
  const jsc = process.getBuiltinModule("bun:jsc") as typeof import("bun:jsc");
  const after = (collect: () => void) => (): void => {
    jsc.releaseWeakRefs();
    collect();
  };
  return { quick: after(jsc.edenGC), full: after(jsc.fullGC) };
}

/** V8 lets go whenever a queue of microtasks has run, and this context has a queue of its own. */
function underNode(): Collections {
  const vm = process.getBuiltinModule("node:vm");
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  const context = vm.createContext({}, { microtaskMode: "afterEvaluate" });
  const collector = (): (() => void) => vm.runInContext("globalThis.gc", context);
  // A runtime that only imitates Node may ignore the flag.
  return collector() ? { full: () => collector()() } : IN_A_BROWSER;
}

/** A browser collects when buffers pile up. One that is never written takes no real memory. */
const IN_A_BROWSER: Collections = {
  full: (bytes) => setTimeout(() => new ArrayBuffer(2 * bytes)),
  waits: true,
};

let found: Collections | undefined;

export function collections(): Collections {
  if (typeof globalThis.process?.getBuiltinModule !== "function") return IN_A_BROWSER;
  found ??= typeof Bun === "undefined" ? underNode() : underBun();
  return found;
}
