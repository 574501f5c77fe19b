/** The states that a rollout went through, and which of them came at an origin change. */

import {
  type Column,
  columnAt,
  columnIndex,
  type Origin,
  type Rollout,
  type Row,
  type State,
  sameColumn,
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

/** Compares a column's origin with that of the column before it along `axis`. */
export function stepKind(rollout: Rollout, [x, y]: Column, axis: "x" | "y" = "y"): StepKind | null {
  const before: Column = axis === "x" ? [x - 1, y] : [x, y - 1];
  if (before[0] < 0 || before[1] < 0) return null;
  const { origin } = rollout.steps[columnIndex(rollout.size, [x, y])];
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
