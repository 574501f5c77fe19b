/** A layer's first weights, drawn as PyTorch draws them but from a generator that you pass. */

import type { Generator } from "../numbers/random.ts";
import { rand } from "../ops/create.ts";
import { mul, sub } from "../ops/mod.ts";
import { tidy } from "../plumbing/tidy.ts";
import type { Shape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";

/** A parameter that is uniform between -bound and bound. */
export function uniform(shape: Shape, bound: number, generator: Generator): Tensor {
  return tidy(() => sub(mul(rand(shape, generator), 2 * bound), bound)).requiresGrad_();
}
