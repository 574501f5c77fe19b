/** The check before any gate: does the model predict the scenes better than token frequencies do? */

import { Generator, portable, scope } from "../../../engine/mod.ts";
import {
  type CheckpointSource,
  Decoder,
  eosToken,
  GaussianGpt,
  isPosition,
  loadCheckpoint,
  type ModelConfig,
  POSITIONS,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { defineJob, fraction, mean, type Run, total } from "../../run/mod.ts";
import { decodersThatFit } from "../memory.ts";
import { timerFor } from "../rehearsal.ts";
import { type Corpus, longestWindow, openScene, type SceneSource } from "../training/corpus.ts";
import { cropTokens, randomWindow, realWindowSeed } from "../training/crops.ts";
import { type JudgedGate, jointGate, type SceneRow, spread } from "./gate.ts";

/** One training crop of a scene, and its mean cross-entropy in nats. */
export type FitRow = SceneRow & { tokens: number; model_loss: number; context_free_loss: number };

/** The context-free baseline is counted on one window each of so many training scenes. */
const BASELINE_SCENES = 200;

/**
 * Counts how often each token occurs in `fitted`, starting from 1, and returns a sequence's mean
 * cross-entropy under those frequencies and the slot mask. Positions are counted by height, since a
 * random crop makes all columns alike.
 */
export function contextFreeLoss(fitted: readonly number[][], codebook: number) {
  // The 20 heights, EOS, and then the features.
  const counts = new Float64Array(WINDOW + 1 + codebook).fill(1);
  const classOf = (token: number) => {
    if (isPosition(token)) return token % WINDOW;
    return token === eosToken(codebook) ? WINDOW : WINDOW + 1 + token - POSITIONS;
  };
  for (const tokens of fitted) for (const token of tokens.slice(1)) counts[classOf(token)]++;

  const positionSlots = total(counts.subarray(0, WINDOW + 1));
  const featureSlots = total(counts.subarray(WINDOW + 1));
  const losses = counts.map((count, index) => {
    const tokensInClass = index < WINDOW ? WINDOW * WINDOW : 1;
    return portable.log((tokensInClass * (index <= WINDOW ? positionSlots : featureSlots)) / count);
  });
  return (tokens: number[]) => mean(tokens.slice(1).map((token) => losses[classOf(token)])) ?? 0;
}

/** A scene, and the seed that chooses its window. */
type Crop = SceneSource & { seed: string };

async function tokensOf(crop: Crop, codebook: number): Promise<number[]> {
  const scene = await openScene(crop, codebook);
  return cropTokens(scene, randomWindow(scene, crop, new Generator(crop.seed)), codebook);
}

const job = defineJob(import.meta.url, "fit", (config: ModelConfig, weights) => {
  const model = new GaussianGpt(config, weights);
  return async (crop: Crop, { skip }) => {
    using _ = scope();
    const tokens = await tokensOf(crop, config.codebook);
    skip?.({ seconds: (await timerFor(model, skip))(tokens.length) });
    return { tokens, loss: skip ? 0 : await new Decoder(model).loss(tokens) };
  };
});

/** Scores the model on the crops. Frequencies are counted on them too, unless `counted` is given. */
export async function runFit(run: Run, model: GaussianGpt, units: Crop[], counted?: number[][]) {
  const scored = await run.stage({
    name: job.name,
    job,
    context: model.config,
    units,
    key: ({ id }) => id,
    weights: model.stateDict(),
    maxWorkers: decodersThatFit(run.memory, model.config, longestWindow(units)),
  });
  counted ??= scored.map(({ tokens }) => tokens);
  const baseline = contextFreeLoss(counted, model.config.codebook);
  return scored.map(({ tokens, loss }, i) => ({
    scene: units[i].id,
    family: units[i].family,
    tokens: tokens.length - 1,
    model_loss: loss,
    context_free_loss: baseline(tokens),
  }));
}

/** On one window of each validation scene, with frequencies counted on training scenes. */
export async function validationFit(run: Run, corpus: Corpus, checkpoint: CheckpointSource) {
  const cropOf = (source: SceneSource, i: number) => ({ ...source, seed: realWindowSeed(i) });
  const counted: number[][] = [];
  for (const crop of spread(corpus.train, BASELINE_SCENES).map(cropOf)) {
    counted.push(await tokensOf(crop, corpus.codebook));
  }
  using _ = scope();
  const model = await loadCheckpoint(checkpoint);
  return await runFit(run, model, corpus.validation.map(cropOf), counted);
}

export function fitGate(rows: readonly FitRow[]): JudgedGate {
  const tokens = total(rows.map((row) => row.tokens));
  const [model, baseline] = (["model_loss", "context_free_loss"] as const).map((name) =>
    fraction(total(rows.map((row) => row[name] * row.tokens)), tokens),
  );
  const subject = "The model's cross-entropy, which must beat that of token frequencies,";
  return jointGate("The model's fit to the scenes", {
    tests: [{ name: "cross_entropy", subject, figure: model, threshold: { below: baseline ?? 0 } }],
    figures: { context_free_cross_entropy: baseline, tokens },
  });
}
