/** Gradient descent, with momentum if asked, as `torch.optim.SGD`. */

import { formula } from "../formula.ts";
import type { StateDict } from "../layers/module.ts";
import { mul, neg } from "../ops/arithmetic.ts";
import { assign } from "../ops/inplace.ts";
import { checkAtLeastZero, withDefaults } from "../plumbing/options.ts";
import { map } from "../primitives.ts";
import type { Operand, Tensor } from "../tensor.ts";
import { ReplayedOptimizer } from "./replayed.ts";
import { pointToOptions } from "./spellings.ts";

/** For `SGD`. */
export interface SGDOptions {
  /** The learning rate. The default is 0.001. */
  lr: number;
  /** How much of the last step's direction the next one keeps. The default is 0. */
  momentum: number;
  /** The share of each gradient, after the first, that momentum leaves out. The default is 0. */
  dampening?: number;
  /** Adds this much of each weight to its gradient. The default is 0. */
  weightDecay: number;
  /** Whether to look one step ahead, which needs momentum. The default is false. */
  nesterov: boolean;
  /** Whether to go up the gradient. The default is false. */
  maximize?: boolean;
}

const DEFAULTS: Required<SGDOptions> = {
  lr: 1e-3,
  momentum: 0,
  dampening: 0,
  weightDecay: 0,
  nesterov: false,
  maximize: false,
};

/** What is undefined plays no part in this step. */
interface Settings extends Pick<SGDOptions, "nesterov" | "maximize"> {
  rate: Operand;
  weightDecay: Operand | undefined;
  momentum: Operand | undefined;
  share: Operand | undefined;
}

const PLUS_SOME = formula((x, share, y) => x.add(share.mul(y)));

/**
 * Steps each weight against its gradient.
 *
 * @example
 * const w = tensor([3]).requiresGrad_();
 * const optimizer = new SGD([w], { lr: 0.1 });
 * await trainStep(optimizer, () => w.square().sum());
 * w; // [2.4]
 */
export class SGD extends ReplayedOptimizer<Settings> {
  /** A schedule may change these between steps. */
  readonly options: SGDOptions;

  constructor(parameters: readonly Tensor[], options: Partial<SGDOptions> = {}) {
    super(parameters, ["velocity"]);
    this.options = withDefaults("SGD", options, DEFAULTS);
    this.checkOptions(this.options);
  }

  protected override checkOptions({
    lr,
    momentum,
    dampening = 0,
    weightDecay,
    nesterov,
  }: SGDOptions): void {
    checkAtLeastZero("SGD", { lr, momentum, dampening, weightDecay });
    if (nesterov && (momentum === 0 || dampening !== 0)) {
      throw new RangeError("SGD: nesterov needs a momentum above 0, and no dampening");
    }
  }

  protected settingsAt(step: number): Settings {
    const { lr, momentum, dampening, weightDecay, nesterov, maximize } = this.options;
    return {
      nesterov,
      maximize,
      rate: -lr,
      weightDecay: weightDecay === 0 ? undefined : weightDecay,
      momentum: momentum === 0 ? undefined : momentum,
      share: dampening && step > 1 ? 1 - dampening : undefined,
    };
  }

  protected updateWith(
    parameter: Tensor,
    grad: Tensor,
    { velocity }: StateDict,
    settings: Settings,
  ): void {
    const { nesterov, maximize, rate, weightDecay, momentum, share } = settings;
    let direction = maximize ? neg(grad) : grad;
    if (weightDecay !== undefined) direction = map(PLUS_SOME, [direction, weightDecay, parameter]);
    if (momentum !== undefined) {
      const push = share === undefined ? direction : mul(direction, share);
      assign(velocity, PLUS_SOME, [push, momentum, velocity]);
      direction = nesterov ? map(PLUS_SOME, [direction, momentum, velocity]) : velocity;
    }
    assign(parameter, PLUS_SOME, [parameter, rate, direction]);
  }
}

pointToOptions(SGD, DEFAULTS);
