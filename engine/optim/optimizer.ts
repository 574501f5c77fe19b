/** What optimisers share: parameters, some running averages for each, and a count of steps. */

import { noGrad } from "../grad-mode.ts";
import { copyState, type StateDict } from "../layers/module.ts";
import { scope } from "../memory.ts";
import { tensor, zeros } from "../ops/create.ts";
import { data } from "../ops/read.ts";
import type { Shape } from "../shape.ts";
import { Tensor } from "../tensor.ts";

function checkParameters(parameters: readonly Tensor[]): void {
  if (!Array.isArray(parameters) || !parameters.every((each) => each instanceof Tensor)) {
    throw new TypeError("An optimiser takes a list of tensors, such as model.parameters()");
  }
  const position = parameters.findIndex(({ origin }) => origin);
  if (position < 0) return;
  throw new Error(
    `Parameter ${position} is the result of ${parameters[position].origin?.name}, and only a leaf ` +
      "gets a gradient. Call requiresGrad_() last, or write .detach().requiresGrad_()",
  );
}

/** The base of optimisers. One of your own names its running averages, and defines `update`. */
export abstract class Optimizer {
  /** The tensors that it changes. */
  readonly parameters: readonly Tensor[];
  // Not a # field, so that `tidy` can see them.
  private readonly runningAverages: StateDict[];
  #steps: number[];
  #loading = false;

  /** Each average starts at 0, in its parameter's shape unless `shapeOf` gives another. */
  protected constructor(
    parameters: readonly Tensor[],
    averages: readonly string[],
    shapeOf = (parameter: Shape, _average: string): Shape => parameter,
  ) {
    checkParameters(parameters);
    this.parameters = [...parameters];
    this.#steps = parameters.map(() => 0);
    this.runningAverages = parameters.map(({ shape }) =>
      Object.fromEntries(averages.map((name) => [name, zeros(shapeOf(shape, name))])),
    );
  }

  /** Changes `parameter` and `averages` in place. `step` counts from 1. */
  protected abstract update(
    parameter: Tensor,
    grad: Tensor,
    averages: StateDict,
    step: number,
  ): void;

  /** Updates each parameter that has a gradient, once even if it is listed twice. */
  step(...extra: []): void {
    if (typeof extra.at(0) === "function") {
      throw new TypeError("step takes no closure; write await trainStep(optimizer, () => loss)");
    }
    if (this.#loading) throw new Error("step: write await before optimizer.loadStateDict(state)");
    using _mode = noGrad();
    const done = new Set<Tensor>();
    this.parameters.forEach((parameter, i) => {
      if (!parameter.grad || done.has(parameter)) return;
      done.add(parameter);
      using _ = scope();
      this.update(parameter, parameter.grad, this.runningAverages[i], ++this.#steps[i]);
    });
  }

  /** Drops the gradients, which `backward` would otherwise add to. */
  zeroGrad(): void {
    for (const parameter of this.parameters) parameter.grad = undefined;
  }

  /** All that it takes to resume to the same bits, apart from the options. */
  stateDict(): StateDict {
    const named = this.runningAverages.flatMap((averages, i) =>
      Object.entries(averages).map(([name, average]) => [`${i}.${name}`, average]),
    );
    return { ...Object.fromEntries(named), steps: tensor(this.#steps) };
  }

  /** Takes up what `stateDict` gave. Await it before the next step. */
  async loadStateDict(state: StateDict): Promise<void> {
    {
      using _ = scope();
      copyState(this.stateDict(), state);
    }
    this.#loading = true;
    this.#steps = [...(await data(state.steps))];
    this.#loading = false;
  }
}
