/**
 * What a study is. `plan` reads and checks the inputs, and writes nothing. `execute` runs stages of
 * keyed units and returns the result's files. Workers, shards and cluster jobs only choose which
 * units a process does, so every route gives the same bytes.
 */
import type { Command } from "commander";
import type { Job, Weights } from "./job.ts";
import type { SharedOptions } from "./options.ts";

export interface Study<Options = unknown> {
  /** The script's name, or the subcommand's. */
  name: string;
  description: string;
  /** Adds the study's own options. Read variables with `Option.env`, so reruns can record them. */
  options?(command: Command): void;
  /** Computes with tensors: the chosen `--backend` is open wherever its code executes. */
  engine?: boolean;
  /** Takes `--shard`, `--merge` and `--slurm`. Its plan then lists `shards`. */
  sharded?: boolean;
  /** Its files and folders, from the package's root. The script, run/ and engine/ are implied. */
  code: string[];
  /** Manifest field to frozen page, as in `{ spec_hash: "specs/phase3e.md" }`. */
  specs: Record<string, string>;
  plan(options: Options & SharedOptions): Plan | Promise<Plan>;
  /** Derives receipt fields again from the tables alone; `verify` compares them with the receipt. */
  rederive?(read: (file: string) => string): Record<string, unknown>;
  subcommands?: (Study | Tool)[];
}

/** A subcommand that writes no result folder. */
export interface Tool<Options = unknown> {
  name: string;
  description: string;
  options?(command: Command): void;
  action(options: Options): void | Promise<void>;
}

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
}

export interface Standing {
  kind: "binding" | "demo" | "exploratory";
  reasons: string[];
}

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
  /** Tensors that all workers read, without a copy. */
  weights?: Weights;
  /** At most this many workers; spare cores become threads. With 1, no worker is started. */
  maxWorkers?: number;
}

/** Proof that a file has reached the disk. Only `Run.barrier` makes one. */
export interface Barrier {
  readonly path: string;
  readonly sha256: string;
  readonly [onDisk]: true;
}
declare const onDisk: unique symbol;

export interface Run {
  standing: Standing;
  /** Tensors then take the device's memory, not this machine's. */
  onGpu: boolean;
  /** The values of all units, in their order. A process that does one shard ends in here. */
  stage<Context, Unit, Value>(stage: Stage<Context, Unit, Value>): Promise<Value[]>;
  /** Puts a file on disk now. It joins the result, beside its hash in `<stem>.sha256`. */
  barrier(file: string, content: string): Barrier;
}

export interface Outcome {
  /** Everything but the receipt, barriers, manifest.json, commands.md and hashes.json. */
  files: Record<string, string | Uint8Array>;
  receiptFile: string;
  /** Gains `format_version`, `binding` and `non_binding_reasons`. The verdict is its `branch`. */
  receipt: Record<string, unknown>;
  /** The protocol's own manifest fields. */
  manifest?: Record<string, unknown>;
  /** Lines for the terminal. The standing and the report's path follow them. */
  summary: string[];
}
