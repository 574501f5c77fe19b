/** Scenes as grids of columns, and the record of how the sampler came by each column. */

import { InputError, total } from "../run/mod.ts";
import { type Column, compareRows, type Origin, type Row, WINDOW } from "./tokens.ts";

/** Columns along x and along y. */
export type SceneSize = readonly [x: number, y: number];

/** 100 m a side. The protocol's largest scenes have 60 columns. */
export const MAX_SIDE = 500;

export function checkSceneSize(size: SceneSize): void {
  if (size.every((side) => Number.isInteger(side) && side >= 1 && side <= MAX_SIDE)) return;
  throw new InputError(
    `the scene has ${size.join(" by ")} columns; a side may have 1 to ${MAX_SIDE}`,
  );
}

/** Occupied voxels on a grid of columns, whose low corner is (0, 0). */
export interface Scene {
  size: SceneSize;
  /** The rows of each column, z ascending. x is the outer index: see `columnIndex`. */
  columns: Row[][];
}

/** How one column was committed. */
export interface Step {
  /** The origin of the call that drew it. A sidecar does not give an empty column's: null. */
  origin: Origin | null;
  bootstrap: boolean;
  retried: boolean;
}

/** A scene with one step for each column, in the same order. */
export interface Rollout extends Scene {
  steps: Step[];
}

/** Where a column is in a scene's `columns` and `steps`. */
export const columnIndex = (size: SceneSize, column: Column | Row): number =>
  column[0] * size[1] + column[1];

/** The inverse of `columnIndex`. */
export const columnAt = (size: SceneSize, index: number): Column => [
  Math.floor(index / size[1]),
  index % size[1],
];

/** The rows may come in any order, and must lie in the scene. */
export function sceneFromRows(size: SceneSize, rows: readonly Row[]): Scene {
  const columns = Array.from({ length: size[0] * size[1] }, (): Row[] => []);
  for (const row of rows.toSorted(compareRows)) columns[columnIndex(size, row)].push(row);
  return { size, columns };
}

/** The rows of the window at `origin`, in order; with `before`, only the columns that precede it. */
export function windowRows(scene: Scene, origin: Origin, before?: Column): Row[] {
  const { size, columns } = scene;
  const end = before ? columnIndex(size, before) : columns.length;
  const xEnd = Math.min(origin[0] + WINDOW, size[0]);
  const yEnd = Math.min(origin[1] + WINDOW, size[1]);
  const rows: Row[] = [];
  for (let x = Math.max(origin[0], 0); x < xEnd; x++) {
    for (let y = Math.max(origin[1], 0); y < yEnd; y++) {
      const index = x * size[1] + y;
      if (index >= end) return rows;
      for (const row of columns[index]) rows.push(row);
    }
  }
  return rows;
}

/** The largest origin that the sampler uses on each axis; the smallest is 0. */
export const lastOrigin = (size: SceneSize): Origin => [
  Math.max(0, size[0] - WINDOW),
  Math.max(0, size[1] - WINDOW),
];

/** The length of the scene's fullest window as a prompt: BOS, and two tokens a row. */
export function windowTokens({ size, columns }: Scene): number {
  const [lastX, lastY] = lastOrigin(size);
  let most = 0;
  for (let y = 0; y <= lastY; y++) {
    const slices = Array.from({ length: size[0] }, (_, x) => {
      const start = columnIndex(size, [x, y]);
      return total(columns.slice(start, start + Math.min(WINDOW, size[1])).map((c) => c.length));
    });
    for (let x = 0; x <= lastX; x++) most = Math.max(most, total(slices.slice(x, x + WINDOW)));
  }
  return 1 + 2 * most;
}
