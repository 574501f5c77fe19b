/**
 * Which files a piece of work reads. An author cannot be relied on to list them, so, as build tools
 * do, we wrap the functions that read. They behave as before, and tell us their first argument.
 */
import { Database } from "bun:sqlite";
import { AsyncLocalStorage } from "node:async_hooks";
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";

/** By path: a text that changes whenever the file is written, even if its old content is put back. */
export type Stamps = Map<string, string>;

export class Reads {
  /** Files and listed folders, as they were when first read. */
  readonly files: Stamps = new Map();
  /** Paths that were looked for, and not found. */
  readonly absent = new Set<string>();
  /** What the work wrote itself: its scratch, caches and logs. */
  readonly written = new Set<string>();
  /** The work also used something whose reading we cannot follow, such as another program. */
  isPartial = false;

  /** The files that it read, and did not write. */
  inputs(): string[] {
    return [...this.files.keys()].filter((path) => !this.written.has(path));
  }
}

function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // It is for whoever reads it to say what is wrong with the path.
  }
}

/** An installer links one file into many projects, and each new link counts as a change of status. */
const changedAt = (stat: fs.Stats) => (stat.nlink > 1 ? stat.mtimeMs : stat.ctimeMs);

export function stampOf(path: string): string | undefined {
  const stat = statOf(path);
  if (!stat?.isFile() && !stat?.isDirectory()) return undefined;
  return `${stat.size} ${changedAt(stat)}`;
}

export class ChangedError extends Error {
  constructor(path: string) {
    super(
      `${path} changed during the run, so nothing that may have read it was kept. ` +
        "Give the command again when the file is as you want it.",
    );
  }
}

export function checkUnchanged(stamps: Stamps): void {
  for (const [path, stamp] of stamps) if (stampOf(path) !== stamp) throw new ChangedError(path);
}

/** A date in the future is a wrong clock's. */
export function hasChangedSince(time: number, path: string): boolean {
  const stat = statOf(path);
  const changed = stat?.isFile() ? changedAt(stat) : 0;
  return time < changed && changed < Date.now() + 1;
}

/** For files that were loaded before we could stamp them. */
export function checkOlderThan(time: number, paths: Iterable<string>): void {
  for (const path of paths) if (hasChangedSince(time, path)) throw new ChangedError(path);
}

const current = new AsyncLocalStorage<Reads>();
let wholeThread: Reads | undefined;
let isListening = false;

/** The system's and an executable's own files are no data, nor are packages, wherever Bun has them. */
const NO_DATA = /^\/(proc|sys|\$bunfs)\/|[\\/]node_modules[\\/]|@@@\d+[\\/]/;

/** The data file that an argument names, if it names one. */
function pathOf(given: unknown): string | undefined {
  const isFileUrl = given instanceof URL && given.protocol === "file:";
  const name = isFileUrl ? Bun.fileURLToPath(given) : ((given as File)?.name ?? given);
  const path = typeof name === "string" && resolve(name);
  return path && !NO_DATA.test(path) ? path : undefined;
}

function noteWrite(reads: Reads, [given]: unknown[]): void {
  const path = pathOf(given);
  if (!path) return;
  reads.written.add(path);
  reads.files.delete(path);
}

function noteAbsence(reads: Reads, [given]: unknown[]): void {
  const path = pathOf(given);
  if (path && !stampOf(path)) reads.absent.add(path);
}

export function noteFile(reads: Reads, [given, flags]: unknown[]): void {
  const path = pathOf(given);
  if (typeof flags === "string" && /^[wa][sx+]*$/.test(flags)) {
    noteWrite(reads, [path]);
    return;
  }
  if (!path || reads.files.has(path)) return;
  // A folder's digest does not reach the folders inside it.
  if (Object(flags).recursive) reads.isPartial = true;
  const stamp = stampOf(path);
  if (stamp) reads.files.set(path, stamp);
  else reads.absent.add(path);
}

function notePartial(reads: Reads): void {
  reads.isPartial = true;
}

type Note = (reads: Reads, args: unknown[], self: unknown) => void;

function listen(): void {
  if (isListening) return;
  isListening = true;
  const wrap = (owner: object, names: string, note: Note) => {
    for (const name of names.split(" ")) {
      const apply = (original: () => unknown, self: unknown, args: unknown[]) => {
        const reads = current.getStore() ?? wholeThread;
        if (reads) note(reads, args, self);
        return Reflect.apply(original, self, args);
      };
      Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
    }
  };
  wrap(fs, "readFile readFileSync open openSync createReadStream readdir readdirSync", noteFile);
  wrap(fs.promises, "readFile open readdir", noteFile);
  wrap(Bun, "file mmap", noteFile);
  wrap(fs, "existsSync accessSync", noteAbsence);
  wrap(fs.promises, "access", noteAbsence);
  wrap(fs, "writeFile writeFileSync appendFile appendFileSync createWriteStream", noteWrite);
  wrap(fs.promises, "writeFile appendFile", noteWrite);
  wrap(Bun, "write", noteWrite);
  wrap(Blob.prototype, "write writer", (reads, _, file) => noteWrite(reads, [file]));
  wrap(fs, "renameSync", (reads, [, to]) => noteWrite(reads, [to]));
  wrap(fs.promises, "rename", (reads, [, to]) => noteWrite(reads, [to]));
  wrap(fs, "globSync opendirSync copyFileSync cpSync", notePartial);
  wrap(fs.promises, "glob opendir copyFile cp", notePartial);
  wrap(Database.prototype, "query prepare", notePartial);
  wrap(Bun, "spawn spawnSync $", notePartial);
  wrap(Bun.Glob.prototype, "scan scanSync", notePartial);
  wrap(childProcess, "spawn spawnSync exec execSync execFile execFileSync fork", notePartial);
  wrap(globalThis, "fetch", notePartial);
  syncBuiltinESMExports();
}

/** Notes what `work` reads, and all that it awaits, but not other work that runs meanwhile. */
export function noting<Value>(reads: Reads, work: () => Value): Value {
  listen();
  return current.run(reads, work);
}

/** For a worker, where the modules that it has yet to load count too. */
export function noteWholeThread(): Reads {
  listen();
  wholeThread ??= new Reads();
  return wholeThread;
}
