/**
 * Sorting with a bitonic network: a fixed list of rounds, in each of which every element meets
 * one partner. No step depends on the values, so it runs on a GPU without reading them back.
 * The fast CPU back ends have a short cut to the same order.
 */

import { backend } from "../backend.ts";
import { type Expr, formula } from "../formula.ts";
import { scope } from "../memory.ts";
import { withDefaults } from "../plumbing/options.ts";
import { map, viewOf } from "../primitives.ts";
import { axisOf } from "../shape.ts";
import { Slot } from "../slot.ts";
import { empty, type Tensor } from "../tensor.ts";
import { arange, tabulate } from "./create.ts";
import { gather, indexSelect } from "./indexing.ts";
import { where } from "./selection.ts";
import { contiguous, expand, narrow, reshape, transpose } from "./views.ts";

/** Values chosen along a dim, and where each came from. */
export interface Sorted {
  /** They pass the gradient on. */
  values: Tensor;
  /** Whole numbers, for `gather`. */
  indices: Tensor;
}

/** -1, 0 or 1 as a is less than, equal to or more than b. A NaN is more than any number. */
function compare(a: Expr, b: Expr): Expr {
  const byNaN = a.ifEqual(a, 0, 1).sub(b.ifEqual(b, 0, 1));
  return a.ifLess(b, -1, b.ifLess(a, 1, byNaN));
}

/** Whether two partners are the wrong way round. Equal keys stay in the order of their indices. */
const SWAPS = formula((key, otherKey, index, otherIndex, place, otherPlace, direction) => {
  const byKey = compare(key, otherKey).mul(direction);
  return byKey.ifEqual(0, index.sub(otherIndex), byKey).mul(place.sub(otherPlace)).ifLess(0, 1, 0);
});

/** Each round pairs place i with i XOR a mask: first mirrored within a run, then ever nearer. */
function* rounds(length: number): Iterable<number> {
  for (let run = 2; run < 2 * length; run *= 2) {
    yield run - 1;
    for (let gap = run / 4; gap >= 1; gap /= 2) yield gap;
  }
}

/** The indices that put dim 0 in order. */
function orderOf(x: Tensor, direction: number): Tensor {
  const [length] = x.shape;
  const alongFirst = (values: Tensor): Tensor =>
    reshape(
      values,
      x.shape.map((n, axis) => (axis ? 1 : n)),
    );
  const places = alongFirst(arange(length));
  const [keys, order] = [new Slot(x), new Slot(expand(places, x.shape))];
  for (const mask of rounds(length)) {
    using _ = scope();
    const partners = tabulate([length], (i) => ((i ^ mask) < length ? i ^ mask : i));
    const [key, index] = [keys.value, order.value] as Tensor[];
    const [otherKey, otherIndex] = [key, index].map((each) => indexSelect(each, 0, partners));
    const swaps = map(SWAPS, [
      key,
      otherKey,
      index,
      otherIndex,
      places,
      alongFirst(partners),
      direction,
    ]);
    keys.value = where(swaps, otherKey, key);
    order.value = where(swaps, otherIndex, index);
  }
  return order.value as Tensor;
}

function firstIndices(x: Tensor, axis: number, descending: boolean, count: number): Tensor {
  const device = backend();
  if (!device.order) {
    const order = orderOf(transpose(x, 0, axis), descending ? -1 : 1);
    return contiguous(transpose(narrow(order, 0, 0, count), 0, axis));
  }
  const indices = empty(x.shape.with(axis, count));
  if (indices.numel() > 0) device.order(viewOf(x), axis, descending, viewOf(indices));
  return indices;
}

function firstSorted(
  op: string,
  x: Tensor,
  dim: number,
  descending: boolean,
  count?: number,
): Sorted {
  const axis = axisOf(op, x.shape, dim);
  const indices = firstIndices(x.detach(), axis, descending, count ?? x.shape[axis]);
  return { values: gather(x, axis, indices), indices };
}

/**
 * Sorts along `dim`. Equal values keep their order, and a NaN counts as the largest.
 *
 * @example
 * tensor([3, 1, 2]).sort().indices; // [1, 2, 0]
 */
export function sort(
  x: Tensor,
  dim = -1,
  options: { descending?: boolean; stable?: boolean } = {},
): Sorted {
  const { descending } = withDefaults("sort", options, { descending: false, stable: true });
  return firstSorted("sort", x, dim, descending);
}

/**
 * The `k` largest along `dim`, largest first; or the smallest, with `{ largest: false }`.
 *
 * @example
 * tensor([3, 1, 2]).topk(2).values; // [3, 2]
 */
export function topk(
  x: Tensor,
  k: number,
  dim = -1,
  options: { largest?: boolean; sorted?: boolean } = {},
): Sorted {
  const { largest } = withDefaults("topk", options, { largest: true, sorted: true });
  if (!(Number.isInteger(k) && k >= 0 && k <= x.shape[axisOf("topk", x.shape, dim)])) {
    throw new RangeError(`topk: dim ${dim} of [${x.shape.join(", ")}] has no ${k} entries`);
  }
  return firstSorted("topk", x, dim, largest, k);
}
