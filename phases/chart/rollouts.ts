/** The stage in which a model generates scenes, one unit each. */

import { Generator, scope } from "../../engine/mod.ts";
import {
  COLUMNS_PER_METRE,
  DEFAULT_SAMPLER,
  DEFAULT_SAMPLING,
  Decoder,
  GaussianGpt,
  generateScene,
  type ModelConfig,
  type SamplerSettings,
  type Sampling,
  type SceneSize,
  sidecarName,
} from "../gaussiangpt/mod.ts";
import { defineJob, type Run } from "../run/mod.ts";
import { sharing } from "./budget/memory.ts";

export interface RolloutSettings {
  size: SceneSize;
  count: number;
  /** Scene i depends on this and on i alone. */
  seed: number;
  sampler: SamplerSettings;
  sampling: Sampling;
}

export function sizeInColumns(metres: number): SceneSize {
  const side = Math.round(metres * COLUMNS_PER_METRE);
  return [side, side];
}

/** As the official code is shipped, from seed 0. */
export function usualRollouts(metres: number, count: number): RolloutSettings {
  const [sampler, sampling] = [DEFAULT_SAMPLER, DEFAULT_SAMPLING];
  return { size: sizeInColumns(metres), count, seed: 0, sampler, sampling };
}

type Context = RolloutSettings & { config: ModelConfig };

const job = defineJob(import.meta.url, "rollouts", (context: Context, weights) => {
  const model = new GaussianGpt(context.config, weights);
  return async (index: number, { progress }) => {
    using _ = scope();
    const generator = new Generator(`scene ${context.seed} ${index}`);
    const options = { ...context, progress };
    const rollout = await generateScene(new Decoder(model), context.size, generator, options);
    return { id: sidecarName(index), family: sidecarName(index), rollout };
  };
});

export function runRollouts(run: Run, model: GaussianGpt, settings: RolloutSettings) {
  const context = { ...settings, config: model.config };
  const units = Array.from({ length: settings.count }, (_, index) => index);
  return run.stage({ name: job.name, job, context, units, key: String, ...sharing(run, model) });
}
