/** Actions that find part of one object elsewhere, turned or enlarged, and draw the rest of it. */
import {
  cellAt,
  cellsWhere,
  type Grid,
  gridKey,
  makeGrid,
  SYMMETRIES,
  transform,
} from "../../arc/mod.ts";
import { distinct, inside, NONE, range, remembered } from "../tools.ts";
import { type GridObject, imageOf, type Scene } from "./scene.ts";
import { columnOf, paste, rowOf, type Stroke } from "./stroke.ts";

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
export function completeFragment(
  object: GridObject,
  scene: Scene,
  anyColor: boolean,
): Stroke | undefined {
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
export function completeCopies(model: GridObject, scene: Scene, key: number): Stroke | undefined {
  const { grid, objects, owners } = scene;
  if (
    model.accent === NONE ||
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
      const places = keys.map((each) => {
        const [y, x] = [top + rowOf(image, each), left + columnOf(image, each)];
        return inside(grid, y, x) ? y * grid.width + x : NONE;
      });
      if (!places.every((place) => free.has(place)) || agreement(grid, image, top, left) === NONE)
        continue;
      paste(stroke, grid, image, top, left);
      for (const place of places) free.delete(place);
    }
  }
  return stroke;
}
