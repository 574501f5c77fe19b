/** Actions that look for a place: where a part of an object recurs, or where the whole of it fits. */
import {
  cellAt,
  cellsWhere,
  type Grid,
  gridKey,
  makeGrid,
  SYMMETRIES,
  transform,
} from "../../../arc/mod.ts";
import { BUNDLES, distinct, inside, NONE, range, remembered } from "../../tools.ts";
import { type GridObject, imageOf, type Scene } from "../scene.ts";
import { columnOf, paste, rowOf, type Stroke } from "../stroke.ts";
import type { Action, Draw } from "./moves.ts";

/** In a scene with more objects than this, parts recur by chance. */
const MOST_OBJECTS = 40;
const LARGEST_MODEL = 120;

const enlarged = (image: Grid, scale: number): Grid =>
  makeGrid({ height: scale * image.height, width: scale * image.width }, (y, x) =>
    cellAt(image, Math.floor(y / scale), Math.floor(x / scale)),
  );

const imagesOf = remembered((_: GridObject) => new Map<number, Grid[]>());

/** An object's different turns and flips at a scale, the unturned one first. */
function poses(model: GridObject, scene: Scene, scale: number): Grid[] {
  return imagesOf(model).getOrInsertComputed(scale, () => {
    const image = enlarged(imageOf(scene, model), scale);
    return distinct(
      SYMMETRIES.map((turn) => transform(image, turn)),
      gridKey,
    );
  });
}

/** How many filled cells of a placed image the grid already shows, or NONE if it contradicts one. */
function agreement(grid: Grid, image: Grid, top: number, left: number): number {
  let count = 0;
  for (let cell = 0; cell < image.cells.length; cell++) {
    const shown =
      image.cells[cell] && cellAt(grid, top + rowOf(image, cell), left + columnOf(image, cell));
    if (shown && shown !== image.cells[cell]) return NONE;
    if (shown) count++;
  }
  return count;
}

/**
 * The larger object that holds this one and agrees best with what lies around it, placed on it. With
 * `anyColor`, the fragment may stand for one colour of the larger object without having it.
 */
function completeFragment(object: GridObject, scene: Scene, anyColor: boolean): Stroke | undefined {
  const { grid, objects } = scene;
  if (objects.length > MOST_OBJECTS || object.cells.length > LARGEST_MODEL) return undefined;
  const [first] = object.cells;
  let best = { score: 0, stroke: undefined as Stroke | undefined };
  for (const model of distinct(objects, ({ pattern }) => pattern)) {
    if (
      model.cells.length > LARGEST_MODEL ||
      model.cells.length < 3 ||
      model.shape === object.shape
    )
      continue;
    const standIn = anyColor && !model.counts[object.color] ? model.color : object.color;
    for (const scale of model.accent === NONE || object.cells.length < 4 ? [1] : [1, 2, 3]) {
      const area = scale * scale;
      if (
        model.cells.length * area <= object.cells.length ||
        (scale > 1 && object.cells.length % area)
      )
        continue;
      if (
        object.counts.some(
          (count, color) => count > area * model.counts[color === object.color ? standIn : color],
        )
      )
        continue;
      for (const [turn, pose] of poses(model, scene, scale).entries()) {
        const image =
          standIn === object.color
            ? pose
            : {
                ...pose,
                cells: pose.cells.map((color) => (color === standIn ? object.color : color)),
              };
        for (const anchor of cellsWhere(image, (color) => color === grid.cells[first])) {
          const [top, left] = [
            rowOf(grid, first) - rowOf(image, anchor),
            columnOf(grid, first) - columnOf(image, anchor),
          ];
          if (
            !object.cells.every(
              (cell) =>
                cellAt(image, rowOf(grid, cell) - top, columnOf(grid, cell) - left) ===
                grid.cells[cell],
            )
          )
            continue;
          // A fragment that is all of its colour in the model is the surest match.
          const isWhole = area * model.counts[standIn] === object.counts[object.color];
          const agreed = agreement(grid, image, top, left);
          const score =
            agreed +
            (isWhole ? 0.5 : 0) -
            (turn ? 0.2 : 0) -
            scale / 100 +
            model.cells.length / 1e5;
          if (agreed !== NONE && score > best.score)
            best = { score, stroke: paste([], grid, image, top, left) };
        }
      }
    }
  }
  return best.stroke;
}

/** Copies of an object at each other place where its cells of one colour recur in the same layout. */
function completeCopies(model: GridObject, scene: Scene, key: number): Stroke | undefined {
  const { grid, objects, owners } = scene;
  if (
    model.accent === NONE ||
    !key ||
    !model.counts[key] ||
    objects.length > 4 * MOST_OBJECTS ||
    model.cells.length > LARGEST_MODEL
  )
    return undefined;
  const stroke: Stroke = [];
  const free = new Set(
    range(grid.cells.length).filter(
      (cell) => grid.cells[cell] === key && owners[cell] !== model.index,
    ),
  );
  // Enlarged copies go first, or each would pass for several small ones.
  const scales = [3, 2, 1].filter((scale) => scale * scale * model.counts[key] <= free.size);
  for (const image of scales.flatMap((scale) => poses(model, scene, scale))) {
    const keys = cellsWhere(image, (color) => color === key);
    for (const cell of free) {
      const [top, left] = [
        rowOf(grid, cell) - rowOf(image, keys[0]),
        columnOf(grid, cell) - columnOf(image, keys[0]),
      ];
      const placeOf = (each: number) => {
        const y = top + rowOf(image, each);
        const x = left + columnOf(image, each);
        return inside(grid, y, x) ? y * grid.width + x : NONE;
      };
      // Nearly every place fails at once. Listing all its cells first would make heaps of garbage.
      if (
        !keys.every((each) => free.has(placeOf(each))) ||
        agreement(grid, image, top, left) === NONE
      )
        continue;
      paste(stroke, grid, image, top, left);
      for (const each of keys) free.delete(placeOf(each));
    }
  }
  return stroke;
}

/** Calls `visit` for each place at which all of an image's filled cells lie on one colour. */
function eachPlace(
  grid: Grid,
  image: Grid,
  ground: number,
  visit: (top: number, left: number, offsets: number[]) => void,
): void {
  const offsets = cellsWhere(image, Boolean).map(
    (cell) => rowOf(image, cell) * grid.width + columnOf(image, cell),
  );
  for (let top = 0; top + image.height <= grid.height; top++) {
    for (let left = 0; left + image.width <= grid.width; left++) {
      const corner = top * grid.width + left;
      let i = 0;
      while (i < offsets.length && grid.cells[corner + offsets[i]] === ground) i++;
      if (i === offsets.length) visit(top, left, offsets);
    }
  }
}

const isPiece = ({ cells }: GridObject, { objects }: Scene) =>
  cells.length > 1 && cells.length <= 40 && objects.length <= MOST_OBJECTS;

/** For each cell, how many of its sides touch a filled cell. */
const filledSides = remembered(
  (grid: Grid) =>
    makeGrid(
      grid,
      (y, x) => BUNDLES.straight.filter(([dy, dx]) => cellAt(grid, y + dy, x + dx)).length,
    ).cells,
);

const snuggest =
  (turns: boolean): Draw =>
  (object, scene) => {
    if (!isPiece(object, scene)) return undefined;
    const { grid } = scene;
    const sides = filledSides(grid);
    let best = { contact: 0, stroke: undefined as Stroke | undefined };
    for (const image of poses(object, scene, 1).slice(0, turns ? 8 : 1)) {
      eachPlace(grid, image, 0, (top, left, offsets) => {
        let contact = 0;
        for (const offset of offsets) contact += sides[top * grid.width + left + offset];
        if (contact > best.contact) best = { contact, stroke: paste([], grid, image, top, left) };
      });
    }
    return best.stroke;
  };

const wherever: Draw = (object, scene, ground) => {
  if (object.cells.length < 3 || object.cells.length > 40) return undefined;
  const [image] = poses(object, scene, 1);
  const places: [number, number][] = [];
  eachPlace(scene.grid, image, ground, (top, left) => places.push([top, left]));
  return places.length > 12
    ? undefined
    : places.flatMap((place) => paste([], scene.grid, image, ...place));
};

const searching = (bits: number, work: number, draw: Draw): Action => ({ bits, work, draw });

/** The actions, by the names that programs call them. */
export const FITTING: Record<string, Action> = {
  "a larger object of which it is a part, turned or enlarged to match it": searching(
    5,
    1e4,
    (object, scene) => completeFragment(object, scene, false),
  ),
  "a larger object of which it is a part in any colour, turned or enlarged to match it": searching(
    7,
    2e4,
    (object, scene) => completeFragment(object, scene, true),
  ),
  "itself, turned or enlarged, wherever its cells that are {colour} recur": searching(
    4,
    3000,
    completeCopies,
  ),
  "itself, on the empty cells where it touches most filled ones": searching(
    7,
    8000,
    snuggest(false),
  ),
  "itself, in any turn, on the empty cells where it touches most filled ones": searching(
    8,
    3e4,
    snuggest(true),
  ),
  "itself, wherever it lies wholly on {colour}": searching(6, 2000, wherever),
};
