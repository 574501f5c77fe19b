/**
 * Files that a unit keeps beside its value, because they are too large to hold in memory. A value
 * has each as a `Blob` that reads from the disk. Its name ends in its SHA-256.
 */
import * as fs from "node:fs";
import { extname } from "node:path";
import { messageOf } from "../errors.ts";
import { rename, temporaryName } from "./disk.ts";

const PIECE_BYTES = 1 << 22;

export const pathOf = (file: Blob): string => (file as File).name;
export const isKept = (file: Blob): boolean => /\.kept\.[\da-f]{64}$/.test(pathOf(file));
export const digestOf = (file: Blob): string => extname(pathOf(file)).slice(1);

/** Writes `<stem>.<its SHA-256>`, by a rename. */
export async function keepFile(stem: string, pieces: AsyncIterable<Uint8Array>): Promise<Blob> {
  const [temporary, hasher] = [temporaryName(stem), new Bun.CryptoHasher("sha256")];
  try {
    fs.writeFileSync(temporary, "");
    for await (const piece of pieces) {
      fs.writeFileSync(temporary, piece, { flag: "a" });
      hasher.update(piece);
    }
    const path = `${stem}.${hasher.digest("hex")}`;
    rename(temporary, path);
    return Bun.file(path);
  } catch (cause) {
    fs.rmSync(temporary, { force: true });
    throw new Error(`cannot write ${stem}: ${messageOf(cause)}`, { cause });
  }
}

export function* readPieces(file: Blob | string): Iterable<Uint8Array> {
  const descriptor = fs.openSync(typeof file === "string" ? file : pathOf(file), "r");
  try {
    const size = Math.min(PIECE_BYTES, fs.fstatSync(descriptor).size + 1);
    for (;;) {
      const piece = Buffer.allocUnsafe(size);
      const length = fs.readSync(descriptor, piece);
      if (length === 0) return;
      yield piece.subarray(0, length);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export async function hashPieces(
  pieces: Iterable<string | Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const piece of pieces) hasher.update(piece);
  return hasher.digest("hex");
}

/** The SHA-256 of a file of any size, in hex. */
export function hashFile(path: string): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const piece of readPieces(path)) hasher.update(piece);
  return hasher.digest("hex");
}

export const isIntact = (file: Blob): boolean =>
  fs.existsSync(pathOf(file)) && hashFile(pathOf(file)) === digestOf(file);
