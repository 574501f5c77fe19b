/** The checks that need no input, only the result and the code. Each returns its faults. */
import type { Rebuilt, RecordedCommand, StoredResult, Study } from "../defining/study.ts";
import { receiptOf } from "../executing/execute.ts";
import { hashFileOf } from "../executing/stages.ts";
import type { Code } from "../provenance/code.ts";
import { filesNotIn } from "../provenance/git.ts";
import { FORMAT_VERSION, identityOf } from "../provenance/identity.ts";
import { digestDifferences } from "./differences.ts";
import type { Ledger } from "./ledger.ts";
import { DIGESTS, type RecordedManifest, type ResultFolder } from "./result.ts";

/** Tables hold figures rounded to six places or more. */
const TABLE_ROUNDING = 1e-6;

export function commandOf(
  { arguments: args, settings }: RecordedManifest,
  study: Study,
): RecordedCommand {
  const recorded = { arguments: args, settings };
  return study.upgrade?.(structuredClone(recorded)) ?? recorded;
}

export async function checkFiles(folder: ResultFolder): Promise<string[]> {
  const found: Record<string, string> = {};
  for (const file of folder.files)
    if (file !== "hashes.json") found[file] = await folder.hash(file);
  return digestDifferences(folder.json("hashes.json", DIGESTS), found, {
    changed: "does not match its hash",
    missing: "is missing",
    added: "was added",
  });
}

export function checkManifest(ledger: Ledger, study: Study, code: Code): string[] {
  const { manifest } = ledger;
  const { branch, standing, non_binding_reasons, source_hashes: sourceHashes } = manifest;
  const specs = Object.keys(study.specs).filter((field) => field in manifest);
  const specHashes = Object.fromEntries(specs.map((field) => [field, String(manifest[field])]));
  const identity = identityOf(
    study,
    manifest,
    { sourceHashes, specHashes },
    manifest.backend?.name,
  );
  const binding = standing === "binding";
  const format = { format_version: FORMAT_VERSION };
  const ofCode = { script: code.script, source_hashes: code.sourceHashes, ...code.specHashes };
  return [
    ...ledger.compare(
      "manifest",
      { ...format, tool: "gaugelab", study: study.name, identity },
      "by its other fields",
    ),
    ...ledger.compare("manifest", ledger.isSameCode ? ofCode : {}, "by the code"),
    ...ledger.compare("receipt", format, "by the manifest"),
    ...ledger.contradictions("manifest", { binding }, "by its standing"),
    ...ledger.contradictions(
      "receipt",
      { branch, binding, non_binding_reasons },
      "in the manifest",
    ),
    ...(binding === non_binding_reasons.length > 0
      ? [`the standing ${standing} does not go with the reasons given`]
      : []),
    ...(binding && !manifest.git_commit ? ["the result claims to bind, but names no commit"] : []),
  ];
}

/** A barrier's hash is on record twice, and neither record may drop it. */
export async function checkBarriers(ledger: Ledger): Promise<string[]> {
  const { folder, manifest } = ledger;
  const faults = folder.files
    .filter(
      (file) =>
        !(file in manifest.barriers) && folder.has(hashFileOf(file)) && !file.endsWith(".sha256"),
    )
    .filter((file) => folder.text(hashFileOf(file)).slice(64) === `  ${file}\n`)
    .map((file) => `${file} has a barrier hash, but the manifest does not list it`);
  for (const file of Object.keys(manifest.barriers)) {
    const [hash, hashFile] = [await folder.hash(file), hashFileOf(file)];
    const stale = await ledger.compareFiles({ [hashFile]: `${hash}  ${file}\n` }, "the barriers");
    if (stale.length > 0 || !folder.has(hashFile))
      faults.push(`${file} does not match the barrier hash in ${hashFile}`);
    faults.push(...ledger.compare("manifest", { barriers: { [file]: hash } }, "by the file"));
  }
  return faults;
}

/** Asks the study for all that follows from the result's evidence. */
export async function rebuild(
  { folder, manifest, evidence }: Ledger,
  study: Study,
): Promise<Rebuilt> {
  const bytes = (file: string) => {
    evidence.add(file);
    return folder.bytes(file);
  };
  const stored: StoredResult = {
    standing: { kind: manifest.standing, reasons: manifest.non_binding_reasons },
    inputs: manifest.inputs,
    settings: commandOf(manifest, study).settings,
    has: folder.has,
    bytes,
    read: (file) => bytes(file).toString(),
    barrier(file) {
      if (Object.hasOwn(manifest.barriers, file)) return manifest.barriers[file];
      throw new Error(`the manifest lists no barrier ${file}`);
    },
  };
  return (await study.rebuild?.(stored)) ?? { receipt: study.rederive?.(stored.read) };
}

export async function checkRebuilt(ledger: Ledger, rebuilt: Rebuilt): Promise<string[]> {
  const manifest = { branch: rebuilt.receipt?.branch, ...rebuilt.manifest };
  const reasons = ledger.manifest.standing === "binding" ? (rebuilt.reasons ?? []) : [];
  return [
    ...ledger.compare("receipt", receiptOf(rebuilt), "by the tables", TABLE_ROUNDING),
    ...ledger.compare("manifest", manifest, "by the tables", TABLE_ROUNDING),
    ...(await ledger.compareFiles(rebuilt.files ?? {}, "what the evidence gives", ledger.evidence)),
    ...reasons.map((reason) => `the result claims to bind, but ${reason}`),
  ];
}

export function checkCommit(ledger: Ledger, { project }: Code, commit: string): string[] {
  ledger.compare("manifest", { git_commit: commit }, "in git");
  return filesNotIn(project, commit, ledger.manifest.source_hashes).map(
    (name) => `the result claims to bind, but ${name} as it ran is not in its commit`,
  );
}
