/** The two exchangeable stages of the pipeline: where to edit, and in what colour. */
import type { Grid } from "../arc/mod.ts";
import type { Mask } from "./cells.ts";
import type { ColorRule } from "./color/bank.ts";
import type { Curve } from "./learner/train.ts";
import type { MaskCandidate } from "./mask/bank.ts";
import type { Problem } from "./problem.ts";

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
