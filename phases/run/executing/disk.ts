/** Writes that happen whole or not at all, even while another run uses the same folders. */
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import stubborn from "stubborn-fs";
import { messageOf } from "../errors.ts";

/** Renames a file or folder. On Windows that fails for as long as a scanner holds it, so this waits. */
export function rename(from: string, to: string): void {
  stubborn.retry.renameSync({ timeout: 10_000 })(from, to);
}

/** A name beside `path` that no other process, on this machine or another, will choose. */
export function temporaryName(path: string): string {
  return `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`;
}

/** Whether a step failed because a path came or went under it. */
function lostRace(error: unknown): boolean {
  const { code = "", cause } = error as NodeJS.ErrnoException;
  return ["ENOENT", "ENOTEMPTY", "EEXIST"].includes(code) || (cause ? lostRace(cause) : false);
}

/** Runs hold no lock, which a killed job would leave behind. A step that loses a race is redone. */
export function redoIfRaced<Value>(step: () => Value, triesLeft = 20): Value {
  try {
    return step();
  } catch (error) {
    if (triesLeft === 0 || !lostRace(error)) throw error;
    return redoIfRaced(step, triesLeft - 1);
  }
}

/** Renames it first, so that a run that still uses the folder finds all of it or none. */
export function removeFolder(path: string, stem = path): void {
  const doomed = temporaryName(stem);
  redoIfRaced(() => existsSync(path) && rename(path, doomed));
  redoIfRaced(() => rmSync(doomed, { recursive: true, force: true }));
}

/** Removes what killed runs left under the temporary names of `path`. */
export function removeLeftovers(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    const stem = /^(.*)\.[\da-f]{8}\.tmp$/s.exec(name)?.[1];
    if (stem === basename(path)) removeFolder(join(dirname(path), name), path);
  }
}

/** Writes a file by a rename, so that it is never seen half written. `flush` waits for the disk. */
export function writeWhole(
  path: string,
  content: string | Uint8Array,
  { flush = false } = {},
): void {
  const temporary = temporaryName(path);
  try {
    writeFileSync(temporary, content, { flush });
    rename(temporary, path);
  } catch (cause) {
    rmSync(temporary, { force: true });
    throw new Error(`cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}
