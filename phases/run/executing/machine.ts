/** What a run may use of its machine: cores, memory and a back end. */
import { existsSync, readFileSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import type { SharedOptions } from "../defining/options.ts";
import type { MemoryBudget } from "../defining/study.ts";
import { InputError } from "../errors.ts";

const [KIB, MIB, GIB] = [1 << 10, 1 << 20, 1 << 30];
const UNITS: Record<string, number> = { K: KIB, M: MIB, G: GIB, T: KIB * GIB };

/** What a worker takes before it has done anything. */
const WORKER_BYTES = 128 * MIB;

/** A limit holds for every group below its own, so each ancestor's counts too. */
export function cgroupBytes(root = "/"): number {
  const read = (...path: string[]) =>
    existsSync(join(root, ...path)) ? readFileSync(join(root, ...path), "utf8") : "";
  // A line is `0::/a/b` in version 2, and `4:memory:/a/b` in version 1.
  const groups = read("proc/self/cgroup").matchAll(/^\d+:(|[^:\n]*\bmemory\b[^:\n]*):(\/.*)$/gm);
  const limits = [...groups].flatMap(([, controllers, group]) => {
    const file = controllers ? "memory.limit_in_bytes" : "memory.max";
    return group.split("/").map((_, depth, parts) => {
      const limit = read("sys/fs/cgroup", controllers, ...parts.slice(0, depth + 1), file);
      return Number(limit) || Infinity;
    });
  });
  return Math.min(...limits);
}

/** Slurm counts in MiB unless a letter says otherwise, and 0 asks for all of the node. */
function slurmBytes(size = ""): number {
  const [, count, unit] = /^(\d+)([KMGT]?)B?$/i.exec(size) ?? ["", "0", ""];
  return Number(count) * UNITS[unit.toUpperCase() || "M"] || Infinity;
}

/** What the jobs that we are about to submit ask for. Of a repeated option, sbatch takes the last. */
function requestedLimits({ mem, cpusPerTask = "1", sbatch = [] }: Partial<SharedOptions>) {
  const passed = (name: string) =>
    sbatch.findLast((word) => word.startsWith(`--${name}=`))?.split("=")[1];
  const cpus = Number(passed("cpus-per-task") ?? cpusPerTask) || 1;
  return {
    "--mem": slurmBytes(passed("mem") ?? mem),
    "--mem-per-cpu": slurmBytes(passed("mem-per-cpu")) * cpus,
  };
}

function presentLimits({ env } = process) {
  const cpus = Number(env.SLURM_CPUS_ON_NODE ?? env.SLURM_CPUS_PER_TASK) || 1;
  return {
    "this machine": totalmem(),
    "this job's or container's cgroup": cgroupBytes(),
    SLURM_MEM_PER_NODE: slurmBytes(env.SLURM_MEM_PER_NODE),
    SLURM_MEM_PER_CPU: slurmBytes(env.SLURM_MEM_PER_CPU) * cpus,
  };
}

/** The engine is loaded only if a back end was chosen. */
async function openBackend({ backend, arithmetic, adapter, workers }: Partial<SharedOptions>) {
  if (!backend) return null;
  const { useBackend } = await import("../../../engine/mod.ts");
  return useBackend(backend, { threads: workers, arithmetic, adapter });
}

/**
 * The least of the machine's memory, its cgroup's, the Slurm job's, and the 4 GiB that all workers
 * share on the `wasm` back end. With `--slurm` it is what the jobs ask for, whatever this machine
 * has. Give it a command's options; in `execute` the answer is `run.memory`.
 */
export async function memoryBudget(options: Partial<SharedOptions>): Promise<MemoryBudget> {
  const limits: Record<string, number> = options.slurm ? requestedLimits(options) : presentLimits();
  // Only the machine that computes can say what `auto` turns into.
  const isOpen = options.backend === "auto" && !options.slurm;
  const backend = isOpen ? (await openBackend(options))?.name : options.backend;
  if (backend === "wasm") limits["the wasm back end"] = 4 * GIB;
  const [[source, bytes]] = Object.entries(limits).sort(([, a], [, b]) => a - b || 0);
  return { bytes, source };
}

/**
 * A stage's `maxWorkers`, from the bytes that its workers share and that each needs besides.
 * If not even one fits, it refuses: "`purpose` needs 9.10 GiB, but --mem allows 4.00 GiB".
 */
export function workersThatFit(
  { bytes, source }: MemoryBudget,
  { purpose, shared = 0, each }: { purpose: string; shared?: number; each: number },
): number {
  const worker = each + WORKER_BYTES;
  if (shared + worker <= bytes) return Math.floor((bytes - shared) / worker);
  const [needed, allowed] = [shared + worker, bytes].map((size) => (size / GIB).toFixed(2));
  throw new InputError(`${purpose} needs ${needed} GiB, but ${source} allows ${allowed} GiB`);
}

export interface Machine extends Pick<SharedOptions, "arithmetic" | "adapter"> {
  cores: number;
  memory: MemoryBudget;
  /** The open back end, if the study has tensors. */
  backend?: SharedOptions["backend"];
}

/** How many workers a stage of so many units gets, and how many threads each of them. */
export function divideCores({ cores, backend }: Machine, units: number, maxWorkers = cores) {
  // A GPU is one device, which one thread keeps busy.
  const workers = backend === "gpu" ? 1 : Math.max(1, Math.min(cores, units, maxWorkers));
  return { workers, threads: Math.floor(cores / workers) };
}

/** Opens the chosen back end, too. */
export async function openMachine(options: SharedOptions, hasTensors = false) {
  const backend = await openBackend(options);
  const machine: Machine = {
    cores: options.workers,
    memory: await memoryBudget(options),
    backend: hasTensors ? (backend?.name as Machine["backend"]) : undefined,
    arithmetic: backend?.arithmetic,
    adapter: options.adapter,
  };
  return { machine, backend };
}
