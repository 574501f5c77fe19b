/** What the file formats share: their kind of error, and how stored numbers become float32. */
import type { Shape } from "../shape.ts";

/** A file that is damaged, of another format, or beyond what can be read. */
export class FormatError extends Error {
  override name = "FormatError";
}

/** Numbers in the type in which a file has them. Floats of 16 bits are widened to 32. */
export type StoredValues =
  | Float32Array
  | Float64Array
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array;

/** A tensor that is still in its file. Load it with `tensor(await stored.data(), stored.shape)`. */
export class StoredTensor {
  constructor(
    readonly shape: Shape,
    /** Reads the values in row-major order, in their own type. */
    readonly values: () => Promise<StoredValues>,
  ) {}

  /** Reads the values as float32. It refuses to round a whole number, or to overflow. */
  readonly data = async (): Promise<Float32Array> => toFloats(await this.values());
}

const isFloat = (values: StoredValues): boolean =>
  values instanceof Float32Array || values instanceof Float64Array;

function firstUnfit(values: StoredValues): number | bigint | undefined {
  if (values instanceof Float32Array) return undefined;
  const isUnfit = isFloat(values)
    ? (value: number | bigint, rounded: number) =>
        Math.abs(rounded) === Infinity && rounded !== value
    : (value: number | bigint, rounded: number) => rounded < value || rounded > value;
  for (const value of values) if (isUnfit(value, Math.fround(Number(value)))) return value;
  return undefined;
}

/** Whether these are whole numbers, such as a count of steps or a seed, that float32 would round. */
export const wouldBeRounded = (values: StoredValues): boolean =>
  !isFloat(values) && firstUnfit(values) !== undefined;

export function toFloats(values: StoredValues): Float32Array {
  const unfit = firstUnfit(values);
  if (unfit !== undefined) {
    throw new FormatError(
      `float32 cannot hold the ${isFloat(values) ? "" : "whole "}number ${unfit}`,
    );
  }
  if (values instanceof Float32Array) return values;
  const isWide = values instanceof BigInt64Array || values instanceof BigUint64Array;
  return isWide ? Float32Array.from(values, Number) : new Float32Array(values);
}

/** Runs `read`, and says in a refusal which entry of the file it was reading. */
export async function readingEntry<T>(key: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    if (!(cause instanceof FormatError)) throw cause;
    const advice = "To read the rest, leave it out with the option `only`.";
    throw new FormatError(`cannot load "${key}": ${cause.message}. ${advice}`, { cause });
  }
}

interface ElementType {
  bytes: number;
  decode(buffer: ArrayBuffer): StoredValues;
}

type View = { new (buffer: ArrayBuffer): StoredValues; BYTES_PER_ELEMENT: number };

const asStored = (view: View): ElementType => ({
  bytes: view.BYTES_PER_ELEMENT,
  decode: (buffer) => new view(buffer),
});

const widened = (widen: (halves: Uint16Array) => Float32Array): ElementType => ({
  bytes: 2,
  decode: (buffer) => widen(new Uint16Array(buffer)),
});

/** A sign bit, 5 bits of exponent and 10 of fraction. Node 20 has no `Float16Array`. */
function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction > 0 ? NaN : sign * Infinity;
  return (sign * (exponent > 0 ? (1024 + fraction) * (1 << (exponent - 1)) : fraction)) / (1 << 24);
}

/** A bfloat16 is the upper half of a float32. */
const fromBfloats = (halves: Uint16Array) =>
  new Float32Array(new Uint32Array(halves).map((half) => half << 16).buffer);

/** By their names in safetensors. */
export const ELEMENT_TYPES = new Map<unknown, ElementType>([
  ["F64", asStored(Float64Array)],
  ["F32", asStored(Float32Array)],
  ["F16", widened((halves) => new Float32Array(halves).map(fromHalf))],
  ["BF16", widened(fromBfloats)],
  ["I64", asStored(BigInt64Array)],
  ["U64", asStored(BigUint64Array)],
  ["I32", asStored(Int32Array)],
  ["U32", asStored(Uint32Array)],
  ["I16", asStored(Int16Array)],
  ["U16", asStored(Uint16Array)],
  ["I8", asStored(Int8Array)],
  ["U8", asStored(Uint8Array)],
  ["BOOL", asStored(Uint8Array)],
]);

export function asBlob(source: Blob | Uint8Array): Blob {
  if (typeof source === "string" || source instanceof URL || source instanceof Promise) {
    throw new TypeError("Give the file's bytes, as in await readFile(path), or Bun.file(path)");
  }
  return source instanceof Blob ? source : new Blob([source as Uint8Array<ArrayBuffer>]);
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export function joinBytes(parts: readonly ArrayBufferView[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.byteLength, 0));
  let end = 0;
  for (const part of parts) {
    whole.set(bytesOf(part), end);
    end += part.byteLength;
  }
  return whole;
}
