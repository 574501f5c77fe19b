/**
 * What a thread has read while doing units. A unit may use what an earlier one loaded, so it depends
 * on all of the journal so far, and it counts only while each of those files has the same content.
 */
import * as fs from "node:fs";
import { join, relative } from "node:path";
import { isInside, PACKAGE_ROOT } from "../provenance/project.ts";
import {
  ChangedError,
  checkOlderThan,
  checkUnchanged,
  hasChangedSince,
  noteFile,
  type Reads,
  type Stamps,
  stampOf,
} from "../provenance/reads.ts";
import { sha256 } from "../reporting/formats.ts";
import { hashFile } from "./kept.ts";

/** What a run has hashed, which must stay as it was. */
export interface Watch {
  /** Checked whenever anything is stored, since it can be loaded unseen. */
  code: Stamps;
  /** What the plan read. A change matters only to work that reads the file again. */
  data: Stamps;
  /** The digests of those that the plan wrote first, as another shard's plan may do again. */
  rewritten: Map<string, string>;
  /** When the study's modules were loaded, by the wall clock. */
  since: number;
  /** A digest of all that the run declares, and of its options. */
  run: string;
}

/** A journal's file, and how many of its lines a unit depends on. */
export type Bookmark = [file: string, lines: number];

type Entry = [path: string, digest: string];

/** Stands in an entry for whatever was read unseen. Only the very same run may then reuse the unit. */
const UNSEEN = "";

const ABSENT = "absent";

/** A file's date can lag behind the clock by so many milliseconds. */
const FILE_CLOCK_LAG = 20;

export function digestPath(path: string): string {
  if (!stampOf(path)) return ABSENT;
  return fs.statSync(path).isFile()
    ? hashFile(path)
    : sha256(fs.readdirSync(path).sort().join("\0"));
}

/** Throws if the plan read one of these files too, and it has changed since. */
export function checkReread({ data, rewritten }: Watch, paths: Iterable<string>): void {
  for (const path of paths) {
    const stamp = data.has(path) && (stampOf(path) ?? ABSENT);
    if (!stamp || stamp === data.get(path)) continue;
    if (!rewritten.has(path) || rewritten.get(path) !== digestPath(path))
      throw new ChangedError(path);
    data.set(path, stamp);
  }
}

export class Journal {
  private readonly name = `${crypto.randomUUID()}.reads`;
  private readonly lines = new Set<string>();
  /** Read before the first unit, so any unit may be reading them still. */
  private readonly shared: string[];
  private readonly modules = new Set<string>();
  private lastMark = Date.now();

  /** Make it when the job has started. */
  constructor(
    private readonly folder: string,
    private readonly workFolder: string,
    private readonly watch: Watch,
    private readonly reads: Reads,
  ) {
    this.shared = reads.inputs();
  }

  /** Call it before storing anything. It throws if the code or the data is not what was hashed. */
  mark(): Bookmark | undefined {
    if (!Bun.isMainThread) this.noteImports();
    const { files, absent, isPartial } = this.reads;
    const inputs = this.reads.inputs();
    checkUnchanged(this.watch.code);
    checkReread(this.watch, [...this.shared, ...inputs, ...absent]);
    for (const path of inputs) {
      const [stamp, now] = [files.get(path), stampOf(path)];
      // Scratch: it has gone again, or has just been written, as by a program that the unit started.
      if (!now || (isPartial && hasChangedSince(this.lastMark - FILE_CLOCK_LAG, path))) continue;
      this.addPath(path, () => (now === stamp ? digestPath(path) : "changed as it was read"));
    }
    for (const path of [...absent]) if (!stampOf(path)) this.addPath(path, () => ABSENT);
    if (isPartial) this.add([UNSEEN, this.watch.run]);
    files.clear();
    absent.clear();
    this.lastMark = Date.now();
    return this.lines.size > 0 ? [this.name, this.lines.size] : undefined;
  }

  /** What a job imports by a computed name is not among the hashed code, so it counts as read. */
  private noteImports(): void {
    for (const path of Object.keys(require.cache)) {
      if (this.modules.has(path) || this.watch.code.has(path)) continue;
      this.modules.add(path);
      if (!stampOf(path) || isInside(join(PACKAGE_ROOT, "engine"), path)) continue;
      noteFile(this.reads, [path]);
      if (this.reads.files.has(path)) checkOlderThan(this.watch.since, [path]);
    }
  }

  private addPath(path: string, digest: () => string): void {
    if (isInside(this.workFolder, path) || this.reads.written.has(path)) return;
    this.add([isInside(process.cwd(), path) ? relative(".", path) || "." : path, digest()]);
  }

  /** A unit that resumes depends on what its first attempt read. */
  adopt([file, lines]: Bookmark): void {
    for (const entry of entriesOf(join(this.folder, file)).slice(0, lines)) this.add(entry);
  }

  private add(entry: Entry): void {
    const line = `${JSON.stringify(entry)}\n`;
    if (this.lines.has(line)) return;
    fs.mkdirSync(this.folder, { recursive: true });
    fs.appendFileSync(join(this.folder, this.name), line);
    this.lines.add(line);
  }
}

/** As many as are whole. */
function entriesOf(journal: string): Entry[] {
  return fs.existsSync(journal)
    ? (Bun.JSONL.parseChunk(fs.readFileSync(journal)).values as Entry[])
    : [];
}

/** Gives a function that says what has changed of all that a unit read, if anything has. */
export function changeFinder(folder: string, run: string) {
  const digests = new Map([[UNSEEN, run]]);
  const journals = new Map<string, { holding: number; next?: string }>();
  function check(file: string) {
    const entries = entriesOf(join(folder, file));
    const at = entries.findIndex(
      ([path, digest]) => digests.getOrInsertComputed(path, digestPath) !== digest,
    );
    return at < 0 ? { holding: entries.length } : { holding: at, next: entries[at][0] };
  }
  return (bookmark?: Bookmark): string | undefined => {
    if (!bookmark) return undefined;
    const { holding, next } = journals.getOrInsertComputed(bookmark[0], check);
    if (bookmark[1] <= holding) return undefined;
    if (next === undefined) return "damaged";
    return next === UNSEEN ? "made with other options or data" : `made before ${next} changed`;
  };
}
