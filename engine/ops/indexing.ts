/** Picking by index, and its mirror image, adding at an index. Each is the other's gradient. */

import { differentiable } from "../autodiff.ts";
import { IDENTITY } from "../formula.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { fill, map, putInto, take } from "../primitives.ts";
import { axisOf, type Shape, shapeError } from "../shape.ts";
import { type Backward, Tensor } from "../tensor.ts";
import { type Nested, tensor } from "./create.ts";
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

/** For dim 1: result[i][j] = x[i][index[i][j]]. */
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

/** A copy of `x` in which, for dim 1, result[i][index[i][j]] += source[i][j]. */
export function scatterAdd(x: Tensor, dim: number, indices: Indices, source: Tensor): Tensor {
  const axis = axisOf("scatterAdd", x.shape, dim);
  const index = toIndex(indices);
  const added = corner("scatterAdd", source, index);
  const result = map(IDENTITY, [x]);
  putInto(corner("scatterAdd", result, index, axis), axis, index, added);
  const backward: Backward = (g) => [g, added.requiresGrad && gather(g, axis, index)];
  return differentiable(result, [x, added, index], backward, { name: "scatterAdd" });
}

/** The slices of `x` along `dim` that a flat list of indices names. */
export function indexSelect(x: Tensor, dim: number, indices: Indices): Tensor {
  const axis = axisOf("indexSelect", x.shape, dim);
  const index = toIndex(indices);
  if (index.ndim > 1) throw shapeError("indexSelect", x.shape, index.shape, "need a flat index");
  const alongAxis = x.shape.map((_, each) => (each === axis ? index.numel() : 1));
  return gather(x, axis, expand(reshape(index, alongAxis), x.shape.with(axis, index.numel())));
}

/** The rows of `weight` [count, width] for ids [...], as [..., width]. */
export function embedding(ids: Indices, weight: Tensor, ...extra: []): Tensor {
  refuseExtra("embedding", extra, "it has no padding index, so mask its result");
  const index = toIndex(ids);
  const rows = indexSelect(weight, 0, reshape(index, [index.numel()]));
  return reshape(rows, [...index.shape, ...weight.shape.slice(1)]);
}

/** For ids [...], rows [..., classes] that are 1 at the id and 0 elsewhere. */
export function oneHot(ids: Indices, classes: number): Tensor {
  if (!(Number.isInteger(classes) && classes > 0)) {
    throw new RangeError(`oneHot needs the number of classes, not ${classes}`);
  }
  const index = unsqueeze(toIndex(ids), -1);
  return place(fill(index.shape, 1), index.ndim - 1, index, index.shape.with(-1, classes));
}
