/** Runs the checks of a result folder in order, cheapest first. */
import { CommanderError } from "commander";
import type { Study } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { checkBarriers, checkFiles, checkVerdict, codeChanges } from "./checks.ts";
import { checkInputs, checkRerun, replan } from "./rerun.ts";
import { MANIFEST, type RecordedManifest, ResultFolder } from "./result.ts";

export interface VerifyOptions {
  /** The study's options that name inputs which have moved. */
  overrides: string[];
  inputs?: boolean;
  rerun?: boolean;
  shard?: number;
  stage?: string;
  workers: number;
  /** Loads the script that a manifest names, if it is one that may be trusted. */
  load(script: string): Promise<{ script: string; study: Study }>;
}

export interface Check {
  name: string;
  /** What holds if there is no fault. */
  claim: string;
  faults: string[];
}

export interface Verification {
  passed: boolean;
  checks: Check[];
  /** Source files and specs that differ between this checkout and the run. */
  code_changes: string[];
  notes: string[];
}

function findStudy(root: Study, name: string): Study {
  const found = [root, ...(root.subcommands ?? [])].find((study) => study.name === name);
  if (found && "plan" in found) return found;
  throw new InputError(`${root.name} has no study called ${name}`);
}

export async function verify(path: string, options: VerifyOptions): Promise<Verification> {
  const folder = new ResultFolder(path);
  const result: Verification = { passed: true, checks: [], code_changes: [], notes: [] };
  /** A file too damaged to read is a fault like any other. */
  async function check(name: string, claim: string, find: () => string[] | Promise<string[]>) {
    const faults = await Promise.try(find).catch((error) => {
      if (error instanceof InputError || error instanceof CommanderError) throw error;
      return [messageOf(error)];
    });
    result.checks.push({ name, claim, faults });
    result.passed &&= faults.length === 0;
    return faults.length === 0;
  }

  let manifest: RecordedManifest | undefined;
  await check("files", "every file matches hashes.json; none is missing or added", () =>
    checkFiles(folder),
  );
  await check("manifest", "it is whole", () => {
    manifest = folder.json("manifest.json", MANIFEST);
    return [];
  });
  if (!manifest) return result;
  const recorded = manifest;
  const { script, study: root } = await options.load(recorded.script);
  const study = findStudy(root, recorded.study);
  result.code_changes = codeChanges(recorded, script, study);

  if (Object.keys(recorded.barriers).length > 0) {
    await check("barrier", "its file has the recorded hash", () => checkBarriers(folder, recorded));
  }
  const claim = study.rederive
    ? "the tables give the receipt's verdict and figures"
    : "the receipt agrees with the manifest";
  await check(study.rederive ? "verdict" : "receipt", claim, () =>
    checkVerdict(folder, recorded, study),
  );
  if (!options.inputs && !options.rerun && options.overrides.length === 0) {
    result.notes.push(
      "The inputs were not read and nothing was recomputed: see --data and --rerun.",
    );
    return result;
  }

  const planned = await replan(recorded, script, study, options.overrides);
  await check("inputs", "their digests and the settings are the recorded ones", () =>
    checkInputs(recorded, planned),
  );
  if (!options.rerun) return result;
  if (!Bun.deepEquals(recorded.inputs, planned.plan.inputs)) {
    result.notes.push("There was no rerun, since other inputs could only give another result.");
    return result;
  }
  const what = options.shard === undefined ? "the same bytes" : "that shard's recorded digests";
  const same = await check("rerun", `a fresh run gives ${what}`, () =>
    checkRerun(folder, recorded, planned, options),
  );
  if (!same) result.notes.push(explainDifference(recorded, result.code_changes));
  return result;
}

function explainDifference(manifest: RecordedManifest, changes: string[]): string {
  if (manifest.identity.device === "gpu") {
    return "The result was computed on a GPU, so a rerun need not agree with it to the bit.";
  }
  return changes.length > 0
    ? "The code has changed, which may explain the difference: verify again at the manifest's git_commit."
    : "The code and the inputs are the same, so the result is not what they give.";
}
