/**
 * The back end's primitives, on tensors: broadcast the operands, make room for the result
 * and deal with emptiness. Nothing here knows of gradients.
 */
import { backend, type Input, type View } from "./backend.ts";
import { type Fold, type Formula, IDENTITY, SUM } from "./formula.ts";
import { releasedError } from "./memory.ts";
import { recording } from "./plumbing/recording.ts";
import { broadcastShapes, broadcastStrides, type Shape, sameShape, sizeOf } from "./shape.ts";
import { empty, type Operand, shapeOf, type Tensor } from "./tensor.ts";

/** What the back end sees of a tensor, stretched to `shape`. */
export function viewOf(x: Tensor, shape: Shape = x.shape): View {
  if (x.released) throw releasedError();
  const buffer = x.storage.backend === backend() ? x.storage.buffer : recording?.use(x);
  if (buffer === undefined) {
    const [home, current] = [x.storage.backend.name, backend().name];
    throw new Error(`This tensor is on the ${home} back end, but ${current} is now in use`);
  }
  const stride = broadcastStrides(x.shape, x.stride, shape);
  return { buffer, shape, stride, offset: x.offset };
}

function inputsOf(formula: Formula, operands: readonly Operand[], shape: Shape): Input[] {
  if (operands.length !== formula.arity) {
    throw new TypeError(`An op of ${formula.arity} inputs was given ${operands.length}`);
  }
  return operands.map((x) => (typeof x === "number" ? x : viewOf(x, shape)));
}

export function commonShape(op: string, operands: readonly Operand[]): Shape {
  let shape: Shape = [];
  for (const operand of operands) shape = broadcastShapes(op, shape, shapeOf(op, operand));
  return shape;
}

export function mapInto(out: Tensor, formula: Formula, operands: readonly Operand[]): Tensor {
  const inputs = inputsOf(formula, operands, out.shape);
  if (out.numel() > 0) backend().map(formula, inputs, viewOf(out));
  return out;
}

export function map(formula: Formula, operands: readonly Operand[], op = "map"): Tensor {
  return mapInto(empty(commonShape(op, operands)), formula, operands);
}

export function fill(shape: Shape, value: number): Tensor {
  return mapInto(empty(shape), IDENTITY, [value]);
}

/** Folds a formula's values along `axes`, which stay in the shape with length 1. */
export function reduce(
  fold: Fold,
  formula: Formula,
  operands: readonly Operand[],
  axes: readonly number[],
): Tensor {
  const shape = commonShape("reduce", operands);
  const [axis, ...others] = axes.filter((each) => shape[each] !== 1).sort((a, b) => b - a);
  if (axis === undefined) return map(formula, operands);
  const out = empty(shape.with(axis, 1));
  if (sizeOf(shape) === 0) mapInto(out, IDENTITY, [fold.start]);
  else backend().reduce(fold, formula, inputsOf(formula, operands, shape), axis, viewOf(out));
  return others.length === 0 ? out : reduce(fold, IDENTITY, [out], others);
}

/** Sums a formula's values over the axes along which `shape` was broadcast. It has no gradient. */
export function sumTo(shape: Shape, formula: Formula, operands: readonly Operand[]): Tensor {
  const whole = commonShape("sumTo", operands);
  const added = whole.length - shape.length;
  const axes = [...whole.keys()].filter((axis) => axis < added || shape[axis - added] === 1);
  const total = reduce(SUM, formula, operands, axes);
  return sameShape(total.shape, shape) ? total : total.asStrided(shape, total.stride.slice(added));
}

/** [..., M, K] times [..., K, N]; the leading axes broadcast. */
export function product(a: Tensor, b: Tensor): Tensor {
  const batch = broadcastShapes("matmul", a.shape.slice(0, -2), b.shape.slice(0, -2));
  const [rows, depth, columns] = [a.shape[a.ndim - 2], a.shape[a.ndim - 1], b.shape[b.ndim - 1]];
  const out = empty([...batch, rows, columns]);
  if (out.numel() * depth === 0) return mapInto(out, IDENTITY, [0]);
  const [left, right] = [viewOf(a, [...batch, rows, depth]), viewOf(b, [...batch, depth, columns])];
  backend().matmul(left, right, viewOf(out));
  return out;
}

/** `source` and `index` have one shape, but for their lengths along `axis`. */
export function take(source: Tensor, axis: number, index: Tensor): Tensor {
  const out = empty(index.shape);
  if (out.numel() === 0) return out;
  if (source.numel() === 0) throw new RangeError("gather: an empty dim has no valid index");
  backend().gather(viewOf(source), axis, viewOf(index), viewOf(out));
  return out;
}

/** The reverse of `take`: adds each element of `source` to the place in `out` that it indexes. */
export function putInto(out: Tensor, axis: number, index: Tensor, source: Tensor): Tensor {
  if (index.numel() === 0) return out;
  if (out.numel() === 0) throw new RangeError("scatterAdd: an empty dim has no valid index");
  backend().scatterAdd(viewOf(source), axis, viewOf(index), viewOf(out));
  return out;
}
