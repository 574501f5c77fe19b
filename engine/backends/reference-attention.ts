/**
 * Fused attention as plain loops, which give the bits of every CPU back end. A query meets the
 * keys a block at a time, with a running softmax: when a higher score turns up, all that was
 * summed so far shrinks to match. ../ops/attention-blocks.ts has the simpler path that it is tested by.
 */

import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import type { AttentionViews, FusedAttention, View } from "../backend.ts";
import { type Formula, PLUS } from "../formula.ts";
import { HIDE, LOWEST, OVER, SOFTMAX_GRADIENT, WEIGHT } from "../ops/attention-formulas.ts";
import { KEY_BLOCK, QUERY_BLOCK, suitsCpu } from "./arithmetic.ts";
import { axesOf, walk } from "./axes.ts";

type Floats = Float32Array;

/** The reference's own two kinds of arithmetic. */
interface Sums {
  evaluate(formula: Formula, inputs: (Floats | number)[], size: number): Floats;
  dot(left: NdArray<Floats>, right: NdArray<Floats>): number;
}

type Table = NdArray<Floats>;
type Views = AttentionViews<Floats, never>;
/** One head's part of each view. */
type Tables<All> = { [Name in keyof All]: Table };

const listOf = (length: number, make: (i: number) => number): Floats =>
  Float32Array.from({ length }, (_, i) => make(i));

/** Calls `visit` for each block of each head's queries. A block sees the keys before `end`. */
function forEachBlock<All extends Views>(
  views: All,
  diagonal: number,
  visit: (tables: Tables<All>, first: number, count: number, end: number) => void,
): void {
  const [[queries], [keys]] = [views.q.shape.slice(-2), views.k.shape.slice(-2)];
  const named = Object.entries<View<Floats>>(views);
  const strides = named.map(([, { stride }]) => stride);
  const starts = named.map(([, { offset }]) => offset);
  walk(axesOf(views.q.shape.slice(0, -2), strides), starts, (positions) => {
    const tables = named.map(([name, { buffer, shape, stride }], i) => [
      name,
      ndarray(buffer, shape.slice(-2), stride.slice(-2), positions[i]),
    ]);
    for (let first = 0; first < queries; first += QUERY_BLOCK) {
      const count = Math.min(QUERY_BLOCK, queries - first);
      visit(Object.fromEntries(tables), first, count, Math.min(keys, first + count + diagonal));
    }
  });
}

/** Column `c` of a table, in `length` rows from `start`. */
const columnOf = (table: Table, c: number, start: number, length: number): NdArray<Floats> =>
  table.pick(null, c).lo(start).hi(length);

export function referenceAttention({ evaluate, dot }: Sums): FusedAttention<Floats> {
  /** One row of `left` times each row of `right` before `end`. */
  const productsOf = (left: Table, row: number, right: Table, end: number): Floats =>
    listOf(end, (key) => dot(right.pick(key, null), left.pick(row, null)));

  /** A query's score for each key before `end`, or -∞ where it may not look. */
  function scoresOf(tables: Tables<Views>, query: number, diagonal: number, end: number): Floats {
    const { q, k, bias, mask } = tables;
    const rowOf = (table: Table): Floats => listOf(end, (key) => table.get(query, key));
    let scores = productsOf(q, query, k, end);
    if (bias) scores = evaluate(PLUS, [scores, rowOf(bias)], end);
    if (mask) scores = evaluate(HIDE, [scores, rowOf(mask)], end);
    return scores.fill(-Infinity, query + diagonal + 1);
  }

  return {
    suits: suitsCpu,

    forward(views, { scale, diagonal }) {
      const [, width] = views.q.shape.slice(-2);
      forEachBlock(views, diagonal, (tables, first, count, end) => {
        const { v, result, shift, total: totals } = tables;
        for (let query = first; query < first + count; query++) {
          const scores = scoresOf(tables, query, diagonal, end);
          let [top, total, sums] = [LOWEST, 0, listOf(width, () => 0)];
          for (let start = 0; start < end; start += KEY_BLOCK) {
            const block = scores.subarray(start, start + KEY_BLOCK);
            const before = top;
            for (const score of block) if (score > top) top = score;
            const [shrink] = evaluate(WEIGHT, [before, scale, top], 1);
            const weights = ndarray(evaluate(WEIGHT, [block, scale, top], block.length));
            const carried = (sum: number, values: NdArray<Floats>): number =>
              Math.fround(Math.fround(sum * shrink) + dot(values, weights));
            total = carried(total, ndarray(block.map(() => 1)));
            sums = sums.map((sum, c) => carried(sum, columnOf(v, c, start, block.length)));
          }
          ops.assign(result.pick(query, null), ndarray(evaluate(OVER, [sums, total], width)));
          shift.set(query, 0, top);
          totals.set(query, 0, total);
        }
      });
    },

    backward(views, { scale, diagonal }) {
      const [, width] = views.q.shape.slice(-2);
      forEachBlock(views, diagonal, (tables, first, count, end) => {
        const { q, k, v, grad, shift, along, dq, dk, dv } = tables;
        const perPair = (): Table => ndarray(new Float32Array(count * end), [count, end]);
        const [weights, slopes] = [perPair(), perPair()];
        for (let i = 0, query = first; i < count; i++, query++) {
          const scores = scoresOf(tables, query, diagonal, end);
          const p = evaluate(WEIGHT, [scores, scale, shift.get(query, 0)], end);
          const dp = productsOf(grad, query, v, end);
          const dScores = evaluate(SOFTMAX_GRADIENT, [p, dp, along.get(query, 0), scale], end);
          weights.data.set(p, i * end);
          slopes.data.set(dScores, i * end);
          for (let c = 0; c < width; c++) {
            let sum = 0;
            for (let start = 0; start < end; start += KEY_BLOCK) {
              const block = ndarray(dScores.subarray(start, start + KEY_BLOCK));
              sum = Math.fround(sum + dot(columnOf(k, c, start, block.size), block));
            }
            dq.set(query, c, sum);
          }
        }
        const addTo = (total: Table, factors: Table, rows: Table): void => {
          for (let key = 0; key < end; key++) {
            for (let c = 0; c < width; c++) {
              const part = dot(factors.pick(null, key), columnOf(rows, c, first, count));
              total.set(key, c, total.get(key, c) + part);
            }
          }
        };
        addTo(dv, weights, grad);
        addTo(dk, slopes, q);
      });
    },
  };
}
