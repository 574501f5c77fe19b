/** The options that the study and its subcommands share, and what they stand for. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { InputError, nonEmpty, type Plan, wholeNumber } from "../../run/mod.ts";
import { checkpointConfig } from "../files/checkpoint.ts";
import { fileDigest } from "../files/input.ts";
import type { System } from "../outcomes/measure.ts";
import { ARM_NAMES, type Arm } from "../training/arms.ts";
import {
  type Corpus,
  corpusDigests,
  generatedCorpus,
  givenCorpus,
  type Part,
} from "../training/corpus.ts";
import type { ModelConfig } from "../weights.ts";
import { PROFILES, type ProfileName } from "./profiles.ts";
import { systemName } from "./stages.ts";

export const STAND_IN = "the scenes are generated rooms, which stand in for 3D-FRONT";

/** What every command here declares to `run`. */
export const COMMON = {
  engine: true,
  code: ["phases/chart", "fixtures/rooms.ts"],
  specs: { spec_hash: "specs/chart-study.md", parent_spec_hash: "specs/chart-audit.md" },
};

export interface SceneOptions {
  profile: ProfileName;
  scenes?: string;
  split?: string;
}

export function addSceneOptions(command: Command, profile: ProfileName): Command {
  const sizes = new Option("--profile <name>", "the sizes of the run");
  return command
    .addOption(sizes.choices(Object.keys(PROFILES)).default(profile))
    .option("--scenes <dir>", "tokenized scenes (default: generated rooms)", nonEmpty)
    .option("--split <file>", "JSON that lists the train, validation and test scenes", nonEmpty);
}

export function openCorpus(options: SceneOptions, config: ModelConfig, needs: Part[]): Corpus {
  const { profile, scenes, split } = options;
  if (scenes) return givenCorpus(scenes, split, config, needs);
  if (split) throw new InputError("--split needs --scenes");
  if (config.codebook < 4) throw new InputError("generated rooms need a codebook of 4 or more");
  return generatedCorpus(PROFILES[profile].flats, config);
}

/** The parts of a plan that follow from the scenes and checkpoints. `reasons` come after theirs. */
export async function planInputs(
  corpus: Corpus,
  checkpoints: Record<string, string | undefined>,
  reasons: string[],
): Promise<Pick<Plan, "inputs" | "demo" | "reasons">> {
  const inputs = corpusDigests(corpus);
  for (const [name, path] of Object.entries(checkpoints)) {
    if (path) inputs[name] = await fileDigest(path);
  }
  const { generated } = corpus;
  // Any later run may replace a demo's result, which must not happen to a user's own model.
  const demo = generated && !Object.values(checkpoints).some(Boolean);
  return { inputs, demo, reasons: [...(generated ? [STAND_IN] : []), ...reasons] };
}

export const scenesNote = ({ generated }: Corpus) =>
  generated ? STAND_IN : "the scenes are the user's";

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

/** By arm and seed, whatever order they were given in. They must share the base model's codebook. */
export async function checkedSystems(
  given: readonly GivenSystem[],
  base: ModelConfig,
): Promise<GivenSystem[]> {
  for (const { checkpoint } of given) {
    const { codebook } = await checkpointConfig(checkpoint);
    if (codebook === base.codebook) continue;
    throw new InputError(
      `${checkpoint}: its codebook is ${codebook}, the base model's ${base.codebook}`,
    );
  }
  return given.toSorted(
    (a, b) => ARM_NAMES.indexOf(a.arm) - ARM_NAMES.indexOf(b.arm) || a.seed - b.seed,
  );
}

export const seedsOf = (systems: readonly System[]): number[] =>
  [...new Set(systems.map(({ seed }) => seed))].sort((a, b) => a - b);

export const pathsOf = (systems: readonly GivenSystem[]) =>
  Object.fromEntries(systems.map(({ name, checkpoint }) => [name, checkpoint]));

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
