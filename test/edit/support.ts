import { ARMS, gridFromRows } from "../../phases/arc/mod.ts";
import { difference } from "../../phases/edit/cells.ts";

/** A grid from rows of digits: "12 34". */
export const grid = (text) => gridFromRows(text.split(" ").map((row) => [...row].map(Number)));

export const text = ({ height, width, cells }) =>
  Array.from({ length: height }, (_, y) => cells.slice(y * width, (y + 1) * width).join("")).join(
    " ",
  );

export function canvas(input, baseline = input, arm = ARMS.metadata_only) {
  return { input: grid(input), baseline: grid(baseline), vector: arm.vector(grid(input)) };
}

/** Each pair is [input, output], or [input, output, baseline]. */
export function examplesOf(pairs, arm) {
  return pairs.map(([input, output, baseline], pair) => {
    const own = canvas(input, baseline, arm);
    return {
      pair,
      canvas: own,
      output: grid(output),
      edits: difference(own.baseline, grid(output)),
    };
  });
}

export function problemOf(pairs, query, { maxSteps = 1, arm = undefined, seed = 1 } = {}) {
  return {
    examples: examplesOf(pairs, arm),
    query: canvas(query, query, arm),
    lowK: pairs.length < 3,
    identity: [seed, "pttest", "planted", 0, "arm"],
    maxSteps,
  };
}
