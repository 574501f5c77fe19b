/** From JavaScript values to tensors. */

import { backend } from "../backend.ts";
import { checkGenerator, type Generator } from "../numbers/random.ts";
import { type Draw, recording } from "../plumbing/recording.ts";
import { fill } from "../primitives.ts";
import { checkShape, type Shape, sizeOf } from "../shape.ts";
import { empty, Tensor } from "../tensor.ts";

/** A number, a typed array, or arrays of them to any depth. */
export type Nested = number | ArrayLike<number> | readonly Nested[];

/** Float32 holds every whole number up to this one, so indices need no type of their own. */
export const LARGEST_INDEX = 16_777_216;

/**
 * Copies `values`: a number, a typed array or nested arrays, optionally under another shape.
 *
 * @example
 * tensor([1, 2, 3, 4], [2, 2]); // [[1, 2], [3, 4]]
 */
export function tensor(values: Nested, shape?: Shape): Tensor {
  refuseOptions("tensor", shape);
  if (values instanceof Tensor)
    throw new TypeError("tensor: to copy one, write x.detach().clone()");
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
  if (ArrayBuffer.isView(values)) floats.set(values as ArrayLike<number>);
  else visit(values, 0);
  const wholeNumbers = values instanceof Int32Array || values instanceof Uint32Array;
  if (wholeNumbers && values.some((value) => Math.abs(value) > LARGEST_INDEX)) {
    throw new RangeError(`tensor: float32 cannot hold whole numbers beyond ${LARGEST_INDEX}`);
  }
  return floats;
}

/** PyTorch takes `requires_grad` and more here, which JavaScript would drop in silence. */
function refuseOptions(op: string, extra: unknown): void {
  if (extra?.constructor !== Object) return;
  throw new TypeError(`${op} takes no options; for a gradient, write ${op}(…).requiresGrad_()`);
}

/** `make`, which refuses options after its own arguments. */
function creator<Args extends unknown[]>(
  op: string,
  make: (...args: Args) => Tensor,
): (...args: Args) => Tensor {
  return (...args) => {
    refuseOptions(op, args.at(-1));
    return make(...args);
  };
}

/** A tensor with `value` everywhere. */
export const full = creator("full", (shape: Shape, value: number) => {
  const lengths = checkShape("full", shape);
  if (value === undefined) throw new TypeError("full needs a value, as in full([2, 3], 7)");
  return fill(lengths, value);
});

/** A tensor of 0s. */
export const zeros = creator("zeros", (shape: Shape) => fill(checkShape("zeros", shape), 0));

/** A tensor of 1s. */
export const ones = creator("ones", (shape: Shape) => fill(checkShape("ones", shape), 1));

function valuesOf(shape: Shape, valueAt: (index: number) => number): Float32Array {
  const values = new Float32Array(sizeOf(shape));
  for (let index = 0; index < values.length; index++) values[index] = valueAt(index);
  return values;
}

export function tabulate(shape: Shape, valueAt: (index: number) => number): Tensor {
  return tensor(valuesOf(shape, valueAt), shape);
}

/** A tensor of what a draw takes from its generator. A compiled function draws anew at each call. */
export function drawn(shape: Shape, draw: Draw): Tensor {
  const isReplayed = Object.is(recording, backend()) && !recording?.made.has(draw.generator);
  if (!isReplayed) return tensor(draw.values(), shape);
  const result = empty(shape);
  recording?.draw(result.storage.buffer, draw);
  return result;
}

/** 0, 1, 2, … along `axis`, in a tensor that broadcasts to `shape`. */
export function indicesAlong(shape: Shape, axis: number): Tensor {
  const alongAxis = shape.map((length, each) => (each === axis ? length : 1));
  return tabulate(alongAxis, (index) => index);
}

/**
 * `arange(end)` is 0, 1, …, end - 1, and `arange(start, end, step)` stops short of `end` too.
 *
 * @example
 * arange(1, 2, 0.5); // [1, 1.5]
 */
export const arange = creator("arange", (first: number, second?: number, step: number = 1) => {
  const [start, end] = second === undefined ? [0, first] : [first, second];
  const length = Math.ceil((end - start) / step);
  if (!(length >= 0 && length < Infinity)) {
    throw new RangeError(`arange: steps of ${step} do not lead from ${start} to ${end}`);
  }
  return tabulate([length + 0], (index) => start + index * step);
});

/** Uniform on [0, 1), in steps of 2⁻²⁴ so that rounding to float32 never reaches 1. */
export const rand = creator("rand", (shape: Shape, generator: Generator) => {
  const [lengths, random] = [checkShape("rand", shape), checkGenerator("rand", generator)];
  const values = (): Float32Array => {
    // A loop of its own is quicker than one that calls many functions, as `valuesOf` does.
    const draws = new Float32Array(sizeOf(lengths));
    for (let i = 0; i < draws.length; i++) draws[i] = random.integer(LARGEST_INDEX) / LARGEST_INDEX;
    return draws;
  };
  return drawn(lengths, { generator: random, law: "uniform", values });
});

/** Normal, with mean 0 and standard deviation 1. */
export const randn = creator("randn", (shape: Shape, generator: Generator) => {
  const [lengths, random] = [checkShape("randn", shape), checkGenerator("randn", generator)];
  const values = (): Float32Array => valuesOf(lengths, () => random.normal());
  return drawn(lengths, { generator: random, law: "normal", values });
});
