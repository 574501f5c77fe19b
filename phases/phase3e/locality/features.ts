/** Reads a user's representation: one vector for each grid. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { parse } from "node:path";
import { InputError, messageOf, parseJson, readText } from "../../run/mod.ts";
import { type NpyArray, parseNpy, parseNpz } from "./npy.ts";

const LIMIT_MIB = 512;

/** For each of `ids`, what the file holds under it. It may hold other ids too. */
type Reader = (file: string, ids: readonly string[]) => Promise<(Float64Array | undefined)[]>;

const readJsonLines: Reader = async (file, ids) => {
  const found = new Map<unknown, Float64Array>();
  const lines = readText(file, LIMIT_MIB).split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) {
    if (line.trim() === "") continue;
    const where = `${file}: record ${index + 1}`;
    // Python writes these words, which are not JSON. As null they are refused under their id.
    const record = parseJson(line.replace(/-?Infinity|NaN/g, "null"), where);
    const { id, vector } = (record ?? {}) as Record<string, unknown>;
    if (typeof id !== "string" || !Array.isArray(vector)) {
      throw new InputError(`${where}: expected {"id": "…", "vector": [numbers]}`);
    }
    if (found.has(id)) throw new InputError(`${where}: grid ${id} appears twice`);
    // A model that is given a batch of one grid returns [[numbers]].
    const entries = vector.length === 1 ? vector.flat() : vector;
    found.set(id, new Float64Array(entries.map((x) => (typeof x === "number" ? x : Number.NaN))));
  }
  return ids.map((id) => found.get(id));
};

const readTensors: Reader = async (file, ids) => {
  const { openSafetensors } = await import("../../../engine/mod.ts");
  try {
    const { tensors } = await openSafetensors(Bun.file(file));
    for (const [key, { shape }] of Object.entries(tensors)) {
      if (isVector(shape)) continue;
      throw new Error(`${key} has the shape [${shape}], expected a vector under each grid's id`);
    }
    return await Array.fromAsync(
      ids,
      async (id) => tensors[id] && new Float64Array(await tensors[id].data()),
    );
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
};

const SAME_GRIDS = "Give `grids` and `locality` the same --data and --register";

/** Sides of 1 do not count, since a model that is given one grid returns the shape [1, width]. */
const isVector = (shape: readonly number[]) => shape.filter((side) => side > 1).length <= 1;

/** A matrix with a row for each grid. */
function rowsOf({ shape, rows }: NpyArray, where: string, expected: number): Float64Array[] {
  const [count, ...sides] = shape;
  if (sides.length === 0 || !isVector(sides)) {
    const found = `its shape is (${shape.join(", ")})`;
    throw new InputError(`${where}: ${found}, expected (grids, features)`);
  }
  if (count === expected) return rows();
  const advice = sides.includes(expected) ? "Is it transposed?" : SAME_GRIDS;
  throw new InputError(
    `${where}: it has ${count} rows, but there are ${expected} grids. ${advice}`,
  );
}

/** One matrix, or else a vector under each grid's id. */
const readNpz: Reader = async (file, ids) => {
  const arrays = await parseNpz(readFileSync(file), file, LIMIT_MIB);
  if (ids.some((id) => arrays.has(id))) {
    return ids.map((id) => {
      const { shape = [], values } = arrays.get(id)?.() ?? {};
      if (isVector(shape)) return values?.();
      throw new InputError(`${file}: ${id} has the shape (${shape.join(", ")}), expected a vector`);
    });
  }
  const names = [...arrays.keys()];
  const [only] = arrays.values();
  if (names.length === 1) return rowsOf(only(), `${file}: ${names[0]}`, ids.length);
  throw new InputError(
    `${file}: it holds ${names.length} arrays (${names.slice(0, 4).join(", ")}), expected one matrix, or a vector under each grid's id`,
  );
};

const READERS: Record<string, Reader> = {
  ".npy": async (file, ids) => rowsOf(parseNpy(readFileSync(file), file), file, ids.length),
  ".npz": readNpz,
  ".jsonl": readJsonLines,
  ".ndjson": readJsonLines,
  ".safetensors": readTensors,
};

/** A finite vector for each of `ids`, in their order, all of one length. */
export async function readFeatures(file: string, ids: readonly string[]): Promise<Float64Array[]> {
  const refusal = (cause: string) => new InputError(`${file}: ${cause}`);
  const read = READERS[parse(file).ext.toLowerCase()];
  if (!read) throw refusal("expected a .npy, .npz, .jsonl or .safetensors file");
  if (!existsSync(file) || !statSync(file).isFile()) throw refusal("there is no such file");
  if (statSync(file).size > LIMIT_MIB * 1024 * 1024)
    throw refusal(`it is larger than the limit of ${LIMIT_MIB} MiB`);

  const found = await read(file, ids);
  const missing = ids.filter((_, i) => !found[i]);
  if (missing.length > 0) {
    const count = `${missing.length} of ${ids.length} are missing`;
    throw refusal(`there is no vector for grid ${missing[0]} (${count}). ${SAME_GRIDS}`);
  }
  const vectors = found as Float64Array[];
  // The median length, so that the odd one is named even if it comes first.
  const width = vectors.map(({ length }) => length).sort((a, b) => a - b)[ids.length >> 1];
  if (width === 0) throw refusal("its vectors are empty");
  for (const [row, vector] of vectors.entries()) {
    const which = `the vector of grid ${ids[row]} (row ${row} of the grids file, from 0)`;
    if (vector.length !== width)
      throw refusal(`${which} has ${vector.length} numbers, where others have ${width}`);
    const at = vector.findIndex((x) => !Number.isFinite(x));
    if (at >= 0) throw refusal(`entry ${at} of ${which} is not a finite number`);
  }
  return vectors;
}
