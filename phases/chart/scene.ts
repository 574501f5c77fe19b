/** Scenes as grids of columns, and the record of how the sampler came by each column. */

import { InputError } from "../run/errors.ts";
import { type Column, compareRows, type Origin, type Row, WINDOW } from "./tokens.ts";

/** Columns along x and along y. */
export type SceneSize = readonly [x: number, y: number];

/** 100 m a side. The protocol's largest scenes have 60 columns. */
export const MAX_SIDE = 500;

export function checkSceneSize(size: SceneSize): void {
  if (size.every((side) => side >= 1 && side <= MAX_SIDE)) return;
  throw new InputError(
    `the scene has ${size.join(" by ")} columns; a side may have 1 to ${MAX_SIDE}`,
  );
}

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

export const columnIndex = (size: SceneSize, column: Column | Row): number =>
  column[0] * size[1] + column[1];

export const columnAt = (size: SceneSize, index: number): Column => [
  Math.floor(index / size[1]),
  index % size[1],
];

/** Rows may come in any order, and must lie in the scene, whose low corner is (0, 0). */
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

/** The most rows that any one window holds. */
export function fullestWindow({ size, columns }: Scene): number {
  const [lastX, lastY] = lastOrigin(size);
  let most = 0;
  for (let low = 0; low <= lastY; low++) {
    const slices = Array.from({ length: size[0] }, (_, x) =>
      columns
        .slice(x * size[1] + low, x * size[1] + Math.min(low + WINDOW, size[1]))
        .reduce((sum, rows) => sum + rows.length, 0),
    );
    for (let x = 0; x <= lastX; x++)
      most = Math.max(
        most,
        slices.slice(x, x + WINDOW).reduce((a, b) => a + b),
      );
  }
  return most;
}

/** The fullest window as a prompt: BOS, and two tokens a row. */
export const windowTokens = (scene: Scene): number => 1 + 2 * fullestWindow(scene);

/** How far a column lies from the first window, in columns along x plus columns along y. */
export const distanceFromFirstWindow = ([x, y]: Column): number =>
  Math.max(0, x - (WINDOW - 1)) + Math.max(0, y - (WINDOW - 1));
