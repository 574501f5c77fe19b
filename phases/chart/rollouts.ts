/** The stage in which a model generates scenes. */

import { Generator } from "../../engine/mod.ts";
import {
  type Batching,
  COLUMNS_PER_METRE,
  DEFAULT_SAMPLER,
  DEFAULT_SAMPLING,
  decodeTogether,
  GaussianGpt,
  generateScene,
  type ModelConfig,
  type Rollout,
  type SamplerSettings,
  type Sampling,
  type SceneSize,
  sidecarName,
  type TokenModel,
  WINDOW,
} from "../gaussiangpt/mod.ts";
import { defineJob, type Run, total } from "../run/mod.ts";
import { batchingFor, sharing } from "./budget/memory.ts";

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

/** How many origins the sampler uses in a slice. Each one's prompt can grow into the next slice's. */
export function promptsIn([, y]: SceneSize, { yOffset, yRange } = DEFAULT_SAMPLER): number {
  const [first, last] = [yOffset + yRange, y - WINDOW];
  return 1 + Math.ceil(Math.max(0, last - first) / yRange);
}

/** Generates a scene from each seed. `progress` hears of the batch as a whole. */
export function generateAll(
  model: GaussianGpt,
  seeds: string[],
  {
    size,
    batching,
    sampler,
    sampling,
  }: Partial<RolloutSettings> & { size: SceneSize; batching: Batching },
  progress?: (done: number) => void,
): Promise<Rollout[]> {
  const done = seeds.map(() => 0);
  const generate = ([i, seed]: [number, string], decoder: TokenModel) =>
    generateScene(decoder, size, new Generator(seed), {
      sampler,
      sampling,
      progress(share) {
        done[i] = share;
        progress?.(total(done) / done.length);
      },
    });
  return decodeTogether(model, [...seeds.entries()], generate, batching);
}

/** 0 to `count` − 1, in groups of up to `size`. */
export const inGroups = (count: number, size: number): number[][] => [
  ...Map.groupBy(Array(count).keys(), (index) => Math.floor(index / size)).values(),
];

export const sceneSeed = ({ seed }: RolloutSettings, index: number) => `scene ${seed} ${index}`;

type Context = RolloutSettings & { config: ModelConfig; batching: Batching };

const job = defineJob(import.meta.url, "rollouts", (context: Context, weights) => {
  const model = new GaussianGpt(context.config, weights);
  return async (indices: number[], { progress }) => {
    const seeds = indices.map((index) => sceneSeed(context, index));
    return generateAll(model, seeds, context, progress);
  };
});

/** A unit, and so the least that a shard does, is `batch` scenes. */
export async function runRollouts(
  run: Run,
  model: GaussianGpt,
  settings: RolloutSettings,
  batch = 1,
) {
  const { config } = model;
  const batching = batchingFor(run, config, promptsIn(settings.size, settings.sampler));
  const [context, units] = [{ ...settings, config, batching }, inGroups(settings.count, batch)];
  const stage = { name: job.name, job, context, units, key: (unit: number[]) => unit.join("+") };
  const rollouts = (await run.stage({ ...stage, ...sharing(run, model) })).flat();
  return rollouts.map((rollout, i) => ({ id: sidecarName(i), family: sidecarName(i), rollout }));
}
