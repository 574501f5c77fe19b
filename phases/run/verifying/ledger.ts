/**
 * A stored result beside all that has been derived again. Each comparison returns its faults and
 * notes what it covered, so that the rest can be named as not checked.
 */
import type { Outcome } from "../defining/study.ts";
import { piecesOf } from "../executing/folder.ts";
import { describeFileDifference, differences, uncovered } from "./differences.ts";
import { FIELDS, hashPieces, type RecordedManifest, type ResultFolder } from "./result.ts";

/** Files by name; fields by path, as in `scores.0.lane`. A path stands for all below it. */
export type Unchecked = Record<"files" | "receipt" | "manifest", string[]>;

export class Ledger {
  readonly receipt: Record<string, unknown>;
  /** The files that the study read to derive the rest. */
  readonly evidence = new Set<string>();
  private readonly derived = { receipt: [] as object[], manifest: [] as object[] };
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

  /** For a value that is only another part of the record: a match shows nothing, so none is noted. */
  contradictions(part: "receipt" | "manifest", fields: object, source: string, tolerance = 0) {
    const show = (value: unknown) => (JSON.stringify(value) ?? "absent").slice(0, 200);
    return differences(this[part], JSON.parse(JSON.stringify(fields)), tolerance)
      .filter(({ recorded }) => this.isSameCode || recorded !== undefined)
      .map(
        ({ path, recorded, found }) =>
          `${path} is ${show(recorded)} in the ${part}, but ${show(found)} ${source}`,
      );
  }

  compare(part: "receipt" | "manifest", fields: object, source: string, tolerance = 0): string[] {
    const worded = (key: string, value: unknown) =>
      key === "sentence" && !this.isSameCode ? undefined : value;
    const plain = JSON.parse(JSON.stringify(fields, worded));
    this.derived[part].push(plain);
    return this.contradictions(part, plain, source, tolerance);
  }

  /** A file that was made from itself, being among the `given`, can differ but cannot count as checked. */
  async compareFiles(
    files: Outcome["files"],
    source: string,
    given?: ReadonlySet<string>,
  ): Promise<string[]> {
    const { folder, isSameCode } = this;
    const faults: string[] = [];
    for (const [file, content] of Object.entries(files)) {
      if (!folder.has(file)) {
        if (isSameCode) faults.push(`${file} is missing`);
      } else if ((await hashPieces(piecesOf(content))) === (await folder.hash(file))) {
        if (!given?.has(file)) this.checkedFiles.add(file);
      } else {
        const found = Buffer.concat([...piecesOf(content)].map((piece) => Buffer.from(piece)));
        if (!isSameCode && this.isReworded(file, found.toString())) continue;
        faults.push(describeFileDifference(file, folder.bytes(file), found, source));
      }
    }
    return faults;
  }

  /** Whatever its wording, a page must still name the verdict. */
  private isReworded(file: string, fresh: string): boolean {
    const verdict = new RegExp(`(?<!\\w)${RegExp.escape(String(this.receipt.branch))}(?!\\w)`);
    const namesVerdict = (page: string) => verdict.test(page.replaceAll("<wbr>", ""));
    if (!/\.(md|html)$/.test(file)) return false;
    return namesVerdict(this.folder.text(file)) || !namesVerdict(fresh);
  }

  unchecked(): Unchecked {
    return {
      files: this.folder.files.filter((file) => !this.checkedFiles.has(file)),
      receipt: uncovered(this.receipt, this.derived.receipt),
      manifest: uncovered(this.manifest, this.derived.manifest),
    };
  }
}
