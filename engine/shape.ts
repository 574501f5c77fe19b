/** Shapes and strides: the arithmetic that turns flat memory into an n-dimensional array. */
import { checkList } from "./plumbing/options.ts";

/** The length of each dim; `[]` is the shape of a single number. */
export type Shape = readonly number[];

/** How many elements to skip in memory for one step along each axis. */
export type Strides = readonly number[];

export function sizeOf(shape: Shape): number {
  let size = 1;
  for (const length of shape) size *= length;
  return size;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a.length !== b.length) return false;
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return true;
}

/** Row-major strides: [2, 3, 4] gives [12, 4, 1]. */
export function rowMajor(shape: Shape): Strides {
  const strides = shape.slice();
  for (let axis = shape.length - 1, step = 1; axis >= 0; axis--) {
    strides[axis] = step;
    step *= shape[axis];
  }
  return strides;
}

export function shapeError(op: string, a: Shape, b: Shape, cause: string): RangeError {
  return new RangeError(`${op}: shapes [${a.join(", ")}] and [${b.join(", ")}] ${cause}`);
}

/** Shapes line up at their last axis, and an axis of length 1 stretches to fit the other. */
export function broadcastShapes(op: string, a: Shape, b: Shape): Shape {
  if (b.length === 0 || sameShape(a, b)) return a;
  if (a.length === 0) return b;
  const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
  return longer.map((length, axis) => {
    const other = shorter[axis - longer.length + shorter.length] ?? 1;
    if (length === other || other === 1) return length;
    if (length === 1) return other;
    throw shapeError(op, a, b, "do not broadcast");
  });
}

/** Whether broadcasting can turn `shape` into `target`. */
export function stretchesTo(shape: Shape, target: Shape): boolean {
  const added = target.length - shape.length;
  return (
    added >= 0 && shape.every((length, axis) => length === 1 || length === target[added + axis])
  );
}

/** Stretching copies nothing: a stride of 0 reads the same element at every step. */
export function broadcastStrides(shape: Shape, strides: Strides, target: Shape): Strides {
  if (sameShape(shape, target)) return strides;
  const added = target.length - shape.length;
  return target.map((_, axis) =>
    axis < added || shape[axis - added] === 1 ? 0 : strides[axis - added],
  );
}

/** The axis that `dim` names; a negative one counts from the end. */
export function axisOf(op: string, shape: Shape, dim: number): number {
  const axis = dim < 0 ? dim + shape.length : dim;
  if (Number.isInteger(axis) && axis >= 0 && axis < shape.length) return axis;
  if (typeof dim !== "number") throw new TypeError(`${op}: give the dim as a number, by position`);
  throw new RangeError(`${op}: shape [${shape.join(", ")}] has no dim ${dim}`);
}

export function checkShape(op: string, shape: Shape): Shape {
  if (checkList(op, shape).every((length) => Number.isInteger(length) && length >= 0))
    return shape.slice();
  throw new RangeError(`${op}: [${shape.join(", ")}] is not a shape`);
}
