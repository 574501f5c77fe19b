/** Calling a kernel over strided arrays: it makes the three inner loops, and JavaScript any others. */
import type { Strides } from "../../shape.ts";
import { type Axis, walk } from "../axes.ts";
import type { Team } from "./team.ts";

/** A number has no strides, and its value stands as its start. */
export interface Arrays {
  starts: number[];
  strides: (Strides | undefined)[];
}

type InnerLoops = Record<"planes" | "rows" | "columns", Axis>;

/** Stands in for a loop that a kernel has and the arrays do not. */
const ONCE: Axis = { length: 1, steps: new Array(64).fill(0) };

/** Takes the kernel's loops off the end of `axes`. */
export function innerLoops(axes: Axis[]): InnerLoops {
  const columns = axes.pop() ?? ONCE;
  const rows = axes.pop() ?? ONCE;
  // A call costs as much as several short rows, so give the kernel the longer of two loops.
  const last = axes.length - 1;
  const outerIsLonger = last > 0 && axes[last - 1].length > 8 * axes[last].length;
  const planes = (outerIsLonger ? axes.splice(-2, 1)[0] : axes.pop()) ?? ONCE;
  return { planes, rows, columns };
}

/** One call for each turn of the `outer` loops, with the arguments that `forEachPlane` takes. */
export function callOver(
  team: Team,
  kernel: number,
  outer: Axis[],
  inner: InnerLoops,
  starts: number[],
  strides: Arrays["strides"],
): void {
  if (outer.length > 0) {
    walk(outer, starts, (positions) => callOver(team, kernel, [], inner, positions, strides));
    return;
  }
  const { planes, rows, columns } = inner;
  const { args } = team;
  let count = 0;
  args[count++] = planes.length;
  args[count++] = rows.length;
  args[count++] = columns.length;
  for (let i = 0; i < starts.length; i++) {
    args[count++] = strides[i] ? 4 * starts[i] : starts[i];
    if (!strides[i]) continue;
    args[count++] = 4 * planes.steps[i];
    args[count++] = 4 * rows.steps[i];
    args[count++] = 4 * columns.steps[i];
  }
  team.send(kernel, count);
}
