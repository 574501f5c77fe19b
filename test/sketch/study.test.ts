/** The script, run as a user would. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { demoTasks, makeGrid, transform } from "../../phases/arc/mod.ts";
import { fromCsv, sha256, toJsonLines } from "../../phases/run/mod.ts";
import { RECEIPT_FILE, rederive, seal } from "../../phases/sketch/mod.ts";
import { anyGrid, SEEDED, testTasks } from "../arc/arbitraries.ts";
import { folderOf, kaggleFiles, taskFiles } from "../arc/files.ts";
import {
  ARC_DATA,
  ROOT,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";
import { pairs } from "./planted.ts";

const FINGERPRINTS = "context_fingerprints_no_targets.jsonl";

/** Runs the study, and checks on the way that its tables give its receipt again. */
async function study(...args) {
  const out = join(tempFolder(), "out");
  const { code, stdout, stderr } = await runScript("phases/phase3e.ts", [...args, "--out", out]);
  expect(code, stderr).toBe(0);
  const read = (file) => readFileSync(join(out, file), "utf8");
  const receipt = readJson(out, RECEIPT_FILE);
  expect(receipt).toMatchObject(rederive(read));
  return { out, stdout, read, receipt };
}

const onFiles = (files, ...args) => study("--data", folderOf(files), "--register", "all", ...args);
const onTasks = (tasks) => onFiles(taskFiles(tasks));
const demo = demoTasks();

test("with no data it runs the demo, whose tables have the frozen smoke fingerprint", async () => {
  const { code, stdout, cwd } = await runScript("phases/phase3e.ts", [], { env: { ARC_DATA: "" } });
  expect(code).toBe(0);
  expect(stdout).toContain("generated demo tasks");
  expect(stdout).toContain("--download");

  const out = join(cwd, "results/demo/phase3e-program-sketch-oracle-v2");
  const listing = Object.entries(stableHashes(out))
    .filter(([name]) => /\.(csv|jsonl)$/.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, hash]) => `${hash}  ${name}\n`);
  const spec = readFileSync(join(ROOT, "specs/phase3e.md"), "utf8");
  expect(sha256(listing.join(""))).toBe(spec.match(/Smoke fingerprint: `(\w+)`/)[1]);
  expect(readdirSync(out)).toHaveLength(16 + 3);
  expect(readJson(out, "manifest.json")).toMatchObject({
    binding: false,
    spec_hash: sha256(spec),
    target_barrier_hash: sha256(readFileSync(join(out, FINGERPRINTS))),
    feature_schema: "arc-p3-feature-v1",
  });
});

testWithArc("the register gives the published geometry, and our recorded verdict", async () => {
  const { receipt, read } = await study("--data", ARC_DATA);
  expect(receipt).toMatchObject({
    branch: "phase3e_oracle_v2_vacuous",
    contexts_by_lane: { validation_lodo: 18, validation_pttest: 6, test_lodo: 19, pttest: 6 },
    closest_pair: ["test_lodo:05a7bcf2:0", "test_lodo:13713586:2"],
    near_pairs: { 0.025: 0, 0.05: 0, 0.1: 0 },
    exact_collisions: 0,
    fidelity_pass_fraction: 0,
    unique_core_sketch_ceiling: 0.48,
  });
  const rows = fromCsv(read("pairwise_top_neighbors_v2.csv"));
  const distances = rows.map((row) => Number(row.distance).toFixed(6)).sort();
  expect(distances).toHaveLength(75);
  expect([0, 37, 74].map((i) => distances[i])).toEqual(["0.207291", "0.359320", "0.636317"]);
});

testWithArc("the whole corpus has the sketches that the frozen oracle first gave", async () => {
  const { receipt, read } = await study("--data", ARC_DATA, "--register", "all");
  expect(sha256(read("program_sketch_v2.jsonl"))).toBe(
    "4917b22251df13c68367d61b79ae4255694276617595754a1225b16e73251ef4",
  );
  expect(receipt).toMatchObject({
    branch: "phase3e_v2_exact_fiber_collision",
    binding: false,
    u_primary: 4308,
    near_pairs: { 0.025: 0, 0.05: 18, 0.1: 454 },
    exact_collisions: 10,
    cross_task_exact_collisions: 0,
    gates: { anti_prior_laundering: "not applicable" },
  });
});

test("the same tasks give the same bytes, whatever the workers, layout or order", async () => {
  // Enough tasks for two units, so that workers start.
  const [tasks] = await fc.sample(testTasks(anyGrid, 60, 45), { ...SEEDED, numRuns: 1 });
  const alone = await onFiles(taskFiles(tasks), "--workers", "1");
  const together = await onFiles(kaggleFiles(tasks.toReversed()), "--workers", "2");
  expect(stableHashes(together.out)).toEqual(stableHashes(alone.out));
});

test("the order of a task's pairs changes no figure", async () => {
  const reversed = demo.map((task) => ({ ...task, train: task.train.toReversed() }));
  const figures = async (tasks) => {
    const { receipt } = await onTasks(tasks);
    // Ids name a pair's place, and the lookup breaks ties by id.
    return JSON.stringify(receipt, (key, value) => (/closest|lookup/.test(key) ? null : value));
  };
  expect(await figures(reversed)).toBe(await figures(demo));
});

test("changing the test outputs changes the sketches, and no byte of the barrier", async () => {
  const blank = ({ input }) => ({ input, output: makeGrid({ height: 1, width: 9 }, () => 3) });
  const changed = demo.map((task) => ({ ...task, test: task.test.map(blank) }));
  const [a, b] = await Promise.all([demo, changed].map(onTasks));
  expect(b.read(FINGERPRINTS)).toBe(a.read(FINGERPRINTS));
  expect(b.read("program_sketch_v2.jsonl")).not.toBe(a.read("program_sketch_v2.jsonl"));
});

test("no target can be reached until every fingerprint is on disk", () => {
  const task = demo.find(({ split }) => split === "test");
  const sealed = seal([task]);
  const gridsIn = (value) =>
    value?.cells ? [value] : typeof value === "object" ? Object.values(value).flatMap(gridsIn) : [];
  expect(gridsIn(sealed)).not.toContain(task.test[0].output);
  expect(gridsIn(sealed.contexts[0])).not.toContain(task.train[0].output);

  const lines = sealed.contexts.map(({ id }) => ({ context_id: id }));
  const [whole, partial] = [lines, lines.slice(1)].map(toJsonLines);
  const path = join(tempFolder(), FINGERPRINTS);
  expect(() => sealed.open({ path, sha256: sha256(whole) })).toThrow("ENOENT");
  writeFileSync(path, partial);
  expect(() => sealed.open({ path, sha256: sha256(partial) })).toThrow("stay sealed");
  writeFileSync(path, whole);
  expect(() => sealed.open({ path, sha256: sha256(partial) })).toThrow("stay sealed");
  expect(sealed.open({ path, sha256: sha256(whole) }).at(-1).answer).toBe(task.test[0]);
});

/** Four pairs of different sizes, so that no lookup solves them. */
function planted(taskId, pairFor) {
  const all = pairs([1, 2, 3, 4].map((n) => pairFor("1".repeat(n))).join(" "));
  return { taskId, train: all.slice(0, 3), test: all.slice(3) };
}

const everyGrid = (taskId, { train, test }, change) => {
  const changed = ({ input, output }) => ({ input: change(input), output: change(output) });
  return { taskId, train: train.map(changed), test: test.map(changed) };
};
/** Completes a mirror image, in a row with room to spare. */
const mirror = planted(
  "mirror",
  (ones) => `${ones}2${"0".repeat(9)}>${`${ones}2${ones}`.padEnd(ones.length + 10, "0")}`,
);
const withMargin = (n) =>
  everyGrid(`margin-${n}`, mirror, (grid) =>
    makeGrid({ height: 1 + n, width: grid.width }, (y, x) => (y === 0 ? grid.cells[x] : 0)),
  );

test("planted tasks: a mirrored twin is an exact collision, and the report draws it", async () => {
  const twin = everyGrid("twin", mirror, (grid) => transform(grid, "reflect_h"));
  const { receipt, read } = await onTasks([mirror, twin]);
  expect(receipt).toMatchObject({
    branch: "phase3e_v2_exact_fiber_collision",
    exact_collisions: 4,
    cross_task_exact_collisions: 4,
    representation_collisions: 0,
  });
  expect(read("report.html")).toContain("The targets differ as grids");
});

test("planted tasks: close tasks with one rule are locality-positive", async () => {
  const { receipt, read } = await onTasks([0, 1, 2, 3].map(withMargin));
  expect(receipt.branch).toBe("phase3e_v2_fiber_locality_positive");
  expect(read("branch_adjudication.md")).toContain("This does not prove signature sufficiency.");
});

test("planted tasks: the same examples with another answer are incompatible", async () => {
  const other = withMargin(1);
  const [{ input }] = other.test;
  const output = makeGrid(input, (y, x) => (y === 0 && x < 3 ? 1 : y === 1 && x === 0 ? 2 : 0));
  const { receipt, read } = await onTasks([
    mirror,
    withMargin(2),
    { ...other, test: [{ input, output }] },
  ]);
  expect(receipt.branch).toBe("phase3e_v2_near_fiber_incompatibility");
  expect(read("near_fiber_incompatibilities_v2.csv")).toContain("pttest:margin-1:0");
});

test("one task with one pair: figures that do not exist are not applicable", async () => {
  const { receipt } = await onTasks([{ ...mirror, train: mirror.train.slice(0, 1) }]);
  expect(receipt).toMatchObject({ u_primary: 2, min_cross_task_distance: null });
});

test("ids and priors stay text in pages and tables", async () => {
  const taskId = '=1+<b>"a",*b*';
  const folder = folderOf({
    ...taskFiles([{ ...planted("", (ones) => `${ones}>23/45/${ones.length}0`), taskId }, mirror]),
    "r.csv": 'task_id,prior,split\n"=1+<b>""a"",*b*",@<i>,test\nmirror,counting,test',
  });
  const { read } = await study("--data", folder, "--register", join(folder, "r.csv"));
  expect(read("report.html")).toContain("=1+&lt;b&gt;");
  expect(read("report.html")).not.toMatch(/<[bi]>/);
  expect(read("branch_adjudication.md")).toContain('=1+\\<b\\>"a",\\*b\\*');
  expect(read("split.csv")).toContain(`"'=1+<b>""a"",*b*","'@<i>"`);
  const again = await study(
    "--data",
    folder,
    "--register",
    join(folderOf({ r: read("split.csv") }), "r"),
  );
  expect(again.read("split.csv")).toBe(read("split.csv"));
});

test("bad input gets one message and exit code 2, and nothing is written", async () => {
  const noTest = folderOf({ ...taskFiles([mirror]), r: "task_id,prior,split\nmirror,,train" });
  const cases = [
    [["--data", folderOf({ "a.json": "{" }), "--register", "all"], "a.json: line 1, column 2"],
    [["--data", noTest, "--register", join(noTest, "r")], "no task in the test split"],
    [["--data", ""], "It is empty"],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr, cwd } = await runScript("phases/phase3e.ts", args);
    expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(message)]);
    expect([code, stdout, readdirSync(cwd)]).toEqual([2, "", []]);
  }
});

test("--backend is taken as in every study, and changes no byte", async () => {
  const [plain, chosen] = [await study(), await study("--backend", "reference")];
  expect(stableHashes(chosen.out)).toEqual(stableHashes(plain.out));
  expect(readJson(chosen.out, "manifest.json").backend.name).toBe("reference");
});
