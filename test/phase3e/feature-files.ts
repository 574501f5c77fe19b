/** Writes vectors in the formats that `locality --features` reads. */
import { encodeSafetensors, tensor } from "../../engine/mod.ts";
import { toJsonLines } from "../../phases/run/mod.ts";

/** As `numpy.save` writes it. */
export function npy(
  rows,
  { type = "<f4", fortran = false, shape = [rows.length, rows[0].length] } = {},
) {
  const header = `{'descr': '${type}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape.join(", ")},), }`;
  const values = (fortran ? rows[0].map((_, i) => rows.map((row) => row[i])) : rows).flat();
  const size = Number(type[2]);
  const view = new DataView(new ArrayBuffer(size * values.length));
  for (const [i, x] of values.entries()) view[`setFloat${8 * size}`](size * i, x, type[0] === "<");
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0v\0${header.padEnd(117)}\n`, "latin1"),
    Buffer.from(view.buffer),
  ]);
}

export const jsonl = (ids, rows) => toJsonLines(ids.map((id, i) => ({ id, vector: rows[i] })));
export const safetensors = (ids, rows) =>
  encodeSafetensors(Object.fromEntries(ids.map((id, i) => [id, tensor(rows[i])])));
