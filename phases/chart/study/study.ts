/** The whole chart study: base model, gates, the choice of β and λe, every arm, and the verdict. */
import { scope } from "../../../engine/mod.ts";
import { nonEmpty, type Run, type Study } from "../../run/mod.ts";
import { USUAL_WINDOW_TOKENS, workersThatFit } from "../budget/memory.ts";
import { sizeInColumns } from "../commands/options.ts";
import { type CheckpointSource, checkpointConfig, loadCheckpoint } from "../files/checkpoint.ts";
import { sidecarName } from "../files/scenes.ts";
import { fitGate } from "../gates/fit.ts";
import { type Audit, runAudit } from "../gates/stages.ts";
import { latentEmbedding } from "../outcomes/descriptor.ts";
import { Reference } from "../outcomes/figures.ts";
import { realScenes } from "../outcomes/real.ts";
import { runRollouts } from "../rollouts.ts";
import { DEFAULT_SAMPLER } from "../sampler.ts";
import { DEFAULT_SAMPLING } from "../sampling.ts";
import { ARM_NAMES } from "../training/arms.ts";
import { type Corpus, PARTS } from "../training/corpus.ts";
import type { ModelConfig } from "../weights.ts";
import { findingsOf } from "./findings.ts";
import {
  addSceneOptions,
  COMMON,
  codebookOption,
  openCorpus,
  planInputs,
  type SceneOptions,
} from "./inputs.ts";
import { PROFILES, type Profile } from "./profiles.ts";
import { premiseOf, rederiveStudy, type StudyResult, studyOutcome } from "./result.ts";
import {
  asSystem,
  baseSystems,
  fineTuning,
  measureAll,
  pretraining,
  trainAll,
  validationFit,
} from "./stages.ts";
import { choose, tryCandidates } from "./tuning.ts";

interface Options extends SceneOptions {
  checkpoint?: string;
  codebook?: number;
  pastGates?: boolean;
}

interface Setup {
  profile: Profile;
  corpus: Corpus;
  config: ModelConfig;
  checkpoint?: string;
  pastGates: boolean;
}

/** G0 to G3, on the base model's own rollouts. */
async function auditBase(
  run: Run,
  { profile, corpus, config, pastGates }: Setup,
  base: CheckpointSource,
): Promise<Audit> {
  using _ = scope();
  const model = await loadCheckpoint(base);
  const { count, metres } = profile.gateScenes;
  const sampler = DEFAULT_SAMPLER;
  const maxWorkers = workersThatFit(config, USUAL_WINDOW_TOKENS);
  const settings = {
    size: sizeInColumns(metres),
    count,
    seed: 0,
    sampler,
    sampling: DEFAULT_SAMPLING,
  };
  const rollouts = await runRollouts(run, model, settings, maxWorkers);
  const scenes = rollouts.map((source, i) => ({
    id: sidecarName(i),
    family: sidecarName(i),
    source,
  }));
  const { seamScale } = realScenes(corpus, "validation");
  return await runAudit(run, {
    model,
    scenes,
    sampler,
    given: false,
    pastGates,
    seamScale,
    maxWorkers,
  });
}

async function runStudy(run: Run, setup: Setup): Promise<StudyResult> {
  const { profile, corpus, config, pastGates } = setup;
  const { updates, seeds, stretches, scenes } = profile;

  const [pretrained] = setup.checkpoint
    ? []
    : await trainAll(run, "pretrain", { corpus, start: { config } }, [
        pretraining(profile.pretrainUpdates),
      ]);
  const checkpoint = setup.checkpoint ?? pretrained.checkpoint;
  const fit = await validationFit(run, corpus, checkpoint);
  const learned = { corpus, pretrained, fit };
  if (fitGate(fit).status !== "pass" && !pastGates) return learned;

  const audit = await auditBase(run, setup, checkpoint);
  if (premiseOf(audit.gates) !== "met" && !pastGates) return { ...learned, audit };

  const withFeatures = audit.gates.G3?.status === "pass";
  const method = withFeatures ? "chart_event_feature" : "chart_event";
  const candidates = await tryCandidates(run, profile, corpus, checkpoint, method);
  const { beta, lambda } = choose(candidates);

  const arms = ARM_NAMES.filter(
    (arm) => arm !== "chart_event_feature" || withFeatures || pastGates,
  );
  const recipes = arms.flatMap((arm) =>
    seeds.map((seed) => fineTuning(arm, seed, { beta, lambda, updates })),
  );
  const trained = await trainAll(run, "arms", { corpus, start: { checkpoint } }, recipes);

  const { chunks, seamScale } = realScenes(corpus, "test");
  const systems = [...baseSystems(checkpoint, seeds), ...trained.map(asSystem)];
  const measured = await measureAll(
    run,
    "measure",
    { corpus, part: "test", stretches, scenes, seamScale },
    systems,
  );
  const reference = new Reference(chunks, latentEmbedding(chunks.flat(), corpus.codebook));
  const findings = findingsOf(measured, reference, method, true);
  return { ...learned, audit, tuned: { candidates, trained, measured, seamScale, findings } };
}

export const wholeStudy: Omit<Study<Options>, "name" | "description"> = {
  ...COMMON,
  sharded: true,

  options(command) {
    addSceneOptions(command, "small")
      .option("--checkpoint <file>", "your own base model (default: train a small one)", nonEmpty)
      .addOption(codebookOption().conflicts("checkpoint"))
      .option("--past-gates", "go on after a failed gate; every profile but full does");
  },

  async plan(options) {
    const profile: Profile = PROFILES[options.profile];
    const { checkpoint, codebook = profile.model.codebook } = options;
    const config = checkpoint ? await checkpointConfig(checkpoint) : { ...profile.model, codebook };
    const corpus = openCorpus(options, config, [...PARTS]);
    const tooSmall = options.profile !== "full";
    const pastGates = tooSmall || Boolean(options.pastGates);
    const reasons = [
      tooSmall && `the ${options.profile} profile is too small to decide anything`,
      pastGates && "it goes past the gates, whatever they find",
      checkpoint &&
        !options.split &&
        "without --split, the checkpoint may have seen the test scenes",
    ].filter((reason) => typeof reason === "string");
    const gateShards = profile.gateScenes.count;
    const settings = { profile: options.profile, model: config, past_gates: pastGates };
    return {
      ...(await planInputs(corpus, { checkpoint }, reasons)),
      settings,
      bindingPath: tooSmall ? `results/chart-study-${options.profile}` : "results/chart-study",
      shards: {
        ...(!checkpoint && { pretrain: 1 }),
        fit: 1,
        rollouts: gateShards,
        survey: 1,
        effects: gateShards,
        tune: profile.grid.length + 1,
        validate: profile.grid.length + 1,
        arms: ARM_NAMES.length * profile.seeds.length,
        measure: (ARM_NAMES.length + 1) * profile.seeds.length,
      },
      async execute(run) {
        const result = await runStudy(run, { profile, corpus, config, checkpoint, pastGates });
        return studyOutcome(result, settings, run.standing);
      },
    };
  },

  rederive: rederiveStudy,
};
