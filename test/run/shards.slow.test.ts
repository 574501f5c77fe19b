import { expect, test } from "bun:test";
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { addressesOf } from "../../phases/run/executing/addresses.ts";
import { KeptStage } from "../../phases/run/executing/shards.ts";
import { WorkFolder } from "../../phases/run/executing/work.ts";
import { readJson, runScript, stableHashes, start, tempFolder, until } from "../support/mod.ts";
import { plainHashes, TOY, toyLab } from "./helpers.ts";

const shard = (k) => ["--shard", String(k)];

async function expectPlainResult(lab, args = []) {
  expect((await lab.run(args)).code).toBe(0);
  expect(stableHashes(lab.out)).toEqual(await plainHashes());
}

test("shards that run at once, stage after stage, merge to a plain run's bytes", async () => {
  const lab = toyLab();
  for (const [stage, shards] of [
    ["squares", [2, 0, 1]],
    ["sums", [1, 0]],
  ]) {
    const ends = await Promise.all(shards.map((k) => lab.run(shard(k))));
    for (const { stdout } of ends) expect(stdout).toContain(`of the stage ${stage}`);
  }
  expect(existsSync(lab.out)).toBe(false);
  expect(lab.events()).toHaveLength(6 + 2 * 6);
  lab.forget();
  await expectPlainResult(lab, ["--merge"]);
  expect(lab.events()).toEqual([]);
});

test("the same shard may run twice at once", async () => {
  const lab = toyLab();
  const twins = [0, 0].map((k) => lab.run(shard(k), { TOY_HOLD: "square 1" }));
  await until("both are at work", () => lab.events().filter((e) => e === "square 1").length === 2);
  lab.release();
  expect((await Promise.all(twins)).map(({ code }) => code)).toEqual([0, 0]);
  await expectPlainResult(lab);
});

test("a later stage's shard waits for the stage before", async () => {
  const { code, stderr } = await toyLab().run(["--stage", "sums", ...shard(0)]);
  expect(code).toBe(2);
  expect(stderr).toContain("shards 0, 1, 2: missing");
});

test("a study that ends early leaves later shards nothing to do", async () => {
  const lab = toyLab();
  for (const k of [0, 1, 2]) await lab.run(["--scale", "0", ...shard(k)]);
  const late = await lab.run(["--scale", "0", "--stage", "sums", ...shard(1)]);
  expect([late.code, existsSync(lab.out)]).toEqual([0, false]);
  await lab.run(["--scale", "0", "--merge"]);
  expect(readJson(lab.out, "receipt.json").total).toBe(0);
});

test("a merge names shards that are missing, damaged or from other settings", async () => {
  const lab = toyLab();
  await lab.run(shard(0));
  truncateSync(lab.unit(4), 70);
  await lab.run([...shard(1), "--scale", "2"]);
  const { code, stderr } = await lab.run(["--merge"]);
  expect([code, existsSync(lab.out)]).toEqual([2, false]);
  for (const line of [
    "shard 0: damaged",
    "shard 1: made with other settings",
    "shard 2: missing",
  ]) {
    expect(stderr).toContain(line);
  }

  await expectPlainResult(lab);
  lab.forget();
  await lab.run([...shard(1), "--scale", "2"]);
  expect(lab.events()).toEqual([]);
});

test("GPU and CPU shards do not mix", async () => {
  const root = tempFolder();
  const identity = (device) => ({ data: "d", settings: "s", code: "c", device });
  const stage = { job: { module: "m", name: "j" }, units: [1] };
  const [gpu, cpu] = await Promise.all(
    ["gpu", "cpu"].map((on) => addressesOf(stage, identity(on))),
  );
  expect(gpu).not.toEqual(cpu);
  const on = (device) => new KeptStage(new WorkFolder(root, identity(device)), "fit", "run");
  on("gpu").mark(4, []);
  expect(on("cpu").describeFaults([{ name: "a", shard: 4 }])).toBe(
    "  shard 4: made with a GPU, not a CPU",
  );
});

test("a flipped bit, an empty file and another unit's file are all redone", async () => {
  const lab = toyLab();
  await lab.run();
  const bytes = readFileSync(lab.unit(1));
  bytes[bytes.length - 6] ^= 1;
  writeFileSync(lab.unit(1), bytes);
  truncateSync(lab.unit(2), 0);
  copyFileSync(lab.unit(6), lab.unit(3));
  lab.forget();
  await expectPlainResult(lab);
  expect(lab.events().sort()).toEqual(["square 1", "square 2", "square 3"]);
});

test.each(["SIGKILL", "SIGINT"])(
  "after %s, a run resumes inside the unit it was on",
  async (signal) => {
    const lab = toyLab();
    const { child, finished } = lab.launch(["--workers", "1"], { TOY_HOLD: "sum 2 step 4" });
    await until("the last unit is under way", () => lab.events().includes("sum 2 step 4"));
    child.kill(signal);
    expect((await finished).code).not.toBe(0);
    expect(existsSync(lab.out)).toBe(false);
    lab.forget();
    await expectPlainResult(lab);
    expect(lab.events()).toEqual(["sum 2 step 4", "sum 2 step 5"]);
  },
);

test("Ctrl-C stops busy workers", async () => {
  const lab = toyLab();
  const { child, finished } = lab.launch([], { TOY_HOLD: "square 5" });
  await until("a worker is busy", () => lab.events().includes("square 5"));
  child.kill("SIGINT");
  expect((await finished).code).toBe(130);
  await expectPlainResult(lab);
});

/** A limit on file size makes writes stop short, as they do on a full disk. */
function runWithRoom(lab, blocks) {
  const limit = `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`;
  return start(["sh", "-c", limit, "sh", ...lab.command([])], { cwd: lab.cwd }).finished;
}

test("a full disk loses neither finished units nor the earlier result", async () => {
  const lab = toyLab();
  await lab.run(shard(0));
  for (const blocks of [0, 2]) {
    const { code, stderr } = await runWithRoom(lab, blocks);
    expect([code, existsSync(lab.out)]).toEqual([1, false]);
    expect(stderr).toContain("error: cannot write");
  }
  lab.forget();
  await expectPlainResult(lab);
  expect(lab.events()).toEqual([]);

  expect((await runWithRoom(lab, 2)).code).toBe(1);
  expect(stableHashes(lab.out)).toEqual(await plainHashes());
  expect(readdirSync(lab.cwd, { recursive: true }).filter((name) => name.endsWith(".tmp"))).toEqual(
    [],
  );
});

test("the barrier's file is on disk before the next stage starts", async () => {
  const lab = toyLab();
  const { finished } = lab.launch([], { TOY_HOLD: "square 1" });
  await until("the stage starts", () => lab.events().length > 0);
  const kept = readdirSync(lab.work, { recursive: true });
  lab.release();
  await finished;
  expect(kept.some((name) => name.endsWith("/numbers.jsonl"))).toBe(true);
});

test.each([[[]], [["--retry"]]])(
  "a study's catch cannot swallow the end of a shard: %j",
  async (more) => {
    const cwd = tempFolder();
    const run = (...args) =>
      runScript(TOY, ["stubborn", ...more, "--out", "out", ...args], { cwd });
    expect((await run(...shard(0))).stdout).toContain("Shard 0 of the stage squares is in");
    expect(await run("--merge")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("shard 1: missing"),
    });
    expect(readdirSync(cwd)).toEqual(["out.work"]);
    await run(...shard(1));
    expect(JSON.parse((await run("--merge", "--json")).stdout).values).toEqual([1, 4]);
  },
);
