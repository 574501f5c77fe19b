/** How long a job will take, so that the user hears of it before it starts. */

import { scope } from "../../../engine/mod.ts";
import {
  Decoder,
  eosToken,
  type GaussianGpt,
  POSITIONS,
  type SceneFile,
  type SceneSize,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { formatDuration, type SharedOptions, total } from "../../run/mod.ts";
import type { RolloutSettings } from "../rollouts.ts";

/** What to expect of scenes not yet generated: the official crops aim at 6 rows a column or more. */
const USUAL_ROWS_PER_COLUMN = 6;

/** Prompts to read, all of about one length, and tokens to decode after them. */
interface Work {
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

export function generationWork({ size, count, sampler }: RolloutSettings): Work[] {
  const { calls, promptTokens } = mainPass(size, USUAL_ROWS_PER_COLUMN, sampler.yRange);
  const prompts = count * (calls + Math.max(0, size[0] - WINDOW));
  return [
    { prompts, promptTokens, decoded: count * 2 * USUAL_ROWS_PER_COLUMN * size[0] * size[1] },
  ];
}

/** Of the given scenes or, if there are none, of the `rollouts`. */
export function auditWork(files: readonly SceneFile[], rollouts: RolloutSettings): Work[] {
  // Each call's prompt is read under two origins, and each state takes two steps under each.
  const measuring = (size: SceneSize, rowsPerColumn: number, count = 1) => {
    const { states, calls, promptTokens } = mainPass(size, rowsPerColumn, rollouts.sampler.yRange);
    return { prompts: 2 * calls * count, promptTokens, decoded: 4 * states * count };
  };
  if (files.length > 0)
    return files.map(({ size, rows }) => measuring(size, rows / size[0] / size[1]));
  return [
    ...generationWork(rollouts),
    measuring(rollouts.size, USUAL_ROWS_PER_COLUMN, rollouts.count),
  ];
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

/** A shard or a merge does only part of the job, and says nothing. */
export async function announceTime(
  model: GaussianGpt,
  work: readonly Work[],
  { merge, shard, scenes }: SharedOptions & { scenes?: string },
): Promise<void> {
  if (merge || shard !== undefined) return;
  const time = formatDuration(await estimateSeconds(model, work));
  const condition = scenes ? "" : `, if columns hold about ${USUAL_ROWS_PER_COLUMN} rows`;
  console.error(`The whole job should take roughly ${time} on this machine${condition}.`);
}
