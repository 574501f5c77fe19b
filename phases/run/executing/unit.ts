/** Doing one unit and storing its value: the same in the main thread and in a worker. */
import { watchPeakBytes } from "../../../engine/plumbing/held.ts";
import type { Cost, DoUnit } from "../defining/job.ts";
import type { Store } from "./store.ts";

export interface KeyedUnit {
  key: string;
  unit: unknown;
}

export async function doAndStore(
  doUnit: DoUnit<unknown, unknown>,
  { key, unit }: KeyedUnit,
  stage: string,
  store: Store,
  progress: (done: number) => void,
): Promise<void> {
  const [started, peakBytes] = [performance.now(), watchPeakBytes()];
  let beforeResuming: Cost | undefined;
  const cost = (): Cost => ({
    seconds: (beforeResuming?.seconds ?? 0) + (performance.now() - started) / 1000,
    peakBytes: Math.max(beforeResuming?.peakBytes ?? 0, peakBytes()),
  });
  const value = await doUnit(unit, {
    progress,
    keep: (pieces) => store.keep(stage, key, pieces),
    save: (state) => store.write(stage, key, state, "partial", cost()),
    restore<State>() {
      const saved = store.read(stage, key, "partial");
      if (saved.state !== "done") return undefined;
      beforeResuming ??= saved.cost;
      return saved.value as State;
    },
  });
  store.write(stage, key, value, "unit", cost());
}
