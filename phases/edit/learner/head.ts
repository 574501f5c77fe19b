/** Everything after the first layer: GELU, LayerNorm, Linear, GELU, Dropout, Linear. */
import { layerNorm, linear, ones, type Tensor, tensor, zeros } from "../../../engine/mod.ts";
import { HIDDEN, type Initial } from "./initial.ts";

export function headWeights(initial: Initial, outputs: number) {
  return {
    normWeight: ones([HIDDEN]),
    normBias: zeros([HIDDEN]),
    hiddenWeight: tensor(initial.matrix("hidden", HIDDEN), [HIDDEN, HIDDEN]),
    hiddenBias: zeros([HIDDEN]),
    outputWeight: tensor(initial.matrix("output", outputs), [outputs, HIDDEN]),
    outputBias: zeros([outputs]),
  };
}

/** From the first layer's output [rows, HIDDEN] to logits [rows, outputs]. */
export function head(
  first: Tensor,
  weights: ReturnType<typeof headWeights>,
  drop = (x: Tensor) => x,
): Tensor {
  const normal = layerNorm(first.gelu(), { weight: weights.normWeight, bias: weights.normBias });
  const second = linear(normal, weights.hiddenWeight, weights.hiddenBias).gelu();
  return linear(drop(second), weights.outputWeight, weights.outputBias);
}
