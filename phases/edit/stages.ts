/** The two exchangeable stages of the pipeline: where to edit, and in what colour. */
import type { Grid } from "../arc/mod.ts";
import type { Figure } from "../run/mod.ts";
import type { Mask } from "./cells.ts";
import type { Curve } from "./learner/train.ts";
import type { Problem } from "./problem.ts";

/** One rule of the colour bank, as it did on a problem. */
export type ColorRule = {
  /** `<family>:<name>`. */
  id: string;
  family: string;
  sourceBinding: boolean;
  /** Whether it is the chosen rule, or one of the three that vote. */
  selected: boolean;
  /** On the conditioning pairs, pooled. */
  scores: { accuracy: Figure; nonmodalRecall: Figure; strayCells: number };
  /** The colours on the query, and the cells whose key the rule had not seen, as `gridKey`s. */
  query: string;
  unseen: string;
};

/** A colour for every cell, to be used where a mask says so. */
export type PredictedColors = {
  /** For each example, in order. */
  examples: Grid[];
  query: Grid;
  curves: Curve[];
  /** From the rule bank: every rule, best first. */
  rules?: ColorRule[];
};

/** With no edit to learn from, every cell keeps the colour of its baseline. */
export function baselineColors({ examples, query }: Problem): PredictedColors {
  const baselines = examples.map(({ canvas }) => canvas.baseline);
  return { examples: baselines, query: query.baseline, curves: [] };
}

/** Colour rules break ties under a mask, so the colours may depend on the examples' masks. */
export type ColorPredictor = (exampleMasks: Mask[]) => PredictedColors;

export type ColorStage = {
  /** The names of the stage's families; none for a learner. */
  families: string[];
  fit(problem: Problem): Promise<ColorPredictor>;
};

/** One candidate of the mask bank, as it did on a problem. */
export type MaskCandidate = {
  /** `<family>:<name>:<variant>`. */
  id: string;
  family: string;
  /** The id of the same candidate without a morphological variant. */
  plainId: string;
  sourceBinding: boolean;
  /** On the conditioning pairs, pooled. */
  scores: Record<"f1" | "nonmodalRecall" | "precision" | "massError" | "overEdit", Figure>;
  /** The mask on the query, as a `gridKey`. */
  query: string;
};

export type PredictedMasks = {
  /** For each example, in order. */
  examples: Mask[];
  query: Mask;
  curves: Curve[];
  /** From the learner: the probability from which a cell is edited. */
  threshold?: number;
  /** From the candidate bank: every candidate, best first. */
  candidates?: MaskCandidate[];
};

export type MaskStage = {
  /** The names of the stage's families; none for a learner. */
  families: string[];
  fit(problem: Problem, predictColors: ColorPredictor): Promise<PredictedMasks>;
};
