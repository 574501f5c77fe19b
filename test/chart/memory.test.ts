import { expect, test } from "bun:test";
import { availableParallelism } from "node:os";
import { batchingFor, decodersThatFit, measurersThatFit } from "../../phases/chart/memory.ts";
import { measureAll } from "../../phases/chart/outcomes/measure.ts";
import { PROFILES } from "../../phases/chart/profiles.ts";
import { mustRecompute, trainersThatFit } from "../../phases/chart/training/memory.ts";
import { RELEASED } from "../../phases/gaussiangpt/weights.ts";

const budget = (gib) => ({ bytes: gib * 2 ** 30, source: "--mem" });

test("workers share the weights, and a model that cannot fit is refused", () => {
  expect([3, 8, 16].map((gib) => decodersThatFit(budget(gib), RELEASED, 8000))).toEqual([1, 4, 8]);
  expect(() => decodersThatFit(budget(2), RELEASED, 8000)).toThrow(
    /needs 2\.9\d GiB.*--mem allows 2\.0/,
  );
});

test("a scene that is yet to be generated may have 16,000 tokens a window, or all of a shorter context", () => {
  expect(() => decodersThatFit(budget(4), RELEASED)).toThrow(/on 16000 tokens needs 4\.4\d GiB/);
  expect(() => measurersThatFit(budget(4), RELEASED)).toThrow(/needs 4\.4\d GiB/);
  expect(decodersThatFit(budget(4), { ...RELEASED, context: 8192 })).toBe(1);
});

test("fewer workers fit when each has a model of its own, and fewest when they train it", () => {
  expect(decodersThatFit(budget(128), RELEASED)).toBe(39);
  expect(measurersThatFit(budget(128), RELEASED)).toBe(29);
  expect(trainersThatFit(budget(128), RELEASED, 8000)).toBe(2);
  expect(() => trainersThatFit(budget(8), RELEASED, 8000)).toThrow("training this model on 8000");
});

test("the released size trains in 16 GiB, by recomputing its layers, which a small model is spared", () => {
  expect(trainersThatFit(budget(16), RELEASED, 8000)).toBe(1);
  expect(mustRecompute(budget(16), RELEASED, 8000)).toBe(true);
  expect(mustRecompute(budget(2), PROFILES.full.model, 2000)).toBe(false);
});

test("each prompt gets a cache, within the room that there is, and what is spare goes to a batch", () => {
  const batching = (gib, prompts, onGpu) =>
    batchingFor({ memory: budget(gib * availableParallelism()), onGpu }, RELEASED, prompts);
  expect([
    batching(5, 1),
    batching(14, 5),
    batching(22, 5),
    batching(800, 5),
    batching(400, 5, true),
  ]).toEqual([
    { batch: 1, caches: 1, room: 16384 },
    { batch: 1, caches: 6, room: 3 * 16384 },
    { batch: 1, caches: 6, room: 5 * 16384 },
    { batch: 16, caches: 6, room: 12 * 16384 },
    { batch: 1, caches: 6, room: 16384 },
  ]);
});

test("measuring no model, as an export of pairs does, needs no memory for one", async () => {
  const run = { memory: budget(1), stage: async ({ units }) => units };
  expect(await measureAll(run, "measure", { scenes: { 4: 2 } }, [])).toEqual([]);
});
