/** What the mask and colour stages are given. No type here has room for the query's target. */
import type { SparseVector } from "../../engine/mod.ts";
import type { Grid } from "../arc/mod.ts";
import type { Mask } from "./cells.ts";

/** A grid to be edited. */
export type Canvas = {
  input: Grid;
  /** The selected baseline rule, applied to the input. */
  baseline: Grid;
  /** The arm's features of the input. */
  vector: SparseVector;
};

/** A conditioning pair whose baseline has the shape of its output. */
export type Example = {
  /** Its place among the conditioning pairs. */
  pair: number;
  canvas: Canvas;
  output: Grid;
  edits: Mask;
};

export type Problem = {
  examples: Example[];
  query: Canvas;
  /** Fewer than three conditioning pairs: too few to leave one out. */
  lowK: boolean;
  /** The master seed, lane, task, query index and arm, from which seeds and tie-breaks derive. */
  identity: readonly (string | number)[];
  maxSteps: number;
};

/** The colours that the examples' edited cells end up with, one entry per cell. */
export function editColors(examples: readonly Example[]): number[] {
  return examples.flatMap(({ output, edits }) =>
    [...output.cells].filter((_, cell) => edits.cells[cell]),
  );
}

/** The examples that a candidate is fitted on when it is scored on `scored`. */
export function fittingSet({ examples, lowK }: Problem, scored: Example): Example[] {
  return lowK ? examples : examples.filter((example) => example !== scored);
}

/** SHA-256, in hex, of a protocol's key for this problem. */
export function keyDigest(namespace: string, { identity }: Problem, last: string): string {
  return Bun.SHA256.hash([namespace, ...identity, last].join("\0"), "hex");
}
