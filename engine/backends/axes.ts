/** Loops over several strided arrays at once, in as few nested loops as their layouts allow. */
import type { Shape, Strides } from "../shape.ts";

/** One loop: how many turns it takes, and how far each array moves in a turn. */
export interface Axis {
  length: number;
  steps: number[];
}

/** Outermost first. Axes of length 1 go, and neighbours that run on into each other merge. */
export function axesOf(shape: Shape, strides: readonly (Strides | undefined)[]): Axis[] {
  const axes: Axis[] = [];
  let outer: Axis | undefined;
  for (let axis = 0; axis < shape.length; axis++) {
    const length = shape[axis];
    if (length === 1) continue;
    let runsOn = outer !== undefined;
    for (let i = 0; runsOn && i < strides.length; i++) {
      runsOn = outer?.steps[i] === (strides[i]?.[axis] ?? 0) * length;
    }
    if (outer && runsOn) outer.length *= length;
    else {
      outer = { length, steps: new Array(strides.length) };
      axes.push(outer);
    }
    for (let i = 0; i < strides.length; i++) outer.steps[i] = strides[i]?.[axis] ?? 0;
  }
  return axes;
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
