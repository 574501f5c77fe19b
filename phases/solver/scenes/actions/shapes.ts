/** Actions that draw on or around an object. */
import { type Box, cellAt, components, crop, SYMMETRIES } from "../../../arc/mod.ts";
import { BUNDLES, DIRECTIONS, inside, NONE, rowsFor, type Vector } from "../../tools.ts";
import { completeCopies, completeFragment } from "../copies.ts";
import { type GridObject, imageOf, type Scene, sceneOf } from "../scene.ts";
import { addCell, columnOf, rowOf, type Stroke } from "../stroke.ts";
import { type Action, centered, type Draw, middle, shifted } from "./moves.ts";

/** The cells of an object's box, widened by a margin, that pass a test. In the object's colour. */
const around =
  (
    margin: number,
    test: (y: number, x: number, object: GridObject, scene: Scene) => boolean,
  ): Draw =>
  (object, scene) => {
    const stroke: Stroke = [];
    for (let y = object.top - margin; y < object.top + object.height + margin; y++) {
      for (let x = object.left - margin; x < object.left + object.width + margin; x++) {
        if (test(y, x, object, scene)) addCell(stroke, scene.grid, y, x, object.color);
      }
    }
    return stroke;
  };

const owns = (y: number, x: number, { index }: GridObject, { grid, owners }: Scene) =>
  inside(grid, y, x) && owners[y * grid.width + x] === index;
const depthIn = (y: number, x: number, { top, left, height, width }: Box) =>
  Math.min(y - top, x - left, top + height - 1 - y, left + width - 1 - x);
const offCenter = (y: number, x: number, box: Box): Vector => [
  Math.abs(2 * y - middle(box)[0]),
  Math.abs(2 * x - middle(box)[1]),
];
const ALL = Object.values(DIRECTIONS);

const halo = (steps: Vector[]) =>
  around(
    1,
    (y, x, object, scene) =>
      !owns(y, x, object, scene) &&
      steps.some((step) => owns(y + step[0], x + step[1], object, scene)),
  );

const frame = (thickness: number) => around(thickness, (y, x, box) => depthIn(y, x, box) < 0);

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

const holes: Draw = (object, scene) => {
  if (object.height < 3 || object.width < 3) return undefined;
  const padded = crop(imageOf(scene, object, 1), {
    top: -1,
    left: -1,
    height: object.height + 2,
    width: object.width + 2,
  });
  const stroke: Stroke = [];
  for (const cell of components(padded, { background: 1 })
    .slice(1)
    .flatMap(({ cells }) => cells)) {
    addCell(
      stroke,
      scene.grid,
      object.top - 1 + rowOf(padded, cell),
      object.left - 1 + columnOf(padded, cell),
      object.color,
    );
  }
  return stroke;
};

/** Actions that need no direction and no other object. */
export const SHAPES: Record<string, Action> = {
  "its cells": { bits: 0, draw: (object, scene) => shifted(object, scene, 0, 0) },
  "its box": { bits: 3, draw: around(0, () => true) },
  "the inside of its box": { bits: 4, draw: around(0, (y, x, box) => depthIn(y, x, box) > 0) },
  "the rim of its box": { bits: 5, draw: around(0, (y, x, box) => depthIn(y, x, box) === 0) },
  "a frame around its box": { bits: 4, draw: frame(1) },
  "a second frame around its box": {
    bits: 6,
    draw: around(2, (y, x, box) => depthIn(y, x, box) < -1),
  },
  "the corners of its box": {
    bits: 6,
    draw: around(
      0,
      (y, x, box) =>
        offCenter(y, x, box)[0] === box.height - 1 && offCenter(y, x, box)[1] === box.width - 1,
    ),
  },
  "its centre": { bits: 5, draw: around(0, (y, x, box) => Math.max(...offCenter(y, x, box)) <= 1) },
  "a cross in its box": {
    bits: 6,
    draw: around(0, (y, x, box) => Math.min(...offCenter(y, x, box)) <= 1),
  },
  "its holes": { bits: 4, draw: holes },
  "its interior": {
    bits: 5,
    draw: around(0, (y, x, object, scene) =>
      ALL.every((step) => owns(y + step[0], x + step[1], object, scene)),
    ),
  },
  "a frame as thick as itself": {
    bits: 6,
    draw: (object, scene) => frame(Math.min(object.height, object.width))(object, scene),
  },
  "a frame half as thick as itself": {
    bits: 6,
    draw: (object, scene) => frame(Math.min(object.height, object.width) >> 1)(object, scene),
  },
  "the empty area that it touches": { bits: 5, draw: flood },
  "its halo": { bits: 4, draw: halo(ALL) },
  "its halo at the sides": { bits: 5, draw: halo(BUNDLES.straight) },
  "its halo at the corners": { bits: 5, draw: halo(BUNDLES.diagonally) },
  ...Object.fromEntries(
    SYMMETRIES.slice(1).map((turn) => [
      `itself after ${turn}`,
      { bits: 6, draw: (object, scene) => centered(object, scene, object, turn) } as Action,
    ]),
  ),
  "itself with its two colours swapped": {
    bits: 6,
    draw: ({ cells, color, accent }, { grid }) =>
      accent === NONE
        ? undefined
        : cells.map((cell) => 16 * cell + (grid.cells[cell] === color ? accent : color)),
  },
  "what it lacks of a larger object": {
    bits: 5,
    draw: (object, scene) => completeFragment(object, scene, false),
  },
  "what it lacks of a larger object, in any colours": {
    bits: 7,
    draw: (object, scene) => completeFragment(object, scene, true),
  },
  ...rowsFor({ rarest: "accent", commonest: "color" } as const, (name, key) => ({
    [`itself wherever its ${name} colour recurs`]: {
      bits: 6,
      draw: (object, scene) => completeCopies(object, scene, object[key]),
    },
  })),
};
