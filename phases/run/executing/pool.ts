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
  if (Bun.isStandaloneExecutable) return new Worker(Bun.main);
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

/** The units that are left, and what follows each. */
interface Queue {
  units: KeyedUnit[];
  progress: Progress;
  finish(unit: KeyedUnit): void;
  /** The unit that follows a worker's `last`. */
  take(last?: KeyedUnit): KeyedUnit | undefined;
}

/** Takes the first unit whose group no other worker is at, or if there is none, the first. */
export function takerOf({ group }: AnyStage, units: KeyedUnit[]): Queue["take"] {
  const busy = new Set<string>();
  return (last) => {
    if (!group) return units.shift();
    if (last) busy.delete(group(last.unit));
    const free = units.findIndex(({ unit }) => !busy.has(group(unit)));
    const next = units.splice(Math.max(0, free), 1).at(0);
    if (next) busy.add(group(next.unit));
    return next;
  };
}

/** After a failure no unit starts, but those under way finish and are kept. */
async function runWorker(setup: Setup, queue: Queue, timeUp: Promise<void>): Promise<void> {
  const { units, progress, finish, take } = queue;
  const worker = startWorker();
  async function work() {
    await ask(worker, { type: "start", ...setup });
    for (let next = take(); next; next = take(next)) {
      const { key } = next;
      await ask<number>(worker, { type: "do", ...next }, (done) => progress.advance(key, done));
      finish(next);
    }
    await ask(worker, { type: "stop" });
  }
  try {
    await Promise.race([work(), timeUp]);
  } finally {
    units.length = 0;
    worker.terminate();
  }
}

/**
 * In this thread, a job can use whatever its script has loaded or been told, unseen by us. Our own
 * jobs do not. A worker loads the script afresh, so there we see all that any job reads.
 */
const isOurs = ({ job }: AnyStage) => isInside(join(PACKAGE_ROOT, "phases"), fileOf(job));

function doHere(stage: AnyStage, { units, progress, finish }: Queue, assignment: Assignment) {
  const reads = new Reads();
  reads.isPartial = !isOurs(stage);
  return noting(reads, async () => {
    const doUnit = await stage.job.start(stage.context, stage.weights ?? {}, stage.tuning);
    const doAndStore = storing(doUnit, assignment, reads);
    for (const next of units) {
      await doAndStore(next, (done) => progress.advance(next.key, done));
      finish(next);
    }
  });
}

export async function doUnits(
  stage: AnyStage,
  units: readonly KeyedUnit[],
  work: WorkFolder,
  watch: Watch,
  machine: Machine,
  { onFinish, deadline }: { onFinish(unit: KeyedUnit): void; deadline?: number },
): Promise<void> {
  if (units.length === 0 || performance.now() > (deadline ?? Infinity)) return;
  checkUnchanged(watch.code);
  work.open();
  const { name, maxWorkers } = stage;
  const assignment = { stage: name, workFolder: work.root, unitFolder: work.units.folder, watch };
  const { workers, threads } = divideCores(machine, units.length, maxWorkers);
  // Only a worker can be cut off.
  const wantsWorker =
    deadline !== undefined ||
    (work.isSharded && !isOurs(stage) && maxWorkers !== 1 && machine.backend !== "gpu");
  const progress = new Progress(name, units.length);
  const finish = (unit: KeyedUnit) => {
    progress.finish(unit.key);
    onFinish(unit);
  };
  const left = [...units];
  const queue = { units: left, progress, finish, take: takerOf(stage, left) };
  const timeUp = Promise.withResolvers<void>();
  // A timer cannot wait for as long as 25 days, so we look at the clock instead.
  const clock = deadline && setInterval(() => performance.now() > deadline && timeUp.resolve(), 20);
  try {
    if (workers === 1 && !wantsWorker) return await doHere(stage, queue, assignment);
    const setup = { ...(await setupOf(stage, machine, threads)), assignment };
    const running = Array.from({ length: workers }, () => runWorker(setup, queue, timeUp.promise));
    const failure = (await Promise.allSettled(running)).find((end) => end.status === "rejected");
    if (failure) throw failure.reason;
  } finally {
    clearInterval(clock);
    progress.close();
  }
}
