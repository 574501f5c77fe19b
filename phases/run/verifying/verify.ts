/** Runs the checks of a result folder in order, cheapest first. */
import type { Study } from "../defining/study.ts";
import { messageOf } from "../errors.ts";
import type { Prepared } from "../executing/prepare.ts";
import type { Gate } from "../judging/gate.ts";
import { underIntervalRule } from "../judging/rule.ts";
import type { Code } from "../provenance/code.ts";
import { findCommit, whyNoRepository } from "../provenance/git.ts";
import { type Agreement, agreementWith } from "./agreement.ts";
import {
  barriersOf,
  checkBarrier,
  checkCommit,
  checkContents,
  checkFiles,
  checkGates,
  checkManifest,
  checkRebuilt,
} from "./checks.ts";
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

export interface VerifyOptions {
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

export interface Verification {
  passed: boolean;
  /** A check's `claim` is what holds if it has no fault. */
  checks: { name: string; claim: string; faults: string[] }[];
  /** As the study judges the result's evidence now, or else as they were recorded. */
  gates: readonly Gate[];
  /** With the published receipt, if one was given. */
  agreement?: Agreement;
  /** Absent if the result is too damaged to tell. */
  unchecked?: Unchecked;
  /** Source files and specs that differ between this checkout and the run. They are no fault. */
  code_changes: string[];
  notes: string[];
}

function record(result: Verification, name: string, claim: string, faults: string[]): boolean {
  result.checks.push({ name, claim, faults });
  result.passed &&= faults.length === 0;
  return faults.length === 0;
}

/** Returns whether git shows that the code of a binding result was committed. */
async function checkRecord(
  result: Verification,
  ledger: Ledger,
  written: RecordedManifest,
  { study, code }: LoadedStudy,
) {
  /** A file too damaged to read is a fault like any other. */
  async function check(name: string, claim: string, compare: () => unknown) {
    await Promise.try(compare).catch((error) => ledger.faults.push(messageOf(error)));
    return record(result, name, claim, ledger.faults.splice(0));
  }

  const whole = written.files
    ? "just the files that the run wrote"
    : "each file that its record implies";
  await check("contents", `it holds ${whole}`, () => {
    ledger.faults.push(...checkContents(ledger.folder, written));
    ledger.compare("manifest", { files: written.files }, "in the folder");
  });
  if (!written.files) {
    result.notes.push(
      "Not checked: whether any other file was deleted, since this result is too old to list its files.",
    );
  }
  await check("manifest", "it agrees with itself and with the receipt", () =>
    checkManifest(ledger, written, study, code),
  );
  for (const file of barriersOf(ledger)) {
    await check("barrier", `${file} has the recorded hash`, () => checkBarrier(ledger, file));
  }
  const gates = ledger.receipt.gate_results as Gate[] | undefined;
  const claim = "each status follows from its figure and threshold";
  if (gates && (await check("gates", claim, () => checkGates(ledger, gates)))) result.gates = gates;
  const rebuild = study.rebuild?.bind(study);
  if (rebuild) {
    await check("verdict", "what follows from the evidence is as recorded", async () => {
      result.gates = (await checkRebuilt(ledger, rebuild)).gates ?? result.gates;
    });
  }
  if (written.standing !== "binding" || !written.git_commit) return false;
  const commit = findCommit(code.project, written.git_commit);
  if (commit) {
    return check("commit", "it holds the code that ran", () => checkCommit(ledger, code, commit));
  }
  const why = whyNoRepository(code.project) ?? "git has no such commit here";
  result.notes.push(`Whether the code was committed is unknown: ${why}.`);
  return false;
}

async function checkAfresh(
  result: Verification,
  ledger: Ledger,
  planned: Prepared,
  options: VerifyOptions,
) {
  if (!Bun.deepEquals(ledger.manifest.inputs, planned.plan.inputs)) {
    result.notes.push("There was no rerun, since other inputs could only give another result.");
    return;
  }
  const warning = whyRerunMayDiffer(ledger.manifest, planned);
  if (warning) console.error(warning); // Before what may be hours of work.
  await checkRerun(ledger, planned, options);
  const whole = ledger.leeway.isSameCode ? "the same bytes" : "the same tables and figures";
  const claim = `a fresh run gives ${options.shard === undefined ? whole : "that shard's recorded digests"}`;
  if (!record(result, "rerun", claim, ledger.faults))
    result.notes.push(warning ?? explainDifference(ledger));
}

function whyRerunMayDiffer({ identity, git_commit }: RecordedManifest, planned: Prepared) {
  if (identity.device === "gpu") {
    return "The result was computed on a GPU, so a rerun need not agree with it to the bit.";
  }
  if (identity.arithmetic || !planned.identity.arithmetic) return undefined;
  return (
    "The result's tensors were computed with the first release's arithmetic, whose bytes this code " +
    `cannot give. gaugelab at commit 71a4e10 can; the run itself was at ${git_commit ?? "no commit"}.`
  );
}

function explainDifference({ leeway, manifest }: Ledger): string {
  if (leeway.isSameCode) {
    return "The code and the inputs are the same, so the result is not what they give.";
  }
  const advice = manifest.git_commit
    ? `The result was made at commit ${manifest.git_commit}: check that out, and verify again.`
    : `The result names no commit, but it was made with gaugelab ${manifest.tool_version}.`;
  return `The code has changed, which may explain the difference. ${advice}`;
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
  const result: Verification = { passed: true, checks: [], gates: [], code_changes: [], notes: [] };
  const files = await checkFiles(folder).catch((error) => [messageOf(error)]);
  record(result, "files", "they are those of hashes.json, and match it", files);
  const read = <Value>(name: string, open: () => Value) =>
    Promise.try(open).catch(
      (error) => void record(result, name, "it is whole", [messageOf(error)]),
    );
  const written = await read("manifest", () => folder.manifest());
  if (!written) return result;

  const loaded = await options.load(written);
  const phrases = { changed: "has changed", missing: "is gone", added: "is new" };
  result.code_changes = digestDifferences(written.source_hashes, loaded.code.sourceHashes, phrases);
  const manifest = { ...written, ...loaded.study.upgrade?.(structuredClone(written)) };
  const ledger = await read(
    "receipt",
    () => new Ledger(folder, manifest, leewayFor(written, loaded)),
  );
  if (!ledger) return result;

  await underIntervalRule(written.interval_rule, async () => {
    const isCommitted = await checkRecord(result, ledger, written, loaded);
    if (options.inputs || options.rerun || options.overrides.length > 0) {
      const planned = await replan(manifest, loaded.script, loaded.study, options.overrides);
      checkInputs(ledger, planned, isCommitted);
      const claim = "their digests and the settings are the recorded ones";
      record(result, "inputs", claim, ledger.faults.splice(0));
      if (options.rerun) await checkAfresh(result, ledger, planned, options);
    } else if (!options.published) {
      result.notes.push("No input was read and nothing was recomputed: see --data and --rerun.");
    }
  });
  if (options.published) {
    result.agreement = await agreementWith(options.published, ledger);
    result.passed &&= result.agreement.differs.length === 0;
  }
  if (ledger.lacking.size > 0) {
    result.notes.push(
      `Today's code also gives these, which the result lacks: ${[...ledger.lacking].join(", ")}.`,
    );
  }
  return { ...result, unchecked: ledger.unchecked() };
}
