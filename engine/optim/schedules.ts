/**
 * Learning rates that change with time. As in PyTorch, a step changes the rate that the optimiser
 * has now. So a rate that is set by hand holds, and two schedules on one optimiser both count.
 */

import { cos, pow } from "../numbers/portable.ts";
import { checkAtLeastZero, checkNumber, withDefaults } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";

/** Any optimiser that has a learning rate. */
export interface HasRate {
  /** The schedule sets `lr` here. */
  readonly options: { lr: number };
  /** The rate before any schedule changed it. The first schedule sets it. */
  initialLr?: number | undefined;
}

/** Where a schedule stands. These are plain numbers, for `encodeTorch` or JSON. */
export type ScheduleState = { lastEpoch: number; initialLr: number; lr: number };

const TO_RESUME = "to resume, write schedule.loadStateDict(state)";

/** The base of schedules. */
export abstract class LRScheduler {
  #lastEpoch = 0;

  protected constructor(
    /** Whose rate it sets. */
    readonly optimizer: HasRate,
    /** The share of the first rate after some steps, if nothing else changes the rate. */
    readonly factor: (step: number, initialRate: number) => number,
    /** From the present rate to the rate at `step`. Step 0 is made at once. */
    readonly advance: (rate: number, step: number, initialRate: number) => number,
  ) {
    if (typeof optimizer?.options?.lr !== "number") {
      throw new TypeError("A schedule takes one optimiser first; give each of several its own");
    }
    optimizer.initialLr ??= optimizer.options.lr;
    optimizer.options.lr = advance(optimizer.options.lr, 0, optimizer.initialLr);
  }

  get #initialLr(): number {
    return this.optimizer.initialLr as number;
  }

  /** How many steps have been made. Setting it jumps to the rate that this schedule alone gives. */
  get lastEpoch(): number {
    return this.#lastEpoch;
  }

  set lastEpoch(step: number) {
    checkNumber("A schedule", "lastEpoch", step, { least: 0 });
    this.optimizer.options.lr = this.#initialLr * this.factor(step, this.#initialLr);
    this.#lastEpoch = step;
  }

  /** Call it after each step of the optimiser, or after each epoch. */
  step(...extra: []): void {
    refuseExtra("step", extra, "to jump, set schedule.lastEpoch");
    const { options } = this.optimizer;
    options.lr = this.advance(options.lr, ++this.#lastEpoch, this.#initialLr);
  }

  /** All that a schedule made with the same arguments needs, to go on with the same rates. */
  stateDict(): ScheduleState {
    return {
      lastEpoch: this.#lastEpoch,
      initialLr: this.#initialLr,
      lr: this.optimizer.options.lr,
    };
  }

  /** Takes up what `stateDict` gave, and sets the optimiser's rate. */
  loadStateDict({ lastEpoch, initialLr, lr }: ScheduleState): void {
    checkAtLeastZero("loadStateDict", { lastEpoch, initialLr, lr });
    this.#lastEpoch = lastEpoch;
    this.optimizer.initialLr = initialLr;
    this.optimizer.options.lr = lr;
  }
}

/**
 * Sets the rate to the optimiser's first rate times `factor(step)`, whatever the present one is.
 *
 * @example
 * const optimizer = new SGD([], { lr: 1 });
 * new LambdaLR(optimizer, (step) => 1 / (step + 1)).step();
 * optimizer.options.lr; // 0.5
 */
export class LambdaLR extends LRScheduler {
  constructor(
    optimizer: HasRate,
    factor: (step: number, initialRate: number) => number,
    ...extra: []
  ) {
    refuseExtra("LambdaLR", extra, TO_RESUME);
    if (typeof factor !== "function") {
      throw new TypeError("LambdaLR takes one function, as in (step) => 1 / (step + 1)");
    }
    super(optimizer, factor, (_rate, step, initialRate) => initialRate * factor(step, initialRate));
  }
}

/**
 * Multiplies the rate by `gamma` every `stepSize` steps. The default `gamma` is 0.1.
 *
 * @example
 * const optimizer = new SGD([], { lr: 1 });
 * new StepLR(optimizer, 1, { gamma: 0.5 }).step();
 * optimizer.options.lr; // 0.5
 */
export class StepLR extends LRScheduler {
  constructor(optimizer: HasRate, stepSize: number, options: { gamma?: number } = {}) {
    checkNumber("StepLR", "the number of steps", stepSize, { above: 0 });
    const { gamma } = withDefaults("StepLR", options, { gamma: 0.1 });
    checkAtLeastZero("StepLR", { gamma });
    const decays = (step: number): number => Math.floor(Math.max(0, step) / stepSize);
    super(
      optimizer,
      (step) => pow(gamma, decays(step)),
      (rate, step) => rate * pow(gamma, decays(step) - decays(step - 1)),
    );
  }
}

/** For `LinearLR`. */
export interface LinearLROptions {
  /** The share of the rate to begin with, above 0. The default is 1/3. */
  startFactor?: number;
  /** The share to end with. The default is 1. */
  endFactor?: number;
  /** The number of steps in between. The default is 5. */
  totalIters?: number;
}

/**
 * Scales the rate by a factor that moves in a straight line, as for a warm-up.
 *
 * @example
 * const optimizer = new SGD([], { lr: 1 });
 * new LinearLR(optimizer, { startFactor: 0.2, totalIters: 2 }).step();
 * optimizer.options.lr; // 0.6
 */
export class LinearLR extends LRScheduler {
  constructor(optimizer: HasRate, options: LinearLROptions = {}) {
    const defaults = { startFactor: 1 / 3, endFactor: 1, totalIters: 5 };
    const { startFactor, endFactor, totalIters } = withDefaults("LinearLR", options, defaults);
    checkNumber("LinearLR", "startFactor", startFactor, { above: 0, most: 1 });
    checkNumber("LinearLR", "endFactor", endFactor, { least: 0, most: 1 });
    checkNumber("LinearLR", "totalIters", totalIters, { above: 0 });
    const factor = (step: number): number =>
      startFactor + (endFactor - startFactor) * Math.min(1, step / totalIters);
    super(optimizer, factor, (rate, step) => {
      if (step === 0) return rate * startFactor;
      return step - 1 < totalIters ? rate * (factor(step) / factor(step - 1)) : rate;
    });
  }
}

/**
 * Half a cosine wave, from the present rate down to `etaMin` in `tMax` steps. The default `etaMin`
 * is 0.
 *
 * @example
 * const optimizer = new SGD([], { lr: 1 });
 * new CosineAnnealingLR(optimizer, 3).step();
 * optimizer.options.lr; // 0.75
 */
export class CosineAnnealingLR extends LRScheduler {
  constructor(optimizer: HasRate, tMax: number, options: { etaMin?: number } = {}) {
    checkNumber("CosineAnnealingLR", "the number of steps", tMax, { above: 0 });
    const { etaMin } = withDefaults("CosineAnnealingLR", options, { etaMin: 0 });
    checkAtLeastZero("CosineAnnealingLR", { etaMin });
    const height = (step: number): number => (1 + cos((Math.PI * step) / tMax)) / 2;
    const factor = (step: number, initialRate: number): number => {
      const least = etaMin && etaMin / initialRate;
      return least + (1 - least) * height(step);
    };
    super(optimizer, factor, (rate, step, initialRate) => {
      if (step === 0) return rate;
      // At the bottom there is no height left to scale, so the wave rises as the first rate's would.
      if (height(step - 1) === 0) return rate + (initialRate - etaMin) * height(step);
      return etaMin + (rate - etaMin) * (height(step) / height(step - 1));
    });
  }
}

/**
 * One schedule after another, such as a warm-up and a decay. Each begins at the first rate.
 *
 * @example
 * const optimizer = new SGD([], { lr: 1 });
 * const parts = [new LinearLR(optimizer, { totalIters: 2 }), new CosineAnnealingLR(optimizer, 3)];
 * const schedule = new SequentialLR(optimizer, parts, [2]);
 * for (let step = 0; step < 3; step++) schedule.step();
 * optimizer.options.lr; // 0.75
 */
export class SequentialLR extends LRScheduler {
  constructor(
    optimizer: HasRate,
    schedules: readonly LRScheduler[],
    milestones: readonly number[],
    ...extra: []
  ) {
    refuseExtra("SequentialLR", extra, TO_RESUME);
    const starts = [0, ...milestones];
    if (starts.length !== schedules.length || milestones.some((at, i) => !(at >= starts[i]))) {
      throw new RangeError("SequentialLR needs one milestone between each two schedules, in order");
    }
    if (schedules.some((schedule) => schedule.optimizer !== optimizer)) {
      throw new RangeError("SequentialLR: all the schedules must be of its own optimiser");
    }
    const partAt = (step: number): [LRScheduler, number] => {
      const current = starts.findLastIndex((start) => start <= step);
      return [schedules[current], step - starts[current]];
    };
    const factor = (step: number, initialRate: number): number => {
      const [part, since] = partAt(step);
      return part.factor(since, initialRate);
    };
    super(optimizer, factor, (rate, step, initialRate) => {
      const [part, since] = partAt(step);
      if (since < 1) return initialRate * part.factor(since, initialRate);
      return part.advance(rate, since, initialRate);
    });
  }
}
