/** L = L_fullCE + β·(½·(L_colCE_a + L_colCE_b) + λ·L_event + λ·L_feat), where a teaches b. */

import { cat, klDiv, noGrad, type Tensor, tidy, zeros } from "../../../engine/mod.ts";
import type { Dropout, GaussianGpt } from "../../gaussiangpt/mod.ts";
import { ARMS, type Pairing, type Recipe } from "./arms.ts";
import { type Predictions, predict, type Selection, type Side } from "./predictions.ts";

export interface Batch {
  /** From 0, through the whole run. Its parity says which chart teaches. */
  number: number;
  crop: number[];
  selections: Selection[];
}

type PairedTerms = Record<"column_a" | "column_b" | "event" | "feature", Tensor>;
export type Terms = Record<"total" | "full", Tensor> & Partial<PairedTerms>;

/** The mean surprise of the selected events and of the features that follow them. */
function columnCrossEntropy({ events, features }: Predictions, selections: Selection[]): Tensor {
  const slots = selections.flatMap((selection) => selection.slots);
  const happened = slots.map((slot) => [slot.event]);
  const chosen = [events.gather(1, happened)];
  const labels = slots.flatMap((slot) => (slot.feature === null ? [] : [[slot.feature]]));
  if (features) chosen.push(features.gather(1, labels));
  return cat(chosen, 0).mean().neg();
}

const divergence = (teacher: Tensor | null, student: Tensor | null) =>
  teacher && student
    ? klDiv(student, teacher, { logTarget: true, reduction: "batchmean" })
    : zeros([]);

export function pairedTerms(
  model: GaussianGpt,
  { number, selections }: Omit<Batch, "crop">,
  teacher: Pairing["teacher"],
  dropout?: Dropout,
): PairedTerms {
  const [sideA, sideB]: Side[] = number % 2 === 0 ? [0, 1] : [1, 0];
  const a = tidy(() => {
    using _ = noGrad();
    return predict(model, selections, teacher === "same_chart" ? sideB : sideA, dropout);
  });
  const b = predict(model, selections, sideB, dropout);
  return {
    column_a: columnCrossEntropy(a, selections),
    column_b: columnCrossEntropy(b, selections),
    event: divergence(a.events, b.events),
    feature: divergence(a.features, b.features),
  };
}

/** Every paired arm makes the same passes and logs every term; they differ in what they add up. */
export function batchLoss(
  model: GaussianGpt,
  batch: Batch,
  { arm, beta, lambda }: Pick<Recipe, "arm" | "beta" | "lambda">,
  dropout?: Dropout,
): Terms {
  const full = model.loss([batch.crop], model.hidden([batch.crop], { dropout }));
  const pairing: Pairing | null = ARMS[arm];
  if (!pairing) return { total: full, full };

  const terms = pairedTerms(model, batch, pairing.teacher, dropout);
  let paired = terms.column_a.add(terms.column_b).div(2);
  if (pairing.aligned.includes("events")) paired = paired.add(terms.event.mul(lambda));
  if (pairing.aligned.includes("features")) paired = paired.add(terms.feature.mul(lambda));
  return { total: full.add(paired.mul(beta)), full, ...terms };
}
