/** A grid seen as objects. It can be segmented in several ways, and each task has its own. */
import {
  type Box,
  boxAround,
  cellsWhere,
  components,
  type Grid,
  makeGrid,
  palette,
} from "../../arc/mod.ts";
import { panelBoxes } from "../pictures/parts.ts";
import { pictureOf } from "../pictures/picture.ts";
import { COLORS, commonest, hashOf, NONE, named, range, rarest, remembered } from "../tools.ts";

/** An object. Its place and size are those of its box. */
export interface GridObject extends Box {
  readonly index: number;
  /** Row-major indices into the grid, in increasing order. */
  readonly cells: readonly number[];
  /** How many of its cells have each colour: [10]. */
  readonly counts: readonly number[];
  /** Its commonest colour but 0. */
  readonly color: number;
  /** Its rarest other colour but 0, or NONE. */
  readonly accent: number;
  /** A hash of its shape, wherever it lies. */
  readonly shape: number;
  /** A hash of its shape and colours. */
  readonly pattern: number;
}

/** A grid's objects under one segmentation. */
export interface Scene {
  readonly grid: Grid;
  readonly objects: readonly GridObject[];
  /** For each cell, the index of its object, or NONE. */
  readonly owners: Int16Array;
}

const connected = (options: Parameters<typeof components>[1]) => (grid: Grid) =>
  components(grid, options).map(({ cells }) => cells.toSorted((a, b) => a - b));

/** The cells of a box that lies within a grid. */
export function cellsIn(grid: Grid, { top, left, height, width }: Box): number[] {
  const cells: number[] = [];
  for (let y = top; y < top + height; y++) {
    for (let x = left; x < left + width; x++) cells.push(y * grid.width + x);
  }
  return cells;
}

/** Ways to group a grid's cells into objects. Colour 0 is the background. */
export const SEGMENTATIONS: Record<string, (grid: Grid) => number[][]> = {
  patch: connected({ byColor: true, diagonal: true }),
  clump: connected({ diagonal: true }),
  "side-joined patch": connected({ byColor: true }),
  "side-joined clump": connected({}),
  region: connected({ byColor: true, background: NONE }),
  colour: (grid) =>
    palette(grid)
      .filter(Boolean)
      .map((color) => cellsWhere(grid, (own) => own === color)),
  cell: (grid) => cellsWhere(grid, Boolean).map((cell) => [cell]),
  panel: (grid) => (panelBoxes(pictureOf(grid)) ?? []).map((box) => cellsIn(grid, box)),
};

function objectOf(grid: Grid, cells: number[], index: number): GridObject {
  const { top, left, height, width } = boxAround(cells, grid);
  const counts = COLORS.map(() => 0);
  for (const cell of cells) counts[grid.cells[cell]]++;
  const color = commonest(counts);
  const accent = rarest(counts.with(color, 0)) || NONE;
  const places = cells.map(
    (cell) => 32 * (Math.floor(cell / grid.width) - top) + (cell % grid.width) - left,
  );
  const shape = hashOf(color ? places.filter((_, i) => grid.cells[cells[i]]) : places) >>> 2;
  const pattern =
    hashOf(
      cells.map((cell) => grid.cells[cell]),
      shape,
    ) >>> 2;
  return { top, left, height, width, index, cells, counts, color, accent, shape, pattern };
}

const scenesOf = remembered((_: Grid) => new Map<string, Scene>());

/** The grid's objects under a segmentation. */
export function sceneOf(grid: Grid, segmentation: string): Scene {
  return scenesOf(grid).getOrInsertComputed(segmentation, () => {
    const objects = named(
      SEGMENTATIONS,
      segmentation,
    )(grid).map((cells, index) => objectOf(grid, cells, index));
    const owners = new Int16Array(grid.cells.length).fill(NONE);
    for (const { cells, index } of objects) for (const cell of cells) owners[cell] = index;
    return { grid, objects, owners };
  });
}

/** An object alone in its box. Its cells are `ink`, or keep their colours. */
export function imageOf({ grid, owners }: Scene, object: GridObject, ink?: number): Grid {
  return makeGrid(object, (y, x) => {
    const cell = (object.top + y) * grid.width + object.left + x;
    return owners[cell] === object.index ? (ink ?? grid.cells[cell]) : 0;
  });
}

/** Something known of each object of a scene, worked out once for the scene. */
export type PerObject<T> = (scene: Scene) => readonly T[];

/** Makes a `PerObject` from a function of one object. */
export function perObject<T>(compute: (object: GridObject, scene: Scene) => T): PerObject<T> {
  return remembered((scene: Scene) =>
    range(scene.objects.length).map((i) => compute(scene.objects[i], scene)),
  );
}
