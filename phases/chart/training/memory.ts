/** The memory of training: whether it must recompute its layers, and how many workers fit. */

import {
  DEFAULT_SAMPLER,
  type ModelConfig,
  modelBytes,
  POSITIONS,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { type MemoryBudget, workersThatFit } from "../../run/mod.ts";
import { SELECTED_SLOTS } from "./arms.ts";

// These are fitted to the peaks that bench/chart-memory.ts measures.
/** Of the weights: with their gradients, twice while batches add up, and the optimisers. */
const TRAINING_COPIES = 5;
/** What the gradient needs of one sequence, in `[tokens, width]` tensors a layer. */
const KEPT_TENSORS = 28;
/** The gradients under way in one layer, in the same unit. */
const WORKING_TENSORS = 24;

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
