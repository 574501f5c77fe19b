/** The model as the sampler and the gates see it: next-token logits, through a KV cache. */

import { cat, noGrad, scope } from "../../engine/mod.ts";
import { emptyCache, type KvCache } from "./cache.ts";
import type { Dropout, GaussianGpt } from "./model.ts";
import { eosToken, legalTokens, type TokenModel } from "./tokens.ts";

/** A long prompt is read in pieces of about this many numbers a layer, to bound its working memory. */
const PIECE_NUMBERS = 512 * 1024;

/**
 * Each request reads only what follows the prefix that it shares with the one before. The cache
 * lives as long as the scope the decoder is made in, and is stale once the weights change.
 */
export class Decoder implements TokenModel {
  readonly codebook: number;
  private readonly cache: KvCache;
  private readonly cachedTokens: number[] = [];

  constructor(
    private readonly model: GaussianGpt,
    private readonly dropout?: Dropout,
  ) {
    this.codebook = model.config.codebook;
    this.cache = emptyCache(model.config.layers);
  }

  async nextLogits(tokens: readonly number[]): Promise<Float32Array> {
    const { model, cache, cachedTokens, dropout } = this;
    if (tokens.length > model.config.context) {
      throw new RangeError(`${tokens.length} tokens exceed the context of ${model.config.context}`);
    }
    // The last token is always read, since the cache keeps no logits.
    let start = 0;
    while (start < tokens.length - 1 && tokens[start] === cachedTokens[start]) start++;
    cachedTokens.length = start;

    using _scope = scope();
    using _noGrad = noGrad();
    const read = (end: number) =>
      model.hidden([tokens], { dropout, last: 1, cached: { cache, start, end } });
    const piece = Math.ceil(PIECE_NUMBERS / model.config.width);
    for (; tokens.length - start > piece; start += piece) read(start + piece);
    const hidden = read(tokens.length);
    while (cachedTokens.length < tokens.length) cachedTokens.push(tokens[cachedTokens.length]);

    const { first, count, eos } = legalTokens(tokens, this.codebook);
    const parts = count > 0 ? [model.logits(hidden, first, count)] : [];
    if (eos) parts.push(model.logits(hidden, eosToken(this.codebook), 1));
    return await cat(parts, 2).data();
  }
}
