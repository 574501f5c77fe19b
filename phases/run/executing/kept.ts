/**
 * Files that a unit keeps beside its value, because they are too large to hold in memory. A value
 * has each as a `Blob` that reads from the disk. Its name ends in its SHA-256.
 */
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, extname, join } from "node:path";
import { messageOf } from "../errors.ts";
import { rename, temporaryName } from "./disk.ts";

const PIECE_BYTES = 1 << 22;

const pathOf = (file: Blob): string => (file as File).name;
export const isKept = (file: Blob): boolean => /\.kept\.[\da-f]{64}$/.test(pathOf(file));
export const digestOf = (file: Blob): string => extname(pathOf(file)).slice(1);

/** Writes `<stem>.<its SHA-256>`, by a rename. */
export async function keepFile(stem: string, pieces: AsyncIterable<Uint8Array>): Promise<Blob> {
  const [temporary, hasher] = [temporaryName(stem), new Bun.CryptoHasher("sha256")];
  try {
    writeFileSync(temporary, "");
    for await (const piece of pieces) {
      writeFileSync(temporary, piece, { flag: "a" });
      hasher.update(piece);
    }
    const path = `${stem}.${hasher.digest("hex")}`;
    rename(temporary, path);
    return Bun.file(path);
  } catch (cause) {
    rmSync(temporary, { force: true });
    throw new Error(`cannot write ${stem}: ${messageOf(cause)}`, { cause });
  }
}

export function* readPieces(file: Blob | string): Iterable<Uint8Array> {
  const descriptor = openSync(typeof file === "string" ? file : pathOf(file), "r");
  try {
    const size = Math.min(PIECE_BYTES, fstatSync(descriptor).size + 1);
    for (;;) {
      const piece = Buffer.allocUnsafe(size);
      const length = readSync(descriptor, piece);
      if (length === 0) return;
      yield piece.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

export function hashFile(path: string): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const piece of readPieces(path)) hasher.update(piece);
  return hasher.digest("hex");
}

export const isIntact = (file: Blob): boolean =>
  existsSync(pathOf(file)) && hashFile(pathOf(file)) === digestOf(file);

/** A value as it is stored: by name, so that a work folder can be moved. */
export interface Detached {
  value: unknown;
  /** The field of the value that each file belongs in, and the file's name. */
  kept?: Record<string, string>;
}

export function detach(value: unknown): Detached {
  const fields = value?.constructor === Object ? Object.entries(value as object) : [];
  const files = fields.filter(([, field]) => field instanceof Blob);
  if (files.length === 0) return { value };
  return {
    value: { ...(value as object), ...Object.fromEntries(files.map(([name]) => [name, null])) },
    kept: Object.fromEntries(files.map(([name, file]) => [name, basename(pathOf(file))])),
  };
}

/** The files of a stored value that lies in `folder`, by their fields. */
export const filesOf = ({ kept = {} }: Detached, folder: string): Record<string, Blob> =>
  Object.fromEntries(
    Object.entries(kept).map(([field, name]) => [field, Bun.file(join(folder, name))]),
  );

export const namesOf = ({ kept = {} }: Detached): Set<string> => new Set(Object.values(kept));
