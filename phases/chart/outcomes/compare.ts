/** Estimates for every arm, and the paired differences that the claims rest on. */

import { combine, type Estimate, type Figure, mean, pValue } from "../../run/mod.ts";
import { bounds, estimate } from "./estimate.ts";
import { distancesIn, kidAtName, LONG_METRES, type Statistics, slope } from "./figures.ts";

export type Estimates = Record<string, Estimate>;

export function estimateAll(statistics: Statistics): Estimates {
  return Object.fromEntries(Object.entries(statistics).map(([name, s]) => [name, estimate(s)]));
}

const binsOf = (estimates: Estimates, metres: number) =>
  distancesIn(metres).map((distance) => estimates[kidAtName(metres, distance)]);

/** The one number that all slopes are divided by; null unless it is positive. */
export function meanKid(base: Estimates): Figure {
  const bins = LONG_METRES.flatMap((metres) => binsOf(base, metres));
  const kid = mean(bins.flatMap(({ value }) => value ?? []));
  return kid !== null && kid > 0 ? kid : null;
}

/** Adds the figures that are functions of several KIDs. */
export function withKidTrends(estimates: Estimates, normaliser: Figure): Estimates {
  const all = { ...estimates };
  for (const metres of LONG_METRES) {
    all[`kid_slope_${metres}m`] = combine(binsOf(estimates, metres), (...kids) =>
      normaliser === null ? null : slope(distancesIn(metres), kids) / normaliser,
    );
    const directions = [estimates[`kid_x_${metres}m`], estimates[`kid_y_${metres}m`]];
    all[`kid_x_less_y_${metres}m`] = combine(directions, (x, y) => x - y);
    all[`kid_gap_${metres}m`] = combine(directions, (x, y) => Math.abs(x - y));
  }
  return all;
}

const HIGHER_IS_BETTER = ["coverage", "diversity"];

/** One figure of the method beside a control's. A row of comparisons.csv. */
export interface Comparison {
  figure: string;
  against: string;
  scenes: number;
  seeds?: number;
  method: Figure;
  control: Figure;
  control_low: Figure;
  control_high: Figure;
  /** Positive when the method is better. */
  gain: Figure;
  gain_low: Figure;
  gain_high: Figure;
  p: Figure;
}

export function compare(
  figure: string,
  method: Estimates,
  against: string,
  control: Estimates,
): Comparison {
  const [ours, theirs] = [method[figure], control[figure]];
  const gain = combine([ours, theirs], (a, b) =>
    HIGHER_IS_BETTER.includes(figure) ? a - b : b - a,
  );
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
