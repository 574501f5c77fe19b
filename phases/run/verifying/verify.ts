/** Runs the checks of a result folder in order, cheapest first. */
import type { Study } from "../defining/study.ts";
import { messageOf } from "../errors.ts";
import type { Gate } from "../judging/gate.ts";
import type { Code } from "../provenance/code.ts";
import { findCommit } from "../provenance/git.ts";
import {
  checkBarriers,
  checkCommit,
  checkFiles,
  checkManifest,
  checkRebuilt,
  rebuild,
} from "./checks.ts";
import { digestDifferences } from "./differences.ts";
import { Ledger, type Unchecked } from "./ledger.ts";
import { checkInputs, checkRerun, checkStanding, replan } from "./rerun.ts";
import { type RecordedManifest, ResultFolder } from "./result.ts";

export interface LoadedStudy {
  script: string;
  study: Study;
  code: Code;
}

export interface VerifyOptions {
  /** The study's options that name inputs which have moved. */
  overrides: string[];
  inputs?: boolean;
  rerun?: boolean;
  shard?: number;
  stage?: string;
  workers: number;
  /** Loads the study that a manifest names, if its script is one that may be trusted. */
  load(manifest: RecordedManifest): Promise<LoadedStudy>;
}

export class Verification {
  passed = true;
  /** A check's `claim` is what holds if it has no fault. */
  checks: { name: string; claim: string; faults: string[] }[] = [];
  /** As the study judges the result's evidence now. */
  gates: readonly Gate[] = [];
  /** Absent if the result is too damaged to tell. */
  unchecked?: Unchecked;
  /** Source files and specs that differ between this checkout and the run. They are no fault. */
  code_changes: string[] = [];
  notes: string[] = [];

  record(name: string, claim: string, faults: string[]): boolean {
    this.checks.push({ name, claim, faults });
    this.passed &&= faults.length === 0;
    return faults.length === 0;
  }

  /** A file too damaged to read is a fault like any other. */
  async check(name: string, claim: string, find: () => string[] | Promise<string[]>) {
    return this.record(name, claim, await Promise.try(find).catch((error) => [messageOf(error)]));
  }

  /** Reads what later checks need. If it cannot be read, that is the last fault. */
  read<Value>(name: string, read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      this.record(name, "it can be read", [messageOf(error)]);
    }
  }
}

/** Returns whether git shows that the code of a binding result was committed. */
async function checkRecord(result: Verification, ledger: Ledger, { study, code }: LoadedStudy) {
  const { manifest, folder } = ledger;
  await result.check("manifest", "it agrees with itself and with the receipt", () =>
    checkManifest(ledger, study, code),
  );
  if (
    Object.keys(manifest.barriers).length > 0 ||
    folder.files.some((file) => file.endsWith(".sha256"))
  ) {
    await result.check("barrier", "its file has the recorded hash", () => checkBarriers(ledger));
  }
  if (study.rebuild || study.rederive) {
    await result.check(
      "verdict",
      "what the study derives from the evidence is as recorded",
      async () => {
        const rebuilt = await rebuild(ledger, study);
        result.gates = rebuilt.gates ?? [];
        return checkRebuilt(ledger, rebuilt);
      },
    );
  }
  if (manifest.standing !== "binding" || !manifest.git_commit) return false;
  const commit = findCommit(code.project, manifest.git_commit);
  if (commit)
    return result.check("commit", "it holds the code that ran", () =>
      checkCommit(ledger, code, commit),
    );
  result.notes.push(
    "The result's commit is not in this repository, so it is not shown that its code was committed.",
  );
  return false;
}

async function checkAfresh(
  result: Verification,
  ledger: Ledger,
  { script, study, isCommitted }: LoadedStudy & { isCommitted: boolean },
  options: VerifyOptions,
): Promise<void> {
  const { manifest } = ledger;
  const planned = await replan(manifest, script, study, options.overrides);
  result.record("inputs", "their digests, the settings and the standing are the recorded ones", [
    ...checkInputs(ledger, planned),
    ...checkStanding(ledger, planned, isCommitted),
  ]);
  if (!options.rerun) return;
  if (!Bun.deepEquals(manifest.inputs, planned.plan.inputs)) {
    result.notes.push("There was no rerun, since other inputs could only give another result.");
    return;
  }
  const whole = ledger.isSameCode ? "the same bytes" : "the same tables and figures";
  const what = options.shard === undefined ? whole : "that shard's recorded digests";
  const faults = await checkRerun(ledger, planned, options);
  if (!result.record("rerun", `a fresh run gives ${what}`, faults))
    result.notes.push(explainDifference(ledger));
}

function explainDifference({ manifest, isSameCode }: Ledger): string {
  if (manifest.identity.device === "gpu") {
    return "The result was computed on a GPU, so a rerun need not agree with it to the bit.";
  }
  return isSameCode
    ? "The code and the inputs are the same, so the result is not what they give."
    : "The code has changed, which may explain the difference: verify again at the manifest's git_commit.";
}

export async function verify(path: string, options: VerifyOptions): Promise<Verification> {
  const folder = new ResultFolder(path);
  folder.refuseLaterFormat();
  const result = new Verification();
  await result.check("files", "every file matches hashes.json; none is missing or added", () =>
    checkFiles(folder),
  );
  const manifest = result.read("manifest", () => folder.manifest());
  if (!manifest) return result;

  const loaded = await options.load(manifest);
  result.code_changes = digestDifferences(manifest.source_hashes, loaded.code.sourceHashes, {
    changed: "has changed",
    missing: "is gone",
    added: "is new",
  });
  const ledger = result.read(
    "receipt",
    () => new Ledger(folder, manifest, result.code_changes.length === 0),
  );
  if (!ledger) return result;

  const isCommitted = await checkRecord(result, ledger, loaded);
  if (options.inputs || options.rerun || options.overrides.length > 0) {
    await checkAfresh(result, ledger, { ...loaded, isCommitted }, options);
  } else {
    result.notes.push(
      "The inputs were not read and nothing was recomputed: see --data and --rerun.",
    );
  }
  result.unchecked = ledger.unchecked();
  return result;
}
