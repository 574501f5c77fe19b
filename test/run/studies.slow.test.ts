/** Each real study at its smallest: a shard reruns alone, and a cluster agrees. */
import { expect, test } from "bun:test";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startCluster, testWithSlurm } from "../support/cluster.ts";
import {
  ARC_DATA,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";
import { COMMANDS, gaugelab, LAB, resultOf } from "../support/studies.ts";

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
      expect(stableHashes(join(LAB, `${name} on Slurm`))).toEqual(
        stableHashes(await resultOf(name)),
      );
    }
  },
);

test("each arithmetic has its own bits on any number of workers, and its shards stay apart", async () => {
  const cwd = tempFolder();
  const study = (...args) =>
    runScript(
      "phases/phase3d.ts",
      [
        "--max-steps",
        "3",
        "--arms",
        "raw_grid",
        "--seeds",
        "1",
        "--tasks",
        "paint-top-row",
        ...args,
      ],
      { cwd },
    );
  const separate = ["--arithmetic", "separate", "--out", "separate"];
  await study(...separate, "--workers", "2", "--shard", "0");
  const mixed = await study("--out", "separate", "--merge");
  expect(mixed.stderr).toContain("shard 0: made with separate arithmetic, not fused");

  await Promise.all([study(...separate, "--merge"), study("--out", "fused")]);
  const curves = (out) => stableHashes(`${cwd}/${out}`)["learning_curves.csv"];
  expect(curves("separate")).not.toBe(curves("fused"));
  expect(readJson(cwd, "separate/manifest.json").backend.arithmetic).toBe("separate");
  const rerun = await runScript("phases/verify.ts", ["separate", "--rerun", "--workers", "1"], {
    cwd,
  });
  expect(rerun.stdout).toEndWith("Verified.\n");
});
