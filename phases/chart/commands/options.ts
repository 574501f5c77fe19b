/** The options that the chart commands share. */

import { type Command, InvalidArgumentError, Option } from "commander";
import {
  COLUMNS_PER_METRE,
  checkpointConfig,
  DEFAULT_SAMPLER,
  DEFAULT_SAMPLING,
  loadCheckpoint,
  MAX_SIDE,
  type Sampling,
} from "../../gaussiangpt/mod.ts";
import { InputError, nonEmpty, type SharedOptions, wholeNumber } from "../../run/mod.ts";
import { type RolloutSettings, samplerWith, sizeInColumns } from "../rollouts.ts";

const MAX_SCENES = 10_000;
export const DEFAULT_METRES = 8;

export function checkpointOption(): Option {
  return new Option("--checkpoint <file>", "a GaussianGPT .ckpt, or safetensors saved by train")
    .argParser(nonEmpty)
    .makeOptionMandatory();
}

/** The options of a command that only reads its checkpoint. */
export interface ModelOptions extends Pick<SharedOptions, "backend"> {
  checkpoint: string;
  weights?: "float32" | "bfloat16";
}

export function addModelOptions(command: Command): Command {
  const help = "how to store the matrices: bfloat16 halves their memory (default: float32)";
  const weights = new Option("--weights <type>", help).choices(["float32", "bfloat16"]);
  return command.addOption(checkpointOption()).addOption(weights);
}

/** Reads no weight until `load`. `settings` is what a result records of the choice. */
export async function openModel({ checkpoint, weights, backend }: ModelOptions) {
  const bfloat16 = weights === "bfloat16";
  if (bfloat16 && backend === "gpu")
    throw new InputError("--weights bfloat16 needs a CPU back end");
  const config = { ...(await checkpointConfig(checkpoint)), ...(bfloat16 && { bfloat16 }) };
  const load = () => loadCheckpoint(checkpoint, { bfloat16 });
  return { config, load, settings: bfloat16 ? { weights } : {} };
}

export function splitOption(): Option {
  const help = "the train, validation and test scenes: JSON, or the official lists or their folder";
  const add = (path: string, earlier: string[] = []) => [...earlier, nonEmpty(path)];
  return new Option("--split <file...>", help).argParser(add);
}

export function decimal(expected: string, allowed: (value: number) => boolean) {
  return (text: string): number => {
    const value = Number(nonEmpty(text));
    if (Number.isFinite(value) && allowed(value)) return value;
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };
}

export function addSamplingOptions(command: Command, defaults: Sampling): void {
  const temperature = decimal("a number, 0 or more", (value) => value >= 0);
  const topP = decimal("a number above 0, up to 1", (value) => value > 0 && value <= 1);
  command
    .option("--temperature <t>", "0 takes the likeliest token", temperature, defaults.temperature)
    .option("--top-p <p>", "the mass of tokens to keep", topP, defaults.topP)
    .option("--top-k <k>", "the number of tokens to keep (default: all)", wholeNumber(1));
}

export interface RolloutOptions extends Sampling {
  size: number;
  count: number;
  seed: number;
  yRange: number;
  batch: number;
}

export const yRangeOption = (): Option =>
  new Option("--y-range <n>", "columns drawn in one call; the protocol assumes 1")
    .argParser(wholeNumber(1, 15))
    .default(DEFAULT_SAMPLER.yRange);

export function addRolloutOptions(command: Command, count: number): void {
  const isSide = (metres: number) => {
    const [columns] = sizeInColumns(metres);
    const isWhole = Math.abs(columns / COLUMNS_PER_METRE - metres) < 1e-9;
    return isWhole && columns >= 1 && columns <= MAX_SIDE;
  };
  const metres = decimal(`metres in steps of 0.2, up to ${MAX_SIDE / COLUMNS_PER_METRE}`, isSide);
  command
    .option("--size <metres>", "the side of a generated scene", metres, DEFAULT_METRES)
    .option("--count <n>", "how many scenes to generate", wholeNumber(1, MAX_SCENES), count)
    .option("--seed <n>", "fixes the generated scenes", wholeNumber(0), 0)
    .addOption(yRangeOption())
    .option("--batch <n>", "scenes that a worker generates together", wholeNumber(1, 8), 1);
  addSamplingOptions(command, DEFAULT_SAMPLING);
}

export function rolloutSettings(options: RolloutOptions): RolloutSettings {
  const { count, seed, yRange, temperature, topP, topK } = options;
  const sampler = samplerWith(yRange);
  const sampling = { temperature, topP, topK };
  return { size: sizeInColumns(options.size), count, seed, sampler, sampling };
}

/** The options that give these settings again. */
export function rolloutOptions({ size, count, seed, sampler, sampling }: RolloutSettings) {
  const { temperature, topP, topK } = sampling;
  const drawing = { "y-range": sampler.yRange, temperature, "top-p": topP, "top-k": topK };
  return { size: size[0] / COLUMNS_PER_METRE, count, seed, ...drawing };
}

/** A scene or a batch a shard, within what a Slurm array usually allows. */
export const shardsFor = (scenes: number, batch = 1): number =>
  Math.min(Math.ceil(scenes / batch), 256);
