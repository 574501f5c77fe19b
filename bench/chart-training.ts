/**
 * One update of chart-event consistency at the full profile's size, beside the same in PyTorch.
 * Both get the same weights and batches, take the same exact savings, and run on the same cores.
 *
 *     bun bench/chart-training.ts [threads]
 */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { encodeTorch, Generator, scope, useBackend } from "../engine/mod.ts";
import { PROFILES } from "../phases/chart/profiles.ts";
import { DROPOUT, FINE_TUNING_RATE } from "../phases/chart/training/arms.ts";
import { Batches } from "../phases/chart/training/batches.ts";
import { generatedCorpus } from "../phases/chart/training/corpus.ts";
import { type Batch, batchLoss } from "../phases/chart/training/loss.ts";
import { Optimizers } from "../phases/chart/training/optimizers.ts";
import { GaussianGpt, initialWeights, positionToken } from "../phases/gaussiangpt/mod.ts";
import { interleaved, PYTHON, startPeer, timed } from "./timing.ts";

const BATCHES = 4;
const OBJECTIVE = { arm: "chart_event", beta: 1, lambda: 1 } as const;
/** Far more updates than are run, so that the schedules stand still. */
const HORIZON = 1e9;

const threads = Number(process.argv[2] ?? 2);
const backend = await useBackend("auto", { threads });
const { model: config, flats } = PROFILES.full;
const source = new Batches(generatedCorpus(flats, config));
const batches: Batch[] = [];
for (let number = 0; number < BATCHES; number++) batches.push(await source.draw(0, number, true));

const model = new GaussianGpt(config, initialWeights(config, new Generator("bench")));
const optimizers = new Optimizers(model, FINE_TUNING_RATE, HORIZON);
const generator = new Generator("dropout");

/** One update for each batch. Gives their losses. */
async function round(dropout: number): Promise<number[]> {
  const losses: number[] = [];
  for (const batch of batches) {
    using _ = scope();
    const { total } = batchLoss(model, batch, OBJECTIVE, { rate: dropout, generator });
    total.backward();
    optimizers.step(0);
    losses.push(await total.item());
  }
  return losses;
}

async function startPyTorch() {
  const weights = model.stateDict();
  const plain = batches.map(({ crop, selections }) => ({
    crop,
    sides: [0, 1].map((side) =>
      selections.map(({ sequence, slots }) => {
        const { tokens, origin } = sequence.charts[side];
        const rows = slots.map(({ index, target, event, feature }) => [
          index,
          positionToken(target, 0, origin),
          event,
          feature ?? -1,
        ]);
        return { tokens, slots: rows };
      }),
    ),
  }));
  const folder = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
  try {
    const path = join(folder, "work.pt");
    writeFileSync(
      path,
      await encodeTorch({ weights, batches: plain, ...config, rate: FINE_TUNING_RATE, threads }),
    );
    return await startPeer([PYTHON, join(import.meta.dir, "chart-training.py"), path]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

using peer = await startPyTorch();
const contenders = [timed(() => round(DROPOUT))];
if (peer) {
  const [ours, theirs] = [await round(0), await peer.ask<number[]>({ dropout: 0 })];
  const gap = Math.max(...ours.map((loss, i) => Math.abs(loss - theirs[i])));
  console.log(
    `Without dropout, the first ${BATCHES} losses differ by at most ${gap.toExponential(1)}.`,
  );
  contenders.push(timed(() => peer.ask({ dropout: DROPOUT })));
} else {
  console.log(`${PYTHON} has no PyTorch: set PYTHON to one that does, for a comparison.`);
}

const [ours, theirs] = (await interleaved(contenders, { milliseconds: 500 })).map(
  (ms) => ms / BATCHES,
);
console.log(
  `${backend.name} (${backend.description}), ${threads} threads: ${ours.toFixed(1)} ms an update`,
);
if (peer) console.log(`PyTorch: ${theirs.toFixed(1)} ms, so ${(theirs / ours).toFixed(2)}×`);
