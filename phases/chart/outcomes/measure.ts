/** The stage that measures checkpoints: held-out events, then generated scenes of each size. */

import { Generator, scope } from "../../../engine/mod.ts";
import {
  type Batching,
  type CheckpointSource,
  checkpointConfig,
  loadCheckpoint,
  modelBytes,
  type Rollout,
  replayScene,
} from "../../gaussiangpt/mod.ts";
import { defineJob, type Run, total } from "../../run/mod.ts";
import { batchingFor, measurersThatFit } from "../budget/memory.ts";
import { generateAll, inGroups, promptsIn, sizeInColumns } from "../rollouts.ts";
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

/** With the way to generate at each size, which follows from the memory. */
type Context = Measuring & { batchings: Record<number, Batching> };

const job = defineJob(import.meta.url, "measure", async (context: Context) => {
  const { corpus, part, stretches } = context;
  const { sampler } = corpus;
  const heldOut: Rollout[] = [];
  for (const source of stretches > 0 ? corpus[part].filter(hasPairs) : []) {
    heldOut.push(
      await replayScene(await openScene(source, corpus.codebook), corpus.codebook, sampler),
    );
  }
  const sizes = Object.entries(context.scenes).map(([metres, count]) => [Number(metres), count]);
  const wholeArea = total(sizes.map(([metres, count]) => metres * metres * count));

  return async ({ checkpoint, seed }: Measured, tools) => {
    using _ = scope();
    const model = await loadCheckpoint(checkpoint);
    const done = tools.restore<Measurements>() ?? { heldOut: [], generated: [] };
    for (let i = done.heldOut.length; i < heldOut.length; i++) {
      const generator = new Generator(`held out ${i}`);
      done.heldOut.push(await scoreHeldOut(model, heldOut[i], stretches, generator));
    }
    for (const [metres, count] of sizes) {
      const [size, batching] = [sizeInColumns(metres), context.batchings[metres]];
      const first = done.generated.filter((scene) => scene.metres === metres).length;
      for (const group of inGroups(count - first, batching.batch)) {
        tools.save(done);
        const seeds = group.map((i) => `${part} ${seed}/${metres}/${first + i}`);
        const rollouts = await generateAll(model, seeds, { size, batching, sampler });
        done.generated.push(
          ...rollouts.map((rollout, i) => ({ metres, index: first + group[i], rollout })),
        );
        tools.progress(total(done.generated.map(({ metres }) => metres * metres)) / wholeArea);
      }
    }
    return pack(done);
  };
});

export async function measureAll(run: Run, name: string, what: Measuring, units: Measured[]) {
  const configs = await Promise.all(units.map(({ checkpoint }) => checkpointConfig(checkpoint)));
  const [largest] = configs.sort((a, b) => modelBytes(b).weights - modelBytes(a).weights);
  // An export of pairs alone has no model to measure.
  const maxWorkers = run.onGpu || !largest ? 1 : measurersThatFit(run.memory, largest);
  const context: Context = { ...what, batchings: {} };
  for (const metres of largest ? Object.keys(what.scenes).map(Number) : []) {
    const prompts = promptsIn(sizeInColumns(metres), what.corpus.sampler);
    context.batchings[metres] = batchingFor(run, largest, prompts);
  }
  const values = await run.stage({ name, job, context, units, key: (u) => u.name, maxWorkers });
  return units.map(({ name, arm, seed }, i) => ({ name, arm, seed, packed: values[i] }));
}

export const asSystem = ({ recipe, checkpoint }: Trained): Measured => ({ ...recipe, checkpoint });

/** The base model under each seed of the `systems`, and then those. */
export function withBase(checkpoint: CheckpointSource, systems: Measured[]): Measured[] {
  const seeds = [...new Set(systems.map(({ seed }) => seed))].sort((a, b) => a - b);
  const base = (seed: number) => ({ name: systemName("base", seed), seed, checkpoint });
  return [...seeds.map((seed) => ({ ...base(seed), arm: "base" as const })), ...systems];
}
