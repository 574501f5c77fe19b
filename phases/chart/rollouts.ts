/** The stage in which a model generates scenes, one unit each. */

import { Generator, scope } from "../../engine/mod.ts";
import { defineJob, type Run } from "../run/mod.ts";
import { Decoder } from "./decoder.ts";
import { modelResponder } from "./generate.ts";
import { GaussianGpt } from "./model.ts";
import { isBootstrap, runSampler, type SamplerSettings } from "./sampler.ts";
import type { Sampling } from "./sampling.ts";
import type { Rollout, SceneSize } from "./scene.ts";
import type { ModelConfig } from "./weights.ts";

export interface RolloutSettings {
  size: SceneSize;
  count: number;
  /** Scene i depends on this and on i alone. */
  seed: number;
  sampler: SamplerSettings;
  sampling: Sampling;
}

const rolloutJob = defineJob(
  import.meta.url,
  "rollouts",
  ({ config, size, seed, sampler, sampling }: RolloutSettings & { config: ModelConfig }, weights) =>
    async (index: number, tools) => {
      using _ = scope();
      const decoder = new Decoder(new GaussianGpt(config, weights));
      const respond = modelResponder(decoder, sampling, new Generator(`scene ${seed} ${index}`));
      let drawn = 0;
      return await runSampler(size, sampler, async (call) => {
        const answer = await respond(call);
        if (call.retry === 0)
          drawn += isBootstrap(call.targets[0]) ? call.targets.length : answer.reached;
        tools.progress(drawn / (size[0] * size[1]));
        return answer;
      });
    },
);

export function runRollouts(
  run: Run,
  model: GaussianGpt,
  settings: RolloutSettings,
  maxWorkers?: number,
): Promise<Rollout[]> {
  return run.stage({
    name: rolloutJob.name,
    job: rolloutJob,
    context: { ...settings, config: model.config },
    units: Array.from({ length: settings.count }, (_, index) => index),
    key: String,
    weights: model.weights,
    maxWorkers,
  });
}
