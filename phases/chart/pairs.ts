/** Chart pairs: one state, encoded under two origins that both fit it. */

import {
  type Chart,
  chartOf,
  compareRows,
  decode,
  isPosition,
  lastOrigin,
  legalOrigins,
  type Origin,
  type SceneSize,
  type State,
} from "../gaussiangpt/mod.ts";
import { sameColumn } from "./states.ts";

export type ChartPair = readonly [Chart, Chart];

/** Every origin but `origin` that fits the state. */
export const otherOrigins = (state: State, origin: Origin): Origin[] =>
  legalOrigins(state).filter((other) => !sameColumn(other, origin));

/** Whether the sampler may use this origin in a scene of this size. */
export const inClampRange = (origin: Origin, size: SceneSize): boolean =>
  lastOrigin(size).every((last, axis) => origin[axis] >= 0 && origin[axis] <= last);

/**
 * The origin that a state is paired with: the nearest that fits, inside the clamp range if there is
 * one. Ties go to the lowest x, then the lowest y. Null if no other origin fits.
 */
export function secondOrigin(state: State, origin: Origin, size: SceneSize): Origin | null {
  const others = otherOrigins(state, origin);
  const clamped = others.filter((other) => inClampRange(other, size));
  const distance = ([x, y]: Origin) => Math.abs(x - origin[0]) + Math.abs(y - origin[1]);
  const candidates = clamped.length > 0 ? clamped : others;
  return candidates.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

/** Equal origins are allowed, for same-chart controls. */
export function chartPair(state: State, a: Origin, b: Origin, codebook: number): ChartPair {
  const pair = [chartOf(state, a, codebook), chartOf(state, b, codebook)] as const;
  const fault = pairFault(pair);
  if (fault) throw new Error(`charts with different evidence are never aligned: ${fault}`);
  return pair;
}

/** The protocol's pair assertions, from the tokens alone. Null if the charts differ only in origin. */
export function pairFault([a, b]: ChartPair): string | null {
  if (a.tokens.length !== b.tokens.length) return "the lengths differ";
  for (let i = 0; i < a.tokens.length; i++) {
    const position = isPosition(a.tokens[i]);
    if (position !== isPosition(b.tokens[i])) return "the slot patterns differ";
    if (!position && a.tokens[i] !== b.tokens[i]) return "the features differ";
    const ordered = i < 3 || (a.tokens[i] > a.tokens[i - 2] && b.tokens[i] > b.tokens[i - 2]);
    if (position && !ordered) return "the rows are out of order";
  }
  const [rowsA, rowsB] = [a, b].map((chart) => decode(chart.tokens, chart.origin));
  if (rowsA.some((row, i) => compareRows(row, rowsB[i]) !== 0)) return "the global rows differ";
  const target = ({ targetToken, origin }: Chart) => decode([0, targetToken, 0], origin)[0];
  return sameColumn(target(a), target(b)) ? null : "the targets differ";
}
