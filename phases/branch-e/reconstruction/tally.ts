/**
 * How well some pairs follow one rule. Each model codes all their events with one table of counts, so
 * its code is short if each output follows from its input, and in the same way in every pair.
 */
import { portable } from "../../../engine/mod.ts";
import { commonestColor, type Pair } from "../../arc/mod.ts";
import type { Budget } from "../../solver/mod.ts";
import { eventsOf, FIRST_INPUT_MODEL, MODELS } from "./events.ts";

/** Each model's events are hashed to 2^13 slots: even ones for contexts, odd ones for outcomes. */
const SLOT_BITS = 13;
const SLOTS = MODELS << SLOT_BITS;
/** The count that an outcome starts with, and that a context does. */
const PRIORS = { outcome: 0.1, context: 0.6 };
const MOST_EVENTS = 1 << 15;

/** The sums of log(prior + i) for i below each count. */
function risingLogs(prior: number): Float64Array {
  const sums = new Float64Array(MOST_EVENTS);
  for (let i = 1; i < MOST_EVENTS; i++) sums[i] = sums[i - 1] + portable.log(prior + i - 1);
  return sums;
}

/** A code's length is the sum of these over its slots' counts, for contexts and for outcomes. */
const LENGTHS = [risingLogs(PRIORS.context), risingLogs(PRIORS.outcome).map((sum) => -sum)];

/** A pair, with the slots that its events fall in and how many fall in each. */
export interface Counted extends Pair {
  readonly slots: readonly number[];
  readonly counts: readonly number[];
  readonly changed: number;
}

/** The weights of a model of the input alone, and of the changed cells. An output's model has 1. */
export interface Weights {
  readonly input: number;
  readonly changes: number;
}

/** The work of counting a pair's events. */
const countingWork = ({ input, output }: Pair): number =>
  1e4 + 60 * input.cells.length + 200 * output.cells.length;

/** The events of the pairs that have been added and not removed. */
export class Tally {
  readonly #totals = new Int32Array(SLOTS);
  readonly #scratch = new Int32Array(SLOTS);
  readonly #lengths = new Float64Array(MODELS);
  #changed = 0;

  constructor(
    private readonly budget: Budget,
    private readonly weights: Weights,
  ) {}

  /** Counts a pair's events, without adding them. */
  count({ input, output }: Pair): Counted {
    this.budget.spend(countingWork({ input, output }));
    const scratch = this.#scratch;
    const slots: number[] = [];
    const ground = commonestColor(input);
    const changed = eventsOf({ input, output }, ground, (model, context, outcome) => {
      const hash = Math.imul(context + 1, 0x9e3779b1) >>> (32 - SLOT_BITS);
      const first = (model << SLOT_BITS) | (hash & ~1);
      const second = (first ^ ((outcome * 0x2f6) & ((1 << SLOT_BITS) - 1))) | 1;
      if (scratch[first]++ === 0) slots.push(first);
      if (scratch[second]++ === 0) slots.push(second);
    });
    const counts = slots.map((slot) => scratch[slot]);
    for (const slot of slots) scratch[slot] = 0;
    return { input, output, slots, counts, changed };
  }

  /** Adds to each model's length what it would gain with this pair, or with -1 without it. */
  #grow(lengths: Float64Array, { slots, counts }: Counted, sign: number): void {
    this.budget.spend(500 + 4 * slots.length);
    for (let i = 0; i < slots.length; i++) {
      const [table, total] = [LENGTHS[slots[i] & 1], this.#totals[slots[i]]];
      lengths[slots[i] >> SLOT_BITS] +=
        table[Math.min(total + sign * counts[i], MOST_EVENTS - 1)] -
        table[Math.min(total, MOST_EVENTS - 1)];
    }
  }

  /** Adds a pair, or with -1 removes it. */
  add(pair: Counted, sign = 1): void {
    this.#grow(this.#lengths, pair, sign);
    for (let i = 0; i < pair.slots.length; i++)
      this.#totals[pair.slots[i]] += sign * pair.counts[i];
    this.#changed += sign * pair.changed;
  }

  /**
   * What it would cost to describe the pairs with this one among them: the spec's "strain". It sums the
   * logarithms of the codes' lengths, so that the few models that suit the task count for most.
   */
  cost(pair: Counted): number {
    const lengths = this.#lengths.slice();
    this.#grow(lengths, pair, 1);
    const cost = lengths.reduce(
      (sum, length, model) =>
        sum +
        (model < FIRST_INPUT_MODEL ? 1 : this.weights.input) *
          portable.log(2 + Math.max(0, length)),
      this.weights.changes * portable.log(2 + this.#changed + pair.changed),
    );
    // Rounded, so that the order of additions breaks no tie.
    return Math.round(1e6 * cost) / 1e6;
  }
}
