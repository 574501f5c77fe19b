/**
 * GaussianGPT's transformer. Training and cached decoding both run `hidden`. The fields have the
 * official code's names, so that `stateDict()` has the official keys.
 */

import {
  Bfloat16Linear,
  cat,
  causalAttention,
  dropout,
  Embedding,
  elementwise,
  type Generator,
  type Layer,
  Linear,
  Module,
  recompute,
  rmsNorm,
  rotary,
  Slot,
  type StateDict,
  scope,
  type Tensor,
  tensor,
  tidy,
} from "../../engine/mod.ts";
import type { KvCache } from "./cache.ts";
import { cappedLogits, summedLoss } from "./head.ts";
import { Rope } from "./rope.ts";
import { type Dropout, eosToken, isPosition, POSITIONS, padToken } from "./tokens.ts";
import { GATE_CHANNELS, isPacked, type ModelConfig } from "./weights.ts";

/** Token sequences, each from BOS. Shorter ones are padded at the end. */
type Batch = readonly (readonly number[])[];

export interface ForwardOptions {
  dropout?: Dropout;
  /** Give only the last so many slots. The last layer then does little for the others. */
  last?: number;
  /** A cache for each sequence, with its first tokens. The next `slots` are read and added. */
  cached?: { caches: KvCache[]; slots: number };
}

/** What the layers of one forward pass share. */
interface Pass extends ForwardOptions {
  /** `[batch, slots]` */
  ids: Tensor;
  cos: Tensor;
  sin: Tensor;
}

// Each of these takes one pass over memory, where separate ops would take two or three.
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

class Attention extends Module {
  readonly c_q: Layer;
  readonly c_k: Layer;
  readonly c_v: Layer;
  readonly c_proj: Layer;
  readonly ve_gate?: Layer;

  /** `find` makes a layer of the weight with that name. A layer without a gate has no `ve_gate`. */
  constructor(
    find: (name: string) => Layer,
    private readonly layer: number,
  ) {
    super();
    [this.c_q, this.c_k, this.c_v, this.c_proj] = ["c_q", "c_k", "c_v", "c_proj"].map(find);
    this.ve_gate = find("ve_gate");
  }

  /** For the last `wanted` slots. A layer with a gate adds its `valueEmbedding` to the values. */
  forward(x: Tensor, wanted: number, pass: Pass, valueEmbedding?: Embedding): Tensor {
    const { cos, sin } = pass;
    const heads = (y: Tensor) => y.reshape([y.shape[0], y.shape[1], -1, 2 * cos.shape[3]]);
    const turned = (y: Tensor): Tensor => {
      const slots = y.shape[1];
      const options = { pairing: "adjacent" } as const;
      return rmsNorm(rotary(heads(y), lastSlots(cos, slots), lastSlots(sin, slots), options));
    };

    // [batch, heads, slots, headSize]
    const q = turned(this.c_q.forward(lastSlots(x, wanted))).transpose(1, 2);
    const k = turned(this.c_k.forward(x)).transpose(1, 2);
    let v = heads(this.c_v.forward(x));
    if (this.ve_gate && valueEmbedding) {
      const opening = this.ve_gate.forward(x.narrow(2, 0, GATE_CHANNELS));
      const gate = opening.sigmoid().mul(2);
      v = v.add(heads(valueEmbedding.forward(pass.ids)).mul(gate.unsqueeze(3)));
    }
    v = v.transpose(1, 2);
    const attended = pass.cached
      ? this.recall(pass.cached.caches, q, k, v)
      : causalAttention(q, k, v);
    return this.c_proj.forward(attended.transpose(1, 2).reshape([x.shape[0], wanted, -1]));
  }

  /** The sequences have pasts of different lengths, so each attends on its own. */
  private recall(caches: KvCache[], ...qkv: Tensor[]): Tensor {
    const parts = caches.map((cache, i) => {
      const [q, ...fresh] = qkv.map((x) => (caches.length > 1 ? x.narrow(0, i, 1) : x));
      const [k, v] = cache.write(this.layer, fresh);
      return causalAttention(q, k, v);
    });
    return parts.length > 1 ? cat(parts, 0) : parts[0];
  }
}

class Block extends Module {
  readonly attn: Attention;
  readonly mlp: { c_fc: Layer; c_proj: Layer };

  constructor(config: ModelConfig, weights: StateDict, layer: number) {
    super();
    const within = (part: string) => (name: string) => {
      const key = `transformer.h.${layer}.${part}.${name}.weight`;
      if (isPacked(config, key)) return new Bfloat16Linear(weights[key]);
      return weights[key] && Linear.from(weights[key]);
    };
    this.attn = new Attention(within("attn"), layer);
    const [c_fc, c_proj] = ["c_fc", "c_proj"].map(within("mlp"));
    this.mlp = { c_fc, c_proj };
  }

  forward(input: Tensor, wanted: number, pass: Pass, valueEmbedding?: Embedding): Tensor {
    const drop = (x: Tensor) =>
      pass.dropout ? dropout(x, pass.dropout.rate, pass.dropout.generator) : x;
    const attended = tidy(() => this.attn.forward(rmsNorm(input), wanted, pass, valueEmbedding));
    const x = lastSlots(input, wanted).add(drop(attended));
    const { c_fc, c_proj } = this.mlp;
    return x.add(drop(c_proj.forward(squaredRelu(c_fc.forward(rmsNorm(x))))));
  }
}

/** The scene model. Get one from `loadCheckpoint`, or give this the `initialWeights`. */
export class GaussianGpt extends Module {
  /** For each layer, how much it takes of the layer before and of the tokens' embeddings. */
  readonly resid_lambdas: Tensor;
  readonly x0_lambdas: Tensor;
  readonly transformer: { wte: Embedding; h: Block[] };
  readonly lm_head: Linear;
  readonly value_embeds: Record<number, Embedding> = {};
  /** If set, training keeps only each layer's input, and runs the layer again for its gradient. */
  recomputes = false;
  private readonly rope: Rope;

  /** It keeps the very tensors that it is given, so workers can share them. */
  constructor(
    readonly config: ModelConfig,
    weights: StateDict,
  ) {
    super();
    this.resid_lambdas = weights.resid_lambdas;
    this.x0_lambdas = weights.x0_lambdas;
    this.transformer = { wte: Embedding.from(weights["transformer.wte.weight"]), h: [] };
    this.lm_head = Linear.from(weights["lm_head.weight"]);
    for (let layer = 0; layer < config.layers; layer++) {
      this.transformer.h.push(new Block(config, weights, layer));
      const table = weights[`value_embeds.${layer}.weight`];
      if (table) this.value_embeds[layer] = Embedding.from(table);
    }
    this.rope = new Rope(config.width / config.heads, config.codebook);
  }

  /** The normalised state that predicts the token after each slot: `[batch, slots, width]`. */
  hidden(batch: Batch, options: ForwardOptions = {}): Tensor {
    const { layers, codebook } = this.config;
    const { caches = [], slots = Math.max(...batch.map(({ length }) => length)) } =
      options.cached ?? {};
    const starts = batch.map((_, i) => caches[i]?.tokens.length ?? 0);
    const fresh = batch.map((tokens, i) => tokens.slice(starts[i], starts[i] + slots));
    const padded = new Float32Array(batch.length * slots).fill(padToken(codebook));
    for (const [i, tokens] of fresh.entries()) padded.set(tokens, i * slots);

    return tidy(() => {
      const ids = tensor(padded, [batch.length, slots]);
      const { cos, sin } = this.rope.angles(batch, starts, slots);
      const embedded = rmsNorm(this.transformer.wte.forward(ids));
      const lambdas = [this.resid_lambdas, this.x0_lambdas];
      // Each layer's output replaces the last, which is freed unless a gradient needs it.
      const stream = new Slot(embedded);
      for (const [layer, block] of this.transformer.h.entries()) {
        using _ = scope();
        const wanted = layer === layers - 1 ? (options.last ?? slots) : slots;
        const [keep, revisit] = lambdas.map((all) => all.narrow(0, layer, 1));
        const run = ([ids, cos, sin, ...terms]: Tensor[], generator?: Generator): Tensor => {
          const dropout = generator && { rate: options.dropout?.rate ?? 0, generator };
          const pass = { cached: options.cached, dropout, ids, cos, sin };
          return block.forward(weightedSum(...terms), wanted, pass, this.value_embeds[layer]);
        };
        const inputs = [ids, cos, sin, keep, stream.value as Tensor, revisit, embedded];
        const { generator } = options.dropout ?? {};
        stream.value = this.recomputes ? recompute(run, inputs, generator) : run(inputs, generator);
      }
      for (const [i, cache] of caches.entries()) cache.tokens.push(...fresh[i]);
      return rmsNorm(stream.value as Tensor);
    });
  }

  /** The logits of the `count` tokens from `first` on: `[..., count]`. */
  logits(hidden: Tensor, first: number, count: number): Tensor {
    return cappedLogits(hidden, this.lm_head.weight.narrow(0, first, count));
  }

  /** What the slot mask leaves after BOS or a feature: `[..., 8001]`, the positions and then EOS. */
  positionLogits(hidden: Tensor): Tensor {
    return cappedLogits(hidden, this.positionRows());
  }

  private positionRows(): Tensor {
    const head = this.lm_head.weight;
    const eos = head.narrow(0, eosToken(this.config.codebook), 1);
    return cat([head.narrow(0, 0, POSITIONS), eos], 0);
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
    const share = ({ slots, labels }: typeof positions, rows: Tensor) =>
      summedLoss(flat.indexSelect(0, slots), rows, labels).div(targets);
    const positionLoss = share(positions, this.positionRows());
    if (features.slots.length === 0) return positionLoss;
    const featureRows = this.lm_head.weight.narrow(0, POSITIONS, this.config.codebook);
    return positionLoss.add(share(features, featureRows));
  }
}
