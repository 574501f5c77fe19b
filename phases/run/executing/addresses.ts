/**
 * A kept unit is found by what it was computed from: the code, the job, its context and weights,
 * and the unit itself. What a study declares in its `settings` and `inputs` plays no part.
 */
import { isAnyArrayBuffer } from "node:util/types";
import type { AnyStage } from "../defining/study.ts";
import type { Identity } from "../provenance/identity.ts";
import { sha256 } from "../reporting/formats.ts";
import { digestOf, hashPieces, isKept } from "./kept.ts";

const digestBytes = (bytes: ArrayBufferView | ArrayBufferLike) =>
  Bun.SHA256.hash(bytes as Uint8Array, "base64");

/** Gives equal values equal texts, and others other texts. An object is looked into only once. */
class Describer {
  private readonly known = new Map<object, string>();
  /** Those that it has met, but whose digests it was not given. */
  readonly unread = new Set<Blob>();

  constructor(private readonly blobs = new Map<Blob, string>()) {}

  text = (value: unknown): string => {
    if (typeof value === "number") return Object.is(value, -0) ? "-0" : `${value}`;
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value !== "object" || value === null) return `${typeof value}(${String(value)})`;
    const known = this.known.get(value);
    if (known) return known;
    this.known.set(value, `cycle ${this.known.size}`);
    const whole = `${value.constructor?.name}(${this.inside(value)})`;
    const short = whole.length > 200 ? `#${sha256(whole)}` : whole;
    this.known.set(value, short);
    return short;
  };

  private inside(value: object): string {
    if (Array.isArray(value)) return value.map(this.text).join();
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return digestBytes(value);
    if (value instanceof Blob) {
      if (isKept(value)) return digestOf(value);
      if (!this.blobs.has(value)) this.unread.add(value);
      return this.blobs.get(value) ?? "";
    }
    if (value instanceof Date) return `${value.getTime()}`;
    if (value instanceof RegExp || value instanceof Error) return `${value}`;
    const isCollection = value instanceof Map || value instanceof Set;
    const parts = isCollection ? [...value.entries()] : Object.entries(value);
    return parts.map(([key, part]) => `${this.text(key)}:${this.text(part)}`).join();
  }
}

/**
 * Each unit's address, and the user's files that the stage is given as `Bun.file`s. `jobFile` is
 * the project's name for the job's module, which is the same on every machine.
 */
export async function addressesOf(
  { job, context, weights = {}, units }: AnyStage,
  { code, device, arithmetic }: Identity,
  jobFile = job.module,
): Promise<{ addresses: string[]; files: string[] }> {
  const tensors: unknown[] = [];
  for (const [name, tensor] of Object.entries(weights)) {
    tensors.push([name, tensor.shape.join(), digestBytes(await tensor.data())]);
  }
  const shared = [code, device, arithmetic, jobFile, job.name, context, tensors];
  const addressAll = ({ text }: Describer) =>
    units.map((unit) => sha256(`${text(shared)} ${text(unit)}`).slice(0, 32));

  const first = new Describer();
  const addresses = addressAll(first);
  if (first.unread.size === 0) return { addresses, files: [] };
  const blobs = new Map<Blob, string>();
  for (const blob of first.unread) blobs.set(blob, await hashPieces(blob.stream()));
  const files = [...blobs.keys()].flatMap((blob) => (blob as File).name || []);
  return { addresses: addressAll(new Describer(blobs)), files };
}
