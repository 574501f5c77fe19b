/**
 * Attention a block of queries at a time. The table of all scores never exists, so memory is linear
 * in length; the backward pass computes each block again. A back end may have a faster way of its own.
 */

import { differentiable } from "../autodiff.ts";
import { type AttentionRule, backend, type View } from "../backend.ts";
import { IDENTITY, MAX, PLUS, SUM, TIMES } from "../formula.ts";
import { noGrad } from "../grad-mode.ts";
import { scope } from "../memory.ts";
import { fill, map, mapInto, product, reduce, viewOf } from "../primitives.ts";
import { empty, type Tensor } from "../tensor.ts";
import { HIDE, HIDE_FUTURE, LOWEST, OVER, SOFTMAX_GRADIENT, WEIGHT } from "./attention-formulas.ts";
import { attendByTable, type Tables } from "./attention-table.ts";
import { arange } from "./create.ts";
import { narrow, transpose, unsqueeze } from "./views.ts";

const QUERIES_PER_BLOCK = 64;

type Named<Name extends string> = Record<Name | "q" | "k" | "v", Tensor> & Tables;

/**
 * The batch dims of k, v and the tables must stretch to those of q. The scale is applied last, to
 * the differences from the highest score, so it must be positive, and with a bias it must be 1.
 */
export function attendInBlocks(
  q: Tensor,
  k: Tensor,
  v: Tensor,
  rule: AttentionRule,
  tables: Tables = {},
): Tensor {
  const [queries, width] = q.shape.slice(-2);
  const [keys, valueWidth] = v.shape.slice(-2);
  const { attention } = backend();
  const isUsual = q.numel() * keys > 0 && valueWidth === width;
  const fused = isUsual && attention?.suits(queries, width) ? attention : undefined;

  const result = empty(q.shape.with(-1, valueWidth));
  // Each query's highest score, and the total of its weights: all that the backward pass keeps.
  const [shift, total] = [empty(q.shape.with(-1, 1)), empty(q.shape.with(-1, 1))];
  const forward = { q, k, v, result, shift, total, ...tables };
  if (fused) fused.forward(viewsOf(forward), rule);
  else forwardByBlocks(forward, rule);

  const backward = (g: Tensor): Tensor[] => {
    // Dividing the gradient by the total, once, stands for dividing every weight by it.
    const grad = map(OVER, [g, total]);
    const along = reduce(SUM, TIMES, [grad, result], [q.ndim - 1]);
    const [dk, dv] = [q, result].map(({ shape }) => fill(shape.with(-2, keys), 0));
    const tensors = { q, k, v, grad, shift, along, dq: empty(q.shape), dk, dv, ...tables };
    if (fused) fused.backward(viewsOf(tensors), rule);
    else backwardByBlocks(tensors, rule);
    return [tensors.dq, dk, dv];
  };
  return differentiable(result, [q, k, v, ...Object.values(tables)], backward, {
    name: "attention",
    saved: [shift, total],
    plain: (q: Tensor, k: Tensor, v: Tensor) => attendByTable(q, k, v, rule, tables),
  });
}

/** What a back end's own attention sees: every tensor stretched to the batch axes of q. */
function viewsOf<All extends Named<never>>(tensors: All): { [Name in keyof All]: View } {
  const batch = tensors.q.shape.slice(0, -2);
  const views = {} as { [Name in keyof All]: View };
  for (const name in tensors) {
    const x = tensors[name] as Tensor;
    views[name] = viewOf(x, batch.concat(x.shape.slice(-2)));
  }
  return views;
}

interface Block {
  /** This block's part of a tensor with a row per query. */
  rows(x: Tensor): Tensor;
  /** The part of a tensor with a row per key that this block can see. */
  seen(x: Tensor): Tensor;
  /** q·kᵀ + bias as [..., rows, seen], with -∞ where a query may not look. */
  scores: Tensor;
}

function forEachBlock(
  { q, k, bias, mask }: Named<never>,
  diagonal: number,
  visit: (block: Block) => void,
): void {
  using _ = noGrad();
  const [queries, keys] = [q.shape[q.ndim - 2], k.shape[k.ndim - 2]];
  for (let start = 0; start < queries; start += QUERIES_PER_BLOCK) {
    using _block = scope();
    const count = Math.min(QUERIES_PER_BLOCK, queries - start);
    const end = Math.min(keys, start + count + diagonal);
    const rows = (x: Tensor): Tensor => narrow(x, -2, start, count);
    const seen = (x: Tensor): Tensor => narrow(x, -2, 0, end);
    const scores = product(rows(q), transpose(seen(k)));
    if (bias) mapInto(scores, PLUS, [scores, narrow(rows(bias), -1, 0, end)]);
    if (mask) mapInto(scores, HIDE, [scores, narrow(rows(mask), -1, 0, end)]);
    // Only the last keys come after any of the block's queries.
    const late = end - start - diagonal;
    if (late > 1) {
      const corner = narrow(scores, -1, -late, late);
      mapInto(corner, HIDE_FUTURE, [corner, unsqueeze(arange(count), 1), arange(late)]);
    }
    visit({ rows, seen, scores });
  }
}

function forwardByBlocks(
  tensors: Named<"result" | "shift" | "total">,
  { scale, diagonal }: AttentionRule,
): void {
  const { q, v, result, shift, total } = tensors;
  const last = [q.ndim - 1];
  forEachBlock(tensors, diagonal, ({ rows, seen, scores }) => {
    const top = mapInto(rows(shift), MAX.combine, [reduce(MAX, IDENTITY, [scores], last), LOWEST]);
    const weights = mapInto(scores, WEIGHT, [scores, scale, top]);
    const sum = mapInto(rows(total), IDENTITY, [reduce(SUM, IDENTITY, [weights], last)]);
    mapInto(rows(result), OVER, [product(weights, seen(v)), sum]);
  });
}

function backwardByBlocks(
  tensors: Named<"grad" | "shift" | "along" | "dq" | "dk" | "dv">,
  { scale, diagonal }: AttentionRule,
): void {
  const { q, k, v, grad, shift, along, dq, dk, dv } = tensors;
  const addTo = (total: Tensor, part: Tensor): Tensor => mapInto(total, PLUS, [total, part]);
  forEachBlock(tensors, diagonal, ({ rows, seen, scores }) => {
    const p = mapInto(scores, WEIGHT, [scores, scale, rows(shift)]);
    addTo(seen(dv), product(transpose(p), rows(grad)));
    const dp = product(rows(grad), transpose(seen(v)));
    const dScores = mapInto(dp, SOFTMAX_GRADIENT, [p, dp, rows(along), scale]);
    mapInto(rows(dq), IDENTITY, [product(dScores, seen(k))]);
    addTo(seen(dk), product(transpose(dScores), rows(q)));
  });
}
