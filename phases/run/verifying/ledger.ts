/**
 * A stored result beside all that has been derived again. Each comparison notes its faults, and also
 * what it covered, so that the rest can be named as not checked.
 */
import type { Outcome } from "../defining/study.ts";
import { piecesOf } from "../executing/folder.ts";
import { describeFileDifference, differences, show, uncovered } from "./differences.ts";
import { FIELDS, hashPieces, type RecordedManifest, type ResultFolder } from "./result.ts";

/** Files by name; fields by path, as in `scores.0.lane`. A path stands for all below it. */
export type Unchecked = Record<"files" | Part, string[]>;
type Part = "receipt" | "manifest";

export class Ledger {
  readonly receipt: Record<string, unknown>;
  readonly faults: string[] = [];
  /** Files and fields that changed code gives, and that the result does not have. */
  readonly lacking = new Set<string>();
  private readonly derived: Record<Part, object[]> = { receipt: [], manifest: [] };
  private readonly checkedFiles: Set<string>;

  /** Other code may word its pages otherwise, and may give fields and files that are new. */
  constructor(
    readonly folder: ResultFolder,
    readonly manifest: RecordedManifest,
    readonly isSameCode: boolean,
  ) {
    this.receipt = folder.json(manifest.receipt_file, FIELDS);
    this.checkedFiles = new Set(["manifest.json", "hashes.json", manifest.receipt_file]);
  }

  /** For values from another part of the record. A match shows nothing, so they stay unchecked. */
  crossCheck(part: Part, fields: object, source: string, tolerance = 0): void {
    for (const { path, recorded, found } of differences(this[part], fields, tolerance)) {
      if (recorded === undefined && !this.isSameCode) this.lacking.add(path);
      else
        this.faults.push(
          `${path} is ${show(recorded)} in the ${part}, but ${show(found)} ${source}`,
        );
    }
  }

  /** For values that were derived again. */
  compare(part: Part, fields: object, source: string, tolerance = 0): void {
    const isWording = (key: string) => key === "sentence" && !this.isSameCode;
    const json = JSON.stringify(fields, (key, value) => (isWording(key) ? undefined : value));
    this.crossCheck(part, JSON.parse(json), source, tolerance);
    this.derived[part].push(JSON.parse(json));
  }

  /** A file that was made from itself, being `evidence`, can differ but cannot count as checked. */
  async compareFiles(files: Outcome["files"], source: string, evidence = new Set<string>()) {
    const { folder, isSameCode } = this;
    for (const [file, content] of Object.entries(files)) {
      if (!folder.has(file) && !isSameCode) {
        this.lacking.add(file);
      } else if ((await hashPieces(piecesOf(content))) === (await folder.hash(file))) {
        if (!evidence.has(file)) this.checkedFiles.add(file);
      } else {
        const fresh = Buffer.concat([...piecesOf(content)].map((piece) => Buffer.from(piece)));
        if (!isSameCode && this.isReworded(file, fresh)) continue;
        this.faults.push(describeFileDifference(file, folder.bytes(file), fresh, source));
      }
    }
  }

  /** Whatever its wording, a page must still name the verdict. */
  private isReworded(file: string, fresh: Buffer): boolean {
    const verdict = new RegExp(`(?<!\\w)${RegExp.escape(String(this.receipt.branch))}(?!\\w)`);
    const namesVerdict = (page: Buffer) => verdict.test(page.toString().replaceAll("<wbr>", ""));
    return (
      /\.(md|html)$/.test(file) && (namesVerdict(this.folder.bytes(file)) || !namesVerdict(fresh))
    );
  }

  unchecked(): Unchecked {
    return {
      files: this.folder.files.filter((file) => !this.checkedFiles.has(file)),
      receipt: uncovered(this.receipt, this.derived.receipt),
      manifest: uncovered(this.manifest, this.derived.manifest),
    };
  }
}
