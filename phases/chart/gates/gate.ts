/** A gate of the protocol: several judged figures under one name, and a status that follows. */

import {
  bootstrap,
  type Figure,
  fraction,
  type Gate,
  gate,
  type Interval,
  interval,
  NOT_APPLICABLE,
  type Resampling,
  type Threshold,
  total,
} from "../../run/mod.ts";

/** With fewer, a bootstrap over scenes misleads, and G1 to G3 are undecided. */
export const MIN_SCENES = 10;
/** States of one scene are not independent, so the gates resample whole scenes. */
export const OVER_SCENES = { seed: "bootstrap over scenes" };

export type Measure = Figure | Interval;
type Question = Parameters<typeof gate>[0];

export interface JudgedGate {
  status: "pass" | "fail" | "undecided";
  results: Gate[];
  /** The results by name, as the receipt holds them. */
  checks: Record<string, { value: Measure; required: string; met: boolean | null }>;
  /** Reported beside the gate; they decide nothing. */
  figures: Record<string, Measure>;
}

/** A figure without an interval has no ends. */
export const withBounds = (value: Measure) =>
  typeof value === "number" || !value
    ? { estimate: value, low: null, high: null }
    : { estimate: value.estimate, low: value.low, high: value.high };

/** A count that is too small says nothing against the premise, so it never fails. */
export const enough = (name: string, count: number, least: number): Question => ({
  name,
  subject: `The number of ${name.replaceAll("_", " ")}`,
  figure: count,
  threshold: { at_least: least },
  unless: count < least && `it takes ${least} to tell`,
});

function requiredOf({ below, ...bounds }: Threshold): string {
  if (below !== undefined) return `below the context-free ${below.toFixed(3)}`;
  const words = Object.entries(bounds).map(([kind, to]) => `${kind.replace("_", " ")} ${to}`);
  return bounds.at_most === 0 ? "none" : words.join(", ");
}

/** Unless every one of `samples` is large enough, no test can fail the gate or pass it. */
export function jointGate(
  title: string,
  parts: { samples?: Question[]; tests: Question[]; figures: JudgedGate["figures"] },
): JudgedGate {
  const { samples = [], tests, figures } = parts;
  const tooSmall = samples.some(({ unless }) => unless) && "the sample is too small";
  const results = [
    ...samples.map(gate),
    ...tests.map((test) =>
      gate({ ...test, unless: test.unless || (test.figure !== null && tooSmall) }),
    ),
  ];
  const any = (status: Gate["status"]) => results.some((result) => result.status === status);
  const status = any("fail") ? "fail" : any(NOT_APPLICABLE) ? "undecided" : "pass";
  const checks = results.map(({ name, figure, threshold, status }) => {
    const met = status === NOT_APPLICABLE ? null : status === "pass";
    return [name, { value: figure, required: requiredOf(threshold), met }];
  });
  return {
    status,
    checks: Object.fromEntries(checks),
    figures,
    results: results.map((result) => ({ ...result, group: `${title}: ${status}` })),
  };
}

/** A gate as the receipt holds it. */
export const recorded = ({ status, checks, figures }: JudgedGate) => ({ status, checks, figures });

/** A row of one of the audit's tables. Augmented copies of a scene share a `family`. */
export type SceneRow = { scene: string; family: string };

/** Joins one table of each scene's value, with the scene's name and family in front. */
export function joinScenes<Name extends string, Value extends Record<Name, object[]>>(
  scenes: readonly { id: string; family: string }[],
  values: readonly Value[],
  table: Name,
): (SceneRow & Value[Name][number])[] {
  return scenes.flatMap(({ id, family }, i) =>
    values[i][table].map((row) => ({ scene: id, family, ...row })),
  );
}

export function byFamily<Row extends SceneRow>(rows: readonly Row[]): Row[][] {
  return [...Map.groupBy(rows, ({ family }) => family).values()];
}

/** The mean of `value` over all the rows, with its interval. */
export function meanOverScenes<Row extends SceneRow>(
  rows: readonly Row[],
  value: (row: Row) => number,
  resampling: Resampling = OVER_SCENES,
) {
  const scenes = byFamily(rows).map((own) => ({ sum: total(own.map(value)), count: own.length }));
  const pooled = (sample: typeof scenes) =>
    fraction(total(sample.map(({ sum }) => sum)), total(sample.map(({ count }) => count)));
  return interval(bootstrap(scenes, pooled, resampling));
}

/** At most `count` of the items, evenly spread. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / length)]);
}
