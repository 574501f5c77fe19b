/** Gradient descent, with momentum if asked, as `torch.optim.SGD`. */

import { formula } from "../formula.ts";
import type { StateDict } from "../layers/module.ts";
import { assign } from "../ops/inplace.ts";
import { withDefaults } from "../plumbing/options.ts";
import { map } from "../primitives.ts";
import type { Tensor } from "../tensor.ts";
import { Optimizer } from "./optimizer.ts";
import { pointToOptions } from "./spellings.ts";

/** For `SGD`, with PyTorch's defaults. */
export interface SGDOptions {
  /** The learning rate: 0.001. */
  lr: number;
  /** How much of the last step's direction the next one keeps: 0. */
  momentum: number;
  /** Adds this much of each weight to its gradient: 0. */
  weightDecay: number;
  /** Whether to look one step ahead: false. */
  nesterov: boolean;
}

const DEFAULTS: SGDOptions = { lr: 1e-3, momentum: 0, weightDecay: 0, nesterov: false };

const PLUS_SOME = formula((x, share, y) => x.add(share.mul(y)));

/** Steps each weight against its gradient. */
export class SGD extends Optimizer {
  /** A schedule may change these between steps. */
  readonly options: SGDOptions;

  constructor(parameters: readonly Tensor[], options: Partial<SGDOptions> = {}) {
    super(parameters, ["velocity"]);
    this.options = withDefaults("SGD", options, DEFAULTS);
  }

  protected update(parameter: Tensor, grad: Tensor, { velocity }: StateDict): void {
    const { lr, momentum, weightDecay, nesterov } = this.options;
    let direction = weightDecay === 0 ? grad : map(PLUS_SOME, [grad, weightDecay, parameter]);
    if (momentum !== 0) {
      assign(velocity, PLUS_SOME, [direction, momentum, velocity]);
      direction = nesterov ? map(PLUS_SOME, [direction, momentum, velocity]) : velocity;
    }
    assign(parameter, PLUS_SOME, [parameter, -lr, direction]);
  }
}

pointToOptions(SGD, DEFAULTS);
