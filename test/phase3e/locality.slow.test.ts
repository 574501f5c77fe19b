/** `grids`, `locality` and `inspect`. */
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { coverage } from "../../bench/phase3e-noise.ts";
import {
  ARMS,
  contextsOf,
  demoTasks,
  gridFromRows,
  gridId,
  gridLines,
  makeGrid,
} from "../../phases/arc/mod.ts";
import { shownGrids } from "../../phases/phase3e/locality/grids.ts";
import { fromCsv } from "../../phases/run/mod.ts";
import { anyGrid, SEEDED, testTasks } from "../arc/arbitraries.ts";
import { folderOf, taskFiles } from "../arc/files.ts";
import {
  ARC_DATA,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";
import { jsonl, npy, safetensors } from "./feature-files.ts";

const demo = demoTasks();
const phase3e = (args, options) => runScript("phases/phase3e.ts", args, options);
const sum = (values) => values.reduce((a, b) => a + b, 0);

testWithArc(
  "the intervals of noise hold 0 as often as they claim, under either metric",
  async () => {
    for (const [register, metric] of [
      [undefined, "cosine"],
      [undefined, "euclidean"],
      ["expanded", "euclidean"],
    ]) {
      for (const found of await coverage({ data: ARC_DATA, register }, metric, 200)) {
        // 200 draws leave a standard error of 0.015. Percentile intervals held as few as 0.85.
        expect(Math.min(found.ofLifts, found.ofDifferences)).toBeGreaterThan(0.91);
      }
    }
  },
);

describe("the commands", () => {
  const on = (tasks) => ["--data", folderOf(taskFiles(tasks)), "--register", "all"];
  const gridsOf = async (tasks) => {
    const { cwd } = await phase3e(["grids", ...on(tasks), "--out", "new/g.jsonl"]);
    return readFileSync(join(cwd, "new/g.jsonl"), "utf8");
  };

  test("grids lists each shown grid once, and no test output changes a byte", async () => {
    const other = ({ input }) => ({ input, output: makeGrid({ height: 1, width: 9 }, () => 3) });
    const text = await gridsOf(demo);
    expect(await gridsOf(demo.map((task) => ({ ...task, test: task.test.map(other) })))).toBe(text);
    const shown = demo.flatMap(({ train, test }) => [
      ...train.flatMap(Object.values),
      test[0].input,
    ]);
    const rows = Bun.JSONL.parse(text);
    expect(rows.map(({ id }) => id)).toEqual([...new Set(shown.map(gridId))].sort());
    for (const { id, grid } of rows) expect(gridId(gridFromRows(grid))).toBe(id);
  });

  test("grids replaces its own file, and no other", async () => {
    const cwd = folderOf({ "mine.jsonl": '{"id":"a","vector":[1]}' });
    const codes = [];
    for (const out of ["g", "g", "mine.jsonl"])
      codes.push((await phase3e(["grids", "--out", out], { cwd })).code);
    expect(codes).toEqual([0, 0, 2]);
  });

  test.each(["grids", "locality"])(
    "a demo of %s suggests that command for real data",
    async (name) => {
      expect((await phase3e([name, "--out", "out"])).stdout).toContain(`.ts ${name} --download`);
    },
  );

  /** Each grid's vector names the demo rule that made it. */
  const ruleOf = ({ taskId }) => taskId.replace(/-\d$/, "");
  const rules = [...new Set(demo.map(ruleOf))];
  const ids = [...shownGrids(demo.flatMap(contextsOf)).keys()];
  const planted = ids.map((id) => {
    const task = demo.find((one) => shownGrids(contextsOf(one)).has(id));
    return rules.map((rule) => Number(rule === ruleOf(task)));
  });
  const locality = (cwd, ...args) =>
    phase3e(["locality", ...on(demo), "--out", "out", ...args], { cwd });

  test("a planted representation is found, in any format and at any scale", async () => {
    const cwd = folderOf({
      "=a<b>.npy": npy(planted, { type: "<f2" }),
      "huge.jsonl": jsonl(
        ids.toReversed(),
        planted.toReversed().map((row) => row.map((x) => 1e200 * x)),
      ),
      "tiny.safetensors": await safetensors(
        ids,
        planted.map((row) => row.map((x) => 1e-30 * x)),
      ),
    });
    const features = ["--features", "tiny.safetensors", "=a<b>.npy", "--features", "huge.jsonl"];
    const { code, stdout, stderr } = await locality(
      cwd,
      ...features,
      "--metric",
      "euclidean",
      "--oracle",
      "strict",
    );
    expect(code, stderr).toBe(0);
    expect(stdout).toContain("0.456");

    const { representations } = readJson(cwd, "out/phase3e_locality_receipt.json");
    const byName = Object.fromEntries(representations.map(({ name, ...rest }) => [name, rest]));
    expect(Object.keys(byName).sort()).toEqual(
      ["=a<b>", "huge", "tiny", "random", "signature_repaired", ...Object.keys(ARMS)].sort(),
    );
    expect([byName.huge, byName.tiny]).toEqual([byName["=a<b>"], byName["=a<b>"]]);
    expect(byName.huge.low).toBeGreaterThan(byName.random.high);
    expect(byName.huge.over_metadata.lift).toBeCloseTo(
      byName.huge.lift - byName.metadata_only.lift,
      12,
    );

    const read = (file) => readFileSync(join(cwd, "out", file), "utf8");
    expect(fromCsv(read("neighbors.csv"))).toHaveLength(9 * 144 * 5);
    expect(read("neighbors.csv")).toContain("'=a<b>");
    for (const text of [
      "Best neighbours under =a&lt;b&gt;",
      "by euclidean distance",
      "by the strict oracle",
    ])
      expect(read("report.html")).toContain(text);
    const verified = await runScript("phases/verify.ts", ["out", "--rerun"], { cwd });
    expect(verified.stdout).toEndWith("Verified.\n");
  });

  test("workers and the order of tasks change no byte", async () => {
    const [tasks] = await fc.sample(testTasks(anyGrid, 50, 45), { ...SEEDED, numRuns: 1 });
    const run = async (some, workers) => {
      const { cwd } = await phase3e([
        "locality",
        ...on(some),
        "--out",
        "out",
        "--workers",
        workers,
      ]);
      return stableHashes(join(cwd, "out"));
    };
    expect(await run(tasks.toReversed(), "2")).toEqual(await run(tasks, "1"));
  });

  test.each([
    ["another representation is already called random", "random.npy", planted],
    [
      "is all zeros, which has no cosine",
      "m.npy",
      planted.with(
        3,
        planted[3].map(() => 0),
      ),
    ],
    ["m does not tell any two grids apart", "m.npy", planted.map((_, i) => [i + 1, 3 * (i + 1)])],
  ])("refused: %s", async (message, file, rows) => {
    const cwd = tempFolder();
    writeFileSync(join(cwd, file), npy(rows));
    const { code, stderr } = await locality(cwd, "--features", file);
    expect([code, stderr, existsSync(join(cwd, "out"))]).toEqual([
      2,
      expect.stringContaining(message),
      false,
    ]);
  });

  test("refused: tasks that all share a grid", async () => {
    const tasks = demo.slice(0, 4).map((task) => ({ ...task, test: demo[0].test }));
    const { code, stderr } = await phase3e(["locality", ...on(tasks)]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("share grids")]);
  });

  test("inspect draws a task, and its terms add up to the distance to its nearest", async () => {
    const { stdout } = await phase3e(["inspect", "Swap-Colors-1"], { env: { FORCE_COLOR: "1" } });
    for (const line of gridLines(demo[0].train[0].input, true)) expect(stdout).toContain(line);
    expect(stdout).toMatch(/published oracle.*palette_permuted.*strict oracle.*palette_permuted/s);
    const [, nearest, distance] = /Task +Distance.*\n +(\S+) +(\S+)/.exec(stdout);

    const terms = async (other) => {
      const both = await phase3e(["inspect", "swap-colors-1", other]);
      expect(both.stdout).not.toContain("\x1b");
      const [table] = /^queries.*?^Distance.*?$/ms.exec(both.stdout);
      const adds = table.split("\n").map((line) => Number(line.split(" ").at(-1)));
      expect(sum(adds.slice(0, -1))).toBeCloseTo(adds.at(-1), 5);
      return table;
    };
    expect(await terms(nearest)).toEndWith(distance);
    expect(await terms(`test_lodo:${nearest}:1`)).toContain("left over");
    expect((await phase3e(["inspect", "nothing"])).code).toBe(2);
  });
});
