/** Actions that draw on or around an object. */
import { MAX_SIDE } from "../../../arc/mod.ts";
import type { Vector } from "../../steps.ts";
import {
  AROUND,
  CORNERS,
  cellsIn,
  columnOf,
  depthIn,
  middle,
  rowOf,
  SIDES,
  stepFrom,
  widened,
} from "../../steps.ts";
import { NONE } from "../../tools.ts";
import { TURNS } from "../../words.ts";
import { holesIn } from "../attributes.ts";
import { type GridObject, type OfObject, sceneOf } from "../scene.ts";
import { type Action, action, centered, type Draw, inked, shifted } from "./strokes.ts";

/** A test of a cell. `arg` fills the action's hole. */
type CellTest = (cell: number, ...of: Parameters<OfObject<unknown>>) => unknown;

/** The cells of an object's box that pass a test. The box has a margin: by default, the argument. */
function inBox(bits: number, test: CellTest, margin?: number): Action {
  const draw: Draw = (own, scene, arg) => {
    const cells = cellsIn(scene.grid, widened(own, margin ?? arg));
    const kept = cells.filter((cell) => test(cell, own, scene, arg, 0));
    return inked(kept, own.color);
  };
  return action(bits, draw, 600 + 80 * (margin ?? 5));
}

const byDepth = (bits: number, test: (depth: number, arg: number) => boolean, margin?: number) => {
  const passes: CellTest = (cell, own, { grid }, arg) =>
    test(depthIn(rowOf(grid, cell), columnOf(grid, cell), own), arg);
  return inBox(bits, passes, margin);
};

/** By twice a cell's distances from the centre of the box. */
const byCenter = (bits: number, test: (dy: number, dx: number, own: GridObject) => boolean) =>
  inBox(bits, (cell, own, { grid }) => {
    const [y, x] = middle(own);
    return test(Math.abs(2 * rowOf(grid, cell) - y), Math.abs(2 * columnOf(grid, cell) - x), own);
  });

const isOthers: CellTest = (cell, { index }, { owners }) => owners[cell] !== index;
const isInner: CellTest = (cell, { index }, { grid, owners }) =>
  AROUND.every((step) => owners[stepFrom(grid, cell, step)] === index);

function halo(bits: number, steps: Vector[]): Action {
  const touches: CellTest = (cell, { index }, { grid, owners }) =>
    owners[cell] !== index && steps.some((step) => owners[stepFrom(grid, cell, step)] === index);
  return inBox(bits, touches, 1);
}

const flood: Draw = ({ cells, color }, { grid }) => {
  const { objects, owners } = sceneOf(grid, "region");
  const beside = cells.flatMap((cell) => SIDES.map((step) => stepFrom(grid, cell, step)));
  const touched = beside.filter((cell) => grid.cells[cell] === 0).map((cell) => owners[cell]);
  return [...new Set(touched)].flatMap((index) => inked(objects[index].cells, color));
};

const swapped: Draw = ({ cells, color, accent }, { grid }) =>
  accent === NONE ? [] : cells.map((i) => 16 * i + (grid.cells[i] === color ? accent : color));
const isRing = (depth: number, gap: number) => depth < 0 && depth % (gap + 1) === 0;

/** The actions, by the names that programs call them. */
export const SHAPES: Record<string, Action> = {
  "its own cells": action(0, (own, scene) => shifted(own, scene, [0, 0], 0)),
  "its whole box": inBox(3, () => true),
  "the rest of its box": inBox(5, isOthers),
  "its box, less {length} at each side": byDepth(3, (depth, n) => depth >= n, 0),
  "its box, widened by {length} at each side": inBox(4, () => true),
  "the rim of its box": byDepth(5, (depth) => depth === 0),
  "a frame around its box, as thick as {length}": byDepth(3, (depth) => depth < 0),
  "a thin frame that lies {length} out from its box": byDepth(3.5, (depth, n) => depth === -n),
  "frames around its box, out to the edge, with gaps of {length}": byDepth(6, isRing, MAX_SIDE),
  "the corners of its box": byCenter(6, (y, x, box) => y + 1 === box.height && x + 1 === box.width),
  "the centre of its box": byCenter(5, (y, x) => y <= 1 && x <= 1),
  "the middle row and column of its box": byCenter(6, (y, x) => y <= 1 || x <= 1),
  "its holes": action(4, (own, scene) => inked(holesIn(own, scene).flat(), own.color)),
  "its cells that touch only its own": inBox(5, isInner),
  "the empty area that it touches": action(5, flood, 2000),
  "the cells that touch it": halo(4, AROUND),
  "the cells that touch it at a side": halo(5, SIDES),
  "the cells that touch it at a corner": halo(5, CORNERS),
  "itself, {turn}": action(4, (own, scene, turn) => centered(own, scene, own, TURNS[turn])),
  "itself, with its colour and its second colour swapped": action(6, swapped),
};
