/** Actions that look for a place: where a part of an object recurs, or where the whole of it fits. */
import { cellAt, cellsWhere, type Grid, makeGrid } from "../../../arc/mod.ts";
import { cellOf, cellsIn, columnOf, rowOf, SIDES } from "../../steps.ts";
import { count, distinct, least, NONE, remembered, sum, turnsOf } from "../../tools.ts";
import { type GridObject, imageOf, type Scene } from "../scene.ts";
import { type Action, action, type Draw, pasted, type Stroke } from "./strokes.ts";

/** In a scene with more objects than this, parts recur by chance. */
const MOST_OBJECTS = 40;
const LARGEST_MODEL = 120;

const imagesOf = remembered((_: GridObject) => new Map<number, Grid[]>());

/** An object's different turns and flips at a scale, the unturned one first. */
function poses(model: GridObject, scene: Scene, scale: number): Grid[] {
  return imagesOf(model).getOrInsertComputed(scale, () => {
    const image = imageOf(scene, model);
    const size = { height: scale * image.height, width: scale * image.width };
    return turnsOf(makeGrid(size, (y, x) => cellAt(image, (y / scale) | 0, (x / scale) | 0)));
  });
}

/** Where an image's corner lies if its cell `anchor` lies on a cell of the grid. */
const cornerOf = (grid: Grid, cell: number, image: Grid, anchor: number) =>
  [
    rowOf(grid, cell) - rowOf(image, anchor),
    columnOf(grid, cell) - columnOf(image, anchor),
  ] as const;

/** How many cells of a stroke the grid already shows, or NONE if it contradicts one. */
function agreement({ cells }: Grid, stroke: Stroke): number {
  const shown = stroke.filter((mark) => cells[mark >> 4]);
  return shown.every((mark) => cells[mark >> 4] === (mark & 15)) ? shown.length : NONE;
}

/** The places at which a model could hold a fragment, which stands for the model's colour `standIn`. */
function* completions(part: GridObject, model: GridObject, scene: Scene, standIn: number) {
  const [{ grid }, [first]] = [scene, part.cells];
  for (const scale of model.accent === NONE || part.cells.length < 4 ? [1] : [1, 2, 3]) {
    const area = scale * scale;
    const roomFor = (color: number) => area * model.counts[color === part.color ? standIn : color];
    if (model.cells.length * area <= part.cells.length || part.cells.length % area) continue;
    if (part.counts.some((cells, color) => cells > roomFor(color))) continue;
    // A fragment that is all of its colour in the model is the surest match.
    const bonus = (roomFor(part.color) === part.counts[part.color] ? 0.5 : 0) - scale / 100;
    for (const [turn, pose] of poses(model, scene, scale).entries()) {
      const image = {
        ...pose,
        cells: pose.cells.map((own) => (own === standIn ? part.color : own)),
      };
      for (const anchor of cellsWhere(image, (color) => color === grid.cells[first])) {
        const [top, left] = cornerOf(grid, first, image, anchor);
        const over = (i: number) => cellAt(image, rowOf(grid, i) - top, columnOf(grid, i) - left);
        if (!part.cells.every((cell) => over(cell) === grid.cells[cell])) continue;
        const stroke = pasted(grid, image, top, left);
        const agreed = agreement(grid, stroke);
        const score = agreed + bonus - (turn ? 0.2 : 0) + model.cells.length / 1e5;
        if (agreed !== NONE) yield { stroke, score };
      }
    }
  }
}

/** The larger object that holds this one and agrees best with what lies around it, placed on it. */
const whole = (bits: number, anyColor: boolean) => {
  const draw: Draw = (part, scene) => {
    if (scene.objects.length > MOST_OBJECTS || part.cells.length > LARGEST_MODEL) return undefined;
    const found = distinct(scene.objects, ({ pattern }) => pattern).flatMap((model) => {
      const { cells, shape, counts, color } = model;
      if (cells.length > LARGEST_MODEL || cells.length < 3 || shape === part.shape) return [];
      return [
        ...completions(part, model, scene, anyColor && !counts[part.color] ? color : part.color),
      ];
    });
    return least(found, ({ score }) => -score)?.stroke;
  };
  return action(bits, draw, anyColor ? 2e4 : 1e4);
};

/** Copies of an object at each other place where its cells of one colour recur in the same layout. */
const completeCopies: Draw = (model, scene, key) => {
  const [{ grid, objects, owners }, stroke] = [scene, [] as Stroke];
  if (model.accent === NONE || !key || !model.counts[key]) return undefined;
  if (objects.length > 4 * MOST_OBJECTS || model.cells.length > LARGEST_MODEL) return undefined;
  const free = new Set(cellsWhere(grid, (color, i) => color === key && owners[i] !== model.index));
  // Enlarged copies go first, or each would pass for several small ones.
  const scales = [3, 2, 1].filter((scale) => scale * scale * model.counts[key] <= free.size);
  for (const image of scales.flatMap((scale) => poses(model, scene, scale))) {
    const keys = cellsWhere(image, (color) => color === key);
    for (const cell of free) {
      const [top, left] = cornerOf(grid, cell, image, keys[0]);
      const placeOf = (i: number) => cellOf(grid, top + rowOf(image, i), left + columnOf(image, i));
      const copy = keys.every((each) => free.has(placeOf(each))) && pasted(grid, image, top, left);
      if (!copy || agreement(grid, copy) === NONE) continue;
      stroke.push(...copy);
      for (const each of keys) free.delete(placeOf(each));
    }
  }
  return stroke;
};

/** The corners at which all of an image's filled cells lie on one colour, and their offsets from it. */
function placesOn(grid: Grid, image: Grid, ground: number) {
  const offsets = cellsWhere(image, Boolean).map(
    (i) => rowOf(image, i) * grid.width + columnOf(image, i),
  );
  const room = { height: grid.height - image.height + 1, width: grid.width - image.width + 1 };
  return cellsIn(grid, { top: 0, left: 0, ...room })
    .filter((corner) => offsets.every((offset) => grid.cells[corner + offset] === ground))
    .map((corner) => ({ image, corner, offsets }));
}
const strokeAt = (grid: Grid, { image, corner }: { image: Grid; corner: number }) =>
  pasted(grid, image, rowOf(grid, corner), columnOf(grid, corner));

/** For each cell, how many of its sides touch a filled cell. */
const filledSides = remembered((grid: Grid) =>
  makeGrid(grid, (y, x) => count(SIDES, ([dy, dx]) => cellAt(grid, y + dy, x + dx))),
);

const snuggest = (bits: number, turns: number) => {
  const draw: Draw = (own, scene) => {
    const { grid, objects } = scene;
    if (own.cells.length < 2 || own.cells.length > 40 || objects.length > MOST_OBJECTS) return [];
    const sides = filledSides(grid).cells;
    const places = poses(own, scene, 1).flatMap((it, i) =>
      i < turns ? placesOn(grid, it, 0) : [],
    );
    const best = least(places, ({ corner, offsets }) => -sum(offsets, (i) => sides[corner + i]));
    return best && strokeAt(grid, best);
  };
  return action(bits, draw, 1e4 + 5e3 * turns);
};

const wherever: Draw = (own, scene, ground) => {
  if (own.cells.length < 3 || own.cells.length > 40) return undefined;
  const places = placesOn(scene.grid, poses(own, scene, 1)[0], ground);
  return places.length > 12 ? undefined : places.flatMap((place) => strokeAt(scene.grid, place));
};
const [inItsColors, inAnyColor] = [whole(5, false), whole(7, true)];
const recurring = action(4, completeCopies, 3000);

/** The actions, by the names that programs call them. */
export const FITTING: Record<string, Action> = {
  "a larger object of which it is a part, turned or enlarged to match it": inItsColors,
  "a larger object of which it is a part in any colour, turned or enlarged to match it": inAnyColor,
  "itself, turned or enlarged, wherever its cells that are {colour} recur": recurring,
  "itself, on the empty cells where it touches most filled ones": snuggest(7, 1),
  "itself, in any turn, on the empty cells where it touches most filled ones": snuggest(8, 8),
  "itself, wherever it lies wholly on {colour}": action(6, wherever, 2900),
};
