/** Reads what `torch.save` wrote: a zip of one pickle, and a file of numbers for each storage. */

import type { StateDict } from "../layers/module.ts";
import { tensor } from "../ops/create.ts";
import { withDefaults } from "../plumbing/options.ts";
import { addField } from "../plumbing/refusals.ts";
import { type Shape, sizeOf } from "../shape.ts";
import {
  asBlob,
  ELEMENT_TYPES,
  FormatError,
  readingEntry,
  StoredTensor,
  type StoredValues,
  toFloats,
  wouldBeRounded,
} from "./elements.ts";
import { PERSISTENT_ID, PickledObject, unpickle } from "./pickle.ts";
import { openZip, type ZipEntry } from "./zip.ts";

/** A real checkpoint's pickle, without its tensors, is under a megabyte. */
const MAX_PICKLE_BYTES = 32 << 20;
const MAX_ELEMENTS = 1 << 28;
const MAX_DIMS = 64;

/** A tensor's type is its storage's class or, for the newer types, an argument of its own. */
const TYPE_NAMES = new Map([
  ["torch.DoubleStorage", "F64"],
  ["torch.FloatStorage", "F32"],
  ["torch.HalfStorage", "F16"],
  ["torch.BFloat16Storage", "BF16"],
  ["torch.LongStorage", "I64"],
  ["torch.IntStorage", "I32"],
  ["torch.ShortStorage", "I16"],
  ["torch.CharStorage", "I8"],
  ["torch.ByteStorage", "U8"],
  ["torch.BoolStorage", "BOOL"],
  ["torch.uint64", "U64"],
  ["torch.uint32", "U32"],
  ["torch.uint16", "U16"],
]);

/**
 * What `torch.save` was given. A dict becomes a `Map`, a list or tuple an array, a tensor or
 * parameter a `StoredTensor`, and any other object a `PickledObject`: nothing that the file names
 * is run. Given a `Blob`, such as `Bun.file(path)`, only the tensors that you ask for are read.
 */
export async function readTorch(source: Blob | Uint8Array): Promise<unknown> {
  const files = await openZip(asBlob(source));
  const { folder, bytes } = await readPickle(files);
  if (files.get(`${folder}byteorder`)?.size === "big".length) {
    throw new FormatError("its numbers are big-endian");
  }
  return unpickle(bytes, function call(name, args): unknown {
    if (/^torch\._utils\._rebuild_tensor_v[23]$/.test(name)) {
      return storedTensor(args, (key) => files.get(`${folder}data/${key}`));
    }
    // A parameter, and a tensor that carries attributes, each wrap a plain tensor.
    if (/^torch\._utils\._rebuild_parameter(_with_state)?$/.test(name)) return args[0];
    const [inner, , innerArgs] = args;
    const wraps = inner instanceof PickledObject && inner.name !== name && Array.isArray(innerArgs);
    if (name === "torch._tensor._rebuild_from_type_v2" && wraps) return call(inner.name, innerArgs);
    return new PickledObject(name, args);
  });
}

/**
 * The reverse of `encodeTorch`, ready for `loadStateDict`: as `readTorch`, but a dict becomes an
 * object, and every tensor is read. `T` is what you know the file to hold. `only` chooses entries by
 * their keys, joined as in `model.0.weight`; the default is all.
 *
 * Whole numbers that float32 would round stay exact: a single one becomes a number (a bigint beyond
 * 2⁵³), and several `{ shape, values }`. Any other tensor that we cannot hold is refused by its key.
 */
export async function loadTorch<T = StateDict>(
  source: Blob | Uint8Array,
  options: { only?: (key: string) => boolean } = {},
): Promise<T> {
  const { only } = withDefaults("loadTorch", options, { only: (_key: string) => true });
  // A pickle may name one value many times, even inside itself.
  const loaded = new Map<unknown, unknown>();
  async function load(value: unknown, path: string[]): Promise<unknown> {
    if (loaded.has(value)) return loaded.get(value);
    if (isTensor(value)) {
      return loaded
        .set(value, await readingEntry(path.join("."), () => loadTensor(value)))
        .get(value);
    }
    const collection = collectionOf(value);
    if (!collection) return value;
    const copy = Array.isArray(collection) ? [] : {};
    loaded.set(value, copy);
    for (const [key, item] of collection.entries()) {
      const inner = [...path, String(key)];
      if (!collectionOf(item) && !only(inner.join("."))) continue;
      if (Object.hasOwn(copy, String(key))) {
        throw new FormatError(`two keys are both "${inner.join(".")}" as text; use readTorch`);
      }
      addField(copy, String(key), await load(item, inner));
    }
    return copy;
  }
  return (await load(await readTorch(source), [])) as T;
}

/** The items of a list, or of any kind of dict. */
function collectionOf(value: unknown): Map<unknown, unknown> | unknown[] | undefined {
  if (!(value instanceof PickledObject)) {
    return value instanceof Map || Array.isArray(value) ? value : undefined;
  }
  const [contents] = value.args;
  if (value.name === "collections.Counter" && contents instanceof Map) return contents;
  return value.size > 0 || /dict$/i.test(value.name) ? value : undefined;
}

/** Sparse, quantised and meta tensors each have a function of their own that rebuilds them. */
const isTensor = (value: unknown): value is StoredTensor | PickledObject =>
  value instanceof StoredTensor ||
  (value instanceof PickledObject && /^torch\..*\._rebuild_/.test(value.name));

async function loadTensor(stored: StoredTensor | PickledObject): Promise<unknown> {
  if (stored instanceof PickledObject) {
    throw new FormatError(`it is no dense tensor, but one for ${stored.name}`);
  }
  const { shape } = stored;
  const values = await stored.values();
  if (!wouldBeRounded(values)) return tensor(toFloats(values), shape);
  if (shape.length > 0) return { shape, values };
  return Number.isSafeInteger(Number(values[0])) ? Number(values[0]) : values[0];
}

export async function readPickle(files: Map<string, ZipEntry>) {
  const [name, pickle] = [...files].find(([name]) => /^[^/]*\/data\.pkl$/.test(name)) ?? [];
  if (!name || !pickle) throw new FormatError("it has no data.pkl, so torch.save did not write it");
  if (pickle.size > MAX_PICKLE_BYTES) {
    throw new FormatError(`its pickle has ${pickle.size} bytes; the limit is ${MAX_PICKLE_BYTES}`);
  }
  const bytes = new Uint8Array(await (await pickle.open()).arrayBuffer());
  return { folder: name.slice(0, -"data.pkl".length), bytes };
}

const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;
const areCounts = (values: unknown): values is number[] =>
  Array.isArray(values) && values.length <= MAX_DIMS && values.every(isCount);

/** All but a malformed record is refused only when it is read: the caller may not want it. */
function storedTensor(
  [storage, offset, shape, strides, , , ...rest]: unknown[],
  find: (key: string) => ZipEntry | undefined,
): StoredTensor {
  const id = storage instanceof PickledObject && storage.name === PERSISTENT_ID && storage.args[0];
  const [, storageClass, key] = Array.isArray(id) ? id : [];
  const isView = isCount(offset) && areCounts(shape) && areCounts(strides);
  const isStored = storageClass instanceof PickledObject && typeof key === "string";
  if (!isView || !isStored || shape.length !== strides.length) {
    throw new FormatError("a tensor's record is malformed");
  }
  return new StoredTensor(shape, async () => {
    const { name } = rest[0] instanceof PickledObject ? rest[0] : storageClass;
    const type = ELEMENT_TYPES.get(TYPE_NAMES.get(name));
    if (!type) throw new FormatError(`a tensor has the unsupported type ${name}`);
    const entry = find(key);
    if (!entry) throw new FormatError(`the storage ${key} is missing from the archive`);
    if (shape.includes(0)) return new Float32Array();
    const span = shape.reduce((sum, length, axis) => sum + (length - 1) * strides[axis], 1);
    const [start, end] = [offset * type.bytes, (offset + span) * type.bytes];
    if (end > entry.size) throw new FormatError(`a tensor points outside its storage ${key}`);
    if (Math.max(sizeOf(shape), span) > MAX_ELEMENTS) {
      throw new FormatError(`a tensor has over ${MAX_ELEMENTS} elements`);
    }
    const bytes = await (await entry.open()).slice(start, end).arrayBuffer();
    const values = rowMajor(type.decode(bytes), shape, strides);
    // PyTorch puts off a negation, as that of `z.conj().imag`, and saves only a note of it.
    const notes = rest.at(-1);
    if (notes instanceof Map && notes.get("neg")) {
      for (let i = 0; i < values.length; i++) values[i] = -values[i];
    }
    return values;
  });
}

function rowMajor(source: StoredValues, shape: Shape, strides: number[]): StoredValues {
  const isPacked = (stride: number, axis: number) =>
    shape[axis] === 1 || stride === sizeOf(shape.slice(axis + 1));
  if (strides.every(isPacked)) return source;
  const packed = new (source.constructor as new (size: number) => StoredValues)(sizeOf(shape));
  for (let index = 0; index < packed.length; index++) {
    let from = 0;
    for (let axis = shape.length - 1, rest = index; axis >= 0; axis--) {
      from += (rest % shape[axis]) * strides[axis];
      rest = Math.floor(rest / shape[axis]);
    }
    packed[index] = source[from];
  }
  return packed;
}
