/** The keys and values of the tokens already read, so that each new token costs one step. */

import { Slot, scope, type Tensor, zeros } from "../../engine/mod.ts";
import type { ModelConfig } from "./weights.ts";

/** Room is added this many tokens at a time, which is 192 MiB at the released size. */
const STEP = 1024;

/** The room that a cache takes once it has held `tokens`. */
export const cacheCapacity = ({ context }: ModelConfig, tokens: number): number =>
  Math.min(context, Math.ceil(tokens / STEP) * STEP);

/** It holds one sequence, and lives as long as the scope that it is made in. */
export class KvCache {
  /** Those whose keys and values it holds. Shorten this to read another ending. */
  readonly tokens: number[] = [];
  /** Each layer's keys and then its values, as `[1, kvHeads, capacity, headSize]`. */
  private readonly buffers: Slot[];
  /** How many tokens it has room for. */
  capacity = 0;

  constructor(private readonly config: ModelConfig) {
    this.buffers = Array.from({ length: 2 * config.layers }, () => new Slot());
  }

  /** How many tokens it has in common with `others`, from the start. */
  sharedWith(others: readonly number[]): number {
    let count = 0;
    while (count < others.length && others[count] === this.tokens[count]) count++;
    return count;
  }

  /**
   * Makes room for `tokens`. Growing empties it: copying buffer by buffer would leave gaps of a
   * sixth of the cache, and reading again is rarely needed.
   */
  reserve(tokens: number): void {
    if (tokens <= this.capacity) return;
    this.release();
    const { kvHeads, width, heads } = this.config;
    this.capacity = cacheCapacity(this.config, tokens);
    using _ = scope();
    for (const buffer of this.buffers)
      buffer.value = zeros([1, kvHeads, this.capacity, width / heads]);
  }

  /** Empties it, and gives its memory back. */
  release(): void {
    this.tokens.length = this.capacity = 0;
    for (const buffer of this.buffers) buffer.value = undefined;
  }

  /** Writes a layer's keys and values after those of `tokens`, and gives all up to their end. */
  write(layer: number, keysAndValues: Tensor[]): Tensor[] {
    const start = this.tokens.length;
    return keysAndValues.map((fresh, i) => {
      const buffer = this.buffers[2 * layer + i].value as Tensor;
      buffer.narrow(2, start, fresh.shape[2]).copy_(fresh);
      return buffer.narrow(2, 0, start + fresh.shape[2]);
    });
  }
}
