/**
 * Figures of a set of scenes, and the differences between arms that the claims rest on. Resamples
 * depend only on their number, so arms are paired by scene.
 */

import {
  bootstrap,
  combine,
  type Estimate,
  type Figure,
  fraction,
  interval,
  intervalRule,
  pValue,
  total,
} from "../../run/mod.ts";

export interface SceneStatistic {
  scenes: number;
  /** The figure of some scenes, by their numbers, which may repeat. */
  of(sample: readonly number[]): Figure;
  /** Repeated scenes bias it, so its replicates are moved to centre on the estimate. */
  recentre?: boolean;
  /** The scenes are those of so many training seeds, one seed after another. */
  seeds?: Seeds;
}

export type Statistics = Record<string, SceneStatistic>;

interface Seeds {
  count: number;
  /** Every seed scored the same held-out scenes. Otherwise each generated its own. */
  shareScenes: boolean;
}

/** Marks statistics as resting on several training seeds, which are then resampled too. */
export const overSeeds = (statistics: Statistics, seeds: Seeds) =>
  Object.fromEntries(Object.entries(statistics).map(([name, one]) => [name, { ...one, seeds }]));

export const everyScene = (scenes: number): number[] => Array.from({ length: scenes }, (_, i) => i);

export function estimate({ scenes, of, recentre, seeds }: SceneStatistic): Estimate {
  const { count, shareScenes } = seeds ?? { count: 1, shareScenes: true };
  const each = scenes / count;
  const clusters = everyScene(shareScenes ? each : scenes);
  // A seed that is drawn twice brings the same scenes twice. Under the percentile rule it did not.
  const isByPlace = intervalRule() === "percentile";
  const ofDraw = (sample: number[], drawn: number[]) =>
    of(
      drawn.flatMap((seed, place) => {
        const start = (isByPlace ? place : seed) * each;
        const own = shareScenes ? sample : sample.slice(start, start + each);
        return own.map((scene) => seed * each + (scene % each));
      }),
    );
  // Two scenes make one pair, so a KID's interval would have no width: it takes three.
  const resamples = clusters.length < 3 ? 0 : undefined;
  return bootstrap(clusters, ofDraw, { recentre, resamples, seeds: count });
}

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

export type Estimates = Record<string, Estimate>;

export function estimateAll(statistics: Statistics): Estimates {
  return Object.fromEntries(Object.entries(statistics).map(([name, s]) => [name, estimate(s)]));
}

export const isHigherBetter = (figure: string) => ["coverage", "diversity"].includes(figure);

/** One figure of the method beside a control's. A row of comparisons.csv. */
export function compare(figure: string, method: Estimates, against: string, control: Estimates) {
  const [ours, theirs] = [method[figure], control[figure]];
  // It is positive when the method is better.
  const gain = combine([ours, theirs], (a, b) => (isHigherBetter(figure) ? a - b : b - a));
  return {
    figure,
    against,
    scenes: ours.clusters,
    method: ours.value,
    control: theirs.value,
    control_low: bounds(theirs).low,
    control_high: bounds(theirs).high,
    gain: gain.value,
    gain_low: bounds(gain).low,
    gain_high: bounds(gain).high,
    p: pValue(gain),
  };
}

export type Comparison = ReturnType<typeof compare> & { seeds?: number };
