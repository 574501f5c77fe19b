// NEON must give the bits of x86. Bun's own arm64 build runs here under qemu.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { needs, ROOT, readJson, stableHashes, start, tempFolder } from "../support/mod.ts";
import { OPS } from "./op-table.ts";

const { BUN_ARM64 = "" } = process.env;
const ARM = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", BUN_ARM64];
const X86 = [process.execPath];

const testOnArm = needs(
  process.arch === "x64" && Bun.which(ARM[0]) && existsSync(BUN_ARM64),
  "qemu-aarch64 on x64, and Bun's arm64 build in BUN_ARM64",
);

async function run(bun, ...args) {
  const result = await start([...bun, ...args], { cwd: ROOT }).finished;
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return result;
}

/** Runs the tests of a file that match `pattern`, which fails if there are none. */
const passOnArm = (file, pattern) =>
  run(ARM, "test", join(import.meta.dir, file), "-t", pattern, "--timeout", "280000");

testOnArm("NEON runs every instruction", () => passOnArm("instructions.test.ts", "^NEON"));

testOnArm("NEON trains to the pinned weights", () =>
  passOnArm("training.slow.test.ts", "native with 4 lanes on 2 threads.*pinned"),
);

testOnArm("NEON gives the bits of x86 for every op and gradient", async () => {
  const script = join(import.meta.dir, "op-hashes.ts");
  const [x86, arm] = await Promise.all(
    [X86, ARM].map(async (bun) => JSON.parse((await run(bun, script)).stdout)),
  );
  expect(Object.keys(x86.hashes)).toEqual(Object.keys(OPS));
  expect(arm).toEqual({ description: "NEON", hashes: x86.hashes });
});

testOnArm("a study on NEON writes the files that it writes on x86", async () => {
  const study = "phases/phase3d.ts --tasks paint-top-row --arms raw_grid --seeds 1 --max-steps 20";
  const [x86, arm] = [X86, ARM].map(() => join(tempFolder(), "out"));
  const runStudy = (bun, out) => run(bun, ...study.split(" "), "--workers", "1", "--out", out);
  await Promise.all([runStudy(X86, x86), runStudy(ARM, arm)]);
  expect(readJson(arm, "manifest.json").backend.description).toBe("NEON");
  expect(stableHashes(arm)).toHaveProperty(["learning_curves.csv"]);
  expect(stableHashes(arm)).toEqual(stableHashes(x86));
});
