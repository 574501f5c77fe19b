/** Adam and AdamW, which differ only in how they decay the weights. */

import { formula } from "../formula.ts";
import type { StateDict } from "../layers/module.ts";
import { pow } from "../numbers/portable.ts";
import { add, mul, neg } from "../ops/arithmetic.ts";
import { assign } from "../ops/inplace.ts";
import { checkAtLeastZero, checkNumber, withDefaults } from "../plumbing/options.ts";
import type { Operand, Tensor } from "../tensor.ts";
import { ReplayedOptimizer } from "./replayed.ts";
import { pointToOptions } from "./spellings.ts";

/** For `Adam` and `AdamW`. */
export interface AdamWOptions {
  /** The learning rate. The default is 0.001. */
  lr: number;
  /**
   * How much of the mean gradient, and of its mean square, a step keeps. The default is [0.9,
   * 0.999].
   */
  betas: readonly [number, number];
  /** Keeps the divisor above 0. The default is 1e-8. */
  eps: number;
  /** How hard the weights are pulled towards 0. The default is 0 for Adam, and 0.01 for AdamW. */
  weightDecay: number;
  /**
   * Whether decay shrinks the weights itself, or is added to the gradient. The default is true for
   * AdamW alone.
   */
  decoupledWeightDecay?: boolean;
  /** Whether to divide by the largest mean square so far. The default is false. */
  amsgrad?: boolean;
  /** Whether to go up the gradient. The default is false. */
  maximize?: boolean;
}

const DEFAULTS: Required<AdamWOptions> = {
  lr: 1e-3,
  betas: [0.9, 0.999],
  eps: 1e-8,
  weightDecay: 0,
  decoupledWeightDecay: false,
  amsgrad: false,
  maximize: false,
};

interface Settings extends Pick<AdamWOptions, "maximize" | "amsgrad"> {
  penalty: Operand | undefined;
  meanRate: Operand;
  squareRate: Operand;
  stepSize: Operand;
  unbias: Operand;
  decay: Operand;
  eps: Operand;
}

const AVERAGE = formula((mean, g, rate) => mean.add(g.sub(mean).mul(rate)));
const AVERAGE_SQUARE = formula((mean, g, rate) => AVERAGE.of(mean, g.square(), rate));
const LARGER = formula((a, b) => a.max(b));
const STEP = formula((parameter, mean, meanSquare, decay, stepSize, unbias, eps) =>
  parameter.mul(decay).sub(mean.mul(stepSize).div(meanSquare.sqrt().mul(unbias).add(eps))),
);

/**
 * Steps each weight by its mean gradient over that gradient's usual size.
 *
 * @example
 * const w = tensor([3]).requiresGrad_();
 * const optimizer = new Adam([w], { lr: 0.1 });
 * await trainStep(optimizer, () => w.square().sum());
 * w; // [2.9]
 */
export class Adam extends ReplayedOptimizer<Settings> {
  /** A schedule may change these between steps. */
  readonly options: AdamWOptions;

  constructor(parameters: readonly Tensor[], options: Partial<AdamWOptions> = {}) {
    super(parameters, ["mean", "meanSquare", "maxMeanSquare"]);
    this.options = withDefaults("Adam", options, DEFAULTS);
    this.checkOptions(this.options);
  }

  protected override checkOptions({ lr, betas, eps, weightDecay }: AdamWOptions): void {
    const op = this.constructor.name;
    if (betas.length !== 2) throw new TypeError(`${op}: betas is a pair, as in [0.9, 0.999]`);
    for (const beta of betas) checkNumber(op, "each of betas", beta, { least: 0, below: 1 });
    checkAtLeastZero(op, { lr, eps, weightDecay });
  }

  protected override usesAverage(name: string, options: Partial<AdamWOptions>): boolean {
    return name !== "maxMeanSquare" || Boolean(options.amsgrad);
  }

  protected settingsAt(step: number): Settings {
    const { lr, betas, eps, weightDecay, decoupledWeightDecay, amsgrad, maximize } = this.options;
    return {
      maximize,
      amsgrad,
      penalty: weightDecay === 0 || decoupledWeightDecay ? undefined : weightDecay,
      meanRate: 1 - betas[0],
      squareRate: 1 - betas[1],
      // Both averages started at 0, which makes them too small by a factor of 1 - βᵗ.
      stepSize: lr / (1 - pow(betas[0], step)),
      unbias: 1 / Math.sqrt(1 - pow(betas[1], step)),
      decay: decoupledWeightDecay ? 1 - lr * weightDecay : 1,
      eps,
    };
  }

  protected updateWith(
    parameter: Tensor,
    grad: Tensor,
    averages: StateDict,
    settings: Settings,
  ): void {
    const { maximize, amsgrad, penalty, meanRate, squareRate, stepSize, unbias, decay, eps } =
      settings;
    const { mean, meanSquare, maxMeanSquare } = averages;
    let g = maximize ? neg(grad) : grad;
    if (penalty !== undefined) g = add(g, mul(parameter, penalty));
    assign(mean, AVERAGE, [mean, g, meanRate]);
    assign(meanSquare, AVERAGE_SQUARE, [meanSquare, g, squareRate]);
    const size = amsgrad ? assign(maxMeanSquare, LARGER, [meanSquare, maxMeanSquare]) : meanSquare;
    assign(parameter, STEP, [parameter, mean, size, decay, stepSize, unbias, eps]);
  }
}

/**
 * `Adam`, where each step also shrinks the weights by `lr` times `weightDecay`.
 *
 * @example
 * const w = tensor([3]).requiresGrad_();
 * const optimizer = new AdamW([w], { lr: 0.1, weightDecay: 0.5 });
 * await trainStep(optimizer, () => w.square().sum());
 * w; // [2.75]
 */
export class AdamW extends Adam {
  constructor(parameters: readonly Tensor[], options: Partial<AdamWOptions> = {}) {
    const defaults = { ...DEFAULTS, weightDecay: 0.01, decoupledWeightDecay: true };
    super(parameters, withDefaults("AdamW", options, defaults));
  }
}

for (const kind of [Adam, AdamW]) pointToOptions(kind, DEFAULTS);
