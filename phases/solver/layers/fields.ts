/** Fields, from which the rows about cells are made. */
import type { Grid } from "../../arc/mod.ts";
import type { Row, Type, Values } from "../language/term.ts";
import { NONE } from "../tools.ts";

/** A number for each cell of a grid, in row-major order. */
export type Field = (grid: Grid) => Values;

const rowsOf = (type: Type) => (bits: number, run: Row<Grid>["run"]) => ({
  type,
  bits,
  run,
  work: 20,
});

/** A row of each type, from its cost and its field. */
export const [colour, colours, number] = [rowsOf("colour"), rowsOf("colours"), rowsOf("number")];
export const [rank, fact] = [rowsOf("rank"), rowsOf("fact")];
export const label = (bits: number, run: Field, show: (value: number) => string): Row<Grid> => ({
  ...rowsOf("label")(bits, run),
  show: (value) => (value === NONE ? "none" : show(value)),
});

/** A field from a function of a cell. `prepare` does what is needed once for the grid. */
export function field(
  prepare: (grid: Grid) => (y: number, x: number, cell: number) => number,
): Field {
  return (grid) => {
    const [at, values] = [prepare(grid), new Int32Array(grid.cells.length)];
    for (let y = 0, cell = 0; y < grid.height; y++)
      for (let x = 0; x < grid.width; x++, cell++) values[cell] = at(y, x, cell);
    return values;
  };
}

export const byPlace = (read: (y: number, x: number, grid: Grid) => number): Field =>
  field((grid) => (y, x) => read(y, x, grid));

/** Takes in one more value. `own` is the cell's colour. */
type Step = (soFar: number, value: number, own: number) => number;

/** Folds several fields into one, cell by cell. */
export function fold(fields: Field[], start: number, add: Step): Field {
  return (grid) => {
    const result = new Int32Array(grid.cells.length).fill(start);
    for (const values of fields.map((each) => each(grid)))
      for (let i = 0; i < result.length; i++) result[i] = add(result[i], values[i], grid.cells[i]);
    return result;
  };
}
