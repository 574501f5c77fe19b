/** Figures of a set of scenes. Resamples depend only on their number, so arms are paired by scene. */

import { bootstrap, type Estimate, type Figure, fraction, interval, total } from "../../run/mod.ts";

export interface SceneStatistic {
  scenes: number;
  /** The figure of some scenes, by their numbers, which may repeat. */
  of(sample: readonly number[]): Figure;
  /** Repeated scenes bias it, so its replicates are moved to centre on the estimate. */
  recentre?: boolean;
}

export const everyScene = (scenes: number): number[] => Array.from({ length: scenes }, (_, i) => i);

/** Two scenes make one pair, so a KID's interval would have no width: it takes three. */
export const estimate = ({ scenes, of, recentre }: SceneStatistic): Estimate =>
  bootstrap(everyScene(scenes), of, { recentre, resamples: scenes < 3 ? 0 : undefined });

export type Bounds = { low: Figure; high: Figure };

export function bounds(found: Estimate): Bounds {
  const { low = null, high = null } = interval(found) ?? {};
  return { low, high };
}

/** A ratio of two per-scene totals, such as the mean over all the scenes' states. */
export function pooled(totals: readonly (readonly [number, number])[]): SceneStatistic {
  const sum = (sample: readonly number[], side: 0 | 1) => total(sample.map((i) => totals[i][side]));
  return { scenes: totals.length, of: (sample) => fraction(sum(sample, 0), sum(sample, 1)) };
}
