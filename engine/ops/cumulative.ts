/** Running totals and maxima, in log₂ n passes over the whole tensor in place of n steps. */
import { differentiable } from "../autodiff.ts";
import { formula, IDENTITY } from "../formula.ts";
import { scope } from "../memory.ts";
import { fill, map, mapInto } from "../primitives.ts";
import { axisOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { add } from "./arithmetic.ts";
import { indicesAlong } from "./create.ts";
import { scatterAdd } from "./indexing.ts";
import { MAX_OR_NAN } from "./reductions.ts";
import type { Sorted } from "./sorting.ts";
import { clone, inset, narrow } from "./views.ts";

/**
 * The running total along `dim`.
 *
 * @example
 * tensor([1, 3, 2]).cumsum(0); // [1, 4, 6]
 */
export function cumsum(x: Tensor, dim: number): Tensor {
  const axis = axisOf("cumsum", x.shape, dim);
  const length = x.shape[axis];
  let total = clone(x);
  // Each entry holds the sum of the last `span`. Adding the entry `span` back doubles that.
  for (let span = 1; span < length; span *= 2) {
    const corner = x.shape.map((_, each) => (each === axis ? span : 0));
    total = add(total, inset(narrow(total, axis, 0, length - span), x.shape, corner));
  }
  return total;
}

/** The same doubling as in `cumsum`, but in place. */
function toRunningMax(x: Tensor, axis: number): Tensor {
  const length = x.shape[axis];
  for (let span = 1; span < length; span *= 2) {
    using _ = scope();
    const [earlier, later] = [0, span].map((start) => narrow(x, axis, start, length - span));
    mapInto(later, IDENTITY, [map(MAX_OR_NAN.combine, [earlier, later])]);
  }
  return x;
}

const INDEX_IF_RECORD = formula((x, top, index) => x.ifEqual(x, x.ifEqual(top, index, 0), index));

/**
 * The running maximum along `dim`, and where it was last met. That place gets its gradient.
 *
 * @example
 * const { values, indices } = tensor([1, 3, 2, 3]).cummax(0);
 * values; // [1, 3, 3, 3]
 * indices; // [0, 1, 1, 3]
 */
export function cummax(x: Tensor, dim: number): Sorted {
  const axis = axisOf("cummax", x.shape, dim);
  const top = toRunningMax(map(IDENTITY, [x]), axis);
  const indices = toRunningMax(map(INDEX_IF_RECORD, [x, top, indicesAlong(x.shape, axis)]), axis);
  const backward = (g: Tensor): Tensor[] => [scatterAdd(fill(x.shape, 0), axis, indices, g)];
  return { values: differentiable(top, [x, indices], backward, { name: "cummax" }), indices };
}
