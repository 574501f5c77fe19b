/** What the whole study concludes from its evidence. A run and `verify` both come through here. */

import type { ModelConfig } from "../gaussiangpt/mod.ts";
import type { Rebuilt, StoredResult } from "../run/mod.ts";
import { type Inputs, onlyTrue, scenesNote, standInReasons } from "./commands/inputs.ts";
import {
  branchOf,
  decideGates,
  type Gates,
  MEANINGS,
  readTables,
  recordedGates,
  resultsOf,
  type Tables,
  tableFiles,
  withFeatures,
} from "./gates/decide.ts";
import type { Judged } from "./gates/gate.ts";
import { readEvidence } from "./outcomes/evidence.ts";
import {
  checksOf,
  type Findings,
  findingFiles,
  findingsOf,
  readFindings,
  recordedChecks,
} from "./outcomes/findings.ts";
import {
  type Check,
  outcomeVerdict,
  type Status,
  statusOfQuestions,
  studyVerdict,
  together,
  VERDICTS,
} from "./outcomes/verdict.ts";
import { PROFILES, type ProfileName } from "./profiles.ts";
import { fromTable } from "./tables.ts";
import { ARM_NAMES, type Arm, fineTuning, pretraining, type Recipe } from "./training/arms.ts";
import { type Candidate, candidatesOf, choose } from "./tuning.ts";

export type Settings = { profile: ProfileName; model: ModelConfig; past_gates: boolean };

/** The later parts are absent if the study stopped before them. */
export interface Found {
  tables: Tables;
  candidates?: Candidate[];
  findings?: Findings;
}

const GATE_STATUS = { pass: "met", fail: "missed", undecided: "open" } as const;
const statusOfGate = (gate?: Judged | null): Status => GATE_STATUS[gate?.status ?? "undecided"];

/** The joint status of what must hold before any fine-tuning. */
export function premiseOf({ fit, G0, G1, G2 }: Gates): Status {
  return together([...(fit ? [fit] : []), G0, G1, G2].map(statusOfGate));
}

export const methodOf = ({ G3 }: Gates): Arm =>
  G3?.status === "pass" ? "chart_event_feature" : "chart_event";

/** The arms, under every seed. The feature loss is tried only if G3 passed, or past the gates. */
export function armRecipes(settings: Settings, method: Arm, { beta, lambda }: Candidate): Recipe[] {
  const { seeds, updates } = PROFILES[settings.profile];
  const arms = ARM_NAMES.filter(
    (arm) => arm !== "chart_event_feature" || arm === method || settings.past_gates,
  );
  return arms.flatMap((arm) =>
    seeds.map((seed) => fineTuning(arm, seed, { beta, lambda, updates })),
  );
}

export function claimsOf(gates: Gates | null, checks: readonly Check[] | null): Status[] {
  return [
    statusOfGate(gates?.G2),
    checks ? statusOfQuestions(checks, "regularisation", "quality") : "open",
    checks ? statusOfQuestions(checks, "long_scenes", "direction") : "open",
  ];
}

export function reasonsOf({ profile, past_gates }: Settings): string[] {
  const tooSmall = profile !== "full" && `the ${profile} profile is too small to decide anything`;
  return onlyTrue(tooSmall, past_gates && "it goes past the gates, whatever they find");
}

export function conclude(found: Found, settings: Settings, inputs: Inputs) {
  const { tables, candidates, findings } = found;
  const judged = decideGates(tables);
  const premise = premiseOf(judged);
  const checks = findings ? checksOf(findings) : null;
  const receipt = {
    branch: studyVerdict(premise, checks),
    branch_past_gates: checks && premise !== "met" ? outcomeVerdict(checks) : null,
    audit_branch: branchOf(judged),
    claims: claimsOf(judged, checks),
    gates: recordedGates(judged),
    checks: checks && findings ? recordedChecks(checks, findings) : null,
    ...settings,
    scenes: scenesNote(inputs),
    method: findings ? methodOf(judged) : null,
    ...(candidates && { tuning: { chosen: choose(candidates), candidates } }),
    ...(!findings && { tuning: null }),
  };
  const { branch, branch_past_gates, audit_branch } = receipt;
  const aside = ` This run went on past the gates. Had they passed, the verdict would be ${branch_past_gates}.`;
  // Where the gates decide the verdict, the audit's words say which and why.
  const lead =
    premise === "met" ? VERDICTS[branch] : MEANINGS[audit_branch] + (checks ? aside : "");
  const gates = [...resultsOf(judged), ...(checks ?? []).map(({ result }) => result)];
  const files = { ...tableFiles(tables), ...(findings && findingFiles(findings)) };
  return { files, receipt, gates, judged, checks, lead };
}

/** Where a result kept no measurements, as those of version 0.1, its tables stand in for them. */
export function rebuildStudy(result: StoredResult): Rebuilt {
  const settings = result.settings as Settings;
  const profile = PROFILES[settings.profile];
  const [validation, test] = [readEvidence(result, "validation"), readEvidence(result, "test")];
  const found: Found = { tables: readTables(result) };
  if (validation) {
    found.tables = withFeatures(found.tables, settings.past_gates, validation.real.seamScale);
  } else if (result.has("features.csv")) {
    found.tables.features = fromTable(result.read("features.csv"));
  }
  const method = methodOf(decideGates(found.tables));
  const compute = "checkpoint" in result.inputs ? [] : [pretraining(profile.pretrainUpdates)];
  if (validation && test) {
    found.candidates = candidatesOf(profile, validation);
    found.findings = findingsOf(test, method);
    compute.push(...armRecipes(settings, method, choose(found.candidates)));
  } else if (result.has("comparisons.csv")) found.findings = readFindings(result, method);

  const { files, receipt, gates } = conclude(found, settings, result.inputs);
  return {
    files,
    receipt: { ...receipt, ...((test || !found.findings) && { compute }) },
    gates,
    reasons: [...standInReasons(result.inputs), ...reasonsOf(settings)],
  };
}
