/** Attention with several heads, and the projections around it. */

import { checkGenerator, type Generator } from "../numbers/random.ts";
import { zeros } from "../ops/create.ts";
import {
  type AttentionOptions,
  flatten,
  linear,
  reshape,
  scaledDotProductAttention,
  split,
  transpose,
} from "../ops/mod.ts";
import { withDefaults } from "../plumbing/options.ts";
import { Tensor } from "../tensor.ts";
import { uniform } from "./initial.ts";
import { Linear } from "./linear.ts";
import { Module } from "./module.ts";

/** For `MultiheadAttention`. */
export interface MultiheadAttentionOptions {
  /** Whether the projections have biases. The default is true. */
  bias?: boolean;
  /** If false, inputs are [length, batch, width]. The default is true, unlike PyTorch's. */
  batchFirst?: boolean;
}

/**
 * Attention with learned projections. It gives only the result, and not the weights.
 *
 * @example
 * const [layer, x] = [new MultiheadAttention(8, 2, new Generator(1)), ones([1, 5, 8])];
 * layer.forward(x, x, x, { isCausal: true }).shape; // [1, 5, 8]
 */
export class MultiheadAttention extends Module {
  /** The projections to queries, keys and values, as [3·width, width]. */
  readonly inProjWeight: Tensor;
  /** [3·width], unless it was made with `{ bias: false }`. */
  readonly inProjBias: Tensor | undefined;
  /** Mixes the heads' results. */
  readonly outProj: Linear;
  readonly #lengthDim: number;

  constructor(
    width: number,
    /** How many heads share the width. */
    readonly heads: number,
    generator: Generator,
    options: MultiheadAttentionOptions = {},
  ) {
    super();
    checkGenerator("MultiheadAttention", generator);
    if (width % heads !== 0) {
      throw new RangeError(`MultiheadAttention: ${heads} heads do not divide a width of ${width}`);
    }
    const { bias, batchFirst } = withDefaults("MultiheadAttention", options, {
      bias: true,
      batchFirst: true,
    });
    this.#lengthDim = batchFirst ? -2 : 0;
    const biasOf = (length: number): Tensor | undefined =>
      bias ? zeros([length]).requiresGrad_() : undefined;
    this.inProjWeight = uniform([3 * width, width], Math.sqrt(6 / (4 * width)), generator);
    this.inProjBias = biasOf(3 * width);
    this.outProj = Linear.from(
      uniform([width, width], 1 / Math.sqrt(width), generator),
      biasOf(width),
    );
  }

  /**
   * Each input is [..., length, width]. A mask or bias broadcasts to [..., heads, queries, keys].
   */
  forward(
    query: Tensor,
    key: Tensor = query,
    value: Tensor = key,
    options: AttentionOptions = {},
  ): Tensor {
    if (![key, value].every((x) => x instanceof Tensor)) {
      throw new TypeError(
        "MultiheadAttention: options come fourth, as in forward(x, x, x, { isCausal: true })",
      );
    }
    const width = this.inProjWeight.shape[1];
    const weights = split(this.inProjWeight, width);
    const biases = this.inProjBias ? split(this.inProjBias, width) : [];
    const swap = (x: Tensor): Tensor => transpose(x, this.#lengthDim, -2);
    const [q, k, v] = [query, key, value].map(swap).map((x, i) => {
      const projected = linear(x, weights[i], biases[i]);
      const perHead = reshape(projected, [...x.shape.slice(0, -1), this.heads, width / this.heads]);
      return transpose(perHead, -3, -2); // [..., heads, length, width / heads]
    });
    const mixed = scaledDotProductAttention(q, k, v, options);
    return swap(this.outProj.forward(flatten(transpose(mixed, -3, -2), -2)));
  }
}
