/** G1: enough of the sampler's real states have a second origin. It needs no model. */

import { type Origin, type Rollout, windowRows } from "../../gaussiangpt/mod.ts";
import { fraction, mean, standardDeviation } from "../../run/mod.ts";
import { covariatesOf } from "../matching.ts";
import { inClampRange, otherOrigins, secondOrigin } from "../pairs.ts";
import { type SceneState, stepKind } from "../states.ts";
import {
  byFamily,
  enough,
  type JudgedGate,
  jointGate,
  MIN_SCENES,
  meanOverScenes,
  type SceneRow,
} from "./gate.ts";

const MIN_PAIRED_STATES = 10_000;
const MIN_UNPAIRED_STATES = 30;

/** A state, as the columns that `states.csv` and `effects.csv` share. */
export function stateRow(rollout: Rollout, state: SceneState, second: Origin | null) {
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
    // From the origin to the second origin; null if there is none.
    shift_x: second && second[0] - origin[0],
    shift_y: second && second[1] - origin[1],
  };
}

export function coverageRow(rollout: Rollout, state: SceneState) {
  const { origin, target, rows } = state;
  const others = otherOrigins(state, origin);
  const clamped = others.filter((other) => inClampRange(other, rollout.size));
  // A window that fits holds all of the prompt, so any further row is one that the prompt hides.
  const hidesNoRow = (other: Origin) => windowRows(rollout, other, target).length === rows.length;
  return {
    ...stateRow(rollout, state, secondOrigin(state, origin, rollout.size)),
    // Whether some second origin meets a stricter condition than fitting.
    in_clamp_range: clamped.length > 0,
    hiding_no_row: others.some(hidesNoRow),
    meeting_both: clamped.some(hidesNoRow),
    with_other_x: others.some(([x]) => x !== origin[0]),
    with_other_y: others.some(([, y]) => y !== origin[1]),
  };
}

export type StateRow = ReturnType<typeof stateRow>;
export type CoverageRow = ReturnType<typeof coverageRow>;

const isPaired = (row: StateRow) => row.shift_x !== null;

export function coverageGate(rows: readonly (SceneRow & CoverageRow)[]): JudgedGate {
  const changes = rows.filter(({ kind }) => kind === "origin_change");
  const changesAlongX = rows.filter((row) => row.kind_along_x === "origin_change");
  const pairedShare = (some: CoverageRow[]) => fraction(some.filter(isPaired).length, some.length);
  const shareOf = (column: keyof CoverageRow) => mean(changes.map((row) => Number(row[column])));
  const unpaired = rows.filter((row) => !isPaired(row)).length;
  const balance = unpaired < MIN_UNPAIRED_STATES ? null : imbalance(rows);
  const balanced = (covariate: keyof Point, words: string, gaps: Point) => ({
    name: `${covariate}_imbalance`,
    subject: `The gap in ${words} between paired and other states, in deviations,`,
    figure: gaps[covariate],
    threshold: { at_most: 0.25 },
  });
  const gaps = balance?.reweighted;

  return jointGate("G1, the states that have a second origin", {
    samples: [
      enough("scenes", byFamily(rows).length, MIN_SCENES),
      enough("states", rows.length, MIN_PAIRED_STATES),
    ],
    tests: [
      enough("paired_states", rows.length - unpaired, MIN_PAIRED_STATES),
      {
        name: "origin_changes_paired",
        subject: "The share of origin changes that have a second origin",
        figure: pairedShare(changes),
        threshold: { at_least: 0.2 },
      },
      ...(gaps
        ? [balanced("context", "prompt length", gaps), balanced("occupancy", "occupancy", gaps)]
        : []),
    ],
    figures: {
      origin_changes: changes.length,
      origin_changes_paired_by_scene: meanOverScenes(changes, (row) => Number(isPaired(row))),
      paired_in_clamp_range: shareOf("in_clamp_range"),
      paired_hiding_no_row: shareOf("hiding_no_row"),
      paired_meeting_both: shareOf("meeting_both"),
      paired_with_other_x: shareOf("with_other_x"),
      paired_with_other_y: shareOf("with_other_y"),
      origin_changes_along_x_paired: pairedShare(changesAlongX),
      retried_states: rows.filter((row) => row.retried).length,
      retried_origin_changes_paired: pairedShare(changes.filter((row) => row.retried)),
      unretried_origin_changes_paired: pairedShare(changes.filter((row) => !row.retried)),
      unpaired_states: unpaired,
      context_imbalance_before_reweighting: balance?.raw.context ?? null,
      occupancy_imbalance_before_reweighting: balance?.raw.occupancy ?? null,
    },
  });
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
