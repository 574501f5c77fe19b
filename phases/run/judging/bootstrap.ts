/** The bootstrap: a figure's value on resamples of the data. `intervals.ts` says what follows. */
import { Generator } from "../../../engine/numbers/random.ts";
import type { Figure } from "./figures.ts";
import { mean, total } from "./statistics.ts";

/** A figure, with its value on each bootstrap resample. */
export interface Estimate {
  /** How many clusters it rests on. */
  clusters: number;
  value: Figure;
  replicates: Figure[];
  /** With several training seeds: the first resamples again, with only one of their two draws. */
  seeds?: { count: number; clustersAlone: Figure[]; seedsAlone: Figure[] };
  /** It is the mean of zeros and ones, so its chances are known exactly. */
  isShare?: boolean;
  /** It cannot lie further from 0 than this. */
  limit?: number;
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
/** So many resamples are enough to tell the seeds' share of the variance from the clusters'. */
const RESAMPLES_ALONE = 400;

export const defined = (figures: readonly Figure[]): number[] =>
  figures.filter((figure) => figure !== null);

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
  const [replicates, clustersAlone, seedsAlone]: Figure[][] = [[], [], []];
  for (let i = 0; i < resamples; i++) {
    const [sample, drawnSeeds] = [draw(clusters), draw(everySeed)];
    if (seeds > 1 && i < RESAMPLES_ALONE) {
      clustersAlone.push(statistic([...sample], [...everySeed]));
      seedsAlone.push(statistic([...clusters], [...drawnSeeds]));
    }
    replicates.push(statistic(sample, drawnSeeds));
  }
  const bias = recentre ? (mean(defined(replicates)) ?? value) - value : 0;
  const isShare = clusters.every((x) => x === 0 || x === 1) && Object.is(statistic, mean);
  return {
    ...found,
    replicates: replicates.map((x) => (x === null ? null : x - bias)),
    ...(seeds > 1 && { seeds: { count: seeds, clustersAlone, seedsAlone } }),
    ...(isShare && { isShare, limit: 1 }),
  };
}

/** A function of paired estimates, such as their difference, applied resample by resample. */
export function combine(parts: readonly Estimate[], f: (...values: number[]) => Figure): Estimate {
  const apply = (figures: Figure[]) => (figures.includes(null) ? null : f(...defined(figures)));
  const applyToEach = (listOf: (part: Estimate) => Figure[] | undefined) =>
    (listOf(parts[0]) ?? []).map((_, i) => apply(parts.map((part) => listOf(part)?.[i] ?? null)));
  const [{ clusters, seeds }] = parts;
  return {
    clusters,
    value: apply(parts.map((part) => part.value)),
    replicates: applyToEach((part) => part.replicates),
    ...(seeds && {
      seeds: {
        count: seeds.count,
        clustersAlone: applyToEach((part) => part.seeds?.clustersAlone),
        seedsAlone: applyToEach((part) => part.seeds?.seedsAlone),
      },
    }),
  };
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
  return { ...bootstrap(moments, correlation, resampling), limit: 1 };
}
