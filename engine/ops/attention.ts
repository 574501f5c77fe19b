/**
 * Causal attention, softmax(q·kᵀ / √d)·v, a block of queries at a time. The table of all scores
 * never exists, so memory is linear in length; the backward pass computes each block again.
 */

import { differentiable } from "../autodiff.ts";
import { backend, type View } from "../backend.ts";
import { IDENTITY, MAX, PLUS, SUM, TIMES } from "../formula.ts";
import { noGrad } from "../grad-mode.ts";
import { scope } from "../memory.ts";
import { fill, map, mapInto, product, reduce, viewOf } from "../primitives.ts";
import { sameShape, shapeError } from "../shape.ts";
import { empty, type Tensor } from "../tensor.ts";
import { HIDE_FUTURE, OVER, SOFTMAX_GRADIENT, WEIGHT } from "./attention-formulas.ts";
import { arange, ones } from "./create.ts";
import { scaledDotProductAttention } from "./plain-attention.ts";
import { tril } from "./selection.ts";
import { narrow, reshape, transpose, unsqueeze } from "./views.ts";

const QUERIES_PER_BLOCK = 64;

/**
 * q is [..., heads, queries, d], and k and v are [..., kvHeads, keys, d]. Consecutive query heads
 * share a key head. The queries are the last positions, so earlier keys can come from a cache.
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
  if (heads === kvHeads) return attend(q, k, v);
  const groups = reshape(q, [...batch, kvHeads, heads / kvHeads, queries, width]);
  return reshape(attend(groups, unsqueeze(k, -3), unsqueeze(v, -3)), q.shape);
}

const scaleOf = (q: Tensor): number => 1 / Math.sqrt(q.shape[q.ndim - 1]);

interface Block {
  /** This block's part of a tensor with a row per query. */
  rows(x: Tensor): Tensor;
  /** The part of a tensor with a row per key that this block can see. */
  seen(x: Tensor): Tensor;
  /** q·kᵀ as [..., rows, seen], with -∞ for a key that comes after its query. */
  scores: Tensor;
}

function forEachBlock(q: Tensor, k: Tensor, visit: (block: Block) => void): void {
  using _ = noGrad();
  const [queries, keys] = [q.shape[q.ndim - 2], k.shape[k.ndim - 2]];
  for (let start = 0; start < queries; start += QUERIES_PER_BLOCK) {
    using _block = scope();
    const count = Math.min(QUERIES_PER_BLOCK, queries - start);
    const rows = (x: Tensor): Tensor => narrow(x, -2, start, count);
    const seen = (x: Tensor): Tensor => narrow(x, -2, 0, keys - queries + start + count);
    const scores = product(rows(q), transpose(seen(k)));
    if (count > 1) {
      const [diagonal, positions] = [narrow(scores, -1, -count, count), arange(count)];
      mapInto(diagonal, HIDE_FUTURE, [diagonal, unsqueeze(positions, 1), positions]);
    }
    visit({ rows, seen, scores });
  }
}

type Named<Name extends string> = Record<Name, Tensor>;

function forwardByBlocks(tensors: Named<"q" | "k" | "v" | "result" | "shift" | "total">): void {
  const { q, k, v, result, shift, total } = tensors;
  const [last, scale] = [[q.ndim - 1], scaleOf(q)];
  forEachBlock(q, k, ({ rows, seen, scores }) => {
    const top = mapInto(rows(shift), IDENTITY, [reduce(MAX, IDENTITY, [scores], last)]);
    const weights = mapInto(scores, WEIGHT, [scores, scale, top]);
    const sum = mapInto(rows(total), IDENTITY, [reduce(SUM, IDENTITY, [weights], last)]);
    mapInto(rows(result), OVER, [product(weights, seen(v)), sum]);
  });
}

function backwardByBlocks(
  tensors: Named<"q" | "k" | "v" | "grad" | "shift" | "along" | "dq" | "dk" | "dv">,
): void {
  const { q, k, v, grad, shift, along, dq, dk, dv } = tensors;
  const scale = scaleOf(q);
  const addTo = (total: Tensor, part: Tensor): Tensor => mapInto(total, PLUS, [total, part]);
  forEachBlock(q, k, ({ rows, seen, scores }) => {
    const p = mapInto(scores, WEIGHT, [scores, scale, rows(shift)]);
    addTo(seen(dv), product(transpose(p), rows(grad)));
    const dp = product(rows(grad), transpose(seen(v)));
    const dScores = mapInto(dp, SOFTMAX_GRADIENT, [p, dp, rows(along), scale]);
    mapInto(rows(dq), IDENTITY, [product(dScores, seen(k))]);
    addTo(seen(dk), product(transpose(dScores), rows(q)));
  });
}

/** What a back end's own attention sees: every tensor stretched to the batch axes of q. */
function viewsOf<Name extends string>(q: Tensor, tensors: Named<Name>): Record<Name, View> {
  const stretched = (x: Tensor): View => viewOf(x, [...q.shape.slice(0, -2), ...x.shape.slice(-2)]);
  const entries = Object.entries<Tensor>(tensors).map(([name, x]) => [name, stretched(x)]);
  return Object.fromEntries(entries);
}

function attend(q: Tensor, k: Tensor, v: Tensor): Tensor {
  const [queries, width] = q.shape.slice(-2);
  const { attention } = backend();
  const fused = q.numel() > 0 && attention?.suits(queries, width) ? attention : undefined;
  const result = empty(q.shape);
  // Each query's highest score, and the total of its weights: all that the backward pass keeps.
  const [shift, total] = [empty(q.shape.with(-1, 1)), empty(q.shape.with(-1, 1))];
  if (fused) fused.forward(viewsOf(q, { q, k, v, result, shift, total }));
  else forwardByBlocks({ q, k, v, result, shift, total });

  const backward = (g: Tensor): Tensor[] => {
    // Dividing the gradient by the total, once, stands for dividing every weight by it.
    const grad = map(OVER, [g, total]);
    const perKey = q.shape.with(-2, k.shape[k.ndim - 2]);
    const [dq, dk, dv] = [empty(q.shape), fill(perKey, 0), fill(perKey, 0)];
    const along = reduce(SUM, TIMES, [grad, result], [q.ndim - 1]);
    const tensors = { q, k, v, grad, shift, along, dq, dk, dv };
    if (fused) fused.backward(viewsOf(q, tensors));
    else backwardByBlocks(tensors);
    return [dq, dk, dv];
  };
  return differentiable(result, [q, k, v], backward, {
    name: "causalAttention",
    saved: [shift, total],
    plain,
  });
}

/** The same with the table of all scores, for second derivatives. */
function plain(q: Tensor, k: Tensor, v: Tensor): Tensor {
  const [queries, keys] = [q.shape[q.ndim - 2], k.shape[k.ndim - 2]];
  return scaledDotProductAttention(q, k, v, { mask: tril(ones([queries, keys]), keys - queries) });
}
