import { expect, test } from "bun:test";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXPANDED_REGISTER, gridToRows, PROTOCOL_REGISTER } from "../../phases/arc/mod.ts";
import { editDemoTasks } from "../../phases/edit/demo-tasks.ts";
import { fromCsv, sha256, toJson } from "../../phases/run/mod.ts";
import {
  ARC_DATA,
  ROOT,
  readJson,
  rehash,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";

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
  const tables = Object.entries(stableHashes(out)).filter(([name]) => /^\w+\.csv$/.test(name));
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

let probed: ReturnType<typeof run>;

/** What verify says of a copy of one result, with `[file, from, to]` edits and hashes to match. */
async function verifyForged(...edits) {
  probed ??= run("phase3d", QUICK);
  const copy = tempFolder();
  cpSync((await probed).out, copy, { recursive: true });
  for (const [file, from, to] of edits) {
    writeFileSync(join(copy, file), readFileSync(join(copy, file), "utf8").replace(from, to));
  }
  rehash(copy);
  const { code, stdout } = await runScript("phases/verify.ts", [copy]);
  expect(code).toBe(1);
  return stdout;
}

test.each([
  ["is not what the grids in residuals.jsonl give", "per_instance.csv", /\b0\.\d+/g, "0.999"],
  ["differ in row 8", "per_instance.csv", /.*\n$/, ""],
  ["scores.csv differs", "scores.csv", ",true,", ",false,"],
  ["branch_adjudication.md differs", "branch_adjudication.md", /branch_d_\w+/, "branch_d_wished"],
  ["register", "split.csv", "symmetry", "counting"],
])("verify sees through new hashes: %s", async (fault, ...edit) => {
  expect(await verifyForged(edit)).toContain(fault);
});

test("verify refuses a demo that is relabelled as binding, in every file", async () => {
  const relabel = (file) => [
    [file, '"binding": false', '"binding": true'],
    [file, /"non_binding_reasons": \[[^\]]*\]/, '"non_binding_reasons": []'],
  ];
  const told = await verifyForged(...["manifest.json", "phase3d_receipt.json"].flatMap(relabel), [
    "manifest.json",
    '"standing": "demo"',
    '"standing": "binding"',
  ]);
  expect(told).toContain(
    "the result claims to bind, but its setting max_steps is not the protocol's",
  );
  expect(told).toMatch(/the result claims to bind, but the (register|tasks)/);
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

const lonePair = () => editDemoTasks().map((task) => ({ ...task, train: task.train.slice(0, 1) }));

test.each([
  ["give --register expanded", () => ["--register", "all"]],
  ["no validation task", () => asFiles(editDemoTasks().filter(({ split }) => split === "test"))],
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
