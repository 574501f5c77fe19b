/** The keys and values of the tokens already read, so that each new token costs one step. */

import { Slot, type Tensor, zeros } from "../../engine/mod.ts";

/** Room is added this many tokens at a time. Doubling would waste a gigabyte at the released size. */
export const CACHE_STEP = 256;

/** One layer's keys or values, `[batch, kvHeads, tokens, headSize]`. */
export class GrowingBuffer {
  private readonly slot = new Slot();

  /** Writes `fresh` from token `start` on, over whatever was there, and gives all up to its end. */
  write(start: number, fresh: Tensor): Tensor {
    const [batch, heads, count, headSize] = fresh.shape;
    const end = start + count;
    let buffer = this.slot.value;
    if (!buffer || buffer.shape[2] < end) {
      const grown = zeros([batch, heads, Math.ceil(end / CACHE_STEP) * CACHE_STEP, headSize]);
      if (buffer && start > 0) grown.narrow(2, 0, start).copy_(buffer.narrow(2, 0, start));
      this.slot.value = grown;
      buffer = grown;
    }
    buffer.narrow(2, start, count).copy_(fresh);
    return buffer.narrow(2, 0, end);
  }
}

export type KvCache = { keys: GrowingBuffer; values: GrowingBuffer }[];

/** It lives as long as the scope that it is made in. */
export function emptyCache(layers: number): KvCache {
  return Array.from({ length: layers }, () => ({
    keys: new GrowingBuffer(),
    values: new GrowingBuffer(),
  }));
}
