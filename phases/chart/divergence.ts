/** How far apart two distributions over the same outcomes are. */

import { portable } from "../../engine/mod.ts";

/** The Jensen–Shannon divergence in nats, from 0 to ln 2. */
export function jensenShannon(p: readonly number[], q: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < p.length; i++) {
    const middle = (p[i] + q[i]) / 2;
    if (p[i] > 0) sum += p[i] * portable.log(p[i] / middle);
    if (q[i] > 0) sum += q[i] * portable.log(q[i] / middle);
  }
  return Math.max(0, sum / 2);
}

/**
 * The chance that one uniform number, sent through both cumulative distributions, gives unequal
 * events. It is exact: the samples agree where the two intervals of one event overlap.
 */
export function coupledDivergence(p: readonly number[], q: readonly number[]): number {
  let agreement = 0;
  for (let i = 0, belowP = 0, belowQ = 0; i < p.length; i++) {
    agreement += Math.max(0, Math.min(belowP + p[i], belowQ + q[i]) - Math.max(belowP, belowQ));
    belowP += p[i];
    belowQ += q[i];
  }
  return Math.max(0, 1 - agreement);
}
