/** G1: enough of the sampler's real states have a second origin. It needs no model. */

import { type Covariates, covariatesOf } from "../matching.ts";
import { clampRange, inRange, legalOrigins, secondOrigin } from "../pairs.ts";
import { type Rollout, windowRows } from "../scene.ts";
import { type SceneState, type StepKind, stepKind } from "../states.ts";
import { mean, meanInterval, share, standardDeviation } from "../statistics.ts";
import { type Origin, sameColumn } from "../tokens.ts";
import { byFamily, check, enough, type Gate, gateOf, MIN_SCENES, type SceneRow } from "./gate.ts";

export const MIN_PAIRED_SHARE = 0.2;
export const MIN_PAIRED_STATES = 10_000;
export const MAX_IMBALANCE = 0.25;
export const MIN_UNPAIRED_STATES = 30;

/** A state, as the columns that `states.csv` and `effects.csv` share. */
export type StateRow = Covariates & {
  x: number;
  y: number;
  origin_x: number;
  origin_y: number;
  kind: StepKind | null;
  /** The same, against the neighbour along x. */
  kind_along_x: StepKind | null;
  retried: boolean;
  /** From the origin to the second origin; null if there is none. */
  shift_x: number | null;
  shift_y: number | null;
};

/** Whether some second origin meets a stricter condition than fitting. */
const STRICTER = [
  "in_clamp_range",
  "hiding_no_row",
  "meeting_both",
  "with_other_x",
  "with_other_y",
] as const;
export type CoverageRow = StateRow & Record<(typeof STRICTER)[number], boolean>;

export function stateRow(rollout: Rollout, state: SceneState, second: Origin | null): StateRow {
  const { target, origin } = state;
  return {
    x: target[0],
    y: target[1],
    origin_x: origin[0],
    origin_y: origin[1],
    kind: state.kind,
    kind_along_x: stepKind(rollout, target, "x"),
    retried: state.retried,
    ...covariatesOf(state, origin),
    shift_x: second && second[0] - origin[0],
    shift_y: second && second[1] - origin[1],
  };
}

export function coverageRow(rollout: Rollout, state: SceneState): CoverageRow {
  const { origin, target, rows } = state;
  const others = legalOrigins(state).filter((other) => !sameColumn(other, origin));
  const clamped = others.filter((other) => inRange(other, clampRange(rollout.size)));
  // A window that fits holds all of the prompt, so any further row is one that the prompt hides.
  const hidesNoRow = (other: Origin) => windowRows(rollout, other, target).length === rows.length;
  return {
    ...stateRow(rollout, state, secondOrigin(state, origin, rollout.size)),
    in_clamp_range: clamped.length > 0,
    hiding_no_row: others.some(hidesNoRow),
    meeting_both: clamped.some(hidesNoRow),
    with_other_x: others.some(([x]) => x !== origin[0]),
    with_other_y: others.some(([, y]) => y !== origin[1]),
  };
}

const isPaired = (row: StateRow) => row.shift_x !== null;

export function coverageGate(rows: readonly (SceneRow & CoverageRow)[]): Gate {
  const changes = rows.filter(({ kind }) => kind === "origin_change");
  const shareOf = (some: readonly CoverageRow[], test: (row: CoverageRow) => boolean) =>
    share(some.filter(test).length, some.length);
  const pairedByScene = byFamily(changes).map((scene) => scene.map((row) => Number(isPaired(row))));
  const unpaired = rows.filter((row) => !isPaired(row));
  const balance = unpaired.length < MIN_UNPAIRED_STATES ? null : imbalance(rows);
  const balanced = (value: number) =>
    check(value, `at most ${MAX_IMBALANCE}`, () => value <= MAX_IMBALANCE);

  return gateOf(
    {
      scenes: enough(byFamily(rows).length, MIN_SCENES),
      states: enough(rows.length, MIN_PAIRED_STATES),
    },
    {
      paired_states: enough(rows.length - unpaired.length, MIN_PAIRED_STATES),
      origin_changes_paired: check(
        shareOf(changes, isPaired),
        `at least ${MIN_PAIRED_SHARE}`,
        (value) => value >= MIN_PAIRED_SHARE,
      ),
      ...(balance && {
        context_imbalance: balanced(balance.reweighted.context),
        occupancy_imbalance: balanced(balance.reweighted.occupancy),
      }),
    },
    {
      origin_changes: changes.length,
      origin_changes_paired_by_scene: meanInterval(pairedByScene),
      ...Object.fromEntries(
        STRICTER.map((name) => [`paired_${name}`, shareOf(changes, (row) => row[name])]),
      ),
      origin_changes_along_x_paired: shareOf(
        rows.filter((row) => row.kind_along_x === "origin_change"),
        isPaired,
      ),
      retried_states: rows.filter((row) => row.retried).length,
      retried_origin_changes_paired: shareOf(
        changes.filter((row) => row.retried),
        isPaired,
      ),
      unretried_origin_changes_paired: shareOf(
        changes.filter((row) => !row.retried),
        isPaired,
      ),
      unpaired_states: unpaired.length,
      context_imbalance_before_reweighting: balance?.raw.context ?? null,
      occupancy_imbalance_before_reweighting: balance?.raw.occupancy ?? null,
    },
  );
}

type Point = { context: number; occupancy: number };

/**
 * The gap in means between paired and unpaired states, in standard deviations of all states. The
 * reweighting counts each paired state as often as it is the nearest to an unpaired one, so a gap
 * remains just where unpaired states are unlike any paired state.
 */
function imbalance(rows: readonly StateRow[]): { raw: Point; reweighted: Point } | null {
  const unit = (name: keyof Point) => standardDeviation(rows.map((row) => row[name])) || 1;
  const [contextUnit, occupancyUnit] = [unit("context"), unit("occupancy")];
  const points = (some: StateRow[]) =>
    some.map((row) => ({
      context: row.context / contextUnit,
      occupancy: row.occupancy / occupancyUnit,
    }));
  const paired = points(rows.filter(isPaired)).sort((a, b) => a.context - b.context);
  const unpaired = points(rows.filter((row) => !isPaired(row)));
  if (paired.length === 0) return null;

  const centre = (some: Point[], name: keyof Point) => mean(some.map((point) => point[name])) ?? 0;
  const gap = (some: Point[]): Point => ({
    context: Math.abs(centre(some, "context") - centre(unpaired, "context")),
    occupancy: Math.abs(centre(some, "occupancy") - centre(unpaired, "occupancy")),
  });
  return { raw: gap(paired), reweighted: gap(unpaired.map((point) => nearest(point, paired))) };
}

/** Searches outwards from the point's place among `sorted`, whose contexts ascend. */
function nearest(point: Point, sorted: Point[]): Point {
  let place = 0;
  for (let end = sorted.length; place < end; ) {
    const middle = (place + end) >> 1;
    if (sorted[middle].context < point.context) place = middle + 1;
    else end = middle;
  }
  let best = sorted[0];
  let least = Infinity;
  for (const step of [1, -1]) {
    for (let i = step > 0 ? place : place - 1; i >= 0 && i < sorted.length; i += step) {
      const along = sorted[i].context - point.context;
      const across = sorted[i].occupancy - point.occupancy;
      if (along * along >= least) break;
      const squared = along * along + across * across;
      if (squared < least) [best, least] = [sorted[i], squared];
    }
  }
  return best;
}
