/**
 * The peak memory and the time of one paired update at the released size, with its saves, on a
 * window of 8,000 tokens. It runs `train` itself, from random weights.
 *
 *     bun bench/chart-memory.ts [--layers 24] [--keep-activations] [--hollow]
 *
 * That takes many minutes of CPU. `--hollow` makes the same tensors but fills the results
 * of products and attention with a constant, so it gives the memory alone in a minute or two.
 */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { backend, type FusedAttention, type View } from "../engine/backend.ts";
import { IDENTITY } from "../engine/formula.ts";
import { useBackend } from "../engine/mod.ts";
import { watchPeakBytes } from "../engine/plumbing/held.ts";
import { fineTuning } from "../phases/chart/training/arms.ts";
import { Batches } from "../phases/chart/training/batches.ts";
import { train } from "../phases/chart/training/loop.ts";
import { trainingBytes } from "../phases/chart/training/memory.ts";
import { type Row, replayScene, sceneFromRows } from "../phases/gaussiangpt/mod.ts";
import { RELEASED } from "../phases/gaussiangpt/weights.ts";
import { keepFile } from "../phases/run/executing/kept.ts";
import { wholeNumber, workersOption } from "../phases/run/mod.ts";

const ROWS_PER_COLUMN = 10;
const SIDE = 40;

const { layers, keepActivations, hollow, workers } = new Command("chart-memory")
  .option("--layers <n>", "the model's depth", wholeNumber(1), RELEASED.layers)
  .option("--keep-activations", "do not recompute the layers")
  .option("--hollow", "skip the arithmetic of products and attention")
  .addOption(workersOption())
  .parse()
  .opts();
await useBackend("auto", { threads: workers });
if (hollow) {
  const device = backend();
  const fill = (...views: View[]) => {
    for (const view of views) device.map(IDENTITY, [0.5], view);
  };
  device.matmul = (_a, _b, out) => fill(out);
  Object.assign(device.attention ?? {}, {
    forward: ({ result, shift, total }) => fill(result, shift, total),
    backward: ({ dq }) => fill(dq),
  } satisfies Partial<FusedAttention>);
}

const config = { ...RELEASED, layers };
const rows = Array.from({ length: SIDE * SIDE * ROWS_PER_COLUMN }, (_, i): Row => {
  const column = Math.floor(i / ROWS_PER_COLUMN);
  return [Math.floor(column / SIDE), column % SIDE, i % ROWS_PER_COLUMN, i % config.codebook];
});
const rollout = await replayScene(sceneFromRows([SIDE, SIDE], rows), config.codebook);
const scenes = [{ id: "full", family: "full", rollout }];
const corpus = { codebook: config.codebook, train: scenes, validation: [], test: [] };
const batches = new Batches(corpus);
const recipe = fineTuning("chart_event_feature", 0, { beta: 1, lambda: 1, updates: 1 });
const { crop, selections } = await batches.draw(recipe.seed, 0, true);
const stretches = selections.map(({ sequence }) => sequence.charts[0].tokens.length);
console.log(
  `${layers} × ${config.width}: a window of ${crop.length} tokens, stretches of ${stretches}`,
);

const folder = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
try {
  const peakBytes = watchPeakBytes();
  const recompute = !keepActivations;
  const trained = await train({ corpus, start: { config }, recompute }, batches, recipe, {
    progress() {},
    keep: (pieces) => keepFile(join(folder, "kept"), pieces),
    save: () => folder,
    restore: () => undefined,
  });
  if ("failure" in trained) throw new Error(trained.failure);
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const gib = (bytes: number) => (bytes / 2 ** 30).toFixed(2);
  console.table({
    "peak of the process, GiB": gib(1024 * maxRSS),
    "peak of its tensors, GiB": gib(peakBytes()),
    "what the study allows for, GiB": gib(trainingBytes(config, crop.length, recompute)),
    "CPU seconds": ((userCPUTime + systemCPUTime) / 1e6).toFixed(0),
    seconds: process.uptime().toFixed(0),
  });
} finally {
  rmSync(folder, { recursive: true });
}
