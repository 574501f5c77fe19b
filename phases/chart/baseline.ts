/** A predictor that knows no context, to tell a model that has learned from one that has not. */

import { portable } from "../../engine/mod.ts";
import type { Batch } from "./model.ts";
import { total } from "./statistics.ts";
import { eosToken, isPosition, POSITIONS, WINDOW } from "./tokens.ts";

/**
 * Counts how often each token occurs in `fitted`, starting from 1, and returns a sequence's mean
 * cross-entropy under those frequencies and the slot mask. Positions are counted by height, since a
 * random crop makes all columns alike.
 */
export function contextFreeLoss(
  fitted: Batch,
  codebook: number,
): (tokens: readonly number[]) => number {
  // The 20 heights, EOS, and then the features.
  const counts = new Float64Array(WINDOW + 1 + codebook).fill(1);
  const classOf = (token: number) => {
    if (isPosition(token)) return token % WINDOW;
    return token === eosToken(codebook) ? WINDOW : WINDOW + 1 + token - POSITIONS;
  };
  for (const tokens of fitted) for (const token of tokens.slice(1)) counts[classOf(token)]++;

  const positionSlots = total(counts.subarray(0, WINDOW + 1));
  const featureSlots = total(counts.subarray(WINDOW + 1));
  const losses = counts.map((count, index) => {
    const tokensInClass = index < WINDOW ? WINDOW * WINDOW : 1;
    return portable.log((tokensInClass * (index <= WINDOW ? positionSlots : featureSlots)) / count);
  });
  return (tokens) =>
    total(tokens.slice(1).map((token) => losses[classOf(token)])) / (tokens.length - 1);
}
