/** A predictor that knows no context, to tell a model that has learned from one that has not. */

import { portable } from "../../engine/mod.ts";
import type { Batch } from "./model.ts";
import { isPosition, POSITIONS, WINDOW } from "./tokens.ts";

/**
 * The mean cross-entropy on `scored`, under the slot mask, of token frequencies counted on `fitted`.
 * Positions are counted by height, since a random crop makes every column alike. Counts start at 1.
 */
export function contextFreeLoss(fitted: Batch, scored: Batch, codebook: number): number {
  const heightsAndEos = new Array<number>(WINDOW + 1).fill(1);
  const features = new Array<number>(codebook).fill(1);
  const place = (token: number): [counts: number[], index: number] => {
    if (isPosition(token)) return [heightsAndEos, token % WINDOW];
    return token < POSITIONS + codebook ? [features, token - POSITIONS] : [heightsAndEos, WINDOW];
  };
  const targets = (batch: Batch) => batch.flatMap((tokens) => tokens.slice(1));

  const totals = new Map([heightsAndEos, features].map((counts) => [counts, counts.length]));
  for (const token of targets(fitted)) {
    const [counts, index] = place(token);
    counts[index]++;
    totals.set(counts, (totals.get(counts) ?? 0) + 1);
  }
  const losses = targets(scored).map((token) => {
    const [counts, index] = place(token);
    const columns = isPosition(token) ? WINDOW * WINDOW : 1;
    return portable.log((columns * (totals.get(counts) ?? 0)) / counts[index]);
  });
  return losses.reduce((sum, loss) => sum + loss, 0) / losses.length;
}
