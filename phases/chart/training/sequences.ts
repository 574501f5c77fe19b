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
  EXIT,
  type Origin,
  type Rollout,
  type Scene,
  type State,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { type ChartPair, chartPair, otherOrigins } from "../pairs.ts";
import { sameColumn } from "../states.ts";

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

/** An origin that fits the final state may still lie past the stretch's first, empty columns. */
export const holdsStart = (origin: Origin, { targets }: Stretch) => origin[1] <= targets[0][1];

/** Every origin but the sampler's that fits all of the stretch's states. */
export function stretchOrigins(scene: Scene, stretch: Stretch): Origin[] {
  const others = otherOrigins(finalState(scene, stretch), stretch.origin);
  return others.filter((origin) => holdsStart(origin, stretch));
}

/** The first chart is the sampler's. */
export function pairStretch(scene: Scene, stretch: Stretch, other: Origin, codebook: number) {
  const state = finalState(scene, stretch);
  const slots = stretch.targets.flatMap((target): Slot[] => {
    const before = windowRows(scene, stretch.origin, target).length;
    const own = scene.columns[columnIndex(scene.size, target)];
    const slot = (i: number) => ({ index: 2 * (before + i), target });
    const ofRows = own.map(([, , z, feature], i) => ({ ...slot(i), event: z, feature }));
    return [...ofRows, { ...slot(own.length), event: EXIT, feature: null }];
  });
  return { charts: chartPair(state, stretch.origin, other, codebook), slots };
}
