/** The 21 column events, z0 to z19 and EXIT, which mean the same under every origin. */

import { portable } from "../../engine/mod.ts";
import type { Chart } from "./pairs.ts";
import { type Sampling, tokenWeights, UNTEMPERED } from "./sampling.ts";
import { total } from "./statistics.ts";
import { type LegalTokens, legalTokens, type TokenModel, WINDOW } from "./tokens.ts";

export const EXIT = WINDOW;
export const EVENTS = WINDOW + 1;
export const EVENT_NAMES = Array.from({ length: EVENTS }, (_, z) =>
  z === EXIT ? "EXIT" : `z${z}`,
);

/** The target column's 20 tokens are its heights. EOS and every other position are EXIT. */
export function eventOf(token: number, targetToken: number): number {
  const z = token - targetToken;
  return z >= 0 && z < WINDOW ? z : EXIT;
}

/** Sums a position slot's token probabilities into events. Sampling settings act on tokens, first. */
export async function eventsFromLogits(
  logits: Float32Array,
  legal: LegalTokens,
  targetToken: number,
  sampling: Sampling = UNTEMPERED,
): Promise<number[]> {
  const weights = await tokenWeights(logits, sampling);
  const events = new Float64Array(EVENTS);
  for (let i = 0; i < legal.count; i++) events[eventOf(legal.first + i, targetToken)] += weights[i];
  events[EXIT] += weights[legal.count];
  return normalised(events);
}

export async function chartEvents(
  model: TokenModel,
  chart: Chart,
  sampling: Sampling = UNTEMPERED,
): Promise<number[]> {
  const legal = legalTokens(chart.tokens, model.codebook);
  return eventsFromLogits(await model.nextLogits(chart.tokens), legal, chart.targetToken, sampling);
}

export function normalised(weights: ArrayLike<number>): number[] {
  const sum = total(weights);
  return Array.from(weights, (weight) => weight / sum);
}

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
