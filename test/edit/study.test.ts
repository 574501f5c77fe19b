import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { editDemoTasks } from "../../fixtures/edit-tasks.ts";
import { gridToRows } from "../../phases/arc/mod.ts";
import { fromCsv, sha256, toJson } from "../../phases/run/mod.ts";
import { ROOT, readJson, runScript, stableHashes, tempFolder } from "../support/mod.ts";

const PHASE_3D_FILES =
  "manifest.json split.csv scores.csv per_task.csv per_prior.csv per_instance.csv " +
  "baseline_selection.csv edit_metrics.csv learning_curves.csv seed_stability.csv " +
  "quarantine_log.csv residuals.jsonl branch_adjudication.md commands.md hashes.json report.html";
const COLOR_FILES = `${PHASE_3D_FILES} color_rule_selection.csv color_rule_candidates.csv`;
const MASK_FILES = `${COLOR_FILES} mask_candidate_selection.csv mask_candidates.csv`;

const STUDIES = [
  ["phase3d", "branch_d_", "phase3d_receipt.json", PHASE_3D_FILES],
  ["phase3d-color-rule", "branch_d_color_rule_", "phase3d_color_rule_receipt.json", COLOR_FILES],
  ["phase3d-mask-target", "branch_d_mask_target_", "phase3d_mask_target_receipt.json", MASK_FILES],
];
const PROBE = ["--max-steps", "3", "--arms", "raw_grid,signature_palette", "--seeds", "1"];
const QUICK = [...PROBE, "--tasks", "paint-top-row"];

async function run(study, args, out = join(tempFolder(), "out")) {
  const all = ["--workers", "1", ...args, "--out", out];
  const { code, stdout, stderr } = await runScript(`phases/${study}.ts`, all);
  expect(code, stderr).toBe(0);
  const read = (file) => readFileSync(join(out, file), "utf8");
  return { out, stdout, read, table: (file) => fromCsv(read(file)) };
}

/** Writes tasks as a user would have them, and gives the options that read them. */
function asFiles(tasks) {
  const folder = tempFolder();
  mkdirSync(join(folder, "training"));
  const rows = ({ input, output }) => ({ input: gridToRows(input), output: gridToRows(output) });
  for (const { taskId, train, test } of tasks) {
    const task = { train: train.map(rows), test: test.map(rows) };
    writeFileSync(join(folder, "training", `${taskId}.json`), toJson(task));
  }
  const lines = tasks.map(({ taskId, prior, split }) => `${taskId},${prior},${split}\n`);
  writeFileSync(join(folder, "register.csv"), `task_id,prior,split\n${lines.join("")}`);
  return ["--data", join(folder, "training"), "--register", join(folder, "register.csv")];
}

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

test.each(STUDIES)("%s gives the fingerprint that its spec pins", async (study) => {
  const { out } = await run(study, PROBE);
  const tables = Object.entries(stableHashes(out)).filter(([name]) => name.endsWith(".csv"));
  const fingerprint = sha256(tables.map(([name, hash]) => `${hash}  ${name}\n`).join(""));
  expect(readFileSync(join(ROOT, "specs", `${study}.md`), "utf8")).toContain(fingerprint);
});

test("the manifest has the fields that the protocol asks for", async () => {
  const manifest = readJson((await run("phase3d-mask-target", QUICK)).out, "manifest.json");
  const hashed = ["spec", "parent_spec", "base_branch_d_spec", "color_rule_spec", "register"];
  for (const name of hashed) expect(manifest[`${name}_hash`]).toMatch(/^[0-9a-f]{64}$/);
  expect(manifest).toMatchObject({
    feature_schema: "arc-p3-feature-v1",
    framing_version: "structured_edit_residual_v1",
    variant_version: "structured_edit_mask_target_v3",
    learner_label: "edit_mask_candidate_bank_v1",
    baseline_candidates: { length: 50 },
    mask_candidate_families: { length: 13 },
    color_rule_families: { length: 10 },
    selected_seed_by_arm: { raw_grid_edit_mask_v3: 1 },
    arena_gate: { open: true },
    branch_adjudication: { branch: manifest.branch },
  });
});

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

test("a user's text stays text in the report", async () => {
  const tasks = editDemoTasks().map((task) => ({ ...task, taskId: `<b>${task.taskId}` }));
  const { read } = await run("phase3d-color-rule", [...PROBE, ...asFiles(tasks)]);
  expect(read("report.html")).toContain("pttest:&lt;b&gt;paint-top-row:0");
  expect(read("report.html")).not.toContain("<b>");
});

const lonePair = () => editDemoTasks().map((task) => ({ ...task, train: task.train.slice(0, 1) }));

test.each([
  ["no validation task", () => ["--register", "all"]],
  ["no arm is called raw", () => ["--arms", "raw"]],
  ["nope is not in the register", () => ["--tasks", "nope"]],
  ["is a train task, which only --dev scores", () => ["--tasks", "blue-to-red"]],
  ["is a test task, which --dev leaves out", () => ["--dev", "--tasks", "paint-top-row"]],
  ["has one training pair", () => asFiles(lonePair())],
  ["Expected a whole number", () => ["--seeds", "1,x"]],
  ["Expected a whole number, 1 or more", () => ["--max-steps", "0"]],
  ["--shard must be 0 to 19", () => ["--shard", "20"]],
])("refused, with nothing written: %s", async (message, args) => {
  const { code, stderr, cwd } = await runScript("phases/phase3d.ts", args());
  expect(stderr).toContain(message);
  expect(code).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});
