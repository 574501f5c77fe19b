/** Writes that happen whole or not at all. */
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { messageOf } from "../errors.ts";

/** A name beside `path` that no other process, on this machine or another, will choose. */
export function temporaryName(path: string): string {
  return `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`;
}

export function writeWhole(
  path: string,
  content: string | Uint8Array,
  { flush = false } = {},
): void {
  const temporary = temporaryName(path);
  try {
    writeFileSync(temporary, content, { flush });
    renameSync(temporary, path);
  } catch (cause) {
    rmSync(temporary, { force: true });
    throw new Error(`cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}
