/** Ops that rearrange. Most change only the strides, and each gradient undoes the change. */

import { broadcast, differentiable } from "../autodiff.ts";
import { IDENTITY } from "../formula.ts";
import { checkList } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { fill, map, mapInto } from "../primitives.ts";
import {
  axisOf,
  checkShape,
  rowMajor,
  type Shape,
  sameShape,
  shapeError,
  sizeOf,
  stretchesTo,
} from "../shape.ts";
import { empty, type Tensor } from "../tensor.ts";

/** One dim or several. A negative one counts from the end. */
export type Dims = number | readonly number[];

export function axesOf(op: string, x: Tensor, dim: Dims = [...x.shape.keys()]): number[] {
  const axes = (Array.isArray(dim) ? dim : [dim]).map((each) => axisOf(op, x.shape, each));
  if (axes.every((axis, i) => axes.indexOf(axis) === i)) return axes;
  throw new RangeError(`${op}: [${dim}] names a dim of [${x.shape.join(", ")}] twice`);
}

/**
 * A copy in memory of its own, through which the gradient passes.
 *
 * @example
 * const x = ones([2]);
 * x.clone().copy_(0);
 * x; // [1, 1]
 */
export function clone(x: Tensor): Tensor {
  return differentiable(map(IDENTITY, [x]), [x], (g) => [g], { name: "clone" });
}

/**
 * `x` itself if it lies in row-major order, and else a copy that does.
 *
 * @example
 * ones([2, 3]).transpose().contiguous().isContiguous(); // true
 */
export function contiguous(x: Tensor): Tensor {
  return x.isContiguous() ? x : clone(x);
}

/**
 * Another shape, in which -1 is "whatever is left". It copies only if `x` is not contiguous.
 *
 * @example
 * arange(4).reshape([2, -1]); // [[0, 1], [2, 3]]
 */
export function reshape(x: Tensor, shape: Shape): Tensor {
  const open = checkList("reshape", shape).indexOf(-1);
  const target = open < 0 ? shape : shape.with(open, x.numel() / sizeOf(shape.with(open, 1)));
  if (!target.every(Number.isInteger) || sizeOf(target) !== x.numel()) {
    throw shapeError("reshape", x.shape, shape, "hold different numbers of elements");
  }
  const source = contiguous(x);
  const result = source.asStrided(checkShape("reshape", target), rowMajor(target));
  return differentiable(result, [source], (g) => [reshape(g, x.shape)], { name: "reshape" });
}

/**
 * Joins the dims from `startDim` to `endDim` into one; by default, all of them.
 *
 * @example
 * ones([2, 3, 4]).flatten(1).shape; // [2, 12]
 */
export function flatten(x: Tensor, startDim = 0, endDim = -1): Tensor {
  const shape = x.ndim === 0 ? [1] : x.shape;
  const [first, last] = [axisOf("flatten", shape, startDim), axisOf("flatten", shape, endDim)];
  if (first > last) throw new RangeError(`flatten: dim ${startDim} comes after dim ${endDim}`);
  return reshape(x, shape.toSpliced(first, last - first + 1, sizeOf(shape.slice(first, last + 1))));
}

/**
 * Reorders the dims: dim i of the result is dim `dims[i]` of `x`.
 *
 * @example
 * ones([2, 3, 4]).permute([2, 0, 1]).shape; // [4, 2, 3]
 */
export function permute(x: Tensor, dims: readonly number[]): Tensor {
  const axes = checkList("permute", dims, "[1, 0]").map((dim) => axisOf("permute", x.shape, dim));
  const inverse = x.shape.map((_, axis) => axes.indexOf(axis));
  if (axes.length !== x.ndim || inverse.includes(-1)) {
    throw new RangeError(`permute: [${dims}] does not name each dim of [${x.shape}] once`);
  }
  const reorder = (values: readonly number[]): number[] => axes.map((axis) => values[axis]);
  const result = x.asStrided(reorder(x.shape), reorder(x.stride));
  return differentiable(result, [x], (g) => [permute(g, inverse)], { name: "permute" });
}

/**
 * Swaps two dims, by default the last two.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).transpose(); // [[1, 3], [2, 4]]
 */
export function transpose(x: Tensor, dim0 = -2, dim1 = -1, ...extra: []): Tensor {
  refuseExtra("transpose", extra, "to reorder more dims, write permute([0, 2, 1])");
  const [i, j] = [axisOf("transpose", x.shape, dim0), axisOf("transpose", x.shape, dim1)];
  const swap = (values: readonly number[]): number[] =>
    values.with(i, values[j]).with(j, values[i]);
  const result = x.asStrided(swap(x.shape), swap(x.stride));
  return differentiable(result, [x], (g) => [transpose(g, i, j)], { name: "transpose" });
}

/**
 * Broadcasts to `shape`, in which -1 keeps a length as it is.
 *
 * @example
 * tensor([1, 2]).expand([2, -1]); // [[1, 2], [1, 2]]
 */
export function expand(x: Tensor, shape: Shape): Tensor {
  const lengths = checkList("expand", shape).map((n, axis) =>
    n === -1 ? (x.shape.at(axis - shape.length) ?? n) : n,
  );
  const target = checkShape("expand", lengths);
  if (!stretchesTo(x.shape, target)) {
    throw shapeError("expand", x.shape, shape, "do not broadcast to the second");
  }
  return broadcast(x, target);
}

/**
 * Adds a dim of length 1 at `dim`.
 *
 * @example
 * tensor([1, 2]).unsqueeze(1); // [[1], [2]]
 */
export function unsqueeze(x: Tensor, dim: number): Tensor {
  const axis = axisOf("unsqueeze", [...x.shape, 1], dim);
  const result = x.asStrided(x.shape.toSpliced(axis, 0, 1), x.stride.toSpliced(axis, 0, 0));
  return differentiable(result, [x], (g) => [squeeze(g, axis)], { name: "unsqueeze" });
}

/**
 * Drops `dim`, or each in a list, if its length is 1; with no `dim`, every dim of length 1.
 *
 * @example
 * ones([1, 2, 1]).squeeze(0).shape; // [2, 1]
 */
export function squeeze(x: Tensor, dim?: Dims, ...extra: []): Tensor {
  refuseExtra("squeeze", extra, "several dims go in a list, as in [0, 1]");
  if (typeof dim !== "number") {
    const axes = axesOf("squeeze", x, dim).sort((a, b) => b - a);
    return axes.reduce((y, axis) => squeeze(y, axis), x);
  }
  const axis = axisOf("squeeze", x.shape, dim);
  if (x.shape[axis] !== 1) return x;
  const result = x.asStrided(x.shape.toSpliced(axis, 1), x.stride.toSpliced(axis, 1));
  return differentiable(result, [x], (g) => [unsqueeze(g, axis)], { name: "squeeze" });
}

/**
 * `length` entries along `dim`, from `start`; a negative start counts from the end.
 *
 * @example
 * arange(5).narrow(0, 1, 2); // [1, 2]
 */
export function narrow(x: Tensor, dim: number, start: number, length: number): Tensor {
  const axis = axisOf("narrow", x.shape, dim);
  const first = start < 0 ? start + x.shape[axis] : start;
  const whole = Number.isInteger(first) && Number.isInteger(length);
  if (!whole || first < 0 || length < 0 || first + length > x.shape[axis]) {
    throw new RangeError(`narrow: dim ${dim} of [${x.shape}] has no ${length} entries at ${start}`);
  }
  const corner = x.shape.map((_, each) => (each === axis ? first : 0));
  return crop(x, x.shape.with(axis, length), corner);
}

/** The block of `shape` whose first element is at `corner`. */
function crop(x: Tensor, shape: Shape, corner: readonly number[]): Tensor {
  const offset = corner.reduce((sum, start, axis) => sum + start * x.stride[axis], x.offset);
  const block = x.asStrided(shape, x.stride, offset);
  return differentiable(block, [x], (g) => [inset(g, x.shape, corner)], { name: "narrow" });
}

/** The mirror image: `x` at `corner`, in a larger tensor that is `value` elsewhere. */
export function inset(x: Tensor, shape: Shape, corner: readonly number[], value = 0): Tensor {
  const whole = fill(shape, value);
  mapInto(crop(whole, x.shape, corner), IDENTITY, [x]);
  return differentiable(whole, [x], (g) => [crop(g, x.shape, corner)], { name: "pad" });
}

/**
 * The slice at `index` along `dim`, without that dim: `x.select(0, i)` is PyTorch's `x[i]`.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).select(1, -1); // [2, 4]
 */
export function select(x: Tensor, dim: number, index: number): Tensor {
  return squeeze(narrow(x, dim, index, 1), dim);
}

/**
 * Views of pieces along `dim`: of the given lengths, or all of one length but perhaps the last.
 *
 * @example
 * arange(5).split([1, 4]); // [[0], [1, 2, 3, 4]]
 */
export function split(x: Tensor, lengths: number | readonly number[], dim = 0): Tensor[] {
  const whole = x.shape[axisOf("split", x.shape, dim)];
  const isCount = typeof lengths === "number";
  if (isCount ? !(lengths > 0) : lengths.reduce((a, b) => a + b, 0) !== whole) {
    throw new RangeError(`split: ${whole} entries cannot be cut into pieces of ${lengths}`);
  }
  const count = isCount ? Math.max(1, Math.ceil(whole / lengths)) : lengths.length;
  let start = 0;
  return Array.from({ length: count }, (_, i) => {
    const length = isCount ? Math.min(lengths, whole - start) : lengths[i];
    start += length;
    return narrow(x, dim, start - length, length);
  });
}

/**
 * Views of at most `chunks` pieces along `dim`, all of one length but perhaps the last.
 *
 * @example
 * arange(5).chunk(2); // [[0, 1, 2], [3, 4]]
 */
export function chunk(x: Tensor, chunks: number, dim = 0): Tensor[] {
  if (!(Number.isInteger(chunks) && chunks > 0)) {
    throw new RangeError(`chunk: ${chunks} is not a number of pieces`);
  }
  const whole = x.shape[axisOf("chunk", x.shape, dim)];
  return split(x, whole === 0 ? Array(chunks).fill(0) : Math.ceil(whole / chunks), dim);
}

/**
 * Joins tensors end to end along `dim`.
 *
 * @example
 * cat([zeros([1]), ones([2])]); // [0, 1, 1]
 */
export function cat(parts: readonly Tensor[], dim = 0): Tensor {
  if (checkList("cat", parts, "[a, b]").length === 0)
    throw new RangeError("cat: there is nothing to join");
  const { shape } = parts[0];
  const axis = axisOf("cat", shape, dim);
  for (const part of parts) {
    if (!sameShape(part.shape, shape.with(axis, part.shape[axis]))) {
      throw shapeError("cat", shape, part.shape, `differ outside dim ${dim}`);
    }
  }
  const lengths = parts.map((part) => part.shape[axis]);
  const result = empty(
    shape.with(
      axis,
      lengths.reduce((a, b) => a + b),
    ),
  );
  for (const [i, piece] of split(result, lengths, axis).entries())
    mapInto(piece, IDENTITY, [parts[i]]);
  return differentiable(result, [...parts], (g) => split(g, lengths, axis), { name: "cat" });
}

/**
 * Joins tensors of one shape along a new dim.
 *
 * @example
 * stack([zeros([2]), ones([2])], 1); // [[0, 1], [0, 1]]
 */
export function stack(parts: readonly Tensor[], dim = 0): Tensor {
  const raised = checkList("stack", parts, "[a, b]").map((part) => unsqueeze(part, dim));
  return cat(raised, dim);
}
