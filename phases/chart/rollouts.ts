/** The stage in which a model generates scenes. */

import { Generator } from "../../engine/mod.ts";
import {
  type Batching,
  COLUMNS_PER_METRE,
  DEFAULT_SAMPLER,
  DEFAULT_SAMPLING,
  GaussianGpt,
  generateScene,
  type ModelConfig,
  type Rollout,
  type SamplerSettings,
  type Sampling,
  type SceneSize,
  sidecarName,
  WINDOW,
} from "../gaussiangpt/mod.ts";
import { defineJob, type Run, total } from "../run/mod.ts";
import { batchingFor, decodersThatFit } from "./memory.ts";
import { asking, type EachItem } from "./rehearsal.ts";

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

export const samplerWith = (yRange = DEFAULT_SAMPLER.yRange) => ({ ...DEFAULT_SAMPLER, yRange });

/** As the official code is shipped, from seed 0. */
export function usualRollouts(metres: number, count: number): RolloutSettings {
  const [sampler, sampling] = [DEFAULT_SAMPLER, DEFAULT_SAMPLING];
  return { size: sizeInColumns(metres), count, seed: 0, sampler, sampling };
}

/** How many origins the sampler uses in a slice. Each one's prompt can grow into the next slice's. */
export function promptsIn([, y]: SceneSize, { yOffset, yRange } = DEFAULT_SAMPLER): number {
  const [first, last] = [yOffset + yRange, y - WINDOW];
  return 1 + Math.ceil(Math.max(0, last - first) / yRange);
}

/** Generates the scenes with these numbers. `progress` hears of them as a whole. */
export function generateAll(
  each: EachItem,
  indices: number[],
  { size, seed, sampler, sampling }: RolloutSettings,
  progress?: (done: number) => void,
): Promise<Rollout[]> {
  const done = indices.map(() => 0);
  return each([...indices.entries()], ([i, index], model) =>
    generateScene(model, size, new Generator(`scene ${seed} ${index}`), {
      sampler,
      sampling,
      progress(share) {
        done[i] = share;
        progress?.(total(done) / done.length);
      },
    }),
  );
}

/** 0 to `count` − 1, in groups of up to `size`. */
export const inGroups = (count: number, size: number): number[][] => [
  ...Map.groupBy(Array(count).keys(), (index) => Math.floor(index / size)).values(),
];

type Context = RolloutSettings & { config: ModelConfig };

const job = defineJob(import.meta.url, "rollouts", (context: Context, weights, batching) => {
  const model = new GaussianGpt(context.config, weights);
  return (indices: number[], tools) =>
    generateAll(asking(model, batching as Batching, tools), indices, context, tools.progress);
});

/** A unit, and so the least that a shard does, is `batch` scenes. */
export async function runRollouts(
  run: Run,
  model: GaussianGpt,
  settings: RolloutSettings,
  batch = 1,
) {
  const { config } = model;
  const batches = await run.stage({
    name: job.name,
    job,
    context: { ...settings, config },
    units: inGroups(settings.count, batch),
    key: (indices) => indices.join("+"),
    weights: model.stateDict(),
    tuning: batchingFor(run, config, promptsIn(settings.size, settings.sampler)),
    maxWorkers: decodersThatFit(run.memory, config),
  });
  return batches
    .flat()
    .map((rollout, i) => ({ id: sidecarName(i), family: sidecarName(i), rollout }));
}
