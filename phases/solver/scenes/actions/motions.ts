/** What an object can do in a direction: send rays, move, or repeat itself. */
import { cellAt, MAX_SIDE } from "../../../arc/mod.ts";
import { inside, NONE, rowsFor, type Vector } from "../../tools.ts";
import { owns } from "../attributes.ts";
import { faced, stepOf, tip } from "../directions.ts";
import { middle } from "../relations.ts";
import type { GridObject, Scene } from "../scene.ts";
import { addCell, columnOf, rowOf } from "../stroke.ts";
import { type Action, along, type Motion, mapped, repeat, series, shifted } from "./moves.ts";

type Sources = (object: GridObject, scene: Scene, step: Vector) => readonly number[];

/** The cells on the line through the object's centre. */
const axis: Sources = (object, { grid }, [dy, dx]) => {
  const [y, x] = middle(object);
  return object.cells.filter(
    (cell) => Math.abs(dx * (2 * rowOf(grid, cell) - y) - dy * (2 * columnOf(grid, cell) - x)) <= 1,
  );
};

const SOURCES: Record<string, [bits: number, Sources]> = {
  "each of its cells": [3, ({ cells }) => cells],
  "its tip": [4, tip],
  "its middle": [4, axis],
  "its cells of its second colour": [
    5,
    ({ cells, accent }, { grid }) => cells.filter((cell) => grid.cells[cell] === accent),
  ],
};

/** Rays from some of an object's cells. `keeps` says whether the nth cell of a ray is drawn. */
const rays =
  (sources: Sources, stops: boolean, keeps?: (n: number, arg: number) => boolean): Motion =>
  (stroke, object, scene, step, arg) => {
    const { grid, owners } = scene;
    const [dy, dx] = step;
    for (const cell of sources(object, scene, step)) {
      let y = rowOf(grid, cell) + dy;
      let x = columnOf(grid, cell) + dx;
      for (let n = 1; inside(grid, y, x); n++, y += dy, x += dx) {
        const at = y * grid.width + x;
        if (owners[at] === object.index || (stops && grid.cells[at])) break;
        if (!keeps || keeps(n, arg)) stroke.push(16 * at + grid.cells[cell]);
      }
    }
  };

/** Rays that go on for as long as they stay on the colour on which they start. */
const acrossOneColor: Motion = (stroke, object, scene, [dy, dx]) => {
  const { grid } = scene;
  for (const cell of tip(object, scene, [dy, dx])) {
    let [y, x] = [rowOf(grid, cell) + dy, columnOf(grid, cell) + dx];
    const ground = cellAt(grid, y, x);
    for (; ground && cellAt(grid, y, x) === ground; y += dy, x += dx)
      addCell(stroke, grid, y, x, grid.cells[cell]);
  }
};

/** The tip, carried forward, with each line one cell longer at both ends (growth 1) or shorter (−1). */
const wedge =
  (growth: number): Motion =>
  (stroke, object, scene, [dy, dx]) => {
    const { grid } = scene;
    if (dy && dx) return;
    const cells = tip(object, scene, [dy, dx]);
    const [first, last] = [cells[0], cells[cells.length - 1]];
    const length = dy ? last - first : (last - first) / grid.width;
    for (let n = 1; n < MAX_SIDE; n++) {
      const [y, x] = [rowOf(grid, first) + n * dy, columnOf(grid, first) + n * dx];
      for (let i = -n * growth; inside(grid, y, x) && i <= length + n * growth; i++)
        addCell(stroke, grid, dy ? y : y + i, dy ? x + i : x, object.color);
    }
  };

const slide =
  (stops: boolean): Motion =>
  (stroke, object, scene, [dy, dx]) => {
    const { grid, owners } = scene;
    const isFree = (steps: number) =>
      object.cells.every((cell) => {
        const y = rowOf(grid, cell) + steps * dy;
        const x = columnOf(grid, cell) + steps * dx;
        const at = y * grid.width + x;
        return inside(grid, y, x) && (!stops || !grid.cells[at] || owners[at] === object.index);
      });
    let steps = 0;
    while (isFree(steps + 1)) steps++;
    shifted(object, scene, steps * dy, steps * dx, stroke);
  };

/** Moves as far as there are empty cells ahead, so that objects which all do so pile up. */
const pile: Motion = (stroke, object, scene, [dy, dx], wall) => {
  const { grid } = scene;
  let steps = MAX_SIDE;
  for (const cell of object.cells) {
    let [y, x, free] = [rowOf(grid, cell) + dy, columnOf(grid, cell) + dx, 0];
    if (owns(y, x, object, scene)) continue;
    for (; inside(grid, y, x) && !(wall && cellAt(grid, y, x) === wall); y += dy, x += dx)
      free += +!cellAt(grid, y, x);
    steps = Math.min(steps, free);
  }
  shifted(object, scene, steps * dy, steps * dx, stroke);
};

const mirror: Motion = (stroke, object, scene, [dy, dx], gap) => {
  const [y2, x2] = middle(object);
  const toY = (y: number) => (dy ? y2 + dy * (object.height + gap) - y : y);
  mapped(object, scene, toY, (x) => (dx ? x2 + dx * (object.width + gap) - x : x), stroke);
};

/** The actions, by the names that programs call them. */
export const MOTIONS: Record<string, Action> = {
  ...rowsFor(SOURCES, (name, [bits, sources]) => ({
    [`a ray {direction} from ${name}`]: along(bits, rays(sources, false)),
    [`a ray {direction} from ${name}, until it is blocked`]: along(bits, rays(sources, true)),
    [`a ray {direction} from ${name}, as many cells long as {length}`]: along(
      bits,
      rays(sources, false, (n, length) => n <= length),
    ),
  })),
  "a dotted ray {direction} from its tip, with gaps of {length}": along(
    5,
    rays(tip, false, (n, gap) => n % (gap + 1) === 0),
  ),
  "a ray {direction} from its tip, for as long as it stays on one colour": along(5, acrossOneColor),
  "the first filled cell that it faces, looking {direction}": along(
    5,
    (stroke, object, scene, step) => {
      const cell = faced(object, scene, step);
      if (cell !== NONE) stroke.push(16 * cell + object.color);
    },
  ),
  "the whole of the first object that it faces, looking {direction}": along(
    6,
    (stroke, object, scene, step) => {
      const other = scene.objects[scene.owners[faced(object, scene, step)]];
      for (const cell of other?.cells ?? []) stroke.push(16 * cell + object.color);
    },
  ),
  "its tip, looking {direction}": along(4, (stroke, object, scene, step) => {
    for (const cell of tip(object, scene, step)) stroke.push(16 * cell + object.color);
  }),
  "a triangle that widens {direction} from its tip": along(6, wedge(1)),
  "a triangle that narrows {direction} from its tip": along(6, wedge(-1)),
  "itself, slid {direction} until it is blocked": along(3, slide(true)),
  "itself, slid {direction} to the edge": along(4, slide(false)),
  "itself, moved {direction} by the number of empty cells before the edge": along(5, pile),
  "itself, moved {direction} by the number of empty cells before the first that is {colour}": along(
    4,
    pile,
  ),
  "itself, moved {direction} by {length}": along(2, (stroke, object, scene, [dy, dx], steps) =>
    shifted(object, scene, steps * dy, steps * dx, stroke),
  ),
  "itself, moved {direction} by its own length plus {length}": along(
    3,
    (stroke, object, scene, [dy, dx], gap) =>
      shifted(object, scene, dy * (object.height + gap), dx * (object.width + gap), stroke),
  ),
  "its mirror image beside it, {direction}, after a gap of {length}": along(2, mirror),
  "a line of copies of itself, going {direction}, with gaps of {length}": along(3, repeat),
  "itself, moved by {vector}": {
    bits: 2,
    draw: (object, scene, vector) => shifted(object, scene, ...stepOf(vector)),
  },
  "copies of itself, each a further {vector} away": {
    bits: 3,
    draw: (object, scene, vector) => series(object, scene, ...stepOf(vector)),
  },
};
