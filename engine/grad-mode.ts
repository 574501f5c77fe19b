/** Whether ops are being recorded. */
import { within } from "./memory.ts";

/** The last one counts. Each takes out only itself, so they may end in any order. */
const openModes = new Set<GradMode>();
let recording = true;

export class GradMode implements Disposable {
  constructor(readonly records: boolean) {
    openModes.add(this);
    recording = records;
  }

  [Symbol.dispose](): void {
    openModes.delete(this);
    recording = true;
    for (const { records } of openModes) recording = records;
  }
}

/** False under `noGrad`. */
export function isGradEnabled(): boolean {
  return recording;
}

/** After `using _ = noGrad()`, the ops in a block leave no record. */
export function noGrad(): Disposable;
/** Runs `compute` with no record, until it returns or its promise settles. */
export function noGrad<T>(compute: () => T): T;
export function noGrad(compute?: () => unknown): unknown {
  return within(new GradMode(false), compute);
}
