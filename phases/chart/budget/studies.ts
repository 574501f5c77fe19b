/** The stages of the two long commands, as `--estimate` sees them. Keep them in step with the runs. */

import { loadCheckpoint } from "../../gaussiangpt/mod.ts";
import { total } from "../../run/mod.ts";
import { armRecipes, type Settings } from "../conclusions/study.ts";
import { SCENES_PER_UNIT } from "../control/audits.ts";
import { ARM_WEIGHTS, type ControlSize, PLANT, variantsOf } from "../control/design.ts";
import { measuredNames } from "../control/result.ts";
import { ABLATED } from "../outcomes/ablation.ts";
import { CHUNK_METRES } from "../outcomes/figures.ts";
import { tuningRecipes } from "../outcomes/tuning.ts";
import { PROFILES, type Profile } from "../profiles.ts";
import { usualRollouts } from "../rollouts.ts";
import { ARM_NAMES, fineTuning, pretraining } from "../training/arms.ts";
import { type Corpus, generatedCorpus } from "../training/corpus.ts";
import type { Estimate } from "./estimate.ts";

/** `runStudy`, if every gate passes. */
export async function estimateStudy(
  estimate: Estimate,
  settings: Settings,
  corpus: Corpus,
  base?: string,
) {
  const profile: Profile = PROFILES[settings.profile];
  const [config, method] = [settings.model, "chart_event_feature" as const];
  const { gateScenes, stretches, scenes, seeds } = profile;

  const baseRecipes = base ? [] : [pretraining(profile.pretrainUpdates)];
  await estimate.training("pretrain", config, corpus, baseRecipes);
  const subject = await (base
    ? estimate.trained(() => loadCheckpoint(base))
    : estimate.untrained(config, corpus));
  await estimate.fit(subject.model, corpus.validation);
  const usual = usualRollouts(gateScenes.metres, gateScenes.count);
  const { sampler = usual.sampler } = corpus;
  await estimate.audit(
    subject.model,
    await estimate.rollouts(subject, { ...usual, sampler }),
    sampler,
  );

  const tried = tuningRecipes(profile, method);
  const chunksOnly = { [CHUNK_METRES]: scenes[CHUNK_METRES] };
  const validating = { corpus, part: "validation", stretches, scenes: chunksOnly } as const;
  await estimate.training("tune", config, corpus, tried);
  await estimate.measuring("validate", subject, validating, tried.length);
  await estimate.findings("choice", validating, tried.length);

  const arms = armRecipes(settings, method, profile.grid[0]);
  const rivals = ABLATED.length * seeds.length;
  const testing = { corpus, part: "test", stretches, scenes } as const;
  await estimate.training("arms", config, corpus, arms);
  await estimate.measuring("ablation", subject, { ...validating, scenes: {} }, rivals);
  await estimate.measuring("measure", subject, testing, seeds.length + arms.length);
  await estimate.findings("findings", testing, seeds.length + arms.length);
  if (!settings.past_gates) estimate.assumptions.push("If a gate fails, it ends before tune.");
}

/** `runControl`. Its stage `audits` appears here in its parts. */
export async function estimateControl(estimate: Estimate, size: ControlSize) {
  const { model: config, gateScenes, stretches, power } = size;
  const [corpus, variants] = [generatedCorpus(size.flats, config), variantsOf(size)];
  await estimate.training("pretrain", config, corpus, [pretraining(size.pretrainUpdates)]);
  await estimate.training(
    "plant",
    config,
    corpus,
    variants.map(() => pretraining(size.defectUpdates)),
  );

  const subject = await estimate.untrained(config, corpus);
  const rollouts = usualRollouts(gateScenes.metres, gateScenes.count * variants.length);
  const scenes = await estimate.rollouts(subject, rollouts, SCENES_PER_UNIT);
  await estimate.audit(subject.model, scenes, rollouts.sampler);

  const arms = ARM_NAMES.flatMap((arm) =>
    size.seeds.map((seed) => fineTuning(arm, seed, { ...ARM_WEIGHTS, updates: size.armUpdates })),
  );
  await estimate.training("arms", config, corpus, arms);
  const testing = { corpus, part: "test", stretches, scenes: {} } as const;
  await estimate.measuring("measure", subject, testing, measuredNames(size).length);
  const rungs = variants.filter(({ defect }) => defect.y === PLANT.defect.y).length;
  await estimate.power(scenes[0], rungs * power.audits * total(power.sceneCounts));
}
