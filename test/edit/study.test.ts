import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { editDemoTasks } from "../../phases/edit/demo-tasks.ts";
import { sha256 } from "../../phases/run/mod.ts";
import { ROOT, readJson, runScript, stableHashes } from "../support/mod.ts";

import { asFiles, PROBE, QUICK, run, STUDIES } from "./command.ts";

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

test("a user's text stays text in the report", async () => {
  const tasks = editDemoTasks().map((task) => ({ ...task, taskId: `<b>${task.taskId}` }));
  const { read } = await run("phase3d-color-rule", [...PROBE, ...asFiles(tasks)]);
  expect(read("report.html")).toContain("pttest:&lt;b&gt;paint-top-row:0");
  expect(read("report.html")).not.toContain("<b>");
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
