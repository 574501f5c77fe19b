/** The safetensors format: a 64-bit header length, a JSON header, then little-endian values. */

import type { ZodType } from "zod";
import { tensor } from "../ops/create.ts";
import { data } from "../ops/read.ts";
import { withDefaults } from "../plumbing/options.ts";
import { addField } from "../plumbing/refusals.ts";
import { type Shape, sizeOf } from "../shape.ts";
import { Tensor } from "../tensor.ts";
import {
  asBlob,
  bytesOf,
  ELEMENT_TYPES,
  FormatError,
  joinBytes,
  readingEntry,
  StoredTensor,
  type StoredValues,
  toFloats,
  wouldBeRounded,
} from "./elements.ts";

const LARGEST_HEADER = 100_000_000;

/** Whole numbers to store as I32 or I64, for readers that want an integer type. */
export interface IntegerArray {
  shape: Shape;
  values: Int32Array | BigInt64Array;
}

/** What a safetensors file holds. */
export interface Safetensors {
  tensors: Record<string, Tensor>;
  /** Entries that float32 would round, such as a large count of steps. They are not in `tensors`. */
  wholeNumbers: Record<string, { shape: Shape; values: StoredValues }>;
  metadata: Record<string, string>;
}

const TYPE_NAMES = new Map<unknown, string>([
  [Float32Array, "F32"],
  [Int32Array, "I32"],
  [BigInt64Array, "I64"],
]);

const refusal = (cause: string) => new FormatError(`safetensors: ${cause}`);

type Contents = Record<string, Tensor | IntegerArray>;

/** The bytes of a safetensors file that holds `tensors`, such as a module's `stateDict()`. */
export async function encodeSafetensors(
  tensors: Contents,
  metadata: Record<string, string> = {},
): Promise<Uint8Array> {
  const header = headerOf(tensors, metadata);
  return joinBytes([header, ...(await Promise.all(Object.values(tensors).map(valuesOf)))]);
}

/** The same bytes, a tensor at a time. Each is read when its turn comes, so leave them unchanged. */
export async function* streamSafetensors(
  tensors: Contents,
  metadata: Record<string, string> = {},
): AsyncIterable<Uint8Array> {
  yield headerOf(tensors, metadata);
  for (const entry of Object.values(tensors)) yield bytesOf(await valuesOf(entry));
}

const valuesOf = async (entry: Tensor | IntegerArray): Promise<StoredValues> =>
  entry instanceof Tensor ? data(entry) : entry.values;

function headerOf(tensors: Contents, metadata: Record<string, string>): Uint8Array {
  const entries = Object.entries(tensors);
  if (tensors instanceof Map || !entries.every(([, entry]) => entry?.shape)) {
    throw new TypeError("encodeSafetensors takes one object of tensors, such as model.stateDict()");
  }
  // The format allows nothing else, and its readers refuse the whole file.
  const notText = Object.entries(metadata ?? {}).find(
    ([, value]) => !["string", "undefined"].includes(typeof value),
  );
  if (notText) throw new TypeError(`encodeSafetensors: metadata.${notText[0]} must be a string`);
  let end = 0;
  const described = entries.map(([name, entry]) => {
    const { shape } = entry;
    const values = entry instanceof Tensor ? undefined : entry.values;
    if (values && values.length !== sizeOf(shape)) throw refusal(`${name} does not fill its shape`);
    const [dtype, start] = [
      entry instanceof Tensor ? "F32" : TYPE_NAMES.get(values?.constructor),
      end,
    ];
    if (!dtype) throw refusal(`${name} is no tensor, and has no Int32Array or BigInt64Array`);
    if (name === "__metadata__") throw refusal("the format keeps the name __metadata__ for itself");
    end += values?.byteLength ?? 4 * sizeOf(shape);
    return [name, { dtype, shape, data_offsets: [start, end] }];
  });
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(described) });
  const header = new TextEncoder().encode(json);
  const spaces = new Uint8Array(-header.length & 7).fill(32); // They align the values.
  const length = BigUint64Array.of(BigInt(header.length + spaces.length));
  return joinBytes([length, header, spaces]);
}

/**
 * Reads a safetensors file, whatever its number types, as float32. Given a `Blob`, such as
 * `Bun.file(path)`, it reads one tensor at a time. `only` chooses which, by name.
 */
export async function readSafetensors(
  source: Blob | Uint8Array,
  options: { only?: (name: string) => boolean } = {},
): Promise<Safetensors> {
  const { only } = withDefaults("readSafetensors", options, { only: (_name: string) => true });
  const { tensors: stored, metadata } = await openSafetensors(source);
  const read: Safetensors = { tensors: {}, wholeNumbers: {}, metadata };
  for (const [name, entry] of Object.entries(stored).filter(([name]) => only(name))) {
    await readingEntry(name, async () => {
      const [{ shape }, values] = [entry, await entry.values()];
      if (wouldBeRounded(values)) addField(read.wholeNumbers, name, { shape, values });
      else addField(read.tensors, name, tensor(toFloats(values), shape));
    });
  }
  return read;
}

/** Reads only the header, and needs no back end. A tensor's values are read when you ask for them. */
export async function openSafetensors(
  source: Blob | Uint8Array,
): Promise<{ tensors: Record<string, StoredTensor>; metadata: Record<string, string> }> {
  const file = asBlob(source);
  const { header, body } = await readHeader(file);
  const { __metadata__: metadata, ...entries } = header;
  checkSpans(Object.entries(entries), file.size - body);
  const tensors = Object.entries(entries).map(([name, { dtype, shape, data_offsets: span }]) => {
    async function read(): Promise<StoredValues> {
      const type = ELEMENT_TYPES.get(dtype);
      if (!type) throw refusal(`${name} has the unsupported type ${dtype}`);
      const fills = span[1] - span[0] === type.bytes * sizeOf(shape);
      if (!fills) throw refusal(`${name} does not fill its shape`);
      return type.decode(await file.slice(body + span[0], body + span[1]).arrayBuffer());
    }
    return [name, new StoredTensor(shape, read)];
  });
  return { tensors: Object.fromEntries(tensors), metadata: metadata ?? {} };
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

type Header = { __metadata__?: Record<string, string> | null } & Record<string, Entry>;

/** The format gives every byte of the body to exactly one tensor. */
function checkSpans(entries: [string, Entry][], size: number): void {
  const spans = entries.map(([name, { data_offsets }]) => [...data_offsets, name] as const);
  let covered = 0;
  for (const [start, end, name] of spans.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (start < covered || end < start) throw refusal(`${name} overlaps another tensor`);
    if (start > covered) throw refusal(`${start - covered} bytes before ${name} are no tensor's`);
    if (end > size) throw refusal(`the file ends before ${name} does`);
    covered = end;
  }
  if (covered < size) throw refusal(`${size - covered} bytes follow the last tensor`);
}

async function readHeader(file: Blob): Promise<{ header: Header; body: number }> {
  const start = await file.slice(0, 8).arrayBuffer();
  const length = start.byteLength === 8 ? Number(new BigUint64Array(start)[0]) : Infinity;
  if (length > Math.min(LARGEST_HEADER, file.size - 8)) {
    throw refusal("the header does not fit in the file, which is cut short or of another format");
  }
  const { z } = await import("zod"); // Only now, to keep the engine quick to load.
  const count = z.int().nonnegative();
  const entry = z.object({
    dtype: z.string(),
    shape: z.array(count),
    data_offsets: z.tuple([count, count]),
  });
  const json = await new Response(file.slice(8, 8 + length))
    .json()
    .catch(() => Promise.reject(refusal("the header is not JSON")));
  // zod leaves a key `__proto__` out of an object, so entries are checked singly, and kept as they are.
  const check = (schema: ZodType, value: unknown, ...path: string[]): void => {
    const issue = schema.safeParse(value).error?.issues[0];
    if (issue) throw refusal(`${["header", ...path, ...issue.path].join(".")}: ${issue.message}`);
  };
  check(z.object({ __metadata__: z.object({}).nullish() }), json);
  const { __metadata__: metadata, ...entries } = json as Header;
  for (const [key, text] of Object.entries(metadata ?? {}))
    check(z.string(), text, "__metadata__", key);
  for (const [name, value] of Object.entries(entries)) check(entry, value, name);
  return { header: json as Header, body: 8 + length };
}
