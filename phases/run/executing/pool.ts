/** Does a stage's units on worker threads, or in this thread when one worker is enough. */

import type { Arithmetic, BackendName } from "../../../engine/mod.ts";
import type { MemoryBudget, Stage } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { hasNodeModules } from "../provenance/project.ts";
import { Progress } from "./progress.ts";
import type { Store } from "./store.ts";
import { doAndStore, type KeyedUnit } from "./unit.ts";
import type { Reply, Request, Setup } from "./worker.ts";

export type AnyStage = Stage<unknown, unknown, unknown>;

export interface Machine {
  cores: number;
  memory: MemoryBudget;
  /** The open back end, if the study has tensors. */
  backend?: BackendName;
  arithmetic?: Arithmetic;
  /** Workers between stages. They keep their compiled code, which takes a second or two to make. */
  idle?: Worker[];
}

/** Ends all of the idle workers but so many. */
export function dismiss({ idle = [] }: Machine, kept = 0): void {
  for (const worker of idle.splice(kept)) worker.terminate();
}

/** How many workers a stage of so many units gets, and how many threads each of them. */
export function divideCores({ cores, backend }: Machine, units: number, maxWorkers = cores) {
  // A GPU is one device, which one thread keeps busy.
  const workers = backend === "gpu" ? 1 : Math.max(1, Math.min(cores, units, maxWorkers));
  return { workers, threads: Math.floor(cores / workers) };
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
async function runWorker(
  setup: Setup,
  queue: KeyedUnit[],
  progress: Progress,
  idle?: Worker[],
): Promise<void> {
  const worker = idle?.pop() ?? startWorker();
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
    worker.terminate();
    throw error;
  }
  if (idle) idle.push(worker);
  else worker.terminate();
}

export async function doUnits(
  stage: AnyStage,
  units: readonly KeyedUnit[],
  store: Store,
  machine: Machine,
): Promise<void> {
  if (units.length === 0) return;
  const { workers, threads } = divideCores(machine, units.length, stage.maxWorkers);
  dismiss(machine, workers > 1 ? workers : 0);
  const progress = new Progress(stage.name, units.length);
  try {
    if (workers === 1) {
      const doUnit = await stage.job.start(stage.context, stage.weights ?? {}, stage.tuning);
      for (const next of units) {
        await doAndStore(doUnit, next, stage.name, store, (done) =>
          progress.advance(next.key, done),
        );
        progress.finish(next.key);
      }
      return;
    }
    const setup: Setup = {
      job: { module: stage.job.module, name: stage.job.name },
      context: stage.context,
      tuning: stage.tuning,
      stage: stage.name,
      store: { root: store.root, identity: store.identity },
      backend: machine.backend,
      arithmetic: machine.arithmetic,
      threads,
      weights:
        stage.weights && (await (await import("../../../engine/mod.ts")).share(stage.weights)),
    };
    const queue = [...units];
    const running = Array.from({ length: workers }, () =>
      runWorker(setup, queue, progress, machine.idle),
    );
    const failure = (await Promise.allSettled(running)).find((end) => end.status === "rejected");
    if (failure) throw failure.reason;
  } finally {
    progress.close();
  }
}
