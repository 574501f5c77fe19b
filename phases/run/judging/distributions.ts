/** Student's distribution and the binomial, both from the incomplete beta function. */
import { exp, log, log1p } from "../../../engine/numbers/portable.ts";

/** log(Γ(x) / divisor), by Stirling's series, which is good to 12 digits from 20 up. */
function logGamma(x: number, divisor = 1): number {
  if (x < 20) return logGamma(x + 1, divisor * x);
  const series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x;
  return (x - 0.5) * log(x) - x + series + log(Math.sqrt(2 * Math.PI) / divisor);
}

/** The chance that a Beta(a, b) variable is below x, by its continued fraction. */
function betaBelow(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  // The fraction converges quickly only below the mean.
  if (x > (a + 1) / (a + b + 2) + 1e-12) return 1 - betaBelow(1 - x, b, a);
  const odd = (m: number) => (-(a + m) * (a + b + m) * x) / ((a + 2 * m) * (a + 2 * m + 1));
  const even = (m: number) => (m * (b - m) * x) / ((a + 2 * m - 1) * (a + 2 * m));
  let rest = 0;
  for (let m = Math.ceil(20 + Math.sqrt(a + b)); m > 0; m--) {
    rest = even(m) / (1 + odd(m) / (1 + rest));
  }
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return exp(a * log(x) + b * log1p(-x) - logBeta) / (a * (1 + odd(0) / (1 + rest)));
}

/** The x at which `betaBelow` is `chance`, by bisection. */
function betaQuantile(chance: number, a: number, b: number): number {
  let [low, high] = [0, 1];
  for (let step = 0; step < 60; step++) {
    const middle = (low + high) / 2;
    if (betaBelow(middle, a, b) < chance) low = middle;
    else high = middle;
  }
  return high;
}

/** The chance that Student's t, with so many degrees of freedom, is above `t`. */
export function studentTail(t: number, freedom: number): number {
  const beyond = betaBelow(freedom / (freedom + t * t), freedom / 2, 1 / 2) / 2;
  return t > 0 ? beyond : 1 - beyond;
}

/** The t for which `percent` of Student's distribution lies between −t and t. */
export function studentMultiplier(percent: number, freedom: number): number {
  const x = betaQuantile(1 - percent / 100, freedom / 2, 1 / 2);
  return Math.sqrt((freedom * (1 - x)) / x);
}

/** The lower end of Clopper and Pearson's exact 95% interval for a share. */
export function lowestShare(hits: number, trials: number): number {
  return hits === 0 ? 0 : betaQuantile(0.025, hits, trials - hits + 1);
}
