/** The stage that measures checkpoints: held-out events, then generated scenes of each size. */

import { Generator, scope } from "../../../engine/mod.ts";
import {
  type CheckpointSource,
  checkpointConfig,
  Decoder,
  generateScene,
  loadCheckpoint,
  type Rollout,
  replayScene,
} from "../../gaussiangpt/mod.ts";
import { defineJob, type Run, total } from "../../run/mod.ts";
import { measurersThatFit } from "../budget/memory.ts";
import { sizeInColumns } from "../rollouts.ts";
import { systemName } from "../training/arms.ts";
import { type Corpus, hasPairs, openScene, type Part } from "../training/corpus.ts";
import type { Trained } from "../training/loop.ts";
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

const job = defineJob(import.meta.url, "measure", async (context: Measuring) => {
  const { corpus, part, stretches } = context;
  const heldOut: Rollout[] = [];
  for (const source of stretches > 0 ? corpus[part].filter(hasPairs) : []) {
    heldOut.push(await replayScene(await openScene(source, corpus.codebook), corpus.codebook));
  }
  const wanted = Object.entries(context.scenes).flatMap(([metres, length]) =>
    Array.from({ length }, (_, index) => ({ metres: Number(metres), index })),
  );
  const area = (scenes: typeof wanted) => total(scenes.map(({ metres }) => metres * metres));

  return async ({ checkpoint, seed }: Measured, tools) => {
    using _ = scope();
    const model = await loadCheckpoint(checkpoint);
    const done = tools.restore<Measurements>() ?? { heldOut: [], generated: [] };
    for (let i = done.heldOut.length; i < heldOut.length; i++) {
      const generator = new Generator(`held out ${i}`);
      done.heldOut.push(await scoreHeldOut(model, heldOut[i], stretches, generator));
    }
    for (const { metres, index } of wanted.slice(done.generated.length)) {
      using _ = scope();
      tools.save(done);
      const generator = new Generator(`${part} ${seed}/${metres}/${index}`);
      const rollout = await generateScene(new Decoder(model), sizeInColumns(metres), generator);
      done.generated.push({ metres, index, rollout });
      tools.progress(area(done.generated) / area(wanted));
    }
    return pack(done);
  };
});

export async function measureAll(run: Run, name: string, context: Measuring, units: Measured[]) {
  const configs = await Promise.all(units.map(({ checkpoint }) => checkpointConfig(checkpoint)));
  const maxWorkers = run.onGpu
    ? 1
    : Math.min(...configs.map((c) => measurersThatFit(run.memory, c)));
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
