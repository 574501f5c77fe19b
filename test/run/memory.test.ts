import { expect, test } from "bun:test";
import { join } from "node:path";
import { cgroupBytes } from "../../phases/run/executing/machine.ts";
import { memoryBudget, workersThatFit } from "../../phases/run/mod.ts";
import { ROOT, start, tempFolder } from "../support/mod.ts";

const [MIB, GIB] = [2 ** 20, 2 ** 30];

test.each([
  [
    "version 2, set on the job above the step",
    "0::/job/step\n",
    { "job/memory.max": "5000\n", "job/step/memory.max": "max\n" },
    5000,
  ],
  [
    "version 1",
    "5:cpu:/other\n4:memory:/slurm/job\n0::/\n",
    {
      "memory/memory.limit_in_bytes": "9223372036854771712",
      "memory/slurm/job/memory.limit_in_bytes": "6000",
    },
    6000,
  ],
  [
    "a container that sees only its own group",
    "4:memory:/docker/abc\n",
    { "memory/memory.limit_in_bytes": "7000" },
    7000,
  ],
  ["none", "", {}, Infinity],
])("a cgroup's limit: %s", async (_, groups, files, bytes) => {
  const root = tempFolder();
  await Bun.write(join(root, "proc/self/cgroup"), groups);
  for (const [file, text] of Object.entries(files))
    await Bun.write(join(root, "sys/fs/cgroup", file), text);
  expect(cgroupBytes(root)).toBe(bytes);
});

test.each([
  [{ SLURM_MEM_PER_NODE: "300" }, "SLURM_MEM_PER_NODE"],
  [
    { SLURM_MEM_PER_NODE: "0", SLURM_MEM_PER_CPU: "100", SLURM_CPUS_ON_NODE: "3" },
    "SLURM_MEM_PER_CPU",
  ],
])("a job with %j has 300 MiB", async (env, source) => {
  const ask = `JSON.stringify(await require("${ROOT}/phases/run/mod.ts").memoryBudget({}))`;
  const { stdout } = await start([process.execPath, "--print", ask], { env }).finished;
  expect(JSON.parse(stdout)).toEqual({ bytes: 300 * MIB, source });
});

test.each([
  [{}, Infinity],
  [{ mem: "900G" }, 900 * GIB],
  [{ mem: "512" }, 512 * MIB],
  [{ mem: "1g", sbatch: ["--mem=2gb"] }, 2 * GIB],
  [{ cpusPerTask: "4", sbatch: ["--mem-per-cpu=2G"] }, 8 * GIB],
  [{ mem: "900G", backend: "wasm" }, 4 * GIB],
])("submitting with %j is judged by what the jobs get", async (options, bytes) => {
  expect((await memoryBudget({ slurm: true, backend: "auto", ...options })).bytes).toBe(bytes);
});

test("workers are cut to what fits, and a refusal names the limit", () => {
  const budget = { bytes: 4 * GIB, source: "--mem" };
  expect(workersThatFit(budget, { purpose: "it", shared: GIB, each: GIB })).toBe(2);
  expect(() => workersThatFit(budget, { purpose: "training", each: 4 * GIB })).toThrow(
    "training needs 4.13 GiB, but --mem allows 4.00 GiB",
  );
});
