/** How many workers fit in memory. A job for which not even one does is refused. */

import { availableParallelism } from "node:os";
import {
  type Batching,
  DEFAULT_SAMPLER,
  type GaussianGpt,
  type ModelConfig,
  modelBytes,
  POSITIONS,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { type MemoryBudget, type Run, workersThatFit } from "../../run/mod.ts";
import { SELECTED_SLOTS } from "../training/arms.ts";
import { longestWindow, type SceneSource } from "../training/corpus.ts";

/** What to expect of a scene not yet generated. */
const USUAL_WINDOW_TOKENS = 8000;

// These are fitted to the peaks that bench/chart-memory.ts measures.
/** Of the weights: with their gradients, twice while batches add up, and the optimisers. */
const TRAINING_COPIES = 5;
/** What the gradient needs of one sequence, in `[tokens, width]` tensors a layer. */
const KEPT_TENSORS = 28;
/** The gradients under way in one layer, in the same unit. */
const WORKING_TENSORS = 24;

/** Workers that share the weights, each with a cache of `tokens`. 0 is for scenes yet to be made. */
export function decodersThatFit(budget: MemoryBudget, config: ModelConfig, tokens = 0): number {
  tokens ||= USUAL_WINDOW_TOKENS;
  const { weights: shared, cache: each } = modelBytes(config, tokens);
  return workersThatFit(budget, { purpose: `this model on ${tokens} tokens`, shared, each });
}

/** The part of a stage that gives its workers one model to read `scenes` with, or to make some. */
export function sharing(run: Run, model: GaussianGpt, scenes: readonly SceneSource[] = []) {
  const maxWorkers = decodersThatFit(run.memory, model.config, longestWindow(scenes));
  return { weights: model.stateDict(), maxWorkers };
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
  const { weights, cache } = modelBytes(config, tokens || USUAL_WINDOW_TOKENS);
  const spare = run.memory.bytes / availableParallelism() - weights - cache;
  const room = run.onGpu ? 1 : 1 + Math.floor((0.75 * Math.max(0, spare)) / cache);
  // Retries come under origins of their own, which one more cache takes.
  const caches = prompts > 1 && room >= prompts ? Math.min(room, prompts + 1) : 1;
  return { batch: Math.min(MOST_IN_BATCH, Math.floor(room / caches)), caches };
}

/** Workers that each generate with a model of their own. */
export function measurersThatFit(budget: MemoryBudget, config: ModelConfig): number {
  const { weights, cache } = modelBytes(config, USUAL_WINDOW_TOKENS);
  return workersThatFit(budget, { purpose: "generating with this model", each: weights + cache });
}

/** One worker's peak, on windows of so many `tokens`. */
export function trainingBytes(config: ModelConfig, tokens: number, recompute: boolean): number {
  const { layers, width } = config;
  // A batch is a window, and as many stretches as it takes to hold the selected slots.
  const slotsPerColumn = 1 + tokens / (2 * WINDOW * WINDOW);
  const sequences = 1 + Math.ceil(SELECTED_SLOTS / (DEFAULT_SAMPLER.yRange * slotsPerColumn));
  const kept = recompute
    ? sequences * (layers + 4) + KEPT_TENSORS
    : sequences * layers * KEPT_TENSORS;
  // Every other slot has logits for all positions.
  const perToken = (kept + WORKING_TENSORS) * width + POSITIONS / 2;
  return TRAINING_COPIES * modelBytes(config).weights + 4 * tokens * perToken;
}

/** Recomputing takes a third longer, so it is for training that would take over half the memory. */
export const mustRecompute = (budget: MemoryBudget, config: ModelConfig, tokens: number): boolean =>
  trainingBytes(config, tokens, false) > budget.bytes / 2;

/** Workers that each train a model of their own. */
export function trainersThatFit(budget: MemoryBudget, config: ModelConfig, tokens: number): number {
  const each = trainingBytes(config, tokens, mustRecompute(budget, config, tokens));
  return workersThatFit(budget, { purpose: `training this model on ${tokens} tokens`, each });
}
