/** Summaries, and bootstrap intervals over scenes. A summary of nothing is null, never NaN. */

import { Generator } from "../../engine/mod.ts";
import { dot } from "./outcomes/algebra.ts";

export const RESAMPLES = 2000;

export interface Interval {
  estimate: number;
  low: number;
  high: number;
}

export function total(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

export const share = (part: number, whole: number): number | null =>
  whole > 0 ? part / whole : null;

export const mean = (values: ArrayLike<number>): number | null =>
  share(total(values), values.length);

/** Of the values themselves: the divisor is their number. */
export function standardDeviation(values: readonly number[]): number | null {
  const centre = mean(values);
  if (centre === null) return null;
  return Math.sqrt(
    total(values.map((value) => (value - centre) * (value - centre))) / values.length,
  );
}

/** Interpolates between the two nearest of some ascending values. */
export function quantile(ascending: ArrayLike<number>, level: number): number {
  const at = level * (ascending.length - 1);
  const below = Math.floor(at);
  return ascending[below] + (at - below) * (ascending[Math.ceil(at)] - ascending[below]);
}

export const median = (values: readonly number[]): number | null =>
  values.length > 0 ? quantile(new Float64Array(values).sort(), 0.5) : null;

/** From 0 up. Ties share the mean of their ranks. */
export function ranks(values: readonly number[]): number[] {
  const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
  const result = values.map(() => 0);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    for (let i = start; i < end; i++) result[order[i]] = (start + end - 1) / 2;
  }
  return result;
}

export type Statistic<Scene> = (scenes: Scene[]) => number | null;

/**
 * The statistic on resamples of whole scenes, ascending, less those on which it is undefined. States
 * of one scene are not independent, so they are never resampled. The draws are always the same ones.
 */
export function resample<Scene>(
  scenes: readonly Scene[],
  statistic: Statistic<Scene>,
): Float64Array {
  const generator = new Generator("bootstrap over scenes");
  const values: number[] = [];
  for (let i = 0; i < RESAMPLES; i++) {
    const value = statistic(scenes.map(() => scenes[generator.integer(scenes.length)]));
    if (value !== null) values.push(value);
  }
  return new Float64Array(values).sort();
}

/** The 95% percentile interval. Null where the statistic is undefined, or for a single scene. */
export function bootstrap<Scene>(
  scenes: readonly Scene[],
  statistic: Statistic<Scene>,
): Interval | null {
  const estimate = statistic([...scenes]);
  if (estimate === null || scenes.length < 2) return null;
  const values = resample(scenes, statistic);
  return { estimate, low: quantile(values, 0.025), high: quantile(values, 0.975) };
}

/** The mean of all the scenes' values together. */
export function meanInterval(scenes: readonly (readonly number[])[]): Interval | null {
  const sums = scenes.map((values) => ({ sum: total(values), count: values.length }));
  return bootstrap(sums, (sample) =>
    share(total(sample.map(({ sum }) => sum)), total(sample.map(({ count }) => count))),
  );
}

/** Spearman's correlation of pairs. They are ranked once, and the scenes' ranks are resampled. */
export function rankCorrelation(scenes: readonly (readonly [number, number])[][]): Interval | null {
  const [rankX, rankY] = [0, 1].map((side) => ranks(scenes.flat().map((pair) => pair[side])));
  const middle = (rankX.length - 1) / 2;
  let next = 0;
  const moments = scenes.map((pairs) => {
    const x = rankX.slice(next, next + pairs.length).map((rank) => rank - middle);
    const y = rankY.slice(next, next + pairs.length).map((rank) => rank - middle);
    next += pairs.length;
    return [pairs.length, total(x), total(y), dot(x, x), dot(y, y), dot(x, y)];
  });
  return bootstrap(moments, (sample) => {
    const [n, x, y, xx, yy, xy] = [0, 1, 2, 3, 4, 5].map((k) =>
      total(sample.map((sums) => sums[k])),
    );
    const spread = (n * xx - x * x) * (n * yy - y * y);
    return spread > 0 ? (n * xy - x * y) / Math.sqrt(spread) : null;
  });
}
