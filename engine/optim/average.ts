/** An average of a model's weights over training, which often does better than the last ones. */

import { noGrad } from "../grad-mode.ts";
import { Module } from "../layers/module.ts";
import { scope } from "../memory.ts";
import { add, div, lerp } from "../ops/arithmetic.ts";
import { zeros } from "../ops/create.ts";
import { copy_ } from "../ops/inplace.ts";
import { where } from "../ops/selection.ts";
import { checkNumber, withDefaults } from "../plumbing/options.ts";
import type { Tensor } from "../tensor.ts";

/** For `AveragedModel`. */
export interface AveragedModelOptions {
  /**
   * How much of the average an update keeps, such as 0.999. By default all updates count equally.
   */
  decay?: number;
}

/**
 * Keeps a second model, `module`, at the average of the weights that it is shown.
 *
 * @example
 * const [model, average] = [new RMSNorm(1), new AveragedModel(new RMSNorm(1), { decay: 0.9 })];
 * average.updateParameters(model);
 * noGrad(() => model.weight.copy_(2));
 * average.updateParameters(model);
 * average.module.weight; // [1.1]
 */
export class AveragedModel<Model extends Module = Module> extends Module {
  /** How many updates there have been. */
  readonly nAveraged: Tensor = zeros([]);
  /** The model whose weights are the averages. Call its `forward`. */
  readonly module: Model;
  readonly #decay: number | undefined;

  /**
   * `module` is a second model, built as the one that is trained was. Its weights are overwritten.
   */
  constructor(module: Model, options: AveragedModelOptions = {}) {
    super();
    const { decay } = withDefaults("AveragedModel", options, { decay: undefined });
    if (decay !== undefined) checkNumber("AveragedModel", "decay", decay, { least: 0, most: 1 });
    this.module = module;
    this.#decay = decay;
  }

  /** Call it after each step. Tensors with no gradient, such as BatchNorm's figures, are copied. */
  updateParameters(model: Model): void {
    const averages = this.module.stateDict();
    using _mode = noGrad();
    using _ = scope();
    const count = this.nAveraged;
    const share =
      this.#decay === undefined ? div(1, add(count, 1)) : where(count, 1 - this.#decay, 1);
    const next = Object.entries(model.stateDict()).map(([name, weight]) => {
      if (!weight.requiresGrad || !averages[name]) return [name, weight];
      if (weight.storage === averages[name].storage) {
        throw new Error(
          "AveragedModel needs a second model of its own, and not the one that is trained",
        );
      }
      return [name, lerp(averages[name], weight, share)];
    });
    this.module.loadStateDict(Object.fromEntries(next));
    copy_(count, add(count, 1));
  }
}
