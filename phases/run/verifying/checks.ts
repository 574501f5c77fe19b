/** The checks that need only the result folder. Each returns the faults that it finds. */

import type { Study } from "../defining/study.ts";
import { hashCode } from "../executing/prepare.ts";
import { hashFileOf } from "../executing/stages.ts";
import { sha256 } from "../reporting/formats.ts";
import { digestDifferences, figureDifferences } from "./differences.ts";
import { HASHES, RECEIPT, type RecordedManifest, type ResultFolder } from "./result.ts";

/** Tables hold figures rounded to six places or more. */
const TABLE_ROUNDING = 1e-6;

export function checkFiles(folder: ResultFolder): string[] {
  const files = folder.files.filter((file) => file !== "hashes.json");
  const found = Object.fromEntries(files.map((file) => [file, sha256(folder.bytes(file))]));
  return digestDifferences(folder.json("hashes.json", HASHES), found, {
    changed: "does not match its hash",
    missing: "is missing",
    added: "was added",
  });
}

export function checkBarriers(folder: ResultFolder, manifest: RecordedManifest): string[] {
  return Object.entries(manifest.barriers).flatMap(([file, recorded]) => {
    const records = {
      "manifest.json": recorded,
      [hashFileOf(file)]: folder.text(hashFileOf(file)).slice(0, 64),
    };
    const found = sha256(folder.bytes(file));
    return Object.entries(records)
      .filter(([, hash]) => hash !== found)
      .map(([record]) => `${file} does not match the barrier hash in ${record}`);
  });
}

export function checkVerdict(
  folder: ResultFolder,
  manifest: RecordedManifest,
  study: Study,
): string[] {
  const receipt = folder.json(manifest.receipt_file, RECEIPT);
  const compare = (source: string, found: unknown) =>
    figureDifferences(receipt, found, TABLE_ROUNDING).map(
      ({ figure, recorded, found }) =>
        `${figure} is ${recorded} in the receipt, but ${found} ${source}`,
    );
  return [
    ...compare("in the manifest", {
      branch: manifest.branch,
      binding: manifest.standing === "binding",
    }),
    ...compare("by the tables", study.rederive?.(folder.text) ?? {}),
  ];
}

/** Changed code is no fault of the result, but it can explain one. */
export function codeChanges(manifest: RecordedManifest, script: string, study: Study): string[] {
  const { sourceHashes, specHashes } = hashCode(script, study);
  const phrases = { changed: "has changed", missing: "is gone", added: "is new" };
  const specs = Object.keys(specHashes).filter((field) => specHashes[field] !== manifest[field]);
  return [
    ...digestDifferences(manifest.source_hashes, sourceHashes, phrases),
    ...specs.map((field) => `${study.specs[field]} has changed`),
  ];
}
