/** The command that a report gives to make it again. The user's files stand as names in capitals. */

import { COLUMNS_PER_METRE } from "../../gaussiangpt/mod.ts";
import type { Page, Plan } from "../../run/mod.ts";
import { type RolloutSettings, usualRollouts } from "../rollouts.ts";
import { DEFAULT_METRES } from "./options.ts";

/** By option name. `true` is a flag, and `false` or `undefined` is left out. */
type Values = Record<string, string | number | boolean | undefined>;

export const rolloutValues = ({
  size,
  count,
  seed,
  sampler,
  sampling,
}: RolloutSettings): Values => ({
  size: size[0] / COLUMNS_PER_METRE,
  count,
  seed,
  "y-range": sampler.yRange,
  temperature: sampling.temperature,
  "top-p": sampling.topP,
  "top-k": sampling.topK,
});

/** Left out too, so that the command stays short. */
const USUAL: Values = { ...rolloutValues(usualRollouts(DEFAULT_METRES, 1)), count: undefined };

function optionFor(input: string): string {
  if (input.includes(" ")) return "--scenes SCENES";
  const [, arm, seed] = /^(\w+)_seed(\d+)$/.exec(input) ?? [];
  return arm
    ? `--system ${arm}:${seed}=${input.toUpperCase()}`
    : `--${input} ${input.toUpperCase()}`;
}

export function rerunOf(
  subcommand: string[],
  inputs: Plan["inputs"],
  values: Values,
): Pick<Page, "rerun" | "rerunNote"> {
  const files = [...new Set(Object.keys(inputs).map(optionFor))].flatMap((one) => one.split(" "));
  const options = Object.entries(values).flatMap(([name, value]) => {
    if (value === undefined || value === false || value === USUAL[name]) return [];
    return value === true ? [`--${name}`] : [`--${name}`, `${value}`];
  });
  return {
    rerun: ["bun", "phases/chart.ts", ...subcommand, ...files, ...options],
    rerunNote: files.length > 0 && "The words in capitals stand for your copies of the inputs.",
  };
}
