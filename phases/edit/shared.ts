/**
 * Work that arms and seeds share. A family that looks only at grids gives the same for every seed,
 * and for every arm that chose the same baseline, so its candidates are computed once.
 */
import { gridKey } from "../arc/mod.ts";
import type { Canvas, Example } from "./problem.ts";

/** Enough for all that one context asks of a bank. The units of a context come in a row. */
const MOST_KEPT = 512;

const digests = new WeakMap<Canvas | Example, string>();

function digestOf(part: Canvas | Example): string {
  return digests.getOrInsertComputed(part, () => {
    const parts =
      "canvas" in part
        ? [part.pair, digestOf(part.canvas), gridKey(part.output)]
        : [gridKey(part.input), gridKey(part.baseline)];
    return Bun.SHA256.hash(parts.join(" "), "base64");
  });
}

export class SharedWork<Value> {
  readonly #kept = new Map<string, Value>();

  get(family: string, examples: Example[], canvas: Canvas, compute: () => Value): Value {
    if (this.#kept.size >= MOST_KEPT) this.#kept.clear();
    const key = [family, ...[canvas, ...examples].map(digestOf)].join(" ");
    return this.#kept.getOrInsertComputed(key, compute);
  }
}
