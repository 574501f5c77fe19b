/** Two ways to answer the sampler's calls: draw from a model, or read off a finished scene. */

import type { Generator } from "../../engine/mod.ts";
import { ColumnParser } from "./parser.ts";
import {
  DEFAULT_SAMPLER,
  isBootstrap,
  type Respond,
  runSampler,
  type SamplerSettings,
} from "./sampler.ts";
import { DEFAULT_SAMPLING, drawIndex, type Sampling } from "./sampling.ts";
import { type Rollout, type Scene, type SceneSize, windowRows } from "./scene.ts";
import { encode, legalToken, type TokenModel } from "./tokens.ts";

/** The official sampler warms up by a tenth for each retry past this many. */
const COLD_RETRIES = 5;

export function modelResponder(
  model: TokenModel,
  sampling: Sampling,
  generator: Generator,
): Respond {
  const { codebook } = model;
  // The retries of an empty column all start from one prompt, so the model is asked only once.
  let last: { tokens: number[]; logits: Float32Array } | undefined;
  async function firstLogits(tokens: number[]): Promise<Float32Array> {
    if (!last || !Bun.deepEquals(tokens, last.tokens)) {
      last = { tokens: [...tokens], logits: await model.nextLogits(tokens) };
    }
    return last.logits;
  }

  return async ({ targets, origin, prompt, budget, retry }) => {
    const temperature = sampling.temperature * (1 + 0.1 * Math.max(0, retry - COLD_RETRIES));
    const warmed = { ...sampling, temperature };
    const tokens = encode(prompt, origin, codebook);
    const parser = new ColumnParser(targets, origin, codebook);
    for (let drawn = 0; drawn < budget; drawn++) {
      const logits = await (drawn === 0 ? firstLogits(tokens) : model.nextLogits(tokens));
      const index = await drawIndex(logits, warmed, generator);
      const token = legalToken(tokens, index, codebook);
      if (!parser.push(token)) break;
      tokens.push(token);
    }
    return parser;
  };
}

/** Answers with the scene's own rows, from the call's first column to the end of the window. */
export function sceneResponder(scene: Scene, codebook: number): Respond {
  return async ({ targets, origin, budget }) => {
    const known = windowRows(scene, origin, targets[0]).length;
    const tokens = encode(windowRows(scene, origin).slice(known), origin, codebook);
    const parser = new ColumnParser(targets, origin, codebook);
    for (const token of tokens.slice(1, 1 + budget)) if (!parser.push(token)) break;
    return parser;
  };
}

/** What `generateScene` may be told. By default it samples as the official code is shipped. */
interface GenerateOptions {
  sampler?: SamplerSettings;
  sampling?: Sampling;
  /** Hears which share of the columns has been drawn. */
  progress?(done: number): void;
}

/** Samples a scene of any size with the official large-scene sampler. `model` is a `Decoder`. */
export function generateScene(
  model: TokenModel,
  size: SceneSize,
  generator: Generator,
  { sampler = DEFAULT_SAMPLER, sampling = DEFAULT_SAMPLING, progress }: GenerateOptions = {},
): Promise<Rollout> {
  const respond = modelResponder(model, sampling, generator);
  let drawn = 0;
  return runSampler(size, sampler, async (call) => {
    const answer = await respond(call);
    const { targets, retry } = call;
    if (retry === 0) drawn += isBootstrap(targets[0]) ? targets.length : answer.reached;
    progress?.(drawn / (size[0] * size[1]));
    return answer;
  });
}

/** The steps by which the sampler would have come to a given scene. */
export function replayScene(
  scene: Scene,
  codebook: number,
  sampler: SamplerSettings = DEFAULT_SAMPLER,
): Promise<Rollout> {
  return runSampler(scene.size, sampler, sceneResponder(scene, codebook));
}
