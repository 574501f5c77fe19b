/** The states that a rollout went through, and which of them came at an origin change. */

import {
  type Column,
  columnAt,
  columnIndex,
  type Origin,
  type Rollout,
  type Row,
  type State,
  windowRows,
} from "../gaussiangpt/mod.ts";

export type StepKind = "origin_change" | "stable";

/** The state just before a column of the main pass was drawn. */
export interface SceneState extends State {
  /** The origin it was committed under. */
  origin: Origin;
  /** Against the column before it along y; null where that column's origin is unknown. */
  kind: StepKind | null;
  retried: boolean;
  /** The rows that the target came to hold. */
  answer: readonly Row[];
}

/** Whether two columns, origins or rows have the same x and y. */
export const sameColumn = (a: Column | Row, b: Column | Row) => a[0] === b[0] && a[1] === b[1];

export type Axis = "x" | "y";

export const columnBefore = ([x, y]: Column, axis: Axis): Column =>
  axis === "x" ? [x - 1, y] : [x, y - 1];

/** Compares a column's origin with that of the column before it along `axis`. */
export function stepKind(rollout: Rollout, column: Column, axis: Axis = "y"): StepKind | null {
  const before = columnBefore(column, axis);
  if (before[0] < 0 || before[1] < 0) return null;
  const { origin } = rollout.steps[columnIndex(rollout.size, column)];
  const previous = rollout.steps[columnIndex(rollout.size, before)].origin;
  if (!origin || !previous) return null;
  return sameColumn(origin, previous) ? "stable" : "origin_change";
}

export const isOriginChange = (rollout: Rollout, column: Column): boolean =>
  !rollout.steps[columnIndex(rollout.size, column)].bootstrap &&
  stepKind(rollout, column) === "origin_change";

/** Every non-bootstrap column whose origin is known, in the sampler's order. */
export function* sceneStates(rollout: Rollout): Iterable<SceneState> {
  for (const [index, { origin, bootstrap, retried }] of rollout.steps.entries()) {
    if (bootstrap || !origin) continue;
    const target = columnAt(rollout.size, index);
    const rows = windowRows(rollout, origin, target);
    const kind = stepKind(rollout, target);
    yield { rows, target, origin, kind, retried, answer: rollout.columns[index] };
  }
}
