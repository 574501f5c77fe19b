/** Actions that draw on or around an object. */
import { type Box, cellAt, MAX_SIDE } from "../../../arc/mod.ts";
import { BUNDLES, DIRECTIONS, NONE, type Vector } from "../../tools.ts";
import { holesIn, owns } from "../attributes.ts";
import { middle } from "../relations.ts";
import { type GridObject, type Scene, sceneOf } from "../scene.ts";
import { columnOf, rowOf, type Stroke } from "../stroke.ts";
import { type Action, centered, type Draw, shifted, turnOf } from "./moves.ts";

type CellTest = (y: number, x: number, object: GridObject, scene: Scene) => boolean;

/** The cells of an object's box, widened by a margin, that pass a test. In the object's colour. */
function within(margin: number, object: GridObject, scene: Scene, test: CellTest): Stroke {
  const { height, width } = scene.grid;
  const [bottom, right] = [
    Math.min(height, object.top + object.height + margin),
    Math.min(width, object.left + object.width + margin),
  ];
  const stroke: Stroke = [];
  for (let y = Math.max(0, object.top - margin); y < bottom; y++) {
    for (let x = Math.max(0, object.left - margin); x < right; x++) {
      if (test(y, x, object, scene)) stroke.push(16 * (y * width + x) + object.color);
    }
  }
  return stroke;
}

const around = (bits: number, margin: number, test: CellTest): Action => ({
  bits,
  work: 500,
  draw: (object, scene) => within(margin, object, scene, test),
});

/** How many cells lie between (y, x) and the nearest side of a box. It is negative outside the box. */
const depthIn = (y: number, x: number, { top, left, height, width }: Box) =>
  Math.min(y - top, x - left, top + height - 1 - y, left + width - 1 - x);

/** The cells up to a number's distance from a box whose depth passes a test. */
const byDepth = (bits: number, test: (depth: number, n: number) => boolean): Action => ({
  bits,
  work: 1000,
  draw: (object, scene, n) => within(n, object, scene, (y, x) => test(depthIn(y, x, object), n)),
});

const offCenter = (y: number, x: number, box: Box): Vector => [
  Math.abs(2 * y - middle(box)[0]),
  Math.abs(2 * x - middle(box)[1]),
];
const ALL = Object.values(DIRECTIONS);

const halo = (bits: number, steps: Vector[]) =>
  around(
    bits,
    1,
    (y, x, object, scene) =>
      !owns(y, x, object, scene) &&
      steps.some((step) => owns(y + step[0], x + step[1], object, scene)),
  );

const flood: Draw = ({ cells, color }, { grid }) => {
  const { objects, owners } = sceneOf(grid, "region");
  const touched = cells.flatMap((cell) =>
    BUNDLES.straight.flatMap(([dy, dx]) =>
      cellAt(grid, rowOf(grid, cell) + dy, columnOf(grid, cell) + dx, NONE)
        ? []
        : [owners[cell + dy * grid.width + dx]],
    ),
  );
  return [...new Set(touched)].flatMap((index) =>
    objects[index].cells.map((cell) => 16 * cell + color),
  );
};

/** Frames that take their colours from another object's cells, in reading order. */
const ringsOf: Draw = (object, scene, other) => {
  const { grid } = scene;
  const { cells } = scene.objects[other];
  if (cells.length > 10) return undefined;
  return within(cells.length - 1, object, scene, () => true).map((mark) => {
    const depth = depthIn(rowOf(grid, mark >> 4), columnOf(grid, mark >> 4), object);
    return (mark & ~15) + grid.cells[cells[Math.max(0, -depth)]];
  });
};

/** The actions, by the names that programs call them. */
export const SHAPES: Record<string, Action> = {
  "its own cells": { bits: 0, draw: (object, scene) => shifted(object, scene, 0, 0) },
  "its whole box": around(3, 0, () => true),
  "the rest of its box": around(5, 0, (y, x, object, scene) => !owns(y, x, object, scene)),
  "its box, less {length} at each side": byDepth(3, (depth, n) => depth >= n),
  "its box, widened by {length} at each side": byDepth(4, () => true),
  "the rim of its box": around(5, 0, (y, x, box) => depthIn(y, x, box) === 0),
  "a frame around its box, as thick as {length}": byDepth(3, (depth) => depth < 0),
  "a thin frame that lies {length} out from its box": byDepth(3.5, (depth, n) => depth === -n),
  "frames around its box, out to the edge, with gaps of {length}": {
    bits: 6,
    work: 3000,
    draw: (object, scene, gap) =>
      within(
        MAX_SIDE,
        object,
        scene,
        (y, x) => depthIn(y, x, object) < 0 && depthIn(y, x, object) % (gap + 1) === 0,
      ),
  },
  "its box and frames around it, in the colours of the cells of {object} in reading order": {
    bits: 7,
    draw: ringsOf,
  },
  "the corners of its box": around(
    6,
    0,
    (y, x, box) =>
      offCenter(y, x, box)[0] === box.height - 1 && offCenter(y, x, box)[1] === box.width - 1,
  ),
  "the centre of its box": around(5, 0, (y, x, box) => Math.max(...offCenter(y, x, box)) <= 1),
  "the middle row and column of its box": around(
    6,
    0,
    (y, x, box) => Math.min(...offCenter(y, x, box)) <= 1,
  ),
  "its holes": {
    bits: 4,
    draw: ({ index, color }, scene) =>
      holesIn(scene)
        [index].flat()
        .map((cell) => 16 * cell + color),
  },
  "its cells that touch only its own": around(5, 0, (y, x, object, scene) =>
    ALL.every((step) => owns(y + step[0], x + step[1], object, scene)),
  ),
  "the empty area that it touches": { bits: 5, draw: flood, work: 2000 },
  "the cells that touch it": halo(4, ALL),
  "the cells that touch it at a side": halo(5, BUNDLES.straight),
  "the cells that touch it at a corner": halo(5, BUNDLES.diagonally),
  "itself, {turn}": {
    bits: 4,
    draw: (object, scene, turn) => centered(object, scene, object, turnOf(turn)),
  },
  "itself, with its colour and its second colour swapped": {
    bits: 6,
    draw: ({ cells, color, accent }, { grid }) =>
      accent === NONE
        ? undefined
        : cells.map((cell) => 16 * cell + (grid.cells[cell] === color ? accent : color)),
  },
};
