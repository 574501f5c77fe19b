/** One sampling step: from the logits of the legal tokens to their probabilities, and a draw. */

import { type Generator, scope, tensor } from "../../engine/mod.ts";
import { NumericalError, total } from "../run/mod.ts";

/** How a token is drawn from the model's logits. */
export interface Sampling {
  /** 0 takes the most likely token. */
  temperature: number;
  /** Off when absent. */
  topK?: number;
  /** 1 keeps every token. */
  topP: number;
}

/** The model's own distribution. */
export const UNTEMPERED: Sampling = { temperature: 1, topP: 1 };
/** The settings that the official code ships with. */
export const DEFAULT_SAMPLING: Sampling = { temperature: 0.9, topP: 0.9 };

/** Each token's chance after temperature, top-k and top-p, up to a common factor. */
export async function tokenWeights(
  logits: Float32Array,
  sampling: Sampling,
): Promise<Float32Array> {
  const best = argmax(logits);
  const shifted = new Float32Array(logits.length);
  if (sampling.temperature === 0) return shifted.fill(1, best, best + 1);

  const { temperature, topK = logits.length, topP } = sampling;
  const floor = topK < logits.length ? logits.toSorted()[logits.length - topK] : -Infinity;
  for (let i = 0; i < logits.length; i++) {
    shifted[i] = logits[i] < floor ? -Infinity : (logits[i] - logits[best]) / temperature;
  }
  const weights = await exponentials(shifted);
  if (topP < 1) keepNucleus(weights, topP);
  return weights;
}

/** Weights as probabilities, in float64. */
export function normalised(weights: ArrayLike<number>): number[] {
  const sum = total(weights);
  return Array.from(weights, (weight) => weight / sum);
}

/** The probability of each token that has a logit: by default, the model's own. */
export async function tokenChances(logits: Float32Array, sampling = UNTEMPERED): Promise<number[]> {
  return normalised(await tokenWeights(logits, sampling));
}

/** The scope closes before anything is awaited, so that several samplers can run at once. */
function exponentials(values: Float32Array): Promise<Float32Array> {
  using _ = scope();
  return tensor(values).exp().data();
}

function argmax(logits: Float32Array): number {
  let best = 0;
  let broken = false;
  for (let i = 0; i < logits.length; i++) {
    if (logits[i] > logits[best]) best = i;
    broken ||= Number.isNaN(logits[i]);
  }
  if (broken || !Number.isFinite(logits[best]))
    throw new NumericalError("the model's logits are not finite");
  return best;
}

/** Top-p: in descending order, a token stays if the mass before it is at most p. Ties go by id. */
function keepNucleus(weights: Float32Array, p: number): void {
  const mass = total(weights);
  // Tokens lighter than this weigh less than 1 − p together, so none stays and none needs sorting.
  const tooLight = ((1 - p) * mass) / weights.length / 2;
  const candidates: number[] = [];
  for (let i = 0; i < weights.length; i++) if (weights[i] >= tooLight) candidates.push(weights[i]);
  const ascending = new Float32Array(candidates).sort();

  let cut = Infinity;
  let tiesKept = 0;
  for (let i = ascending.length - 1, before = 0; i >= 0 && before <= p * mass; i--) {
    tiesKept = ascending[i] === cut ? tiesKept + 1 : 1;
    cut = ascending[i];
    before += cut;
  }
  for (let i = 0; i < weights.length; i++) {
    if (weights[i] < cut || (weights[i] === cut && tiesKept-- <= 0)) weights[i] = 0;
  }
}

/** The index at which the cumulative weight passes the share `uniform`, from [0, 1), of the total. */
export function pick(weights: ArrayLike<number>, uniform: number): number {
  const goal = uniform * total(weights);
  let index = 0;
  for (let sum = weights[0]; sum <= goal && index < weights.length - 1; ) sum += weights[++index];
  return index;
}

/** Draws a token, and gives its place among the logits. */
export async function drawIndex(
  logits: Float32Array,
  sampling: Sampling,
  generator: Generator,
): Promise<number> {
  return pick(await tokenWeights(logits, sampling), generator.uniform());
}
