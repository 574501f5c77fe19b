/**
 * The statistics that studies share. A summary of nothing is null, never NaN, and every random draw
 * is seeded, so a figure has the same bits on every run and platform.
 */
// Not from the engine's mod.ts, so that a study without tensors never waits for the rest to load.
import { exp, log, log1p, pow } from "../../../engine/numbers/portable.ts";
import { Generator } from "../../../engine/numbers/random.ts";
import { type Figure, finite, fraction } from "./figures.ts";

/** The sum, taken in order. */
export function total(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

/** The arithmetic mean, or null of no values. */
export const mean = (values: ArrayLike<number>): Figure => fraction(total(values), values.length);

/** The standard deviation of the values themselves: the divisor is their number. */
export function standardDeviation(values: readonly number[]): Figure {
  const centre = mean(values);
  if (centre === null) return null;
  return Math.sqrt(total(values.map((x) => (x - centre) * (x - centre))) / values.length);
}

/** The quantile at `level`, from 0 to 1, interpolated between two of the `ascending` values. */
export function quantile(ascending: ArrayLike<number>, level: number): number {
  const at = level * (ascending.length - 1);
  const below = Math.floor(at);
  return ascending[below] + (at - below) * (ascending[Math.ceil(at)] - ascending[below]);
}

/** The median of values in any order, or null of none. */
export const median = (values: readonly number[]): Figure =>
  values.length > 0 ? quantile(new Float64Array(values).sort(), 0.5) : null;

/** A figure, with its value on each bootstrap resample. */
export interface Estimate {
  /** How many clusters it rests on. */
  clusters: number;
  value: Figure;
  replicates: Figure[];
}

/** A figure between the ends of its interval. */
export interface Interval {
  estimate: number;
  low: number;
  high: number;
}

/** How resamples are drawn. Estimates are paired when they agree on these and on `clusters`. */
export interface Resampling {
  /** Names the stream of draws. */
  seed?: string | number;
  /** 2,000 by default. */
  resamples?: number;
  /** The number of training seeds, which are then resampled too, apart from the clusters. */
  seeds?: number;
  /** Centres the replicates on the figure, for a statistic that repeated clusters would bias. */
  recentre?: boolean;
}

const RESAMPLES = 2000;
const defined = (figures: readonly Figure[]) => figures.filter((figure) => figure !== null);

/**
 * Computes `statistic` on the clusters, and on resamples of them. A cluster (a task, a scene) holds
 * observations that are not independent, so it is drawn whole. One cluster gives no replicates.
 * The statistic's second argument lists the training seeds to use, counted from 0.
 */
export function bootstrap<Cluster>(
  clusters: readonly Cluster[],
  statistic: (sample: Cluster[], seeds: number[]) => Figure,
  { seed = "paired resamples", resamples = RESAMPLES, seeds = 0, recentre }: Resampling = {},
): Estimate {
  const everySeed = Array.from({ length: seeds }, (_, i) => i);
  const value = statistic([...clusters], everySeed);
  const found = { clusters: clusters.length, value };
  if (value === null || clusters.length < 2) return { ...found, replicates: [] };
  const generator = new Generator(seed);
  const draw = <Item>(items: readonly Item[]) =>
    items.map(() => items[generator.integer(items.length)]);
  const replicates = Array.from({ length: resamples }, () =>
    statistic(draw(clusters), draw(everySeed)),
  );
  const bias = recentre ? (mean(defined(replicates)) ?? value) - value : 0;
  return { ...found, replicates: replicates.map((x) => (x === null ? null : x - bias)) };
}

/** A function of paired estimates, such as their difference, applied resample by resample. */
export function combine(parts: readonly Estimate[], f: (...values: number[]) => Figure): Estimate {
  const apply = (figures: Figure[]) => (figures.includes(null) ? null : f(...defined(figures)));
  return {
    clusters: parts[0].clusters,
    value: apply(parts.map((part) => part.value)),
    replicates: parts[0].replicates.map((_, i) =>
      apply(parts.map((part) => part.replicates[i] ?? null)),
    ),
  };
}

/** The percentile interval, over the resamples on which the figure exists. Null if none. */
export function interval({ value, replicates }: Estimate, percent = 95): Interval | null {
  const ascending = Float64Array.from(defined(replicates)).sort();
  if (value === null || ascending.length === 0) return null;
  const [low, high] = [100 - percent, 100 + percent].map((end) => quantile(ascending, end / 200));
  return { estimate: value, low, high };
}

/** The two-sided bootstrap p-value against 0. One resample is added to a side, so it is never 0. */
export function pValue({ replicates }: Estimate): Figure {
  const values = defined(replicates);
  if (values.length === 0) return null;
  const tail = Math.min(values.filter((x) => x <= 0).length, values.filter((x) => x >= 0).length);
  return Math.min(1, (2 * (tail + 1)) / (values.length + 1));
}

/** Holm's step-down adjustment of p-values, in the order given. */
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

/** Ranks about their middle. Ties share the mean of theirs. */
function centredRanks(values: readonly number[]): number[] {
  const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
  const ranks = values.map(() => 0);
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    for (let i = start; i < end; i++) ranks[order[i]] = (start + end - order.length) / 2;
  }
  return ranks;
}

/** Spearman's correlation of clusters of pairs. All are ranked once, and the ranks resampled. */
export function rankCorrelation(
  clusters: readonly (readonly (readonly [number, number])[])[],
  resampling?: Resampling,
): Estimate {
  const [xs, ys] = [0, 1].map((side) => centredRanks(clusters.flat().map((pair) => pair[side])));
  const columnSums = (rows: number[][]) =>
    [0, 1, 2, 3, 4, 5].map((k) => total(rows.map((row) => row[k])));
  let next = 0;
  const moments = clusters.map((pairs) =>
    columnSums(
      pairs.map(() => {
        const [x, y] = [xs[next], ys[next++]];
        return [1, x, y, x * x, y * y, x * y];
      }),
    ),
  );
  const correlation = (sample: number[][]) => {
    const [n, x, y, xx, yy, xy] = columnSums(sample);
    const spread = (n * xx - x * x) * (n * yy - y * y);
    return spread > 0 ? (n * xy - x * y) / Math.sqrt(spread) : null;
  };
  return bootstrap(moments, correlation, resampling);
}

/** What a test looks for: a value above the null hypothesis's, below it, or either. */
export type Alternative = "greater" | "less" | "two-sided";

/**
 * The p-value of a paired permutation test, given each cluster's difference between two arms. It
 * tries every choice of signs if there are at most `resamples`, and else draws that many.
 */
export function permutationTest(
  differences: readonly number[],
  alternative: Alternative = "two-sided",
  { seed = "permutations", resamples = 10_000 }: Pick<Resampling, "seed" | "resamples"> = {},
): number {
  const extremity = { greater: (x: number) => x, less: (x: number) => -x, "two-sided": Math.abs };
  const rounding = 1e-12 * total(differences.map(Math.abs));
  const observed = extremity[alternative](finite(total(differences), "a difference")) - rounding;
  const exact = pow(2, differences.length) <= resamples;
  const generator = new Generator(seed);
  // Choice 0 flips nothing: the observed signs always count, so the p-value is never 0.
  const flips = (choice: number, i: number) =>
    exact || choice === 0 ? (choice >> i) & 1 : generator.integer(2);
  const choices = exact ? pow(2, differences.length) : resamples + 1;
  let asExtreme = 0;
  for (let choice = 0; choice < choices; choice++) {
    const sum = total(differences.map((x, i) => (flips(choice, i) ? -x : x)));
    if (extremity[alternative](sum) >= observed) asExtreme++;
  }
  return asExtreme / choices;
}

/** The exact p-value of `successes` in `trials`, each of which has the probability `chance`. */
export function binomialTest(
  successes: number,
  trials: number,
  chance: number,
  alternative: Alternative = "two-sided",
): number {
  if (![successes, trials - successes].every((count) => Number.isInteger(count) && count >= 0)) {
    throw new RangeError(`${successes} successes in ${trials} trials are not possible`);
  }
  if (!(chance > 0 && chance < 1)) throw new RangeError(`the chance ${chance} is not in (0, 1)`);
  const masses: number[] = [];
  for (let k = 0, logWays = 0; k <= trials; logWays += log((trials - k) / ++k)) {
    masses.push(exp(logWays + k * log(chance) + (trials - k) * log1p(-chance)));
  }
  const asExtreme = {
    greater: masses.slice(successes),
    less: masses.slice(0, successes + 1),
    "two-sided": masses.filter((mass) => mass <= masses[successes] * (1 + 1e-7)),
  };
  return total(asExtreme[alternative]) / total(masses);
}

/** The exact p-value of a paired sign test. Ties are left out; "greater" looks for more wins. */
export const signTest = (wins: number, losses: number, alternative?: Alternative): number =>
  binomialTest(wins, wins + losses, 0.5, alternative);
