/** Features and attributes over all the demonstrations at once, and the tests that they give. */
import type { Grid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import { type Bits, noBits, put } from "../lists/bits.ts";
import type { Signed, Tests } from "../lists/conditions.ts";
import { distinct, hashOf, log2, remembered, sum } from "../tools.ts";
import type { Kind } from "./attributes.ts";
import { FEATURES } from "./features.ts";

/** One named value for each of many cells or objects. */
export interface Column {
  readonly name: string;
  readonly kind: Kind;
  readonly bits: number;
  readonly values: Int32Array;
}

/** Several lists of numbers, end to end. */
export function joined(lists: readonly ArrayLike<number>[]): Int32Array {
  const all = new Int32Array(sum(lists, ({ length }) => length));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  return all;
}

/** A column for each row of a table, cheapest first, but none that repeats a cheaper one. */
export function columnsOf<Subject>(
  table: Record<string, { kind: Kind; bits: number; of(subject: Subject): ArrayLike<number> }>,
  subjects: readonly Subject[],
): Column[] {
  const columns = Object.entries(table).map(([name, { kind, bits, of }]) => ({
    name,
    kind,
    bits,
    values: joined(subjects.map((each) => of(each))),
  }));
  return distinct(
    columns.sort((a, b) => a.bits - b.bits),
    ({ kind, values }) => hashOf(values, +(kind === "colour")),
  );
}

/** Every feature of the cells of these grids. */
export function featureColumns(grids: readonly Grid[], budget: Budget): Column[] {
  budget.spend(3e6 + 12e3 * sum(grids, ({ cells }) => cells.length));
  return columnsOf(FEATURES, grids);
}

/** A column's values renumbered 0, 1, 2… in order of appearance, and the value of each number. */
export const codesOf = remembered(({ values }: Column) => {
  const codeOf = new Map<number, number>();
  const codes = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) {
    codes[i] =
      i && values[i] === values[i - 1] ? codes[i - 1] : codeOf.getOrInsert(values[i], codeOf.size);
  }
  return { codes, levels: [...codeOf.keys()] };
});

/** A test of a feature or an attribute. */
export interface Comparison {
  readonly name: string;
  readonly is: "=" | "≥";
  readonly value: number;
}

/** Whether a value passes a comparison. */
export function passes({ is, value, not = false }: Signed<Comparison>, actual: number): boolean {
  return (is === "=" ? actual === value : actual >= value) !== not;
}

/** A comparison in words. */
export function describeComparison({ name, is, value, not }: Signed<Comparison>): string {
  return `${name} ${not ? { "=": "≠", "≥": "<" }[is] : is} ${value}`;
}

/** A column with more values than this gives no tests. */
const MOST_LEVELS = 40;

/** Adds each column's comparisons with each of its values. */
export function addComparisons(
  tests: Pick<Tests<Comparison>, "add">,
  columns: readonly Column[],
  budget: Budget,
): void {
  for (const column of columns) {
    const { name, kind, values } = column;
    const { codes, levels } = codesOf(column);
    budget.spend(8 * codes.length);
    if (levels.length < 2 || levels.length > MOST_LEVELS) continue;
    const sets = levels.map(() => noBits(values.length));
    for (let i = 0; i < codes.length; i++) put(sets[codes[i]], i);
    budget.spend(levels.length * (1000 + codes.length / 4));

    let above: Bits = noBits(values.length);
    for (const value of levels.toSorted((a, b) => b - a)) {
      const equal = sets[levels.indexOf(value)];
      // Small amounts, such as "none" and "the first", are likelier to matter than large ones.
      const bits =
        column.bits + (kind === "amount" ? 1 + log2(2 + Math.abs(value)) : log2(levels.length));
      tests.add({ name, is: "=", value }, bits, equal);
      if (kind !== "amount") continue;
      above = above.map((word, i) => word | equal[i]);
      tests.add({ name, is: "≥", value }, bits, above);
    }
  }
}
