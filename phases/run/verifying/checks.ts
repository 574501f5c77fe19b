/** The checks that need no input, only the result and the code. */
import type { StoredResult, Study } from "../defining/study.ts";
import { receiptOf } from "../executing/execute.ts";
import { hashFileOf } from "../executing/stages.ts";
import { type Gate, gate } from "../judging/gate.ts";
import type { Code } from "../provenance/code.ts";
import { filesNotIn, findCommit, whyNoRepository } from "../provenance/git.ts";
import { FORMAT_VERSION, identityOf } from "../provenance/identity.ts";
import { reportFiles } from "../reporting/files.ts";
import { digestDifferences } from "./compare.ts";
import type { Ledger } from "./ledger.ts";
import { DIGESTS, type RecordedManifest, type ResultFolder, recordedStanding } from "./result.ts";
import { filesImplied } from "./unlisted.ts";

/** Tables hold figures rounded to six places or more. */
const TABLE_ROUNDING = 1e-6;

export async function checkFiles(folder: ResultFolder): Promise<string[]> {
  const found: Record<string, string> = {};
  for (const file of folder.files) found[file] = await folder.hash(file);
  delete found["hashes.json"];
  return digestDifferences(folder.json("hashes.json", DIGESTS), found, {
    changed: "does not match its hash",
    missing: "is missing",
    added: "was added",
  });
}

/** Finds a file that was deleted or added along with its line in hashes.json. */
export function checkContents(folder: ResultFolder, manifest: RecordedManifest): string[] {
  const named = (files: string[]) =>
    Object.fromEntries([...files, "manifest.json", "hashes.json"].map((file) => [file, true]));
  const written = manifest.files ?? filesImplied(folder, manifest);
  return digestDifferences(named(written), named(folder.files), {
    missing: "was written by the run, but is missing",
    added: manifest.files && "was not written by the run",
  });
}

/** Notes each reason as a fault, if the result says that it binds. */
export function refuteBinding({ manifest, faults }: Ledger, reasons: readonly string[] = []): void {
  if (manifest.standing !== "binding") return;
  faults.push(...reasons.map((reason) => `the result claims to bind, but ${reason}`));
}

/** `written` is the manifest before any upgrade, since its identity is a digest of that. */
function checkManifest(ledger: Ledger, written: RecordedManifest, study: Study, code: Code) {
  const { branch, non_binding_reasons, source_hashes: sourceHashes, backend } = written;
  const specs = Object.keys(study.specs).filter((field) => field in written);
  const specHashes = Object.fromEntries(specs.map((field) => [field, String(written[field])]));
  const identity = identityOf(study, written, { sourceHashes, specHashes }, backend);
  const format = { format_version: FORMAT_VERSION };
  const head = { ...format, tool: "gaugelab", study: study.name, identity, barriers: {} };
  ledger.compare("manifest", head, "by its other fields");
  ledger.compare("receipt", format, "by the manifest");
  if (ledger.leeway.isSameCode) {
    const ofCode = { script: code.script, source_hashes: code.sourceHashes, ...code.specHashes };
    const amendments = study.amendments ?? (written.amendments && []);
    ledger.compare("manifest", { ...ofCode, amendments }, "by the code");
  }

  const binding = written.standing === "binding";
  ledger.crossCheck("manifest", { binding }, "by its standing");
  ledger.crossCheck("receipt", { branch, binding, non_binding_reasons }, "in the manifest");
  refuteBinding(ledger, written.git_commit ? non_binding_reasons : ["it names no commit"]);
}

/** A barrier's hash is on record twice: in the manifest, and in a file beside the barrier's own. */
function barriersOf({ folder, manifest }: Ledger): string[] {
  const hasHashFile = (file: string) =>
    folder.has(hashFileOf(file)) && folder.text(hashFileOf(file)).slice(64) === `  ${file}\n`;
  return [...new Set([...Object.keys(manifest.barriers), ...folder.files.filter(hasHashFile)])];
}

async function checkBarrier(ledger: Ledger, file: string): Promise<void> {
  const hash = await ledger.folder.hash(file);
  if (ledger.manifest.barriers[file] !== hash) {
    ledger.faults.push(`${file} does not match the barrier hash in manifest.json`);
  } else ledger.compare("manifest", { barriers: { [file]: hash } }, "by the file");
  if (ledger.folder.text(hashFileOf(file)) !== `${hash}  ${file}\n`) {
    ledger.faults.push(`${file} does not match the barrier hash in ${hashFileOf(file)}`);
  } else await ledger.compareFiles({ [hashFileOf(file)]: `${hash}  ${file}\n` }, "its hash");
}

/** Even where the study derives nothing again, a gate's status follows from its own fields. */
function checkGates(ledger: Ledger, gates: readonly Gate[]): void {
  const judge = ({ name, figure, threshold, status }: Gate) => {
    const unless = status === "not applicable" && "it was not";
    return { status: gate({ name, subject: name, figure, threshold, unless }).status };
  };
  ledger.crossCheck("receipt", { gate_results: gates.map(judge) }, "by its figure and threshold");
}

/** Asks the study for all that follows from the result's evidence, and compares it. */
async function checkRebuilt(ledger: Ledger, study: Study): Promise<void> {
  const { folder, manifest } = ledger;
  const evidence = new Set<string>();
  const bytes = (file: string) => {
    evidence.add(file);
    return folder.bytes(file);
  };
  const stored: StoredResult = {
    standing: recordedStanding(manifest),
    inputs: manifest.inputs,
    settings: manifest.settings,
    has: folder.has,
    bytes,
    read: (file) => bytes(file).toString(),
    barrier(file) {
      if (Object.hasOwn(manifest.barriers, file)) return manifest.barriers[file];
      throw new Error(`the manifest lists no barrier ${file}`);
    },
  };
  const rebuilt = (await study.rebuild?.(stored)) ?? {};
  const fields = { branch: rebuilt.receipt?.branch, ...rebuilt.manifest };
  ledger.compare("receipt", receiptOf(rebuilt), "by the tables", TABLE_ROUNDING);
  ledger.compare("manifest", fields, "by the tables", TABLE_ROUNDING);
  const pages = reportFiles({ ...rebuilt, receiptFile: manifest.receipt_file }, stored.standing);
  await ledger.compareFiles({ ...rebuilt.files, ...pages }, "what the evidence gives", evidence);
  refuteBinding(ledger, rebuilt.reasons);
  ledger.gates = rebuilt.gates ?? ledger.gates;
}

/** Returns whether git shows that the code of a binding result was committed. */
export async function checkRecord(
  ledger: Ledger,
  written: RecordedManifest,
  study: Study,
  code: Code,
) {
  const whole = written.files
    ? "just the files that the run wrote"
    : "each file that its record implies";
  await ledger.check("contents", `it holds ${whole}`, () => {
    ledger.faults.push(...checkContents(ledger.folder, written));
    ledger.compare("manifest", { files: written.files }, "in the folder");
  });
  if (!written.files) {
    ledger.notes.push(
      "Not checked: whether any other file was deleted, since this result is too old to list its files.",
    );
  }
  await ledger.check("manifest", "it agrees with itself and with the receipt", () =>
    checkManifest(ledger, written, study, code),
  );
  for (const file of barriersOf(ledger)) {
    await ledger.check("barrier", `${file} has the recorded hash`, () =>
      checkBarrier(ledger, file),
    );
  }
  const gates = ledger.receipt.gate_results as Gate[] | undefined;
  const claim = "each status follows from its figure and threshold";
  if (gates && (await ledger.check("gates", claim, () => checkGates(ledger, gates))))
    ledger.gates = gates;
  if (study.rebuild) {
    const holds = "what follows from the evidence is as recorded";
    await ledger.check("verdict", holds, () => checkRebuilt(ledger, study));
  }
  if (written.standing !== "binding" || !written.git_commit) return false;
  const commit = findCommit(code.project, written.git_commit);
  if (!commit) {
    const why = whyNoRepository(code.project) ?? "git has no such commit here";
    ledger.notes.push(`Whether the code was committed is unknown: ${why}.`);
    return false;
  }
  return ledger.check("commit", "it holds the code that ran", () => {
    for (const name of filesNotIn(code.project, commit, written.source_hashes)) {
      refuteBinding(ledger, [`${name} as it ran is not in its commit`]);
    }
    ledger.compare("manifest", { git_commit: commit }, "in git");
  });
}
