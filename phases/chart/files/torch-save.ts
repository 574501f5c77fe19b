/** Writes what `torch.load` opens, with `weights_only=True` too: dicts, lists, scalars and tensors. */

import { type Zippable, zipSync } from "fflate";

export class SavedTensor {
  constructor(
    readonly values: BigInt64Array | Float32Array,
    readonly shape: readonly number[],
  ) {}
}

export const int64Tensor = (values: readonly number[], shape = [values.length]): SavedTensor =>
  new SavedTensor(BigInt64Array.from(values, BigInt), shape);

export type Saved =
  null | boolean | number | string | SavedTensor | Saved[] | { [key: string]: Saved };

/** A zip records local times, so this is a local time too: the bytes are then the same anywhere. */
const FIXED_TIME = new Date(2000, 0, 1, 12);

export function torchSave(value: Saved): Uint8Array {
  const pickle: Buffer[] = [];
  const storages: Uint8Array[] = [];
  const opcodes = (codes: string) => pickle.push(Buffer.from(codes, "latin1"));
  const words = (array: Int32Array | Float64Array) => Buffer.from(array.buffer);

  function tuple(items: readonly number[]) {
    opcodes("("); // MARK
    items.forEach(write);
    opcodes("t"); // TUPLE
  }

  function writeTensor({ values, shape }: SavedTensor) {
    opcodes("ctorch._utils\n_rebuild_tensor_v2\n(("); // GLOBAL, MARK, MARK
    write("storage");
    opcodes(`ctorch\n${values instanceof Float32Array ? "Float" : "Long"}Storage\n`);
    [String(storages.length), "cpu", values.length].forEach(write);
    opcodes("tQ"); // TUPLE, BINPERSID
    write(0);
    tuple(shape);
    tuple(shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1)));
    write(false);
    opcodes("ccollections\nOrderedDict\n)RtR"); // No hooks; then TUPLE, REDUCE
    storages.push(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
  }

  function write(item: Saved): void {
    if (item === null) opcodes("N");
    else if (typeof item === "boolean") opcodes(item ? "\x88" : "\x89");
    else if (typeof item === "number") {
      const whole = item === (item | 0);
      opcodes(whole ? "J" : "G"); // BININT or BINFLOAT, which alone is big-endian
      pickle.push(whole ? words(Int32Array.of(item)) : words(Float64Array.of(item)).reverse());
    } else if (typeof item === "string") {
      opcodes("X"); // BINUNICODE
      pickle.push(words(Int32Array.of(Buffer.byteLength(item))), Buffer.from(item));
    } else if (item instanceof SavedTensor) writeTensor(item);
    else if (Array.isArray(item)) {
      opcodes("]("); // EMPTY_LIST, MARK
      item.forEach(write);
      opcodes("e"); // APPENDS
    } else {
      opcodes("}("); // EMPTY_DICT, MARK
      for (const entry of Object.entries(item)) entry.forEach(write);
      opcodes("u"); // SETITEMS
    }
  }

  opcodes("\x80\x02"); // PROTO 2
  write(value);
  opcodes("."); // STOP
  const files: Zippable = {
    "archive/data.pkl": Buffer.concat(pickle),
    "archive/byteorder": Buffer.from("little"),
    "archive/version": Buffer.from("3\n"),
  };
  for (const [key, bytes] of storages.entries()) files[`archive/data/${key}`] = bytes;
  return zipSync(files, { level: 0, mtime: FIXED_TIME });
}
