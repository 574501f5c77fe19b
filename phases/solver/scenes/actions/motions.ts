/** What an object can do in a direction: send rays, move, or repeat itself. */
import { MAX_SIDE } from "../../../arc/mod.ts";
import { columnOf, middle, OUTSIDE, rowOf, stepFrom } from "../../steps.ts";
import { rowsFor } from "../../tools.ts";
import { faced, stepOf, tip } from "../directions.ts";
import type { Action, Motion, Stroke } from "./strokes.ts";
import { action, along, inked, mapped, mark, past, series, shifted } from "./strokes.ts";

/** The cells on the line through the object's centre. */
const axis: typeof tip = (object, { grid }, [dy, dx]) => {
  const [y, x] = middle(object);
  const aside = (cell: number) =>
    dx * (2 * rowOf(grid, cell) - y) - dy * (2 * columnOf(grid, cell) - x);
  return object.cells.filter((cell) => Math.abs(aside(cell)) <= 1);
};

const SOURCES: Record<string, [bits: number, typeof tip]> = {
  "each of its cells": [3, ({ cells }) => cells],
  "its tip": [4, tip],
  "its middle": [4, axis],
};

/** Whether a ray goes on to its nth cell, given the colours there and at its first. */
type GoesOn = (color: number, first: number, n: number, arg: number) => boolean;

/** Rays from some of an object's cells. */
function rays(bits: number, sources: typeof tip, goesOn: GoesOn): Action {
  return along(bits, (object, scene, step, arg) => {
    const [{ grid, owners }, stroke] = [scene, [] as Stroke];
    for (const source of sources(object, scene, step)) {
      const first = stepFrom(grid, source, step);
      for (let n = 1, at = first; at !== OUTSIDE; at = stepFrom(grid, source, step, ++n)) {
        if (owners[at] === object.index || !goesOn(grid.cells[at], grid.cells[first], n, arg))
          break;
        mark(stroke, at, grid.cells[source]);
      }
    }
    return stroke;
  });
}
const isShort: GoesOn = (_, __, n, length) => n <= length;

/** The tip, carried forward, with each line one cell longer at both ends (growth 1) or shorter (−1). */
const wedge = (growth: number) =>
  along(6, (object, scene, [dy, dx]) => {
    const [{ grid }, stroke, cells] = [scene, [] as Stroke, tip(object, scene, [dy, dx])];
    const length = (cells[cells.length - 1] - cells[0]) / (dy ? 1 : grid.width);
    for (let n = 1; !(dy && dx) && n < MAX_SIDE; n++) {
      const start = stepFrom(grid, cells[0], [dy, dx], n);
      for (let i = -n * growth; start !== OUTSIDE && i <= length + n * growth; i++)
        mark(stroke, stepFrom(grid, start, dy ? [0, 1] : [1, 0], i), object.color);
    }
    return stroke;
  });

const slide = (bits: number, stops: boolean) =>
  along(bits, (object, scene, step) => {
    const { grid, owners } = scene;
    const isFree = (at: number) =>
      at !== OUTSIDE && (!stops || !grid.cells[at] || owners[at] === object.index);
    let steps = 0;
    while (object.cells.every((cell) => isFree(stepFrom(grid, cell, step, steps + 1)))) steps++;
    return shifted(object, scene, step, steps);
  });

/** Moves as far as there are empty cells ahead, so that objects which all do so pile up. */
const pile: Motion = (object, scene, step, wall) => {
  const { grid, owners } = scene;
  const roomFrom = (at: number): number =>
    at === OUTSIDE || (wall && grid.cells[at] === wall)
      ? 0
      : +!grid.cells[at] + roomFrom(stepFrom(grid, at, step));
  const ahead = object.cells.map((cell) => stepFrom(grid, cell, step));
  const rooms = ahead.filter((at) => owners[at] !== object.index).map(roomFrom);
  return shifted(object, scene, step, Math.min(...rooms));
};

const mirror: Motion = (object, scene, step, gap) => {
  const [[y2, x2], [dy, dx]] = [middle(object), past(object, step, gap)];
  return mapped(object, scene, (y, x) => [dy ? y2 + dy - y : y, dx ? x2 + dx - x : x]);
};

const hop: Motion = (own, scene, step, gap) => shifted(own, scene, past(own, step, gap), 1);
const repeat: Motion = (own, scene, step, gap) => series(own, scene, past(own, step, gap));
const front: Motion = (own, scene, step) => inked(tip(own, scene, step), own.color);
const facedCell: Motion = (own, scene, step) =>
  [faced(own, scene, step)].flatMap((cell) => (cell === OUTSIDE ? [] : 16 * cell + own.color));
const facedObject: Motion = (own, scene, step) =>
  inked(scene.objects[scene.owners[faced(own, scene, step)]]?.cells ?? [], own.color);
const onOneColor = rays(5, tip, (color, first) => first > 0 && color === first);

/** The actions, by the names that programs call them. */
export const MOTIONS: Record<string, Action> = {
  ...rowsFor(SOURCES, (name, [bits, from]) => ({
    [`a ray {direction} from ${name}`]: rays(bits, from, () => true),
    [`a ray {direction} from ${name}, until it is blocked`]: rays(bits, from, (color) => !color),
    [`a ray {direction} from ${name}, as many cells long as {length}`]: rays(bits, from, isShort),
  })),
  "a ray {direction} from its tip, for as long as it stays on one colour": onOneColor,
  "the first filled cell that it faces, looking {direction}": along(5, facedCell),
  "the whole of the first object that it faces, looking {direction}": along(6, facedObject),
  "its tip, looking {direction}": along(4, front),
  "a triangle that widens {direction} from its tip": wedge(1),
  "a triangle that narrows {direction} from its tip": wedge(-1),
  "itself, slid {direction} until it is blocked": slide(3, true),
  "itself, slid {direction} to the edge": slide(4, false),
  "itself, moved {direction} by the number of empty cells before the edge": along(5, pile),
  "itself, moved {direction} by the number of empty cells before any {colour}": along(4, pile),
  "itself, moved {direction} by {length}": along(2, shifted),
  "itself, moved {direction} by its own length plus {length}": along(3, hop),
  "its mirror image beside it, {direction}, after a gap of {length}": along(2, mirror),
  "a line of copies of itself, going {direction}, with gaps of {length}": along(3, repeat),
  "itself, moved by {vector}": action(2, (own, scene, by) => shifted(own, scene, stepOf(by), 1)),
  "copies of itself, each a further {vector} away": action(3, (it, on, by) =>
    series(it, on, stepOf(by)),
  ),
};
