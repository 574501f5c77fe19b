/** Loops over several strided arrays at once, in as few nested loops as their layouts allow. */
import type { Shape, Strides } from "../shape.ts";

/** One loop: how many turns it takes, and how far each array moves in a turn. */
export interface Axis {
  length: number;
  steps: number[];
}

/** Outermost first. Axes of length 1 go, and neighbours that run on into each other merge. */
export function axesOf(shape: Shape, strides: readonly Strides[]): Axis[] {
  const axes: Axis[] = [];
  for (let axis = 0; axis < shape.length; axis++) {
    const length = shape[axis];
    if (length === 1) continue;
    const steps = strides.map((stride) => stride[axis] ?? 0);
    const outer = axes.at(-1);
    if (outer?.steps.every((step, i) => step === steps[i] * length)) {
      outer.length *= length;
      outer.steps = steps;
    } else axes.push({ length, steps });
  }
  return axes;
}

/** Takes the innermost axis off the list; one of length 1 stands in when none is left. */
export function innermost(axes: Axis[], arrays: number): Axis {
  return axes.pop() ?? { length: 1, steps: new Array(arrays).fill(0) };
}

export function advance(positions: readonly number[], axis: Axis, turns: number): number[] {
  return positions.map((position, i) => position + turns * axis.steps[i]);
}

/** Calls `visit` with each array's position at every turn of the nested loops. */
export function walk(
  axes: readonly Axis[],
  starts: number[],
  visit: (positions: number[]) => void,
  depth = 0,
): void {
  if (depth === axes.length) {
    visit(starts);
    return;
  }
  for (let turn = 0; turn < axes[depth].length; turn++) {
    walk(axes, advance(starts, axes[depth], turn), visit, depth + 1);
  }
}
