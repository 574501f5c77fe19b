/**
 * Paired sequences: a prompt followed by target columns, teacher-forced, under two origins.
 *
 * The sampler draws neighbouring columns under one origin, so the prompt of each is a prefix of the
 * next one's. The model is causal, so one pass over the longest serves them all, exactly.
 */

import { EXIT } from "../events.ts";
import { type ChartPair, chartOf, legalOrigins, pairFault } from "../pairs.ts";
import { columnAt, columnIndex, type Rollout, type Scene, windowRows } from "../scene.ts";
import type { State } from "../states.ts";
import {
  type Column,
  compareColumns,
  decode,
  inWindow,
  type Origin,
  sameColumn,
} from "../tokens.ts";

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

export class PairedSequence {
  /** The same under both charts. */
  readonly slots: Slot[];

  constructor(
    readonly charts: ChartPair,
    targets: readonly Column[],
  ) {
    const fault = pairFault(charts);
    if (fault) throw new Error(`charts with different evidence are never aligned: ${fault}`);
    const rows = decode(charts[0].tokens, charts[0].origin);
    this.slots = targets.flatMap((target) => {
      const before = rows.filter((row) => compareColumns(row, target) < 0).length;
      const own = rows.filter((row) => sameColumn(row, target));
      const labels = own.map(([, , event, feature]) => ({ event, feature }));
      return [...labels, { event: EXIT, feature: null }].map((label, i) => ({
        index: 2 * (before + i),
        target,
        ...label,
      }));
    });
  }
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
export function otherOrigins(scene: Scene, stretch: Stretch): Origin[] {
  return legalOrigins(finalState(scene, stretch)).filter(
    (origin) => !sameColumn(origin, stretch.origin) && inWindow(stretch.targets[0], origin),
  );
}

/** The first chart is the sampler's. */
export function pairStretch(
  scene: Scene,
  stretch: Stretch,
  other: Origin,
  codebook: number,
): PairedSequence {
  const state = finalState(scene, stretch);
  const chart = (origin: Origin) => chartOf(state, origin, codebook);
  return new PairedSequence([chart(stretch.origin), chart(other)], stretch.targets);
}
