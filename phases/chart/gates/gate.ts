/** What every gate has in common: checks, and a status that follows from them. */

import type { Interval } from "../statistics.ts";

/** With fewer, a bootstrap over scenes misleads, and G1 to G3 are undecided. */
export const MIN_SCENES = 10;

export type Status = "pass" | "fail" | "undecided";

export type Measure = number | Interval | null;

export interface Check {
  value: Measure;
  required: string;
  /** Null where there is too little to tell. */
  met: boolean | null;
}

export interface Gate {
  status: Status;
  checks: Record<string, Check>;
  /** Reported beside the gate; they decide nothing. */
  figures: Record<string, Measure>;
}

/** A check of a figure that may not exist. */
export function check<Value extends number | Interval>(
  value: Value | null,
  required: string,
  test: (value: Value) => boolean,
): Check {
  return { value, required, met: value === null ? null : test(value) };
}

/** A count that is too small says nothing against the premise, so it never fails. */
export function enough(count: number, least: number): Check {
  return { value: count, required: `at least ${least}`, met: count >= least || null };
}

/** Unless every one of `samples` is large enough, no check can fail the gate or pass it. */
export function gateOf(
  samples: Gate["checks"],
  tests: Gate["checks"],
  figures: Gate["figures"],
): Gate {
  const checks = { ...samples, ...tests };
  const results = Object.values(tests).map(({ met }) => met);
  let status: Status = results.includes(null) ? "undecided" : "pass";
  if (results.includes(false)) status = "fail";
  if (Object.values(samples).some(({ met }) => !met)) status = "undecided";
  return { status, checks, figures };
}

/** A row of one of the audit's tables. Augmented copies of a scene share a `family`. */
export type SceneRow = { scene: string; family: string };

export function byFamily<Row extends SceneRow>(rows: readonly Row[]): Row[][] {
  return [...Map.groupBy(rows, ({ family }) => family).values()];
}

/** At most `count` of the items, evenly spread. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  const taken = Math.min(count, items.length);
  return Array.from(
    { length: taken },
    (_, i) => items[Math.floor(((i + 0.5) * items.length) / taken)],
  );
}
