const TICKS = 1e12;

export function toTicks(distance: number): number {
  return Math.round(finite(distance, "a grid distance") * TICKS);
}

import { finite } from "../../run/mod.ts";
import { THRESHOLDS } from "../settings.ts";
/** Twelve places hold a distance exactly. */
import type { Layout, PairOf } from "./fingerprint.ts";
import { cheapestMatching } from "./matching.ts";
export function formatDistance(distance: number): string {
  return distance.toFixed(12);
}

/**
 * From the queries' distance and the matched pairs' total, both in ticks, and the sizes of the
 * two conditioning sets. It never falls as either grows, so lower bounds in give a lower bound out.
 */
export function fromTicks(query: number, matched: number, sizeA: number, sizeB: number): number {
  const leftOver = Math.abs(sizeA - sizeB) * TICKS;
  const conditioning = (matched + leftOver) / Math.max(sizeA, sizeB, 1);
  const { query_weight, conditioning_weight } = THRESHOLDS;
  return Math.round(query_weight * query + conditioning_weight * conditioning) / TICKS;
}

export function pairTicks<A, B>(
  p: PairOf<A>,
  q: PairOf<B>,
  gridDistance: (ofA: A, ofB: B) => number,
): number {
  return (toTicks(gridDistance(p.input, q.input)) + toTicks(gridDistance(p.output, q.output))) / 2;
}

/** What it costs to match each of a's conditioning pairs with each of b's, in ticks: [a, b]. */
export function pairCosts<A, B>(
  a: Layout<A>,
  b: Layout<B>,
  gridDistance: (ofA: A, ofB: B) => number,
): number[][] {
  return a.conditioning.map((p) => b.conditioning.map((q) => pairTicks(p, q, gridDistance)));
}

export function contextDistance<A, B>(
  a: Layout<A>,
  b: Layout<B>,
  gridDistance: (ofA: A, ofB: B) => number,
): number {
  const [sizeA, sizeB] = [a.conditioning.length, b.conditioning.length];
  const costs =
    sizeA <= sizeB
      ? pairCosts(a, b, gridDistance)
      : pairCosts(b, a, (ofB, ofA) => gridDistance(ofA, ofB));
  const matched = cheapestMatching(costs, Math.max(sizeA, sizeB));
  const query = toTicks(gridDistance(a.query, b.query));
  return fromTicks(query, matched, sizeA, sizeB);
}
