/**
 * Fused attention as plain loops, which give the bits of every CPU back end. A query meets the
 * keys a block at a time, with a running softmax: when a higher score turns up, all that was
 * summed so far shrinks to match. ../ops/attention.ts has the simpler path that it is tested by.
 */

import type { FusedAttention, View } from "../backend.ts";
import type { Formula } from "../formula.ts";
import { SOFTMAX_GRADIENT, WEIGHT } from "../ops/attention-formulas.ts";
import { KEY_BLOCK, LOWEST, QUERY_BLOCK, suitsCpu } from "./arithmetic.ts";
import { forEachMatrix, type Matrix } from "./matrices.ts";

type Floats = Float32Array;

/** The reference's own two kinds of arithmetic. */
interface Sums {
  evaluate(formula: Formula, inputs: (Floats | number)[], size: number): Floats;
  dot(length: number, left: (k: number) => number, right: (k: number) => number): number;
}

interface Table {
  get(row: number, column: number): number;
  set(row: number, column: number, value: number): void;
}

const listOf = (length: number, make: (i: number) => number): Floats =>
  Float32Array.from({ length }, (_, i) => make(i));

/** Calls `visit` for each block of each head's queries. A block sees the keys before `end`. */
function forEachBlock<Name extends string>(
  views: Record<Name | "q" | "k", View<Floats>>,
  visit: (
    tables: Record<Name | "q" | "k", Table>,
    first: number,
    count: number,
    end: number,
  ) => void,
): void {
  const [[queries], [keys]] = [views.q.shape.slice(-2), views.k.shape.slice(-2)];
  const all = Object.values<View<Floats>>(views);
  const tableOf = ({ position, rowStep, columnStep }: Matrix, { buffer }: View<Floats>): Table => ({
    get: (row, column) => buffer[position + row * rowStep + column * columnStep],
    set(row, column, value) {
      buffer[position + row * rowStep + column * columnStep] = value;
    },
  });
  forEachMatrix(all, (matrices) => {
    const tables = Object.keys(views).map((name, i) => [name, tableOf(matrices[i], all[i])]);
    for (let first = 0; first < queries; first += QUERY_BLOCK) {
      const count = Math.min(QUERY_BLOCK, queries - first);
      visit(Object.fromEntries(tables), first, count, keys - queries + first + count);
    }
  });
}

export function referenceAttention({ evaluate, dot }: Sums): FusedAttention<Floats> {
  /** A query's score for each key before `end`. The last query stands at the last key. */
  function scoresOf(q: Table, k: Table, width: number, query: number, at: number, end: number) {
    const scoreOf = (key: number): number =>
      dot(
        width,
        (c) => k.get(key, c),
        (c) => q.get(query, c),
      );
    return listOf(end, (key) => (key > at ? -Infinity : scoreOf(key)));
  }

  return {
    suits: suitsCpu,

    forward(views) {
      const [, width] = views.q.shape.slice(-2);
      const scale = 1 / Math.sqrt(width);
      forEachBlock(views, ({ q, k, v, result, shift, total: totals }, first, count, end) => {
        for (let i = 0; i < count; i++) {
          const scores = scoresOf(q, k, width, first + i, end - count + i, end);
          let [top, total, sums] = [LOWEST, 0, listOf(width, () => 0)];
          for (let start = 0; start < end; start += KEY_BLOCK) {
            const block = scores.subarray(start, start + KEY_BLOCK);
            const before = top;
            for (const score of block) if (score > top) top = score;
            const [shrink] = evaluate(WEIGHT, [before, scale, top], 1);
            const weights = evaluate(WEIGHT, [block, scale, top], block.length);
            const carried = (sum: number, value: (key: number) => number): number =>
              Math.fround(Math.fround(sum * shrink) + dot(block.length, value, (j) => weights[j]));
            total = carried(total, () => 1);
            sums = sums.map((sum, c) => carried(sum, (j) => v.get(start + j, c)));
          }
          for (const [c, sum] of sums.entries()) result.set(first + i, c, sum / total);
          shift.set(first + i, 0, top);
          totals.set(first + i, 0, total);
        }
      });
    },

    backward(views) {
      const [, width] = views.q.shape.slice(-2);
      const scale = 1 / Math.sqrt(width);
      forEachBlock(views, ({ q, k, v, grad, shift, along, dq, dk, dv }, first, count, end) => {
        // Both are [query][key].
        const [weights, slopes]: Floats[][] = [[], []];
        for (let i = 0; i < count; i++) {
          const query = first + i;
          const scores = scoresOf(q, k, width, query, end - count + i, end);
          weights[i] = evaluate(WEIGHT, [scores, scale, shift.get(query, 0)], end);
          const byWeight = scoresOf(grad, v, width, query, end, end);
          slopes[i] = evaluate(
            SOFTMAX_GRADIENT,
            [weights[i], byWeight, along.get(query, 0), scale],
            end,
          );
          for (let c = 0; c < width; c++) {
            let sum = 0;
            for (let start = 0; start < end; start += KEY_BLOCK) {
              const length = Math.min(KEY_BLOCK, end - start);
              sum = Math.fround(
                sum +
                  dot(
                    length,
                    (j) => k.get(start + j, c),
                    (j) => slopes[i][start + j],
                  ),
              );
            }
            dq.set(query, c, sum);
          }
        }
        const addTo = (total: Table, factors: Floats[], rows: Table): void => {
          for (let key = 0; key < end; key++) {
            for (let c = 0; c < width; c++) {
              const part = dot(
                count,
                (i) => factors[i][key],
                (i) => rows.get(first + i, c),
              );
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
