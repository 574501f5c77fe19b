/** Each real study at its smallest: it verifies, its report is clean, and a cluster agrees. */
import { describe, expect, test } from "bun:test";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { STUDIES } from "../../phases/studies.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { startCluster, testWithSlurm } from "../support/cluster.ts";
import {
  ARC_DATA,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";

const SLATE = "--max-steps 2 --arms raw_grid,signature_palette --seeds 1,2 --tasks paint-top-row";
const BASE = "--checkpoint pretrain/model.safetensors";

const SYSTEMS = ["standard", "augmentation", "rdrop", "chart_event"].map(
  (arm) => `--system ${arm}:0=train/model.safetensors`,
);

const COMMANDS = {
  phase3e: "phase3e",
  phase3d: `phase3d ${SLATE}`,
  colorRule: `phase3d-color-rule ${SLATE}`,
  maskTarget: `phase3d-mask-target ${SLATE}`,
  chart: "chart --profile smoke",
  pretrain: "chart pretrain --profile smoke",
  train: `chart train ${BASE} --profile smoke --arm chart_event`,
  generate: `chart generate ${BASE} --size 1`,
  audit: `chart audit ${BASE} --size 4.4 --count 1 --past-gates`,
  evaluate: `chart evaluate ${BASE} --profile smoke ${SYSTEMS.join(" ")}`,
};

const cwd = tempFolder();
const gaugelab = (args, env = {}) => runScript("phases/gaugelab.ts", args, { cwd, env });
const results = new Map();

/** Runs a command once, after those whose results it reads. */
function resultOf(name) {
  return results.getOrInsertComputed(name, async () => {
    for (const [, earlier] of COMMANDS[name].matchAll(/(\w+)\//g)) await resultOf(earlier);
    const { code, stderr } = await gaugelab([...COMMANDS[name].split(" "), "--out", name]);
    if (code !== 0) throw new Error(stderr);
    return join(cwd, name);
  });
}

test("every study is tried here", () => {
  const tried = Object.values(COMMANDS).map((command) => command.split(" ")[0]);
  expect([...new Set(tried)]).toEqual(STUDIES);
});

describe.each(Object.keys(COMMANDS))("%s", (name) => {
  test("verifies, and reruns to the same bytes on one core", async () => {
    const { code, stdout } = await gaugelab([
      "verify",
      await resultOf(name),
      "--rerun",
      "--workers",
      "1",
    ]);
    expect(stdout).toContain("a fresh run gives the same bytes");
    expect(stdout).toEndWith("\nVerified.\n");
    expect(code).toBe(0);
  });
});

const WITH_VERDICT = [
  "phase3e",
  "phase3d",
  "colorRule",
  "maskTarget",
  "chart",
  "audit",
  "evaluate",
];

test.each(WITH_VERDICT)("the tables of %s contradict a changed verdict", async (name) => {
  const copy = tempFolder();
  cpSync(await resultOf(name), copy, { recursive: true });
  const file = readJson(copy, "manifest.json").receipt_file;
  const receipt = readJson(copy, file);
  writeFileSync(join(copy, file), JSON.stringify({ ...receipt, branch: "wished" }));
  const { stdout } = await gaugelab(["verify", copy]);
  expect(stdout).toContain(
    `branch is "wished" in the receipt, but "${receipt.branch}" by the tables`,
  );
});

test("one shard of a slate reruns alone", async () => {
  const { stdout } = await gaugelab([
    "verify",
    await resultOf("phase3d"),
    "--rerun",
    "--shard",
    "3",
  ]);
  expect(stdout).toContain("a fresh run gives that shard's recorded digests");
});

testWithArc("--data names a real task that has changed", async () => {
  await gaugelab(["phase3e", "--out", "real"], { ARC_DATA });
  expect((await gaugelab(["verify", "real", "--data", ARC_DATA, "--rerun"])).code).toBe(0);

  const data = tempFolder();
  cpSync(ARC_DATA, data, { recursive: true });
  const [file] = new Bun.Glob("**/137eaa0f.json").scanSync({ cwd: data, absolute: true });
  const task = readJson(file);
  task.test[0].output[0][0] = (task.test[0].output[0][0] + 1) % 10;
  await Bun.file(file).delete();
  writeFileSync(file, JSON.stringify(task));
  const { code, stdout } = await gaugelab(["verify", "real", "--data", data]);
  expect(stdout).toContain("137eaa0f is not what the study read");
  expect(code).toBe(1);
});

testWithChromium("every report opens wide and narrow with no error or request", async () => {
  await using browser = await startBrowser();
  for (const name of Object.keys(COMMANDS)) {
    const report = join(await resultOf(name), "report.html");
    if (!WITH_VERDICT.includes(name) && !(await Bun.file(report).exists())) continue;
    for (const width of [1280, 360]) {
      const { text, faults } = await browser.open(report, width);
      expect({ name, width, faults }).toEqual({ name, width, faults: [] });
      expect(text).toContain("Not binding");
      expect(text).not.toMatch(/\b(NaN|undefined|Infinity)\b|\[object /);
    }
  }
});

testWithSlurm(
  "a slate and the chart study's chain give a local run's bytes on a cluster",
  async () => {
    await using cluster = await startCluster();
    const names = ["phase3d", "chart"];
    for (const name of names) {
      const args = [...COMMANDS[name].split(" "), "--out", `${name} on Slurm`, "--slurm"];
      expect((await gaugelab(args, cluster.env)).stdout).toContain(": merge\n");
    }
    await cluster.drained();
    for (const name of names) {
      expect(stableHashes(join(cwd, `${name} on Slurm`))).toEqual(
        stableHashes(await resultOf(name)),
      );
    }
  },
);
