/** A gate of the protocol: several judged figures under one name, and a status that follows. */

import {
  bootstrap,
  type Figure,
  type Gate,
  gate,
  type Interval,
  interval,
  jointStatus,
  NOT_APPLICABLE,
  type Resampling,
  type Threshold,
  total,
} from "../../run/mod.ts";
import { everyScene, pooled } from "../outcomes/estimate.ts";
import { USUAL_RULES } from "../rules.ts";

/** With fewer, a bootstrap over scenes misleads, and G1 to G3 are undecided. */
export const MIN_SCENES = 10;
/** States of one scene are not independent, so the gates resample whole scenes. */
export const OVER_SCENES = { seed: "bootstrap over scenes" };

type Measure = Figure | Interval;
type Test = Omit<Parameters<typeof gate>[0], "name">;

export interface JudgedGate {
  status: "pass" | "fail" | "undecided";
  /** Each figure taken alone, whatever the size of the sample. */
  checks: Record<string, { value: Measure; required: string; met: boolean | null }>;
  /** Reported beside the gate; they decide nothing. */
  figures: Record<string, Measure>;
  results: Gate[];
}

/** A figure without an interval has no ends. */
export const withBounds = (value: Measure) =>
  typeof value === "number" || !value ? { estimate: value, low: null, high: null } : value;

export function must(subject: string, figure: Measure, threshold: Threshold): Test {
  return { subject, figure, threshold };
}

/** A count that is too small says nothing against the premise, so it never fails. */
export function enough(things: string, count: number, least: number): Test {
  const unless = count < least && `it takes ${least} to tell`;
  return { ...must(`The number of ${things}`, count, { at_least: least }), unless };
}

function requiredOf({ below, ...bounds }: Threshold): string {
  if (below !== undefined) return `below the context-free ${below.toFixed(3)}`;
  const words = Object.entries(bounds).map(([kind, to]) => `${kind.replace("_", " ")} ${to}`);
  return bounds.at_most === 0 ? "none" : words.join(", ");
}

/** Unless every one of `samples` is large enough, no test can fail the gate or pass it. */
export function judge(
  title: string,
  samples: Record<string, Test>,
  tests: Record<string, Test>,
  figures: JudgedGate["figures"],
): JudgedGate {
  const tooSmall = Object.values(samples).some(({ unless }) => unless) && "the sample is too small";
  const checks: JudgedGate["checks"] = {};
  const results = Object.entries({ ...samples, ...tests }).map(([name, question]) => {
    const alone = gate({ name, ...question });
    const met = alone.status === NOT_APPLICABLE ? null : alone.status === "pass";
    checks[name] = { value: alone.figure, required: requiredOf(alone.threshold), met };
    return met !== null && name in tests ? gate({ name, ...question, unless: tooSmall }) : alone;
  });
  const allPass = results.every(({ status }) => status === "pass");
  const status = jointStatus(results) === "fail" ? "fail" : allPass ? "pass" : "undecided";
  const group = `${title}: ${status}`;
  return { status, checks, figures, results: results.map((result) => ({ ...result, group })) };
}

/** A gate as the receipt holds it. Before the amendment, `met` took no notice of a small sample. */
export function recorded(
  { status, checks, figures, results }: JudgedGate,
  { amendment } = USUAL_RULES,
) {
  const agreeing = results.map(({ name, status }) => {
    return [name, { ...checks[name], ...(status === NOT_APPLICABLE && { met: null }) }];
  });
  return { status, checks: amendment ? Object.fromEntries(agreeing) : checks, figures };
}

/** A row of one of the audit's tables. Augmented copies of a scene share a `family`. */
export type SceneRow = { scene: string; family: string };

export function byFamily<Row extends SceneRow>(rows: readonly Row[]): Row[][] {
  return [...Map.groupBy(rows, ({ family }) => family).values()];
}

/** The mean of `value` over all the rows, with its interval. */
export function meanOverScenes<Row extends SceneRow>(
  rows: readonly Row[],
  value: (row: Row) => number,
  resampling: Resampling = OVER_SCENES,
) {
  const { scenes, of } = pooled(byFamily(rows).map((own) => [total(own.map(value)), own.length]));
  return interval(bootstrap(everyScene(scenes), of, resampling));
}

/** At most `count` of the items, evenly spread. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / length)]);
}
