/** The safetensors format: a 64-bit header length, a JSON header, then little-endian values. */
import { LARGEST_INDEX, tensor } from "./create.ts";
import { data } from "./read.ts";
import { type Shape, sizeOf } from "./shape.ts";
import { Tensor } from "./tensor.ts";

const LARGEST_HEADER = 100_000_000;

/** Whole numbers to store as I32, for readers that want an integer type. */
export interface IntegerArray {
  shape: Shape;
  values: Int32Array;
}

export interface Safetensors {
  tensors: Record<string, Tensor>;
  metadata: Record<string, string>;
}

export async function encodeSafetensors(
  tensors: Record<string, Tensor | IntegerArray>,
  metadata: Record<string, string> = {},
): Promise<Uint8Array> {
  const entries = Object.entries(tensors);
  const arrays = await Promise.all(
    entries.map(([, entry]) => (entry instanceof Tensor ? data(entry) : entry.values)),
  );
  let end = 0;
  const described = entries.map(([name, { shape }], i) => {
    if (arrays[i].length !== sizeOf(shape)) throw refusal(`${name} does not fill its shape`);
    const dtype = arrays[i] instanceof Int32Array ? "I32" : "F32";
    end += arrays[i].byteLength;
    return [name, { dtype, shape, data_offsets: [end - arrays[i].byteLength, end] }];
  });
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(described) });
  const header = Buffer.from(json + " ".repeat(-Buffer.byteLength(json) & 7)); // Aligns the values.
  const parts = [BigUint64Array.of(BigInt(header.length)), header, ...arrays];
  return Bun.concatArrayBuffers(parts, Infinity, true);
}

function exactly(values: ArrayLike<number | bigint>): Float32Array {
  return Float32Array.from(values, (value) => {
    if (value >= -LARGEST_INDEX && value <= LARGEST_INDEX) return Number(value);
    throw refusal(`float32 cannot hold the whole number ${value}`);
  });
}

/** Bytes per element, and how to widen or narrow to float32. */
const TYPES = new Map<unknown, [number, (bytes: ArrayBuffer) => Float32Array]>([
  ["F64", [8, (bytes) => new Float32Array(new Float64Array(bytes))]],
  ["F32", [4, (bytes) => new Float32Array(bytes)]],
  ["F16", [2, (bytes) => new Float32Array(new Float16Array(bytes))]],
  ["BF16", [2, fromBfloat16]],
  ["I64", [8, (bytes) => exactly(new BigInt64Array(bytes))]],
  ["I32", [4, (bytes) => exactly(new Int32Array(bytes))]],
  ["I16", [2, (bytes) => new Float32Array(new Int16Array(bytes))]],
  ["I8", [1, (bytes) => new Float32Array(new Int8Array(bytes))]],
  ["U8", [1, (bytes) => new Float32Array(new Uint8Array(bytes))]],
  ["BOOL", [1, (bytes) => new Float32Array(new Uint8Array(bytes))]],
]);

/** A bfloat16 is the upper half of a float32. */
function fromBfloat16(bytes: ArrayBuffer): Float32Array {
  return new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((half) => half << 16).buffer);
}

function refusal(cause: string): Error {
  return new Error(`safetensors: ${cause}`);
}

/** Given `Bun.file(path)`, reads one tensor at a time. `only` chooses which, by name. */
export async function readSafetensors(
  source: Blob | Uint8Array,
  { only = () => true }: { only?: (name: string) => boolean } = {},
): Promise<Safetensors> {
  const file = source instanceof Blob ? source : new Blob([source as Uint8Array<ArrayBuffer>]);
  const { header, body } = await readHeader(file);
  const { __metadata__: metadata = {}, ...entries } = header;
  const tensors: [string, Tensor][] = [];
  for (const [name, { dtype, shape, data_offsets: span }] of Object.entries(entries)) {
    if (!only(name)) continue;
    const type = TYPES.get(dtype);
    if (!type) throw refusal(`${name} has the unsupported type ${dtype}`);
    const [width, toFloats] = type;
    if (span[1] - span[0] !== width * sizeOf(shape))
      throw refusal(`${name} does not fill its shape`);
    if (body + span[1] > file.size) throw refusal(`the file ends before ${name} does`);
    const bytes = await file.slice(body + span[0], body + span[1]).arrayBuffer();
    tensors.push([name, tensor(toFloats(bytes), shape)]);
  }
  return { tensors: Object.fromEntries(tensors), metadata };
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

type Header = { __metadata__?: Record<string, string> } & Record<string, Entry>;

async function readHeader(file: Blob): Promise<{ header: Header; body: number }> {
  const start = await file.slice(0, 8).arrayBuffer();
  const length = start.byteLength === 8 ? Number(new BigUint64Array(start)[0]) : Infinity;
  if (length > Math.min(LARGEST_HEADER, file.size - 8)) {
    throw refusal("the header does not fit in the file, which is cut short or of another format");
  }
  const { z } = await import("zod"); // Only now, to keep the engine quick to load.
  const count = z.int().nonnegative();
  const schema = z
    .object({ __metadata__: z.record(z.string(), z.string()).optional() })
    .catchall(
      z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) }),
    );
  const json = await file
    .slice(8, 8 + length)
    .json()
    .catch(() => Promise.reject(refusal("the header is not JSON")));
  const { data: header, error } = schema.safeParse(json);
  if (error) throw refusal(`header.${error.issues[0].path.join(".")}: ${error.issues[0].message}`);
  return { header: header as Header, body: 8 + length };
}
