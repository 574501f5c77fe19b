/** The model's event and feature distributions at chosen slots. The head runs on no others. */

import { arange, cat, type Tensor, tensor } from "../../../engine/mod.ts";
import {
  type Dropout,
  firstLegalPosition,
  type GaussianGpt,
  POSITIONS,
  positionToken,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import type { PairedSequence, Slot } from "./sequences.ts";

/** Some slots of one paired sequence, in order. */
export interface Selection {
  sequence: PairedSequence;
  slots: readonly Slot[];
}

export type Side = 0 | 1;

/** Log-probabilities. */
export interface Predictions {
  /** `[slots, 21]`, after both masks. Heights that the monotonic mask rules out are −∞. */
  events: Tensor;
  /** `[slots that have a feature, codebook]`; null if none has. */
  features: Tensor | null;
}

/**
 * Sums token logits, `[slots, 8001]`, into event logits, `[slots, 21]`, in the log domain. The other
 * two arguments give each slot's first legal token and its target's.
 */
export function eventLogits(logits: Tensor, firstLegal: number[], targets: number[]): Tensor {
  const perSlot = (values: number[]) => tensor(values).unsqueeze(1);
  const tokens = arange(POSITIONS + 1);
  const legal = logits.maskedFill(tokens.lt(perSlot(firstLegal)), -Infinity);
  const heights = perSlot(targets).add(arange(WINDOW));
  // Adding −∞ takes the target's tokens out, and leaves all that counts as EXIT.
  const elsewhere = legal.scatterAdd(1, heights, tensor(-Infinity).expand(heights.shape));
  return cat([legal.gather(1, heights), elsewhere.logsumexp(1, true)], 1);
}

/** One forward pass for each selection, over the chart on its `side`. */
export function predict(
  model: GaussianGpt,
  selections: readonly Selection[],
  side: Side,
  dropout?: Dropout,
): Predictions {
  const firstLegal: number[] = [];
  const targetTokens: number[] = [];
  const eventRows: number[] = [];
  const featureRows: number[] = [];
  let offset = 0;
  const passes = selections.map(({ sequence, slots }) => {
    const { tokens, origin } = sequence.charts[side];
    const start = slots[0].index;
    for (const { index, target, feature } of slots) {
      firstLegal.push(firstLegalPosition(tokens.slice(0, index + 1)));
      targetTokens.push(positionToken(target, 0, origin));
      eventRows.push(offset + index - start);
      if (feature !== null) featureRows.push(offset + index - start + 1);
    }
    offset += tokens.length - start;
    return model.hidden([tokens], { dropout, last: tokens.length - start }).squeeze(0);
  });

  const hidden = cat(passes, 0);
  const positions = model.positionLogits(hidden.indexSelect(0, eventRows));
  return {
    events: eventLogits(positions, firstLegal, targetTokens).logSoftmax(1),
    features:
      featureRows.length > 0
        ? model.featureLogits(hidden.indexSelect(0, featureRows)).logSoftmax(1)
        : null,
  };
}
