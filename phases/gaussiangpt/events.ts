/** A state under one origin, and its 21 column events, which mean the same under every origin. */

import { ColumnParser } from "./parser.ts";
import { normalised, type Sampling, tokenWeights, UNTEMPERED } from "./sampling.ts";
import {
  type Column,
  encode,
  firstLegalPosition,
  type Origin,
  POSITIONS,
  positionToken,
  type Row,
  WINDOW,
} from "./tokens.ts";

/** A prompt, as global rows in order, and a target column. The prompt may end in the target. */
export interface State {
  rows: readonly Row[];
  target: Column;
}

/** A state as the model sees it from one origin. */
export interface Chart {
  origin: Origin;
  tokens: number[];
  /** The token of the target's z = 0. The next 19 are its other heights. */
  targetToken: number;
}

/** The lowest and the highest origin whose window holds the target and every row. */
function fittingRange({ rows, target }: State): [low: Origin, high: Origin] {
  let [minX, minY] = target;
  let [maxX, maxY] = target;
  for (const row of rows) {
    minX = Math.min(minX, row[0]);
    maxX = Math.max(maxX, row[0]);
    minY = Math.min(minY, row[1]);
    maxY = Math.max(maxY, row[1]);
  }
  const low: Origin = [maxX - (WINDOW - 1), maxY - (WINDOW - 1)];
  return [low, [minX, minY]];
}

/** Every origin whose window holds the target and every row, by x and then by y. */
export function legalOrigins(state: State): Origin[] {
  const [low, high] = fittingRange(state);
  const origins: Origin[] = [];
  for (let x = low[0]; x <= high[0]; x++) {
    for (let y = low[1]; y <= high[1]; y++) origins.push([x, y]);
  }
  return origins;
}

/** A state that does not fit is a `RangeError`: a shortened prompt would be other evidence. */
export function chartOf(state: State, origin: Origin, codebook: number): Chart {
  const [low, high] = fittingRange(state);
  if (origin.some((value, axis) => value < low[axis] || value > high[axis])) {
    const advice = low.some((value, axis) => value > high[axis])
      ? `, and none does: it spans more than ${WINDOW} columns`
      : `: x must be from ${low[0]} to ${high[0]}, and y from ${low[1]} to ${high[1]}`;
    throw new RangeError(`origin ${origin} does not fit the state${advice}`);
  }
  const tokens = encode(state.rows, origin, codebook);
  return { origin, tokens, targetToken: positionToken(state.target, 0, origin) };
}

/** The event that the target column gets no further row. Events 0 to 19 are its next row's height. */
export const EXIT = WINDOW;

/** The target column's 20 tokens are its heights. EOS and every other position are EXIT. */
export function eventOf(token: number, targetToken: number): number {
  const z = token - targetToken;
  return z >= 0 && z < WINDOW ? z : EXIT;
}

/** The event that the sampler's own parser makes of a token, as a check on `eventOf`. */
export function parsedEvent(token: number, target: Column, chart: Chart, codebook: number): number {
  const parser = new ColumnParser([target], chart.origin, codebook);
  if (parser.push(token)) parser.push(POSITIONS);
  return parser.columns[0][0]?.[2] ?? EXIT;
}

/** Sums the weights of the legal positions, and last of EOS, into events. Nothing is rescaled. */
export function eventMasses(weights: ArrayLike<number>, chart: Chart): Float64Array {
  const [first, eos] = [firstLegalPosition(chart.tokens), weights.length - 1];
  const masses = new Float64Array(EXIT + 1);
  for (let i = 0; i < eos; i++) masses[eventOf(first + i, chart.targetToken)] += weights[i];
  masses[EXIT] += weights[eos];
  return masses;
}

/** The events' probabilities, given `nextLogits(chart.tokens)`. Sampling acts on tokens, first. */
export async function eventsFromLogits(
  logits: Float32Array,
  chart: Chart,
  sampling: Sampling = UNTEMPERED,
): Promise<number[]> {
  return normalised(eventMasses(await tokenWeights(logits, sampling), chart));
}
