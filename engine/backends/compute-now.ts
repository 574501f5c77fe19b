/** A small model inside synchronous code. */
import { setBackend } from "../backend.ts";
import { noGrad } from "../grad-mode.ts";
import { scope } from "../memory.ts";
import { clone } from "../ops/views.ts";
import type { Tensor } from "../tensor.ts";
import { reference } from "./reference.ts";

/**
 * The values of what `compute` gives, at once and with the same bits whatever back end is in use. It
 * runs on `reference`, with fused arithmetic and no gradients, so it must make its own tensors.
 *
 * @example
 * computeNow(() => tensor([1, 2]).mul(3))[1]; // 6
 */
export function computeNow(compute: () => Tensor): Float32Array {
  const [before, { arithmetic }] = [setBackend(reference), reference];
  reference.arithmetic = "fused";
  try {
    using _ = scope();
    return noGrad(() => clone(compute())).storage.buffer as Float32Array;
  } finally {
    reference.arithmetic = arithmetic;
    setBackend(before);
  }
}
