/** From tensors to JavaScript values. A device may still be at work, so each is a promise. */
import { IDENTITY } from "../formula.ts";
import { releasedError, scope } from "../memory.ts";
import { refuseToRecord } from "../plumbing/recording.ts";
import { map } from "../primitives.ts";
import { type Shape, sizeOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";

/** A number, or arrays of them to any depth. */
export type NestedList = number | NestedList[];

/** A row-major copy of the values as they are at the time of the call. */
export function data(x: Tensor): Promise<Float32Array> {
  refuseToRecord("read"); // At once: a rejected promise might go unheard.
  return read(x);
}

async function read(x: Tensor): Promise<Float32Array> {
  if (x.released) throw releasedError();
  if (x.numel() === 0) return new Float32Array();
  using _ = scope();
  const { storage, offset } = x.isContiguous() ? x : map(IDENTITY, [x]);
  return storage.backend.read(storage.buffer, offset, x.numel());
}

/** The one value in `x`. */
export function item(x: Tensor): Promise<number> {
  if (x.numel() === 1) return data(x).then(([value]) => value);
  return Promise.reject(new RangeError(`item: [${x.shape.join(", ")}] is not one element`));
}

/** The values as nested arrays. */
export function tolist(x: Tensor): Promise<NestedList> {
  return data(x).then((values) => nest(values, x.shape));
}

function nest(values: Float32Array, shape: Shape): NestedList {
  if (shape.length === 0) return values[0];
  const [length, ...inner] = shape;
  return Array.from({ length }, (_, i) => nest(values.subarray(i * sizeOf(inner)), inner));
}
