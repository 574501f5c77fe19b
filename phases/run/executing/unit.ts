/** Doing units and storing their values: the same in the main thread and in a worker. */
import { join } from "node:path";
import { watchPeakBytes } from "../../../engine/plumbing/held.ts";
import type { AnyJob, Cost, UnitTools, Weights } from "../defining/job.ts";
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

/** All that a thread needs for a stage, but the job and its weights. */
export interface Assignment {
  stage: string;
  context: unknown;
  tuning: unknown;
  workFolder: string;
  unitFolder: string;
  watch: Watch;
}

export type DoAndStore = (unit: KeyedUnit, progress: UnitTools["progress"]) => Promise<void>;

/** `reads` must be noting what this thread reads. */
export async function startJob(
  job: AnyJob,
  weights: Weights,
  { stage, context, tuning, workFolder, unitFolder, watch }: Assignment,
  reads: Reads,
): Promise<DoAndStore> {
  const store = new Store(unitFolder);
  const journal = new Journal(join(unitFolder, stage), workFolder, watch, reads);
  const doUnit = await job.start(context, weights, tuning);
  journal.begin();

  return async ({ key, name, unit }, progress) => {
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
