/** NumPy's files. A `.npy` is a short header as Python text and then the values; a `.npz` is a zip of them. */
import { InputError, messageOf } from "../../run/mod.ts";

export interface NpyArray {
  readonly shape: readonly number[];
  /** In the file's order. */
  values(): Float64Array;
  /** Of an array in which, after the first side, at most one is longer than 1. */
  rows(): Float64Array[];
}

const MAGIC = "\x93NUMPY";

/** By NumPy's code for a type, whose digit is its size in bytes. */
const GETTERS = {
  f2: "getFloat16",
  f4: "getFloat32",
  f8: "getFloat64",
  i1: "getInt8",
  i2: "getInt16",
  i4: "getInt32",
  i8: "getBigInt64",
  u1: "getUint8",
  u2: "getUint16",
  u4: "getUint32",
  u8: "getBigUint64",
  b1: "getUint8",
} as const;

export function parseNpy(bytes: Buffer, where: string): NpyArray {
  const refusal = (cause: string) => new InputError(`${where}: ${cause}`);
  const hasAt = (at: number, text: string) =>
    bytes.toString("latin1", at, at + text.length) === text;
  if (hasAt(0, "PK\x03\x04")) throw refusal("it is a zip, as numpy.savez writes. Name it .npz");
  if (bytes.length < 12 || !hasAt(0, MAGIC)) {
    throw refusal("it is not a .npy file, as numpy.save writes");
  }
  // Version 1 gives the header's length in two bytes, and later ones in four.
  const start = bytes[6] === 1 ? 10 + bytes.readUInt16LE(8) : 12 + bytes.readUInt32LE(8);
  const header = bytes.toString("latin1", 10, Math.min(start, 1000));
  const [, order, type = "records"] = /'descr':\s*'(.)(\w+)'/.exec(header) ?? [];
  const shape = /'shape':\s*\(([^)]*)/.exec(header)?.[1].match(/\d+/g)?.map(Number) ?? [];
  if (!Object.hasOwn(GETTERS, type)) {
    const advice =
      type === "O" ? "Its rows may differ in length" : 'Save it with .astype("float32")';
    throw refusal(`its type is ${type}, expected floats, integers or booleans. ${advice}`);
  }
  const [size, count] = [Number(type[1]), shape.reduce((a, b) => a * b, 1)];
  if (hasAt(start + size * count, MAGIC)) {
    throw refusal(
      "it holds several arrays, as when numpy.save is called again on one open file. Save numpy.stack of them once",
    );
  }
  if (start + size * count !== bytes.length) throw refusal("its size does not fit its shape");

  const view = new DataView(bytes.buffer, bytes.byteOffset + start);
  const get = view[GETTERS[type as keyof typeof GETTERS]].bind(view);
  const take = (length: number, first: number, step: number) =>
    new Float64Array(length).map((_, i) => Number(get(size * (first + i * step), order === "<")));
  const [rows, columns] = [shape[0], count / shape[0]];
  const [down, across] = /'fortran_order':\s*True/.test(header) ? [1, rows] : [columns, 1];
  return {
    shape,
    values: () => take(count, 0, 1),
    rows: () => Array.from({ length: rows }, (_, row) => take(columns, row * down, across)),
  };
}

/** Each array by its name. One is parsed when its function is called. */
export async function parseNpz(bytes: Buffer, file: string, limitMiB: number) {
  const { unzipSync } = await import("fflate");
  let unpacked = 0;
  function filter({ originalSize }: { originalSize: number }): boolean {
    unpacked += originalSize;
    if (unpacked <= limitMiB * 1024 * 1024) return true;
    throw new Error(`unpacked, it is larger than the limit of ${limitMiB} MiB`);
  }
  try {
    return new Map(
      Object.entries(unzipSync(bytes, { filter })).map(([entry, content]) => {
        const name = entry.replace(/\.npy$/, "");
        return [name, () => parseNpy(Buffer.from(content), `${file}: ${name}`)];
      }),
    );
  } catch (error) {
    throw new InputError(`${file}: it cannot be read as numpy.savez writes: ${messageOf(error)}`);
  }
}
