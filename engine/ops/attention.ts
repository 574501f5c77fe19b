/** Attention, softmax(q·kᵀ / √d)·v. attention-table.ts is that formula, and attention-blocks.ts is fast. */

import { isGradEnabled } from "../grad-mode.ts";
import { withDefaults } from "../plumbing/options.ts";
import { broadcastShapes, sameShape, shapeError, stretchesTo } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { mul } from "./arithmetic.ts";
import { attendInBlocks } from "./attention-blocks.ts";
import { attendByTable, type Tables } from "./attention-table.ts";
import { expand, flatten, reshape, unsqueeze } from "./views.ts";

/** Which keys a query may see. PyTorch's `attn_mask` is `mask` if boolean, and else `bias`. */
export interface AttentionOptions {
  /** Broadcasts to [..., queries, keys]: 1 where a query may look, and 0 where it may not. */
  mask?: Tensor;
  /** Broadcasts to [..., queries, keys], and is added to the scores. */
  bias?: Tensor;
  /** Lets query i see only keys 0 to i, however many keys there are. The default is false. */
  isCausal?: boolean;
  /** Multiplies the scores. The default is 1 / √d. */
  scale?: number;
  /** Lets k and v have fewer heads, in dim -3: consecutive query heads share one. The default is false. */
  enableGqa?: boolean;
}

/**
 * softmax(q·kᵀ / √d)·v, for q [..., queries, d], k [..., keys, d] and v [..., keys, width]. A
 * query that may see no key gives zeros. Memory is linear in length, unless a bias needs a gradient.
 *
 * @example
 * const [x, values] = [zeros([2, 4]), tensor([[1], [3]])];
 * scaledDotProductAttention(x, x, values); // [[2], [2]]
 * scaledDotProductAttention(x, x, values, { isCausal: true }); // [[1], [2]]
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
    enableGqa: false,
  };
  const { mask, bias, isCausal, scale, enableGqa } = withDefaults(op, options, defaults);
  if (q.ndim < 2 || k.ndim < 2 || k.shape.at(-1) !== width) {
    throw shapeError(op, q.shape, k.shape, "are not [..., queries, d] and [..., keys, d]");
  }
  const keys = k.shape[k.ndim - 2];
  if (v.shape.at(-2) !== keys) throw shapeError(op, k.shape, v.shape, "differ in their keys");
  if (enableGqa) [k, v] = [withHeadsOf(q, k), withHeadsOf(q, v)];
  const batch = [q, k, v]
    .map(({ shape }) => shape.slice(0, -2))
    .reduce((a, b) => [...broadcastShapes(op, a, b)]);

  const scores = [...batch, queries, keys];
  const stretched = (table: Tensor): Tensor => {
    if (stretchesTo(table.shape, scores)) return expand(table, scores);
    throw shapeError(op, table.shape, scores, "do not fit as mask and scores");
  };
  const tables: Tables = {};
  if (bias) tables.bias = stretched(bias);
  if (mask) tables.mask = stretched(mask.detach());

  const everyQuery = expand(q, [...batch, queries, width]);
  const diagonal = isCausal ? 0 : keys;
  if (bias?.requiresGrad && isGradEnabled()) {
    return attendByTable(everyQuery, k, v, { scale, diagonal }, tables);
  }
  return scale > 0 && !bias
    ? attendInBlocks(everyQuery, k, v, { scale, diagonal }, tables)
    : attendInBlocks(mul(everyQuery, scale), k, v, { scale: 1, diagonal }, tables);
}

/** Repeats each head of `x` until there is one for each head of `q`. */
function withHeadsOf(q: Tensor, x: Tensor): Tensor {
  const repeats = q.shape[q.ndim - 3] / x.shape[x.ndim - 3];
  if (!Number.isInteger(repeats)) {
    throw shapeError("enableGqa", q.shape, x.shape, "do not have heads, in dim -3, that divide");
  }
  const repeated = expand(unsqueeze(x, -3), x.shape.toSpliced(-2, 0, repeats));
  return repeats === 1 ? x : flatten(repeated, -4, -3);
}

/**
 * Attention for a decoder: q is [..., heads, queries, d], and k and v are [..., kvHeads, keys, d].
 * Consecutive query heads share a key head. The queries are the *last* positions, so earlier keys
 * can come from a cache. That is PyTorch's `causal_lower_right`; under `isCausal` they are the first.
 *
 * @example
 * const [query, keys, values] = [zeros([1, 1, 1]), zeros([1, 2, 1]), tensor([[[1], [3]]])];
 * causalAttention(query, keys, values); // [[[2]]]
 * scaledDotProductAttention(query, keys, values, { isCausal: true }); // [[[1]]]
 */
export function causalAttention(q: Tensor, k: Tensor, v: Tensor): Tensor {
  const batch = q.shape.slice(0, -3);
  const [heads, queries, width] = q.shape.slice(-3);
  const [kvHeads, keys] = k.shape.slice(-3);
  const fits = q.ndim >= 3 && sameShape(k.shape, [...batch, kvHeads, keys, width]);
  if (!fits || keys < queries || heads % kvHeads !== 0) {
    throw shapeError("causalAttention", q.shape, k.shape, "do not fit as queries and keys");
  }
  if (!sameShape(k.shape, v.shape)) throw shapeError("causalAttention", k.shape, v.shape, "differ");
  const rule = { scale: 1 / Math.sqrt(width), diagonal: keys - queries };
  if (heads === kvHeads) return attendInBlocks(q, k, v, rule);
  const groups = reshape(q, [...batch, kvHeads, heads / kvHeads, queries, width]);
  return reshape(attendInBlocks(groups, unsqueeze(k, -3), unsqueeze(v, -3), rule), q.shape);
}
