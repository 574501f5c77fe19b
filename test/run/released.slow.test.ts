/** What users kept of a release can still be run again, and built on. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { WorkFolder } from "../../phases/run/executing/work.ts";
import { readJson, runScript, stableHashes } from "../support/mod.ts";
import { EACH_STORED, STORED, storedFaults, unpacked } from "./released.ts";

const kept = { "71a4e10": await unpacked("71a4e10"), fa5a25a: await unpacked("fa5a25a") };
const COMMITS = Object.keys(STORED);

const gaugelab = (commit, command) =>
  runScript("phases/gaugelab.ts", command.split(" "), { cwd: kept[commit] });

async function verified(commit, name, options) {
  const script = name === "mine" ? " --script mine/study.ts" : "";
  const { stdout, stderr } = await gaugelab(
    commit,
    `verify results/${name} ${options}${script} --json`,
  );
  expect(stderr).not.toContain("error");
  const result = JSON.parse(stdout);
  return { ...result, faults: storedFaults(result) };
}

test.each(EACH_STORED)("a result of %s from %s verifies with its inputs", async (name, commit) => {
  const { faults, checks } = await verified(commit, name, "--inputs");
  expect([faults, checks.at(-1).name]).toEqual([[], "inputs"]);
});

test.each([
  ["phase3e", "71a4e10"],
  ["phase3e", "fa5a25a"],
  ["phase3d", "fa5a25a"],
  ["mine", "fa5a25a"],
])("a result of %s from %s is given again, every table to the byte", async (name, commit) => {
  const { faults, unchecked } = await verified(commit, name, "--rerun");
  expect(faults).toEqual([]);
  expect(unchecked.files.filter((file) => !/\.(md|html)$/.test(file))).toEqual([]);
});

test("a rerun of tensors from the first release names the commit that gives their bytes", async () => {
  const { faults, notes } = await verified("71a4e10", "phase3d", "--rerun");
  expect(faults.join()).toContain("learning_curves.csv differs");
  expect(notes.join()).toContain("this code cannot give. gaugelab at commit 71a4e10 can");
});

test("a study that the released `gaugelab new` wrote still runs, to the same predictions", async () => {
  const cwd = kept.fa5a25a;
  const { code, stdout, stderr } = await runScript(join(cwd, "mine/study.ts"), ["--out", "anew"], {
    cwd,
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("Yes, for most points.");
  const predictions = (folder) => stableHashes(join(cwd, folder))["predictions.csv"];
  expect(predictions("anew")).toBe(predictions("results/mine"));
  expect(readFileSync(join(cwd, "anew/report.html"), "utf8")).toContain("<svg");
});

test.each(COMMITS)("a checkpoint from %s gives the scenes that it gave", async (commit) => {
  await gaugelab(commit, "chart generate --checkpoint base.safetensors --size 1 --out again");
  const states = (folder) => readFileSync(join(kept[commit], folder, "states.csv"), "utf8");
  expect(states("again")).toBe(states("results/generate"));
});

test.each(COMMITS)(
  "unfinished shards from %s are kept, and never mixed with new ones",
  async (commit) => {
    const cwd = kept[commit];
    const work = join(cwd, "unfinished.work");
    const before = stableHashes(work);
    const slate = readJson(cwd, "results/phase3d/manifest.json").arguments.join(" ");
    const run = (...more) =>
      gaugelab(commit, [`phase3d ${slate} --out unfinished`, ...more].join(" "));
    expect((await run("--merge")).stderr).toContain("shard 0: made with other code");
    expect((await run()).stderr).toContain("it is kept, but not used");
    expect(readJson(cwd, "unfinished/manifest.json").stages).toMatchObject([
      { units: 8, computed: 8 },
    ]);
    expect(stableHashes(work)).toMatchObject(before);

    const today = new WorkFolder(work, readJson(cwd, "unfinished/manifest.json").identity);
    const [old] = today.others();
    const { state, value } = old.own.read("predict", "raw_grid:1:pttest:paint-top-row:0");
    expect([state, value.contextId]).toEqual(["done", "pttest:paint-top-row:0"]);
  },
);
