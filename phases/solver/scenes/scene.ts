/** A grid seen as objects. It can be segmented in several ways, and each task has its own. */
import { type Box, boxAround, type Grid, makeGrid } from "../../arc/mod.ts";
import type { Row, Type } from "../language/term.ts";
import { COLORS, commonest, hashOf, NONE, named, rarest, remembered } from "../tools.ts";
import { SEGMENTATIONS } from "./segmentations.ts";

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
    const objects = named(SEGMENTATIONS, segmentation)
      .find(grid)
      .map((cells, index) => objectOf(grid, cells, index));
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
export function perObject<T>(
  compute: (object: GridObject, scene: Scene) => T,
): (scene: Scene) => T[] {
  return remembered((scene: Scene) => scene.objects.map((object) => compute(object, scene)));
}

/** A row of the language, from a function of an object and its arguments. NONE gives NONE. */
export function objectRow(
  type: Type | "same",
  bits: number,
  compute: (object: GridObject, scene: Scene, a: number, b: number) => number,
): Row<Scene> {
  function run(scene: Scene, a?: Int32Array, b = a): Int32Array {
    const values = new Int32Array(scene.objects.length);
    for (let i = 0; i < values.length; i++) {
      const first = a ? a[i] : 0;
      const second = b ? b[i] : 0;
      values[i] =
        first === NONE || second === NONE ? NONE : compute(scene.objects[i], scene, first, second);
    }
    return values;
  }
  const alone = remembered(run);
  return { type, bits, work: 60, run: (scene, a, b) => (a ? run(scene, a, b) : alone(scene)) };
}
