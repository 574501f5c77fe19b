/** Writes vectors in the formats that `locality --features` reads. */
import { zipSync } from "fflate";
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
  const kind = { f: "Float", i: "Int", u: "Uint", b: "Uint" }[type[1]];
  const isBig = size === 8 && kind !== "Float";
  for (const [i, x] of values.entries()) {
    view[`set${isBig ? "Big" : ""}${kind}${8 * size}`](
      size * i,
      isBig ? BigInt(x) : x,
      type[0] === "<",
    );
  }
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0v\0${header.padEnd(117)}\n`, "latin1"),
    Buffer.from(view.buffer),
  ]);
}

/** As `numpy.savez_compressed` writes it. */
export const npz = (arrays) =>
  zipSync(
    Object.fromEntries(Object.entries(arrays).map(([name, bytes]) => [`${name}.npy`, bytes])),
  );

export const jsonl = (ids, rows) => toJsonLines(ids.map((id, i) => ({ id, vector: rows[i] })));
export const safetensors = (ids, rows) =>
  encodeSafetensors(Object.fromEntries(ids.map((id, i) => [id, tensor(rows[i])])));
