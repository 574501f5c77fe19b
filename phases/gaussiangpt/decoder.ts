/** The model as the sampler sees it: reading sequences through KV caches, alone or in batches. */

import { cat, noGrad, scope } from "../../engine/mod.ts";
import { InputError } from "../run/mod.ts";
import { cacheCapacity, KvCache } from "./cache.ts";
import type { GaussianGpt } from "./model.ts";
import { type Dropout, eosToken, legalTokens, type TokenModel } from "./tokens.ts";
import { type ModelConfig, weightBytes } from "./weights.ts";

/** A long sequence is read this many tokens at a time, to bound the working memory. */
const PIECE = 512;
/** About this many `[PIECE, width]` tensors are alive at once within a layer. */
const WORKING_TENSORS = 32;

/** The bytes of a model's `weights`, and of one `cache` with the work on it, at so many tokens. */
export function modelBytes(config: ModelConfig, tokens = 0): { weights: number; cache: number } {
  const { layers, width, heads, kvHeads } = config;
  const held = 4 * 2 * layers * kvHeads * (width / heads) * cacheCapacity(config, tokens);
  const working = 4 * WORKING_TENSORS * PIECE * width;
  return { weights: weightBytes(config), cache: held + working };
}

/** Tokens whose logits are wanted, and a cache that holds all of them but the last few. */
export interface Pending {
  tokens: readonly number[];
  cache: KvCache;
}

export const unread = ({ tokens, cache }: Pending): number => tokens.length - cache.tokens.length;

/** The legal tokens' logits for requests that all have as many tokens unread, in one pass. */
export function answer(model: GaussianGpt, requests: Pending[], dropout?: Dropout) {
  using _scope = scope();
  using _noGrad = noGrad();
  const { codebook } = model.config;
  const cached = { caches: requests.map(({ cache }) => cache), slots: unread(requests[0]) };
  const hidden = model.hidden(
    requests.map(({ tokens }) => tokens),
    { cached, last: 1, dropout },
  );
  // Positions come before features, and those before EOS, so each needs one range of the head.
  const legal = requests.map(({ tokens }) => legalTokens(tokens, codebook));
  const first = Math.min(...legal.map((one) => one.first));
  const count = Math.max(...legal.map((one) => one.first + one.count)) - first;
  const parts = count > 0 ? [model.logits(hidden, first, count)] : [];
  if (legal.some(({ eos }) => eos)) parts.push(model.logits(hidden, eosToken(codebook), 1));
  const logits = cat(parts, 2);
  const width = logits.shape[2];
  return logits.data().then((all) =>
    legal.map((one, row) => {
      const start = row * width + one.first - first;
      const own = all.slice(start, start + one.count + Number(one.eos));
      return one.eos ? own.fill(all[(row + 1) * width - 1], one.count) : own;
    }),
  );
}

/**
 * A model with KV caches. A request reads only what follows the prefix that it shares with an
 * earlier one, and on a CPU gets the same bits whatever was cached. The caches live as long as the
 * decoder's scope, and are stale once the weights change.
 */
export class Decoder implements TokenModel {
  readonly codebook: number;
  /** The one used longest ago comes first. */
  private readonly caches: KvCache[];

  /**
   * With several `caches`, it can go back and forth between that many prompts. Together they take
   * `room` for so many tokens at most, unless one alone needs more.
   */
  constructor(
    protected readonly model: GaussianGpt,
    caches = 1,
    private readonly room = Infinity,
  ) {
    this.codebook = model.config.codebook;
    this.caches = Array.from({ length: caches }, () => new KvCache(model.config));
  }

  /** The next request is read from its start. */
  forget(): void {
    for (const cache of this.caches) cache.tokens.length = 0;
  }

  /**
   * For timing alone: takes `tokens` as read, without reading them, and leaves `room` for so many in
   * all. What follows them then takes its usual time, but its logits mean nothing. Gives how many
   * of the tokens were cached already.
   */
  assume(tokens: readonly number[], room: number): number {
    const held = this.cacheFor(tokens, room).tokens;
    const cached = held.length;
    for (const token of tokens.slice(cached)) held.push(token);
    return cached;
  }

  /** A pass with dropout neither uses what is cached nor leaves anything to reuse. */
  async nextLogits(tokens: readonly number[], dropout?: Dropout): Promise<Float32Array> {
    const request = this.requestFor(tokens, dropout);
    const logits = answer(this.model, [request], dropout);
    if (dropout) request.cache.tokens.length = 0;
    return (await logits)[0];
  }

  /** `GaussianGpt.loss` of one sequence, in the memory that sampling it would take. */
  async loss(tokens: readonly number[]): Promise<number> {
    const targets = tokens.length - 1;
    const cache = this.cacheFor([], targets);
    let sum = 0;
    for (let start = 0; start < targets; start += PIECE) {
      using _scope = scope();
      using _noGrad = noGrad();
      const slots = Math.min(PIECE, targets - start);
      const hidden = this.model.hidden([tokens], { cached: { caches: [cache], slots } });
      sum +=
        (await this.model.loss([tokens.slice(start, start + slots + 1)], hidden).item()) * slots;
    }
    return sum / targets;
  }

  /** Reads all but the last piece. The last token is always left, since a cache keeps no logits. */
  protected requestFor(tokens: readonly number[], dropout?: Dropout): Pending {
    const cache = this.cacheFor(dropout ? [] : tokens.slice(0, -1), tokens.length);
    using _noGrad = noGrad();
    while (unread({ tokens, cache }) > PIECE) {
      using _scope = scope();
      this.model.hidden([tokens], { cached: { caches: [cache], slots: PIECE }, last: 1, dropout });
    }
    return { tokens, cache };
  }

  /** A cache with room for `length` tokens, cut back to what it shares with `prefix`. */
  private cacheFor(prefix: readonly number[], length: number): KvCache {
    const { caches, model } = this;
    const { context } = model.config;
    if (length > context) {
      throw new InputError(
        `a window needs ${length} tokens, but the model's context is ${context}`,
      );
    }
    const shared = caches.map((cache) => cache.sharedWith(prefix));
    // A cache that would lose more than it keeps holds another prompt, which may come back.
    const gains = shared.map((count, i) => (2 * count >= caches[i].tokens.length ? count : 0));
    const index = gains.indexOf(Math.max(...gains));
    const [cache] = caches.splice(index, 1);
    // The others keep what room is left, the last used first.
    let left = this.room - Math.max(cache.capacity, cacheCapacity(model.config, length));
    for (const other of caches.toReversed()) {
      if (other.capacity > left) other.release();
      left -= other.capacity;
    }
    caches.push(cache);
    cache.tokens.length = shared[index];
    cache.reserve(length);
    return cache;
  }
}
