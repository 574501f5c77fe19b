/** What an object can do in a direction: send rays, move, or repeat itself. */
import { cellAt } from "../../../arc/mod.ts";
import { inside, type Vector } from "../../tools.ts";
import type { GridObject, Scene } from "../scene.ts";
import { addCell, columnOf, rowOf, type Stroke } from "../stroke.ts";
import { mapped, middle, shifted } from "./moves.ts";

/** Adds to a stroke what an object does in one direction. */
export type Motion = (stroke: Stroke, object: GridObject, scene: Scene, step: Vector) => void;

/** Rays from some of an object's cells. A ray that `stops` ends before the first other object. */
const rays =
  (
    sources: (object: GridObject, scene: Scene, step: Vector) => readonly number[],
    stops: boolean,
  ): Motion =>
  (stroke, object, scene, step) => {
    const { grid, owners } = scene;
    const [dy, dx] = step;
    for (const cell of sources(object, scene, step)) {
      for (
        let y = rowOf(grid, cell) + dy, x = columnOf(grid, cell) + dx;
        inside(grid, y, x);
        y += dy, x += dx
      ) {
        const at = y * grid.width + x;
        if (owners[at] === object.index || (stops && grid.cells[at])) break;
        stroke.push(16 * at + grid.cells[cell]);
      }
    }
  };

/** The cells that lie furthest in a direction. */
function tip({ cells }: GridObject, { grid }: Scene, [dy, dx]: Vector): number[] {
  const leads = cells.map((cell) => dy * rowOf(grid, cell) + dx * columnOf(grid, cell));
  const furthest = Math.max(...leads);
  return cells.filter((_, i) => leads[i] === furthest);
}

/** The cells on the line through the object's centre. */
function axis(object: GridObject, { grid }: Scene, [dy, dx]: Vector): number[] {
  const [y, x] = middle(object);
  return object.cells.filter(
    (cell) => Math.abs(dx * (2 * rowOf(grid, cell) - y) - dy * (2 * columnOf(grid, cell) - x)) <= 1,
  );
}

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

/** A diagonal ray that bounces off other objects, and perhaps off the grid's longer sides. */
const bouncing =
  (offSides: boolean): Motion =>
  (stroke, object, scene, step) => {
    const { grid } = scene;
    let [dy, dx] = step;
    if (!dy || !dx) return;
    const [start] = tip(object, scene, step);
    const isSide = (y: number, x: number) =>
      grid.height > grid.width ? x < 0 || x >= grid.width : y < 0 || y >= grid.height;
    const isWall = (y: number, x: number) => cellAt(grid, y, x) > 0 || (offSides && isSide(y, x));
    for (
      let i = 0, y = rowOf(grid, start), x = columnOf(grid, start);
      i < 60 && inside(grid, y, x);
      i++
    ) {
      if (isWall(y + dy, x)) dy = -dy;
      if (isWall(y, x + dx)) dx = -dx;
      [y, x] = [y + dy, x + dx];
      if (isWall(y, x)) return;
      addCell(stroke, grid, y, x, object.color);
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
        return (
          inside(grid, y, x) &&
          (!stops || !grid.cells[y * grid.width + x] || owners[y * grid.width + x] === object.index)
        );
      });
    let steps = 0;
    while (isFree(steps + 1)) steps++;
    shifted(object, scene, steps * dy, steps * dx, stroke);
  };

/** Copies of an object at every multiple of a step, up to the edge. */
export function series(
  object: GridObject,
  scene: Scene,
  dy: number,
  dx: number,
  stroke: Stroke = [],
): Stroke {
  for (let i = 1, before = -1; (dy || dx) && stroke.length > before; i++) {
    before = stroke.length;
    shifted(object, scene, i * dy, i * dx, stroke);
  }
  return stroke;
}

/** Copies in a row, with a gap between them. */
export const repeat =
  (gap: number): Motion =>
  (stroke, object, scene, [dy, dx]) =>
    series(object, scene, dy * (object.height + gap), dx * (object.width + gap), stroke);

const moveBy =
  (steps: number): Motion =>
  (stroke, object, scene, [dy, dx]) =>
    shifted(object, scene, steps * dy, steps * dx, stroke);

const mirror: Motion = (stroke, object, scene, [dy, dx]) => {
  const [y2, x2] = middle(object);
  mapped(
    object,
    scene,
    (y) => (dy ? y2 + dy * object.height - y : y),
    (x) => (dx ? x2 + dx * object.width - x : x),
    stroke,
  );
};

/** Every motion, with what naming it costs. */
export const MOTIONS: Record<string, [bits: number, Motion]> = {
  "rays from its cells": [3, rays(({ cells }) => cells, false)],
  "rays from its cells, until blocked,": [3, rays(({ cells }) => cells, true)],
  "a ray from its tip": [4, rays(tip, false)],
  "a ray from its tip, until blocked,": [4, rays(tip, true)],
  "a ray from its centre": [4, rays(axis, false)],
  "a ray from its tip, across one colour,": [5, acrossOneColor],
  "a bouncing ray": [6, bouncing(false)],
  "a ray that bounces off the long sides": [6, bouncing(true)],
  "itself slid until blocked": [3, slide(true)],
  "itself slid to the edge": [4, slide(false)],
  "itself moved one step": [3, moveBy(1)],
  "itself moved by its own size": [
    5,
    (stroke, object, scene, [dy, dx]) =>
      shifted(object, scene, dy * object.height, dx * object.width, stroke),
  ],
  "its mirror image": [4, mirror],
  "touching copies of itself": [5, repeat(0)],
  "spaced copies of itself": [5, repeat(1)],
};
