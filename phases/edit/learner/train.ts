/** Trains one learner from scratch, with the protocol's optimiser, batches and stopping rule. */
import {
  AdamW,
  clipGradNorm,
  dropout,
  noGrad,
  ones,
  portable,
  scope,
  type Tensor,
} from "../../../engine/mod.ts";
import { finite } from "../../run/mod.ts";
import { mapValues } from "../keys.ts";
import type { Canvas } from "../problem.ts";
import { FirstLayer, type Sample } from "./first-layer.ts";
import { head, headWeights } from "./head.ts";
import type { Initial, ModelKind } from "./initial.ts";
import { Packed, pack } from "./packed.ts";
import { Rows } from "./rows.ts";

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

export type Curve = {
  model: ModelKind;
  /** The conditioning pair that this fit did not see, if any. */
  leftOut: number | null;
  points: { step: number; loss: number }[];
};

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
  const first = new FirstLayer(objective.samples, initial);
  const rest = headWeights(initial, objective.outputs);
  const weights = new Packed({ ...first.firstWeights(), ...rest });
  const { flat, parts } = weights;
  const once = mapValues(rest, ({ shape }) => ones(shape));
  const inverseRootCopies = pack({ ...first.multiplicities(), ...once }).rsqrt();
  const optimizer = new AdamW([flat], ADAMW);
  const labels = new Rows(objective.labels.map((label) => [label]));
  const rows = objective.labels.length;
  const [shuffler, dropper] = [initial.stream("batches"), initial.stream("dropout")];
  const drop = (x: Tensor) => dropout(x, objective.dropout, dropper);

  const losses = await stepUntilStalled(async () => {
    using _ = scope();
    const batch = rows > BATCH ? shuffler.permutation(rows).subarray(0, BATCH) : undefined;
    const logits = head(first.forward(parts, batch), parts, drop);
    const loss = objective.loss(logits, labels.take(batch).squeeze(1));
    loss.backward();
    // A weight that stands for n copies, each with gradient g, has received n·g. Clipping must see
    // √n·g, whose square counts every copy, and the optimiser g.
    flat.grad = weights.takeGradient().mul(inverseRootCopies);
    clipGradNorm([flat], MAX_GRADIENT_NORM);
    flat.grad = flat.grad.mul(inverseRootCopies);
    optimizer.step();
    return await loss.item();
  }, maxSteps);

  // In float32, as the optimiser applies it to the rows that are trained.
  const decay = portable.pow(Math.fround(1 - ADAMW.lr * ADAMW.weightDecay), losses.length);
  const firstLayer = await first.freeze(parts, decay);
  using _mode = noGrad();
  const logits: number[][] = [];
  for (const canvas of canvases) {
    using _ = scope();
    const values = await head(firstLayer(canvas), parts).data();
    logits.push(Array.from(values, (value) => finite(value, "a predicted logit")));
  }
  return { losses, logits };
}
