/** A layer's first weights, drawn as PyTorch draws them but from a generator that you pass. */
import { rand } from "../create.ts";
import { mul, sub } from "../ops/mod.ts";
import type { Generator } from "../random.ts";
import type { Shape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { tidy } from "../tidy.ts";

/** A parameter that is uniform between -bound and bound. */
export function uniform(shape: Shape, bound: number, generator: Generator): Tensor {
  return tidy(() => sub(mul(rand(shape, generator), 2 * bound), bound)).requiresGrad_();
}
