/**
 * Paired sequences: a prompt followed by target columns, teacher-forced, under two origins.
 *
 * The sampler draws neighbouring columns under one origin, so the prompt of each is a prefix of the
 * next one's. The model is causal, so one pass over the longest serves them all, exactly.
 */

import {
  type Column,
  columnAt,
  columnIndex,
  compareColumns,
  EXIT,
  inWindow,
  type Origin,
  type Rollout,
  type Scene,
  type State,
  sameColumn,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { type ChartPair, chartPair, otherOrigins } from "../pairs.ts";

/** Consecutive columns of one slice that were committed under one origin. */
export interface Stretch {
  origin: Origin;
  targets: Column[];
}

/** A place where the model predicts a target column's next height, or its EXIT. */
export interface Slot {
  /** Of the token before the prediction. The feature, if there is one, is predicted one later. */
  index: number;
  target: Column;
  event: number;
  feature: number | null;
}

export interface PairedSequence {
  charts: ChartPair;
  /** The same under both charts. */
  slots: Slot[];
}

/** Bootstrap columns belong to none. */
export function stretchesOf({ size, steps }: Rollout): Stretch[] {
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  for (const [index, { origin, bootstrap }] of steps.entries()) {
    if (bootstrap || !origin) {
      open = undefined;
      continue;
    }
    if (!open || !sameColumn(open.origin, origin)) {
      open = { origin, targets: [] };
      stretches.push(open);
    }
    open.targets.push(columnAt(size, index));
  }
  return stretches;
}

/** The state at the stretch's last EXIT, which holds the rows of all its earlier states. */
export function finalState(scene: Scene, { origin, targets }: Stretch): State {
  const target = targets[targets.length - 1];
  const own = scene.columns[columnIndex(scene.size, target)];
  return { rows: [...windowRows(scene, origin, target), ...own], target };
}

/** Every origin but the sampler's that fits all of the stretch's states. */
export function stretchOrigins(scene: Scene, stretch: Stretch): Origin[] {
  const others = otherOrigins(finalState(scene, stretch), stretch.origin);
  return others.filter((origin) => inWindow(stretch.targets[0], origin));
}

/** The first chart is the sampler's. */
export function pairStretch(scene: Scene, stretch: Stretch, other: Origin, codebook: number) {
  const state = finalState(scene, stretch);
  const slots = stretch.targets.flatMap((target): Slot[] => {
    const before = state.rows.filter((row) => compareColumns(row, target) < 0).length;
    const own = state.rows.filter((row) => sameColumn(row, target));
    const labels = [...own.map(([, , z, feature]) => [z, feature] as const), [EXIT, null] as const];
    return labels.map(([event, feature], i) => ({
      index: 2 * (before + i),
      target,
      event,
      feature,
    }));
  });
  return { charts: chartPair(state, stretch.origin, other, codebook), slots };
}
