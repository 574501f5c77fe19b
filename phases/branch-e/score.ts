/** Scores predictions, once they are on disk. */
import { gridFromRows } from "../arc/mod.ts";
import { BASELINE, PROBES } from "./arms.ts";
import { keyFor, type Prediction } from "./predict.ts";
import { LANES, type Label, type Lane } from "./questions.ts";

/** Each question's true outputs, as rows, by its id. */
export type Targets = Record<string, number[][][]>;

/** A question, scored. */
export interface Scored extends Label {
  /** Of the arms that were asked, by name. */
  readonly predictions: ReadonlyMap<string, Prediction>;
  /** Who got every query right. If the baseline did, it is the only one to count. */
  readonly solvedBy: readonly string[];
}

/** Every question's score, in the order of the predictions. */
export function score(predictions: readonly Prediction[], targets: Targets): Scored[] {
  return [...Map.groupBy(predictions, ({ id }) => id).values()].map((rows) => {
    const [{ id, set, task, lane }] = rows;
    const grids = targets[id].map(gridFromRows);
    const right = rows
      .filter(({ arm, attempts }) =>
        grids.every((grid, q) => attempts[q].includes(keyFor(arm, grid))),
      )
      .map(({ arm }) => arm);
    const solvedBy = right.includes(BASELINE) ? [BASELINE] : right;
    const byArm = new Map(rows.map((row) => [row.arm, row]));
    return { id, set, task, lane, predictions: byArm, solvedBy };
  });
}

/** The questions of each lane that has any. */
export function byLane(scored: readonly Scored[]): { lane: Lane; rows: Scored[] }[] {
  return LANES.map((lane) => ({ lane, rows: scored.filter((row) => row.lane === lane) })).filter(
    ({ rows }) => rows.length > 0,
  );
}

/** The questions that an arm was asked. */
export const askedOf = (rows: readonly Scored[], arm: string): Scored[] =>
  rows.filter(({ predictions }) => predictions.has(arm));

/** The arms of the question that was asked of most. The baseline is no arm, and nor is a probe. */
export function armsIn(rows: readonly Scored[]): string[] {
  return rows
    .map(({ predictions }) => [...predictions.keys()])
    .map((names) => names.filter((name) => name !== BASELINE && !PROBES.has(name)))
    .reduce((most, arms) => (arms.length > most.length ? arms : most), []);
}

export const wins = (rows: readonly Scored[], arm: string): number =>
  rows.filter(({ solvedBy }) => solvedBy.includes(arm)).length;

/** How many questions `a` solves and `b` does not. */
export const only = (rows: readonly Scored[], a: string, b: string): number =>
  rows.filter(({ solvedBy }) => solvedBy.includes(a) && !solvedBy.includes(b)).length;
