/** Optimisers whose step can be compiled, because all that changes between steps is a few numbers. */
import { compile } from "../compile/compile.ts";
import { mapNested } from "../compile/nested.ts";
import type { StateDict } from "../layers/module.ts";
import { tensor } from "../ops/create.ts";
import type { Tensor } from "../tensor.ts";
import { Optimizer, type Update } from "./optimizer.ts";

/** Those that `trainStep` has seen with a compiled loss. */
export const replayed = new WeakSet<Optimizer>();

export abstract class ReplayedOptimizer<Settings> extends Optimizer {
  /** The numbers and choices of this step. It runs at every step, so it sees a new rate. */
  protected abstract settingsAt(step: number): Settings;

  /** `update`, from the settings alone. In a compiled step, each of their numbers is in a tensor. */
  protected abstract updateWith(
    parameter: Tensor,
    grad: Tensor,
    averages: StateDict,
    settings: Settings,
  ): void;

  protected update(parameter: Tensor, grad: Tensor, averages: StateDict, step: number): void {
    this.updateWith(parameter, grad, averages, this.settingsAt(step));
  }

  readonly #replay = compile(
    (updates: [Tensor, Tensor, StateDict, number][], settings: Settings[]) => {
      for (const [parameter, grad, averages, i] of updates) {
        this.updateWith(parameter, grad, averages, settings[i]);
      }
    },
  );

  protected override updateAll(updates: Update[]): void {
    // A subclass's own `update` may depend on anything.
    if (!replayed.has(this) || this.update !== ReplayedOptimizer.prototype.update) {
      super.updateAll(updates);
      return;
    }
    const steps = [...new Set(updates.map(({ step }) => step))];
    const settings = mapNested(
      steps.map((step) => this.settingsAt(step)),
      (value) => (typeof value === "number" ? tensor(value) : value),
    );
    this.#replay(
      updates.map((each) => [each.parameter, each.grad, each.averages, steps.indexOf(each.step)]),
      settings as Settings[],
    );
  }
}
