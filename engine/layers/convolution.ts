/** Layers for images [batch, channels, height, width]. */

import { checkGenerator, type Generator } from "../numbers/random.ts";
import { CONV_DEFAULTS, type ConvOptions, checkPaddingMode, conv2d } from "../ops/convolution.ts";
import {
  AVG_POOL_DEFAULTS,
  type AvgPoolOptions,
  avgPool2d,
  MAX_POOL_DEFAULTS,
  type MaxPoolOptions,
  maxPool2d,
} from "../ops/pooling.ts";
import {
  type ConvTransposeOptions,
  convTranspose2d,
  TRANSPOSED_DEFAULTS,
} from "../ops/transposed-convolution.ts";
import { type Pair, pairOf } from "../ops/windows.ts";
import { withDefaults } from "../plumbing/options.ts";
import { sizeOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { uniform } from "./initial.ts";
import { Module } from "./module.ts";

function checkGroups(layer: string, inputs: number, outputs: number, groups: number): void {
  if (inputs % groups === 0 && outputs % groups === 0) return;
  throw new RangeError(`${layer}: ${inputs} and ${outputs} channels do not make ${groups} groups`);
}

/**
 * `conv2d` with learned filters and, by default, a bias.
 *
 * @example
 * const layer = new Conv2d(3, 8, 3, new Generator(1), { padding: "same" });
 * layer.forward(ones([1, 3, 5, 5])).shape; // [1, 8, 5, 5]
 */
export class Conv2d extends Module {
  /** [outputs, inputs / groups, height, width] */
  readonly weight: Tensor;
  /** [outputs], unless it was made with `{ bias: false }`. */
  readonly bias: Tensor | undefined;
  readonly #sliding: ConvOptions;

  constructor(
    inputs: number,
    outputs: number,
    kernelSize: Pair,
    generator: Generator,
    options: ConvOptions & { bias?: boolean } = {},
  ) {
    super();
    checkGenerator("Conv2d", generator);
    const { bias, ...sliding } = withDefaults("Conv2d", options, { ...CONV_DEFAULTS, bias: true });
    const { groups } = sliding;
    checkGroups("Conv2d", inputs, outputs, groups);
    checkPaddingMode("Conv2d", sliding.paddingMode);
    const filter = [inputs / groups, ...pairOf("Conv2d", "the size", kernelSize)];
    const bound = 1 / Math.sqrt(sizeOf(filter));
    this.weight = uniform([outputs, ...filter], bound, generator);
    this.bias = bias ? uniform([outputs], bound, generator) : undefined;
    this.#sliding = sliding;
  }

  /** [batch, inputs, height, width] to [batch, outputs, height, width]. */
  forward(x: Tensor): Tensor {
    return conv2d(x, this.weight, this.bias, this.#sliding);
  }
}

/**
 * `convTranspose2d` with learned filters and, by default, a bias.
 *
 * @example
 * const layer = new ConvTranspose2d(8, 3, 2, new Generator(1), { stride: 2 });
 * layer.forward(ones([1, 8, 5, 5])).shape; // [1, 3, 10, 10]
 */
export class ConvTranspose2d extends Module {
  /** [inputs, outputs / groups, height, width] */
  readonly weight: Tensor;
  /** [outputs], unless it was made with `{ bias: false }`. */
  readonly bias: Tensor | undefined;
  readonly #sliding: ConvTransposeOptions;

  constructor(
    inputs: number,
    outputs: number,
    kernelSize: Pair,
    generator: Generator,
    options: ConvTransposeOptions & { bias?: boolean } = {},
  ) {
    super();
    const layer = "ConvTranspose2d";
    checkGenerator(layer, generator);
    const { bias, ...sliding } = withDefaults(layer, options, {
      ...TRANSPOSED_DEFAULTS,
      bias: true,
    });
    checkGroups(layer, inputs, outputs, sliding.groups);
    const filter = [outputs / sliding.groups, ...pairOf(layer, "the size", kernelSize)];
    const bound = 1 / Math.sqrt(sizeOf(filter));
    this.weight = uniform([inputs, ...filter], bound, generator);
    this.bias = bias ? uniform([outputs], bound, generator) : undefined;
    this.#sliding = sliding;
  }

  /** [batch, inputs, height, width] to [batch, outputs, height, width], with more pixels. */
  forward(x: Tensor): Tensor {
    return convTranspose2d(x, this.weight, this.bias, this.#sliding);
  }
}

/**
 * `maxPool2d` as a layer.
 *
 * @example
 * new MaxPool2d(2).forward(tensor([[1, 2], [3, 4]])); // [[4]]
 */
export class MaxPool2d extends Module {
  /** How the window slides. */
  readonly options: MaxPoolOptions;

  constructor(
    /** The window's size. */
    readonly kernelSize: Pair,
    options: MaxPoolOptions = {},
  ) {
    super();
    this.options = withDefaults("MaxPool2d", options, MAX_POOL_DEFAULTS);
  }

  /** The largest value in each window. */
  forward(x: Tensor): Tensor {
    return maxPool2d(x, this.kernelSize, this.options);
  }
}

/**
 * `avgPool2d` as a layer.
 *
 * @example
 * new AvgPool2d(2).forward(tensor([[1, 2], [3, 4]])); // [[2.5]]
 */
export class AvgPool2d extends Module {
  /** How the window slides. */
  readonly options: AvgPoolOptions;

  constructor(
    /** The window's size. */
    readonly kernelSize: Pair,
    options: AvgPoolOptions = {},
  ) {
    super();
    this.options = withDefaults("AvgPool2d", options, AVG_POOL_DEFAULTS);
  }

  /** The mean of each window. */
  forward(x: Tensor): Tensor {
    return avgPool2d(x, this.kernelSize, this.options);
  }
}
