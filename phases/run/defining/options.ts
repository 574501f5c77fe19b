/** The options that all studies share, and parsers for a study's own. */
import { availableParallelism } from "node:os";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Arithmetic, BackendName } from "../../../engine/mod.ts";

/** Listed again here, so that a study without tensors never loads the engine. */
const BACKENDS: BackendName[] = ["auto", "reference", "wasm", "native", "gpu"];

/** The options that every study has, beside its own. */
export interface SharedOptions {
  /** The words given for a study's `command.argument`s. */
  operands?: string[];
  out?: string;
  /** The cores to use, never more than there are. Workers times threads stays within it. */
  workers: number;
  json?: boolean;
  force?: boolean;
  estimate?: boolean;
  backend?: BackendName;
  arithmetic?: Arithmetic;
  adapter?: string;
  shard?: number;
  stage?: string;
  merge?: boolean;
  /** What a cluster job was submitted with. */
  expect?: string;
  slurm?: boolean;
  dryRun?: boolean;
  mem?: string;
  cpusPerTask?: string;
  sbatch?: string[];
}

/** A parser for commander, as in `.option("--seed <n>", "…", wholeNumber(0))`. */
export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER) {
  return (text: string): number => {
    const value = Number(text);
    if (/^\d+$/.test(text.trim()) && value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `${least} to ${most}`;
    throw new InvalidArgumentError(`Expected a whole number, ${range}.`);
  };
}

/** An unset shell variable would otherwise name the current folder. */
export function nonEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

/** Every study takes it, so one set of flags suits all. With no tensors, none opens unasked. */
export function backendOption(hasTensors = true): Option {
  const help = `where tensors are computed${hasTensors ? "" : "; this study has none"}`;
  const option = new Option("--backend <name>", help).choices(BACKENDS);
  return hasTensors ? option.default("auto") : option;
}

/** `--arithmetic` and `--adapter`, for a tool with tensors. A study has them already. */
export function engineOptions(): Option[] {
  const help = "on a CPU: round a multiply-add once (fused, the default) or twice (separate)";
  return [
    new Option("--arithmetic <kind>", help).choices(["fused", "separate"] satisfies Arithmetic[]),
    new Option("--adapter <name>", "on a GPU: a part of the adapter's name").argParser(nonEmpty),
  ];
}

/** `--workers`, for a tool. A study has it already. */
export function workersOption(): Option {
  const cores = availableParallelism();
  return new Option("--workers <n>", "how many cores to use")
    .argParser((text) => Math.min(wholeNumber(1)(text), cores))
    .default(cores, "all");
}

/** `--estimate`, for a tool. A study has it already. */
export function estimateOption(): Option {
  const help = "print the time and memory that this would take, and run nothing";
  return new Option("--estimate", help).conflicts(["shard", "merge", "slurm"]);
}

export function addRunOptions(command: Command): void {
  command
    .option("--out <dir>", "the result folder (default: under results/)", nonEmpty)
    .addOption(workersOption())
    .option("--json", "print the receipt alone on standard output")
    .option("--force", "replace a result from other inputs, settings or code");
}

export function addShardOptions(command: Command): void {
  const shard = new Option(
    "--shard <k>",
    "run one shard, counted from 0, and keep it in <out>.work",
  );
  command
    .optionsGroup("Shards:")
    .addOption(shard.argParser(wholeNumber(0)).conflicts("merge"))
    .option("--stage <name>", "the stage of that shard (default: the first unfinished one)")
    .option("--merge", "join finished shards into the result")
    .addOption(new Option("--expect <digests>").hideHelp());

  const submit = new Option("--slurm", "submit the missing shards as job arrays, then the merge");
  command.optionsGroup("Slurm:").addOption(submit.conflicts(["shard", "stage", "merge"]));
  const details = [
    new Option("--dry-run", "print the job scripts, and submit nothing"),
    ...SBATCH_OPTIONS,
    new Option("--sbatch <option>", "any other, as in --sbatch=--qos=long (repeatable)").argParser(
      (word, earlier: string[] = []) => [...earlier, word],
    ),
  ];
  for (const option of details) command.addOption(option);
  // Without this, a forgotten --slurm would start hours of work on a login node.
  command.hook("preAction", () => {
    const given = details.find((option) => command.getOptionValue(option.attributeName()));
    if (given && !command.opts().slurm) command.error(`error: ${given.long} needs --slurm`);
  });
}

/** These pass through to sbatch under the same names. */
export const SBATCH_OPTIONS = [
  new Option("--partition <name>", "the partition to run in"),
  new Option("--account <name>", "the account to charge"),
  new Option("--time <limit>", "each job's time limit"),
  new Option("--gpus <count>", "each job's GPUs; give --backend gpu to use one"),
  new Option("--cpus-per-task <n>", "each job's cores (default: 1)"),
  new Option("--mem <size>", "each job's memory"),
];
