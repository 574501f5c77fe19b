/** Adam with decoupled weight decay, as `torch.optim.AdamW`. */

import { formula } from "../formula.ts";
import type { StateDict } from "../layers/module.ts";
import { pow } from "../numbers/portable.ts";
import { assign } from "../ops/inplace.ts";
import { withDefaults } from "../plumbing/options.ts";
import type { Tensor } from "../tensor.ts";
import { Optimizer } from "./optimizer.ts";
import { pointToOptions } from "./spellings.ts";

/** For `AdamW`, with PyTorch's defaults. */
export interface AdamWOptions {
  /** The learning rate: 0.001. */
  lr: number;
  /** How much of the mean gradient, and of its mean square, a step keeps: [0.9, 0.999]. */
  betas: readonly [number, number];
  /** Keeps the divisor above 0: 1e-8. */
  eps: number;
  /** A step shrinks the weights by `lr` times this: 0.01. With 0, this is plain Adam. */
  weightDecay: number;
}

const DEFAULTS: AdamWOptions = { lr: 1e-3, betas: [0.9, 0.999], eps: 1e-8, weightDecay: 0.01 };

const AVERAGE = formula((mean, g, rate) => mean.add(g.sub(mean).mul(rate)));
const AVERAGE_SQUARE = formula((mean, g, rate) => AVERAGE.of(mean, g.square(), rate));
const STEP = formula((parameter, mean, meanSquare, decay, stepSize, unbias, eps) =>
  parameter.mul(decay).sub(mean.mul(stepSize).div(meanSquare.sqrt().mul(unbias).add(eps))),
);

/** Steps each weight by its mean gradient over that gradient's usual size. */
export class AdamW extends Optimizer {
  /** A schedule may change these between steps. */
  readonly options: AdamWOptions;

  constructor(parameters: readonly Tensor[], options: Partial<AdamWOptions> = {}) {
    super(parameters, ["mean", "meanSquare"]);
    this.options = withDefaults("AdamW", options, DEFAULTS);
    if (this.options.betas.length !== 2)
      throw new TypeError("AdamW: betas is a pair, as in [0.9, 0.999]");
  }

  protected update(parameter: Tensor, grad: Tensor, averages: StateDict, step: number): void {
    const { lr, betas, eps, weightDecay } = this.options;
    const { mean, meanSquare } = averages;
    assign(mean, AVERAGE, [mean, grad, 1 - betas[0]]);
    assign(meanSquare, AVERAGE_SQUARE, [meanSquare, grad, 1 - betas[1]]);
    // Both averages started at 0, which makes them too small by a factor of 1 - βᵗ.
    const stepSize = lr / (1 - pow(betas[0], step));
    const unbias = 1 / Math.sqrt(1 - pow(betas[1], step));
    const decay = 1 - lr * weightDecay;
    assign(parameter, STEP, [parameter, mean, meanSquare, decay, stepSize, unbias, eps]);
  }
}

pointToOptions(AdamW, DEFAULTS);
