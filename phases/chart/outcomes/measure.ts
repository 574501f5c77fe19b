/** The stage that measures checkpoints: held-out events, then generated scenes of each size. */

import { Generator, scope } from "../../../engine/mod.ts";
import {
  type Batching,
  type CheckpointSource,
  checkpointConfig,
  generateScene,
  loadCheckpoint,
  modelBytes,
  type Rollout,
  replayScene,
  type TokenModel,
} from "../../gaussiangpt/mod.ts";
import { defineJob, mean, type Run, total } from "../../run/mod.ts";
import { batchingFor, measurersThatFit } from "../memory.ts";
import { asking, timerFor, usualWindowTokens } from "../rehearsal.ts";
import { promptsIn, sizeInColumns } from "../rollouts.ts";
import { systemName } from "../training/arms.ts";
import { type Corpus, hasPairs, openScene } from "../training/corpus.ts";
import type { Trained } from "../training/loop.ts";
import type { Part } from "../training/split.ts";
import { type Measurements, pack, type System } from "./evidence.ts";
import { scoreHeldOut } from "./held-out.ts";

type Measured = System & { checkpoint: CheckpointSource };

interface Measuring {
  corpus: Corpus;
  part: Part;
  /** Of each held-out scene. */
  stretches: number;
  /** How many scenes each system generates, by their side in metres. */
  scenes: Record<number, number>;
}

/** A scene to generate. */
type Order = { metres: number; index: number };
const byPlace = (a: Order, b: Order) => a.metres - b.metres || a.index - b.index;
const areaOf = (scenes: readonly Order[]) => total(scenes.map(({ metres }) => metres * metres));

const job = defineJob(import.meta.url, "measure", async (context: Measuring, _, tuning) => {
  const { corpus, part, stretches } = context;
  const batching = tuning as Batching;
  const { sampler } = corpus;
  const heldOut: Rollout[] = [];
  for (const source of stretches > 0 ? corpus[part].filter(hasPairs) : []) {
    const scene = await openScene(source, corpus.codebook);
    heldOut.push(await replayScene(scene, corpus.codebook, sampler));
  }
  // All sizes share one batch. The largest start first, so that the small ones fill in beside them.
  const orders = Object.entries(context.scenes)
    .flatMap(([metres, count]) =>
      Array.from({ length: count }, (_, index) => ({ metres: Number(metres), index })),
    )
    .sort((a, b) => b.metres - a.metres);

  return async ({ checkpoint, seed }: Measured, tools) => {
    using _ = scope();
    const model = await loadCheckpoint(checkpoint);
    const done = tools.restore<Measurements>() ?? { heldOut: [], generated: [] };
    // Under `--estimate`, each stretch counts as two prompts of half a window.
    const prompts = 2 * stretches * heldOut.length;
    tools.skip?.({
      seconds: prompts * (await timerFor(model, tools.skip))(usualWindowTokens(model.config) / 2),
    });
    for (let i = done.heldOut.length; i < heldOut.length && !tools.skip; i++) {
      const generator = new Generator(`held out ${i}`);
      done.heldOut.push(await scoreHeldOut(model, heldOut[i], stretches, generator));
    }
    const isDone = (order: Order) => done.generated.some((scene) => byPlace(scene, order) === 0);
    async function generate({ metres, index }: Order, decoder: TokenModel): Promise<void> {
      const generator = new Generator(`${part} ${seed}/${metres}/${index}`);
      const rollout = await generateScene(decoder, sizeInColumns(metres), generator, { sampler });
      if (done.generated.push({ metres, index, rollout }) % batching.batch === 0) tools.save(done);
      tools.progress(areaOf(done.generated) / areaOf(orders));
    }
    tools.save(done);
    const left = orders.filter((order) => !isDone(order));
    await asking(model, batching, tools)(left, generate);
    done.generated.sort(byPlace);
    return pack(done);
  };
});

export async function measureAll(run: Run, name: string, what: Measuring, units: Measured[]) {
  const configs = await Promise.all(units.map(({ checkpoint }) => checkpointConfig(checkpoint)));
  const [largest] = configs.sort((a, b) => modelBytes(b).weights - modelBytes(a).weights);
  const widest = sizeInColumns(Math.max(0, ...Object.keys(what.scenes).map(Number)));
  const values = await run.stage({
    name,
    job,
    context: what,
    units,
    key: (system) => system.name,
    tuning: largest && batchingFor(run, largest, promptsIn(widest, what.corpus.sampler)),
    // An export of pairs alone has no model to measure.
    maxWorkers: run.onGpu || !largest ? 1 : measurersThatFit(run.memory, largest),
  });
  return units.map(({ name, arm, seed }, i) => ({ name, arm, seed, packed: values[i] }));
}

export const asSystem = ({ recipe, checkpoint }: Trained): Measured => ({ ...recipe, checkpoint });

/** The base model under each seed of the `systems`, and then those. */
export function withBase(checkpoint: CheckpointSource, systems: Measured[]): Measured[] {
  const seeds = [...new Set(systems.map(({ seed }) => seed))].sort((a, b) => a - b);
  const base = (seed: number) => ({ name: systemName("base", seed), seed, checkpoint });
  return [...seeds.map((seed) => ({ ...base(seed), arm: "base" as const })), ...systems];
}

/**
 * Each arm's time and memory. They differ from run to run, so only the manifest holds them. `stages`
 * names the stage that did each kind of work, as in `{ training: "arms" }`.
 */
export function armCosts(run: Run, systems: readonly System[], stages: Record<string, string>) {
  const costOf = (own: System[], stage: string) => {
    const costs = own.flatMap(({ name }) => run.costOf(stage, name) ?? []);
    if (costs.length === 0) return null;
    return {
      seconds_per_seed: Number(mean(costs.map(({ seconds }) => seconds))?.toFixed(3)),
      peak_tensor_mib: Math.ceil(Math.max(...costs.map(({ peakBytes }) => peakBytes)) / (1 << 20)),
    };
  };
  const rows = [...Map.groupBy(systems, ({ arm }) => arm)].map(([arm, own]) => {
    const works = Object.entries(stages).map(([work, stage]) => [work, costOf(own, stage)]);
    return { arm, ...Object.fromEntries(works) };
  });
  return { arm_costs: rows };
}
