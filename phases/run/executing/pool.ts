/** Does a stage's units on worker threads, or in this thread when one worker is enough. */
import { join } from "node:path";
import type { Arithmetic, BackendName } from "../../../engine/mod.ts";
import type { SharedOptions } from "../defining/options.ts";
import type { AnyStage, MemoryBudget } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { hasNodeModules, isInside, PACKAGE_ROOT } from "../provenance/project.ts";
import { checkUnchanged, noting, Reads } from "../provenance/reads.ts";
import { openBackend } from "./backend.ts";
import type { Watch } from "./journal.ts";
import { memoryBudget } from "./memory.ts";
import { Progress } from "./progress.ts";
import { type Assignment, type KeyedUnit, startJob } from "./unit.ts";
import type { WorkFolder } from "./work.ts";
import type { Reply, Request, Setup } from "./worker.ts";

export interface Machine {
  cores: number;
  memory: MemoryBudget;
  /** The open back end, if the study has tensors. */
  backend?: BackendName;
  arithmetic?: Arithmetic;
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
    backend: hasTensors ? (backend?.name as BackendName) : undefined,
    arithmetic: backend?.arithmetic,
  };
  return { machine, backend };
}

export function startWorker(script = new URL("./worker.ts", import.meta.url)): Worker {
  const finder = Bun.fileURLToPath(new URL("./worker-packages.ts", import.meta.url));
  const preload = hasNodeModules() ? [] : [finder];
  return new Worker(script, { preload } as WorkerOptions);
}

function ask(worker: Worker, request: Request, onProgress?: (done: number) => void): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const onClose = () => reject(new Error("a worker ended in the middle of its work"));
  worker.addEventListener("close", onClose);
  worker.onerror = (event) => reject(new Error(`a worker failed: ${event.message}`));
  worker.onmessage = ({ data }: MessageEvent<Reply>) => {
    if (data.type === "progress") onProgress?.(data.done);
    else if (data.type === "ok") resolve();
    else reject(data.isInputError ? new InputError(messageOf(data.error)) : data.error);
  };
  worker.postMessage(request);
  return promise.finally(() => worker.removeEventListener("close", onClose));
}

/** After a failure no unit starts, but those under way finish and are kept. */
async function runWorker(setup: Setup, queue: KeyedUnit[], progress: Progress): Promise<void> {
  const worker = startWorker();
  try {
    await ask(worker, { type: "start", ...setup });
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { key } = next;
      await ask(worker, { type: "unit", ...next }, (done) => progress.advance(key, done));
      progress.finish(key);
    }
    await ask(worker, { type: "stop" });
  } catch (error) {
    queue.length = 0;
    throw error;
  } finally {
    worker.terminate();
  }
}

/**
 * In this thread, a job can use whatever its script has loaded or been told, unseen by us. Our own
 * jobs do not. A worker loads the script afresh, so there we see all that any job reads.
 */
function isOurs({ job }: AnyStage): boolean {
  const file = job.module.startsWith("file:") ? Bun.fileURLToPath(job.module) : job.module;
  return isInside(join(PACKAGE_ROOT, "phases"), file);
}

function doHere(stage: AnyStage, units: KeyedUnit[], assignment: Assignment, progress: Progress) {
  const reads = new Reads();
  reads.isPartial = !isOurs(stage);
  return noting(reads, async () => {
    const doAndStore = await startJob(stage.job, stage.weights ?? {}, assignment, reads);
    for (const next of units) {
      await doAndStore(next, (done) => progress.advance(next.key, done));
      progress.finish(next.key);
    }
  });
}

export async function doUnits(
  stage: AnyStage,
  units: readonly KeyedUnit[],
  work: WorkFolder,
  watch: Watch,
  machine: Machine,
): Promise<void> {
  if (units.length === 0) return;
  checkUnchanged(watch.code);
  work.open();
  const { name, context, tuning, maxWorkers, weights } = stage;
  const { backend, arithmetic } = machine;
  const folders = { workFolder: work.root, unitFolder: work.units.folder };
  const assignment = { stage: name, context, tuning, ...folders, watch };
  const { workers, threads } = divideCores(machine, units.length, maxWorkers);
  const wantsWorker = work.isSharded && !isOurs(stage) && maxWorkers !== 1 && backend !== "gpu";
  const [queue, progress] = [[...units], new Progress(name, units.length)];
  try {
    if (workers === 1 && !wantsWorker) return await doHere(stage, queue, assignment, progress);
    const setup: Setup = {
      ...assignment,
      job: { module: stage.job.module, name: stage.job.name },
      backend,
      arithmetic,
      threads,
      weights: weights && (await (await import("../../../engine/mod.ts")).share(weights)),
    };
    const running = Array.from({ length: workers }, () => runWorker(setup, queue, progress));
    const failure = (await Promise.allSettled(running)).find((end) => end.status === "rejected");
    if (failure) throw failure.reason;
  } finally {
    progress.close();
  }
}
