/** The options that the study and its subcommands share, and what they stand for. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { checkpointConfig, type ModelConfig } from "../../gaussiangpt/mod.ts";
import { hashFile, InputError, nonEmpty, type Plan, wholeNumber, yourCopy } from "../../run/mod.ts";
import type { System } from "../outcomes/evidence.ts";
import { withBase } from "../outcomes/measure.ts";
import { PROFILES, type ProfileName } from "../profiles.ts";
import { ARM_NAMES, type Arm, systemName } from "../training/arms.ts";
import { type Corpus, generatedCorpus, givenCorpus, standInReasons } from "../training/corpus.ts";
import { PARTS, type Part } from "../training/split.ts";
import { splitOption } from "./options.ts";

export const SCRIPT = ["bun", "phases/chart.ts"];

/** What every command here declares to `run`. */
export const COMMON = {
  engine: true,
  specs: { spec_hash: "specs/chart-study.md", parent_spec_hash: "specs/chart-audit.md" },
};

export interface SceneOptions {
  profile: ProfileName;
  scenes?: string;
  split?: string[];
}

export function addSceneOptions(command: Command, profile: ProfileName): Command {
  const sizes = new Option("--profile <name>", "the sizes of the run");
  return command
    .addOption(sizes.choices(Object.keys(PROFILES)).default(profile))
    .option("--scenes <dir>", "tokenized scenes (default: generated rooms)", nonEmpty)
    .addOption(splitOption());
}

export async function openCorpus(
  options: SceneOptions,
  config: ModelConfig,
  needs: readonly Part[],
) {
  const { profile, scenes, split } = options;
  if (scenes) return givenCorpus(scenes, split, config, needs);
  if (split) throw new InputError("--split needs --scenes");
  if (config.codebook < 4) throw new InputError("generated rooms need a codebook of 4 or more");
  return generatedCorpus(PROFILES[profile].flats, config);
}

/** An estimate is for the whole work, as if every gate passed. */
export const goesPastGates = (options: { pastGates?: boolean; estimate?: boolean }): boolean =>
  Boolean(options.pastGates || options.estimate);

/** The parts of a plan that follow from the scenes and other files. `reasons` come after theirs. */
export async function planInputs(
  corpus: Corpus,
  files: Record<string, string | undefined>,
  reasons: string[],
): Promise<Pick<Plan, "inputs" | "demo" | "reasons">> {
  const inputs: Plan["inputs"] = {};
  for (const part of PARTS) {
    for (const scene of corpus[part])
      if ("path" in scene) inputs[`${part} ${scene.id}`] = scene.digest;
  }
  for (const [name, path] of Object.entries(files)) if (path) inputs[name] = hashFile(path);
  // Any later run may replace a demo's result, which must not happen to a user's own model.
  const demo = Object.keys(inputs).length === 0;
  return { inputs, demo, reasons: [...standInReasons(inputs), ...reasons] };
}

/** The options that bring a result's inputs, for the command that makes it again. */
export function inputOptions(inputs: Plan["inputs"], hasSplit = false) {
  const names = Object.keys(inputs);
  const systems = names
    .map((name) => /^(\w+)_seed(\d+)$/.exec(name))
    .filter((match) => match !== null);
  return {
    checkpoint: "checkpoint" in inputs && yourCopy("checkpoint"),
    scenes: names.some((name) => name.includes(" ")) && yourCopy("scenes"),
    split: hasSplit && yourCopy("split"),
    features: "features" in inputs && yourCopy("features"),
    system: systems.map(([name, arm, seed]) => `${arm}:${seed}=${yourCopy(name)}`),
  };
}

/** Of this process and its workers. Shards that ran elsewhere do not count. */
export const peakMemory = () => ({
  peak_memory_mib: Math.round(process.resourceUsage().maxRSS / 1024),
});

export type GivenSystem = System & { arm: Arm; checkpoint: string };

function addSystem(text: string, earlier: GivenSystem[] = []): GivenSystem[] {
  const [, arm, seed, checkpoint] = /^(\w+):(\d{1,9})=(.+)$/s.exec(text) ?? [];
  if (!checkpoint)
    throw new InvalidArgumentError("Expected ARM:SEED=FILE, as in rdrop:0=model.ckpt.");
  const known = ARM_NAMES.find((name) => name === arm);
  if (!known) throw new InvalidArgumentError(`The arms are ${ARM_NAMES.join(", ")}.`);
  const name = systemName(known, Number(seed));
  if (earlier.some((system) => system.name === name)) {
    throw new InvalidArgumentError(`${arm}:${seed} is given twice.`);
  }
  return [...earlier, { name, arm: known, seed: Number(seed), checkpoint }];
}

export function systemOption(): Option {
  const description = "a fine-tuned checkpoint; give one for each arm and seed";
  return new Option("--system <arm:seed=file>", description).argParser(addSystem);
}

/** The base model and the `given` ones, by arm and seed, and their files. All must share a codebook. */
export async function givenSystems(base: string, given: readonly GivenSystem[] = []) {
  const config = await checkpointConfig(base);
  for (const { checkpoint } of given) {
    const { codebook } = await checkpointConfig(checkpoint);
    if (codebook === config.codebook) continue;
    throw new InputError(
      `${checkpoint}: its codebook is ${codebook}, the base model's ${config.codebook}`,
    );
  }
  const sorted = given.toSorted(
    (a, b) => ARM_NAMES.indexOf(a.arm) - ARM_NAMES.indexOf(b.arm) || a.seed - b.seed,
  );
  const paths = Object.fromEntries(sorted.map(({ name, checkpoint }) => [name, checkpoint]));
  return { config, systems: withBase(base, sorted), paths };
}

const LARGEST_CODEBOOK = 65_536;

/** A checkpoint does not record its codebook, which can be told from its tables only from 64 up. */
export function codebookOption(): Option {
  const size = (text: string) => {
    const value = wholeNumber(64, LARGEST_CODEBOOK)(text);
    if ((value & (value - 1)) === 0) return value;
    throw new InvalidArgumentError("Expected a power of two.");
  };
  const description = "the number of feature ids in your scenes (default: the profile's)";
  return new Option("--codebook <n>", description).argParser(size);
}
