/** Writes what `torch.load` opens, with `weights_only=True` too: dicts, lists, scalars, tensors. */
import { data } from "../ops/read.ts";
import { type Shape, sizeOf } from "../shape.ts";
import { Tensor } from "../tensor.ts";
import { bytesOf, FormatError, joinBytes } from "./elements.ts";

/** Numbers to save as a tensor of their own type: float32, int32 or int64. */
export interface TorchArray {
  shape: Shape;
  values: Float32Array | Int32Array | BigInt64Array;
}

/** What `encodeTorch` can save. An object or a `Map` becomes a dict, and an array a list. */
export type TorchValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Tensor
  | TorchArray
  | readonly TorchValue[]
  | ReadonlyMap<string | number, TorchValue>
  | { [key: string]: TorchValue };

/** Turns values into opcodes, and sets their tensors' numbers aside as storages. */
export class Pickler {
  readonly parts: ArrayBufferView[] = [];
  readonly storages = new Map<string, TorchArray["values"] | Tensor>();

  /** `keyPrefix` keeps the storages apart from those of an archive that they are added to. */
  constructor(private readonly keyPrefix = "") {}

  opcodes(codes: string): this {
    this.parts.push(Uint8Array.from(codes, (code) => code.charCodeAt(0)));
    return this;
  }

  write(...values: readonly TorchValue[]): this {
    for (const value of values) this.writeOne(value);
    return this;
  }

  private writeOne(value: TorchValue): void {
    if (value === null) this.opcodes("N");
    else if (typeof value === "boolean") this.opcodes(value ? "\x88" : "\x89");
    else if (typeof value === "number") {
      if (value === (value | 0))
        this.opcodes("J").parts.push(Int32Array.of(value)); // BININT
      else this.opcodes("G").parts.push(bytesOf(Float64Array.of(value)).reverse()); // BINFLOAT
    } else if (typeof value === "bigint" && value === BigInt.asIntN(1024, value)) {
      const length = Math.ceil((value.toString(2).length + 1) / 8);
      const bytes = Uint8Array.from({ length }, (_, i) => Number((value >> BigInt(8 * i)) & 255n));
      this.opcodes("\x8a").parts.push(Uint8Array.of(length), bytes); // LONG1
    } else if (typeof value === "string") {
      const text = new TextEncoder().encode(value);
      this.opcodes("X").parts.push(Int32Array.of(text.length), text); // BINUNICODE
    } else if (value instanceof Tensor) this.writeTensor(value.shape, value);
    else if (Array.isArray(value)) {
      this.opcodes("]("); // EMPTY_LIST, MARK
      for (const item of value) this.writeOne(item);
      this.opcodes("e"); // APPENDS
    } else if (ArrayBuffer.isView((value as TorchArray | undefined)?.values)) {
      this.writeTensor((value as TorchArray).shape, (value as TorchArray).values);
    } else if (value && DICTS.includes(Object.getPrototypeOf(value)))
      this.opcodes("}").writeItems(value as never); // EMPTY_DICT
    else {
      const kind = Object.prototype.toString.call(value);
      throw new TypeError(`encodeTorch: cannot save ${kind}; of a model, save its stateDict()`);
    }
  }

  /** Sets them in the dict that was written last. */
  writeItems(items: Record<string, TorchValue> | Map<TorchValue, TorchValue>): this {
    this.opcodes("("); // MARK
    for (const item of items instanceof Map ? items : Object.entries(items)) this.write(...item);
    return this.opcodes("u"); // SETITEMS
  }

  private writeTensor(shape: Shape, values: TorchArray["values"] | Tensor): void {
    const size = sizeOf(shape);
    if (!(values instanceof Tensor) && values.length !== size) {
      throw new FormatError(`encodeTorch: ${values.length} values do not fill [${shape}]`);
    }
    const type = STORAGES.get(values instanceof Tensor ? Float32Array : values.constructor);
    if (!type) throw new TypeError(`encodeTorch: cannot save a ${values.constructor.name}`);
    const key = `${this.keyPrefix}${this.storages.size}`;
    const strides = shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
    this.storages.set(key, values);
    // "c" is GLOBAL, "(" MARK, "t" TUPLE, "Q" BINPERSID and "R" REDUCE.
    this.opcodes("ctorch._utils\n_rebuild_tensor_v2\n((").write("storage");
    this.opcodes(`ctorch\n${type}Storage\n`).write(key, "cpu", size).opcodes("tQ").write(0);
    for (const list of [shape, strides])
      this.opcodes("(")
        .write(...list)
        .opcodes("t");
    this.write(false).opcodes("ccollections\nOrderedDict\n)RtR"); // No gradient, and no hooks.
  }
}

const DICTS = [Object.prototype, Map.prototype, null];

const STORAGES = new Map<unknown, string>([
  [Float32Array, "Float"],
  [Int32Array, "Int"],
  [BigInt64Array, "Long"],
]);

export const storageBytes = async (values: TorchArray["values"] | Tensor): Promise<Uint8Array> =>
  bytesOf(values instanceof Tensor ? await data(values) : values);

/** A zip records local times, so this is a local time too: the bytes are then the same anywhere. */
export const FIXED_TIME = new Date(2000, 0, 1, 12);

/** The bytes of a file that `torch.load` opens as `value`, such as a module's `stateDict()`. */
export async function encodeTorch(value: TorchValue): Promise<Uint8Array> {
  const { parts, storages } = new Pickler().opcodes("\x80\x02").write(value).opcodes("."); // STOP
  const files: Record<string, Uint8Array> = {
    "archive/data.pkl": joinBytes(parts),
    "archive/byteorder": new TextEncoder().encode("little"),
    "archive/version": new TextEncoder().encode("3\n"),
  };
  const numbers = await Promise.all([...storages.values()].map(storageBytes));
  for (const [key, bytes] of numbers.entries()) files[`archive/data/${key}`] = bytes;
  const { zipSync } = await import("fflate");
  return zipSync(files, { level: 0, mtime: FIXED_TIME });
}
