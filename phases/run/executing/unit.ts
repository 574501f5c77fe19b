/** Doing units and storing their values: the same in the main thread and in a worker. */
import { devNull } from "node:os";
import { join } from "node:path";
import { watchPeakBytes } from "../../../engine/plumbing/held.ts";
import type { Cost, DoUnit, UnitTools } from "../defining/job.ts";
import { NumericalError } from "../errors.ts";
import type { Reads } from "../provenance/reads.ts";
import { changeFinder, Journal, type Watch } from "./journal.ts";
import { Store } from "./store.ts";

export interface KeyedUnit {
  key: string;
  /** What the store knows it by: its key and its address. */
  name: string;
  unit: unknown;
}

/** Where a stage's values go, and what must stay unchanged while they are made. */
export interface Assignment {
  stage: string;
  workFolder: string;
  unitFolder: string;
  watch: Watch;
}

/** `doUnit` is a job that has started, and `reads` must be noting what this thread reads. */
export function storing(doUnit: DoUnit<unknown, unknown>, assignment: Assignment, reads: Reads) {
  const { stage, workFolder, unitFolder, watch } = assignment;
  const store = new Store(unitFolder);
  const journal = new Journal(join(unitFolder, stage), workFolder, watch, reads);

  return async ({ key, name, unit }: KeyedUnit, progress: UnitTools["progress"]) => {
    const [started, peakBytes] = [performance.now(), watchPeakBytes()];
    let beforeResuming: Cost | undefined;
    const origin = () => ({
      cost: {
        seconds: (beforeResuming?.seconds ?? 0) + (performance.now() - started) / 1000,
        peakBytes: Math.max(beforeResuming?.peakBytes ?? 0, peakBytes()),
      },
      read: journal.mark(),
    });
    const tools: UnitTools = {
      progress,
      keep: (pieces) => store.keep(stage, name, pieces),
      save: (state) => store.write(stage, name, state, "partial", origin()),
      restore<State>() {
        const saved = store.read(stage, name, "partial");
        if (saved.state !== "done") return undefined;
        if (changeFinder(join(unitFolder, stage), watch.run)(saved.read)) return undefined;
        if (saved.read) journal.adopt(saved.read);
        beforeResuming ??= saved.cost;
        return saved.value as State;
      },
    };
    try {
      store.write(stage, name, await doUnit(unit, tools), "unit", origin());
    } catch (error) {
      if (!(error instanceof NumericalError)) throw error;
      throw new NumericalError(`in the unit ${key} of the stage ${stage}, ${error.message}`);
    }
  };
}

/** What `--estimate` knows of a unit so far. It has a `value` once it has ended. */
export interface Reading {
  /** For the whole unit, going by its progress. */
  seconds?: number;
  skipped?: { bytes?: number; assuming?: string };
  value?: unknown;
}

/** Times a unit for `--estimate`. What it saves or keeps stays off the disk. */
export async function tryUnit(
  doUnit: DoUnit<unknown, unknown>,
  unit: unknown,
  tell: (reading: Reading) => void,
): Promise<void> {
  const now = () => performance.now() / 1000;
  let [started, nextTelling] = [now(), 0];
  let first: { done: number; seconds: number } | undefined;
  let skipped: Reading["skipped"];
  const value = await doUnit(unit, {
    progress(done) {
      if (!(done > 0) || now() < nextTelling) return;
      nextTelling = now() + 0.05;
      const seconds = now() - started;
      first ??= { done, seconds };
      // The time to the first report holds the unit's own start, which does not come again.
      const pace =
        done > first.done ? (seconds - first.seconds) / (done - first.done) : seconds / done;
      tell({ seconds: seconds + (1 - done) * pace, skipped });
    },
    skip({ seconds, ...rest }) {
      started -= seconds;
      skipped = { ...skipped, ...rest };
    },
    keep: async (pieces) => new Blob(await Array.fromAsync(pieces, (piece) => piece.slice())),
    save: () => devNull,
    restore: () => undefined,
  });
  tell({ seconds: now() - started, skipped, value });
}
