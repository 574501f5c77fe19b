/** Dropout: a product with a random mask, which is therefore its own gradient rule. */

import { log, log1p } from "../numbers/portable.ts";
import { checkGenerator, type Generator } from "../numbers/random.ts";
import type { Tensor } from "../tensor.ts";
import { mul } from "./arithmetic.ts";
import { drawn } from "./create.ts";

let spare = new Float32Array();

/**
 * Zeroes each element with probability `p`, and scales the rest to keep the mean, if `training`.
 *
 * @example
 * ones([100]).dropout(0.5, new Generator(1)).amax(); // 2
 */
export function dropout(x: Tensor, p: number, generator: Generator, training = true): Tensor {
  if (!(p >= 0 && p <= 1)) throw new RangeError(`dropout: ${p} is not a probability`);
  if (typeof training === "object") throw new TypeError("dropout: give training as true or false");
  if (p === 0 || !training) return x;
  checkGenerator("dropout", generator);
  const size = x.numel();
  const values = (): Float32Array => maskOf(size, p, generator);
  return mul(x, drawn(x.shape, { generator, law: `a mask that drops ${p}`, values }));
}

function maskOf(size: number, p: number, generator: Generator): Float32Array {
  if (spare.length < size) spare = new Float32Array(size);
  const mask = spare.subarray(0, size).fill(1 / (1 - p));
  // The gaps between dropped elements are geometric, so it takes one draw a drop, not an element.
  const logKeep = log1p(-p);
  const gap = (): number => Math.floor(log(1 - generator.uniform()) / logKeep);
  for (let at = gap(); at < mask.length; at += 1 + gap()) mask[at] = 0;
  return mask;
}
