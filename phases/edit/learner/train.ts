/** Trains one learner from scratch, with the protocol's optimiser, batches and stopping rule. */
import {
  AdamW,
  clipGradNorm,
  compile,
  dropout,
  layerNorm,
  linear,
  noGrad,
  ones,
  portable,
  scope,
  type Tensor,
  tensor,
} from "../../../engine/mod.ts";
import { finite } from "../../run/mod.ts";
import type { Canvas, Curve } from "../problem.ts";
import { firstLayer, type Sample } from "./first-layer.ts";
import type { Initial } from "./initial.ts";
import { pack, packParameters, rowsOf, takeGradient } from "./packed.ts";

export const LEARNER_VERSION = "structured_edit_mlp_v1";
export const MAX_STEPS = 700;
const PATIENCE = 120;
const LEAST_IMPROVEMENT = 1e-6;
const BATCH = 512;
const MAX_GRADIENT_NORM = 1;
const ADAMW = { lr: 1e-3, betas: [0.9, 0.99], eps: 1e-8, weightDecay: 1e-4 } as const;
const CURVE_SPACING = 20;

/** What to learn: a label for each training row, and how to judge logits against labels. */
export type Objective = {
  samples: Sample[];
  labels: number[];
  outputs: number;
  dropout: number;
  loss(logits: Tensor, labels: Tensor): Tensor;
};

/** From the first layer's output [rows, HIDDEN] to logits [rows, outputs]. */
export function head(
  first: Tensor,
  weights: ReturnType<Initial["head"]>,
  drop = (x: Tensor) => x,
): Tensor {
  const normal = layerNorm(first.gelu(), { weight: weights.normWeight, bias: weights.normBias });
  const second = linear(normal, weights.hiddenWeight, weights.hiddenBias).gelu();
  return linear(drop(second), weights.outputWeight, weights.outputBias);
}

/** The first step, the last, and every twentieth. */
export function curvePoints(losses: number[]): Curve["points"] {
  return losses
    .map((loss, index) => ({ step: index + 1, loss }))
    .filter(({ step }) => step === 1 || step === losses.length || step % CURVE_SPACING === 0);
}

/** Takes steps until there are `maxSteps`, or `PATIENCE` in a row have brought no improvement. */
export async function stepUntilStalled(step: () => Promise<number>, maxSteps: number) {
  const losses: number[] = [];
  let best = { loss: Infinity, step: 0 };
  while (losses.length < maxSteps && losses.length - best.step < PATIENCE) {
    const loss = finite(await step(), `the loss at step ${losses.length + 1}`);
    losses.push(loss);
    if (loss < best.loss - LEAST_IMPROVEMENT) best = { loss, step: losses.length };
  }
  return losses;
}

/** Gives the loss at every step, and then the logits [cells · outputs] on each of `canvases`. */
export async function fit(
  objective: Objective,
  initial: Initial,
  maxSteps: number,
  canvases: Canvas[],
) {
  using _ = scope();
  const first = firstLayer(objective.samples, initial);
  const rest = initial.head(objective.outputs);
  const { flat, parts } = packParameters({ ...first.weights, ...rest });
  const once = Object.values(rest).map(({ shape }) => ones(shape));
  const inverseRootCopies = pack([...first.copies, ...once]).rsqrt();
  const optimizer = new AdamW([flat], ADAMW);
  const labels = tensor(objective.labels);
  const rows = objective.labels.length;
  const [shuffler, dropper] = [initial.stream("batches"), initial.stream("dropout")];
  const drop = (x: Tensor) => dropout(x, objective.dropout, dropper);
  const lossOn = compile((batch?: Tensor) =>
    objective.loss(head(first.forward(parts, batch), parts, drop), rowsOf(labels, batch)),
  );

  const losses = await stepUntilStalled(async () => {
    using _ = scope();
    const batch = rows > BATCH ? tensor(shuffler.permutation(rows).subarray(0, BATCH)) : undefined;
    const loss = lossOn(batch);
    loss.backward();
    // A weight that stands for n copies, each with gradient g, has received n·g. Clipping must see
    // √n·g, whose square counts every copy, and the optimiser g.
    flat.grad = takeGradient(Object.values(parts)).mul(inverseRootCopies);
    clipGradNorm([flat], MAX_GRADIENT_NORM);
    flat.grad = flat.grad.mul(inverseRootCopies);
    optimizer.step();
    return await loss.item();
  }, maxSteps);

  // In float32, as the optimiser applies it to the rows that are trained.
  const decay = portable.pow(Math.fround(1 - ADAMW.lr * ADAMW.weightDecay), losses.length);
  const frozen = await first.freeze(parts, decay);
  using _mode = noGrad();
  const logits: number[][] = [];
  for (const canvas of canvases) {
    using _ = scope();
    const values = await head(frozen(canvas), parts).data();
    logits.push(Array.from(values, (value) => finite(value, "a predicted logit")));
  }
  return { losses, logits };
}
