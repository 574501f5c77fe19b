/** Does a stage's units on worker threads, or in this thread when one worker is enough. */
import { join } from "node:path";
import { fileOf } from "../defining/job.ts";
import type { AnyStage } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { hasNodeModules, isInside, PACKAGE_ROOT } from "../provenance/project.ts";
import { checkUnchanged, noting, Reads } from "../provenance/reads.ts";
import type { Watch } from "./journal.ts";
import { divideCores, type Machine } from "./machine.ts";
import { Progress } from "./progress.ts";
import { type Assignment, type KeyedUnit, storing } from "./unit.ts";
import type { WorkFolder } from "./work.ts";
import type { Reply, Request, Setup } from "./worker.ts";

export function startWorker(): Worker {
  const finder = Bun.fileURLToPath(new URL("./worker-packages.ts", import.meta.url));
  const preload = hasNodeModules() ? [] : [finder];
  return new Worker(new URL("./worker.ts", import.meta.url), { preload } as WorkerOptions);
}

/** What a worker with so many threads needs, to start a stage's job. */
export async function setupOf(stage: AnyStage, machine: Machine, threads: number): Promise<Setup> {
  const { job, context, tuning, weights } = stage;
  return {
    job: { module: job.module, name: job.name },
    context,
    tuning,
    machine: { ...machine, cores: threads },
    weights: weights && (await (await import("../../../engine/mod.ts")).share(weights)),
  };
}

export function ask<News>(worker: Worker, request: Request, onNews?: (news: News) => void) {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const onClose = () => reject(new Error("a worker ended in the middle of its work"));
  worker.addEventListener("close", onClose);
  worker.onerror = (event) => reject(new Error(`a worker failed: ${event.message}`));
  worker.onmessage = ({ data }: MessageEvent<Reply<News>>) => {
    if (data.type === "news") onNews?.(data.news);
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
      await ask<number>(worker, { type: "do", ...next }, (done) => progress.advance(key, done));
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
const isOurs = ({ job }: AnyStage) => isInside(join(PACKAGE_ROOT, "phases"), fileOf(job));

function doHere(stage: AnyStage, units: KeyedUnit[], assignment: Assignment, progress: Progress) {
  const reads = new Reads();
  reads.isPartial = !isOurs(stage);
  return noting(reads, async () => {
    const doUnit = await stage.job.start(stage.context, stage.weights ?? {}, stage.tuning);
    const doAndStore = storing(doUnit, assignment, reads);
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
  const { name, maxWorkers } = stage;
  const assignment = { stage: name, workFolder: work.root, unitFolder: work.units.folder, watch };
  const { workers, threads } = divideCores(machine, units.length, maxWorkers);
  const wantsWorker =
    work.isSharded && !isOurs(stage) && maxWorkers !== 1 && machine.backend !== "gpu";
  const [queue, progress] = [[...units], new Progress(name, units.length)];
  try {
    if (workers === 1 && !wantsWorker) return await doHere(stage, queue, assignment, progress);
    const setup = { ...(await setupOf(stage, machine, threads)), assignment };
    const running = Array.from({ length: workers }, () => runWorker(setup, queue, progress));
    const failure = (await Promise.allSettled(running)).find((end) => end.status === "rejected");
    if (failure) throw failure.reason;
  } finally {
    progress.close();
  }
}
