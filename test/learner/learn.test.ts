import { beforeEach, expect, spyOn, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as e from "../../engine/mod.ts";
import { heldBytes } from "../../engine/plumbing/held.ts";
import { gridToRows } from "../../phases/arc/mod.ts";
import { Latent } from "../../phases/learner/latent.ts";
import { learn } from "../../phases/learner/mod.ts";
import { fromCsv, sha256 } from "../../phases/run/mod.ts";
import { ARC_DATA, testWithArc } from "../support/needs.ts";
import { problemWith, toolsInMemory } from "./problems.ts";

beforeEach(() => e.useBackend("auto", { threads: 1 }));

const PROBLEM = problemWith(
  [
    [
      [2, 3],
      [1, 2],
    ],
    [
      [2, 2],
      [2, 1],
    ],
  ],
  [
    [2, 3],
    [1, 1],
  ],
);

test("a run that is killed and resumed has the bits of an unbroken one, and frees its memory", async () => {
  const held = heldBytes();
  const whole = await learn(PROBLEM, { steps: 4 });
  expect(heldBytes()).toBeLessThanOrEqual(held);
  expect(whole.losses[3].kl).toBeLessThan(whole.losses[0].kl);
  expect(whole.candidates[0].grids).toHaveLength(2);

  const tools = toolsInMemory();
  const progress = (done) => {
    if (done > 0.5) throw new Error("killed");
  };
  const killed = learn(PROBLEM, { steps: 4, tools: { ...tools, progress }, saveEvery: 2 });
  await expect(killed).rejects.toThrow("killed");
  expect(await learn(PROBLEM, { steps: 4, tools })).toEqual(whole);
  expect(tools.done).toEqual([0.75, 1]);
});

test("a puzzle of one black cell has an answer", async () => {
  const { candidates, diverged } = await learn(
    problemWith(
      [
        [
          [1, 1],
          [1, 1],
        ],
      ],
      [[1, 1]],
      1,
    ),
    { steps: 2 },
  );
  expect([diverged, candidates.map(({ grids }) => grids.map(gridToRows))]).toEqual([
    false,
    [[[[0]]]],
  ]);
});

test("a loss that is not finite ends training, and the vote until then stands", async () => {
  const [factor, { drawNoise }] = [e.ones([]), Latent.prototype];
  const tools = { ...toolsInMemory(), progress: () => factor.copy_(Number.NaN) };
  using _ = spyOn(Latent.prototype, "drawNoise").mockImplementation(function (random) {
    return drawNoise.call(this, random).mul(factor);
  });
  const { steps, diverged, candidates } = await learn(PROBLEM, { steps: 5, tools });
  expect([steps, diverged, candidates[0].probability > 0]).toEqual([1, true, true]);
});

test.each([0, 1.5, Number.NaN])("%p steps are refused", async (steps) => {
  await expect(learn(PROBLEM, { steps })).rejects.toThrow(`whole number above 0, not ${steps}`);
});

test("the noise is standard normal", async () => {
  using _ = e.scope();
  const noise = new Latent(5000, new e.Generator(1)).drawNoise(new e.Generator(2));
  const moments = [1, 2, 3, 4].map((power) => noise.pow(power).mean());
  const misses = e
    .stack(moments)
    .sub(e.tensor([0, 1, 0, 3]))
    .abs();
  expect(
    await misses
      .div(e.tensor([1, 2, 4, 10]))
      .amax()
      .item(),
  ).toBeLessThan(0.025);
});

testWithArc("the spec lists the 60 tasks that its rule chooses", () => {
  const idsWhere = (file, column, value) =>
    fromCsv(readFileSync(join(ARC_DATA, file), "utf8"))
      .filter((row) => row[column] === value)
      .map(({ task_id }) => task_id);
  const origins = idsWhere("origins.csv", "origin", "arc1-training");
  const chosen = idsWhere("solver-split.csv", "split", "development")
    .filter((id) => origins.includes(id))
    .map((id) => `${sha256(`learner:${id}`)} ${id}`)
    .sort()
    .slice(0, 60);
  const spec = readFileSync(new URL("../../specs/learner.md", import.meta.url), "utf8");
  const listed = /```text([^`]*)```/.exec(spec)[1].trim().split(/\s+/);
  expect(listed).toEqual(chosen.map((line) => line.slice(-8)).sort());
});
