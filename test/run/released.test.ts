/** What users kept of the first release still opens. fixtures/released.ts made these files with it. */
import { beforeAll, expect, test } from "bun:test";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Store } from "../../phases/run/executing/store.ts";
import { ROOT, readJson, rehash, runScript, stableHashes, tempFolder } from "../support/mod.ts";

const cwd = tempFolder();
const gaugelab = (command) => runScript("phases/gaugelab.ts", command.split(" "), { cwd });

beforeAll(() => {
  const packed = readFileSync(join(ROOT, "fixtures/released.tar.zst"));
  return new Bun.Archive(Bun.zstdDecompressSync(packed)).extract(cwd);
});

async function verified(command) {
  const { stdout, stderr } = await gaugelab(`verify ${command} --json`);
  expect(stderr).not.toContain("error");
  const result = JSON.parse(stdout);
  return { ...result, faults: result.checks.flatMap(({ faults }) => faults) };
}

test.each(["phase3d", "phase3d-color-rule", "phase3d-mask-target", "chart", "audit", "generate"])(
  "a result of %s verifies, with its inputs",
  async (name) => {
    const { faults, checks } = await verified(`results/${name} --inputs`);
    expect([faults, checks.at(-1).name]).toEqual([[], "inputs"]);
  },
);

test("a result without tensors is given again, every table to the byte", async () => {
  const { faults, unchecked } = await verified("results/phase3e --rerun");
  expect(faults).toEqual([]);
  expect(unchecked.files.filter((file) => !/\.(md|html)$/.test(file))).toEqual([]);
});

test("a rerun of one with tensors names the commit that gives its bytes", async () => {
  const { faults, notes } = await verified("results/phase3d --rerun");
  expect(faults.join()).toContain("learning_curves.csv differs");
  expect(notes.join()).toContain("this code cannot give. gaugelab at commit 71a4e10 can");
});

test("a checkpoint gives the scenes that it gave", async () => {
  await gaugelab("chart generate --checkpoint base.safetensors --size 1 --out again");
  const states = (folder) => readFileSync(join(cwd, folder, "states.csv"), "utf8");
  expect(states("again")).toBe(states("results/generate"));
});

test("a page of older wording is let pass only while it names the verdict", async () => {
  cpSync(join(cwd, "results/phase3d"), join(cwd, "forged"), { recursive: true });
  const page = join(cwd, "forged/branch_adjudication.md");
  writeFileSync(page, readFileSync(page, "utf8").replace(/branch_d_\w+/, "branch_d_wished"));
  rehash(join(cwd, "forged"));
  expect((await gaugelab("verify forged")).stdout).toContain("branch_adjudication.md differs");
});

test("unfinished shards are recognised and kept, and never mixed with new ones", async () => {
  const work = join(cwd, "unfinished.work");
  const before = stableHashes(work);
  const slate = readJson(cwd, "results/phase3d/manifest.json").arguments.join(" ");
  const run = (...more) => gaugelab([`phase3d ${slate} --out unfinished`, ...more].join(" "));
  expect((await run("--merge")).stderr).toContain("shard 0: made with other code");
  expect((await run()).stderr).toContain("it is kept, but not used");
  expect(readJson(cwd, "unfinished/manifest.json").stages).toMatchObject([
    { units: 8, computed: 8 },
  ]);
  expect(stableHashes(work)).toMatchObject(before);

  const today = new Store(work, readJson(cwd, "unfinished/manifest.json").identity);
  const read = (store) => store.read("predict", "raw_grid:1:pttest:paint-top-row:0");
  expect(read(today).state).toBe("done");
  const { baseline, contextId } = read(today).value;
  expect(today.others().map(read)).toMatchObject([{ value: { baseline, contextId } }]);
});

test("every name that was exported still is", async () => {
  for (const [folder, names] of Object.entries(readJson(cwd, "exports.json"))) {
    const today = await import(join(ROOT, folder, "mod.ts"));
    expect(names.filter((name) => !(name in today))).toEqual([]);
  }
});

test("a copy of the example script still runs, on workers", async () => {
  mkdirSync(join(cwd, "phases"));
  for (const part of ["engine", "phases/arc", "phases/edit", "phases/run"]) {
    symlinkSync(join(ROOT, part), join(cwd, part));
  }
  cpSync(join(cwd, "phase3d-example.ts"), join(cwd, "phases/mine.ts"));
  const args = "--dev --arms color_shares --seeds 1 --max-steps 1".split(" ");
  const { code, stdout, stderr } = await runScript(join(cwd, "phases/mine.ts"), args, { cwd });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("color_shares, test inputs");
});
