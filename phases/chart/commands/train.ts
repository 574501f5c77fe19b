/** `pretrain` and `train`: one model each, saved as safetensors under the official key names. */

import { Option } from "commander";
import { checkpointConfig } from "../../gaussiangpt/mod.ts";
import {
  fromCsv,
  type Outcome,
  type Plan,
  type Rebuilt,
  type Run,
  type StoredResult,
  type Study,
  wholeNumber,
} from "../../run/mod.ts";
import { readTables, tableFiles } from "../gates/decide.ts";
import { type FitRow, fitGate, validationFit } from "../gates/fit.ts";
import { recorded } from "../gates/gate.ts";
import { PROFILES } from "../profiles.ts";
import {
  ARM_NAMES,
  FINE_TUNING_RATE,
  fineTuning,
  pretraining,
  type Recipe,
} from "../training/arms.ts";
import { scenesNote, standInReasons } from "../training/corpus.ts";
import { computeOf, lossTable, type Training, trainAll } from "../training/loop.ts";
import {
  addSceneOptions,
  COMMON,
  codebookOption,
  openCorpus,
  planInputs,
  type SceneOptions,
} from "./inputs.ts";
import { checkpointOption, decimal } from "./options.ts";

const NO_VERDICT = "a trained model decides nothing";
const MOST_UPDATES = 10_000_000;

/** All of the outcome that follows from the fit. */
function concludeTraining(fit: FitRow[], recipe: Recipe, inputs: Plan["inputs"]) {
  const judged = fitGate(fit);
  const found = { scenes: scenesNote(inputs), fit: recorded(judged) };
  return { receipt: { branch: "trained", ...recipe, ...found }, gates: judged.results };
}

async function planTraining(training: Training, recipe: Recipe, checkpoint?: string) {
  const planned = await planInputs(training.corpus, { checkpoint }, [NO_VERDICT]);
  async function execute(run: Run): Promise<Outcome> {
    const [trained] = await trainAll(run, "train", training, [recipe]);
    const fit = await validationFit(run, training.corpus, trained.checkpoint);
    const { receipt, gates } = concludeTraining(fit, recipe, planned.inputs);
    const files = { "model.safetensors": trained.checkpoint, "losses.csv": lossTable([trained]) };
    return {
      files: { ...files, ...tableFiles({ fit }) },
      receiptFile: "receipt.json",
      receipt: { ...receipt, ...computeOf(trained) },
      gates,
      summary: [`Trained ${recipe.name} for ${recipe.updates} updates, into model.safetensors.`],
    };
  }
  return { ...planned, bindingPath: `results/chart-${recipe.name}`, execute };
}

function rebuild(result: StoredResult): Rebuilt {
  const updates = fromCsv(result.read("losses.csv")).length;
  const recipe = { ...(result.settings.recipe as Recipe), updates };
  const reasons = [...standInReasons(result.inputs), NO_VERDICT];
  return { ...concludeTraining(readTables(result).fit ?? [], recipe, result.inputs), reasons };
}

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
    const corpus = await openCorpus(options, config, ["train", "validation"]);
    const recipe = pretraining(options.updates ?? profile.pretrainUpdates);
    const planned = await planTraining({ corpus, start: { config } }, recipe);
    return { ...planned, settings: { profile: options.profile, config, recipe } };
  },
  rebuild,
};

interface Options extends SceneOptions, Omit<Recipe, "name" | "updates" | "dropout"> {
  checkpoint: string;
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
    const config = await checkpointConfig(checkpoint);
    const corpus = await openCorpus(options, config, ["train", "validation"]);
    const updates = options.updates ?? PROFILES[options.profile].updates;
    const recipe = fineTuning(arm, seed, { updates, rate, accumulation, beta, lambda });
    const planned = await planTraining({ corpus, start: { checkpoint } }, recipe, checkpoint);
    return { ...planned, settings: { profile: options.profile, recipe } };
  },
  rebuild,
};
