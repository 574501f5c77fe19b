/** Attention as its formula reads, with the table of all scores. It has derivatives of any order. */

import type { AttentionRule } from "../backend.ts";
import { elementwise } from "../elementwise.ts";
import type { Tensor } from "../tensor.ts";
import { add, mul } from "./arithmetic.ts";
import { HIDE } from "./attention-formulas.ts";
import { ones } from "./create.ts";
import { matmul } from "./matmul.ts";
import { softmax } from "./normalization.ts";
import { eq, maskedFill, tril } from "./selection.ts";
import { transpose } from "./views.ts";

/** Each is [..., queries, keys]. */
export interface Tables {
  bias?: Tensor;
  mask?: Tensor;
}

const hide = elementwise(
  "mask",
  (score, mask) => HIDE.of(score, mask),
  (g, _score, mask) => [mask.ifEqual(0, 0, g), 0],
);

export function attendByTable(
  q: Tensor,
  k: Tensor,
  v: Tensor,
  { scale, diagonal }: AttentionRule,
  { bias, mask }: Tables,
): Tensor {
  let scores = mul(matmul(q, transpose(k)), scale);
  const [queries, keys] = scores.shape.slice(-2);
  if (bias) scores = add(scores, bias);
  if (mask) scores = hide(scores, mask);
  if (diagonal < keys) scores = hide(scores, tril(ones([queries, keys]), diagonal));
  const weights = softmax(scores);
  return matmul(mask || bias ? maskedFill(weights, eq(scores, -Infinity), 0) : weights, v);
}
