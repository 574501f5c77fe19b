/**
 * What a thread has read while doing units. A unit may use what an earlier one loaded, so it depends
 * on all of the journal so far, and it counts only while each of those files has the same content.
 */
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
} from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../provenance/project.ts";
import {
  ChangedError,
  checkUnchanged,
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

function digestPath(path: string): string | undefined {
  if (!stampOf(path)) return undefined;
  return statSync(path).isFile() ? hashFile(path) : sha256(readdirSync(path).sort().join("\0"));
}

/** Throws if the plan read one of these files too, and it has changed since. */
export function checkReread({ data }: Watch, paths: Iterable<string>): void {
  for (const path of paths) {
    if (data.has(path) && stampOf(path) !== data.get(path)) throw new ChangedError(path);
  }
}

export class Journal {
  private readonly name = `${crypto.randomUUID()}.reads`;
  private readonly lines = new Set<string>();
  /** Read before the first unit, so any unit may be reading them still. */
  private shared: string[] = [];

  constructor(
    private readonly folder: string,
    private readonly workFolder: string,
    private readonly watch: Watch,
    private readonly reads: Reads,
  ) {}

  /** Call it when the job has started. */
  begin(): void {
    this.shared = [...this.reads.files.keys()];
  }

  /** Call it before storing anything. It throws if the code or the data is not what was hashed. */
  mark(): Bookmark | undefined {
    const { files, isPartial } = this.reads;
    checkUnchanged(this.watch.code);
    checkReread(this.watch, [...this.shared, ...files.keys()]);
    for (const [path, stamp] of [...files]) {
      const now = stampOf(path);
      // What has gone again, or lies in the work folder, was the run's own scratch.
      if (!now || isInside(this.workFolder, path)) continue;
      const name = isInside(process.cwd(), path) ? relative(".", path) || "." : path;
      this.add([name, (now === stamp && digestPath(path)) || "changed as it was read"]);
    }
    files.clear();
    if (isPartial) this.add([UNSEEN, this.watch.run]);
    return this.lines.size > 0 ? [this.name, this.lines.size] : undefined;
  }

  /** A unit that resumes depends on what its first attempt read. */
  adopt([file, lines]: Bookmark): void {
    for (const entry of entriesOf(join(this.folder, file)).slice(0, lines)) this.add(entry);
  }

  private add(entry: Entry): void {
    const line = `${JSON.stringify(entry)}\n`;
    if (this.lines.has(line)) return;
    mkdirSync(this.folder, { recursive: true });
    appendFileSync(join(this.folder, this.name), line);
    this.lines.add(line);
  }
}

/** As many as are whole. */
function entriesOf(journal: string): Entry[] {
  return existsSync(journal) ? (Bun.JSONL.parseChunk(readFileSync(journal)).values as Entry[]) : [];
}

/** Gives a function that says what has changed of all that a unit read, if anything has. */
export function changeFinder(folder: string, run: string) {
  const digests = new Map<string, string | undefined>([[UNSEEN, run]]);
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
