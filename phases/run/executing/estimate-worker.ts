/** The worker in which `--estimate` tries a stage's units. What a unit saves or keeps stays off the disk. */
import { devNull } from "node:os";
import type { SharedTensors } from "../../../engine/mod.ts";
import { type DoUnit, findJob } from "../defining/job.ts";
import type { SharedOptions } from "../defining/options.ts";
import { InputError, messageOf } from "../errors.ts";
import { openBackend } from "./backend.ts";

export interface Trial {
  job: { module: string; name: string };
  context: unknown;
  tuning: unknown;
  units: unknown[];
  engine: Partial<SharedOptions>;
  weights?: SharedTensors;
  /** No unit starts after so many seconds. */
  enough: number;
}

/** What is known of a unit so far. It has a `value` once it has ended. */
export interface Reading {
  index: number;
  /** The seconds that the worker took to start its job. */
  setup: number;
  /** For the whole unit, going by its progress. Null until it shows some. */
  seconds: number | null;
  skipped?: { bytes?: number; assuming?: string };
  value?: unknown;
}

declare const self: Worker;
const now = () => performance.now() / 1000;

async function tryUnit(doUnit: DoUnit<unknown, unknown>, unit: unknown, reading: Reading) {
  let [started, nextPost] = [now(), 0];
  let first: { done: number; seconds: number } | undefined;
  self.postMessage(reading);
  const value = await doUnit(unit, {
    progress(done) {
      if (!(done > 0) || now() < nextPost) return;
      nextPost = now() + 0.05;
      const seconds = now() - started;
      first ??= { done, seconds };
      // The time to the first report holds the unit's own start, which does not come again.
      const pace =
        done > first.done ? (seconds - first.seconds) / (done - first.done) : seconds / done;
      self.postMessage({ ...reading, seconds: seconds + (1 - done) * pace });
    },
    skip({ seconds, ...rest }) {
      started -= seconds;
      reading.skipped = { ...reading.skipped, ...rest };
    },
    keep: async (pieces) => new Blob(await Array.fromAsync(pieces, (piece) => piece.slice())),
    save: () => devNull,
    restore: () => undefined,
  });
  self.postMessage({ ...reading, seconds: now() - started, value });
}

async function tryUnits({ job, context, tuning, units, engine, weights, enough }: Trial) {
  const tensors = engine.backend && (await import("../../../engine/mod.ts"));
  try {
    const options = { threads: engine.workers, adapter: engine.adapter };
    const shared = weights && (await tensors?.attach(weights, options));
    if (!shared) await openBackend(engine);
    const doUnit = await (await findJob(job.module, job.name)).start(context, shared ?? {}, tuning);
    const setup = now() - loaded;
    for (const [index, unit] of units.entries()) {
      await tryUnit(doUnit, unit, { index, setup, seconds: null });
      if (now() - loaded - setup > enough) break;
    }
  } finally {
    tensors?.closeBackends();
  }
}

const loaded = now();
self.onmessage = ({ data }: MessageEvent<Trial>) =>
  tryUnits(data).then(
    () => self.postMessage("end"),
    (error) =>
      self.postMessage({ error: messageOf(error), isInputError: error instanceof InputError }),
  );
