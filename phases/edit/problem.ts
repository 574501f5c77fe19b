/**
 * The two exchangeable stages, where to edit and in what colour: what they are given, and what they
 * give back. No type here has room for the query's target.
 */
import type { SparseVector } from "../../engine/mod.ts";
import type { Grid } from "../arc/mod.ts";
import type { Figure } from "../run/mod.ts";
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

/** How a network's loss fell. `leftOut` is the conditioning pair that it did not see, if any. */
export type Curve = {
  model: "mask" | "color";
  leftOut: number | null;
  points: { step: number; loss: number }[];
};

/** One candidate of a bank. Its scores are pooled over the conditioning pairs. */
type Candidate<Score extends string> = {
  /** `<family>:<name>`, and for a mask `:<variant>`. */
  id: string;
  family: string;
  sourceBinding: boolean;
  scores: Record<Score, Figure>;
  /** Its mask or its colours on the query, as a `gridKey`. */
  query: string;
};

export type ColorRule = Candidate<"accuracy" | "nonmodalRecall" | "strayCells"> & {
  /** Whether it is the chosen rule, or one of the three that vote. */
  selected: boolean;
  /** The query's cells whose key the rule had not seen, as a `gridKey`. */
  unseen: string;
};

type MaskScore = "f1" | "nonmodalRecall" | "precision" | "massError" | "overEdit";

/** `plainId` names the same candidate without a morphological variant. */
export type MaskCandidate = Candidate<MaskScore> & { plainId: string };

/** A stage's masks or colours, for each example and the query. A bank adds its candidates, best first. */
type Grids<Kind> = { examples: Grid[]; query: Grid; curves: Curve[]; candidates?: Kind[] };

/** Colour rules break ties under a mask, so the colours may depend on the examples' masks. */
export type ColorPredictor = (exampleMasks: Mask[]) => Grids<ColorRule>;

/** `families` names a bank's families. A learner has none. */
export type ColorStage = { families: string[]; fit(problem: Problem): Promise<ColorPredictor> };

/** A learner adds the probability from which a cell is edited. */
export type PredictedMasks = Grids<MaskCandidate> & { threshold?: number };

export type MaskStage = {
  families: string[];
  fit(problem: Problem, predictColors: ColorPredictor): Promise<PredictedMasks>;
};

/** With no edit to learn from, every cell keeps the colour of its baseline. */
export function baselineColors({ examples, query }: Problem): Grids<ColorRule> {
  const baselines = examples.map(({ canvas }) => canvas.baseline);
  return { examples: baselines, query: query.baseline, curves: [] };
}

/** The colours that the examples' edited cells end up with, one entry per cell. */
export function editColors(examples: readonly Example[]): number[] {
  return examples.flatMap(({ output, edits }) =>
    [...output.cells].filter((_, cell) => edits.cells[cell]),
  );
}

/** SHA-256, in hex, of a protocol's key for this problem. */
export function keyDigest(namespace: string, { identity }: Problem, last: string): string {
  return Bun.SHA256.hash([namespace, ...identity, last].join("\0"), "hex");
}
