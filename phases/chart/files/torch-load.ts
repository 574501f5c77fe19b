/** `torch.save` archives. The pickle is read at once; a tensor's numbers only when asked for. */

import { z } from "zod";
import { InputError } from "../../run/errors.ts";
import { Inert, PERSISTENT_ID, unpickle } from "./pickle.ts";
import { type Entry, Zip } from "./zip.ts";

/** A real checkpoint's pickle, without its tensors, is under a megabyte. */
export const MAX_PICKLE_BYTES = 32 << 20;
const MAX_ELEMENTS = 1 << 28;

interface StorageType {
  bytes: number;
  view(buffer: ArrayBuffer): ArrayLike<number>;
}

const viewAs = (type: {
  new (buffer: ArrayBuffer): ArrayLike<number>;
  BYTES_PER_ELEMENT: number;
}) => ({
  bytes: type.BYTES_PER_ELEMENT,
  view: (buffer: ArrayBuffer) => new type(buffer),
});

/** A bfloat16 is the high half of a float32. */
function widenBfloat16(buffer: ArrayBuffer): Float32Array {
  return new Float32Array(
    new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer,
  );
}

const STORAGE_TYPES = new Map<string, StorageType>([
  ["torch.FloatStorage", viewAs(Float32Array)],
  ["torch.DoubleStorage", viewAs(Float64Array)],
  ["torch.HalfStorage", viewAs(Float16Array)],
  ["torch.BFloat16Storage", { bytes: 2, view: widenBfloat16 }],
  [
    "torch.LongStorage",
    { bytes: 8, view: (buffer) => Float64Array.from(new BigInt64Array(buffer), Number) },
  ],
  ["torch.IntStorage", viewAs(Int32Array)],
  ["torch.ShortStorage", viewAs(Int16Array)],
  ["torch.ByteStorage", viewAs(Uint8Array)],
]);

const count = z.int().nonnegative();
const counts = z.array(count).max(8);
/** The arguments of `_rebuild_tensor_v2`: storage, offset, shape and strides. */
const tensorArguments = z.tuple([z.instanceof(Inert), count, counts, counts], z.unknown());
const storageId = z.tuple([z.literal("storage"), z.instanceof(Inert), z.string()], z.unknown());

export interface StoredTensor {
  shape: number[];
  /** In row-major order. Whole numbers below 2²⁴, such as ids and coordinates, are exact. */
  read(): Float32Array;
}

export class TorchArchive {
  /** What was saved. Tensors are still inert records: give them to `tensor`. */
  readonly root: unknown;
  private readonly zip: Zip;
  private readonly folder: string;

  constructor(path: string) {
    using failure = new DisposableStack();
    this.zip = failure.use(new Zip(path));
    const pickle = this.zip.entries.values().find(({ name }) => /^[^/]*\/data\.pkl$/.test(name));
    if (!pickle) throw new InputError("it holds no data.pkl, so torch.save did not write it");
    if (pickle.size > MAX_PICKLE_BYTES) {
      throw new InputError(
        `its pickle claims ${pickle.size} bytes; the limit is ${MAX_PICKLE_BYTES}`,
      );
    }
    this.folder = pickle.name.slice(0, -"data.pkl".length);
    const byteOrder = this.zip.entries.get(`${this.folder}byteorder`);
    if (byteOrder?.size === "big".length) throw new InputError("its numbers are big-endian");
    this.root = unpickle(this.zip.read(pickle));
    failure.move();
  }

  [Symbol.dispose](): void {
    this.zip[Symbol.dispose]();
  }

  tensor(value: unknown, name: string): StoredTensor {
    const record = isCall(value, "torch._utils._rebuild_parameter") ? value.args[0] : value;
    if (!isCall(record, "torch._utils._rebuild_tensor_v2")) {
      throw new InputError(`${name} is ${value === undefined ? "missing" : "not a plain tensor"}`);
    }
    const parsed = tensorArguments.safeParse(record.args).data;
    if (!parsed || parsed[2].length !== parsed[3].length)
      throw new InputError(`${name} is malformed`);
    const [storage, offset, shape, strides] = parsed;
    const { entry, type } = this.storage(storage, name);

    const size = shape.reduce((product, length) => product * length, 1);
    if (size === 0) return { shape, read: () => new Float32Array() };
    const span = shape.reduce((sum, length, axis) => sum + (length - 1) * strides[axis], 1);
    if ((offset + span) * type.bytes > entry.size) {
      throw new InputError(`${name} points outside its storage of ${entry.size} bytes`);
    }
    if (!(Math.max(size, span) <= MAX_ELEMENTS)) {
      throw new InputError(`${name} has over ${MAX_ELEMENTS} elements`);
    }
    const read = () => {
      const bytes = this.zip.read(entry, offset * type.bytes, span * type.bytes);
      return rowMajor(type.view(bytes.buffer as ArrayBuffer), size, shape, strides);
    };
    return { shape, read };
  }

  private storage(reference: Inert, name: string): { entry: Entry; type: StorageType } {
    const id = storageId.safeParse(reference.args[0]).data;
    if (reference.name !== PERSISTENT_ID || !id) throw new InputError(`${name} names no storage`);
    const type = STORAGE_TYPES.get(id[1].name);
    if (!type) throw new InputError(`${name} has the unsupported type ${id[1].name}`);
    const entry = this.zip.entries.get(`${this.folder}data/${id[2]}`);
    if (!entry) throw new InputError(`the storage of ${name} is missing from the archive`);
    return { entry, type };
  }
}

const isCall = (value: unknown, name: string): value is Inert =>
  value instanceof Inert && value.name === name;

function rowMajor(source: ArrayLike<number>, size: number, shape: number[], strides: number[]) {
  const packed = (axis: number) => shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  if (strides.every((stride, axis) => shape[axis] === 1 || stride === packed(axis))) {
    return source instanceof Float32Array ? source : new Float32Array(source);
  }
  const result = new Float32Array(size);
  for (let index = 0; index < size; index++) {
    let from = 0;
    for (let axis = shape.length - 1, rest = index; axis >= 0; axis--) {
      from += (rest % shape[axis]) * strides[axis];
      rest = Math.floor(rest / shape[axis]);
    }
    result[index] = source[from];
  }
  return result;
}

/** An entry of a dict, or undefined if there is no such entry or no dict. */
export const field = (dict: unknown, key: string): unknown =>
  dict instanceof Map ? dict.get(key) : undefined;
