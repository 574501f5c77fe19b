/** Layers for images [batch, channels, height, width]. */

import { checkGenerator, type Generator } from "../numbers/random.ts";
import { CONV_DEFAULTS, type ConvOptions, conv2d } from "../ops/convolution.ts";
import { avgPool2d, maxPool2d, type PoolOptions } from "../ops/pooling.ts";
import { type Pair, pairOf } from "../ops/windows.ts";
import { withDefaults } from "../plumbing/options.ts";
import { sizeOf } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { uniform } from "./initial.ts";
import { Module } from "./module.ts";

/** `conv2d` with learned filters. */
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
    if (inputs % groups !== 0 || outputs % groups !== 0) {
      throw new RangeError(
        `Conv2d: ${inputs} and ${outputs} channels do not make ${groups} groups`,
      );
    }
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

abstract class Pool extends Module {
  constructor(
    /** The window's size. */
    readonly kernelSize: Pair,
    /** How it slides. */
    readonly options: PoolOptions = {},
  ) {
    super();
  }
}

/** `maxPool2d` as a layer. */
export class MaxPool2d extends Pool {
  /** The largest value in each window. */
  forward(x: Tensor): Tensor {
    return maxPool2d(x, this.kernelSize, this.options);
  }
}

/** `avgPool2d` as a layer. */
export class AvgPool2d extends Pool {
  /** The mean of each window. */
  forward(x: Tensor): Tensor {
    return avgPool2d(x, this.kernelSize, this.options);
  }
}
