/** Telling the user about the one mistake that no op can notice: a loop with no scope. */
import { heldBytes } from "./held.ts";
import { warnOnce } from "./options.ts";

const MEGABYTE = 1e6;

/** Steps in a row that must each hold more than the last, and by how much in all. */
const [LEAST_STEPS, LEAST_GROWTH] = [10, 128 * MEGABYTE];

let run = { start: 0, last: 0, steps: 0 };

export function leakAdvice(): string {
  return (
    `Tensors hold ${Math.round(heldBytes() / MEGABYTE)} MB. Only a scope frees them, so begin the body ` +
    "of each loop with `using _ = scope();`, or wrap it in `await scope(async () => { … })`."
  );
}

/** Called at each backward pass. */
export function watchForLeak(): void {
  const held = heldBytes();
  if (held <= run.last || run.last === 0) run = { start: held, last: held, steps: 0 };
  run.last = held;
  if (++run.steps > LEAST_STEPS && held - run.start > LEAST_GROWTH) {
    warnOnce("leak", `memory grows with every training step. ${leakAdvice()}`);
  }
}
