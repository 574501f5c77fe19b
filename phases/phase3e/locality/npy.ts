/** A matrix of floats in NumPy's `.npy` format: a short header as Python text, then the values. */
import { InputError } from "../../run/mod.ts";

const READERS = { f2: "getFloat16", f4: "getFloat32", f8: "getFloat64" } as const;

export const SAME_GRIDS = "Give `grids` and `locality` the same --data and --register";

/** Sides of 1 do not count, since a model that is given one grid returns the shape [1, width]. */
export const isVector = (shape: readonly number[]) => shape.filter((side) => side > 1).length <= 1;

/** The rows of the matrix. `file` opens every message. */
export function parseNpy(bytes: Buffer, file: string, expectedRows: number): Float64Array[] {
  const refusal = (cause: string) => new InputError(`${file}: ${cause}`);
  if (bytes.length < 12 || bytes.toString("latin1", 0, 6) !== "\x93NUMPY") {
    throw refusal("it is not a .npy file, as numpy.save writes");
  }
  // Version 1 gives the header's length in two bytes, and later ones in four.
  const start = bytes[6] === 1 ? 10 + bytes.readUInt16LE(8) : 12 + bytes.readUInt32LE(8);
  const header = bytes.toString("latin1", 10, Math.min(start, 1000));
  const [, order, type = "records"] = /'descr':\s*'(.)(\w+)'/.exec(header) ?? [];
  const shape = /'shape':\s*\(([^)]*)/.exec(header)?.[1].match(/\d+/g)?.map(Number) ?? [];
  if (!Object.hasOwn(READERS, type)) {
    const advice =
      type === "O" ? "Its rows may differ in length" : 'Save it with .astype("float32")';
    throw refusal(`its type is ${type}, expected float16, float32 or float64. ${advice}`);
  }
  const [rows, ...sides] = shape;
  if (sides.length === 0 || !isVector(sides))
    throw refusal(`its shape is (${shape.join(", ")}), expected (grids, features)`);
  const columns = sides.reduce((a, b) => a * b);
  if (rows !== expectedRows) {
    const advice = columns === expectedRows ? "Is it transposed?" : SAME_GRIDS;
    throw refusal(`it has ${rows} rows, but there are ${expectedRows} grids. ${advice}`);
  }
  const size = Number(type[1]);
  if (start + size * rows * columns !== bytes.length)
    throw refusal("its size does not fit its shape");

  const view = new DataView(bytes.buffer, bytes.byteOffset + start);
  const read = view[READERS[type as keyof typeof READERS]].bind(view);
  const [down, across] = /'fortran_order':\s*True/.test(header) ? [1, rows] : [columns, 1];
  return Array.from({ length: rows }, (_, row) =>
    new Float64Array(columns).map((_, i) => read(size * (row * down + i * across), order === "<")),
  );
}
