/**
 * A stored result beside all that has been derived again. Each comparison notes its faults, and also
 * what it left out, so that the rest can be named as not checked.
 */
import type { Outcome } from "../defining/study.ts";
import { messageOf } from "../errors.ts";
import { piecesOf } from "../executing/folder.ts";
import { hashPieces } from "../executing/kept.ts";
import type { Gate } from "../judging/gate.ts";
import { compareTrees, isProse, type Match, show } from "./compare.ts";
import {
  digestColumns,
  FIELDS,
  isPage,
  type RecordedManifest,
  type ResultFolder,
} from "./result.ts";

/** Files by name; fields by path, as in `scores.0.lane`. A path stands for all below it. */
export type Unchecked = Record<"files" | Part, string[]>;
type Part = "receipt" | "manifest";

/** What may differ from the record, given how the code has changed since the run. */
export interface Leeway {
  isSameCode: boolean;
  /** Whether the study's own code is the same, so that it still writes the same files. */
  isSameStudy: boolean;
  prose: readonly string[];
}

const isWithin = (path: string[], above: string[]) => above.every((key, i) => key === path[i]);

/** For a table, the start of the first line that differs usually names its task. */
function firstDifference(file: string, texts: [Buffer, Buffer]): string {
  if (!/\.(csv|jsonl?|md|sha256)$/.test(file)) return "";
  const [ours, theirs] = texts.map((bytes) => bytes.toString().split("\n"));
  const lines = [...Array(Math.max(ours.length, theirs.length)).keys()];
  const differing = lines.filter((line) => ours[line] !== theirs[line]);
  const start = JSON.stringify((ours[differing[0]] || theirs[differing[0]] || "").slice(0, 70));
  const where = differing.length === 1 ? "in line" : `in ${differing.length} lines, first in line`;
  return ` ${where} ${differing[0] + 1}: ${start}`;
}

export class Ledger {
  readonly receipt: Record<string, unknown>;
  /** A check's `claim` is what holds if it has no fault. */
  readonly checks: { name: string; claim: string; faults: string[] }[] = [];
  /** Of the check that is under way. */
  readonly faults: string[] = [];
  readonly notes: string[] = [];
  /** As the study judges the result's evidence now, or else as they were recorded. */
  gates: readonly Gate[] = [];
  /** Files, fields and columns that changed code gives, and that the result does not have. */
  readonly lacking = new Set<string>();
  /** The paths that no comparison has reached. The empty path is the whole file. */
  private readonly open: Record<Part, string[][]> = { receipt: [[]], manifest: [[]] };
  private readonly checkedFiles: Set<string>;

  constructor(
    readonly folder: ResultFolder,
    readonly manifest: RecordedManifest,
    readonly leeway: Leeway,
  ) {
    this.receipt = folder.json(manifest.receipt_file, FIELDS);
    this.checkedFiles = new Set(["manifest.json", "hashes.json", manifest.receipt_file]);
  }

  /** Ends a check with the faults noted since the last, and returns whether it holds. */
  close(name: string, claim: string): boolean {
    const faults = this.faults.splice(0);
    this.checks.push({ name, claim, faults });
    return faults.length === 0;
  }

  /** A file too damaged to read is a fault like any other. */
  async check(name: string, claim: string, compare: () => unknown): Promise<boolean> {
    await Promise.try(compare).catch((error) => this.faults.push(messageOf(error)));
    return this.close(name, claim);
  }

  /** For values from another part of the record. A match shows nothing, so they stay unchecked. */
  crossCheck(part: Part, fields: object, source: string, tolerance = 0): Match[] {
    const { isSameCode } = this.leeway;
    const prose = part === "receipt" && !isSameCode ? this.leeway.prose : [];
    const asWritten = JSON.parse(JSON.stringify(fields));
    const matches = compareTrees(this[part], asWritten, { tolerance, prose });
    for (const { name, recorded, found, outcome } of matches) {
      if (outcome === "added" && !isSameCode) this.lacking.add(name);
      else if (outcome === "added" || outcome === "changed") {
        this.faults.push(
          `${name} is ${show(recorded)} in the ${part}, but ${show(found)} ${source}`,
        );
      }
    }
    return matches;
  }

  /** For values that were derived again. `fields` may be any part of the record. */
  compare(part: Part, fields: object, source: string, tolerance = 0): void {
    const leftOut = this.crossCheck(part, fields, source, tolerance)
      .filter(({ outcome }) => outcome === "missing" || outcome === "prose")
      .map(({ path }) => path);
    this.open[part] = this.open[part].flatMap((open) =>
      leftOut.some((path) => isWithin(open, path))
        ? [open]
        : leftOut.filter((path) => isWithin(path, open)),
    );
  }

  /** A file that was made from itself, being `evidence`, can differ but cannot count as checked. */
  async compareFiles(files: Outcome["files"], source: string, evidence = new Set<string>()) {
    const { folder, manifest, leeway } = this;
    for (const [file, content] of Object.entries(files)) {
      if (!folder.has(file)) {
        const mayBeNew = manifest.files ? !leeway.isSameCode : !leeway.isSameStudy;
        if (mayBeNew) this.lacking.add(file);
        else this.faults.push(`${file} is missing, though the study writes it`);
      } else if ((await hashPieces(piecesOf(content))) === (await folder.hash(file))) {
        if (!evidence.has(file)) this.checkedFiles.add(file);
      } else {
        const fresh = Buffer.concat([...piecesOf(content)].map((piece) => Buffer.from(piece)));
        const stored = folder.bytes(file);
        if (!leeway.isSameCode && this.isReworded(file, stored, fresh)) continue;
        this.faults.push(`${file} differs from ${source}${firstDifference(file, [stored, fresh])}`);
      }
    }
  }

  /** A reworded page must still name the verdict. A table may gain columns, but keeps its figures. */
  private isReworded(file: string, ...texts: [stored: Buffer, fresh: Buffer]): boolean {
    const { prose } = this.leeway;
    if (isPage(file, this.manifest) || isProse(file, prose)) {
      const verdict = new RegExp(`(?<!\\w)${RegExp.escape(String(this.receipt.branch))}(?!\\w)`);
      const [stored, fresh] = texts.map((text) => verdict.test(`${text}`.replaceAll("<wbr>", "")));
      return stored || !fresh;
    }
    if (!file.endsWith(".csv")) return false;
    const [stored, fresh] = texts.map((text) => digestColumns(`${text}`));
    const others = compareTrees(stored, fresh, { prose }, [file]).filter(
      ({ outcome }) => outcome !== "same",
    );
    // The same study writes the same columns, so there one that is lacking was deleted.
    const added = others.filter(({ outcome }) => outcome === "added" && !this.leeway.isSameStudy);
    for (const { name } of added) this.lacking.add(name);
    return (
      others.length > 0 && others.every((one) => one.outcome === "prose" || added.includes(one))
    );
  }

  unchecked(): Unchecked {
    const names = (part: Part) => this.open[part].map((path) => path.join("."));
    const files = this.folder.files.filter((file) => !this.checkedFiles.has(file));
    return { files, receipt: names("receipt"), manifest: names("manifest") };
  }
}
