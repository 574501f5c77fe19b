/**
 * A figure together with its value on each bootstrap resample of scenes. Resamples depend only on
 * the number of scenes, so the difference of two arms' estimates is paired by scene.
 */
import { Generator } from "../../../engine/mod.ts";
import type { Figure } from "../../run/mod.ts";
import { mean, quantile, RESAMPLES } from "../statistics.ts";

/** Scene numbers, which may repeat. */
export type Sample = readonly number[];

export interface SceneStatistic {
  scenes: number;
  of(sample: Sample): Figure;
  /** Repeated scenes bias it, so its replicates are moved to centre on the estimate. */
  recentre?: boolean;
}

export interface Estimate {
  scenes: number;
  value: Figure;
  replicates: Figure[];
}

export const everyScene = (scenes: number): Sample => Array.from({ length: scenes }, (_, i) => i);

const defined = (figures: readonly Figure[]) => figures.filter((figure) => figure !== null);

export function estimate({ scenes, of, recentre }: SceneStatistic): Estimate {
  const all = everyScene(scenes);
  const value = of(all);
  // Two scenes make one pair, so a KID's interval would have no width.
  if (value === null || scenes < 3) return { scenes, value, replicates: [] };
  const generator = new Generator("paired resamples");
  const replicates = Array.from({ length: RESAMPLES }, () =>
    of(all.map(() => generator.integer(scenes))),
  );
  const bias = recentre ? (mean(defined(replicates)) ?? value) - value : 0;
  return { scenes, value, replicates: replicates.map((x) => (x === null ? null : x - bias)) };
}

/** A function of estimates from the same scenes, applied resample by resample. */
export function combine(parts: readonly Estimate[], f: (...values: number[]) => Figure): Estimate {
  const apply = (figures: Figure[]) => (figures.includes(null) ? null : f(...defined(figures)));
  return {
    scenes: parts[0].scenes,
    value: apply(parts.map((part) => part.value)),
    replicates: parts[0].replicates.map((_, i) =>
      apply(parts.map((part) => part.replicates[i] ?? null)),
    ),
  };
}

export type Bounds = { low: Figure; high: Figure };

/** The 95% percentile interval. */
export function bounds({ replicates }: Estimate): Bounds {
  const ascending = Float64Array.from(defined(replicates)).sort();
  if (ascending.length === 0) return { low: null, high: null };
  return { low: quantile(ascending, 0.025), high: quantile(ascending, 0.975) };
}

/** Two-sided, against a true value of 0. One resample is added to each side, so it is never 0. */
export function pValue({ replicates }: Estimate): Figure {
  const values = defined(replicates);
  if (values.length === 0) return null;
  const tail = Math.min(values.filter((x) => x <= 0).length, values.filter((x) => x >= 0).length);
  return Math.min(1, (2 * (tail + 1)) / (values.length + 1));
}

/** Holm's step-down adjustment, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const order = [...pValues.keys()].sort((a, b) => pValues[a] - pValues[b]);
  const adjusted = [...pValues];
  let highest = 0;
  for (const [rank, index] of order.entries()) {
    highest = Math.max(highest, Math.min(1, (order.length - rank) * pValues[index]));
    adjusted[index] = highest;
  }
  return adjusted;
}

/** A ratio of two per-scene totals, such as the mean over all the scenes' states. */
export function pooled(
  totals: readonly (readonly [part: number, whole: number])[],
): SceneStatistic {
  return {
    scenes: totals.length,
    of(sample) {
      let [part, whole] = [0, 0];
      for (const scene of sample) {
        part += totals[scene][0];
        whole += totals[scene][1];
      }
      return whole > 0 ? part / whole : null;
    },
  };
}
