/** Layers one after another. */

import type { Tensor } from "../tensor.ts";
import { Module } from "./module.ts";

/** A module that takes one tensor to another. */
export type Layer = Module & { forward(x: Tensor): Tensor };

/**
 * Hands each layer's result to the next.
 *
 * @example
 * const model = new Sequential(new Linear(3, 2, new Generator(1)), new ReLU());
 * model.forward(ones([5, 3])).shape; // [5, 2]
 */
export class Sequential extends Module {
  /** Layers are numbered fields, which gives PyTorch's keys: `0.weight`, `2.bias`. */
  [position: number]: Layer;

  constructor(...layers: Layer[]) {
    super();
    if (!layers.every((layer) => typeof layer?.forward === "function")) {
      throw new TypeError(
        "Sequential takes layers one by one, as in new Sequential(a, new ReLU())",
      );
    }
    Object.assign(this, layers);
  }

  /** The last layer's result. */
  forward(x: Tensor): Tensor {
    let value = x;
    for (let position = 0; this[position]; position++) value = this[position].forward(value);
    return value;
  }
}
