/** Layers without weights: each is one op, in a form that `Sequential` can hold. */

import type { Generator } from "../numbers/random.ts";
import { dropout, flatten, type GeluOptions, gelu, relu, tanh } from "../ops/mod.ts";
import { checkNumber, withDefaults } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import type { Tensor } from "../tensor.ts";
import { Module } from "./module.ts";

/**
 * `relu` as a layer.
 *
 * @example
 * new ReLU().forward(tensor([-1, 2])); // [0, 2]
 */
export class ReLU extends Module {
  constructor(...extra: []) {
    super();
    refuseExtra("ReLU", extra, "it has no options, and never works in place");
  }

  /** max(x, 0). */
  forward(x: Tensor): Tensor {
    return relu(x);
  }
}

/**
 * `gelu` as a layer.
 *
 * @example
 * new GELU().forward(tensor([-1, 1])); // [-0.159, 0.841]
 */
export class GELU extends Module {
  readonly #options: GeluOptions;

  constructor(options: GeluOptions = {}) {
    super();
    this.#options = withDefaults("GELU", options, { approximate: "none" as const });
  }

  /** x·Φ(x). */
  forward(x: Tensor): Tensor {
    return gelu(x, this.#options);
  }
}

/**
 * `tanh` as a layer.
 *
 * @example
 * new Tanh().forward(tensor([0, 1])); // [0, 0.762]
 */
export class Tanh extends Module {
  /** Squeezes each value in between -1 and 1. */
  forward(x: Tensor): Tensor {
    return tanh(x);
  }
}

/**
 * `flatten` as a layer, which by default keeps the batch dim.
 *
 * @example
 * new Flatten().forward(ones([2, 3, 4])).shape; // [2, 12]
 */
export class Flatten extends Module {
  constructor(
    /** The first dim to join. */
    readonly startDim = 1,
    /** The last dim to join. */
    readonly endDim = -1,
  ) {
    super();
  }

  /** [batch, ...] to [batch, features]. */
  forward(x: Tensor): Tensor {
    return flatten(x, this.startDim, this.endDim);
  }
}

/**
 * `dropout` as a layer.
 *
 * @example
 * const layer = new Dropout(0.5, new Generator(1));
 * layer.forward(ones([100])).amax(); // 2
 * layer.eval().forward(ones([2])); // [1, 1]
 */
export class Dropout extends Module {
  constructor(
    /** The chance that an element is dropped. */
    readonly p: number,
    /** Draws the masks. */
    readonly generator: Generator,
    ...extra: []
  ) {
    super();
    refuseExtra("Dropout", extra, "it has no options, and never works in place");
    checkNumber("Dropout", "p", p, { least: 0, most: 1 });
  }

  /** After `eval()`, it drops nothing. */
  forward(x: Tensor): Tensor {
    return this.training ? dropout(x, this.p, this.generator) : x;
  }
}
