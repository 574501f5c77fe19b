/** How many workers fit in memory. A job for which not even one does is refused before it starts. */

import { totalmem } from "node:os";
import { useBackend } from "../../../engine/mod.ts";
import { InputError, type SharedOptions } from "../../run/mod.ts";
import { cacheBytesPerToken, cacheCapacity } from "../cache.ts";
import { PIECE } from "../decoder.ts";
import { DEFAULT_SAMPLER } from "../sampler.ts";
import { total } from "../statistics.ts";
import { tableRows, WINDOW } from "../tokens.ts";
import { SELECTED_SLOTS } from "../training/arms.ts";
import { type ModelConfig, weightShapes } from "../weights.ts";

/** What to expect of a scene not yet generated. */
export const USUAL_WINDOW_TOKENS = 8000;

const GIB = 1 << 30;
const RUNTIME_BYTES = 128 << 20;
/** About this many `[PIECE, width]` tensors are alive at once within a layer. */
const WORKING_TENSORS = 32;

// These three are fitted to the peak memory of training models of 2×64, 4×512 and 24×128.
/** Of the weights: with their gradients and optimisers, and all of that again while it is saved. */
const TRAINING_COPIES = 14;
/** What the gradient needs of one sequence, in `[tokens, width]` tensors a layer. */
const KEPT_TENSORS = 28;
/** In `[tokens, vocabulary]` tensors. */
const KEPT_LOGITS = 2;

/** A container's limit, where there is one. */
const machineBytes = () => Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** The memory that tensors can use. On wasm, all workers share one address space of 4 GiB. */
export async function availableBytes({
  backend = "auto",
  workers,
}: Pick<SharedOptions, "backend" | "workers">): Promise<number> {
  const onWasm =
    backend !== "gpu" && (await useBackend(backend, { threads: workers })).name === "wasm";
  return Math.min(machineBytes(), onWasm ? 4 * GIB : Infinity);
}

function weightBytes(config: ModelConfig): number {
  const sizes = Object.values(weightShapes(config)).map((shape) => shape.reduce((a, b) => a * b));
  return 4 * total(sizes);
}

function decoderBytes(config: ModelConfig, tokens: number): number {
  const cache = cacheBytesPerToken(config) * cacheCapacity(config, tokens);
  return cache + 4 * WORKING_TENSORS * PIECE * config.width;
}

function fitting(shared: number, own: number, available: number, purpose: string): number {
  const worker = own + RUNTIME_BYTES;
  if (shared + worker <= available) return Math.floor((available - shared) / worker);
  const gib = (bytes: number) => `${(bytes / GIB).toFixed(1)} GiB`;
  throw new InputError(
    `this model needs ${gib(shared + worker)} ${purpose}, but only ${gib(available)} are available`,
  );
}

const forDecoding = (tokens: number) => `for its weights and a cache of ${tokens} tokens`;

/** Workers that share the weights, each with a cache of `tokens`. */
export function workersThatFit(
  config: ModelConfig,
  tokens: number,
  available = machineBytes(),
): number {
  return fitting(weightBytes(config), decoderBytes(config, tokens), available, forDecoding(tokens));
}

/** Workers that each decode with a model of their own. */
export function measurersThatFit(
  config: ModelConfig,
  tokens: number,
  available = machineBytes(),
): number {
  return fitting(
    0,
    weightBytes(config) + decoderBytes(config, tokens),
    available,
    forDecoding(tokens),
  );
}

/** Workers that each train a model of their own. */
export function trainersThatFit(
  config: ModelConfig,
  tokens: number,
  available = machineBytes(),
): number {
  const { layers, width, codebook } = config;
  // A batch is a window, and as many stretches as it takes to hold the selected slots.
  const slotsPerColumn = 1 + tokens / (2 * WINDOW * WINDOW);
  const sequences = 1 + Math.ceil(SELECTED_SLOTS / (DEFAULT_SAMPLER.yRange * slotsPerColumn));
  const perToken = sequences * KEPT_TENSORS * layers * width + KEPT_LOGITS * tableRows(codebook);
  const own = TRAINING_COPIES * weightBytes(config) + 4 * tokens * perToken;
  return fitting(0, own, available, `to train on windows of ${tokens} tokens`);
}
