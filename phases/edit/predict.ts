/** The pipeline for one context, arm and seed: baseline, mask, colours. It is given no target. */
import { type Arm, type Context, type Grid, gridKey, sameShape } from "../arc/mod.ts";
import { selectBaseline } from "./baseline.ts";
import { difference } from "./cells.ts";
import {
  type ColorStage,
  type Example,
  editColors,
  type MaskStage,
  type Problem,
} from "./problem.ts";

/** With fewer conditioning pairs, none can be left out, and a failure counts as starvation. */
export const ENOUGH_PAIRS = 3;

type Trial = { context: Context; armName: string; arm: Arm; seed: number; maxSteps: number };

/** Plain JSON. Grids are `gridKey`s. */
export type Prediction = Awaited<ReturnType<typeof predict>>;

export function poseProblem({ context, armName, arm, seed, maxSteps }: Trial) {
  const { choice, apply } = selectBaseline(context.conditioning, arm);
  const canvasFor = (input: Grid) => ({ input, baseline: apply(input), vector: arm.vector(input) });
  const examples = context.conditioning.flatMap(({ input, output }, pair): Example[] => {
    const canvas = canvasFor(input);
    if (!sameShape(canvas.baseline, output)) return [];
    return [{ pair, canvas, output, edits: difference(canvas.baseline, output) }];
  });
  const problem: Problem = {
    examples,
    query: canvasFor(context.query),
    lowK: context.conditioning.length < ENOUGH_PAIRS,
    identity: [seed, context.lane, context.taskId, context.index, armName],
    maxSteps,
  };
  return { problem, choice };
}

export async function predict(stages: { mask: MaskStage; color: ColorStage }, trial: Trial) {
  const { problem, choice } = poseProblem(trial);
  const predictColors = await stages.color.fit(problem);
  const masks = await stages.mask.fit(problem, predictColors);
  const colors = predictColors(masks.examples);
  return {
    contextId: trial.context.id,
    arm: trial.armName,
    seed: trial.seed,
    baselineChoice: choice,
    noConditioningEdits: editColors(problem.examples).length === 0,
    baseline: gridKey(problem.query.baseline),
    mask: gridKey(masks.query),
    colors: gridKey(colors.query),
    curves: [...masks.curves, ...colors.curves],
    threshold: masks.threshold,
    maskCandidates: masks.candidates,
    colorRules: colors.candidates,
  };
}
