/** Attention as its formula reads. `causalAttention` is the same made fast, for one mask. */

import { elementwise } from "../elementwise.ts";
import { withDefaults } from "../plumbing/options.ts";
import { shapeError, stretchesTo } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { add, mul } from "./arithmetic.ts";
import { ones } from "./create.ts";
import { matmul } from "./matmul.ts";
import { softmax } from "./normalization.ts";
import { eq, maskedFill, tril } from "./selection.ts";
import { transpose } from "./views.ts";

/** Which keys a query may see. PyTorch's `attn_mask` is `mask` if boolean, and else `bias`. */
export interface AttentionOptions {
  /** Broadcasts to [..., queries, keys]: 1 where a query may look, and 0 where it may not. */
  mask?: Tensor;
  /** Broadcasts to [..., queries, keys], and is added to the scores. */
  bias?: Tensor;
  /** Lets query i see only keys 0 to i. */
  isCausal?: boolean;
  /** Multiplies the scores: 1 / √d. */
  scale?: number;
}

/** A negative entry means that a bias was given as the mask, which must not pass for "may look". */
const hide = elementwise(
  "mask",
  (score, mask) => mask.ifEqual(0, -Infinity, mask.ifLess(0, NaN, score)),
  (g, _score, mask) => [mask.ifEqual(0, 0, g), 0],
);

/**
 * softmax(q·kᵀ / √d)·v, for q [..., queries, d], k [..., keys, d] and v [..., keys, width]. A
 * query that may see no key gives zeros.
 */
export function scaledDotProductAttention(
  q: Tensor,
  k: Tensor,
  v: Tensor,
  options: AttentionOptions = {},
): Tensor {
  const op = "scaledDotProductAttention";
  if (Object.keys(options).some((key) => /.mask$/i.test(key))) {
    throw new TypeError(
      `${op}: write "mask" for 1s where a query may look, or "bias" to add to scores`,
    );
  }
  const [queries, width] = q.shape.slice(-2);
  const defaults = {
    mask: undefined,
    bias: undefined,
    isCausal: false,
    scale: 1 / Math.sqrt(width),
  };
  const { mask, bias, isCausal, scale } = withDefaults(op, options, defaults);
  if (q.ndim < 2 || k.ndim < 2 || k.shape.at(-1) !== width) {
    throw shapeError(op, q.shape, k.shape, "are not [..., queries, d] and [..., keys, d]");
  }
  const keys = k.shape[k.ndim - 2];
  if (v.shape.at(-2) !== keys) throw shapeError(op, k.shape, v.shape, "differ in their keys");

  let scores = mul(matmul(q, transpose(k)), scale);
  for (const given of [mask, bias]) {
    if (given && !stretchesTo(given.shape, scores.shape)) {
      throw shapeError(op, given.shape, scores.shape, "do not fit as mask and scores");
    }
  }
  if (bias) scores = add(scores, bias);
  if (mask) scores = hide(scores, mask);
  if (isCausal) scores = hide(scores, tril(ones([queries, keys])));
  const weights = softmax(scores);
  return matmul(mask || bias ? maskedFill(weights, eq(scores, -Infinity), 0) : weights, v);
}
