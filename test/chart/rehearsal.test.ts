/** What `--estimate` puts in the model's place, and what it charges. Nothing here is timed. */
import { expect, test } from "bun:test";
import { scope } from "../../engine/mod.ts";
import { asking } from "../../phases/chart/rehearsal.ts";
import { generateAll, promptsIn, usualRollouts } from "../../phases/chart/rollouts.ts";
import { stretchesOf } from "../../phases/chart/training/sequences.ts";
import { DEFAULT_SAMPLER, replayScene } from "../../phases/gaussiangpt/mod.ts";
import { CODEBOOK, floorScene, randomModel, TINY } from "../gaussiangpt/helpers.ts";

/** One scene from the stand-in, and the seconds that its requests are charged. */
async function rehearsed(model, caches) {
  const said = [];
  const each = asking(model, { batch: 1, caches }, { skip: (work) => said.push(work) });
  const [scene] = await generateAll(each, [0], { ...usualRollouts(4, 1), size: [6, 36] });
  const seconds = said.reduce((sum, work) => sum + Math.max(0, work.seconds), 0);
  return { scene, seconds, assuming: said.find((work) => work.assuming).assuming };
}

test("the stand-in fills scenes as it says, and prompts that are read again cost more", async () => {
  using _ = scope();
  const model = randomModel({ ...TINY, layers: 1, context: 16384 });
  const [one, many] = [await rehearsed(model, 1), await rehearsed(model, 5)];
  expect(one.assuming).toContain("1.5 voxels a column");
  expect(one.scene.columns.flat().length / (6 * 36)).toBeCloseTo(1.5, 1);
  expect(one.scene.steps.some(({ retried }) => retried)).toBe(false);
  // Both are charged from the same probes.
  expect(one.seconds).toBeGreaterThan(many.seconds);
});

test.each([
  [22, 5],
  [36, 5],
  [60, 5],
  [40, 1],
])("a slice of %i columns, drawn %i at a time, gets a cache for each origin", async (y, yRange) => {
  const sampler = { ...DEFAULT_SAMPLER, yRange };
  const stretches = stretchesOf(await replayScene(floorScene([1, y], 0, 0), CODEBOOK, sampler));
  expect(promptsIn([1, y], sampler)).toBe(new Set(stretches.map(({ origin }) => origin[1])).size);
});
