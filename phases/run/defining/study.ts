/**
 * What a study is. `plan` reads and checks the inputs, and writes nothing. `execute` runs stages of
 * keyed units and returns the result's files. Workers, shards and cluster jobs only choose which
 * units a process does, so every route gives the same bytes.
 */
import type { Command } from "commander";
import type { Barrier } from "../judging/barrier.ts";
import type { Gate } from "../judging/gate.ts";
import type { Standing } from "../judging/standing.ts";
import type { RebuiltReport } from "../reporting/files.ts";
import type { Opening, Report } from "../reporting/report.ts";
import type { Cost, Job, Weights } from "./job.ts";
import type { SharedOptions } from "./options.ts";

/** A study, which its script exports by default and gives to `main`. */
export interface Study<Options = unknown> {
  /** The script's name, or the subcommand's. */
  name: string;
  description: string;
  /** Adds the study's own options. Read variables with `Option.env`, so reruns can record them. */
  options?(command: Command): void;
  /**
   * Computes with tensors: the chosen `--backend` is open wherever its code executes. If that
   * depends on its options, give a test of those that its settings hold under the same names.
   */
  engine?: boolean | ((chosen: Record<string, unknown>) => boolean);
  /** Takes `--shard`, `--merge` and `--slurm`. Its plan then lists `shards`. */
  sharded?: boolean;
  /** Files and folders that are read and not imported. All that the script imports is implied. */
  code?: string[];
  /** Manifest field to frozen page, as in `{ spec_hash: "specs/mine.md" }`, from the project's root. */
  specs: Record<string, string>;
  /** What changed in the method after a first result was seen: a sentence each, oldest first. */
  amendments?: readonly string[];
  plan(options: Options & SharedOptions): Plan | Promise<Plan>;
  /**
   * For `verify`: makes again all of the outcome that follows from a stored result's evidence.
   * Whatever it returns is compared, and whatever it leaves out is named as not checked.
   */
  rebuild?(result: StoredResult): Rebuilt | Promise<Rebuilt>;
  /**
   * For `verify`: the receipt's fields (`meaning`, `arms.*.note`), columns (`notes.csv.note`) and
   * files that hold only wording, which later code may change. Pages and gates' sentences are implied.
   */
  prose?: readonly string[];
  /** For `verify`, after a default has changed: how an older run's command reads today. */
  upgrade?(recorded: RecordedCommand): RecordedCommand;
  subcommands?: (Study | Tool)[];
}

/** `chosen` is a run's options, or its settings. */
export const hasTensors = ({ engine = false }: Study, chosen: object): boolean =>
  typeof engine === "function" ? engine({ ...chosen }) : engine;

/** A subcommand that writes no result folder. */
export interface Tool<Options = unknown> {
  name: string;
  description: string;
  /** Adds its options, and with `command.argument` its operands. */
  options?(command: Command): void;
  action(options: Options, operands: string[]): void | Promise<void>;
}

/** What a run will do, settled before any work starts. */
export interface Plan {
  /** Each input (a task, a register, a checkpoint) by a name that is no path, with its digest. */
  inputs: Record<string, string>;
  /** Whatever else changes the result, as JSON. */
  settings: Record<string, unknown>;
  /** The inputs are generated stand-ins. */
  demo: boolean;
  /** Why the result does not bind. If there is no reason, uncommitted code can still be one. */
  reasons: string[];
  /** The protocol's folder. Other runs put its last part in results/demo or results/exploratory. */
  bindingPath: string;
  /** How many shards each long stage has, in running order. Whoever needs another stage runs it. */
  shards?: Record<string, number>;
  execute(run: Run): Promise<Outcome>;
  /** Prints the time and memory that `execute` would take, and writes nothing. */
  estimate?(): Promise<void>;
}

/** Units of work that do not depend on each other, and the job that does one. */
export interface Stage<Context, Unit, Value> {
  name: string;
  job: Job<Context, Unit, Value>;
  /** Copied once to each worker. Like units and values, it must survive `structuredClone`. */
  context: Context;
  units: readonly Unit[];
  /** Names a unit uniquely within its stage. */
  key(unit: Unit): string;
  /** By default, units are dealt to the shards in turn. */
  shard?(unit: Unit): number;
  /** Neighbouring units of one group go to one worker if they can, so that its job may keep what they share. */
  group?(unit: Unit): string;
  /** Tensors that all workers read, without a copy. */
  weights?: Weights;
  /** Fits the work to this machine, as a batch size does. The job gets it, but no value may change. */
  tuning?: unknown;
  /** At most this many workers; spare cores become threads. With 1, no worker is started. */
  maxWorkers?: number;
  /** Is shown the units that were done before the stage began, if any, and then each as it ends. */
  onDone?(done: [Unit, Value][]): void;
}

export type AnyStage = Stage<unknown, unknown, unknown>;

/** The memory that a run may use. */
export interface MemoryBudget {
  /** `Infinity` when a job is submitted with no `--mem`: only its node can tell. */
  bytes: number;
  /** What sets the limit, in words. */
  source: string;
}

/** What a plan executes on. */
export interface Run {
  standing: Standing;
  /** Tensors then take the device's memory, not this machine's. */
  onGpu: boolean;
  memory: MemoryBudget;
  /** The result's folder, unless this process leaves none: in a shard, an estimate or a rerun. */
  out?: string;
  /** In a rerun, reads a file of the result that it repeats, such as one of what the clock decided. */
  repeats?(file: string): string | undefined;
  /**
   * The values of all units, in their order. A process that does one shard ends in here: it throws,
   * and whatever the study does after catching that has no effect on the result.
   */
  stage<Context, Unit, Value>(stage: Stage<Context, Unit, Value>): Promise<Value[]>;
  /** As `stage`, for more values than fit in memory: each is read when its function is called. */
  stageOnDisk<Context, Unit, Value>(stage: Stage<Context, Unit, Value>): Promise<(() => Value)[]>;
  /**
   * Does units in their order, and cuts off those under way at the `deadline`, by `performance.now`.
   * It leaves no record, so follow it with a `stage` of that name and the units that are to count.
   */
  stageUntil<Context, Unit, Value>(
    deadline: number,
    stage: Stage<Context, Unit, Value>,
  ): Promise<(Value | undefined)[]>;
  /** What a finished unit took, in whichever process did it. */
  costOf(stage: string, key: string): Cost | undefined;
  /** For a reason that only the work itself shows. It changes `standing`, but not the result's folder. */
  doesNotBind(reason: string): void;
  /**
   * Puts a file on disk now. It joins the result, beside its hash in `<stem>.sha256`. The token
   * opens the sealed targets whose ids it `covers`: give those of the file's own rows.
   */
  barrier(file: string, content: string, covers?: Iterable<string>): Barrier;
}

/** A file's content. One too large to hold is what a unit kept, or yields its text piece by piece. */
export type FileContent = string | Uint8Array | Blob | (() => Iterable<string>);

/** What a study found. */
export interface Outcome {
  /** Everything but the receipt, barriers, manifest.json, commands.md and hashes.json. */
  files: Record<string, FileContent>;
  receiptFile: string;
  /** Gains `format_version`, `binding` and `non_binding_reasons`. The verdict is its `branch`. */
  receipt: Record<string, unknown>;
  /** The terminal and `verify` print these, and the receipt holds them as `gate_results`. */
  gates?: readonly Gate[];
  /** The protocol's own manifest fields. A rerun must give the same for those that end in `_hash`. */
  manifest?: Record<string, unknown>;
  /** The library writes this as report.html, as Markdown and for the terminal. */
  report?: Report;
  /** What the terminal prints first, if the study makes its own page with `reportPage`. */
  opening?: Opening;
  /** Lines for the terminal alone. They precede the standing and the report's path. */
  summary?: string[];
  /** Bad inputs that it did without. The command writes the result, names them, and exits with 2. */
  faults?: string[];
}

/** The options and settings of a run, as its manifest records them. */
export interface RecordedCommand {
  arguments: string[];
  settings: Plan["settings"];
}

/** A result folder, as `rebuild` sees it. */
export interface StoredResult extends Pick<Plan, "inputs" | "settings"> {
  standing: Standing;
  has(file: string): boolean;
  /** A file that is read counts as evidence: even if it is made again, it is named as not checked. */
  read(file: string): string;
  bytes(file: string): Uint8Array;
  /** The hash of a barrier's file. It is a fault if the result has no such barrier. */
  barrier(file: string): string;
}

/** The part of an outcome that `rebuild` derived. To report a contradiction in the evidence, throw. */
export interface Rebuilt
  extends Partial<Pick<Outcome, "files" | "receipt" | "receiptFile" | "gates" | "manifest">> {
  /** Without a `body`, only its Markdown is compared. */
  report?: RebuiltReport;
  /** Reasons not to bind that the recorded inputs and settings show. */
  reasons?: string[];
}
