/** Weights in half the memory. Decoding waits on memory, so it gets faster too. */
import { BFLOAT16_STRIDE, backend } from "../backend.ts";
import { isGradEnabled } from "../grad-mode.ts";
import { tensor } from "../ops/create.ts";
import { contiguous, reshape } from "../ops/views.ts";
import { product } from "../primitives.ts";
import { shapeError, sizeOf } from "../shape.ts";
import { needsGrad, type Tensor } from "../tensor.ts";
import { Module } from "./module.ts";

/** The upper half of a float32's bits, rounded to the nearest; a tie goes to the even one. */
function toBfloat16(bits: number): number {
  const isNan = (bits & 0x7fffffff) > 0x7f800000;
  return isNan ? 0x7fc0 : (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}

/**
 * A `Linear` with no bias whose weights are stored as bfloat16, for inference on a CPU. Sums are
 * float32, so it gives the very bits of a `Linear` whose weights have been rounded to bfloat16.
 *
 * @example
 * const weight = Bfloat16Linear.pack(Float32Array.of(1.001, 2), [1, 2]);
 * new Bfloat16Linear(weight).forward(tensor([100, 1])); // [102]
 */
export class Bfloat16Linear extends Module {
  /** `weight` is what `pack` gave. It keeps that very tensor, so workers can share it. */
  constructor(readonly weight: Tensor) {
    super();
  }

  /** Rounds `[outputs, inputs]` values, and puts them two to a float: `[outputs, inputs / 2]`. */
  static pack(values: Float32Array, [outputs, inputs]: readonly number[]): Tensor {
    if (inputs % 2 !== 0 || values.length !== outputs * inputs) {
      const cause = "are not values and their [outputs, inputs], with inputs even";
      throw shapeError("Bfloat16Linear.pack", [values.length], [outputs, inputs], cause);
    }
    const bits = new Uint32Array(values.buffer, values.byteOffset, values.length);
    const halves = new Uint16Array(bits.length);
    for (let i = 0; i < bits.length; i++) halves[i] = toBfloat16(bits[i]);
    return tensor(new Float32Array(halves.buffer), [outputs, inputs / 2]);
  }

  /** x·weightᵀ, from `[..., inputs]` to `[..., outputs]`. */
  forward(x: Tensor): Tensor {
    const [outputs, pairs] = this.weight.shape;
    if (x.shape.at(-1) !== 2 * pairs) {
      throw shapeError(
        "Bfloat16Linear",
        x.shape,
        [outputs, 2 * pairs],
        "are not [..., in] and [out, in]",
      );
    }
    if (!backend().readsHalves) {
      throw new Error(`Bfloat16Linear needs a CPU back end, and ${backend().name} is in use`);
    }
    if (isGradEnabled() && needsGrad(x)) {
      throw new Error("Bfloat16Linear has no gradient: train with Linear, or open a noGrad()");
    }
    const leading = x.shape.slice(0, -1);
    const right = contiguous(this.weight).asStrided([2 * pairs, outputs], [BFLOAT16_STRIDE, pairs]);
    return reshape(product(reshape(x, [sizeOf(leading), 2 * pairs]), right), [...leading, outputs]);
  }
}
