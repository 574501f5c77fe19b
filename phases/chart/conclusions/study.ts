/** What the whole study concludes from its evidence. A run and `verify` both come through here. */

import type { ModelConfig } from "../../gaussiangpt/mod.ts";
import type { Plan, Rebuilt, StoredResult } from "../../run/mod.ts";
import {
  branchOf,
  decideGates,
  MEANINGS,
  readTables,
  resultsOf,
  type Tables,
  withFeatures,
} from "../gates/decide.ts";
import { emptyReasons } from "../gates/empty.ts";
import type { Audit } from "../gates/stages.ts";
import { type Evidence, readEvidence } from "../outcomes/evidence.ts";
import { type Findings, findingsOf, judgeFindings, recordedChecks } from "../outcomes/findings.ts";
import {
  ablationChecks,
  type Candidate,
  candidatesOf,
  choose,
  keepsFeatureLoss,
  methodOf,
} from "../outcomes/tuning.ts";
import {
  type Check,
  claimsOf,
  outcomeVerdict,
  premiseOf,
  studyVerdict,
  undecidable,
  VERDICTS,
} from "../outcomes/verdict.ts";
import { PROFILES, type ProfileName } from "../profiles.ts";
import { samplerReasons } from "../rules.ts";
import { fromTable } from "../tables.ts";
import { ARM_NAMES, type Arm, fineTuning, pretraining, type Recipe } from "../training/arms.ts";
import { type Corpus, scenesNote, standInReasons } from "../training/corpus.ts";
import type { Trained } from "../training/loop.ts";
import { onlyTrue } from "../words.ts";
import { concludeGates } from "./audit.ts";
import { type Dated, isJudgedFromTables, readFindings, rulesOf } from "./earlier.ts";

export type Settings = Dated & {
  profile: ProfileName;
  model: ModelConfig;
  past_gates: boolean;
  y_range?: number;
};

/** The later parts are absent if the study stopped before them. */
interface Found {
  tables: Tables;
  candidates?: Candidate[];
  /** The feature loss against the event loss alone, if G3 passed. */
  ablation?: Check[];
  findings?: Findings;
}

/** All that a run made. As in `Found`, the later parts may be absent. */
export interface StudyRun extends Found {
  corpus: Corpus;
  /** The base model first, unless the user brought it, and then the arms. */
  trained: Trained[];
  audit?: Audit;
  validation?: Evidence;
  /** The two arms that `ablation` compares. */
  ablated?: Evidence;
  test?: Evidence;
}

/** The arms, under every seed. The feature loss is tried only if G3 passed, or past the gates. */
export function armRecipes(
  settings: Settings,
  method: Arm,
  { beta, lambda }: Pick<Candidate, "beta" | "lambda">,
): Recipe[] {
  const { seeds, updates } = PROFILES[settings.profile];
  const arms = ARM_NAMES.filter(
    (arm) => arm !== "chart_event_feature" || arm === method || settings.past_gates,
  );
  return arms.flatMap((arm) =>
    seeds.map((seed) => fineTuning(arm, seed, { beta, lambda, updates })),
  );
}

export function reasonsOf(settings: Settings): string[] {
  const { profile, past_gates } = settings;
  const tooSmall = profile !== "full" && `the ${profile} profile is too small to decide anything`;
  const goesOn = past_gates && "it goes past the gates, whatever they find";
  return onlyTrue(tooSmall, ...samplerReasons(settings.y_range), goesOn);
}

export function conclude(found: Found, settings: Settings, inputs: Plan["inputs"]) {
  const { tables, candidates, ablation, findings } = found;
  const rules = rulesOf(settings, settings.y_range);
  const { judged, recorded, files: ofGates } = concludeGates(tables, rules, settings);
  const premise = premiseOf(judged);
  const outcomes = findings && judgeFindings(findings, rules);
  const checks = outcomes?.checks ?? null;
  const receipt = {
    branch: studyVerdict(premise, checks),
    branch_past_gates: checks && premise !== "met" ? outcomeVerdict(checks) : null,
    audit_branch: branchOf(judged),
    claims: claimsOf(judged, checks),
    cannot_decide: undecidable(rules),
    ...recorded,
    checks: outcomes?.recorded ?? null,
    ...settings,
    scenes: scenesNote(inputs),
    method: findings?.method ?? null,
    feature_loss:
      ablation && findings
        ? { kept: keepsFeatureLoss(ablation), checks: recordedChecks(ablation, findings) }
        : null,
    ...(candidates && { tuning: { chosen: choose(candidates), candidates } }),
    ...(!findings && { tuning: null }),
  };
  // Where the gates decide the verdict, the audit's words say which and why.
  const wording = premise === "met" ? VERDICTS[receipt.branch] : MEANINGS[receipt.audit_branch];
  const ofArms = [...(ablation ?? []), ...(checks ?? [])].map(({ result }) => result);
  const gates = [...resultsOf(judged), ...ofArms];
  const files = { ...ofGates, ...outcomes?.files };
  return { files, receipt, gates, judged, checks, ofArms, wording, rules };
}

export function rebuildStudy(result: StoredResult): Rebuilt {
  const settings = result.settings as Settings;
  const profile = PROFILES[settings.profile];
  const rules = rulesOf(settings, settings.y_range);
  const [validation, ablation, test] = (["validation", "ablation", "test"] as const).map((part) =>
    isJudgedFromTables(settings) ? undefined : readEvidence(result, part),
  );
  const found: Found = { tables: readTables(result) };
  if (validation) {
    const { seamScale } = validation.real;
    found.tables = withFeatures(found.tables, settings.past_gates, rules, seamScale);
  } else if (result.has("features.csv")) {
    found.tables.features = fromTable(result.read("features.csv"));
  }
  const judged = decideGates(found.tables, rules);
  const method = methodOf(judged);
  const compute = "checkpoint" in result.inputs ? [] : [pretraining(profile.pretrainUpdates)];
  if (validation && test) {
    found.candidates = candidatesOf(profile, validation);
    if (method === "chart_event_feature") {
      if (!ablation) throw new Error("G3 passed, but the result has no measurements/ablation/");
      found.ablation = ablationChecks(ablation);
    }
    found.findings = findingsOf(test, methodOf(judged, found.ablation));
    compute.push(...armRecipes(settings, method, choose(found.candidates)));
  } else if (result.has("comparisons.csv")) found.findings = readFindings(result, method);

  const { files, receipt, gates } = conclude(found, settings, result.inputs);
  return {
    files,
    receipt: { ...receipt, ...((test || !found.findings) && { compute }) },
    gates,
    reasons: [
      ...standInReasons(result.inputs),
      ...reasonsOf(settings),
      ...emptyReasons(found.tables.scenes),
    ],
  };
}
