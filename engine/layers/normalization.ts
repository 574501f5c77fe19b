/** Layers that bring their input to a standard size, and then scale it by learned weights. */

import { noGrad } from "../grad-mode.ts";
import { scope } from "../memory.ts";
import { ones, zeros } from "../ops/create.ts";
import { copy_ } from "../ops/inplace.ts";
import {
  add,
  div,
  groupNorm,
  layerNorm,
  mean,
  mul,
  reshape,
  rmsNorm,
  rsqrt,
  square,
  sub,
} from "../ops/mod.ts";
import { checkAtLeastZero, checkNumber, withDefaults } from "../plumbing/options.ts";
import { shapeError } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { Module } from "./module.ts";

/** What the layers here share. */
export interface NormOptions {
  /** Added to the variance. The default is 1e-5. */
  eps?: number;
  /** Whether it learns a bias beside its weight. The default is true. */
  bias?: boolean;
}

const DEFAULTS = { eps: 1e-5, bias: true };

abstract class Norm extends Module {
  /** One factor for each feature or channel. It is undefined if the layer was made without. */
  declare readonly weight: Tensor;
  /** One term for each feature or channel. It is undefined if the layer was made without. */
  declare readonly bias: Tensor;

  constructor(
    layer: string,
    protected readonly width: number,
    /** Added to the variance. */
    readonly eps: number,
    hasWeight: boolean,
    hasBias: boolean,
  ) {
    super();
    if (typeof width !== "number") {
      throw new TypeError(`${layer} works on one dim alone: give its length, as a number`);
    }
    checkAtLeastZero(layer, { eps });
    if (hasWeight) this.weight = ones([width]).requiresGrad_();
    if (hasWeight && hasBias) this.bias = zeros([width]).requiresGrad_();
  }

  protected checkInput(layer: string, x: Tensor, dim: 1 | -1): void {
    if (x.shape.at(dim) === this.width) return;
    const form = dim === 1 ? "[batch, channels, ...] and [channels]" : "[..., width] and [width]";
    throw shapeError(layer, x.shape, [this.width], `are not ${form}`);
  }
}

/**
 * `layerNorm` with a learned weight and bias, unless `elementwiseAffine`, true by default, is
 * false.
 *
 * @example
 * new LayerNorm(2).forward(tensor([1, 7])); // [-1, 1]
 */
export class LayerNorm extends Norm {
  constructor(width: number, options: NormOptions & { elementwiseAffine?: boolean } = {}) {
    const given = withDefaults("LayerNorm", options, { ...DEFAULTS, elementwiseAffine: true });
    super("LayerNorm", width, given.eps, given.elementwiseAffine, given.bias);
  }

  /** Works on the last dim of [..., width]. */
  forward(x: Tensor): Tensor {
    this.checkInput("LayerNorm", x, -1);
    return layerNorm(x, { weight: this.weight, bias: this.bias, eps: this.eps });
  }
}

/**
 * `rmsNorm` with a learned weight, unless `elementwiseAffine`, true by default, is false. The
 * default `eps` is float32's precision.
 *
 * @example
 * new RMSNorm(2).forward(tensor([1, 7])); // [0.2, 1.4]
 */
export class RMSNorm extends Norm {
  constructor(width: number, options: { eps?: number; elementwiseAffine?: boolean } = {}) {
    const given = withDefaults("RMSNorm", options, { eps: 1.1920929e-7, elementwiseAffine: true });
    super("RMSNorm", width, given.eps, given.elementwiseAffine, false);
  }

  /** Works on the last dim of [..., width]. */
  forward(x: Tensor): Tensor {
    this.checkInput("RMSNorm", x, -1);
    return rmsNorm(x, { weight: this.weight, eps: this.eps });
  }
}

/**
 * `groupNorm` with a learned weight and bias, unless `affine`, true by default, is false.
 *
 * @example
 * new GroupNorm(2, 4).forward(tensor([[1, 7, 20, 10]])); // [[-1, 1, 1, -1]]
 */
export class GroupNorm extends Norm {
  constructor(
    /** How many runs of channels are standardised apart. */
    readonly groups: number,
    channels: number,
    options: NormOptions & { affine?: boolean } = {},
  ) {
    const given = withDefaults("GroupNorm", options, { ...DEFAULTS, affine: true });
    if (channels % groups !== 0) {
      throw new RangeError(`GroupNorm: ${channels} channels do not make ${groups} groups`);
    }
    super("GroupNorm", channels, given.eps, given.affine, given.bias);
  }

  /** Takes [batch, channels, ...]. */
  forward(x: Tensor): Tensor {
    this.checkInput("GroupNorm", x, 1);
    return groupNorm(x, this.groups, { weight: this.weight, bias: this.bias, eps: this.eps });
  }
}

/** For `BatchNorm`. */
export interface BatchNormOptions extends NormOptions {
  /**
   * How far a batch moves the running figures; with null, all count equally. The default is 0.1.
   */
  momentum?: number | null;
  /** Whether it learns a weight and a bias. The default is true. */
  affine?: boolean;
  /** Whether it keeps running figures, or always uses the batch's own. The default is true. */
  trackRunningStats?: boolean;
}

/**
 * Standardises each channel over the batch. It stands for PyTorch's BatchNorm1d, 2d and 3d.
 *
 * @example
 * const layer = new BatchNorm(1);
 * layer.forward(tensor([[1], [7]])); // [[-1], [1]]
 * layer.runningMean; // [0.4]
 */
export class BatchNorm extends Norm {
  /** Follows the batches in training, and stands in for them after `eval()`, if it is tracked. */
  declare readonly runningMean: Tensor;
  /** The same for the variance. */
  declare readonly runningVar: Tensor;
  /** How many batches those two have followed. */
  declare readonly numBatchesTracked: Tensor;
  /** How far each batch moves the running figures. */
  readonly momentum: number | null;

  constructor(channels: number, options: BatchNormOptions = {}) {
    const defaults = { ...DEFAULTS, momentum: 0.1, affine: true, trackRunningStats: true };
    const given = withDefaults("BatchNorm", options, defaults);
    checkNumber("BatchNorm", "momentum", given.momentum, { least: 0, most: 1 });
    super("BatchNorm", channels, given.eps, given.affine, given.bias);
    this.momentum = options.momentum === null ? null : given.momentum;
    if (!given.trackRunningStats) return;
    this.runningMean = zeros([channels]);
    this.runningVar = ones([channels]);
    this.numBatchesTracked = zeros([]);
  }

  /** Takes [batch, channels, ...]. */
  forward(x: Tensor): Tensor {
    this.checkInput("BatchNorm", x, 1);
    const count = x.numel() / this.width;
    const usesBatch = this.training || !this.runningMean;
    if (usesBatch && count < 2) {
      throw new RangeError("BatchNorm: training needs two values a channel; call eval()");
    }
    const others = [...x.shape.keys()].filter((axis) => axis !== 1);
    const alongChannels = x.shape.map((length, axis) => (axis === 1 ? length : 1));

    const centre = usesBatch ? mean(x, others) : this.runningMean;
    const centred = sub(x, reshape(centre, alongChannels));
    const variance = usesBatch ? mean(square(centred), others) : this.runningVar;
    if (this.training && this.runningMean) this.#follow(centre, variance, count);
    const scale = mul(rsqrt(add(variance, this.eps)), this.weight ?? 1);
    const y = mul(centred, reshape(scale, alongChannels));
    return this.bias ? add(y, reshape(this.bias, alongChannels)) : y;
  }

  #follow(centre: Tensor, variance: Tensor, count: number): void {
    using _mode = noGrad();
    using _ = scope();
    const batches = copy_(this.numBatchesTracked, add(this.numBatchesTracked, 1));
    const share = this.momentum ?? div(1, batches);
    const move = (running: Tensor, seen: Tensor): Tensor =>
      copy_(running, add(running, mul(sub(seen, running), share)));
    move(this.runningMean, centre);
    move(this.runningVar, mul(variance, count / (count - 1)));
  }
}
