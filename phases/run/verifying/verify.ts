/** Runs the checks of a result folder in order, cheapest first. */
import type { Study } from "../defining/study.ts";
import { messageOf } from "../errors.ts";
import { underIntervalRule } from "../judging/rule.ts";
import type { Code } from "../provenance/code.ts";
import { type Agreement, agreementWith } from "./agreement.ts";
import { checkFiles, checkRecord } from "./checks.ts";
import { compareTrees, digestDifferences } from "./compare.ts";
import { Ledger, type Leeway, type Unchecked } from "./ledger.ts";
import type { Published } from "./published.ts";
import { checkInputs, checkRerun, replan } from "./rerun.ts";
import { type RecordedManifest, ResultFolder } from "./result.ts";

export interface LoadedStudy {
  script: string;
  study: Study;
  code: Code;
}

interface VerifyOptions {
  /** The study's options that name inputs which have moved. */
  overrides: string[];
  /** A published receipt, of which the result should be a rerun. */
  published?: Published;
  inputs?: boolean;
  rerun?: boolean;
  shard?: number;
  stage?: string;
  workers: number;
  /** Loads the study that a manifest names, if its script is one that may be trusted. */
  load(manifest: RecordedManifest): Promise<LoadedStudy>;
}

export interface Verification extends Pick<Ledger, "checks" | "gates" | "notes"> {
  passed: boolean;
  /** With the published receipt, if one was given. */
  agreement?: Agreement;
  /** Absent if the result is too damaged to tell. */
  unchecked?: Unchecked;
  /** Source files and specs that differ between this checkout and the run. They are no fault. */
  code_changes: string[];
}

/** The wording that the library itself puts in a receipt. */
const GATE_PROSE = ["gate_results.*.sentence", "gate_results.*.group"];

/** The installed library and engine, and the lock file. They do not choose what a study writes. */
const BENEATH_A_STUDY = /^gaugelab:(phases\/run\/|engine\/|package\.json)|lock(b|\.json|\.yaml)?$/;

function leewayFor({ source_hashes }: RecordedManifest, { study, code }: LoadedStudy): Leeway {
  const changed = compareTrees(source_hashes, code.sourceHashes).filter(
    ({ outcome }) => outcome !== "same",
  );
  return {
    isSameCode: changed.length === 0,
    isSameStudy: changed.every(({ name }) => BENEATH_A_STUDY.test(name)),
    prose: [...GATE_PROSE, ...(study.prose ?? [])],
  };
}

export async function verify(path: string, options: VerifyOptions): Promise<Verification> {
  const folder = new ResultFolder(path);
  folder.refuseLaterFormat();
  const faults = await checkFiles(folder).catch((error) => [messageOf(error)]);
  const files = { name: "files", claim: "they are those of hashes.json, and match it", faults };
  const damaged = (name: string, error: Error, code_changes: string[] = []) => {
    const checks = [files, { name, claim: "it is whole", faults: [error.message] }];
    return { passed: false, checks, gates: [], code_changes, notes: [] };
  };
  const written = await Promise.try(() => folder.manifest()).catch((error: Error) => error);
  if (written instanceof Error) return damaged("manifest", written);

  const loaded = await options.load(written);
  const { script, study, code } = loaded;
  const phrases = { changed: "has changed", missing: "is gone", added: "is new" };
  const code_changes = digestDifferences(written.source_hashes, code.sourceHashes, phrases);
  const manifest = { ...written, ...study.upgrade?.(structuredClone(written)) };
  const open = () => new Ledger(folder, manifest, leewayFor(written, loaded));
  const ledger = await Promise.try(open).catch((error: Error) => error);
  if (ledger instanceof Error) return damaged("receipt", ledger, code_changes);

  const { notes, lacking } = ledger;
  await underIntervalRule(written.interval_rule, async () => {
    const isCommitted = await checkRecord(ledger, written, study, code);
    if (options.inputs || options.rerun || options.overrides.length > 0) {
      const planned = await replan(manifest, script, study, options.overrides);
      checkInputs(ledger, planned, isCommitted);
      ledger.close("inputs", "their digests and the settings are the recorded ones");
      if (options.rerun) await checkRerun(ledger, planned, options);
    } else if (!options.published) {
      notes.push("No input was read and nothing was recomputed: see --data and --rerun.");
    }
  });
  if (lacking.size > 0) {
    notes.push(
      `Today's code also gives these, which the result lacks: ${[...lacking].join(", ")}.`,
    );
  }
  const agreement = options.published && (await agreementWith(options.published, ledger));
  const { gates } = ledger;
  const checks = [files, ...ledger.checks];
  const passed = checks.every((one) => one.faults.length === 0) && !agreement?.differs.length;
  return { passed, checks, gates, code_changes, notes, agreement, unchecked: ledger.unchecked() };
}
