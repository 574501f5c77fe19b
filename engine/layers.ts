/** The usual layers, initialised as PyTorch does it but from a generator that you pass. */
import { ones, rand, randn, zeros } from "./create.ts";
import { tidy } from "./memory.ts";
import { Module } from "./module.ts";
import { dropout, embedding, gelu, type Indices, layerNorm, linear, mul, sub } from "./ops/mod.ts";
import type { Generator } from "./random.ts";
import type { Shape } from "./shape.ts";
import type { Tensor } from "./tensor.ts";

export class Linear extends Module {
  /** [outputs, inputs] */
  readonly weight: Tensor;
  readonly bias: Tensor | undefined;

  constructor(inputs: number, outputs: number, generator: Generator, { bias = true } = {}) {
    super();
    const bound = 1 / Math.sqrt(inputs);
    const draw = (shape: Shape): Tensor =>
      tidy(() => sub(mul(rand(shape, generator), 2 * bound), bound)).requiresGrad_();
    this.weight = draw([outputs, inputs]);
    this.bias = bias ? draw([outputs]) : undefined;
  }

  forward(x: Tensor): Tensor {
    return linear(x, this.weight, this.bias);
  }
}

export class Embedding extends Module {
  readonly weight: Tensor;

  constructor(count: number, width: number, generator: Generator) {
    super();
    this.weight = randn([count, width], generator).requiresGrad_();
  }

  forward(ids: Indices): Tensor {
    return embedding(ids, this.weight);
  }
}

export class LayerNorm extends Module {
  readonly weight: Tensor;
  readonly bias: Tensor;
  readonly eps: number;

  constructor(width: number, { eps = 1e-5 } = {}) {
    super();
    this.weight = ones([width]).requiresGrad_();
    this.bias = zeros([width]).requiresGrad_();
    this.eps = eps;
  }

  forward(x: Tensor): Tensor {
    return layerNorm(x, this);
  }
}

export class Dropout extends Module {
  constructor(
    readonly p: number,
    readonly generator: Generator,
  ) {
    super();
  }

  forward(x: Tensor): Tensor {
    return this.training ? dropout(x, this.p, this.generator) : x;
  }
}

export class GELU extends Module {
  forward(x: Tensor): Tensor {
    return gelu(x);
  }
}

export type Layer = Module & { forward(x: Tensor): Tensor };

export class Sequential extends Module {
  /** Layers are numbered fields, which gives PyTorch's keys: `0.weight`, `2.bias`. */
  [position: number]: Layer;
  readonly #layers: readonly Layer[];

  constructor(...layers: Layer[]) {
    super();
    this.#layers = layers;
    Object.assign(this, layers);
  }

  forward(x: Tensor): Tensor {
    return this.#layers.reduce((value, layer) => layer.forward(value), x);
  }
}
