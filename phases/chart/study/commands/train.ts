/** `pretrain` and `train`: one model each, saved as safetensors under the official key names. */
import { Option } from "commander";
import { fromCsv, type Outcome, type Run, type Study, wholeNumber } from "../../../run/mod.ts";
import { checkpointOption, decimal } from "../../commands/options.ts";
import { checkpointConfig } from "../../files/checkpoint.ts";
import { decideGates, readTables, tableFiles } from "../../gates/decide.ts";
import { fitGate } from "../../gates/fit.ts";
import { formatMeasure } from "../../report/gates.ts";
import { ARM_NAMES, type Arm } from "../../training/arms.ts";
import type { Recipe, Training } from "../../training/loop.ts";
import {
  addSceneOptions,
  COMMON,
  codebookOption,
  openCorpus,
  planInputs,
  type SceneOptions,
  scenesNote,
} from "../inputs.ts";
import { FINE_TUNING_RATE, PROFILES } from "../profiles.ts";
import { computeOf, lossTable } from "../result.ts";
import { fineTuning, pretraining, trainAll, validationFit } from "../stages.ts";

const NO_VERDICT = "a trained model decides nothing";
const MOST_UPDATES = 10_000_000;

async function trainOne(run: Run, training: Training, recipe: Recipe): Promise<Outcome> {
  const [trained] = await trainAll(run, "train", training, [recipe]);
  const fit = await validationFit(run, training.corpus, trained.checkpoint);
  const gate = fitGate(fit);
  const losses = [gate.checks.cross_entropy.value, gate.figures.context_free_cross_entropy];
  const [model, baseline] = losses.map(formatMeasure);
  return {
    files: {
      "model.safetensors": trained.checkpoint,
      "losses.csv": lossTable([trained]),
      ...tableFiles({ fit }),
    },
    receiptFile: "receipt.json",
    receipt: {
      branch: "trained",
      ...computeOf(trained),
      scenes: scenesNote(training.corpus),
      fit: gate,
    },
    summary: [
      `Trained ${recipe.name} for ${recipe.updates} updates, and saved it as model.safetensors.`,
      `Validation cross-entropy: ${model} nats a token, against a context-free ${baseline}.`,
    ],
  };
}

const rederive: Study["rederive"] = (read) => ({
  branch: "trained",
  updates: fromCsv(read("losses.csv")).length,
  fit: decideGates(readTables(read)).fit,
});

const updatesOption = () =>
  new Option("--updates <n>", "optimiser steps (default: the profile's)").argParser(
    wholeNumber(1, MOST_UPDATES),
  );

export const pretrainCommand: Study<SceneOptions & { updates?: number; codebook?: number }> = {
  name: "pretrain",
  description: "Train a small base model with the official optimisers and rates",
  ...COMMON,
  options(command) {
    addSceneOptions(command, "full").addOption(updatesOption()).addOption(codebookOption());
  },
  async plan(options) {
    const profile = PROFILES[options.profile];
    const config = { ...profile.model, codebook: options.codebook ?? profile.model.codebook };
    const corpus = openCorpus(options, config, ["train", "validation"]);
    const recipe = pretraining(options.updates ?? profile.pretrainUpdates);
    return {
      ...(await planInputs(corpus, {}, [NO_VERDICT])),
      settings: { profile: options.profile, config, recipe },
      bindingPath: "results/chart-base",
      execute: (run) => trainOne(run, { corpus, start: { config } }, recipe),
    };
  },
  rederive,
};

interface Options extends SceneOptions, Omit<Recipe, "name" | "updates" | "dropout"> {
  checkpoint: string;
  arm: Arm;
  updates?: number;
}

export const trainCommand: Study<Options> = {
  name: "train",
  description: "Fine-tune one arm from a checkpoint",
  ...COMMON,
  options(command) {
    const positive = decimal("a number above 0", (value) => value > 0);
    const weight = decimal("a number, 0 or more", (value) => value >= 0);
    command
      .addOption(checkpointOption())
      .addOption(new Option("--arm <name>", "the loss").choices(ARM_NAMES).makeOptionMandatory());
    addSceneOptions(command, "full")
      .addOption(updatesOption())
      .option("--rate <x>", "multiplies the official learning rates", positive, FINE_TUNING_RATE)
      .option("--accumulation <n>", "batches in each update", wholeNumber(1, 4096), 1)
      .option("--beta <x>", "the weight of the paired loss", weight, 1)
      .option("--lambda <x>", "the weight of consistency within it", weight, 1)
      .option("--seed <n>", "fixes the data order and dropout", wholeNumber(0), 0);
  },
  async plan(options) {
    const { checkpoint, arm, seed, rate, accumulation, beta, lambda } = options;
    const corpus = openCorpus(options, await checkpointConfig(checkpoint), ["train", "validation"]);
    const updates = options.updates ?? PROFILES[options.profile].updates;
    const recipe = fineTuning(arm, seed, { updates, rate, accumulation, beta, lambda });
    return {
      ...(await planInputs(corpus, { checkpoint }, [NO_VERDICT])),
      settings: { profile: options.profile, recipe },
      bindingPath: `results/chart-${recipe.name}`,
      execute: (run) => trainOne(run, { corpus, start: { checkpoint } }, recipe),
    };
  },
  rederive,
};
