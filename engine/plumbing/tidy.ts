/** A scope that a function's result outlives. */
import { Resource, scope } from "../memory.ts";

class Bundle extends Resource {
  /** Holds every resource that can be reached from `value` through public fields, maps and sets. */
  add(value: unknown): void {
    const found = new Set([value]);
    for (const item of found) {
      if (item instanceof Resource) {
        if (!item.released) this.hold(item);
      } else if (item && typeof item === "object" && !ArrayBuffer.isView(item)) {
        const isCollection = item instanceof Map || item instanceof Set;
        for (const inner of isCollection ? item : Object.values(item)) found.add(inner);
      }
    }
  }
}

/** Runs `compute` in a scope, and frees all but the tensors in what it returns, and their graph. */
export function tidy<T>(compute: () => T): T {
  const kept = new Bundle();
  using _ = scope();
  const result = compute();
  if (result instanceof Promise)
    throw new TypeError("tidy: the function must not be async; use scope");
  kept.add(result);
  return result;
}
