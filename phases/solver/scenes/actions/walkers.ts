/** Walkers: paths that leave an object, and step, turn or split until they stop. */
import { cellAt } from "../../../arc/mod.ts";
import type { Vector } from "../../steps.ts";
import { AROUND, cellOf, columnOf, OUTSIDE, rowOf, SIDES, stepFrom } from "../../steps.ts";
import { tip, toLeft, toRight } from "../directions.ts";
import type { Action, Draw, Motion, Stroke } from "./strokes.ts";
import { action, along, mark } from "./strokes.ts";

const MOST_STEPS = 240;

/** The turns that a blocked walker takes. With `resumes`, it keeps its heading. */
type Reaction = { readonly turns: (typeof toLeft)[]; readonly resumes?: boolean };

/** A value of the type "reaction" is a place in this table. */
export const REACTIONS: Record<string, Reaction> = {
  "turns left": { turns: [toLeft] },
  "turns right": { turns: [toRight] },
  "splits to left and right": { turns: [toLeft, toRight] },
  "steps to its left until it can go on": { turns: [toLeft], resumes: true },
  "steps to its right until it can go on": { turns: [toRight], resumes: true },
  "spreads to both sides until it can go on": { turns: [toLeft, toRight], resumes: true },
};

/** A path over empty cells from the middle of an object's tip. */
const walk: Motion = (object, scene, first, reaction) => {
  const [{ grid }, stroke, starts] = [scene, [] as Stroke, tip(object, scene, first)];
  const { turns, resumes } = Object.values(REACTIONS)[reaction];
  const walkers = [{ cell: starts[starts.length >> 1], heading: first }];
  const taken = new Set<number>();
  for (const { cell, heading } of walkers.values().take(MOST_STEPS)) {
    const isBlocked = grid.cells[stepFrom(grid, cell, heading)] > 0;
    for (const step of isBlocked ? turns.map((turn) => turn(heading)) : [heading]) {
      const next = stepFrom(grid, cell, step);
      if (grid.cells[next] !== 0 || taken.size === taken.add(OUTSIDE * cell + next).size) continue;
      mark(stroke, next, object.color);
      walkers.push({ cell: next, heading: resumes ? heading : step });
    }
  }
  return stroke;
};

/** A diagonal ray that bounces off other objects, and perhaps off the grid's long sides. */
const bouncing = (offSides: boolean) =>
  along(6, (object, scene, [dy, dx]) => {
    const [{ grid }, stroke, [start]] = [scene, [] as Stroke, tip(object, scene, [dy, dx])];
    const isSide = (y: number, x: number) =>
      grid.height > grid.width ? x < 0 || x >= grid.width : y < 0 || y >= grid.height;
    const blocks = (y: number, x: number) => cellAt(grid, y, x) > 0 || (offSides && isSide(y, x));
    let [y, x] = [rowOf(grid, start), columnOf(grid, start)];
    for (let i = 0; dy && dx && i < 60 && cellOf(grid, y, x) !== OUTSIDE; i++) {
      if (blocks(y + dy, x)) dy = -dy;
      if (blocks(y, x + dx)) dx = -dx;
      [y, x] = [y + dy, x + dx];
      if (blocks(y, x)) break;
      mark(stroke, cellOf(grid, y, x), object.color);
    }
    return stroke;
  });

/** From each cell that has only one neighbour in the object, a ray that continues the line. */
function fromEnds(stops: boolean): Action {
  const draw: Draw = ({ cells, index }, { grid, owners }) => {
    const stroke: Stroke = [];
    for (const cell of cells) {
      const isAway = (step: Vector) => owners[stepFrom(grid, cell, step, -1)] === index;
      const [step, another] = (SIDES.some(isAway) ? SIDES : AROUND).filter(isAway);
      let at = step && !another ? stepFrom(grid, cell, step) : OUTSIDE;
      for (; at !== OUTSIDE && !(stops && grid.cells[at]); at = stepFrom(grid, at, step))
        mark(stroke, at, grid.cells[cell]);
    }
    return stroke;
  };
  return action(6, draw, 1500);
}
const [offCells, offSides] = [bouncing(false), bouncing(true)];

/** The actions, by the names that programs call them. */
export const WALKERS: Record<string, Action> = {
  "a path {direction} from its tip, which when blocked {reaction}": along(4, walk, 2500),
  "a ray {direction} from its tip, which bounces off filled cells": offCells,
  "a ray {direction} from its tip, which bounces off filled cells and the grid's long sides":
    offSides,
  "a ray that continues each of its loose ends": fromEnds(false),
  "a ray that continues each of its loose ends, until it is blocked": fromEnds(true),
};
