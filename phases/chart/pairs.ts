/** Chart pairs: one state, encoded under two origins that both fit it. */

import { lastOrigin, type SceneSize } from "./scene.ts";
import type { State } from "./states.ts";
import {
  type Column,
  compareRows,
  decode,
  decodeRow,
  encode,
  isPosition,
  type Origin,
  POSITIONS,
  positionToken,
  sameColumn,
  WINDOW,
} from "./tokens.ts";

/** A state as the model sees it from one origin. */
export interface Chart {
  origin: Origin;
  tokens: number[];
  /** The token of the target's z = 0. The next 19 are its other heights. */
  targetToken: number;
}

export type ChartPair = readonly [Chart, Chart];

/** The origins from `low` to `high` on both axes, ends included. */
export interface OriginRange {
  low: Origin;
  high: Origin;
}

/** The origins whose window holds the target and every row. */
export function fittingRange({ rows, target }: State): OriginRange {
  let [minX, minY] = target;
  let [maxX, maxY] = target;
  for (const row of rows) {
    minX = Math.min(minX, row[0]);
    maxX = Math.max(maxX, row[0]);
    minY = Math.min(minY, row[1]);
    maxY = Math.max(maxY, row[1]);
  }
  return { low: [maxX - (WINDOW - 1), maxY - (WINDOW - 1)], high: [minX, minY] };
}

export const inRange = ([x, y]: Origin, { low, high }: OriginRange): boolean =>
  x >= low[0] && x <= high[0] && y >= low[1] && y <= high[1];

/** The origins that the sampler may use in a scene of this size. */
export const clampRange = (size: SceneSize): OriginRange => ({
  low: [0, 0],
  high: lastOrigin(size),
});

export function legalOrigins(state: State): Origin[] {
  const { low, high } = fittingRange(state);
  const origins: Origin[] = [];
  for (let x = low[0]; x <= high[0]; x++) {
    for (let y = low[1]; y <= high[1]; y++) origins.push([x, y]);
  }
  return origins;
}

/**
 * The origin that a state is paired with: the nearest that fits, inside the clamp range if there is
 * one. Ties go to the lowest x, then the lowest y. Null if no other origin fits.
 */
export function secondOrigin(state: State, origin: Origin, size: SceneSize): Origin | null {
  const others = legalOrigins(state).filter((other) => !sameColumn(other, origin));
  const clamped = others.filter((other) => inRange(other, clampRange(size)));
  const distance = ([x, y]: Column) => Math.abs(x - origin[0]) + Math.abs(y - origin[1]);
  const candidates = clamped.length > 0 ? clamped : others;
  return candidates.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

/** A state that does not fit is refused: a shortened prompt would be other evidence. */
export function chartOf(state: State, origin: Origin, codebook: number): Chart {
  const range = fittingRange(state);
  if (!inRange(origin, range)) throw new RangeError(misfit(origin, range));
  const tokens = encode(state.rows, origin, codebook);
  return { origin, tokens, targetToken: positionToken(state.target, 0, origin) };
}

/** Why an origin outside a state's fitting range is refused. */
export function misfit(origin: Origin, { low, high }: OriginRange): string {
  const refusal = `origin ${origin} does not fit the state`;
  if (low[0] > high[0] || low[1] > high[1]) {
    return `${refusal}, and none does: it spans more than ${WINDOW} columns`;
  }
  return `${refusal}: x must be from ${low[0]} to ${high[0]}, and y from ${low[1]} to ${high[1]}`;
}

/** Equal origins are allowed, for same-chart controls. */
export function chartPair(state: State, a: Origin, b: Origin, codebook: number): ChartPair {
  const pair = [chartOf(state, a, codebook), chartOf(state, b, codebook)] as const;
  const fault = pairFault(pair);
  if (fault) throw new Error(`not a chart pair: ${fault}`);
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
  const [targetA, targetB] = [a, b].map((chart) =>
    decodeRow(chart.targetToken, POSITIONS, chart.origin),
  );
  return sameColumn(targetA, targetB) ? null : "the targets differ";
}
