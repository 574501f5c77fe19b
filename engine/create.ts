/** From JavaScript values to tensors. */
import { fill } from "./primitives.ts";
import type { Generator } from "./random.ts";
import { checkShape, type Shape, sizeOf } from "./shape.ts";
import { empty, type Tensor } from "./tensor.ts";

export type Nested = number | ArrayLike<number> | readonly Nested[];

/** Float32 holds every whole number up to this one, so indices need no type of their own. */
export const LARGEST_INDEX = 16_777_216;

/** Copies `values`: a number, a typed array or nested arrays, optionally under another shape. */
export function tensor(values: Nested, shape?: Shape): Tensor {
  const nesting = nestingOf(values);
  const actual = shape ? checkShape("tensor", shape) : nesting;
  if (sizeOf(actual) !== sizeOf(nesting)) {
    throw new RangeError(`tensor: ${sizeOf(nesting)} values do not fill [${actual.join(", ")}]`);
  }
  const floats = values instanceof Float32Array ? values : flatten(values, nesting);
  const result = empty(actual);
  result.storage.backend.write(result.storage.buffer, floats);
  return result;
}

function nestingOf(values: Nested): Shape {
  if (typeof values === "number") return [];
  if (typeof values !== "object") throw new TypeError(`tensor: ${values} is not a number`);
  return values.length === 0 ? [0] : [values.length, ...nestingOf(values[0])];
}

function flatten(values: Nested, shape: Shape): Float32Array {
  const floats = new Float32Array(sizeOf(shape));
  let filled = 0;
  const visit = (item: Nested, depth: number): void => {
    if (typeof item === "number" && depth === shape.length) floats[filled++] = item;
    else if (typeof item === "object" && item.length === shape[depth]) {
      for (let i = 0; i < item.length; i++) visit(item[i], depth + 1);
    } else throw new RangeError(`tensor: the values are not a full [${shape.join(", ")}] array`);
  };
  visit(values, 0);
  const wholeNumbers = values instanceof Int32Array || values instanceof Uint32Array;
  if (wholeNumbers && values.some((value) => Math.abs(value) > LARGEST_INDEX)) {
    throw new RangeError(`tensor: float32 cannot hold whole numbers beyond ${LARGEST_INDEX}`);
  }
  return floats;
}

export function full(shape: Shape, value: number): Tensor {
  return fill(checkShape("full", shape), value);
}

export function zeros(shape: Shape): Tensor {
  return full(shape, 0);
}

export function ones(shape: Shape): Tensor {
  return full(shape, 1);
}

function tabulate(op: string, shape: Shape, valueAt: (index: number) => number): Tensor {
  const values = new Float32Array(sizeOf(checkShape(op, shape)));
  for (let index = 0; index < values.length; index++) values[index] = valueAt(index);
  return tensor(values, shape);
}

/** 0, 1, …, end - 1. */
export function arange(end: number): Tensor {
  return tabulate("arange", [end], (index) => index);
}

/** Uniform on [0, 1), in steps of 2⁻²⁴ so that rounding to float32 never reaches 1. */
export function rand(shape: Shape, generator: Generator): Tensor {
  return tabulate("rand", shape, () => generator.integer(LARGEST_INDEX) / LARGEST_INDEX);
}

export function randn(shape: Shape, generator: Generator): Tensor {
  return tabulate("randn", shape, () => generator.normal());
}
