/** The job that measures one checkpoint: held-out events, then generated scenes of each size. */
import { Generator, scope } from "../../../engine/mod.ts";
import { defineJob } from "../../run/mod.ts";
import { Decoder } from "../decoder.ts";
import { type CheckpointSource, loadCheckpoint } from "../files/checkpoint.ts";
import { generateScene, replayScene } from "../generate.ts";
import type { GaussianGpt } from "../model.ts";
import type { Rollout } from "../scene.ts";
import type { SeamScale } from "../seam.ts";
import { COLUMNS_PER_METRE } from "../tokens.ts";
import type { Arm } from "../training/arms.ts";
import { type Corpus, hasPairs, openScene } from "../training/corpus.ts";
import { tilesOf } from "./chunks.ts";
import type { GeneratedScene, Measurements } from "./figures.ts";
import { scoreHeldOut } from "./held-out.ts";
import { observeSeams } from "./seams.ts";

/** One checkpoint to measure. The base model is measured once under each seed of the arms. */
export interface System {
  name: string;
  arm: Arm | "base";
  /** It picks the generation seeds too, so that arms share them. */
  seed: number;
  checkpoint: CheckpointSource;
}

export interface Measuring {
  corpus: Corpus;
  part: "validation" | "test";
  /** Of each held-out scene. */
  stretches: number;
  /** How many scenes each system generates, by their side in metres. */
  scenes: Record<number, number>;
  seamScale: SeamScale;
}

/** The official sampler, at its shipped settings. */
export async function sampleScene(
  model: GaussianGpt,
  metres: number,
  seed: string,
): Promise<Rollout> {
  using _ = scope();
  const side = metres * COLUMNS_PER_METRE;
  return await generateScene(new Decoder(model), [side, side], new Generator(seed));
}

async function generate(
  model: GaussianGpt,
  system: System,
  context: Measuring,
  metres: number,
  index: number,
) {
  const rollout = await sampleScene(
    model,
    metres,
    `${context.part} ${system.seed}/${metres}/${index}`,
  );
  return {
    metres,
    tiles: tilesOf(rollout, `${system.name}/${metres}m/${index}`),
    seams: observeSeams(rollout, context.seamScale, model.config.codebook),
    columns: rollout.columns.length,
    retried: rollout.steps.filter((step) => step.retried).length,
    empty: rollout.columns.filter((rows) => rows.length === 0).length,
    rollout: index === 0 ? rollout : null,
  } satisfies GeneratedScene;
}

export const measureJob = defineJob(import.meta.url, "measure", async (context: Measuring) => {
  const { corpus, part, stretches } = context;
  const heldOut: Rollout[] = [];
  for (const source of stretches > 0 ? corpus[part].filter(hasPairs) : []) {
    heldOut.push(await replayScene(openScene(source, corpus), corpus.codebook));
  }
  const wanted = Object.entries(context.scenes).flatMap(([metres, count]) =>
    Array.from({ length: count }, (_, index) => [Number(metres), index] as const),
  );
  const area = (scenes: typeof wanted) => scenes.reduce((sum, [side]) => sum + side * side, 0);

  return async (system: System, tools): Promise<Measurements> => {
    using _ = scope();
    const model = await loadCheckpoint(system.checkpoint);
    const done = tools.restore<Measurements>() ?? { heldOut: [], generated: [] };
    for (let i = done.heldOut.length; i < heldOut.length; i++) {
      done.heldOut.push(
        await scoreHeldOut(model, heldOut[i], stretches, new Generator(`held out ${i}`)),
      );
    }
    for (const [metres, index] of wanted.slice(done.generated.length)) {
      tools.save(done);
      done.generated.push(await generate(model, system, context, metres, index));
      tools.progress(area(wanted.slice(0, done.generated.length)) / area(wanted));
    }
    return done;
  };
});
