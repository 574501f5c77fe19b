/** The model as the sampler sees it: reading one sequence through a KV cache. */

import { cat, noGrad, scope, type Tensor } from "../../engine/mod.ts";
import { InputError } from "../run/mod.ts";
import { cacheBytesPerToken, cacheCapacity, KvCache } from "./cache.ts";
import type { ForwardOptions, GaussianGpt } from "./model.ts";
import { type Dropout, eosToken, legalTokens, type TokenModel } from "./tokens.ts";
import type { ModelConfig } from "./weights.ts";

/** A long sequence is read this many tokens at a time, to bound the working memory. */
const PIECE = 512;
/** About this many `[PIECE, width]` tensors are alive at once within a layer. */
const WORKING_TENSORS = 32;

/** The memory that a `Decoder` takes, besides the weights, once it has read so many tokens. */
export const decoderBytes = (config: ModelConfig, tokens: number): number =>
  cacheBytesPerToken(config) * cacheCapacity(config, tokens) +
  4 * WORKING_TENSORS * PIECE * config.width;

/**
 * A model with a KV cache. Each request reads only what follows the prefix that it shares with the
 * one before. The cache lives as long as the decoder's scope, and is stale once the weights change.
 */
export class Decoder implements TokenModel {
  readonly codebook: number;
  private readonly cachedTokens: number[] = [];

  constructor(
    private readonly model: GaussianGpt,
    private readonly cache = new KvCache(model.config),
  ) {
    this.codebook = model.config.codebook;
  }

  /** The next request is read from its start. */
  forget(): void {
    this.cachedTokens.length = 0;
  }

  /** A pass with dropout neither uses what is cached nor leaves anything to reuse. */
  async nextLogits(tokens: readonly number[], dropout?: Dropout): Promise<Float32Array> {
    const { model, cachedTokens } = this;
    this.makeRoom(tokens.length);
    // The last token is always read, since the cache keeps no logits.
    const reusable = dropout ? 0 : tokens.length - 1;
    let start = 0;
    while (start < reusable && tokens[start] === cachedTokens[start]) start++;
    cachedTokens.length = start;

    using _scope = scope();
    for (; tokens.length - start > PIECE; start += PIECE) {
      this.read(tokens, start, start + PIECE, { last: 1, dropout });
    }
    const hidden = this.read(tokens, start, tokens.length, { last: 1, dropout });
    if (!dropout) cachedTokens.push(...tokens.slice(cachedTokens.length));

    using _noGrad = noGrad();
    const { first, count, eos } = legalTokens(tokens, this.codebook);
    const parts = count > 0 ? [model.logits(hidden, first, count)] : [];
    if (eos) parts.push(model.logits(hidden, eosToken(this.codebook), 1));
    return await cat(parts, 2).data();
  }

  /** `GaussianGpt.loss` of one sequence, in the memory that sampling it would take. */
  async loss(tokens: readonly number[]): Promise<number> {
    this.forget();
    const targets = tokens.length - 1;
    this.makeRoom(targets);
    let sum = 0;
    for (let start = 0; start < targets; start += PIECE) {
      using _scope = scope();
      using _noGrad = noGrad();
      const end = Math.min(start + PIECE, targets);
      const loss = this.model.loss([tokens.slice(start, end + 1)], this.read(tokens, start, end));
      sum += (await loss.item()) * (end - start);
    }
    return sum / targets;
  }

  private makeRoom(tokens: number): void {
    const { context } = this.model.config;
    if (tokens > context) {
      throw new InputError(
        `a window needs ${tokens} tokens, but the model's context is ${context}`,
      );
    }
    if (this.cache.reserve(tokens) === "emptied") this.forget();
  }

  private read(
    tokens: readonly number[],
    start: number,
    end: number,
    options?: ForwardOptions,
  ): Tensor {
    using _ = noGrad();
    return this.model.hidden([tokens], { ...options, cached: { cache: this.cache, start, end } });
  }
}
