/** Walkers: paths that leave an object, and step, turn or split until they stop. */
import { cellAt, type Grid } from "../../../arc/mod.ts";
import { BUNDLES, DIRECTIONS, inside, NONE, type Vector } from "../../tools.ts";
import { owns } from "../attributes.ts";
import { tip } from "../directions.ts";
import { addCell, columnOf, rowOf, type Stroke } from "../stroke.ts";
import { type Action, along, type Draw, type Motion } from "./moves.ts";

const MOST_STEPS = 240;

const left = ([dy, dx]: Vector): Vector => [-dx, dy];
const right = ([dy, dx]: Vector): Vector => [dx, -dy];

/** What a blocked walker knows. */
interface Obstacle {
  readonly heading: Vector;
  readonly color: number;
  /** How often it has been blocked before. */
  readonly count: number;
  /** How many empty cells lie in a line in a direction. */
  room(step: Vector): number;
}

/** The steps that a blocked walker takes: none to stop, and two to split. With `resumes`, it keeps its heading. */
interface Reaction {
  steps(obstacle: Obstacle, arg: number): Vector[];
  readonly resumes?: boolean;
  /** Whether the edge blocks it too, and its own path from a cell away. */
  readonly coils?: boolean;
}

/** A value of the type "reaction" is a place in this table. */
export const REACTIONS: Record<string, Reaction> = {
  "turns left": { steps: ({ heading }) => [left(heading)] },
  "turns right": { steps: ({ heading }) => [right(heading)] },
  "turns left and right by turns": {
    steps: ({ heading, count }) => [(count % 2 ? right : left)(heading)],
  },
  "turns right and left by turns": {
    steps: ({ heading, count }) => [(count % 2 ? left : right)(heading)],
  },
  "turns to the side with more room": {
    steps: ({ heading, room }) => [
      (room(left(heading)) > room(right(heading)) ? left : right)(heading),
    ],
  },
  "splits to left and right": { steps: ({ heading }) => [left(heading), right(heading)] },
  "steps to its left until it can go on": {
    steps: ({ heading }) => [left(heading)],
    resumes: true,
  },
  "steps to its right until it can go on": {
    steps: ({ heading }) => [right(heading)],
    resumes: true,
  },
  "spreads to both sides until it can go on": {
    steps: ({ heading }) => [left(heading), right(heading)],
    resumes: true,
  },
  "turns right, as it does at the edge and a cell before its own path": {
    steps: ({ heading }) => [right(heading)],
    coils: true,
  },
  "turns left, as it does at the edge and a cell before its own path": {
    steps: ({ heading }) => [left(heading)],
    coils: true,
  },
};

/** A path over empty cells from the middle of an object's tip. */
const walk =
  (reactionFor: (arg: number) => Reaction): Motion =>
  (stroke, object, scene, first, arg) => {
    const { grid } = scene;
    const { steps, resumes, coils } = reactionFor(arg);
    const starts = tip(object, scene, first);
    const start = starts[starts.length >> 1];
    /** The headings with which each cell has been entered, as bits. */
    const entered = new Map([[start, 0]]);
    const walkers = [{ y: rowOf(grid, start), x: columnOf(grid, start), heading: first, count: 0 }];
    for (let i = 0; i < walkers.length && i < MOST_STEPS; i++) {
      const { y, x, heading, count } = walkers[i];
      const isFree = ([dy, dx]: Vector, n = 1) => {
        if (cellAt(grid, y + n * dy, x + n * dx, +!!coils)) return false;
        return (
          !coils ||
          !inside(grid, y + 2 * dy, x + 2 * dx) ||
          !entered.has((y + 2 * dy) * grid.width + x + 2 * dx)
        );
      };
      const room = (step: Vector, n = 1): number =>
        isFree(step, n) && inside(grid, y + n * step[0], x + n * step[1])
          ? room(step, n + 1)
          : n - 1;
      const isBlocked = !isFree(heading);
      const next = isBlocked
        ? steps({ heading, count, room, color: cellAt(grid, y + heading[0], x + heading[1]) }, arg)
        : [heading];
      for (const step of next) {
        const [toY, toX] = [y + step[0], x + step[1]];
        const [cell, bit] = [toY * grid.width + toX, 16 << (3 * step[0] + step[1] + 4)];
        if (!inside(grid, toY, toX) || !isFree(step) || (entered.get(cell) ?? 0) & bit) continue;
        entered.set(cell, (entered.get(cell) ?? 0) | bit);
        stroke.push(16 * cell + object.color);
        walkers.push({
          y: toY,
          x: toX,
          heading: resumes ? heading : step,
          count: count + +isBlocked,
        });
      }
    }
  };

/** A diagonal ray that bounces off other objects, and off the edges that `isWall` picks. */
const bouncing =
  (isWall: (grid: Grid, y: number, x: number) => boolean): Motion =>
  (stroke, object, scene, step) => {
    const { grid } = scene;
    let [dy, dx] = step;
    if (!dy || !dx) return;
    const [start] = tip(object, scene, step);
    const blocks = (y: number, x: number) => cellAt(grid, y, x) > 0 || isWall(grid, y, x);
    let [y, x] = [rowOf(grid, start), columnOf(grid, start)];
    for (let i = 0; i < 60 && inside(grid, y, x); i++) {
      if (blocks(y + dy, x)) dy = -dy;
      if (blocks(y, x + dx)) dx = -dx;
      [y, x] = [y + dy, x + dx];
      if (blocks(y, x)) return;
      addCell(stroke, grid, y, x, object.color);
    }
  };

/** Runs of `length` cells along a diagonal's two parts, by turns. */
const staircase =
  (isVerticalFirst: boolean): Motion =>
  (stroke, object, scene, [dy, dx], length) => {
    const [start] = tip(object, scene, [dy, dx]);
    let [y, x] = [rowOf(scene.grid, start), columnOf(scene.grid, start)];
    for (let i = 0; dy && dx && length && inside(scene.grid, y, x); i++) {
      if ((Math.floor(i / length) % 2 === 0) === isVerticalFirst) y += dy;
      else x += dx;
      addCell(stroke, scene.grid, y, x, object.color);
    }
  };

/** From each cell that has only one neighbour in the object, a ray that continues the line. */
const fromEnds =
  (stops: boolean): Draw =>
  (object, scene) => {
    const { grid } = scene;
    const stroke: Stroke = [];
    for (const cell of object.cells) {
      let [y, x] = [rowOf(grid, cell), columnOf(grid, cell)];
      const among = (steps: Vector[]) =>
        steps.filter(([dy, dx]) => owns(y - dy, x - dx, object, scene));
      const sides = among(BUNDLES.straight);
      const ways = sides.length ? sides : among(Object.values(DIRECTIONS));
      if (ways.length !== 1) continue;
      const [[dy, dx]] = ways;
      for (y += dy, x += dx; inside(grid, y, x) && !(stops && cellAt(grid, y, x)); y += dy, x += dx)
        addCell(stroke, grid, y, x, grid.cells[cell]);
    }
    return stroke;
  };

/** By a flood from the object, which tries up, down, left and right in that order. */
const shortestPath: Draw = (object, { grid, owners }, other) => {
  const before = new Int16Array(grid.cells.length).fill(NONE);
  const queue = [...object.cells];
  for (const cell of queue) {
    for (const step of BUNDLES.straight) {
      const next = cell + step[0] * grid.width + step[1];
      if (!inside(grid, rowOf(grid, cell) + step[0], columnOf(grid, cell) + step[1])) continue;
      if (owners[next] === other) {
        const stroke: Stroke = [];
        for (let at = cell; before[at] !== NONE; at = before[at])
          stroke.push(16 * at + object.color);
        return stroke;
      }
      if (grid.cells[next] || before[next] !== NONE || owners[next] === object.index) continue;
      before[next] = cell;
      queue.push(next);
    }
  }
};

const REACTION_LIST = Object.values(REACTIONS);
const BY_COLOR: Reaction = {
  steps: ({ heading, color }, wanted) => [(color === wanted ? left : right)(heading)],
};
const isBeyondLongSide = ({ height, width }: Grid, y: number, x: number) =>
  height > width ? x < 0 || x >= width : y < 0 || y >= height;

/** The actions, by the names that programs call them. */
export const WALKERS: Record<string, Action> = {
  "a path {direction} from its tip, which when blocked {reaction}": {
    ...along(
      4,
      walk((reaction) => REACTION_LIST[reaction]),
    ),
    work: 3000,
  },
  "a path {direction} from its tip, which turns left when blocked by {colour}, and right when blocked by another":
    {
      ...along(
        5,
        walk(() => BY_COLOR),
      ),
      work: 3000,
    },
  "a ray {direction} from its tip, which bounces off filled cells": along(
    6,
    bouncing(() => false),
  ),
  "a ray {direction} from its tip, which bounces off filled cells and the grid's long sides": along(
    6,
    bouncing(isBeyondLongSide),
  ),
  "a staircase {direction}, in runs of {length}, of which the first is vertical": along(
    5,
    staircase(true),
  ),
  "a staircase {direction}, in runs of {length}, of which the first is level": along(
    5,
    staircase(false),
  ),
  "a ray that continues each of its loose ends": { bits: 6, draw: fromEnds(false), work: 1500 },
  "a ray that continues each of its loose ends, until it is blocked": {
    bits: 6,
    draw: fromEnds(true),
    work: 1500,
  },
  "a shortest path over empty cells to {object}": { bits: 7, draw: shortestPath, work: 6000 },
};
