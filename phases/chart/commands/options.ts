/** The options that the chart commands share. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { nonEmpty, wholeNumber } from "../../run/mod.ts";
import type { RolloutSettings } from "../rollouts.ts";
import { DEFAULT_SAMPLER } from "../sampler.ts";
import { DEFAULT_SAMPLING, type Sampling } from "../sampling.ts";
import { MAX_SIDE, type SceneSize } from "../scene.ts";
import { COLUMNS_PER_METRE } from "../tokens.ts";

export const MAX_SCENES = 10_000;
export const DEFAULT_METRES = 8;

export function checkpointOption(): Option {
  return new Option("--checkpoint <file>", "a GaussianGPT .ckpt, or safetensors saved by train")
    .argParser(nonEmpty)
    .makeOptionMandatory();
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

export const samplingOf = ({ temperature, topP, topK }: Sampling): Sampling => ({
  temperature,
  topP,
  topK,
});

export interface RolloutOptions extends Sampling {
  size: number;
  count: number;
  seed: number;
  yRange: number;
}

export function addRolloutOptions(command: Command, count: number): void {
  const metres = decimal(
    `metres in steps of 0.2, up to ${MAX_SIDE / COLUMNS_PER_METRE}`,
    (value) => {
      const columns = value * COLUMNS_PER_METRE;
      return columns >= 1 && columns <= MAX_SIDE && Math.abs(columns - Math.round(columns)) < 1e-9;
    },
  );
  command
    .option("--size <metres>", "the side of a generated scene", metres, DEFAULT_METRES)
    .option("--count <n>", "how many scenes to generate", wholeNumber(1, MAX_SCENES), count)
    .option("--seed <n>", "fixes the generated scenes", wholeNumber(0), 0)
    .option(
      "--y-range <n>",
      "columns drawn in one call; the protocol assumes 1",
      wholeNumber(1, 15),
      DEFAULT_SAMPLER.yRange,
    );
  addSamplingOptions(command, DEFAULT_SAMPLING);
}

export function sizeInColumns(metres: number): SceneSize {
  const side = Math.round(metres * COLUMNS_PER_METRE);
  return [side, side];
}

export function rolloutSettings(options: RolloutOptions): RolloutSettings {
  const { count, seed, yRange } = options;
  const sampler = { ...DEFAULT_SAMPLER, yRange };
  return { size: sizeInColumns(options.size), count, seed, sampler, sampling: samplingOf(options) };
}

/** A scene a shard, within what a Slurm array usually allows. */
export const shardsFor = (scenes: number): number => Math.min(scenes, 256);
