/** The keys and values of the tokens already read, so that each new token costs one step. */

import { Slot, scope, type Tensor, zeros } from "../../engine/mod.ts";
import type { ModelConfig } from "./weights.ts";

/** Room is added this much at a time: 1,024 tokens at the released size, or a small model's context. */
const STEP_BYTES = 192 << 20;

export const cacheBytesPerToken = ({ layers, width, heads, kvHeads }: ModelConfig): number =>
  4 * 2 * layers * kvHeads * (width / heads);

/** The room that a cache takes once it has held `tokens`. */
export function cacheCapacity(config: ModelConfig, tokens: number, stepBytes = STEP_BYTES): number {
  const step = Math.ceil(stepBytes / cacheBytesPerToken(config));
  return Math.min(config.context, Math.ceil(tokens / step) * step);
}

/** It holds one sequence, and lives as long as the scope that it is made in. */
export class KvCache {
  /** Each layer's keys and then its values, as `[1, kvHeads, capacity, headSize]`. */
  private readonly buffers: Slot[];
  private capacity = 0;

  constructor(
    private readonly config: ModelConfig,
    private readonly stepBytes?: number,
  ) {
    this.buffers = Array.from({ length: 2 * config.layers }, () => new Slot());
  }

  /**
   * Makes room for `tokens`, and says whether the contents were lost. Growing frees everything first:
   * copying buffer by buffer leaves gaps of a sixth of the cache, and reading again is rarely needed.
   */
  reserve(tokens: number): "kept" | "emptied" {
    if (tokens <= this.capacity) return "kept";
    const { kvHeads, width, heads } = this.config;
    for (const buffer of this.buffers) buffer.value = undefined;
    this.capacity = cacheCapacity(this.config, tokens, this.stepBytes);
    using _ = scope();
    for (const buffer of this.buffers)
      buffer.value = zeros([1, kvHeads, this.capacity, width / heads]);
    return "emptied";
  }

  /** Writes a layer's keys and values from token `start` on, and gives all up to their end. */
  write(layer: number, start: number, keysAndValues: Tensor[]): Tensor[] {
    return keysAndValues.map((fresh, i) => {
      const buffer = this.buffers[2 * layer + i].value as Tensor;
      buffer.narrow(2, start, fresh.shape[2]).copy_(fresh);
      return buffer.narrow(2, 0, start + fresh.shape[2]);
    });
  }
}
