/** From the options that every ARC study takes to its tasks, and whether they can bind. */
import { type Command, Option } from "commander";
import {
  commandFor,
  fromCsv,
  InputError,
  nonEmpty,
  type Plan,
  type StoredResult,
  sha256,
  toCsv,
} from "../../run/mod.ts";
import { demoTasks } from "../demo/tasks.ts";
import { FEATURE_SCHEMA } from "../features.ts";
import {
  EXPANDED_REGISTER,
  nameOfRegister,
  PROTOCOL_REGISTER,
  type RegisterEntry,
  type Split,
} from "../register.ts";
import { compareText, duplicateTasks, type RegisteredTask, taskDigest } from "../task.ts";
import { dataDigest, PINNED } from "./pinned.ts";
import { openSource, type TaskSource, taskIdsOf } from "./source.ts";

/** What `addArcOptions` parses. */
export interface ArcOptions {
  data?: string;
  download?: boolean;
  /** `all`, `expanded`, or the path of a CSV file. */
  register?: string;
}

/** Adds `--data`, `--download` and `--register`. `registers` opens the last one's help. */
export function addArcOptions(
  command: Command,
  { offerAll = true, registers = "other tasks than the protocol's 36:" } = {},
): void {
  const data = new Option(
    "--data <path>",
    "an ARC-AGI checkout, a folder of tasks or of folders of them, or Kaggle's challenges file; " +
      "without it, generated demo tasks",
  );
  // `ARC_DATA= bun ...` is how a shell user turns the variable off.
  if (process.env.ARC_DATA !== "") data.env("ARC_DATA");
  command
    .addOption(data.argParser(nonEmpty))
    .option("--download", "fetch the pinned ARC-AGI-2 training tasks into the cache, and use them")
    .option(
      "--register <which>",
      `${registers} expanded (108), ${offerAll ? "all, " : ""}or a CSV of task_id,prior,split`,
      nonEmpty,
    );
}

/** A study's tasks, with what its plan and manifest need to say of them. */
export interface ArcData {
  /** Sorted by id. */
  readonly tasks: readonly RegisteredTask[];
  /** What these tasks settle of a study's plan. */
  readonly plan: Pick<Plan, "inputs" | "demo" | "reasons">;
  readonly manifest: { register_hash: string; data_hash: string; feature_schema: string };
  /** Groups of ids that hold one and the same task. */
  readonly duplicates: readonly string[][];
  /** Lines for the terminal. */
  readonly notices: readonly string[];
}

/** Where the options say that the tasks are, after any download. Without a place, the run is a demo. */
export async function dataPath({
  download,
  data,
}: Omit<ArcOptions, "register">): Promise<string | undefined> {
  return download ? (await import("./download.ts")).downloadTraining() : data;
}

/**
 * Reads the tasks that the options choose, or makes demo tasks if they name no data. `study` is the
 * script's name with any subcommand, such as `phase3e grids`, for the command that a demo suggests.
 */
export async function loadArc(
  options: Omit<ArcOptions, "register"> & { register?: string | readonly RegisterEntry[] },
  study: string,
  makeDemoTasks: () => RegisteredTask[] = demoTasks,
): Promise<ArcData> {
  const path = await dataPath(options);
  const demo = path === undefined;
  const { source, defaultRegister } = demo
    ? demoSource(makeDemoTasks())
    : { source: openSource(path), defaultRegister: PROTOCOL_REGISTER };
  const register = await chooseRegister(options.register, source, defaultRegister);

  const tasks = register
    .toSorted((a, b) => compareText(a.taskId, b.taskId))
    .map((entry) => ({ ...entry, ...source.read(entry.taskId) }));
  const split = splitCsv(tasks);
  const inputs = {
    register: sha256(split),
    ...Object.fromEntries(tasks.map((task) => [`task ${task.taskId}`, taskDigest(task)])),
  };
  const { manifest, reasons: found } = rebuildArc({ inputs, read: () => split });
  const reasons = [
    ...(demo ? ["the tasks are generated demo tasks"] : []),
    ...(options.register !== undefined ? [OTHER_REGISTER] : demo ? [] : found),
  ];

  const duplicates = duplicateTasks(tasks);
  const notices = duplicates.map(
    (ids) => `Duplicate: ${ids.join(" and ")} are the same task, and would pass for a near pair.`,
  );
  if (source.unread?.length) notices.push(`Not read: ${firstFew(source.unread)}.`);
  if (options.download && options.data) {
    notices.push(`--download was given, so ${options.data} was not read.`);
  }
  if (demo) {
    const [script, ...subcommand] = study.split(" ");
    notices.push(
      "No data was given, so these are generated demo tasks. For the real study:",
      `  ${commandFor(`phases/${script}.ts`, [...subcommand, "--download"])}    (or --data PATH, if you have ARC-AGI-2)`,
    );
  }
  return { tasks, plan: { inputs, demo, reasons }, manifest, duplicates, notices };
}

export const OTHER_REGISTER = "the register is not the protocol's own";
export const OTHER_TASKS = `the tasks differ from ARC-AGI-2 at commit ${PINNED.commit.slice(0, 7)}`;

/**
 * For a study's `rebuild`: the register, the manifest's fields and any reason not to bind, from a
 * stored result's `split.csv` and the digests of its inputs.
 */
export function rebuildArc({ read, inputs }: Pick<StoredResult, "read" | "inputs">) {
  const split = read("split.csv");
  const register = fromCsv(split).map(
    (row): RegisterEntry => ({
      taskId: row.task_id,
      prior: row.prior || null,
      split: row.split as Split,
    }),
  );
  const digests = register.map(({ taskId }): [string, string] => [
    taskId,
    inputs[`task ${taskId}`],
  ]);
  if (inputs.register !== sha256(split) || digests.some(([, digest]) => !digest)) {
    throw new Error("split.csv is not the register that the manifest's inputs record");
  }
  const manifest = {
    register_hash: inputs.register,
    data_hash: dataDigest(digests),
    feature_schema: FEATURE_SCHEMA,
  };

  const reasons: string[] = [];
  if (nameOfRegister(register) !== "protocol") reasons.push(OTHER_REGISTER);
  else if (manifest.data_hash !== PINNED.registeredDigest) reasons.push(OTHER_TASKS);
  return { register, manifest, reasons };
}

/** `split.csv`, which `--register` reads back. */
export function splitCsv(register: readonly RegisterEntry[]): string {
  return toCsv(
    ["task_id", "prior", "split"],
    register.map(({ taskId, prior, split }) => ({ task_id: taskId, prior: prior ?? "", split })),
  );
}

function demoSource(tasks: readonly RegisteredTask[]) {
  const ids = tasks.map((task) => task.taskId);
  const source: TaskSource = {
    path: "the demo tasks (give --data or --download for real ones)",
    ids: ids.toSorted(),
    read(id) {
      const { train, test } = tasks[ids.indexOf(id)];
      return { train, test };
    },
    isStray: () => false,
  };
  return { source, defaultRegister: tasks };
}

async function chooseRegister(
  choice: string | readonly RegisterEntry[] | undefined,
  source: TaskSource,
  defaultRegister: readonly RegisterEntry[],
): Promise<readonly RegisterEntry[]> {
  if (choice === "all") {
    return taskIdsOf(source).map((taskId) => ({ taskId, prior: null, split: "test" }));
  }
  if (typeof choice === "string" && choice !== "expanded") {
    const { readRegister } = await import("./register-file.ts");
    return readRegister(choice, source);
  }
  const register = choice === "expanded" ? EXPANDED_REGISTER : (choice ?? defaultRegister);
  const present = new Set(source.ids);
  const missing = register.map(({ taskId }) => taskId).filter((id) => !present.has(id));
  if (missing.length > 0) {
    throw new InputError(
      `${source.path}: registered tasks are missing: ${firstFew(missing)}. ` +
        "Give ARC-AGI-2's training split, or choose other tasks with --register.",
    );
  }
  return register;
}

function firstFew(names: readonly string[]): string {
  return names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${names.length - 6} more` : "");
}
