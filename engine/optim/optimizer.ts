/** What optimisers share: parameters, some running averages for each, and a count of steps. */

import { noGrad } from "../grad-mode.ts";
import { copyMatching, type StateDict } from "../layers/module.ts";
import { scope } from "../memory.ts";
import { zeros } from "../ops/create.ts";
import { expand } from "../ops/views.ts";
import type { Shape } from "../shape.ts";
import { Slot } from "../slot.ts";
import { type Operand, Tensor } from "../tensor.ts";
import {
  isSetting,
  type OptimizerState,
  readState,
  type TorchOptimizerState,
  toTensors,
  toTorch,
} from "./saved-state.ts";

function checkParameters(parameters: readonly Tensor[]): void {
  if (!Array.isArray(parameters) || !parameters.every((each) => each instanceof Tensor)) {
    throw new TypeError(
      "An optimiser takes a list of tensors, such as model.parameters(). " +
        "For several groups, make an optimiser for each",
    );
  }
  const position = parameters.findIndex(({ origin }) => origin);
  if (position < 0) return;
  throw new Error(
    `Parameter ${position} is the result of ${parameters[position].origin?.name}, and only a leaf ` +
      "gets a gradient. Call requiresGrad_() last, or write .detach().requiresGrad_()",
  );
}

/** The arguments of one call of `update`. */
export interface Update {
  parameter: Tensor;
  grad: Tensor;
  averages: StateDict;
  step: number;
}

/** The base of optimisers. One of your own names its running averages, and defines `update`. */
export abstract class Optimizer {
  /** The tensors that it changes. */
  readonly parameters: readonly Tensor[];
  /** The rate before any schedule changed it. The first schedule sets it. */
  initialLr: number | undefined;
  // Not a # field, so that `tidy` can see them.
  private readonly runningAverages: Map<string, Slot>[];
  readonly #shapeOf: (parameter: Shape, average: string) => Shape;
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
    this.#shapeOf = shapeOf;
    this.#steps = parameters.map(() => 0);
    this.runningAverages = parameters.map(
      () => new Map(averages.map((name) => [name, new Slot()])),
    );
    this.#allAverages({});
  }

  /** Throws if the options, as given or as loaded, make no sense. */
  protected checkOptions(_options: object): void {}

  /** Whether these options need the average. It takes no memory until they do. */
  protected usesAverage(_name: string, _options: object): boolean {
    return true;
  }

  /** The subclass's own `options`, if it has any. */
  get #options(): object {
    return (this as { options?: object }).options ?? {};
  }

  /** Those of parameter `i`, each made when it is first needed. */
  #averages(i: number, options: object): StateDict {
    const averages: StateDict = {};
    for (const [name, slot] of this.runningAverages[i]) {
      if (!this.usesAverage(name, options)) continue;
      slot.value ??= zeros(this.#shapeOf(this.parameters[i].shape, name));
      averages[name] = slot.value;
    }
    return averages;
  }

  #allAverages(options: object): StateDict {
    const named = this.parameters.flatMap((_, i) =>
      Object.entries(this.#averages(i, options)).map(([name, average]) => [
        `${i}.${name}`,
        average,
      ]),
    );
    return Object.fromEntries(named);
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
    using _ = scope();
    const updates = new Map<Tensor, Update>();
    this.parameters.forEach((parameter, i) => {
      const { grad } = parameter;
      if (!grad || updates.has(parameter)) return;
      const averages = this.#averages(i, this.#options);
      updates.set(parameter, { parameter, grad, averages, step: ++this.#steps[i] });
    });
    this.updateAll([...updates.values()]);
  }

  /** Calls `update` for each. */
  protected updateAll(updates: Update[]): void {
    for (const { parameter, grad, averages, step } of updates) {
      using _ = scope();
      this.update(parameter, grad, averages, step);
    }
  }

  /** Drops the gradients, which `backward` would otherwise add to. */
  zeroGrad(): void {
    for (const parameter of this.parameters) parameter.grad = undefined;
  }

  #state(): OptimizerState {
    const all = Object.entries({ ...this.#options, initialLr: this.initialLr });
    const settings = Object.fromEntries(
      all.filter(([, value]) => isSetting(value)),
    ) as OptimizerState["settings"];
    return { settings, steps: this.#steps, averages: this.#allAverages(this.#options) };
  }

  /** All that it takes to resume to the same bits, the options included, as tensors. */
  stateDict(): StateDict {
    return toTensors(this.#state());
  }

  /** The same in PyTorch's form. Save it with `encodeTorch`, and `load_state_dict` takes it. */
  torchStateDict(): TorchOptimizerState {
    return toTorch(this.#state());
  }

  /**
   * Takes up a state, ours or PyTorch's, with its options. Await it before the next step.
   * Parameters are matched by position. PyTorch lists a module's own before those of the modules
   * inside it, so for its states, declare a model's fields in that order.
   */
  async loadStateDict(state: StateDict | TorchOptimizerState): Promise<void> {
    this.#loading = true;
    try {
      this.#restore(await readState(state));
    } finally {
      this.#loading = false;
    }
  }

  /** Changes nothing unless all of the state fits. */
  #restore({ settings, steps, averages }: OptimizerState): void {
    if (steps.length !== this.parameters.length) {
      throw new RangeError(
        `loadStateDict: the state is for ${steps.length} parameters, not ${this.parameters.length}`,
      );
    }
    const { initialLr = this.initialLr, ...saved } = settings;
    const foreign = Object.keys(saved).filter((name) => !(name in this.#options));
    if (foreign.length > 0) {
      throw new RangeError(`loadStateDict: ${this.constructor.name} has no options [${foreign}]`);
    }
    const options = { ...this.#options, ...saved };
    this.checkOptions(options);

    using _ = scope();
    const own = this.#allAverages(options);
    const given = new Map<string, Operand>(Object.entries(averages));
    for (const [name, { shape }] of Object.entries(own)) {
      // PyTorch stores nothing for a parameter that has made no step.
      if (!given.has(name) && steps[Number.parseInt(name, 10)] === 0) {
        given.set(name, expand(zeros([]), shape));
      }
    }
    const missing = Object.keys(own).filter((name) => !given.has(name));
    const unexpected = [...given.keys()].filter((name) => !Object.hasOwn(own, name));
    if (missing.length + unexpected.length > 0) {
      throw new Error(`loadStateDict: missing [${missing}], unexpected [${unexpected}]`);
    }
    copyMatching(own, given);
    Object.assign(this.#options, saved);
    this.initialLr = initialLr as number | undefined;
    this.#steps = steps;
  }
}
