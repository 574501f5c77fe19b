/** Picking by index, and its mirror image, adding at an index. Each is the other's gradient. */

import { differentiable } from "../autodiff.ts";
import { backend } from "../backend.ts";
import { formula, IDENTITY, PLUS } from "../formula.ts";
import { noGrad } from "../grad-mode.ts";
import { withDefaults } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { fill, map, putInto, take, viewOf } from "../primitives.ts";
import { axisOf, type Shape, shapeError } from "../shape.ts";
import { type Backward, empty, needsGrad, type Operand, Tensor } from "../tensor.ts";
import { indicesAlong, type Nested, tensor } from "./create.ts";
import { eq, where } from "./selection.ts";
import { expand, narrow, reshape, unsqueeze } from "./views.ts";

/** Whole numbers from 0, in a tensor or in plain arrays. */
export type Indices = Tensor | Nested;

export function toIndex(indices: Indices): Tensor {
  return indices instanceof Tensor ? indices.detach() : tensor(indices);
}

/** The corner of `x` that `index` covers. Along `free`, all of `x` stays. */
function corner(op: string, x: Tensor, index: Tensor, free?: number): Tensor {
  const fits = (length: number, axis: number): boolean => axis === free || length <= x.shape[axis];
  if (index.ndim !== x.ndim || !index.shape.every(fits)) {
    throw shapeError(op, x.shape, index.shape, "do not fit as values and index");
  }
  return index.shape.reduce(
    (part, length, axis) =>
      axis === free || length === x.shape[axis] ? part : narrow(part, axis, 0, length),
    x,
  );
}

/**
 * For dim 1: result[i][j] = x[i][index[i][j]].
 *
 * @example
 * tensor([[1, 2], [3, 4]]).gather(1, [[1], [0]]); // [[2], [3]]
 */
export function gather(x: Tensor, dim: number, indices: Indices): Tensor {
  const axis = axisOf("gather", x.shape, dim);
  const index = toIndex(indices);
  return pick(corner("gather", x, index, axis), axis, index);
}

function pick(source: Tensor, axis: number, index: Tensor): Tensor {
  const backward = (g: Tensor): Tensor[] => [place(g, axis, index, source.shape)];
  return differentiable(take(source, axis, index), [source, index], backward, { name: "gather" });
}

/** Adds each of `values` to the place that it indexes, in a tensor of zeros. */
function place(values: Tensor, axis: number, index: Tensor, shape: Shape): Tensor {
  const result = putInto(fill(shape, 0), axis, index, values);
  const backward = (g: Tensor): Tensor[] => [pick(g, axis, index)];
  return differentiable(result, [values, index], backward, { name: "scatterAdd" });
}

/**
 * A copy of `x` in which, for dim 1, result[i][index[i][j]] += source[i][j].
 *
 * @example
 * zeros([2]).scatterAdd(0, [1, 1], tensor([5, 6])); // [0, 11]
 */
export function scatterAdd(x: Tensor, dim: number, indices: Indices, source: Tensor): Tensor {
  const axis = axisOf("scatterAdd", x.shape, dim);
  const index = toIndex(indices);
  const added = corner("scatterAdd", source, index);
  const result = map(IDENTITY, [x]);
  putInto(corner("scatterAdd", result, index, axis), axis, index, added);
  const backward: Backward = (g) => [g, added.requiresGrad && gather(g, axis, index)];
  return differentiable(result, [x, added, index], backward, { name: "scatterAdd" });
}

const IF_BIT_IS_SET = formula((alive, position, bit) => {
  const pairs = position.add(0.5).div(bit.mul(2));
  return pairs.ifLess(pairs.round(), alive, 0);
});

/**
 * 1 for each entry of `index` that is the last to name its place in `shape`. With no short cut, rivals
 * compare positions bit by bit, from the highest, and one that lacks a bit which another has drops out.
 */
function lastToName(shape: Shape, axis: number, index: Tensor): Tensor {
  const positions = indicesAlong(index.shape, axis);
  const device = backend();
  if (device.scatter && index.numel() > 0) {
    const last = empty(shape);
    device.scatter(viewOf(positions, index.shape), axis, viewOf(index), viewOf(last));
    return eq(take(last, axis, index), positions);
  }
  let alive = fill(index.shape, 1);
  for (let power = 31 - Math.clz32(Math.max(0, index.shape[axis] - 1)); power >= 0; power--) {
    const ahead = map(IF_BIT_IS_SET, [alive, positions, 1 << power]);
    alive = where(pick(place(ahead, axis, index, shape), axis, index), ahead, alive);
  }
  return alive;
}

/** `scatter` with no gradient. `values` broadcast to the index's shape. */
function overwritten(x: Tensor, axis: number, index: Tensor, values: Operand): Tensor {
  const device = backend();
  if (device.scatter && x.numel() * index.numel() > 0) {
    const result = map(IDENTITY, [x]);
    // The plain way adds each value to 0, which turns -0 into 0.
    const list = typeof values === "number" ? fill([], values) : map(PLUS, [values, 0]);
    const table = viewOf(corner("scatter", result, index, axis));
    device.scatter(viewOf(list, index.shape), axis, viewOf(index), table);
    return result;
  }
  const { shape } = corner("scatter", x, index, axis);
  const placed = (terms: Tensor): Tensor => scatterAdd(fill(x.shape, 0), axis, index, terms);
  const isWritten = placed(fill(index.shape, 1));
  if (typeof values === "number") return where(isWritten, values, x);
  return where(isWritten, placed(where(lastToName(shape, axis, index), values, 0)), x);
}

/**
 * A copy of `x` in which, for dim 1, result[i][index[i][j]] = source[i][j]. Of several values for
 * one place the last stays, and it alone gets a gradient.
 *
 * @example
 * zeros([3]).scatter(0, [2, 0], tensor([5, 6])); // [6, 0, 5]
 */
export function scatter(
  x: Tensor,
  dim: number,
  indices: Indices,
  source: Operand,
  ...extra: []
): Tensor {
  refuseExtra("scatter", extra, "to add up, write scatterAdd");
  const axis = axisOf("scatter", x.shape, dim);
  const index = toIndex(indices);
  const { shape } = corner("scatter", x.detach(), index, axis);
  const values = typeof source === "number" ? source : corner("scatter", source, index);
  const backward: Backward = (g) => [
    x.requiresGrad && scatter(g, axis, index, 0),
    needsGrad(values) && where(lastToName(shape, axis, index), gather(g, axis, index), 0),
  ];
  const result = noGrad(() => overwritten(x, axis, index, values));
  return differentiable(result, [x, values, index], backward, { name: "scatter" });
}

/**
 * The slices of `x` along `dim` that a flat list of indices names.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).indexSelect(0, [1, 1]); // [[3, 4], [3, 4]]
 */
export function indexSelect(x: Tensor, dim: number, indices: Indices): Tensor {
  const axis = axisOf("indexSelect", x.shape, dim);
  const index = toIndex(indices);
  if (index.ndim > 1) throw shapeError("indexSelect", x.shape, index.shape, "need a flat index");
  const alongAxis = x.shape.map((_, each) => (each === axis ? index.numel() : 1));
  return gather(x, axis, expand(reshape(index, alongAxis), x.shape.with(axis, index.numel())));
}

/** For `embedding`. */
export interface EmbeddingOptions {
  /**
   * The id whose row gets no gradient. A negative one counts from the end. By default there is
   * none.
   */
  paddingIdx?: number;
}

/** The row, of `count`, that `options` names as padding. */
export function paddingRow(
  op: string,
  count: number,
  options: EmbeddingOptions,
): number | undefined {
  const { paddingIdx } = withDefaults(op, options, { paddingIdx: undefined });
  if (paddingIdx === undefined) return undefined;
  const row = paddingIdx < 0 ? paddingIdx + count : paddingIdx;
  if (Number.isInteger(row) && row >= 0 && row < count) return row;
  throw new RangeError(`${op}: paddingIdx ${paddingIdx} names none of ${count} rows`);
}

/**
 * The rows of `weight` [count, width] for ids [...], as [..., width].
 *
 * @example
 * embedding([1, 0], tensor([[1, 2], [3, 4]])); // [[3, 4], [1, 2]]
 */
export function embedding(ids: Indices, weight: Tensor, options: EmbeddingOptions = {}): Tensor {
  const padding = paddingRow("embedding", weight.shape[0], options);
  const index = toIndex(ids);
  const flat = reshape(index, [index.numel()]);
  let rows = indexSelect(weight, 0, flat);
  if (padding !== undefined) rows = where(unsqueeze(eq(flat, padding), 1), rows.detach(), rows);
  return reshape(rows, [...index.shape, ...weight.shape.slice(1)]);
}

/**
 * For ids [...], rows [..., classes] that are 1 at the id and 0 elsewhere.
 *
 * @example
 * oneHot([2, 0], 3); // [[0, 0, 1], [1, 0, 0]]
 */
export function oneHot(ids: Indices, classes: number): Tensor {
  if (!(Number.isInteger(classes) && classes > 0)) {
    throw new RangeError(`oneHot needs the number of classes, not ${classes}`);
  }
  const index = unsqueeze(toIndex(ids), -1);
  return place(fill(index.shape, 1), index.ndim - 1, index, index.shape.with(-1, classes));
}
