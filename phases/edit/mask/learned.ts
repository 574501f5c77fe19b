/** The mask stage that trains an MLP and picks its threshold on the conditioning pairs. */
import { sameGrid } from "../../arc/mod.ts";
import { applyEdit, maskOf } from "../cells.ts";
import { maskFigures, rankBy, settle } from "../figures.ts";
import { MaskLearner, THRESHOLDS } from "../learner/mask-learner.ts";
import type { ColorPredictor, Example, MaskStage } from "../problem.ts";

/**
 * Masks shrink as the threshold rises, so thresholds of equal mass form one run, and one of them
 * is nearest to 0.5. The protocol's `threshold_tiebreak` seed thus never has a tie to break.
 */
export function selectThreshold(
  examples: Example[],
  probabilities: number[][],
  predictColors: ColorPredictor,
) {
  const gold = examples.map(({ edits }) => edits);
  const trials = THRESHOLDS.map((threshold) => ({
    threshold,
    masks: gold.map((edits, i) => maskOf(edits, (cell) => probabilities[i][cell] >= threshold)),
  }));
  return rankBy(trials, ({ threshold, masks }) => {
    const colors = predictColors(masks).examples;
    const exact = examples.filter(({ canvas, output }, i) =>
      sameGrid(applyEdit(canvas.baseline, masks[i], colors[i]), output),
    );
    const { f1, predicted } = maskFigures(masks, gold);
    return [-exact.length, -(f1 ?? 0), predicted, settle(Math.abs(threshold - 0.5))];
  })[0];
}

export const learnedMask: MaskStage = {
  families: [],
  async fit(problem, predictColors) {
    const { examples, query } = problem;
    const learner = new MaskLearner(problem);
    const onQuery = await learner.probabilities(examples, query);
    const onExamples = await Array.fromAsync(examples, ({ canvas }) =>
      learner.probabilities(examples, canvas),
    );
    const { threshold, masks } = selectThreshold(examples, onExamples, predictColors);
    return {
      examples: masks,
      query: maskOf(query.baseline, (cell) => onQuery[cell] >= threshold),
      curves: learner.curves,
      threshold,
    };
  },
};
