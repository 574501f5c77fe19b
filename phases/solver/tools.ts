/** Small functions on numbers, lists and tables that several families share. */
import { COLOR_COUNT, cellsWhere, type Grid, gridKey, SYMMETRIES, transform } from "../arc/mod.ts";

/** 0, 1, …, count − 1. */
export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** The ten colours. */
export const COLORS = range(COLOR_COUNT);

/** Stands for a colour or a number that does not exist, such as a neighbour beyond the edge. */
export const NONE = -1;

/** The total of `value` over the items. */
export function sum<T>(items: readonly T[], value: (item: T, index: number) => number): number {
  let total = 0;
  for (let i = 0; i < items.length; i++) total += value(items[i], i);
  return total;
}

/** How many of the items pass a test. */
export const count = <T>(items: readonly T[], test: (item: T, index: number) => unknown): number =>
  sum(items, (item, i) => (test(item, i) ? 1 : 0));

/** The first item with the lowest cost, or undefined if no cost is finite. */
export function least<T>(items: Iterable<T>, cost: (item: T) => number): T | undefined {
  let best: T | undefined;
  let lowest = Infinity;
  for (const item of items) {
    const value = cost(item);
    if (value < lowest) [best, lowest] = [item, value];
  }
  return best;
}

/** The first item of each key, in order. */
export function distinct<T>(items: readonly T[], key: (item: T) => unknown): T[] {
  const seen = new Set<unknown>();
  return items.filter((item) => seen.size < seen.add(key(item)).size);
}

/** A grid's different turns and flips, the unturned one first. */
export function turnsOf(grid: Grid): Grid[] {
  const all = SYMMETRIES.map((turn) => transform(grid, turn));
  return distinct(all, gridKey);
}

/** Keeps the few cheapest of the items offered to it, cheapest first. */
export class Shortlist<T> {
  readonly items: T[] = [];
  readonly #costs: number[] = [];
  /** The cost that a newcomer must beat. */
  bar = Infinity;

  constructor(readonly size: number) {}

  offer(item: T, cost: number): void {
    if (cost >= this.bar) return;
    let place = Math.min(this.items.length, this.size - 1);
    for (; place > 0 && this.#costs[place - 1] > cost; place--) {
      this.items[place] = this.items[place - 1];
      this.#costs[place] = this.#costs[place - 1];
    }
    this.items[place] = item;
    this.#costs[place] = cost;
    if (this.items.length === this.size) this.bar = this.#costs[this.size - 1];
  }
}

/** Stirs a number into a 32-bit hash. */
export function mix(hash: number, value: number): number {
  const stirred = Math.imul(hash ^ value, 0x9e3779b1);
  return ((stirred ^ (stirred >>> 15)) + 0x7f4a7c15) | 0;
}

const WORD = 0x1_0000_0000;

/** A 53-bit hash of whole numbers: wide enough to stand for them in a search's memory. */
export function hashOf(values: ArrayLike<number>, seed = 0): number {
  let low = seed | 0;
  let high = (seed / WORD) | 0;
  for (let i = 0; i < values.length; i++) {
    low = mix(low, values[i]);
    high = (Math.imul(high, 0x01000193) + low) | 0;
  }
  return (high >>> 11) * WORD + (low >>> 0);
}

/**
 * About log₂ x for x ≥ 1: exact at powers of two and straight between them. `Math.log2` may round
 * differently from one machine to the next, and a tie broken differently changes an answer.
 */
export function log2(x: number): number {
  const whole = 31 - Math.clz32(x);
  return whole + x / (1 << whole) - 1;
}

/** Remembers a function's result for as long as its argument lives. */
export function remembered<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const results = new WeakMap<Key, T>();
  return (key) => results.getOrInsertComputed(key, compute);
}

/** A grid's cells of one colour. */
export const cellsOf = (grid: Grid, color: number) => cellsWhere(grid, (own) => own === color);

/** How many of some cells of a grid have each colour: [10]. */
export function colorsOf(grid: Grid, cells: readonly number[]): number[] {
  const counts = COLORS.map(() => 0);
  for (const cell of cells) counts[grid.cells[cell]]++;
  return counts;
}

/** The colour other than 0 with the highest count, or 0 if there is none. */
export function commonest(counts: readonly number[]): number {
  return least(COLORS, (color) => (color && counts[color] ? -counts[color] : Infinity)) ?? 0;
}

/** The colour other than 0 with the lowest count above zero, or 0 if there is none. */
export function rarest(counts: readonly number[]): number {
  return least(COLORS, (color) => (color && counts[color]) || Infinity) ?? 0;
}

/** A table's row by name. A saved program may name a row that this version lacks. */
export function named<T>(table: Record<string, T>, name: string): T {
  if (!Object.hasOwn(table, name)) throw new RangeError(`The solver knows no "${name}".`);
  return table[name];
}

/** Rows for a table, one for each entry of `variants`. */
export function rowsFor<Variant, Row>(
  variants: Record<string, Variant>,
  row: (name: string, variant: Variant) => Record<string, Row>,
): Record<string, Row> {
  return Object.assign({}, ...Object.entries(variants).map(([name, each]) => row(name, each)));
}
