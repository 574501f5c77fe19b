/** How many decoders fit in memory, and how they batch. If not even one fits, the work is refused. */

import { availableParallelism } from "node:os";
import { type Batching, cacheCapacity, type ModelConfig, modelBytes } from "../gaussiangpt/mod.ts";
import { type MemoryBudget, type Run, workersThatFit } from "../run/mod.ts";

/** The most that the official data allows, and so what a scene that is yet to be made may need. */
const fullestWindow = ({ context }: ModelConfig) => Math.min(context, 16_000);

/** Workers that share the weights, each with a cache of `tokens`. 0 is for scenes yet to be made. */
export function decodersThatFit(budget: MemoryBudget, config: ModelConfig, tokens = 0): number {
  tokens ||= fullestWindow(config);
  const { weights: shared, cache: each } = modelBytes(config, tokens);
  return workersThatFit(budget, { purpose: `this model on ${tokens} tokens`, shared, each });
}

const MOST_IN_BATCH = 16;

/**
 * How each worker decodes when it goes back and forth between so many `prompts`. The workers take
 * up to three quarters of the memory that is left once each has a cache. Reading a prompt again costs more
 * than its steps do, so caches for all of the prompts come before a batch. No result depends on this.
 */
export function batchingFor(
  run: Pick<Run, "memory" | "onGpu">,
  config: ModelConfig,
  prompts = 1,
  tokens = 0,
): Batching {
  tokens ||= fullestWindow(config);
  const { weights, cache } = modelBytes(config, tokens);
  const spare = run.memory.bytes / availableParallelism() - weights - cache;
  const fit = run.onGpu ? 1 : 1 + Math.floor((0.75 * Math.max(0, spare)) / cache);
  // Retries come under origins of their own, which one more cache takes.
  const caches = prompts > 1 ? prompts + 1 : 1;
  const batch = Math.max(1, Math.min(MOST_IN_BATCH, Math.floor(fit / caches)));
  // Few prompts are as long as the fullest, so several caches can share the room of one.
  return { batch, caches, room: Math.floor(fit / batch) * cacheCapacity(config, tokens) };
}

/** Workers that each generate with a model of their own. */
export function measurersThatFit(budget: MemoryBudget, config: ModelConfig): number {
  const { weights, cache } = modelBytes(config, fullestWindow(config));
  return workersThatFit(budget, { purpose: "generating with this model", each: weights + cache });
}
