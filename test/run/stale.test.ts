/** No answer comes from other code or data than the run's own, whatever the author declared. */
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { addressesOf } from "../../phases/run/executing/addresses.ts";
import { userProject } from "./project.ts";

test.each([
  ["load", "method.ts", "value"],
  ["stage", "method.ts", "value"],
  ["unit a", "method.ts", "value"],
  ["end", "method.ts", "value"],
  ["stage", "tasks/b", "path"],
  ["stage", "early.txt", "early"],
  ["stage", "lazy.txt", "lazy"],
  ["unit a", "lazy.txt", "blob"],
])("an edit at %s, to %s, stops the run and leaves no trace", async (place, file, way) => {
  const project = await userProject();
  const original = await Bun.file(join(project.cwd, file)).text();
  const spoil = () => project.write(file, original.replace(/\d/, "100"));
  const stopped = await project.interrupted(place, spoil, ["--way", way]);
  expect(stopped.stderr).toContain(`${file} changed during the run`);
  expect([stopped.code, existsSync(join(project.cwd, "results/mine"))]).toEqual([1, false]);
  project.write(file, original);
  expect((await project.run(["--way", way])).total).toBe(3);
});

test("an edit counts even if it is undone before the unit ends", async () => {
  const project = await userProject();
  const { stderr } = await project.interrupted("unit a", () => {
    project.edit("method.ts", "+ 0", "+ 9");
    project.edit("method.ts", "+ 9", "+ 0");
  });
  expect(stderr).toContain("method.ts changed during the run");
});

test("data that the plan has read for good may change under the run", async () => {
  const project = await userProject();
  expect((await project.interrupted("stage", () => project.write("tasks/a", "9"))).total).toBe(3);
});

test("a cluster job refuses code or data that it was not submitted with", async () => {
  const project = await userProject();
  const { stdout } = await project.run(["--slurm", "--dry-run"]);
  const job = () => project.shell(`SLURM_ARRAY_TASK_ID=0\n${/^exec .*/m.exec(stdout)[0]}`);
  expect((await job()).code).toBe(0);
  project.write("tasks/a", "5");
  expect((await job()).stderr).toContain("submitted with other data, so it has done nothing");
  project.edit("method.ts", "+ 0", "+ 9");
  expect(await job()).toMatchObject({ code: 2, stderr: expect.stringContaining("data and code") });
});

test("an option that is not among the settings finds no stale unit, nor stale shard", async () => {
  const project = await userProject();
  expect((await project.run(["--scale", "2"])).total).toBe(6);
  expect((await project.run(["--slurm", "--dry-run"])).stdout).toContain("--array=0,1");
  expect((await project.run(["--merge"])).stderr).toContain("made with other options or data");
  expect(await project.run()).toMatchObject({ total: 3, computed: 2 });
  expect(await project.run(["--scale", "2"])).toMatchObject({ total: 6, computed: 0 });
});

test.each(["value", "path"])("a new task, given by %s, is all that is computed", async (way) => {
  const project = await userProject();
  await project.run(["--way", way]);
  project.write("tasks/0", "4");
  expect(await project.run(["--way", way])).toMatchObject({ total: 7, computed: 1 });
});

test.each([
  ["path", "tasks/b", 11],
  ["program", "tasks/b", 11],
  ["blob", "lazy.txt", 23],
  ["early", "early.txt", 23],
  ["lazy", "lazy.txt", 23],
])("a unit that read its data by %s is redone once that changes", async (way, file, total) => {
  const project = await userProject();
  const run = () => project.run(["--way", way, "--workers", "1"]);
  await run();
  expect((await run()).computed).toBe(0);
  project.write(file, "10");
  expect((await run()).total).toBe(total);
});

test.each([
  ["module", "more.json", "0"],
  ["optional", "more.txt", undefined],
])("so is one that took its data as %s", async (way, file, atFirst) => {
  const project = await userProject();
  const run = () => project.run(["--way", way, "--workers", "1"]);
  if (atFirst) project.write(file, atFirst);
  await run();
  expect((await run()).computed).toBe(0);
  project.write(file, "10");
  expect((await run()).total).toBe(23);
});

test("an edit between two units, to a file that only units read, cannot mix their values", async () => {
  const project = await userProject();
  const args = ["--way", "unplanned", "--workers", "1"];
  project.write("more.txt", "0");
  const stopped = await project.interrupted("unit b", () => project.write("more.txt", "10"), args);
  expect(stopped.stderr).toContain("the unit a of work was made before more.txt changed");
  expect((await project.run(args)).total).toBe(23);
});

test.each(["scratch", "log"])("units that write their own %s file are merged", async (way) => {
  const project = await userProject();
  project.write("log.txt", "");
  await project.run(["--way", way, "--workers", "1"]);
  expect((await project.run(["--way", way, "--merge"])).total).toBe(3);
});

test.each([
  ["0", 0],
  ["9", 1],
])("a file that the plan wrote as 0 is written again as %s: exit code %d", async (text, code) => {
  const project = await userProject();
  const rewrite = () => project.write("more.txt", text);
  expect((await project.interrupted("stage", rewrite, ["--way", "prepared"])).code).toBe(code);
});

test("a diverged unit is named, with the row and column that show it", async () => {
  const project = await userProject();
  project.edit("method.ts", "x + 0", "(x === 2 ? NaN : x)");
  const { code, stderr } = await project.run();
  expect(stderr).toContain('"loss" in row 2 (id "b") is NaN');
  expect(stderr).toContain("the unit b of the stage work");
  expect(code).toBe(1);
});

const job = { module: "m", name: "j" };
const addresses = async (context, units = [0]) =>
  (await addressesOf({ job, context, units }, { code: "c", device: "cpu" })).addresses;

test("jobs of one name, in files of one name, have their own addresses", async () => {
  const of = (module) => addressesOf({ job: { module, name: "j" }, units: [0] }, {});
  expect(await of("a/job.ts")).not.toEqual(await of("b/job.ts"));
});

test("a copy has the same address, and a value that differs has another", async () => {
  const anything = fc.anything({ withBigInt: true, withMap: true, withSet: true, withDate: true });
  const property = fc.asyncProperty(anything, anything, async (one, other) => {
    expect(await addresses(structuredClone(one))).toEqual(await addresses(one));
    const isSame = (await addresses(one))[0] === (await addresses(other))[0];
    if (isSame) expect(one).toStrictEqual(other);
  });
  await fc.assert(property, { seed: 1 });

  const loop = [];
  loop.push(loop);
  const alike = [
    0,
    -0,
    "0",
    0n,
    null,
    undefined,
    NaN,
    [],
    {},
    loop,
    /a/,
    /b/,
    new Set(),
    new Map(),
  ];
  alike.push([1], Int32Array.of(1), Uint32Array.of(1), new Blob(["a"]), new Blob(["b"]));
  expect(new Set(await addresses(null, alike)).size).toBe(alike.length);
});
