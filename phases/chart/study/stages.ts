/** The study's stages, which its subcommands share. Each is a list of units that shards divide. */
import { scope } from "../../../engine/mod.ts";
import { defineJob, type Run } from "../../run/mod.ts";
import { contextFreeLoss } from "../baseline.ts";
import { measurersThatFit, trainersThatFit, USUAL_WINDOW_TOKENS } from "../budget/memory.ts";
import { cropTokens } from "../crops.ts";
import { Decoder } from "../decoder.ts";
import { type CheckpointSource, checkpointConfig, loadCheckpoint } from "../files/checkpoint.ts";
import type { Tables } from "../gates/decide.ts";
import { spread } from "../gates/gate.ts";
import type { Measurements } from "../outcomes/figures.ts";
import { type Measuring, measureJob, type System } from "../outcomes/measure.ts";
import { type Arm, DROPOUT } from "../training/arms.ts";
import {
  type Corpus,
  fixedWindows,
  longestWindow,
  openScene,
  type SceneSource,
} from "../training/corpus.ts";
import {
  allTrained,
  type Recipe,
  type Trained,
  type Training,
  trainJob,
} from "../training/loop.ts";
import type { ModelConfig } from "../weights.ts";
import { FINE_TUNING_RATE } from "./profiles.ts";

/** The context-free baseline is counted on one window each of so many training scenes. */
const BASELINE_SCENES = 200;

export const systemName = (arm: System["arm"], seed: number) => `${arm}_seed${seed}`;

/** As the official model was trained: cross-entropy alone, and no dropout. */
export function pretraining(updates: number): Recipe {
  const objective = { arm: "standard", beta: 0, lambda: 0 } as const;
  return { name: "base", ...objective, seed: 0, updates, accumulation: 1, rate: 1, dropout: 0 };
}

export function fineTuning(
  arm: Arm,
  seed: number,
  settings: Pick<Recipe, "beta" | "lambda" | "updates"> & Partial<Recipe>,
): Recipe {
  const usual = { accumulation: 1, rate: FINE_TUNING_RATE, dropout: DROPOUT };
  return { name: systemName(arm, seed), arm, seed, ...usual, ...settings };
}

const nameOf = ({ name }: { name: string }) => name;

export async function trainAll(
  run: Run,
  name: string,
  context: Training,
  units: readonly Recipe[],
): Promise<Trained[]> {
  const { start, corpus } = context;
  const config = "config" in start ? start.config : await checkpointConfig(start.checkpoint);
  const maxWorkers = run.onGpu ? 1 : trainersThatFit(config, longestWindow(corpus));
  return allTrained(
    await run.stage({ name, job: trainJob, context, units, key: nameOf, maxWorkers }),
  );
}

export type Measured = System & Measurements;

export async function measureAll(
  run: Run,
  name: string,
  context: Measuring,
  units: readonly System[],
): Promise<Measured[]> {
  const configs = await Promise.all(units.map(({ checkpoint }) => checkpointConfig(checkpoint)));
  const fit = (config: ModelConfig) => measurersThatFit(config, USUAL_WINDOW_TOKENS);
  const maxWorkers = run.onGpu ? 1 : Math.min(...configs.map(fit));
  const values = await run.stage({
    name,
    job: measureJob,
    context,
    units,
    key: nameOf,
    maxWorkers,
  });
  return units.map((system, i) => ({ ...system, ...values[i] }));
}

export const asSystem = ({ recipe: { name, arm, seed }, checkpoint }: Trained): System => ({
  name,
  arm,
  seed,
  checkpoint,
});

export const baseSystems = (checkpoint: CheckpointSource, seeds: readonly number[]): System[] =>
  seeds.map((seed) => ({ name: systemName("base", seed), arm: "base", seed, checkpoint }));

const fitJob = defineJob(import.meta.url, "fit", (corpus: Corpus) => {
  const crop = (source: SceneSource, index: number) => {
    const scene = openScene(source, corpus);
    return cropTokens(scene, fixedWindows(scene, corpus, index, 1)[0], corpus.codebook);
  };
  const baseline = contextFreeLoss(
    spread(corpus.train, BASELINE_SCENES).map(crop),
    corpus.codebook,
  );
  return async (checkpoint: CheckpointSource) => {
    using _ = scope();
    const decoder = new Decoder(await loadCheckpoint(checkpoint));
    const rows: NonNullable<Tables["fit"]> = [];
    for (const [index, source] of corpus.validation.entries()) {
      const tokens = crop(source, index);
      rows.push({
        scene: source.id,
        family: source.family,
        tokens: tokens.length - 1,
        model_loss: await decoder.loss(tokens),
        context_free_loss: baseline(tokens),
      });
    }
    return rows;
  };
});

/** A model's loss on one window of each validation scene, beside the context-free baseline's. */
export async function validationFit(run: Run, corpus: Corpus, checkpoint: CheckpointSource) {
  const stage = {
    name: "fit",
    job: fitJob,
    context: corpus,
    units: [checkpoint],
    key: () => "model",
  };
  return (await run.stage(stage))[0];
}
