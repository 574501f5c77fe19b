/** What the whole study writes: its tables, checkpoints, receipt, report and summary. */
import { type Outcome, reportPage, type Standing, toCsv } from "../../run/mod.ts";
import {
  branchOf,
  decideGates,
  type Gates,
  readTables,
  type Tables,
  tableFiles,
} from "../gates/decide.ts";
import type { Audit } from "../gates/stages.ts";
import {
  type Check,
  jointStatus,
  outcomeVerdict,
  type Status,
  statusOfQuestions,
  studyVerdict,
  VERDICTS,
} from "../outcomes/verdict.ts";
import { auditSections } from "../report/audit-page.ts";
import { gateLines, MEANINGS } from "../report/gates.ts";
import { DEFAULT_SAMPLER } from "../sampler.ts";
import type { SeamScale } from "../seam.ts";
import { total } from "../statistics.ts";
import type { Corpus } from "../training/corpus.ts";
import type { Trained } from "../training/loop.ts";
import { type Findings, findingFiles, publish, readChecks } from "./findings.ts";
import { scenesNote } from "./inputs.ts";
import { claimsSection, outcomeSections } from "./report/outcomes.ts";
import { baseSection, trainingSection } from "./report/training.ts";
import { checkLines } from "./report/words.ts";
import type { Measured } from "./stages.ts";
import { type Candidate, choose } from "./tuning.ts";

/** The optional parts are absent if the study stopped before them. */
export interface StudyResult {
  corpus: Corpus;
  /** Absent if the user brought the base model. */
  pretrained?: Trained;
  fit: NonNullable<Tables["fit"]>;
  audit?: Audit;
  tuned?: {
    candidates: Candidate[];
    trained: Trained[];
    measured: Measured[];
    seamScale: SeamScale;
    findings: Findings;
  };
}

const GATE_STATUS = { pass: "met", fail: "missed", undecided: "open" } as const;
const statusOfGate = (gate: Gates["G0"]): Status => GATE_STATUS[gate?.status ?? "undecided"];

/** The joint status of what must hold before any fine-tuning. */
export function premiseOf({ fit, G0, G1, G2 }: Gates): Status {
  return jointStatus([...(fit ? [fit] : []), G0, G1, G2].map(statusOfGate));
}

export function claimsOf(gates: Gates | null, checks: readonly Check[] | null): Status[] {
  return [
    statusOfGate(gates?.G2 ?? null),
    checks ? statusOfQuestions(checks, "regularisation", "quality") : "open",
    checks ? statusOfQuestions(checks, "long_scenes", "direction") : "open",
  ];
}

/** The receipt's fields that follow from the tables. */
function decide(gates: Gates, found: Pick<Findings, "checks" | "latent"> | null) {
  const premise = premiseOf(gates);
  const checks = found?.checks ?? null;
  return {
    branch: studyVerdict(premise, checks),
    branch_past_gates: checks && premise !== "met" ? outcomeVerdict(checks) : null,
    audit_branch: branchOf(gates),
    claims: claimsOf(gates, checks),
    gates,
    checks: found && publish(found.checks, found.latent),
  };
}

/** Where the gates decide the verdict, the audit's words say which and why. */
function leadOf({ branch, branch_past_gates, audit_branch, gates }: ReturnType<typeof decide>) {
  if (premiseOf(gates) === "met") return VERDICTS[branch];
  const aside = ` This run went on past the gates. Had they passed, the verdict would be ${branch_past_gates}.`;
  return MEANINGS[audit_branch] + (branch_past_gates ? aside : "");
}

export function rederiveStudy(read: (file: string) => string) {
  const wentOn = "comparisons.csv" in JSON.parse(read("hashes.json"));
  return decide(decideGates(readTables(read)), wentOn ? readChecks(read) : null);
}

const LOG_TERMS = ["total", "full", "column_a", "column_b", "event", "feature"] as const;

export function lossTable(trained: readonly Trained[]): string {
  const rows = trained.flatMap(({ recipe, log }) =>
    log.map((row, i) => ({
      system: recipe.name,
      update: i + 1,
      ...Object.fromEntries(LOG_TERMS.map((term) => [term, row[term] ?? null])),
    })),
  );
  return toCsv<string>(["system", "update", ...LOG_TERMS], rows);
}

export const computeOf = ({ recipe, log }: Trained) => ({
  ...recipe,
  forward_passes: total(log.map((row) => row.forward_passes)),
});

/** Of this process and its workers. Shards that ran elsewhere do not count. */
export const peakMemory = () => ({
  peak_memory_mib: Math.round(process.resourceUsage().maxRSS / 1024),
});

export function studyOutcome(result: StudyResult, settings: object, standing: Standing): Outcome {
  const { corpus, pretrained, fit, audit, tuned } = result;
  const tables = { fit, ...audit?.tables };
  const gates = decideGates(tables);
  const decided = decide(gates, tuned?.findings ?? null);
  const trained = [...(pretrained ? [pretrained] : []), ...(tuned?.trained ?? [])];
  const words = leadOf(decided);

  const report = reportPage({
    title: "Chart-consistent column events for GaussianGPT",
    verdict: decided.branch,
    lead: words,
    standing,
    body: [
      claimsSection(decided.claims, gates, tuned?.findings),
      baseSection(result),
      tuned && trainingSection(tuned.candidates, tuned.trained),
      tuned && outcomeSections(tuned.findings, tuned.measured, tuned.seamScale, corpus),
      audit && auditSections({ ...audit, gates }, DEFAULT_SAMPLER.yRange),
    ],
  });
  return {
    files: {
      ...tableFiles(tables),
      ...(tuned && findingFiles(tuned.findings)),
      ...Object.fromEntries(
        trained.map((t) => [`checkpoints/${t.recipe.name}.safetensors`, t.checkpoint]),
      ),
      "losses.csv": lossTable(trained),
      "report.html": report,
    },
    receiptFile: "receipt.json",
    receipt: {
      ...decided,
      ...settings,
      scenes: scenesNote(corpus),
      method: tuned?.findings.method ?? null,
      tuning: tuned ? { chosen: choose(tuned.candidates), candidates: tuned.candidates } : null,
      compute: trained.map(computeOf),
    },
    manifest: peakMemory(),
    summary: [
      `Verdict: ${decided.branch}`,
      words,
      "",
      ...gateLines(gates),
      "",
      ...(tuned
        ? checkLines(tuned.findings)
        : ["--past-gates goes on, and marks the result exploratory."]),
    ],
  };
}
