/** The colour stage that trains an MLP on the edited conditioning cells. */
import { crossEntropy, tensor } from "../../../engine/mod.ts";
import { COLOR_COUNT, cellsWhere, type Grid } from "../../arc/mod.ts";
import { gridOf } from "../cells.ts";
import { Initial } from "../learner/initial.ts";
import { curvePoints, fit, type Objective } from "../learner/train.ts";
import { baselineColors, type ColorStage, type Example, editColors } from "../problem.ts";

export function classWeights(labels: number[]): number[] {
  const counts = new Array<number>(COLOR_COUNT).fill(0);
  for (const color of labels) counts[color]++;
  const largest = Math.max(...counts);
  // The rule's lower bound, 0.25, is never reached: no count is above the largest.
  return counts.map((count) => (count === 0 ? 1 : Math.min(Math.sqrt(largest / count), 5)));
}

export function colorObjective(examples: readonly Example[]): Objective {
  const labels = editColors(examples);
  const weights = Float32Array.from(classWeights(labels));
  const samples = examples.map(({ canvas, edits }) => ({
    canvas,
    cells: cellsWhere(edits, Boolean),
  }));
  return {
    samples: samples.filter(({ cells }) => cells.length > 0),
    labels,
    outputs: COLOR_COUNT,
    dropout: 0.05,
    loss: (logits, colors) => crossEntropy(logits, colors, { weight: tensor(weights) }),
  };
}

/** A tie goes to the lower colour. */
function likeliestColors(baseline: Grid, logits: number[]): Grid {
  return gridOf(baseline, (cell) => {
    const ofCell = logits.slice(cell * COLOR_COUNT, (cell + 1) * COLOR_COUNT);
    return ofCell.indexOf(Math.max(...ofCell));
  });
}

export const learnedColor: ColorStage = {
  families: [],
  async fit(problem) {
    const objective = colorObjective(problem.examples);
    if (objective.labels.length === 0) return () => baselineColors(problem);

    const canvases = [problem.query, ...problem.examples.map(({ canvas }) => canvas)];
    const initial = new Initial(problem, "color");
    const { losses, logits } = await fit(objective, initial, problem.maxSteps, canvases);
    const [query, ...examples] = canvases.map(({ baseline }, i) =>
      likeliestColors(baseline, logits[i]),
    );
    const curve = { model: "color", leftOut: null, points: curvePoints(losses) } as const;
    return () => ({ examples, query, curves: [curve] });
  },
};
