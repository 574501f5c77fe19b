/** Recall: an input that a demonstration has gets that demonstration's output. */
import { gridFromRows, gridToRows, sameGrid } from "../../arc/mod.ts";
import type { Family, Problem } from "../family.ts";

type Example = Record<"input" | "output", number[][]>;

/** It is no search: the ranking adds its rules itself, whatever the families and the budget. */
export const recall = {
  name: "recall",
  search: ({ demonstrations, queries }: Problem) =>
    demonstrations
      .filter(({ input }) => queries.some((query) => sameGrid(query, input)))
      .map(({ input, output }) => ({
        rule: { input: gridToRows(input), output: gridToRows(output) },
        bits: 0,
      })),
  apply: ({ input, output }, grid) =>
    sameGrid(gridFromRows(input), grid) ? gridFromRows(output) : undefined,
  describe: () => ["this input is that of an example, so copy that example's output"],
} satisfies Family<Example>;
