/** Layers that are one matrix. */

import { scope } from "../memory.ts";
import { checkGenerator, Generator } from "../numbers/random.ts";
import { randn } from "../ops/create.ts";
import { type EmbeddingOptions, paddingRow } from "../ops/indexing.ts";
import { copy_ } from "../ops/inplace.ts";
import { embedding, type Indices, linear, select } from "../ops/mod.ts";
import { withDefaults } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { sameShape, shapeError } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { uniform } from "./initial.ts";
import { Module } from "./module.ts";

/** For a layer of size 0, which draws nothing, and whose tensors are then replaced. */
const UNUSED = new Generator(0);

/**
 * x·weightᵀ + bias. By default it has a bias.
 *
 * @example
 * new Linear(3, 2, new Generator(1)).forward(ones([5, 3])).shape; // [5, 2]
 */
export class Linear extends Module {
  /** [outputs, inputs] */
  readonly weight: Tensor;
  /** [outputs], unless it was made with `{ bias: false }`. */
  readonly bias: Tensor | undefined;

  constructor(
    inputs: number,
    outputs: number,
    generator: Generator,
    options: { bias?: boolean } = {},
  ) {
    super();
    checkGenerator("Linear", generator);
    const { bias } = withDefaults("Linear", options, { bias: true });
    const bound = 1 / Math.sqrt(inputs);
    this.weight = uniform([outputs, inputs], bound, generator);
    this.bias = bias ? uniform([outputs], bound, generator) : undefined;
  }

  /** A layer around these very tensors, which keep their `requiresGrad`. */
  static from(weight: Tensor, bias?: Tensor): Linear {
    if (weight.ndim !== 2 || (bias && !sameShape(bias.shape, [weight.shape[0]]))) {
      throw shapeError("Linear", weight.shape, bias?.shape ?? [], "are not [out, in] and [out]");
    }
    return Object.assign(new Linear(0, 0, UNUSED, { bias: false }), { weight, bias });
  }

  /** [..., inputs] to [..., outputs]. */
  forward(x: Tensor): Tensor {
    return linear(x, this.weight, this.bias);
  }
}

/**
 * A table with a learned row for each id.
 *
 * @example
 * new Embedding(10, 4, new Generator(1)).forward([7, 0, 7]).shape; // [3, 4]
 */
export class Embedding extends Module {
  /** [count, width] */
  readonly weight: Tensor;
  /** The id whose row starts as zeros and gets no gradient, if there is one. */
  readonly paddingIdx: number | undefined;

  constructor(count: number, width: number, generator: Generator, options: EmbeddingOptions = {}) {
    super();
    const row = paddingRow("Embedding", count, options);
    const weight = randn([count, width], checkGenerator("Embedding", generator));
    if (row !== undefined) scope(() => copy_(select(weight, 0, row), 0));
    this.weight = weight.requiresGrad_();
    this.paddingIdx = row;
  }

  /**
   * A layer around this very tensor, which keeps its `requiresGrad`: to freeze it, give
   * `weight.detach()`.
   */
  static from(weight: Tensor, ...extra: []): Embedding {
    refuseExtra("Embedding.from", extra, "to freeze the rows, give weight.detach()");
    return Object.assign(new Embedding(0, 0, UNUSED), { weight });
  }

  /** Ids [...] to rows [..., width]. */
  forward(ids: Indices): Tensor {
    return embedding(ids, this.weight, { paddingIdx: this.paddingIdx });
  }
}
