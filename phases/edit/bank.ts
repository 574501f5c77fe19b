/** What the two banks share: work that need not be repeated, and leaving out an example. */
import { gridKey } from "../arc/mod.ts";
import type { Canvas, Example, Problem } from "./problem.ts";

/** Enough for all that one context asks of both banks. The units of a context come in a row. */
const MOST_KEPT = 1024;
const kept = new Map<string, unknown>();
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

/**
 * A family that looks only at grids gives the same for every seed, and for every arm that chose the
 * same baseline, so its candidates are computed once.
 */
export function shared<T>(family: string, known: Example[], canvas: Canvas, compute: () => T): T {
  if (kept.size >= MOST_KEPT) kept.clear();
  const key = [family, ...[canvas, ...known].map(digestOf)].join(" ");
  return kept.getOrInsertComputed(key, compute) as T;
}

/** The examples that a candidate is fitted on when it is scored on `scored`. */
export function fittingSet({ examples, lowK }: Problem, scored: Example): Example[] {
  return lowK ? examples : examples.filter((example) => example !== scored);
}
