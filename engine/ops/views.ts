/** Ops that rearrange. Most change only the strides, and each gradient undoes the change. */
import { differentiable } from "../autodiff.ts";
import { IDENTITY } from "../formula.ts";
import { fill, map, mapInto } from "../primitives.ts";
import {
  axisOf,
  broadcastShapes,
  broadcastStrides,
  checkShape,
  rowMajor,
  type Shape,
  sameShape,
  shapeError,
  sizeOf,
} from "../shape.ts";
import { empty, type Tensor } from "../tensor.ts";

export function clone(x: Tensor): Tensor {
  return differentiable(map(IDENTITY, [x]), [x], (g) => [g]);
}

export function contiguous(x: Tensor): Tensor {
  return x.isContiguous() ? x : clone(x);
}

/** One length may be -1, for "whatever is left". Copies only if `x` is not contiguous. */
export function reshape(x: Tensor, shape: Shape): Tensor {
  const open = shape.indexOf(-1);
  const target = open < 0 ? shape : shape.with(open, x.numel() / sizeOf(shape.with(open, 1)));
  if (!target.every(Number.isInteger) || sizeOf(target) !== x.numel()) {
    throw shapeError("reshape", x.shape, shape, "hold different numbers of elements");
  }
  const source = contiguous(x);
  const result = source.asStrided(checkShape("reshape", target), rowMajor(target));
  return differentiable(result, [source], (g) => [reshape(g, x.shape)]);
}

export function permute(x: Tensor, dims: readonly number[]): Tensor {
  const axes = dims.map((dim) => axisOf("permute", x.shape, dim));
  const inverse = x.shape.map((_, axis) => axes.indexOf(axis));
  if (axes.length !== x.ndim || inverse.includes(-1)) {
    throw new RangeError(`permute: [${dims}] does not name each dim of [${x.shape}] once`);
  }
  const reorder = (values: readonly number[]): number[] => axes.map((axis) => values[axis]);
  const result = x.asStrided(reorder(x.shape), reorder(x.stride));
  return differentiable(result, [x], (g) => [permute(g, inverse)]);
}

/** Swaps two dims, by default the last two. */
export function transpose(x: Tensor, dim0 = -2, dim1 = -1): Tensor {
  const [i, j] = [axisOf("transpose", x.shape, dim0), axisOf("transpose", x.shape, dim1)];
  const swap = (values: readonly number[]): number[] =>
    values.with(i, values[j]).with(j, values[i]);
  const result = x.asStrided(swap(x.shape), swap(x.stride));
  return differentiable(result, [x], (g) => [transpose(g, i, j)]);
}

/** Broadcasts to `shape`, in which -1 keeps a length as it is. */
export function expand(x: Tensor, shape: Shape): Tensor {
  const lengths = shape.map((n, axis) => (n === -1 ? (x.shape.at(axis - shape.length) ?? n) : n));
  const target = checkShape("expand", lengths);
  if (!sameShape(broadcastShapes("expand", x.shape, target), target)) {
    throw shapeError("expand", x.shape, shape, "do not broadcast to the second");
  }
  const result = x.asStrided(target, broadcastStrides(x.shape, x.stride, target));
  return differentiable(result, [x], (g) => [g]);
}

export function unsqueeze(x: Tensor, dim: number): Tensor {
  const axis = axisOf("unsqueeze", [...x.shape, 1], dim);
  const result = x.asStrided(x.shape.toSpliced(axis, 0, 1), x.stride.toSpliced(axis, 0, 0));
  return differentiable(result, [x], (g) => [squeeze(g, axis)]);
}

/** Drops `dim` if its length is 1. */
export function squeeze(x: Tensor, dim: number): Tensor {
  const axis = axisOf("squeeze", x.shape, dim);
  if (x.shape[axis] !== 1) return x;
  const result = x.asStrided(x.shape.toSpliced(axis, 1), x.stride.toSpliced(axis, 1));
  return differentiable(result, [x], (g) => [unsqueeze(g, axis)]);
}

/** `length` entries along `dim`, from `start`; a negative start counts from the end. */
export function narrow(x: Tensor, dim: number, start: number, length: number): Tensor {
  const axis = axisOf("narrow", x.shape, dim);
  const first = start < 0 ? start + x.shape[axis] : start;
  const whole = Number.isInteger(first) && Number.isInteger(length);
  if (!whole || first < 0 || length < 0 || first + length > x.shape[axis]) {
    throw new RangeError(`narrow: dim ${dim} of [${x.shape}] has no ${length} entries at ${start}`);
  }
  const offset = x.offset + first * x.stride[axis];
  return differentiable(x.asStrided(x.shape.with(axis, length), x.stride, offset), [x], (g) => {
    const padded = fill(x.shape, 0);
    mapInto(narrow(padded, axis, first, length), IDENTITY, [g]);
    return [padded];
  });
}

export function select(x: Tensor, dim: number, index: number): Tensor {
  return squeeze(narrow(x, dim, index, 1), dim);
}

export function cat(parts: readonly Tensor[], dim = 0): Tensor {
  if (parts.length === 0) throw new RangeError("cat: there is nothing to join");
  const { shape } = parts[0];
  const axis = axisOf("cat", shape, dim);
  const starts = [0];
  for (const [i, part] of parts.entries()) {
    if (!sameShape(part.shape, shape.with(axis, part.shape[axis]))) {
      throw shapeError("cat", shape, part.shape, `differ outside dim ${dim}`);
    }
    starts.push(starts[i] + part.shape[axis]);
  }
  const pieces = (whole: Tensor): Tensor[] =>
    starts.slice(1).map((end, i) => narrow(whole, axis, starts[i], end - starts[i]));
  const result = empty(shape.with(axis, starts[parts.length]));
  for (const [i, piece] of pieces(result).entries()) mapInto(piece, IDENTITY, [parts[i]]);
  return differentiable(result, [...parts], pieces);
}

export function stack(parts: readonly Tensor[], dim = 0): Tensor {
  const raised = parts.map((part) => unsqueeze(part, dim));
  return cat(raised, dim);
}
