/** A worker thread. It answers each request of the pool with `ok` or `failed`. */

import type { Arithmetic, BackendName, SharedTensors } from "../../../engine/mod.ts";
import { type DoUnit, findJob, type Weights } from "../defining/job.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Identity } from "../provenance/identity.ts";
import { Store } from "./store.ts";
import { doAndStore, type KeyedUnit } from "./unit.ts";

export interface Setup {
  job: { module: string; name: string };
  context: unknown;
  tuning: unknown;
  stage: string;
  store: { root: string; identity: Identity };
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
let doUnit: DoUnit<unknown, unknown> | undefined;
let setup: Setup;

async function openEngine({ backend, arithmetic, threads, weights }: Setup): Promise<Weights> {
  if (!backend) return {};
  engine = await import("../../../engine/mod.ts");
  if (weights) return engine.attach(weights, { threads });
  await engine.useBackend(backend, { threads, arithmetic });
  return {};
}

async function handle(request: Request): Promise<void> {
  if (request.type === "start") {
    setup = request;
    const weights = await openEngine(setup);
    const job = await findJob(setup.job.module, setup.job.name);
    doUnit = await job.start(setup.context, weights, setup.tuning);
  } else if (request.type === "unit" && doUnit) {
    const store = new Store(setup.store.root, setup.store.identity);
    await doAndStore(doUnit, request, setup.stage, store, (done) =>
      reply({ type: "progress", done }),
    );
  } else {
    doUnit = undefined; // With all that the job holds, while this waits for another stage.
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
