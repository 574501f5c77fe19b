/** Running the Phase 3D scripts as a user would. */
import { expect } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gridToRows } from "../../phases/arc/mod.ts";
import { fromCsv, toJson } from "../../phases/run/mod.ts";
import { runScript, tempFolder } from "../support/mod.ts";

const PHASE_3D_FILES =
  "manifest.json split.csv scores.csv per_task.csv per_prior.csv per_instance.csv " +
  "baseline_selection.csv edit_metrics.csv learning_curves.csv seed_stability.csv " +
  "quarantine_log.csv residuals.jsonl branch_adjudication.md commands.md hashes.json report.html";
const COLOR_FILES = `${PHASE_3D_FILES} color_rule_selection.csv color_rule_candidates.csv`;
const MASK_FILES = `${COLOR_FILES} mask_candidate_selection.csv mask_candidates.csv`;

export const STUDIES = [
  ["phase3d", "branch_d_", "phase3d_receipt.json", PHASE_3D_FILES],
  ["phase3d-color-rule", "branch_d_color_rule_", "phase3d_color_rule_receipt.json", COLOR_FILES],
  ["phase3d-mask-target", "branch_d_mask_target_", "phase3d_mask_target_receipt.json", MASK_FILES],
];
export const PROBE = ["--max-steps", "3", "--arms", "raw_grid,signature_palette", "--seeds", "1"];
export const QUICK = [...PROBE, "--tasks", "paint-top-row"];

export async function run(study, args, out = join(tempFolder(), "out")) {
  const all = ["--workers", "1", ...args, "--out", out];
  const { code, stdout, stderr } = await runScript(`phases/${study}.ts`, all);
  expect(code, stderr).toBe(0);
  const read = (file) => readFileSync(join(out, file), "utf8");
  return { out, stdout, read, table: (file) => fromCsv(read(file)) };
}

/** Writes tasks as a user would have them, and gives the options that read them. */
export function asFiles(tasks) {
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
