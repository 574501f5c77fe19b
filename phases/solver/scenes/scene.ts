/** A grid seen as objects. It can be segmented in several ways, and each task has its own. */
import { type Box, boxAround, type Grid, makeGrid } from "../../arc/mod.ts";
import type { Row, Type } from "../language/term.ts";
import { columnOf, rowOf } from "../steps.ts";
import { colorsOf, commonest, hashOf, NONE, named, rarest, remembered } from "../tools.ts";
import { SEGMENTATIONS } from "./segmentations.ts";

/** An object. Its place and size are those of its box. */
export interface GridObject extends Box {
  readonly index: number;
  /** In increasing order. */
  readonly cells: readonly number[];
  /** How many of its cells have each colour: [10]. */
  readonly counts: readonly number[];
  /** Its commonest colour but 0, and its rarest other one, or NONE. */
  readonly color: number;
  readonly accent: number;
  /** Hashes, wherever it lies: of its shape, and of its shape and colours. */
  readonly shape: number;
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
  const [counts, colors] = [colorsOf(grid, cells), cells.map((cell) => grid.cells[cell])];
  const color = commonest(counts);
  const accent = rarest(counts.with(color, 0)) || NONE;
  const places = cells.map((cell) => 32 * (rowOf(grid, cell) - top) + columnOf(grid, cell) - left);
  const shape = hashOf(color ? places.filter((_, i) => colors[i]) : places) >>> 2;
  const pattern = hashOf(colors, shape) >>> 2;
  return { top, left, height, width, index, cells, counts, color, accent, shape, pattern };
}

const scenesOf = remembered((_: Grid) => new Map<string, Scene>());

/** The grid's objects under a segmentation. */
export function sceneOf(grid: Grid, segmentation: string): Scene {
  return scenesOf(grid).getOrInsertComputed(segmentation, () => {
    const { find } = named(SEGMENTATIONS, segmentation);
    const objects = find(grid).map((cells, index) => objectOf(grid, cells, index));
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

/** A function of an object, and of its values for up to two arguments. */
export type OfObject<T> = (object: GridObject, scene: Scene, a: number, b: number) => T;

/** Something known of each object of a scene, worked out once for the scene. */
export function perObject<T>(compute: (object: GridObject, scene: Scene) => T) {
  const all = remembered((scene: Scene) => scene.objects.map((object) => compute(object, scene)));
  return ({ index }: GridObject, scene: Scene): T => all(scene)[index];
}

/** A row of the language. An argument that is NONE gives NONE. */
export function objectRow(type: Type, bits: number, compute: OfObject<number>, work = 60) {
  function run(scene: Scene, first?: Int32Array, second = first): Int32Array {
    const values = new Int32Array(scene.objects.length);
    for (let i = 0; i < values.length; i++) {
      const a = first ? first[i] : 0;
      const b = second ? second[i] : 0;
      values[i] = a === NONE || b === NONE ? NONE : compute(scene.objects[i], scene, a, b);
    }
    return values;
  }
  const alone = remembered(run);
  const row: Row<Scene> = { type, bits, work, run: (it, a, b) => (a ? run(it, a, b) : alone(it)) };
  return row;
}
