/** The whole chart study: base model, gates, the choice of β and λe, every arm, and the verdict. */

import { scope } from "../../../engine/mod.ts";
import { type CheckpointSource, checkpointConfig, loadCheckpoint } from "../../gaussiangpt/mod.ts";
import {
  memoryBudget,
  nonEmpty,
  type Outcome,
  type Plan,
  type Run,
  type Study,
} from "../../run/mod.ts";
import { rulesOf } from "../conclusions/earlier.ts";
import {
  armRecipes,
  conclude,
  reasonsOf,
  rebuildStudy,
  type Settings,
  type StudyRun,
} from "../conclusions/study.ts";
import { decideGates, withFeatures } from "../gates/decide.ts";
import { type FitRow, fitGate, validationFit } from "../gates/fit.ts";
import { runAudit } from "../gates/stages.ts";
import { decodersThatFit } from "../memory.ts";
import { realScenes } from "../outcomes/chunks.ts";
import { type Evidence, evidenceFiles } from "../outcomes/evidence.ts";
import { CHUNK_METRES } from "../outcomes/figures.ts";
import { findingsOf } from "../outcomes/findings.ts";
import { armCosts, asSystem, measureAll, withBase } from "../outcomes/measure.ts";
import {
  ABLATED,
  ablationChecks,
  candidatesOf,
  choose,
  methodOf,
  tuningRecipes,
} from "../outcomes/tuning.ts";
import { premiseOf } from "../outcomes/verdict.ts";
import { PROFILES, type Profile } from "../profiles.ts";
import { jumpFiles } from "../report/effects.ts";
import { lossCurveFiles, studyReport } from "../report/study.ts";
import { PAST_GATES_HINT } from "../report/words.ts";
import { runRollouts, samplerWith, usualRollouts } from "../rollouts.ts";
import { AMENDED, AMENDMENTS, USUAL_RULES } from "../rules.ts";
import { ARM_NAMES, pretraining } from "../training/arms.ts";
import type { Corpus } from "../training/corpus.ts";
import { computeOf, lossTable, trainAll } from "../training/loop.ts";
import { PARTS } from "../training/split.ts";
import { onlyTrue } from "../words.ts";
import {
  addSceneOptions,
  COMMON,
  codebookOption,
  goesPastGates,
  inputOptions,
  openCorpus,
  peakMemory,
  planInputs,
  SCRIPT,
  type SceneOptions,
} from "./inputs.ts";
import { yRangeOption } from "./options.ts";

interface Options extends SceneOptions {
  checkpoint?: string;
  codebook?: number;
  pastGates?: boolean;
  yRange?: number;
}

/** G0 to G2, on the base model's own rollouts. */
async function auditBase(run: Run, settings: Settings, base: CheckpointSource, fit: FitRow[]) {
  const sampler = samplerWith(settings.y_range);
  using _ = scope();
  const model = await loadCheckpoint(base);
  const { count, metres } = PROFILES[settings.profile].gateScenes;
  const scenes = await runRollouts(run, model, { ...usualRollouts(metres, count), sampler });
  return await runAudit(run, model, scenes, { sampler, pastGates: settings.past_gates, fit });
}

async function runStudy(run: Run, settings: Settings, corpus: Corpus, base?: string) {
  const profile: Profile = PROFILES[settings.profile];
  const { stretches, scenes } = profile;
  const [pastGates, rules] = [settings.past_gates, rulesOf(settings, settings.y_range)];

  const fresh = { corpus, start: { config: settings.model } };
  const baseRecipes = [pretraining(profile.pretrainUpdates)];
  const trained = base ? [] : await trainAll(run, "pretrain", fresh, baseRecipes);
  const checkpoint = base ?? trained[0].checkpoint;
  const fit = await validationFit(run, corpus, checkpoint);
  if (fitGate(fit).status !== "pass" && !pastGates) return { corpus, trained, tables: { fit } };

  const audit = await auditBase(run, settings, checkpoint, fit);
  const validation: Evidence = { real: await realScenes(corpus, "validation"), systems: [] };
  const tables = withFeatures(audit.tables, pastGates, rules, validation.real.seamScale);
  const gates = decideGates(tables, rules);
  const audited = { corpus, trained, tables, audit, validation };
  if (premiseOf(gates) !== "met" && !pastGates) return audited;

  const method = methodOf(gates);
  const training = { corpus, start: { checkpoint } };
  const tried = await trainAll(run, "tune", training, tuningRecipes(profile, method));
  const chunksOnly = { [CHUNK_METRES]: scenes[CHUNK_METRES] };
  const validating = { corpus, part: "validation", stretches, scenes: chunksOnly } as const;
  validation.systems = await measureAll(run, "validate", validating, tried.map(asSystem));
  const candidates = candidatesOf(profile, validation);

  const recipes = armRecipes(settings, method, choose(candidates));
  const arms = await trainAll(run, "arms", training, recipes);
  const triesFeatures = method === "chart_event_feature";
  const rivals = arms.map(asSystem).filter(({ arm }) => triesFeatures && ABLATED.includes(arm));
  const compared = await measureAll(run, "ablation", { ...validating, scenes: {} }, rivals);
  const ablated = triesFeatures ? { real: validation.real, systems: compared } : undefined;
  const ablation = ablated && ablationChecks(ablated);

  const all = withBase(checkpoint, arms.map(asSystem));
  const testing = { corpus, part: "test", stretches, scenes } as const;
  const systems = await measureAll(run, "measure", testing, all);
  const test = { real: await realScenes(corpus, "test"), systems };
  trained.push(...arms);
  const findings = findingsOf(test, methodOf(gates, ablation));
  return { ...audited, candidates, ablated, ablation, test, findings };
}

async function outcomeOf(run: Run, made: StudyRun, settings: Settings, inputs: Plan["inputs"]) {
  const { trained, validation, ablated, test } = made;
  const concluded = conclude(made, settings, inputs);
  const { receipt, gates } = concluded;
  const files: Outcome["files"] = {
    ...concluded.files,
    ...(validation && evidenceFiles("validation", validation)),
    ...(ablated && evidenceFiles("ablation", ablated)),
    ...(test && evidenceFiles("test", test)),
    "losses.csv": lossTable(trained),
    ...lossCurveFiles(trained),
    ...(made.audit && jumpFiles(made.audit)),
  };
  for (const one of trained) files[`checkpoints/${one.recipe.name}.safetensors`] = one.checkpoint;
  const costs = armCosts(run, test?.systems ?? [], { training: "arms", measuring: "measure" });
  return {
    files,
    receiptFile: "receipt.json",
    receipt: { ...receipt, compute: trained.map(computeOf) },
    gates,
    manifest: { ...peakMemory(), ...costs },
    report: await studyReport(made, concluded),
    summary: onlyTrue(!test && PAST_GATES_HINT),
  };
}

export const wholeStudy: Omit<Study<Options>, "name" | "description"> = {
  ...COMMON,
  sharded: true,
  amendments: AMENDMENTS.study,

  options(command) {
    addSceneOptions(command, "small")
      .option("--checkpoint <file>", "your own base model (default: train a small one)", nonEmpty)
      .addOption(codebookOption().conflicts("checkpoint"))
      .addOption(yRangeOption())
      .option("--past-gates", "go on after a failed gate; every profile but full does");
  },

  async plan(options) {
    const profile: Profile = PROFILES[options.profile];
    const { checkpoint, codebook = profile.model.codebook, yRange = USUAL_RULES.yRange } = options;
    const model = checkpoint ? await checkpointConfig(checkpoint) : { ...profile.model, codebook };
    decodersThatFit(await memoryBudget(options), model);
    const tooSmall = options.profile !== "full";
    const past_gates = tooSmall || yRange !== USUAL_RULES.yRange || goesPastGates(options);
    const settings = { profile: options.profile, model, past_gates, y_range: yRange, ...AMENDED };
    const corpus = { ...(await openCorpus(options, model, PARTS)), sampler: samplerWith(yRange) };
    const leak = "without --split, the checkpoint may have seen the test scenes";
    const reasons = [...reasonsOf(settings), ...onlyTrue(checkpoint && !options.split && leak)];
    const planned = await planInputs(corpus, { checkpoint }, reasons);
    return {
      ...planned,
      settings,
      bindingPath: tooSmall ? `results/chart-study-${options.profile}` : "results/chart-study",
      shards: {
        ...(!checkpoint && { pretrain: 1 }),
        fit: 1,
        rollouts: profile.gateScenes.count,
        survey: 1,
        effects: profile.gateScenes.count,
        tune: profile.grid.length + 1,
        validate: profile.grid.length + 1,
        arms: ARM_NAMES.length * profile.seeds.length,
        ablation: ABLATED.length * profile.seeds.length,
        measure: (ARM_NAMES.length + 1) * profile.seeds.length,
      },
      async execute(run) {
        const made = await runStudy(run, settings, corpus, checkpoint);
        const outcome = await outcomeOf(run, made, settings, planned.inputs);
        const again = {
          ...inputOptions(planned.inputs, Boolean(options.split)),
          profile: options.profile,
          codebook: !checkpoint && codebook !== profile.model.codebook && codebook,
          "y-range": yRange !== USUAL_RULES.yRange && yRange,
          "past-gates": !tooSmall && past_gates,
        };
        return { ...outcome, report: { ...outcome.report, rerun: [...SCRIPT, again] } };
      },
    };
  },

  rebuild: rebuildStudy,
};
