/** GaussianGPT's sizes, and the names, shapes and starting values of its weights. */

import {
  full,
  type Generator,
  rand,
  randn,
  type StateDict,
  type Tensor,
  tidy,
  zeros,
} from "../../engine/mod.ts";
import { total } from "../run/mod.ts";
import { tableRows } from "./tokens.ts";

/** The sizes of a GaussianGPT. */
export interface ModelConfig {
  layers: number;
  width: number;
  heads: number;
  kvHeads: number;
  codebook: number;
  /** The longest sequence, in tokens. */
  context: number;
  /** Value embeddings come every so many layers, counted back from the last; null for none. */
  valueEmbedEvery: number | null;
  /** The blocks' matrices are stored as bfloat16, for inference on a CPU. See `loadCheckpoint`. */
  bfloat16?: boolean;
}

/** The sizes of the released scene model. */
export const RELEASED: ModelConfig = {
  layers: 24,
  width: 1024,
  heads: 16,
  kvHeads: 16,
  codebook: 4096,
  context: 16384,
  valueEmbedEvery: null,
};

/** The channels of a layer's input that gate its value embedding. */
export const GATE_CHANNELS = 32;

const hasValueEmbedding = ({ layers, valueEmbedEvery }: ModelConfig, layer: number): boolean =>
  valueEmbedEvery !== null && (layers - 1 - layer) % valueEmbedEvery === 0;

/** By the official key names, less their common prefix. Matrices are `[out, in]`. */
export function weightShapes(config: ModelConfig): Record<string, number[]> {
  const { layers, width, heads, kvHeads } = config;
  const rows = tableRows(config.codebook);
  const kvWidth = (width / heads) * kvHeads;
  const shapes: Record<string, number[]> = {
    resid_lambdas: [layers],
    x0_lambdas: [layers],
    "transformer.wte.weight": [rows, width],
    "lm_head.weight": [rows, width],
  };
  for (let layer = 0; layer < layers; layer++) {
    const block = `transformer.h.${layer}`;
    shapes[`${block}.attn.c_q.weight`] = [width, width];
    shapes[`${block}.attn.c_k.weight`] = [kvWidth, width];
    shapes[`${block}.attn.c_v.weight`] = [kvWidth, width];
    shapes[`${block}.attn.c_proj.weight`] = [width, width];
    shapes[`${block}.mlp.c_fc.weight`] = [4 * width, width];
    shapes[`${block}.mlp.c_proj.weight`] = [width, 4 * width];
    if (hasValueEmbedding(config, layer)) {
      shapes[`${block}.attn.ve_gate.weight`] = [kvHeads, GATE_CHANNELS];
      shapes[`value_embeds.${layer}.weight`] = [rows, kvWidth];
    }
  }
  return shapes;
}

/** Whether a weight is stored two values to a float, as `Bfloat16Linear` takes it. */
export const isPacked = ({ bfloat16 = false }: ModelConfig, name: string): boolean =>
  bfloat16 && /\.c_\w+\.weight$/.test(name);

/** The memory that a model's weights take. */
export function weightBytes(config: ModelConfig): number {
  const bytesOf = ([name, shape]: [string, number[]]) =>
    shape.reduce((a, b) => a * b, isPacked(config, name) ? 2 : 4);
  return total(Object.entries(weightShapes(config)).map(bytesOf));
}

/** The official starting point. Output projections are 0, so each block begins as the identity. */
export function initialWeights(config: ModelConfig, generator: Generator): StateDict {
  const bound = Math.sqrt(3 / config.width);
  function initial(name: string, shape: number[]): Tensor {
    if (name === "resid_lambdas") return full(shape, 1);
    if (name === "x0_lambdas") return full(shape, 0.1);
    if (name === "transformer.wte.weight") return randn(shape, generator);
    if (name === "lm_head.weight") return randn(shape, generator).mul(0.001);
    if (name.includes("c_proj") || name.includes("ve_gate")) return zeros(shape);
    return rand(shape, generator)
      .mul(2 * bound)
      .sub(bound);
  }
  const shapes = Object.entries(weightShapes(config));
  return Object.fromEntries(
    shapes.map(([name, shape]) => [name, tidy(() => initial(name, shape))]),
  );
}
