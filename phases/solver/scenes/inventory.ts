/** A problem's objects under one segmentation, with the terms, tests and inks that they give. */
import type { Budget } from "../budget.ts";
import { inputsOf, type Pause, type Prices, type Problem } from "../family.ts";
import { addComparisons, type Comparison, codesOf, tableOf } from "../language/comparisons.ts";
import { type Column, Enumerator } from "../language/enumerator.ts";
import { isTested } from "../language/term.ts";
import { type Bits, bitsWhere } from "../lists/bits.ts";
import { type Condition, Tests } from "../lists/conditions.ts";
import { highestBit } from "../pictures/rows.ts";
import { COLORS, distinct, hashOf, NONE, sum } from "../tools.ts";
import { COLOR_NAMES } from "../words.ts";
import type { Ink } from "./drawing.ts";
import { OBJECTS } from "./language.ts";
import { type Scene, sceneOf } from "./scene.ts";
import { SEGMENTATIONS } from "./segmentations.ts";
import type { Example } from "./stamps.ts";

/** A set of inks has a bit for each colour, and this one for a stroke's own colours. */
export const AS_DRAWN = 10;
export const ANY_INK = (2 << AS_DRAWN) - 1;

/** A segmentation that finds more objects than this in one grid is not how the task is meant. */
const MOST_OBJECTS = 100;
/** So many of the cheapest terms are tried as inks, and so many as the keys of tables. */
const [MOST_COLORS, MOST_KEYS] = [250, 70];

/** An ink, and the bit that it stands for with each object, or NONE. */
export type InkChoice = { ink: Ink; bits: number; bitOf(object: number): number };

/** Declare it with `using`. */
export class Inventory implements Disposable {
  /** The demonstrations' objects, end to end. Columns go on with those of the queries. */
  readonly objects: Example[];
  /** The objects of each demonstration. */
  readonly spans: Bits[];
  readonly terms: Enumerator<Scene>;
  readonly tests: Tests<Comparison>;
  /** The terms that rules can test, cheapest first. */
  readonly columns: Column[] = [];
  readonly #colors: Column[] = [];

  constructor(
    readonly segmentation: string,
    readonly bits: number,
    problem: Problem,
    readonly budget: Budget,
    prices: Prices,
  ) {
    // With the queries' scenes, terms that differ only there are both kept, and give rival answers.
    const scenes = inputsOf(problem).map((input) => sceneOf(input, segmentation));
    this.objects = problem.demonstrations.flatMap(({ output }, demonstration) => {
      const scene = scenes[demonstration];
      return scene.objects.map((object) => ({ object, scene, output, demonstration }));
    });
    const absent = COLOR_NAMES.filter((_, c) => !scenes.some(({ grid }) => grid.cells.includes(c)));
    const priceOf: Prices = (row, guess) => (absent.includes(row) ? Infinity : prices(row, guess));
    this.terms = new Enumerator(OBJECTS, scenes, budget, priceOf);
    this.spans = problem.demonstrations.map((_, d) => this.where((it) => it.demonstration === d));
    this.tests = new Tests(this.objects.length, budget);
  }

  /** The objects that pass a test. */
  where(test: (example: Example, index: number) => unknown): Bits {
    return bitsWhere(this.objects.length, (i) => test(this.objects[i], i));
  }

  /** Makes the terms of up to this many bits, and their tests. */
  *grow(bits: number): Generator<Pause> {
    for (const column of this.terms.grow(bits)) {
      addComparisons(this.tests, column, this.budget);
      if (isTested(column.type)) this.columns.push(column);
      if (column.type === "colour" && this.#colors.length < MOST_COLORS) this.#colors.push(column);
      if (column.id % 64 === 0) yield 0;
    }
  }

  /** The condition with no tests. */
  everyone(bits: number, members = this.where(() => true)): Condition<Comparison> {
    return { tests: [], rivals: [], bits, members };
  }

  /** The inks worth trying for some objects. `inks` has, for each object, the set of those that suit it. */
  inksFor(inks: Int32Array, members: readonly number[]): InkChoice[] {
    const useful = members.reduce((all, i) => all | inks[i], 0);
    const plain = COLORS.filter((color) => (useful >> color) & 1);
    const found: InkChoice[] = plain.map((ink) => ({ ink, bits: ink ? 3 : 1, bitOf: () => ink }));
    if (useful >> AS_DRAWN) found.unshift({ ink: "as drawn", bits: 0, bitOf: () => AS_DRAWN });
    if (plain.length < 2 || members.reduce((all, i) => all & inks[i], ANY_INK)) return found;

    this.budget.spend(1e4 + 4 * members.length * (this.#colors.length + MOST_KEYS));
    let most = members.length / 2;
    for (const { term, bits, values } of this.#colors) {
      let suited = 0;
      for (const i of members) if (values[i] >= 0) suited += (inks[i] >> values[i]) & 1;
      // A dearer term is worth trying if it suits more objects, or all of them.
      if (suited <= most || found.length > 14) continue;
      most = Math.min(suited, members.length - 1);
      found.push({ ink: { term }, bits: bits + 1, bitOf: (i) => values[i] });
    }
    for (const column of this.columns.slice(0, MOST_KEYS)) {
      const { codes, levels } = codesOf(column);
      const needs = new Array<number>(levels.length).fill(ANY_INK);
      for (const i of members) needs[codes[i]] &= inks[i] & ~(1 << AS_DRAWN);
      if (needs.includes(0)) continue;
      const colors = needs.map((need) => (need === ANY_INK ? NONE : highestBit(need)));
      const { lookup, size } = tableOf(column, colors);
      const bitOf = (i: number) => colors[codes[i]];
      if (size < members.length) found.push({ ink: lookup, bits: column.bits + 4 * size, bitOf });
    }
    return found;
  }

  [Symbol.dispose](): void {
    this.tests[Symbol.dispose]();
  }
}

/** An inventory for each segmentation that divides the inputs in a new way, with its share of the work. */
export function inventoriesOf(problem: Problem, budget: Budget, prices: Prices) {
  const inputs = inputsOf(problem);
  budget.spend(1500 * sum(inputs, ({ cells }) => cells.length));
  const usable = Object.entries(SEGMENTATIONS).flatMap(([name, { bits }]) => {
    const scenes = inputs.map((input) => sceneOf(input, name));
    const key = scenes.map(({ owners }) => hashOf(owners)).join();
    const isNoise = scenes.some(({ objects }) => objects.length > MOST_OBJECTS);
    const isShown = problem.demonstrations.some((_, d) => scenes[d].objects.length);
    return isShown && !isNoise ? [{ name, key, bits: prices(`each ${name}`, bits) }] : [];
  });
  usable.sort((a, b) => a.bits - b.bits);
  return distinct(usable, ({ key }) => key).map(({ name, bits }, i) => ({
    inventory: new Inventory(name, bits, problem, budget, prices),
    share: 1 / (1 + 0.7 * i) / (1 + 2 * (bits - usable[0].bits)),
  }));
}
