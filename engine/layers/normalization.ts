/** Layers that bring their input to a standard size, and then scale it by learned weights. */

import { noGrad } from "../grad-mode.ts";
import { ones, zeros } from "../ops/create.ts";
import { copy_ } from "../ops/inplace.ts";
import { add, layerNorm, mean, mul, reshape, rmsNorm, rsqrt, square, sub } from "../ops/mod.ts";
import { withDefaults } from "../plumbing/options.ts";
import { shapeError } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { Module } from "./module.ts";

function initialWeight(layer: string, width: number): Tensor {
  if (typeof width === "number") return ones([width]).requiresGrad_();
  throw new TypeError(`${layer} works on the last dim alone: give its length, as a number`);
}

/** `layerNorm` with a learned weight and bias. */
export class LayerNorm extends Module {
  /** [width] */
  readonly weight: Tensor;
  /** [width] */
  readonly bias: Tensor;
  /** Added to the variance: 1e-5. */
  readonly eps: number;

  constructor(width: number, options: { eps?: number } = {}) {
    super();
    this.weight = initialWeight("LayerNorm", width);
    this.bias = zeros([width]).requiresGrad_();
    this.eps = withDefaults("LayerNorm", options, { eps: 1e-5 }).eps;
  }

  /** Works on the last dim of [..., width]. */
  forward(x: Tensor): Tensor {
    return layerNorm(x, { weight: this.weight, bias: this.bias, eps: this.eps });
  }
}

/** `rmsNorm` with a learned weight. */
export class RMSNorm extends Module {
  /** [width] */
  readonly weight: Tensor;
  /** Added to the mean square: by default, float32's precision. */
  readonly eps: number;

  constructor(width: number, options: { eps?: number } = {}) {
    super();
    this.weight = initialWeight("RMSNorm", width);
    this.eps = withDefaults("RMSNorm", options, { eps: 1.1920929e-7 }).eps;
  }

  /** Works on the last dim of [..., width]. */
  forward(x: Tensor): Tensor {
    if (x.shape.at(-1) !== this.weight.numel()) {
      throw shapeError("RMSNorm", x.shape, this.weight.shape, "are not [..., width] and [width]");
    }
    return mul(rmsNorm(x, { eps: this.eps }), this.weight);
  }
}

/** Standardises each channel over the batch. It stands for PyTorch's BatchNorm1d, 2d and 3d. */
export class BatchNorm extends Module {
  /** [channels] */
  readonly weight: Tensor;
  /** [channels] */
  readonly bias: Tensor;
  /** Follows the batches in training, and stands in for them after `eval()`. */
  readonly runningMean: Tensor;
  /** The same for the variance. */
  readonly runningVar: Tensor;
  /** Added to the variance: 1e-5. */
  readonly eps: number;
  /** How far each batch moves the running figures: 0.1. */
  readonly momentum: number;

  constructor(channels: number, options: { eps?: number; momentum?: number } = {}) {
    super();
    const { eps, momentum } = withDefaults("BatchNorm", options, { eps: 1e-5, momentum: 0.1 });
    this.weight = ones([channels]).requiresGrad_();
    this.bias = zeros([channels]).requiresGrad_();
    this.runningMean = zeros([channels]);
    this.runningVar = ones([channels]);
    this.eps = eps;
    this.momentum = momentum;
  }

  /** Takes [batch, channels, ...]. */
  forward(x: Tensor): Tensor {
    const channels = this.weight.numel();
    if (x.shape[1] !== channels) {
      throw shapeError(
        "BatchNorm",
        x.shape,
        [channels],
        "are not [batch, channels, ...] and [channels]",
      );
    }
    const others = [...x.shape.keys()].filter((axis) => axis !== 1);
    const perChannel = (values: Tensor): Tensor =>
      reshape(
        values,
        x.shape.map((length, axis) => (axis === 1 ? length : 1)),
      );

    const centre = this.training ? mean(x, others) : this.runningMean;
    const centred = sub(x, perChannel(centre));
    const variance = this.training ? mean(square(centred), others) : this.runningVar;
    if (this.training) this.#follow(centre, variance, x.numel() / channels);
    const scale = mul(rsqrt(add(variance, this.eps)), this.weight);
    return add(mul(centred, perChannel(scale)), perChannel(this.bias));
  }

  #follow(centre: Tensor, variance: Tensor, count: number): void {
    if (count < 2)
      throw new RangeError("BatchNorm: training needs two values a channel; call eval()");
    using _ = noGrad();
    const move = (running: Tensor, seen: Tensor): Tensor =>
      copy_(running, add(running, mul(sub(seen, running), this.momentum)));
    move(this.runningMean, centre);
    move(this.runningVar, mul(variance, count / (count - 1)));
  }
}
