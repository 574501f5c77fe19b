/** The questions that an arm lost, and what was to blame. */
import { GAUGES, type Gauge, gridToRows, type Pair } from "../arc/mod.ts";
import { erasingOnly, PRIMARY, RAW, restoring } from "./arms.ts";
import type { Explained, Prediction } from "./predict.ts";
import type { Label, Question } from "./questions.ts";
import { eachSide } from "./reconstruction/moves.ts";
import type { Scored, Targets } from "./score.ts";

/** A question that the raw arm solved and another did not. */
export interface Loss extends Label {
  readonly arm: string;
  readonly cause: "fibre_ambiguity" | "lift_or_search_failure";
  /** What the probes showed, if they were asked. */
  readonly probes?: {
    /** What wins it back when it alone is restored. */
    readonly wonBackBy: readonly Gauge[];
    /** What loses it when it alone is erased. */
    readonly lostBy: readonly Gauge[];
  };
}

export function lossesOf(scored: readonly Scored[], arm: string): Loss[] {
  const lost = scored.filter(({ solvedBy }) => solvedBy.includes(RAW) && !solvedBy.includes(arm));
  return lost.map(({ predictions, solvedBy, ...label }) => {
    const [raw, own] = [RAW, arm].map((name) => predictions.get(name) as Prediction);
    const cause = own.fits && own.cost <= raw.cost ? "fibre_ambiguity" : "lift_or_search_failure";
    const probes = {
      wonBackBy: GAUGES.filter((gauge) => solvedBy.includes(restoring(gauge))),
      lostBy: GAUGES.filter((gauge) => !solvedBy.includes(erasingOnly(gauge))),
    };
    const isProbed = arm === PRIMARY && predictions.has(restoring(GAUGES[0]));
    return { ...label, arm, cause, ...(isProbed && { probes }) };
  });
}

/** Counts some losses: all of them, and then by what each probe showed. */
export function blameRows(losses: readonly Loss[]) {
  const row = (probe: string, feature: string, holds: (loss: Loss) => unknown) => {
    const members = losses.filter(holds);
    const ambiguous = members.filter(({ cause }) => cause === "fibre_ambiguity").length;
    return {
      probe,
      feature,
      losses: members.length,
      fibre_ambiguity: ambiguous,
      lift_or_search_failure: members.length - ambiguous,
    };
  };
  const byGauge = (probe: string, field: "lostBy" | "wonBackBy") => [
    ...GAUGES.map((gauge) => row(probe, gauge, ({ probes }) => probes?.[field].includes(gauge))),
    row(probe, "none", ({ probes }) => probes?.[field].length === 0),
  ];
  return {
    all: row("all", "", () => true),
    erased: byGauge("lost_by_erasing_only", "lostBy"),
    restored: byGauge("won_back_by_restoring_only", "wonBackBy"),
  };
}

const asRows = (pairs: readonly Pair[]) => pairs.map((pair) => eachSide(pair, gridToRows));

/** A row of cases.jsonl: the true grids, the rebuilt ones, and what the raw arm and another made of them. */
export function caseOf(question: Question, targets: Targets, raw: Explained, own: Explained) {
  const { id, task, lane, demonstrations, queries } = question;
  const { arm, attempts, fits } = own.prediction;
  return {
    id,
    task,
    lane,
    arm,
    demonstrations: asRows(demonstrations),
    queries: queries.map(gridToRows),
    targets: targets[id],
    rebuilt: asRows(own.rebuilt),
    fits,
    attempts: { [RAW]: raw.prediction.attempts, [arm]: attempts },
    programs: { [RAW]: raw.programs, [arm]: own.programs },
  };
}

export type Case = ReturnType<typeof caseOf>;
