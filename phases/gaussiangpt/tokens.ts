/**
 * GaussianGPT's vocabulary. A sequence is `BOS, position, feature, position, feature, …, EOS`, and a
 * position token names a voxel of a 20×20×20 window, counted from the window's origin.
 */

import type { Generator } from "../../engine/mod.ts";

/** One occupied voxel: global x and y, z from 0 to 19, and its codebook entry. */
export type Row = readonly [x: number, y: number, z: number, feature: number];
/** All the voxels at one global (x, y). */
export type Column = readonly [x: number, y: number];
/** The column at a window's low corner. z never shifts. */
export type Origin = Column;

/** Voxels along each side of a window. */
export const WINDOW = 20;
/** A voxel is 0.2 m wide. */
export const COLUMNS_PER_METRE = 5;
/** The number of position tokens, and so the id of the first feature token. */
export const POSITIONS = WINDOW * WINDOW * WINDOW;

/** One token both begins and ends a sequence. */
export const eosToken = (codebook: number): number => POSITIONS + codebook;
export const padToken = (codebook: number): number => POSITIONS + codebook + 1;
/** Rows of the embedding and the head: the vocabulary, rounded up to a multiple of 64. */
export const tableRows = (codebook: number): number =>
  Math.ceil((POSITIONS + codebook + 2) / 64) * 64;

/** Whether a token names a voxel. The others are features, EOS and padding. */
export const isPosition = (token: number): boolean => token < POSITIONS;

/** The token of the voxel at height `z` of a column inside the window. */
export function positionToken(column: Column | Row, z: number, origin: Origin): number {
  return ((column[0] - origin[0]) * WINDOW + column[1] - origin[1]) * WINDOW + z;
}

/** The window-local voxel that a position token names. */
export function localVoxel(token: number): [x: number, y: number, z: number] {
  const column = Math.floor(token / WINDOW);
  return [Math.floor(column / WINDOW), column % WINDOW, token % WINDOW];
}

/** BOS, then a position and a feature for each row. The rows must be in order and in the window. */
export const encode = (rows: readonly Row[], origin: Origin, codebook: number): number[] =>
  rowTokens(rows, origin, [eosToken(codebook)]);

/** Adds the rows' tokens to `tokens`. */
export function rowTokens(rows: readonly Row[], origin: Origin, tokens: number[] = []): number[] {
  for (const row of rows) {
    const x = row[0] - origin[0];
    const y = row[1] - origin[1];
    if (!(x >= 0 && x < WINDOW && y >= 0 && y < WINDOW)) {
      throw new RangeError(`row [${row}] lies outside the window at origin (${origin})`);
    }
    tokens.push(positionToken(row, row[2], origin), POSITIONS + row[3]);
  }
  return tokens;
}

export function decodeRow(position: number, feature: number, origin: Origin): Row {
  const [x, y, z] = localVoxel(position);
  return [x + origin[0], y + origin[1], z, feature - POSITIONS];
}

/** The inverse of `encode`. An unpaired last token, such as EOS, is dropped. */
export function decode(tokens: readonly number[], origin: Origin): Row[] {
  const rows: Row[] = [];
  for (let i = 1; i + 1 < tokens.length; i += 2) {
    rows.push(decodeRow(tokens[i], tokens[i + 1], origin));
  }
  return rows;
}

/** The order in which columns are generated: by x, and then by y. */
export const compareColumns = (a: Column | Row, b: Column | Row): number =>
  a[0] - b[0] || a[1] - b[1];
/** The order of rows in a sequence: by column, and then by height. */
export const compareRows = (a: Row, b: Row): number => compareColumns(a, b) || a[2] - b[2];

/** The monotonic mask: after BOS or a feature, the lowest position token that may come next. */
export const firstLegalPosition = (tokens: readonly number[]): number =>
  tokens.length === 1 ? 0 : tokens[tokens.length - 2] + 1;

/**
 * What may follow `tokens` under both masks: the `count` tokens from `first` on and then, if `eos`,
 * EOS. Logits come in this order. The slot mask allows only a feature after a position, and
 * otherwise a position or EOS.
 */
export function legalTokens(tokens: readonly number[], codebook: number) {
  if (isPosition(tokens[tokens.length - 1])) {
    return { first: POSITIONS, count: codebook, eos: false };
  }
  const first = firstLegalPosition(tokens);
  return { first, count: POSITIONS - first, eos: true };
}

/** The token that the logit at `index` belongs to, after `tokens`. */
export function legalToken(tokens: readonly number[], index: number, codebook: number): number {
  const legal = legalTokens(tokens, codebook);
  return index < legal.count ? legal.first + index : eosToken(codebook);
}

/** On attention and MLP outputs. The official model has none; R-Drop needs some. */
export interface Dropout {
  rate: number;
  generator: Generator;
}

/** All that the sampler and the gates ask of a model, so that a scripted one can stand in. */
export interface TokenModel {
  readonly codebook: number;
  /** The logits of the tokens that may follow, in their order. `tokens` begins with BOS. */
  nextLogits(tokens: readonly number[], dropout?: Dropout): Promise<Float32Array>;
}
