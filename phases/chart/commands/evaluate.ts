/** `evaluate`: every outcome and the verdict, for checkpoints trained here or elsewhere. */

import { statSync } from "node:fs";
import { Option } from "commander";
import {
  InputError,
  nonEmpty,
  type Outcome,
  type StoredResult,
  type Study,
  sha256,
} from "../../run/mod.ts";
import { type Dated, isJudgedFromTables, readFindings, rulesOf } from "../conclusions/earlier.ts";
import { realScenes } from "../outcomes/chunks.ts";
import { readFeatures } from "../outcomes/embedding.ts";
import { type Evidence, evidenceFiles, readEvidence } from "../outcomes/evidence.ts";
import { type Findings, findingsOf, judgeFindings } from "../outcomes/findings.ts";
import { armCosts, measureAll } from "../outcomes/measure.ts";
import { CONTROLS, claimsOf, outcomeVerdict } from "../outcomes/verdict.ts";
import { PROFILES } from "../profiles.ts";
import { evaluationReport } from "../report/outcomes.ts";
import { AMENDED, AMENDMENTS } from "../rules.ts";
import type { Arm } from "../training/arms.ts";
import { scenesNote, standInReasons } from "../training/corpus.ts";
import {
  addSceneOptions,
  COMMON,
  type GivenSystem,
  givenSystems,
  inputOptions,
  openCorpus,
  peakMemory,
  planInputs,
  SCRIPT,
  type SceneOptions,
  systemOption,
} from "./inputs.ts";
import { checkpointOption } from "./options.ts";

interface Options extends SceneOptions {
  checkpoint: string;
  system: GivenSystem[];
  method: Arm;
  features?: string;
}

type Settings = Pick<Options, "profile" | "method"> & Dated & { split?: boolean };

/** Scenes are paired across arms by seed, so every arm needs every seed. */
function checkComplete(systems: readonly GivenSystem[], method: Arm): void {
  const arms = new Set(["standard", ...CONTROLS, method, ...systems.map(({ arm }) => arm)]);
  const given = systems.map(({ arm, seed }) => `${arm}:${seed}`);
  const missing = [...arms]
    .flatMap((arm) => [...new Set(systems.map(({ seed }) => `${arm}:${seed}`))])
    .filter((wanted) => !given.includes(wanted));
  if (missing.length > 0) throw new InputError(`--system is missing for ${missing.join(", ")}`);
}

const UNCHECKED =
  "it does not check that the base model passed its audit, or that the others had equal training";
const FEATURES = "measurements/features.safetensors";

/** All of the outcome that follows from the findings. The report needs their evidence too. */
function concludeEvaluation(
  findings: Findings,
  evidence: Evidence | undefined,
  { inputs, settings }: Pick<StoredResult, "inputs" | "settings">,
): Outcome {
  const { checks, recorded, files } = judgeFindings(findings, rulesOf(settings));
  const [verdict, claims] = [outcomeVerdict(checks), claimsOf(null, checks)];
  const { profile, method, split } = settings as Settings;
  const rerun = [...SCRIPT, "evaluate", { ...inputOptions(inputs, split), profile, method }];
  const decided = { branch: verdict, claims, checks: recorded };
  return {
    files,
    receiptFile: "receipt.json",
    receipt: { ...decided, ...settings, scenes: scenesNote(inputs) },
    gates: checks.map(({ result }) => result),
    report: evidence && { ...evaluationReport(findings, checks, claims, evidence), rerun },
  };
}

export const evaluateCommand: Study<Options> = {
  name: "evaluate",
  description: "Score fine-tuned checkpoints beside their base model, and give the verdict",
  ...COMMON,
  sharded: true,
  amendments: AMENDMENTS.evaluation,

  options(command) {
    const method = new Option(
      "--method <arm>",
      "the arm to judge; the second only if it passed G3 and beat the first",
    );
    command
      .addOption(checkpointOption())
      .addOption(systemOption().makeOptionMandatory())
      .addOption(method.choices(["chart_event", "chart_event_feature"]).default("chart_event"))
      .option("--features <file>", "your own features of the exported chunks", nonEmpty);
    addSceneOptions(command, "full");
  },

  async plan(options) {
    const { checkpoint, method, features } = options;
    checkComplete(options.system, method);
    const { config, systems, paths } = await givenSystems(checkpoint, options.system);
    if (features && !statSync(features, { throwIfNoEntry: false })?.isFile()) {
      throw new InputError(`${features}: there is no such file`);
    }
    const corpus = await openCorpus(options, config, ["test"]);
    const planned = await planInputs(corpus, { checkpoint, features, ...paths }, [UNCHECKED]);
    const split = options.split && { split: true };
    const settings: Settings = { profile: options.profile, method, ...split, ...AMENDED };
    const { stretches, scenes } = PROFILES[options.profile];
    const measuring = { corpus, part: "test", stretches, scenes } as const;
    return {
      ...planned,
      settings,
      bindingPath: "results/chart-evaluation",
      shards: { measure: systems.length },

      async execute(run) {
        const real = await realScenes(corpus, "test");
        const embed = features ? await readFeatures(Bun.file(features), features) : undefined;
        // Features that lack a real chunk are refused now, before any scene is generated.
        if (embed) real.chunks.flat().forEach(embed);
        const evidence = { real, systems: await measureAll(run, "measure", measuring, systems) };
        const recorded = { inputs: planned.inputs, settings };
        const outcome = concludeEvaluation(findingsOf(evidence, method, embed), evidence, recorded);
        Object.assign(outcome.files, evidenceFiles("test", evidence));
        const costs = armCosts(run, systems, { measuring: "measure" });
        if (features) outcome.files[FEATURES] = await Bun.file(features).bytes();
        return { ...outcome, manifest: { ...peakMemory(), ...costs } };
      },
    };
  },

  async rebuild(result) {
    const method = result.settings.method as Arm;
    const evidence = isJudgedFromTables(result.settings) ? undefined : readEvidence(result, "test");
    const features = evidence && "features" in result.inputs ? result.bytes(FEATURES) : undefined;
    if (features && sha256(features) !== result.inputs.features) {
      throw new Error(`${FEATURES} is not the file that the run was given`);
    }
    const embed = features && (await readFeatures(features, FEATURES));
    const findings = evidence ? findingsOf(evidence, method, embed) : readFindings(result, method);
    const reasons = [...standInReasons(result.inputs), UNCHECKED];
    return { ...concludeEvaluation(findings, evidence, result), reasons };
  },
};
