/** `--estimate`, for any study. The units declare their times, so nothing here rests on the clock. */
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { forecast } from "../../phases/run/executing/estimate.ts";
import { runScript } from "../support/mod.ts";
import { job } from "./estimated.ts";

const HOUR = 3600;
const hours = (...counts) => counts.map((count) => ({ seconds: count * HOUR }));
const stageOf = (run, name, units) => run.stage({ name, job, context: null, units });

/** With `enough` at 0, a stage tries one unit. */
async function forecastOf(execute, { shards, workers = 1, enough = 0, most = 200 } = {}) {
  const prepared = { study: {}, plan: { execute, shards }, options: { workers } };
  const { stages, assumptions } = await forecast(prepared, { enough, most });
  const inHours = stages.map(({ name, seconds }) => [name, seconds && Math.round(seconds / HOUR)]);
  return { hours: Object.fromEntries(inHours.slice(0, -1)), notes: assumptions.join(" ") };
}

test("a stage takes its mean unit, once for each round of its workers", async () => {
  const found = await forecastOf((run) => stageOf(run, "a", hours(1, 2, 3, 4, 10)), {
    workers: 2,
    enough: 200,
  });
  expect(found).toEqual({ hours: { a: 3 * 4 }, notes: "" });
});

test("a few values stand in for the rest, and the last planned stage ends the estimate", async () => {
  async function execute(run) {
    const values = await stageOf(run, "a", hours(1, 1, 2, 1, 1));
    expect(values.map(({ file }) => file.size)).toEqual([3, 3, 3, 3, 3]);
    await stageOf(
      run,
      "b",
      values.map(() => ({ seconds: HOUR, assuming: "Scenes are full." })),
    );
    throw new Error("the report was begun");
  }
  expect(await forecastOf(execute, { shards: { a: 1, b: 1 } })).toEqual({
    hours: { a: 10, b: 5 },
    notes: "Scenes are full. The work after b, such as the report, is not timed.",
  });
});

test("a unit that never ends is cut off, and what could not be timed is named", async () => {
  const execute = (run) => stageOf(run, "a", [{ spins: true }]);
  const found = await forecastOf(execute, { shards: { a: 1, b: 1 }, most: 0.1 });
  expect(found.hours).toEqual({ a: null, b: null });
  expect(found.notes).toMatch(/no progress shown.*No unit of a ended/);
});

test("one that shows progress is timed by that", async () => {
  const execute = (run) => stageOf(run, "a", [{ shows: 1e-15, sleeps: true }]);
  expect((await forecastOf(execute, { most: 4 })).hours.a).toBeGreaterThan(1);
});

test("a failure on stand-ins is a note, and any other is the user's to see", async () => {
  async function execute(run) {
    await stageOf(run, "a", hours(1, 1));
    throw new Error("two rows have one id");
  }
  expect((await forecastOf(execute)).notes).toContain("fails on stand-ins: two rows have one id");
  const refused = forecastOf((run) => stageOf(run, "a", [{ refuses: true }]));
  await expect(refused).rejects.toMatchObject({ name: "InputError", message: "this unit is bad" });
});

test("the command writes nothing and opens no target, and a plan may have its own estimate", async () => {
  const { stdout, cwd, code } = await runScript("test/run/estimated.ts", ["--estimate"]);
  expect(stdout).toMatch(/^slow +2\.0 h.*About 2\.0 h.*barrier predictions.csv is not timed.\n$/s);
  expect([code, readdirSync(cwd)]).toEqual([0, []]);
  const own = await runScript("test/run/estimated.ts", ["--estimate", "--own"]);
  expect(own.stdout).toBe("its own estimate\n");
});
