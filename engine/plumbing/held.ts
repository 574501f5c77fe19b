/** How much memory this thread's tensors hold. It imports nothing, so anything may ask. */

let held = 0;
let peak = 0;

export const heldBytes = (): number => held;

export function countBytes(change: number): void {
  held += change;
  if (held > peak) peak = held;
}

/** Starts a new count. The function returned gives the most by which they have since grown. */
export function watchPeakBytes(): () => number {
  const start = held;
  peak = held;
  return () => peak - start;
}
