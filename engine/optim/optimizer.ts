/** What optimisers share: parameters, some running averages for each, and a count of steps. */
import { noGrad } from "../autodiff.ts";
import { tensor, zeros } from "../create.ts";
import { scope } from "../memory.ts";
import { copyState, type StateDict } from "../module.ts";
import { data } from "../read.ts";
import type { Tensor } from "../tensor.ts";

export abstract class Optimizer {
  readonly parameters: readonly Tensor[];
  readonly #averages: StateDict[];
  #steps: number[];

  protected constructor(parameters: readonly Tensor[], averages: readonly string[]) {
    this.parameters = [...parameters];
    this.#steps = parameters.map(() => 0);
    this.#averages = parameters.map(({ shape }) =>
      Object.fromEntries(averages.map((name) => [name, zeros(shape)])),
    );
  }

  /** Changes `parameter` and `averages` in place. `step` counts from 1. */
  protected abstract update(
    parameter: Tensor,
    grad: Tensor,
    averages: StateDict,
    step: number,
  ): void;

  /** Updates each parameter that has a gradient. */
  step(): void {
    using _mode = noGrad();
    this.parameters.forEach((parameter, i) => {
      if (!parameter.grad) return;
      using _ = scope();
      this.update(parameter, parameter.grad, this.#averages[i], ++this.#steps[i]);
    });
  }

  zeroGrad(): void {
    for (const parameter of this.parameters) parameter.grad = undefined;
  }

  /** All that it takes to resume to the same bits, apart from the options. */
  stateDict(): StateDict {
    const named = this.#averages.flatMap((averages, i) =>
      Object.entries(averages).map(([name, average]) => [`${i}.${name}`, average]),
    );
    return { ...Object.fromEntries(named), steps: tensor(this.#steps) };
  }

  async loadStateDict(state: StateDict): Promise<void> {
    {
      using _ = scope();
      copyState(this.stateDict(), state);
    }
    this.#steps = [...(await data(state.steps))];
  }
}
