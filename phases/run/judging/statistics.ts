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

/** What a test looks for: a value above the null hypothesis's, below it, or either. */
export type Alternative = "greater" | "less" | "two-sided";

/**
 * The p-value of a paired permutation test, given each cluster's difference between two arms. It
 * tries every choice of signs if there are at most `resamples`, and else draws that many.
 */
export function permutationTest(
  differences: readonly number[],
  alternative: Alternative = "two-sided",
  {
    seed = "permutations",
    resamples = 10_000,
  }: { seed?: string | number; resamples?: number } = {},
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

/**
 * Power by simulation: at each size, the share of `trials` made-up experiments that find the effect.
 * `experiment` draws that many clusters or seeds, as you expect them to be, and judges them as the
 * study will.
 *
 *     power([5, 10, 20], (seeds, random) => {
 *       const gains = Array.from({ length: seeds }, () => 1 + random.normal());
 *       return (interval(bootstrap(gains, mean))?.low ?? 0) > 0;
 *     });
 */
export function power(
  sizes: readonly number[],
  experiment: (size: number, random: Generator) => boolean,
  { seed = "power", trials = 400 }: { seed?: string | number; trials?: number } = {},
): { size: number; power: number }[] {
  if (!(Number.isInteger(trials) && trials > 0)) {
    throw new RangeError(`trials must be a whole number above 0, not ${trials}`);
  }
  return sizes.map((size) => {
    const random = new Generator(seed).fork(size);
    let found = 0;
    for (let trial = 0; trial < trials; trial++) {
      const isFound = experiment(size, random);
      if (typeof isFound !== "boolean") throw new TypeError("an experiment returns true or false");
      if (isFound) found++;
    }
    return { size, power: found / trials };
  });
}
