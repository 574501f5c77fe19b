/** Whole runs of Phase 3D: full training, shards, real tasks, and the page in a browser. */
import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXPANDED_REGISTER, PROTOCOL_REGISTER } from "../../phases/arc/mod.ts";
import { editDemoTasks } from "../../phases/edit/demo-tasks.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import {
  ARC_DATA,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";
import { commandIn } from "../support/report.ts";
import { resultOf } from "../support/studies.ts";
import { asFiles, QUICK, run, STUDIES } from "./command.ts";
import { pageOf, right, wrongOnTest } from "./pages.ts";

test.each(STUDIES)(
  "%s opens the arena on a planted task, by full training",
  async (study, prefix, receiptFile, files) => {
    const narrow = ["--arms", "raw_grid,signature_palette", "--seeds", "20260528"];
    const { out, stdout } = await run(study, [...narrow, "--tasks", "paint-top-row"]);
    expect(stdout).toContain(`Verdict: ${prefix}support`);
    expect(readJson(out, receiptFile)).toMatchObject({
      branch: `${prefix}support`,
      binding: false,
      arena_gate: { open: true, nonbaseline_exact_tasks: { test_lodo: 1, pttest: 1 } },
    });
    expect(readdirSync(out)).toEqual(expect.arrayContaining(files.split(" ")));

    const verified = await runScript("phases/verify.ts", [out]);
    expect(verified.code, verified.stdout + verified.stderr).toBe(0);
  },
);

test("shards, workers and back ends all give the same bytes", async () => {
  const whole = await run("phase3d", [...QUICK, "--workers", "2"]);
  const { out } = await run("phase3d", [...QUICK, "--shard", "1", "--backend", "wasm"]);
  const early = await runScript("phases/phase3d.ts", [...QUICK, "--merge", "--out", out]);
  expect(early).toMatchObject({ code: 2, stderr: expect.stringContaining("shard 0: missing") });
  await run("phase3d", [...QUICK, "--shard", "0", "--workers", "1"], out);
  await run("phase3d", [...QUICK, "--merge"], out);
  expect(stableHashes(out)).toEqual(stableHashes(whole.out));
});

test.each(STUDIES)("%s predicts the same whatever the target is", async (study) => {
  const tasks = editDemoTasks();
  const spoil = ({ input }) => ({ input, output: input });
  const changed = tasks.map((task) => ({
    ...task,
    train: task.train.with(0, spoil(task.train[0])),
    test: task.test.map(spoil),
  }));
  const onlyTests = changed.map((task, i) => ({ ...task, train: tasks[i].train }));
  const probe = (some) => run(study, [...QUICK, ...asFiles(some)]);
  const [first, second, third] = await Promise.all([tasks, onlyTests, changed].map(probe));

  const BARRIER = "prediction_fingerprints.csv";
  expect(second.read(BARRIER)).toBe(first.read(BARRIER));
  expect(second.read("per_instance.csv")).not.toBe(first.read("per_instance.csv"));
  // A training output is the target of one LODO context, and a conditioning pair of the others.
  const before = first.table(BARRIER);
  for (const [i, row] of third.table(BARRIER).entries()) {
    const unchanged = row.prediction_sha256 === before[i].prediction_sha256;
    expect(unchanged).toBe(/_lodo:.*:0$/.test(row.instance_id));
  }
});

test("the example adds an arm and a mask family, and --dev spends no held-out lane", async () => {
  const args = ["--dev", "--arms", "color_shares", "--seeds", "1", "--max-steps", "3"];
  const { table, stdout } = await run("phase3d-example", args);
  const rows = table("per_instance.csv");
  expect(new Set(rows.map((row) => row.lane))).toEqual(new Set(["train_lodo", "train_pttest"]));
  expect(rows.find((row) => row.instance_id === "train_pttest:mirror-left-half:0")).toMatchObject({
    arm: "color_shares_edit_mask_v3",
    mask_candidate_family: "mirror_gap_mask",
    edit_mask_f1: "1",
  });
  expect(stdout).toContain("the protocol is not a registered one");
});

testWithArc("--register expanded runs", async () => {
  const [{ taskId }] = EXPANDED_REGISTER.filter(
    ({ split, taskId }) =>
      split === "test" && !PROTOCOL_REGISTER.some((entry) => entry.taskId === taskId),
  );
  const args = [
    "--data",
    ARC_DATA,
    "--register",
    "expanded",
    "--tasks",
    taskId,
    "--max-steps",
    "1",
  ];
  const { table } = await run("phase3d", [...args, "--arms", "raw_grid", "--seeds", "1"]);
  expect(table("split.csv")).toHaveLength(108);
  expect(table("per_instance.csv")[0].task_id).toBe(taskId);
});

test("the report's command makes the same result", async () => {
  const result = await resultOf("maskTarget");
  const [, script, ...args] = commandIn(readFileSync(join(result, "report.html"), "utf8"));
  const { cwd } = await runScript(script, [...args, "--out", "again"]);
  expect(stableHashes(join(cwd, "again"))).toEqual(stableHashes(result));
});

testWithChromium("the report of a bounded failure reads on any screen", async () => {
  const folder = tempFolder();
  cpSync(await resultOf("phase3d"), folder, { recursive: true });
  writeFileSync(
    join(folder, "report.html"),
    pageOf({ raw_grid: right, signature_palette: wrongOnTest }),
  );
  await using browser = await startBrowser();
  expect(await browser.audit(join(folder, "report.html"))).toEqual([]);
});
