/** Learning rates that change with time. Each schedule is one function of the step's number. */

import { cos, pow } from "../numbers/portable.ts";
import { withDefaults } from "../plumbing/options.ts";

/** Any optimiser that has a learning rate. */
export interface HasRate {
  /** The schedule sets `lr` here. */
  readonly options: { lr: number };
}

/** So that a second schedule starts from the same rate as the first. */
const initialRates = new WeakMap<HasRate, number>();

function checkSteps(op: string, steps: number): void {
  if (!(steps > 0))
    throw new RangeError(`${op} needs a number of steps above 0, after the optimiser`);
}

/** Sets the rate to the optimiser's first rate times `factor(step)`. */
export class LambdaLR {
  #lastEpoch = 0;

  constructor(
    /** Whose rate it sets. */
    readonly optimizer: HasRate,
    /** From the number of steps so far to a share of the first rate. */
    readonly factor: (step: number, initialRate: number) => number,
  ) {
    if (typeof factor !== "function") {
      throw new TypeError("LambdaLR takes one function, as in (step) => 1 / (step + 1)");
    }
    initialRates.getOrInsert(optimizer, optimizer.options.lr);
    this.lastEpoch = 0;
  }

  /** How many steps have been made. Set it to resume. */
  get lastEpoch(): number {
    return this.#lastEpoch;
  }

  set lastEpoch(step: number) {
    const initial = initialRates.get(this.optimizer) as number;
    this.optimizer.options.lr = initial * this.factor(step, initial);
    this.#lastEpoch = step;
  }

  /** Call it after each step of the optimiser, or after each epoch. */
  step(): void {
    this.lastEpoch++;
  }
}

/** Multiplies the rate by `gamma`, 0.1 by default, every `stepSize` steps. */
export class StepLR extends LambdaLR {
  constructor(optimizer: HasRate, stepSize: number, options: { gamma?: number } = {}) {
    checkSteps("StepLR", stepSize);
    const { gamma } = withDefaults("StepLR", options, { gamma: 0.1 });
    super(optimizer, (step) => pow(gamma, Math.floor(step / stepSize)));
  }
}

/** A straight line from `startFactor` (1/3) to `endFactor` (1) in `totalIters` (5) steps. */
export class LinearLR extends LambdaLR {
  constructor(
    optimizer: HasRate,
    options: { startFactor?: number; endFactor?: number; totalIters?: number } = {},
  ) {
    const defaults = { startFactor: 1 / 3, endFactor: 1, totalIters: 5 };
    const { startFactor, endFactor, totalIters } = withDefaults("LinearLR", options, defaults);
    checkSteps("LinearLR", totalIters);
    super(
      optimizer,
      (step) => startFactor + (endFactor - startFactor) * Math.min(1, step / totalIters),
    );
  }
}

/** Half a cosine wave, from the first rate down to `etaMin` (0) in `tMax` steps. */
export class CosineAnnealingLR extends LambdaLR {
  constructor(optimizer: HasRate, tMax: number, options: { etaMin?: number } = {}) {
    checkSteps("CosineAnnealingLR", tMax);
    const { etaMin } = withDefaults("CosineAnnealingLR", options, { etaMin: 0 });
    super(optimizer, (step, initialRate) => {
      const least = etaMin && etaMin / initialRate;
      return least + ((1 - least) * (1 + cos((Math.PI * step) / tMax))) / 2;
    });
  }
}

/** One schedule after another, such as a warm-up and a decay. The next begins at each milestone. */
export class SequentialLR extends LambdaLR {
  constructor(optimizer: HasRate, schedules: readonly LambdaLR[], milestones: readonly number[]) {
    if (milestones.length !== schedules.length - 1) {
      throw new RangeError("SequentialLR needs one milestone between each two schedules");
    }
    const starts = [0, ...milestones];
    super(optimizer, (step, initialRate) => {
      const current = starts.findLastIndex((start) => start <= step);
      return schedules[current].factor(step - starts[current], initialRate);
    });
  }
}
