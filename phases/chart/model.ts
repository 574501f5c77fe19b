/** GaussianGPT's transformer. Training and cached decoding both run `hidden`. */

import {
  cat,
  causalAttention,
  crossEntropy,
  dropout,
  elementwise,
  embedding,
  linear,
  rmsNorm,
  rotary,
  Slot,
  scope,
  special,
  type Tensor,
  tensor,
  tidy,
} from "../../engine/mod.ts";
import type { KvCache } from "./cache.ts";
import { type Angles, Rope } from "./rope.ts";
import { type Dropout, eosToken, isPosition, POSITIONS, padToken } from "./tokens.ts";
import { GATE_CHANNELS, hasValueEmbedding, type ModelConfig, type Weights } from "./weights.ts";

/** Token sequences, each from BOS. Shorter ones are padded at the end. */
export type Batch = readonly (readonly number[])[];

export interface ForwardOptions {
  dropout?: Dropout;
  /** Give only the last so many slots. The last layer then does little for the others. */
  last?: number;
  /** The cache holds the tokens before `start`; those from there to `end` are read and added. */
  cached?: { cache: KvCache; start: number; end: number };
}

/** What the layers of one forward pass share. */
interface Pass extends ForwardOptions {
  ids: Tensor;
  angles: Angles;
}

const LOGIT_CAP = 15;

// Each of these takes one pass over memory, where separate ops would take two or three.
const softCap = elementwise(
  "softCap",
  (x) => special.tanh(x.mul(1 / LOGIT_CAP)).mul(LOGIT_CAP),
  (grad, _x, y) => [grad.sub(grad.mul(y.mul(1 / LOGIT_CAP).square()))],
);
const squaredRelu = elementwise(
  "squaredRelu",
  (x) => x.max(0).square(),
  (grad, x) => [grad.mul(x.max(0)).mul(2)],
);
const weightedSum = elementwise(
  "weightedSum",
  (a, x, b, y) => a.mul(x).add(b.mul(y)),
  (grad, a, x, b, y) => [grad.mul(x), grad.mul(a), grad.mul(y), grad.mul(b)],
);

const lastSlots = (x: Tensor, count: number) =>
  count === x.shape[1] ? x : x.narrow(1, x.shape[1] - count, count);

export class GaussianGpt {
  private readonly headSize: number;
  private readonly rope: Rope;

  constructor(
    readonly config: ModelConfig,
    readonly weights: Weights,
  ) {
    this.headSize = config.width / config.heads;
    this.rope = new Rope(this.headSize, config.codebook);
  }

  /** The normalised state that predicts the token after each slot: `[batch, slots, width]`. */
  hidden(batch: Batch, options: ForwardOptions = {}): Tensor {
    const { layers, codebook } = this.config;
    const { start, end } = options.cached ?? {
      start: 0,
      end: Math.max(...batch.map((tokens) => tokens.length)),
    };
    const slots = end - start;
    const padded = new Float32Array(batch.length * slots).fill(padToken(codebook));
    for (const [i, tokens] of batch.entries()) padded.set(tokens.slice(start, end), i * slots);

    return tidy(() => {
      const ids = tensor(padded, [batch.length, slots]);
      const pass = { ...options, ids, angles: this.rope.angles(batch, start, end) };
      const embedded = rmsNorm(embedding(ids, this.weights["transformer.wte.weight"]));
      // Each layer's output replaces the last, which is freed unless a gradient needs it.
      const stream = new Slot(embedded);
      for (let layer = 0; layer < layers; layer++) {
        using _ = scope();
        const wanted = layer === layers - 1 ? (options.last ?? slots) : slots;
        stream.value = this.block(layer, stream.value as Tensor, embedded, wanted, pass);
      }
      return rmsNorm(stream.value as Tensor);
    });
  }

  /** The logits of the `count` tokens from `first` on: `[..., count]`. */
  logits(hidden: Tensor, first: number, count: number): Tensor {
    return softCap(linear(hidden, this.weights["lm_head.weight"].narrow(0, first, count)));
  }

  /** What the slot mask leaves after BOS or a feature: `[..., 8001]`, the positions and then EOS. */
  positionLogits(hidden: Tensor): Tensor {
    const head = this.weights["lm_head.weight"];
    const eos = head.narrow(0, eosToken(this.config.codebook), 1);
    return softCap(linear(hidden, cat([head.narrow(0, 0, POSITIONS), eos], 0)));
  }

  /** What the slot mask leaves after a position: `[..., codebook]`. */
  featureLogits(hidden: Tensor): Tensor {
    return this.logits(hidden, POSITIONS, this.config.codebook);
  }

  /** Mean next-token cross-entropy, with the slot mask and without the monotonic mask. */
  loss(batch: Batch, hidden: Tensor = this.hidden(batch)): Tensor {
    const positions = { slots: [] as number[], labels: [] as number[] };
    const features = { slots: [] as number[], labels: [] as number[] };
    for (const [i, tokens] of batch.entries()) {
      for (let slot = 0; slot + 1 < tokens.length; slot++) {
        const next = tokens[slot + 1];
        const kind = isPosition(tokens[slot]) ? features : positions;
        kind.slots.push(i * hidden.shape[1] + slot);
        kind.labels.push(kind === features ? next - POSITIONS : Math.min(next, POSITIONS));
      }
    }
    const flat = hidden.reshape([-1, this.config.width]);
    const targets = positions.slots.length + features.slots.length;
    const share = ({ slots, labels }: typeof positions, head: (hidden: Tensor) => Tensor) =>
      crossEntropy(head(flat.indexSelect(0, slots)), labels).mul(slots.length / targets);
    const positionLoss = share(positions, (rows) => this.positionLogits(rows));
    if (features.slots.length === 0) return positionLoss;
    return positionLoss.add(share(features, (rows) => this.featureLogits(rows)));
  }

  /** One layer, for the last `wanted` slots. */
  private block(
    layer: number,
    input: Tensor,
    embedded: Tensor,
    wanted: number,
    pass: Pass,
  ): Tensor {
    const drop = (x: Tensor) =>
      pass.dropout ? dropout(x, pass.dropout.rate, pass.dropout.generator) : x;
    const [keep, revisit] = [this.weights.resid_lambdas, this.weights.x0_lambdas];
    const mixed = weightedSum(
      keep.narrow(0, layer, 1),
      input,
      revisit.narrow(0, layer, 1),
      embedded,
    );
    const attended = tidy(() => this.attention(layer, rmsNorm(mixed), wanted, pass));
    const x = lastSlots(mixed, wanted).add(drop(attended));
    const wide = squaredRelu(this.project(layer, "mlp.c_fc", rmsNorm(x)));
    return x.add(drop(this.project(layer, "mlp.c_proj", wide)));
  }

  private attention(layer: number, x: Tensor, wanted: number, pass: Pass): Tensor {
    const { cos, sin } = pass.angles;
    const turned = (heads: Tensor, count: number) =>
      rmsNorm(rotary(heads, lastSlots(cos, count), lastSlots(sin, count)));

    // [batch, heads, slots, headSize]
    const queries = this.splitHeads(this.project(layer, "attn.c_q", lastSlots(x, wanted)));
    const q = turned(queries, wanted).transpose(1, 2);
    let k = turned(this.splitHeads(this.project(layer, "attn.c_k", x)), x.shape[1]).transpose(1, 2);
    let v = this.values(layer, x, pass.ids).transpose(1, 2);
    if (pass.cached) [k, v] = pass.cached.cache.write(layer, pass.cached.start, [k, v]);
    const joined = causalAttention(q, k, v).transpose(1, 2).reshape([x.shape[0], wanted, -1]);
    return this.project(layer, "attn.c_proj", joined);
  }

  private values(layer: number, x: Tensor, ids: Tensor): Tensor {
    const values = this.splitHeads(this.project(layer, "attn.c_v", x));
    if (!hasValueEmbedding(this.config, layer)) return values;
    const gate = this.project(layer, "attn.ve_gate", x.narrow(2, 0, GATE_CHANNELS))
      .sigmoid()
      .mul(2);
    const embedded = this.splitHeads(embedding(ids, this.weights[`value_embeds.${layer}.weight`]));
    return values.add(embedded.mul(gate.unsqueeze(3)));
  }

  private project(layer: number, name: string, x: Tensor): Tensor {
    return linear(x, this.weights[`transformer.h.${layer}.${name}.weight`]);
  }

  /** `[batch, slots, heads, headSize]` */
  private splitHeads(x: Tensor): Tensor {
    return x.reshape([x.shape[0], x.shape[1], -1, this.headSize]);
  }
}
