/** Running totals and maxima, in log₂ n passes over the whole tensor in place of n steps. */
import { differentiable } from "../autodiff.ts";
import { type Fold, formula, SUM } from "../formula.ts";
import { scope } from "../memory.ts";
import { fill, map, mapInto } from "../primitives.ts";
import { axisOf } from "../shape.ts";
import { Slot } from "../slot.ts";
import { empty, type Tensor } from "../tensor.ts";
import { indicesAlong } from "./create.ts";
import { scatterAdd } from "./indexing.ts";
import { MAX_OR_NAN } from "./reductions.ts";
import type { Sorted } from "./sorting.ts";
import { clone } from "./views.ts";

/** Joins each entry along `axis` to the one `span` before it, or if `span` is negative, after it. */
function joinShifted({ start, combine }: Fold, x: Tensor, axis: number, span: number): Tensor {
  const result = empty(x.shape);
  const part = (y: Tensor, first: number, length: number): Tensor =>
    y.asStrided(y.shape.with(axis, length), y.stride, y.offset + first * y.stride[axis]);
  const [gap, rest] = [Math.abs(span), x.shape[axis] - Math.abs(span)];
  const [edge, to, from] = span > 0 ? [0, gap, 0] : [rest, 0, gap];
  mapInto(part(result, edge, gap), combine, [start, part(x, edge, gap)]);
  mapInto(part(result, to, rest), combine, [part(x, from, rest), part(x, to, rest)]);
  return result;
}

/** Each entry holds the fold of the last `span`. Joining it to the entry `span` back doubles that. */
function running(x: Tensor, axis: number, join: (x: Tensor, span: number) => Tensor): Tensor {
  if (x.shape[axis] <= 1) return clone(x);
  const sofar = new Slot(x);
  for (let span = 1; span < x.shape[axis]; span *= 2) {
    using _ = scope();
    sofar.value = join(sofar.value as Tensor, span);
  }
  return sofar.value as Tensor;
}

/**
 * The running total along `dim`.
 *
 * @example
 * tensor([1, 3, 2]).cumsum(0); // [1, 4, 6]
 */
export function cumsum(x: Tensor, dim: number): Tensor {
  const axis = axisOf("cumsum", x.shape, dim);
  // The gradient of adding what came before is adding what comes after.
  const add = (y: Tensor, span: number): Tensor =>
    differentiable(joinShifted(SUM, y, axis, span), [y], (g) => [add(g, -span)], {
      name: "cumsum",
    });
  return running(x, axis, add);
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
  const larger = (y: Tensor, span: number): Tensor => joinShifted(MAX_OR_NAN, y, axis, span);
  const top = running(x.detach(), axis, larger);
  const records = map(INDEX_IF_RECORD, [x, top, indicesAlong(x.shape, axis)]);
  const indices = running(records, axis, larger);
  const backward = (g: Tensor): Tensor[] => [scatterAdd(fill(x.shape, 0), axis, indices, g)];
  return { values: differentiable(top, [x, indices], backward, { name: "cummax" }), indices };
}
