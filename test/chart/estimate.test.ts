/** `--estimate`: its counts of work, and what the commands do with it. Nothing here is timed. */
import { expect, spyOn, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Generator, scope } from "../../engine/mod.ts";
import { effects, generation, tokensOf } from "../../phases/chart/budget/work.ts";
import { measureScene } from "../../phases/chart/gates/measure.ts";
import { promptsIn } from "../../phases/chart/rollouts.ts";
import { stretchesOf } from "../../phases/chart/training/sequences.ts";
import {
  DEFAULT_SAMPLER,
  Decoder,
  decodeTogether,
  encodeCheckpoint,
  generateScene,
  isPosition,
  replayScene,
} from "../../phases/gaussiangpt/mod.ts";
import { total } from "../../phases/run/mod.ts";
import { CODEBOOK, randomModel, TINY } from "../gaussiangpt/helpers.ts";
import { runScript, tempFolder } from "../support/mod.ts";

const SCENE = { size: [22, 36], rowsPerColumn: 1 };

function floor(size) {
  const columns = Array.from({ length: size[0] * size[1] }, (_, i) => [
    [Math.floor(i / size[1]), i % size[1], 0, i % CODEBOOK],
  ]);
  return { size, columns };
}

/** How many tokens `work` takes through a model, over how many were `counted`. */
async function shareOf(counted, work) {
  using _ = scope();
  const model = randomModel({ ...TINY, layers: 1 });
  const passes = spyOn(model, "hidden").mock.calls;
  await work(model);
  const tokens = total(passes.map(([batch, { cached }]) => batch.length * cached.slots));
  return tokens / (tokensOf(counted.reads) + tokensOf(counted.steps));
}

test.each([1, 4])("generating with %i caches takes the tokens that are counted", async (caches) => {
  const counted = await generation(SCENE, DEFAULT_SAMPLER, caches);
  const share = await shareOf(counted, (model) => {
    const decoder = new Decoder(model, caches);
    /** It lays a floor: the first token of the next column, or any feature. */
    async function nextLogits(tokens) {
      const logits = (await decoder.nextLogits(tokens)).fill(0);
      if (isPosition(tokens.at(-1))) return logits;
      const next = tokens.length === 1 ? 0 : 19;
      return logits.fill(99, next, next + 1);
    }
    return generateScene({ codebook: CODEBOOK, nextLogits }, SCENE.size, new Generator(0));
  });
  expect(Math.abs(share - 1)).toBeLessThan(0.1);
});

test("so does auditing", async () => {
  const rollout = await replayScene(floor(SCENE.size), CODEBOOK);
  const share = await shareOf(await effects(SCENE, DEFAULT_SAMPLER, 4), (model) => {
    const each = (items, task) => decodeTogether(model, items, task);
    return measureScene({ codebook: CODEBOOK, each }, rollout);
  });
  expect(Math.abs(share - 1)).toBeLessThan(0.15);
});

test.each([
  [22, 5],
  [36, 5],
  [60, 5],
  [40, 1],
])("a slice of %i columns, drawn %i at a time, gets a cache for each origin", async (y, yRange) => {
  const sampler = { ...DEFAULT_SAMPLER, yRange };
  const stretches = stretchesOf(await replayScene(floor([1, y]), CODEBOOK, sampler));
  expect(promptsIn([1, y], sampler)).toBe(new Set(stretches.map(({ origin }) => origin[1])).size);
});

test("the study's estimate has its stages in their order, and writes nothing", async () => {
  const folder = tempFolder();
  const args = ["--profile", "smoke", "--workers", "1", "--out", join(folder, "out")];
  const { stdout } = await runScript("phases/chart.ts", [...args, "--estimate", "--json"]);
  const { stages, seconds, bytes } = JSON.parse(stdout);
  expect(stages.map(({ name }) => name).join(" ")).toBe(
    "pretrain fit rollouts survey effects gates tune validate choice arms ablation measure findings",
  );
  expect(stages.every((stage) => stage.seconds > 0 && stage.bytes <= bytes)).toBe(true);
  expect(seconds).toBe(total(stages.map((stage) => stage.seconds)));
  expect(readdirSync(folder)).toEqual([]);
});

test("a model that draws next to nothing is estimated with a warning, and never with --slurm", async () => {
  const checkpoint = join(tempFolder(), "model.safetensors");
  writeFileSync(checkpoint, await scope(() => encodeCheckpoint(randomModel())));
  const args = ["generate", "--checkpoint", checkpoint, "--size", "4", "--estimate"];
  const { stdout } = await runScript("phases/chart.ts", args);
  expect(stdout).toMatch(/About \d+ s and 0\.\d GiB.*Nothing was run.*mostly empty/s);
  const refused = await runScript("phases/chart.ts", [...args, "--slurm"]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("cannot be used")]);
});
