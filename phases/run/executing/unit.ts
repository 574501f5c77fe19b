/** Doing one unit and storing its value: the same in the main thread and in a worker. */
import type { DoUnit } from "../defining/job.ts";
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
  const value = await doUnit(unit, {
    progress,
    save: (state) => store.write(stage, key, state, "partial"),
    restore<State>() {
      const saved = store.read(stage, key, "partial");
      return saved.state === "done" ? (saved.value as State) : undefined;
    },
  });
  store.write(stage, key, value);
}
