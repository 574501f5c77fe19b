/** Adam with decoupled weight decay, as `torch.optim.AdamW`. */
import { formula } from "../formula.ts";
import { assign } from "../inplace.ts";
import type { StateDict } from "../module.ts";
import { pow } from "../portable.ts";
import type { Tensor } from "../tensor.ts";
import { Optimizer } from "./optimizer.ts";

export interface AdamWOptions {
  lr: number;
  betas: readonly [number, number];
  eps: number;
  weightDecay: number;
}

const AVERAGE = formula((mean, g, rate) => mean.add(g.sub(mean).mul(rate)));
const AVERAGE_SQUARE = formula((mean, g, rate) => AVERAGE.of(mean, g.square(), rate));
const STEP = formula((parameter, mean, meanSquare, decay, stepSize, unbias, eps) =>
  parameter.mul(decay).sub(mean.mul(stepSize).div(meanSquare.sqrt().mul(unbias).add(eps))),
);

export class AdamW extends Optimizer {
  /** A schedule may change these between steps. */
  readonly options: AdamWOptions;

  constructor(parameters: readonly Tensor[], options: Partial<AdamWOptions> = {}) {
    super(parameters, ["mean", "meanSquare"]);
    const { lr = 1e-3, betas = [0.9, 0.999], eps = 1e-8, weightDecay = 0.01 } = options;
    this.options = { lr, betas, eps, weightDecay };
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
