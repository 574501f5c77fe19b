/** A worker thread. It answers each request of the pool with `ok` or `failed`. */

import type { SharedTensors } from "../../../engine/mod.ts";
import { type DoUnit, findJob } from "../defining/job.ts";
import type { AnyStage } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { checkOlderThan, noteWholeThread } from "../provenance/reads.ts";
import type { Machine } from "./machine.ts";
import { type Assignment, type KeyedUnit, storing, tryUnit } from "./unit.ts";

export interface Setup extends Pick<AnyStage, "context" | "tuning"> {
  job: { module: string; name: string };
  /** The worker's share of it. */
  machine: Machine;
  weights?: SharedTensors;
  /** Without one, the worker only tries units, for `--estimate`. */
  assignment?: Assignment;
}

export type Request =
  | ({ type: "start" } & Setup)
  | ({ type: "do" } & KeyedUnit)
  | { type: "try"; unit: unknown }
  | { type: "stop" };

export type Reply<News = unknown> =
  | { type: "ok" }
  | { type: "news"; news: News }
  | { type: "failed"; error: unknown; isInputError: boolean };

declare const self: Worker;
const reply = (message: Reply) => self.postMessage(message);
const tell = (news: unknown) => reply({ type: "news", news });

let engine: typeof import("../../../engine/mod.ts") | undefined;
let doUnit: DoUnit<unknown, unknown>;
let doAndStore: ReturnType<typeof storing>;

async function start({ job, context, tuning, machine, weights, assignment }: Setup) {
  const { backend, arithmetic, adapter, cores: threads } = machine;
  if (backend) engine = await import("../../../engine/mod.ts");
  const shared = weights && (await engine?.attach(weights, { threads, adapter }));
  if (backend && !shared) await engine?.useBackend(backend, { threads, arithmetic, adapter });
  const reads = noteWholeThread();
  const found = await findJob(job.module, job.name);
  // The main thread read these as it loaded the same modules, before anything was noted.
  if (assignment) checkOlderThan(assignment.watch.since, reads.inputs());
  doUnit = await found.start(context, shared ?? {}, tuning);
  if (assignment) doAndStore = storing(doUnit, assignment, reads);
}

async function handle(request: Request): Promise<void> {
  if (request.type === "start") await start(request);
  else if (request.type === "do") await doAndStore(request, tell);
  else if (request.type === "try") await tryUnit(doUnit, request.unit, tell);
  else engine?.closeBackends();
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
