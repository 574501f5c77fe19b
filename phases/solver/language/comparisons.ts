/** The tests that terms give: comparisons of their values with constants. */
import type { Budget } from "../budget.ts";
import { noBits, put } from "../lists/bits.ts";
import type { Signed, Tests } from "../lists/conditions.ts";
import { log2, NONE, remembered } from "../tools.ts";
import { colorName, listed } from "../words.ts";
import type { Column } from "./enumerator.ts";
import { filledIn, isTested, type Language, type Term } from "./term.ts";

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

/** A test of a cell or an object. */
export interface Comparison {
  readonly term: Term;
  readonly is: "=" | "≥";
  readonly value: number;
}

/** Colours from a term: its own values, or by way of a table. */
export interface Lookup {
  readonly term: Term;
  readonly table?: Record<number, number>;
}

/** The look-up that gives a column's levels these colours, and its number of entries. */
export function tableOf(
  column: Column,
  colors: ArrayLike<number>,
): { lookup: Lookup; size: number } {
  const all = codesOf(column).levels.map((value, code) => [value, colors[code]]);
  const entries = all.filter(([, color]) => color !== NONE);
  return {
    lookup: { term: column.term, table: Object.fromEntries(entries) },
    size: entries.length,
  };
}

/** Whether each item of a subject passes a comparison. */
export function passes<T>(test: Signed<Comparison>, language: Language<T>, subject: T): boolean[] {
  const { term, is, value, not = false } = test;
  const values = language.evaluate(term, subject);
  return Array.from(values, (actual) => (is === "=" ? actual === value : actual >= value) !== not);
}

/** The colour that a look-up gives each item of a subject, or NONE. */
export function colorsBy<T>({ term, table }: Lookup, language: Language<T>, subject: T): number[] {
  return Array.from(language.evaluate(term, subject), (own) =>
    table ? (table[own] ?? NONE) : own,
  );
}

/** A comparison in words. */
export function describeComparison<T>(test: Signed<Comparison>, language: Language<T>): string {
  const { term, is, value, not = false } = test;
  const [words, type] = [language.describe(term), language.typeOf(term)];
  if (type === "fact" && value !== NONE)
    return words.replace("whether ", !value === not ? "" : "it is not so that ");
  if (term === "its colour" && value !== NONE)
    return `it is ${not ? "not " : ""}${colorName(value)}`;
  if (type === "object")
    return `there is ${not ? "some" : "no"} ${words.replace(/^the (nearest |first )?/, "")}`;
  if (type === "direction" && value === NONE)
    return `there is ${not ? "some" : "no"} one way that is “${words}”`;
  const be = type === "colours" ? "are" : "is";
  const order = type === "rank" ? ["no earlier than", "earlier than"] : ["at least", "less than"];
  const verb = is === "=" ? (not ? `${be} not` : be) : `is ${order[+not]}`;
  const subject = type === "direction" ? `the direction “${words}”` : words;
  return filledIn(`{term} ${verb} ${language.show(term, value)}`, [subject]);
}

/** A look-up in words. */
export function describeLookup<T>({ term, table }: Lookup, language: Language<T>): string {
  if (!table) return language.describe(term);
  const show = (value: string) => language.show(term, +value);
  const cases = [...Map.groupBy(Object.keys(table), (value) => table[+value])].map(
    ([color, values]) => `${listed(values.map(show), "or")} gives ${colorName(color)}`,
  );
  return `a colour by ${language.describe(term)} (${cases.join("; ")}; anything else paints nothing)`;
}

/** A column with more values than this gives no tests. */
const MOST_LEVELS = 40;
/** A dearer test would pass by chance more often than by design. */
const DEAREST_TEST = 17;

type Takes<Test> = Pick<Tests<Test>, "add" | "size">;

/** Adds a column's comparisons with each of its values. Only the first `tests.size` items count. */
export function addComparisons(tests: Takes<Comparison>, column: Column, budget: Budget): void {
  const { term, type } = column;
  if (!isTested(type) && type !== "object") return;
  const { codes, levels } = codesOf(column);
  budget.spend(500 + 8 * codes.length);
  if (levels.length < 2 || levels.length > MOST_LEVELS) return;
  const sets = levels.map(() => noBits(tests.size));
  for (let i = 0; i < tests.size; i++) put(sets[codes[i]], i);

  const isOrdered = type === "number" || type === "rank";
  // Of a fact we ask only whether it holds, and of an object only whether there is one.
  const only = { fact: 1, object: NONE }[type as string];
  const above = noBits(tests.size);
  for (const value of levels.toSorted((a, b) => b - a)) {
    const equal = sets[levels.indexOf(value)];
    // Small amounts, such as "none" and "the first", are likelier to matter than large ones.
    const naming = log2(isOrdered ? 2 + Math.abs(value) : levels.length) + +(type === "number");
    const bits = column.bits + (only === undefined ? naming : 1);
    for (let i = 0; isOrdered && i < above.length; i++) above[i] |= equal[i];
    if (bits > DEAREST_TEST || value !== (only ?? value)) continue;
    budget.spend(700 + tests.size / 4);
    tests.add({ term, is: "=", value }, bits, equal);
    if (isOrdered) tests.add({ term, is: "≥", value }, bits, above);
  }
}
