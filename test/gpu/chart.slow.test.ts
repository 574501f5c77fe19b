/** The chart study's own model code on the GPU. */

import { expect, spyOn } from "bun:test";
import { backend } from "../../engine/backend.ts";
import { Generator, scope } from "../../engine/mod.ts";
import { Batches } from "../../phases/chart/training/batches.ts";
import { generatedCorpus } from "../../phases/chart/training/corpus.ts";
import { batchLoss } from "../../phases/chart/training/loss.ts";
import { Optimizers } from "../../phases/chart/training/optimizers.ts";
import { Decoder } from "../../phases/gaussiangpt/mod.ts";
import { expectClose } from "../engine/check-ops.ts";
import { randomModel, TINY } from "../gaussiangpt/helpers.ts";
import { GAUSSIANGPT_GOLDEN, needs, ROOT, start } from "../support/mod.ts";
import {
  currentDevice,
  freshDevice,
  HAS_ADAPTER,
  onBoth,
  onGpu,
  testWithGpu,
  watchMemory,
} from "./helpers.ts";

onGpu();

const batches = new Batches(generatedCorpus({ train: 2, validation: 0, test: 0 }, TINY));

/** Gives a function that makes one update of the full method, with dropout, and gives its loss. */
function trainer() {
  const model = randomModel({ ...TINY, width: 32, valueEmbedEvery: 2 });
  const optimizers = new Optimizers(model, 0.1, 10);
  return (batch, update) => {
    using _ = scope();
    const dropout = { rate: 0.1, generator: new Generator(update) };
    const { total } = batchLoss(
      model,
      batch,
      { arm: "chart_event_feature", beta: 1, lambda: 1 },
      dropout,
    );
    total.backward();
    optimizers.step(update);
    return total.item();
  };
}

needs(HAS_ADAPTER && GAUSSIANGPT_GOLDEN, "a WebGPU adapter and GAUSSIANGPT_GOLDEN")(
  "the golden GaussianGPT cases pass, at the CPU's tolerances",
  async () => {
    const options = ["--timeout", "300000", "--preload", "./test/gpu/preload.ts"];
    const command = [process.execPath, "test", ...options, "./test/gaussiangpt/golden.test.ts"];
    const env = { GAUSSIANGPT_GOLDEN, CI: "true" };
    const { code, stderr } = await start(command, { cwd: ROOT, env }).finished;
    expect(code, stderr).toBe(0);
  },
);

testWithGpu(
  "training follows the CPU, reads back only its loss, and keeps memory level",
  async () => {
    const { crop, selections } = await batches.draw(0, 0, true);
    const batch = { number: 0, crop: crop.slice(0, 201), selections: selections.slice(0, 1) };
    const bytes = watchMemory(await freshDevice());
    const reads = spyOn(backend(), "read");
    const [cpu, gpu] = await onBoth(async () => {
      const step = trainer();
      const [losses, held] = [[], []];
      for (let update = 0; update < 4; update++) {
        losses.push(await step(batch, update));
        held.push(bytes());
      }
      return { losses, held };
    });
    expect(cpu.losses[3]).toBeLessThan(cpu.losses[0] - 0.1);
    expectClose(gpu.losses, cpu.losses, 1e-4);
    expect(reads.mock.calls.map(([, , size]) => size)).toEqual([1, 1, 1, 1]);
    expect(gpu.held[1]).toBeGreaterThan(0);
    expect(gpu.held.slice(2)).toEqual([gpu.held[1], gpu.held[1]]);
  },
);

testWithGpu(
  "decoding follows the CPU, reads back only logits, and compiles nothing new",
  async () => {
    const { crop } = await batches.draw(0, 0, false);
    const compiled = spyOn(await currentDevice(), "createShaderModule");
    const reads = spyOn(backend(), "read");
    const [cpu, gpu] = await onBoth(async () => {
      const decoder = new Decoder(randomModel());
      const logits = [];
      // The cache grows on the way, at 256 tokens.
      for (let length = 240; length < 270; length++) {
        if (length === 244) compiled.mockClear();
        logits.push(await decoder.nextLogits(crop.slice(0, length)));
      }
      return logits;
    });
    expect(crop.length).toBeGreaterThan(270);
    for (const [i, logits] of cpu.entries()) expectClose(gpu[i], logits, 1e-4);
    expect(reads.mock.calls.map(([, , size]) => size)).toEqual(cpu.map(({ length }) => length));
    expect(compiled).not.toHaveBeenCalled();
  },
);
