/** What a job will take in memory and time, so that the user hears of it before it starts. */

import { totalmem } from "node:os";
import { scope, useBackend } from "../../engine/mod.ts";
import { formatDuration, InputError, type SharedOptions } from "../run/mod.ts";
import { cacheBytesPerToken, cacheCapacity } from "./cache.ts";
import { Decoder, PIECE } from "./decoder.ts";
import type { GaussianGpt } from "./model.ts";
import type { SceneSize } from "./scene.ts";
import { total } from "./statistics.ts";
import { eosToken, POSITIONS, WINDOW } from "./tokens.ts";
import { type ModelConfig, weightShapes } from "./weights.ts";

/** What to expect of scenes not yet generated: the official crops aim at 6 rows a column or more. */
export const USUAL_ROWS_PER_COLUMN = 6;
export const USUAL_WINDOW_TOKENS = 8000;

const GIB = 1 << 30;
const RUNTIME_BYTES = 128 << 20;
/** About this many `[PIECE, width]` tensors are alive at once within a layer. */
const WORKING_TENSORS = 32;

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

/** How many workers fit beside the shared weights, each with a cache of `tokens`. Refuses if none. */
export function workersThatFit(
  config: ModelConfig,
  tokens: number,
  available = machineBytes(),
): number {
  const sizes = Object.values(weightShapes(config)).map((shape) => shape.reduce((a, b) => a * b));
  const weights = 4 * total(sizes);
  const cache = cacheBytesPerToken(config) * cacheCapacity(config, tokens);
  const worker = cache + 4 * WORKING_TENSORS * PIECE * config.width + RUNTIME_BYTES;
  if (weights + worker <= available) return Math.floor((available - weights) / worker);
  const gib = (bytes: number) => `${(bytes / GIB).toFixed(1)} GiB`;
  throw new InputError(
    `this model needs ${gib(weights + worker)} for its weights and a cache of ${tokens} tokens, ` +
      `but only ${gib(available)} are available`,
  );
}

/** Prompts to read, all of about one length, and tokens to decode after them. */
export interface Work {
  prompts: number;
  promptTokens: number;
  decoded: number;
}

/** A prompt of the main pass holds about 14½ of the window's 20 slices. */
const PROMPT_COLUMNS = 14.5 * WINDOW;

function mainPass([x, y]: SceneSize, rowsPerColumn: number, yRange: number) {
  const states = x * Math.max(0, y - WINDOW);
  // The first slices have shorter prompts.
  const filled = Math.max(x / 2, x - PROMPT_COLUMNS / WINDOW / 2) / x;
  return {
    states,
    calls: states / yRange,
    promptTokens: 2 * rowsPerColumn * PROMPT_COLUMNS * filled,
  };
}

export function generationWork(size: SceneSize, rowsPerColumn: number, yRange: number): Work {
  const { calls, promptTokens } = mainPass(size, rowsPerColumn, yRange);
  const prompts = calls + Math.max(0, size[0] - WINDOW);
  return { prompts, promptTokens, decoded: 2 * rowsPerColumn * size[0] * size[1] };
}

/** Each call's prompt is read under two origins, and each state takes two steps under each. */
export function measurementWork(size: SceneSize, rowsPerColumn: number, yRange: number): Work {
  const { states, calls, promptTokens } = mainPass(size, rowsPerColumn, yRange);
  return { prompts: 2 * calls, promptTokens, decoded: 4 * states };
}

/** The probe's prompt doubles until it is as long as the real ones, or takes this long. */
const PROBE_SECONDS = 0.3;
const PROBE_TRIES = 20;

/** The fastest of several tries, since the first ones compile kernels. */
async function bestSeconds(task: () => Promise<unknown>): Promise<number> {
  let best = Infinity;
  for (
    let tries = 0, spent = 0;
    tries < 3 || (tries < PROBE_TRIES && spent < PROBE_SECONDS / 3);
    tries++
  ) {
    const started = performance.now();
    await task();
    const seconds = (performance.now() - started) / 1000;
    best = Math.min(best, seconds);
    spent += seconds;
  }
  return best;
}

/** Times a prompt and a step on all cores, and scales them up. */
async function estimateSeconds(model: GaussianGpt, work: readonly Work[]): Promise<number> {
  const { width, codebook, context } = model.config;
  using _ = scope();
  const decoder = new Decoder(model);
  const longest = Math.min(
    context,
    work.reduce((most, each) => Math.max(most, each.promptTokens), 0),
  );
  const tokens = [eosToken(codebook)];
  let prompt = 0;
  do {
    const length = Math.min(longest, Math.max(128, 2 * tokens.length));
    while (tokens.length < length)
      tokens.push(tokens.length % 2 === 1 ? tokens.length >> 1 : POSITIONS);
    prompt = await bestSeconds(() => {
      decoder.forget();
      return decoder.nextLogits(tokens);
    });
  } while (tokens.length < longest && prompt < PROBE_SECONDS);
  const step = await bestSeconds(() => decoder.nextLogits(tokens));

  // A layer's matrices take 12·width² products a token, and attention 2·width for each earlier token.
  const growth = (earlier: number, probed: number) => (6 * width + earlier) / (6 * width + probed);
  const probed = tokens.length;
  const seconds = ({ prompts, promptTokens, decoded }: Work) =>
    prompts * prompt * (promptTokens / probed) * growth(promptTokens / 2, probed / 2) +
    decoded * step * growth(promptTokens, probed);
  return total(work.map(seconds));
}

/** `guessed` is for scenes that are yet to be generated. */
export async function announceTime(
  model: GaussianGpt,
  work: readonly Work[],
  guessed: boolean,
): Promise<void> {
  const time = formatDuration(await estimateSeconds(model, work));
  const condition = guessed ? `, if columns hold about ${USUAL_ROWS_PER_COLUMN} rows` : "";
  console.error(`The whole job should take roughly ${time} on this machine${condition}.`);
}
