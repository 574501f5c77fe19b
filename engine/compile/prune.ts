/** The first pass: leave out the steps whose results nothing uses. */
import { buffersOf, type Step } from "./steps.ts";

/** `isKept` names the buffers that are seen after the steps have run. */
export function prune(steps: Step[], isKept: (buffer: number) => boolean): Step[] {
  const needed = new Set<number>();
  const isNeeded = (step: Step): boolean => {
    const isSeen = step.outputs.some(({ buffer }) => isKept(buffer) || needed.has(buffer));
    // A draw moves its generator on, even if its numbers go unused.
    if (!isSeen && step.op !== "draw") return false;
    for (const buffer of buffersOf(step)) needed.add(buffer);
    return true;
  };
  return steps.toReversed().filter(isNeeded).reverse();
}
