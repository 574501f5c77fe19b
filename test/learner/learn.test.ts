import { beforeEach, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as e from "../../engine/mod.ts";
import { Latent } from "../../phases/learner/latent.ts";
import { learn } from "../../phases/learner/mod.ts";
import { fromCsv, sha256 } from "../../phases/run/mod.ts";
import { ARC_DATA, testWithArc } from "../support/needs.ts";
import { problemWith } from "./problems.ts";

beforeEach(() => e.useBackend("auto", { threads: 1 }));

test.each([0, 1.5, Number.NaN])("%p steps are refused", async (steps) => {
  await expect(learn(problemWith([], [[1, 1]]), { steps })).rejects.toThrow(
    `whole number above 0, not ${steps}`,
  );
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
