/** The control: the same tasks with noise for outputs. A gate that noise clears shows little. */
import { Generator } from "../../engine/numbers/random.ts";
import { COLOR_COUNT, makeGrid, type Pair, pairKey } from "../arc/mod.ts";
import type { Example } from "./oracle/oracle.ts";

/** Keeps the input and the output's shape. The seed is the pair itself, so order does not count. */
function withRandomOutput(pair: Pair): Pair {
  const random = new Generator(`control ${pairKey(pair)}`);
  const output = makeGrid(pair.output, () => random.integer(COLOR_COUNT));
  return { input: pair.input, output };
}

/** The same contexts of one task, once every output is noise. */
export function withNoise(examples: readonly Example[]): Example[] {
  const known = new Map<Pair, Pair>();
  const noisy = (pair: Pair) => known.getOrInsertComputed(pair, withRandomOutput);
  return examples.map(({ answer, conditioning }) => ({
    answer: noisy(answer),
    conditioning: conditioning.map(noisy),
  }));
}
