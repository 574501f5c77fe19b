/** To and from the arrays of the `ndarray` packages. Both directions copy. */
import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import { tensor } from "../ops/create.ts";
import { data } from "../ops/read.ts";
import type { Tensor } from "../tensor.ts";

/** The values of `x` as a row-major float32 ndarray. */
export async function toNdarray(x: Tensor): Promise<NdArray<Float32Array>> {
  return ndarray(await data(x), [...x.shape]);
}

/** A tensor with the shape and values of `array`, whatever its type and strides. */
export function fromNdarray(array: NdArray): Tensor {
  // These two keep their type, so that `tensor` can refuse a whole number that would be rounded.
  const Values = { int32: Int32Array, uint32: Uint32Array }[array.dtype as string] ?? Float32Array;
  if (array.dimension === 0) return tensor(Values.from([array.get()]), []);
  const values = new Values(array.size);
  ops.assign(ndarray(values, array.shape), array);
  return tensor(values, array.shape);
}
