/** Recall: an input that a demonstration has gets that demonstration's output. */
import { gridFromRows, gridToRows, type Pair, sameGrid } from "../../arc/mod.ts";
import type { Family } from "../family.ts";

export const exampleOf = (pair: Pair): number[][][] => [pair.input, pair.output].map(gridToRows);

/** It has no search: the ranking adds its rules itself, whatever the families and the budget. */
export const recall: Family<number[][][]> = {
  name: "recall",
  search: () => [],
  apply: ([from, to], grid) => (sameGrid(gridFromRows(from), grid) ? gridFromRows(to) : undefined),
  describe: () => ["this input is that of an example, so copy that example's output"],
};
