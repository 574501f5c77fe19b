/** What the file formats share: their kind of error, and how stored numbers become float32. */
import { LARGEST_INDEX } from "../ops/create.ts";
import type { Shape } from "../shape.ts";

/** A file that is damaged, of another format, or beyond what can be read. */
export class FormatError extends Error {
  override name = "FormatError";
}

/** A tensor that is still in its file. Load it with `tensor(await stored.data(), stored.shape)`. */
export class StoredTensor {
  constructor(
    readonly shape: Shape,
    /** Reads the values in row-major order, as float32. */
    readonly data: () => Promise<Float32Array>,
  ) {}
}

export interface ElementType {
  bytes: number;
  toFloats(buffer: ArrayBuffer): Float32Array;
}

type View = { new (buffer: ArrayBuffer): ArrayLike<number | bigint>; BYTES_PER_ELEMENT: number };

const elements = (view: View, convert: (values: never) => Float32Array): ElementType => ({
  bytes: view.BYTES_PER_ELEMENT,
  toFloats: (buffer) => convert(new view(buffer) as never),
});

const rounded = (values: ArrayLike<number>) => new Float32Array(values);

function exactly(values: ArrayLike<number | bigint>): Float32Array {
  return Float32Array.from(values, (value) => {
    if (value >= -LARGEST_INDEX && value <= LARGEST_INDEX) return Number(value);
    throw new FormatError(`float32 cannot hold the whole number ${value}`);
  });
}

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
  ["F64", elements(Float64Array, rounded)],
  ["F32", elements(Float32Array, (values) => values)],
  ["F16", elements(Uint16Array, (halves: Uint16Array) => rounded(halves).map(fromHalf))],
  ["BF16", elements(Uint16Array, fromBfloats)],
  ["I64", elements(BigInt64Array, exactly)],
  ["U64", elements(BigUint64Array, exactly)],
  ["I32", elements(Int32Array, exactly)],
  ["U32", elements(Uint32Array, exactly)],
  ["I16", elements(Int16Array, rounded)],
  ["U16", elements(Uint16Array, rounded)],
  ["I8", elements(Int8Array, rounded)],
  ["U8", elements(Uint8Array, rounded)],
  ["BOOL", elements(Uint8Array, rounded)],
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
