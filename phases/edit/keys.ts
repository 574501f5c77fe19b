/**
 * Ways to give each cell of a canvas a key. Most mask and colour families are a table from keys to
 * what happened to cells with that key in the conditioning pairs.
 */
import { components, type Grid } from "../arc/mod.ts";
import { total } from "../run/mod.ts";
import { byFrequency, cellsUnder, centre, perCell, resample } from "./cells.ts";
import type { Canvas } from "./problem.ts";

/** undefined where the key does not apply, such as an object's role on the background. */
export type Key = number | string | undefined;
/** One key per cell of the baseline, row by row. */
export type Keying = (canvas: Canvas) => Key[];

export function mappedInput({ input, baseline }: Canvas): Grid {
  return resample(input, baseline);
}

export const baselineColor: Keying = (canvas) => [...canvas.baseline.cells];

export const inputColor: Keying = (canvas) => [...mappedInput(canvas).cells];

export const colorPair: Keying = (canvas) =>
  inputColor(canvas).map((color, cell) => `${color},${canvas.baseline.cells[cell]}`);

/** For each direction and each period from 1 to 3, a cell's place in the cycle. */
export function periodic(
  directions: Record<string, (y: number, x: number) => number>,
): Record<string, Keying> {
  const keyings: Record<string, Keying> = {};
  for (const [name, position] of Object.entries(directions)) {
    for (const period of [1, 2, 3]) {
      keyings[`${name}_${period}`] = ({ baseline }) =>
        perCell(baseline, (y, x) => ((position(y, x) % period) + period) % period);
    }
  }
  return keyings;
}

/** An object described without its colour or exact place, so that roles carry between grids. */
type Role = { size: number; centroid: string; color: number; all: string };

function objectRoles(grid: Grid): (Role | undefined)[] {
  const { height, width } = grid;
  const objects = components(grid, { byColor: true });
  const sizes = [...new Set(objects.map(({ cells }) => cells.length))].sort((a, b) => b - a);
  const palette = byFrequency(grid.cells.filter((color) => color !== 0));
  const third = (places: number[], side: number) =>
    Math.floor(3 * centre(total(places) / places.length, side));

  const roles = perCell<Role | undefined>(grid, () => undefined);
  for (const object of objects) {
    const rows = object.cells.map((cell) => Math.floor(cell / width));
    const columns = object.cells.map((cell) => cell % width);
    const size = sizes.indexOf(object.cells.length);
    const centroid = `${third(rows, height)}${third(columns, width)}`;
    const color = palette.indexOf(object.color);
    const role = { size, centroid, color, all: `${size},${centroid},${color}` };
    for (const cell of object.cells) roles[cell] = role;
  }
  return roles;
}

/** The role of the input's or the baseline's object under each cell, by each aspect. */
export const OBJECT_ROLES: Record<string, Keying> = {};
for (const source of ["input", "baseline"] as const) {
  for (const aspect of ["size", "centroid", "color", "all"] as const) {
    OBJECT_ROLES[`${source}_${aspect}`] = (canvas) => {
      const roles = objectRoles(canvas[source]);
      return cellsUnder(canvas[source], canvas.baseline).map((cell) => roles[cell]?.[aspect]);
    };
  }
}

export function mapValues<T, U>(record: Record<string, T>, to: (value: T) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, to(value)]));
}
