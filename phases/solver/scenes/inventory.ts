/** A problem's objects under one segmentation, with the terms, tests and inks that they give. */
import type { Budget } from "../budget.ts";
import { inputsOf, type Pause, type Prices, type Problem } from "../family.ts";
import { addComparisons, type Comparison, codesOf } from "../language/comparisons.ts";
import { type Column, Enumerator } from "../language/enumerator.ts";
import { isTested } from "../language/term.ts";
import { type Bits, bitsWhere } from "../lists/bits.ts";
import { type Condition, Tests } from "../lists/conditions.ts";
import { popCount } from "../pictures/picture.ts";
import { COLORS, distinct, hashOf, log2, NONE, sum } from "../tools.ts";
import { colorName } from "../words.ts";
import type { Ink } from "./drawing.ts";
import { OBJECTS } from "./language.ts";
import { type Scene, sceneOf } from "./scene.ts";
import { SEGMENTATIONS } from "./segmentations.ts";
import type { Example } from "./stamps.ts";

/** A set of inks has a bit for each colour, and this one for a stroke's own colours. */
export const AS_DRAWN = 10;
/** The set of all inks. */
export const ANY_INK = (2 << AS_DRAWN) - 1;

/** A segmentation that finds more objects than this in one grid is not how the task is meant. */
const MOST_OBJECTS = 100;
/** So many of the cheapest terms are tried as inks, and so many as the keys of tables. */
const [MOST_COLORS, MOST_KEYS] = [250, 70];

/** An ink, and the bit that it stands for with each object, or NONE. */
export interface InkChoice {
  readonly ink: Ink;
  readonly bits: number;
  bitOf(object: number): number;
}

/** Declare it with `using`. */
export class Inventory implements Disposable {
  /** The demonstrations' objects, end to end. Columns go on with those of the queries. */
  readonly objects: (Example & { readonly demonstration: number })[];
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
    /** How many bits it stays behind the search: more if it is unlikely, or has many objects. */
    readonly lag: number,
    problem: Problem,
    private readonly budget: Budget,
    prices: Prices,
  ) {
    // With the queries' scenes, terms that differ only there are both kept, and give rival answers.
    const scenes = inputsOf(problem).map((input) => sceneOf(input, segmentation));
    this.objects = problem.demonstrations.flatMap(({ output }, demonstration) =>
      scenes[demonstration].objects.map((object) => ({
        object,
        scene: scenes[demonstration],
        output,
        demonstration,
      })),
    );
    const absent = COLORS.filter((color) =>
      scenes.every(({ grid }) => !grid.cells.includes(color)),
    ).map(colorName);
    this.terms = new Enumerator(OBJECTS, scenes, budget, (row, guess) =>
      absent.includes(row) ? Infinity : prices(row, guess),
    );
    this.spans = problem.demonstrations.map((_, d) =>
      bitsWhere(this.objects.length, (i) => this.objects[i].demonstration === d),
    );
    this.tests = new Tests(this.objects.length);
  }

  /** Makes the terms of up to this many bits, and their tests. */
  *grow(bits: number): Generator<Pause> {
    for (const column of this.terms.grow(bits)) {
      addComparisons(this.tests, column, this.budget);
      if (isTested(column.type)) this.columns.push(column);
      if (column.type === "colour" && this.#colors.length < MOST_COLORS) this.#colors.push(column);
      if (this.columns.length % 64 === 0) yield 0;
    }
  }

  /** The condition with no tests. */
  everyone(
    bits: number,
    members: Bits = bitsWhere(this.objects.length, () => true),
  ): Condition<Comparison> {
    return { tests: [], rivals: [], bits, members };
  }

  /** The inks worth trying for some objects. `inks` has, for each object, the set of those that suit it. */
  inksFor(inks: Int32Array, members: readonly number[]): InkChoice[] {
    const useful = members.reduce((all, i) => all | inks[i], 0);
    const found: InkChoice[] = [AS_DRAWN, ...COLORS]
      .filter((bit) => (useful >> bit) & 1)
      .map((bit) => ({
        ink: bit === AS_DRAWN ? "as drawn" : bit,
        bits: bit === AS_DRAWN ? 0 : bit ? 3 : 1,
        bitOf: () => bit,
      }));
    const common = members.reduce((all, i) => all & inks[i], ANY_INK);
    if (common || popCount(useful & ~(1 << AS_DRAWN)) < 2) return found;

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
      const agrees = members.every((i) => {
        needs[codes[i]] &= inks[i] & ~(1 << AS_DRAWN);
        return needs[codes[i]];
      });
      if (!agrees) continue;
      const colors = needs.map((need) => (need === ANY_INK ? NONE : 31 - Math.clz32(need)));
      const entries = levels.flatMap((value, code) =>
        colors[code] === NONE ? [] : [[value, colors[code]]],
      );
      const ink = { term: column.term, table: Object.fromEntries(entries) };
      if (entries.length < members.length)
        found.push({ ink, bits: column.bits + 4 * entries.length, bitOf: (i) => colors[codes[i]] });
    }
    return found;
  }

  [Symbol.dispose](): void {
    this.tests[Symbol.dispose]();
  }
}

/** An inventory for each segmentation that divides the inputs in a new way, cheapest first. */
export function inventoriesOf(
  problem: Problem,
  held: DisposableStack,
  budget: Budget,
  prices: Prices,
): Inventory[] {
  const inputs = inputsOf(problem);
  budget.spend(1500 * sum(inputs, ({ cells }) => cells.length));
  const priced = Object.entries(SEGMENTATIONS).map(([name, { bits }]): [string, number] => [
    name,
    prices(`each ${name}`, bits),
  ]);
  const usable = priced.filter(([name]) => {
    const counts = inputs.map((input) => sceneOf(input, name).objects.length);
    return (
      Math.max(...counts) <= MOST_OBJECTS &&
      counts.slice(0, problem.demonstrations.length).some(Boolean)
    );
  });
  const ownersOf = ([name]: [string, number]) =>
    inputs.map((input) => hashOf(sceneOf(input, name).owners)).join();
  return distinct(
    usable.sort((a, b) => a[1] - b[1]),
    ownersOf,
  ).map(([name, bits], i) => {
    const count = sum(inputs, (input) => sceneOf(input, name).objects.length);
    const lag = Math.round(
      0.8 * (bits - usable[0][1]) + 1.1 * log2(Math.max(1, i)) + log2(Math.max(1, count / 40)),
    );
    return held.use(new Inventory(name, bits, lag, problem, budget, prices));
  });
}
