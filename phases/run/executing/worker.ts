/** A worker thread. It answers each request of the pool with `ok` or `failed`. */

import type { Arithmetic, BackendName, SharedTensors } from "../../../engine/mod.ts";
import { findJob, type Weights } from "../defining/job.ts";
import { InputError, messageOf } from "../errors.ts";
import { checkOlderThan, noteWholeThread } from "../provenance/reads.ts";
import { type Assignment, type DoAndStore, type KeyedUnit, startJob } from "./unit.ts";

export interface Setup extends Assignment {
  job: { module: string; name: string };
  backend?: BackendName;
  arithmetic?: Arithmetic;
  threads: number;
  weights?: SharedTensors;
}

export type Request =
  ({ type: "start" } & Setup) | ({ type: "unit" } & KeyedUnit) | { type: "stop" };

export type Reply =
  | { type: "ok" }
  | { type: "progress"; done: number }
  | { type: "failed"; error: unknown; isInputError: boolean };

declare const self: Worker;
const reply = (message: Reply) => self.postMessage(message);

let engine: typeof import("../../../engine/mod.ts") | undefined;
let doAndStore: DoAndStore | undefined;

async function openEngine({ backend, arithmetic, threads, weights }: Setup): Promise<Weights> {
  if (!backend) return {};
  engine = await import("../../../engine/mod.ts");
  if (weights) return engine.attach(weights, { threads });
  await engine.useBackend(backend, { threads, arithmetic });
  return {};
}

async function handle(request: Request): Promise<void> {
  if (request.type === "start") {
    const weights = await openEngine(request);
    const reads = noteWholeThread();
    const job = await findJob(request.job.module, request.job.name);
    // The main thread read these as it loaded the same modules, before anything was noted.
    checkOlderThan(request.watch.since, reads.files.keys());
    doAndStore = await startJob(job, weights, request, reads);
  } else if (request.type === "unit") {
    await doAndStore?.(request, (done) => reply({ type: "progress", done }));
  } else {
    engine?.closeBackends();
  }
}

self.onmessage = ({ data }: MessageEvent<Request>) =>
  handle(data).then(
    () => reply({ type: "ok" }),
    (error) => {
      engine?.closeBackends();
      const isInputError = error instanceof InputError;
      try {
        reply({ type: "failed", error, isInputError });
      } catch {
        // Not every error can be cloned: Bun's for a failed import cannot.
        reply({ type: "failed", error: new Error(messageOf(error)), isInputError });
      }
    },
  );
