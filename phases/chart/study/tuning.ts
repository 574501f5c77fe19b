/** The choice of β and λe, on validation scenes alone. */
import type { Figure, Run } from "../../run/mod.ts";
import type { CheckpointSource } from "../files/checkpoint.ts";
import { compare, estimateAll } from "../outcomes/compare.ts";
import { latentEmbedding } from "../outcomes/descriptor.ts";
import { armStatistics, CHUNK_METRES, Reference } from "../outcomes/figures.ts";
import { realScenes } from "../outcomes/real.ts";
import { jointStatus, QUALITY, type Status, statusOf } from "../outcomes/verdict.ts";
import type { Arm } from "../training/arms.ts";
import type { Corpus } from "../training/corpus.ts";
import { type Profile, TUNING_SEED } from "./profiles.ts";
import { asSystem, fineTuning, measureAll, trainAll } from "./stages.ts";

export type Candidate = { beta: number; lambda: number; event_js: Figure; quality: Status };

/** The lowest event JS among the candidates whose quality stands best. Ties go to the first. */
export function choose(candidates: readonly Candidate[]): Candidate {
  const rank = ({ quality }: Candidate) => ["met", "open", "missed"].indexOf(quality);
  return candidates.toSorted(
    (a, b) => rank(a) - rank(b) || (a.event_js ?? 0) - (b.event_js ?? 0),
  )[0];
}

/** Trains the method under each setting, and a standard fine-tune to hold its quality against. */
export async function tryCandidates(
  run: Run,
  { grid, updates, stretches, scenes }: Profile,
  corpus: Corpus,
  checkpoint: CheckpointSource,
  method: Arm,
): Promise<Candidate[]> {
  const recipes = [
    fineTuning("standard", TUNING_SEED, { beta: 0, lambda: 0, updates }),
    ...grid.map(({ beta, lambda }) =>
      fineTuning(method, TUNING_SEED, {
        name: `beta${beta}_lambda${lambda}`,
        beta,
        lambda,
        updates,
      }),
    ),
  ];
  const trained = await trainAll(run, "tune", { corpus, start: { checkpoint } }, recipes);

  const part = "validation";
  const { chunks, seamScale } = realScenes(corpus, part);
  const chunksOnly = { [CHUNK_METRES]: scenes[CHUNK_METRES] };
  const measuring = { corpus, part, stretches, scenes: chunksOnly, seamScale } as const;
  const measured = await measureAll(run, "validate", measuring, trained.map(asSystem));

  const reference = new Reference(chunks, latentEmbedding(chunks.flat(), corpus.codebook));
  const [standard, ...tried] = measured.map((one) => estimateAll(armStatistics([one], reference)));
  return tried.map((estimates, i) => ({
    ...grid[i],
    event_js: estimates.event_js.value,
    quality: jointStatus(
      QUALITY.map((need) => statusOf(need, compare(need.figure, estimates, "standard", standard))),
    ),
  }));
}
