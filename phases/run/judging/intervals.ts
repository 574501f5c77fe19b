/**
 * From a bootstrap to an interval or a p-value. Resamples of few clusters vary too little, so their
 * percentiles miss the truth too often: 17% of the time with 5 clusters. They are used only to find
 * a standard error, and Student's t then allows for how roughly that is known.
 */
import { exp, log } from "../../../engine/numbers/portable.ts";
import { combine, defined, type Estimate } from "./bootstrap.ts";
import { lowestShare, studentMultiplier, studentTail } from "./distributions.ts";
import type { Figure } from "./figures.ts";
import { intervalRule } from "./rule.ts";
import { quantile, standardDeviation } from "./statistics.ts";

/** A figure between the ends of its interval. */
export interface Interval {
  estimate: number;
  low: number;
  high: number;
  /** What it has under five of, as in "3 seeds". A gate gives this as the reason for its width. */
  few?: string;
}

/** A figure's standard error towards each side, and their degrees of freedom. */
interface Uncertainty {
  value: number;
  below: number;
  above: number;
  freedom: number;
  few?: string;
}

const FEW = 5;
/** With fewer, Student's interval itself misses 8% of the time on data that are not normal. */
const WIDER_FOR_FEW = 1.2;
/** The middle 95% of a normal distribution lies within so many standard deviations. */
const NORMAL_95 = 1.959963984540054;

const square = (x: number): number => x * x;
const variance = (figures: readonly Figure[]): number =>
  square(standardDeviation(defined(figures).filter(Number.isFinite)) ?? 0);

/**
 * The middle `percent` of the resamples on which the figure exists. It is too narrow unless
 * clusters are many, so take `interval`, unless a protocol has registered this one.
 */
export function percentileInterval({ value, replicates }: Estimate, percent = 95): Interval | null {
  const ascending = Float64Array.from(defined(replicates)).sort();
  if (value === null || ascending.length === 0) return null;
  const [low, high] = [100 - percent, 100 + percent].map((end) => quantile(ascending, end / 200));
  return { estimate: value, low, high };
}

/** What the replicates' variance must be multiplied by to be unbiased, and its degrees of freedom. */
function correction({ clusters, replicates, seeds }: Estimate): {
  factor: number;
  freedom: number;
} {
  const forClusters = clusters / (clusters - 1);
  if (!seeds) return { factor: forClusters, freedom: clusters - 1 };

  // As in a two-way analysis of variance: the noise of one seed on one cluster is in both the
  // clusters' variance and the seeds', and must count only once.
  const { count, clustersAlone, seedsAlone } = seeds;
  const forSeeds = count / (count - 1);
  const interactions = clustersAlone.map((ofClusters, i) => {
    const [both, ofSeeds] = [replicates[i], seedsAlone[i]];
    return both === null || ofClusters === null || ofSeeds === null
      ? null
      : both - ofClusters - ofSeeds;
  });
  const [byClusters, bySeeds, byNoise] = [clustersAlone, seedsAlone, interactions].map(variance);
  const [a, b] = [forClusters * byClusters, forSeeds * bySeeds];
  if (a + b === 0)
    return { factor: forClusters * forSeeds, freedom: Math.min(clusters, count) - 1 };
  const noise = Math.min(forClusters * forSeeds * byNoise, a, b);
  const unbiased = a + b - noise;
  // Student's t grows with 1 / freedom, so that is what is averaged over the three sources.
  const [p, q] = [clusters - 1, count - 1];
  const freedom = unbiased / ((a - noise) / p + (b - noise) / q + noise / (p * q));
  return { factor: unbiased / (byClusters + bySeeds + byNoise), freedom };
}

/** For a share, or a figure that no resample changes: how far its 95% interval reaches each way. */
function exactReach({ clusters, isShare }: Estimate, value: number): [number, number] {
  if (isShare && value > 0) {
    const hits = Math.round(value * clusters);
    const highest = 1 - lowestShare(clusters - hits, clusters);
    return [value - lowestShare(hits, clusters), highest - value];
  }
  // Some clusters may be unlike all that were seen. We take them to differ by the figure's own size.
  const reach = (1 - lowestShare(clusters, clusters)) * (isShare ? 1 : Math.abs(value));
  return [reach, reach];
}

function uncertaintyOf(estimate: Estimate): Uncertainty | null {
  const replicates = defined(estimate.replicates).filter((x) => !Number.isNaN(x));
  const middle = percentileInterval({ ...estimate, replicates });
  if (!middle || !Number.isFinite(middle.high - middle.low)) return null;
  const { estimate: value, low, high } = middle;
  const { factor, freedom } = correction(estimate);

  // A ratio can have a few wild resamples, which must not set the standard error alone.
  const width = high - low;
  const tamed = replicates.map((x) => Math.min(Math.max(x, low - width), high + width));
  const deviation = Math.sqrt(variance(tamed));
  // Skewed resamples lengthen their long side, and never shorten the other.
  let [below, above] = [value - low, high - value].map(
    (reach) => Math.sqrt(factor) * Math.max(deviation, reach / NORMAL_95),
  );

  const isConstant = width <= 1e-12 * Math.abs(value);
  if (isConstant && !estimate.isShare && (value === 0 || estimate.clusters < FEW)) return null;
  if (isConstant || estimate.isShare) {
    const [down, up] = exactReach(estimate, value);
    const t = studentMultiplier(95, freedom);
    [below, above] = [Math.max(below, down / t), Math.max(above, up / t)];
  }

  const { clusters, seeds } = estimate;
  const fewest = Math.min(clusters, seeds?.count ?? clusters);
  if (fewest >= FEW) return { value, below, above, freedom };
  const few = `${fewest} ${fewest < clusters ? "seeds" : "clusters"}`;
  return { value, below: WIDER_FOR_FEW * below, above: WIDER_FOR_FEW * above, freedom, few };
}

/**
 * The interval that holds the truth `percent` of the time. For a mean it is Student's, lengthened
 * on the side to which the data are skewed. For a mean of zeros and ones it also holds the exact
 * binomial interval. It is null for one cluster, and where clusters that are all alike give no scale.
 */
export function interval(estimate: Estimate, percent = 95): Interval | null {
  if (!(percent > 1 && percent < 100)) {
    throw new RangeError(`an interval's level is a percentage, such as 95, not ${percent}`);
  }
  if (intervalRule() === "percentile") return percentileInterval(estimate, percent);
  const found = uncertaintyOf(estimate);
  if (!found) return null;
  const { value, below, above, freedom, few } = found;
  const { limit = Number.POSITIVE_INFINITY } = estimate;
  const t = studentMultiplier(percent, freedom);
  return {
    estimate: value,
    low: Math.max(value - t * below, -limit),
    high: Math.min(value + t * above, limit),
    ...(few && { few }),
  };
}

/**
 * The interval of a ratio of positive sizes. A ratio errs by a factor, so this is the interval of
 * its logarithm, and never reaches 0. For a ratio less 1, give the `floor` −1. If the figure often
 * lies on its floor, it has no logarithm, and gets the plain interval.
 */
export function ratioInterval(estimate: Estimate, percent = 95, floor = 0): Interval | null {
  const logarithm = combine([estimate], (x) => log(Math.max(0, x - floor)));
  const { value } = estimate;
  const found = intervalRule() === "student" && interval(logarithm, percent);
  if (!found || value === null || !(value > floor)) return interval(estimate, percent);
  return { ...found, estimate: value, low: floor + exp(found.low), high: floor + exp(found.high) };
}

/** The two-sided p-value against 0. It is under 0.05 just when the 95% interval leaves 0 out. */
export function pValue(estimate: Estimate): Figure {
  const values = defined(estimate.replicates);
  if (values.length === 0) return null;
  if (intervalRule() === "percentile") {
    const tail = Math.min(values.filter((x) => x <= 0).length, values.filter((x) => x >= 0).length);
    return Math.min(1, (2 * (tail + 1)) / (values.length + 1));
  }
  if (estimate.value === 0) return 1;
  const found = uncertaintyOf(estimate);
  if (!found) return null;
  const { value, below, above, freedom } = found;
  return 2 * studentTail(value > 0 ? value / below : -value / above, freedom);
}

/**
 * The p-value of two one-sided tests, against a truth that is `margin` or more away from 0. A small
 * one shows that a difference is too small to matter, which a large `pValue` never does. It is under
 * 0.05 just when the 90% interval lies within the margin.
 */
export function equivalenceTest(estimate: Estimate, margin: number): Figure {
  if (!(margin > 0)) throw new RangeError(`a margin must be above 0, not ${margin}`);
  const found = uncertaintyOf(estimate);
  if (!found) return null;
  const { value, below, above, freedom } = found;
  return studentTail(Math.min((margin + value) / below, (margin - value) / above), freedom);
}
