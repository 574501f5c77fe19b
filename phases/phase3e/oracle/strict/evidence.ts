/** The forms that a label's test takes. None of them depends on the order of the pairs. */
import type { Change } from "./change.ts";

/** Whether a label holds for a context: its conditioning pairs and its query's pair. */
export type Test = (pairs: readonly Change[]) => boolean;

export interface Facet {
  /** The concrete labels. */
  readonly labels: Record<string, Test>;
  /** The `..._other` label: evidence of some relation, used when no concrete label holds. */
  readonly other: readonly [label: string, test: Test];
  /** Evidence that there is no such relation, which earns `none`. */
  readonly absent?: Test;
}

/** Holds on every pair. A task's contexts share their pairs, so each pair is asked only once. */
export function always(holds: (pair: Change) => boolean): Test {
  const answers = new WeakMap<Change, boolean>();
  return (pairs) => pairs.every((pair) => answers.getOrInsertComputed(pair, holds));
}

export const allEdits = always((pair) => pair.isEdit);

/** One and the same option holds on every pair. */
export function alwaysFor<Option>(
  options: readonly Option[],
  holds: (pair: Change, option: Option) => boolean,
): Test {
  return anyOf(...options.map((option) => always((pair) => holds(pair, option))));
}

export function anyOf(...tests: Test[]): Test {
  return (pairs) => tests.some((test) => test(pairs));
}

export function allOf(...tests: Test[]): Test {
  return (pairs) => tests.every((test) => test(pairs));
}

export function distinct(values: readonly unknown[]): number {
  return new Set(values).size;
}

export type Observation = readonly [cause: unknown, effect: unknown];

/**
 * Whether the cause decides the effect. Any table whose causes all differ would pass for a rule,
 * so two observations must confirm an earlier one, and the effect must vary.
 */
export function isRule(observations: readonly Observation[]): boolean {
  const table = new Map<unknown, unknown>();
  for (const [cause, effect] of observations) {
    if (table.getOrInsert(cause, effect) !== effect) return false;
  }
  return observations.length >= table.size + 2 && distinct([...table.values()]) >= 2;
}
