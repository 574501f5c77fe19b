/** From the options that every ARC study takes to its tasks, and whether they can bind. */
import { type Command, Option } from "commander";
import { commandFor, InputError, nonEmpty, type Plan, sha256, toCsv } from "../../run/mod.ts";
import { demoTasks } from "../demo/tasks.ts";
import { FEATURE_SCHEMA } from "../features.ts";
import { EXPANDED_REGISTER, PROTOCOL_REGISTER, type RegisterEntry } from "../register.ts";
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

/** Adds `--data`, `--download` and `--register` to a study's command. */
export function addArcOptions(command: Command): void {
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
      "other tasks than the protocol's 36: expanded (108), all, or a CSV of task_id,prior,split",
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

/**
 * Reads the tasks that the options choose, or makes demo tasks if they name no data. `study` is the
 * script's name, such as `phase3e`, for the command that a demo run suggests.
 */
export async function loadArc(
  options: ArcOptions,
  study: string,
  makeDemoTasks: () => RegisteredTask[] = demoTasks,
): Promise<ArcData> {
  const path = options.download
    ? await (await import("./download.ts")).downloadTraining()
    : options.data;
  const demo = path === undefined;
  const { source, defaultRegister } = demo
    ? demoSource(makeDemoTasks())
    : { source: openSource(path), defaultRegister: PROTOCOL_REGISTER };
  const register = await chooseRegister(options.register, source, defaultRegister);

  const tasks = register
    .toSorted((a, b) => compareText(a.taskId, b.taskId))
    .map((entry) => ({ ...entry, ...source.read(entry.taskId) }));
  const digests = tasks.map((task): [string, string] => [task.taskId, taskDigest(task)]);
  const manifest = {
    register_hash: sha256(splitCsv(tasks)),
    data_hash: dataDigest(digests),
    feature_schema: FEATURE_SCHEMA,
  };
  const inputs = {
    register: manifest.register_hash,
    ...Object.fromEntries(digests.map(([id, digest]) => [`task ${id}`, digest])),
  };

  const reasons: string[] = [];
  if (demo) reasons.push("the tasks are generated demo tasks");
  if (options.register !== undefined) reasons.push("the register is not the protocol's own");
  if (reasons.length === 0 && manifest.data_hash !== PINNED.registeredDigest) {
    reasons.push(`the tasks differ from ARC-AGI-2 at commit ${PINNED.commit.slice(0, 7)}`);
  }

  const duplicates = duplicateTasks(tasks);
  const notices = duplicates.map(
    (ids) => `Duplicate: ${ids.join(" and ")} are the same task, and would pass for a near pair.`,
  );
  if (source.unread?.length) notices.push(`Not read: ${firstFew(source.unread)}.`);
  if (options.download && options.data) {
    notices.push(`--download was given, so ${options.data} was not read.`);
  }
  if (demo) {
    notices.push(
      "No data was given, so these are generated demo tasks. For the real study:",
      `  ${commandFor(`phases/${study}.ts`, ["--download"])}    (or --data PATH, if you have ARC-AGI-2)`,
    );
  }
  return { tasks, plan: { inputs, demo, reasons }, manifest, duplicates, notices };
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
  choice: string | undefined,
  source: TaskSource,
  defaultRegister: readonly RegisterEntry[],
): Promise<readonly RegisterEntry[]> {
  if (choice === "all") {
    return taskIdsOf(source).map((taskId) => ({ taskId, prior: null, split: "test" }));
  }
  if (choice !== undefined && choice !== "expanded") {
    const { readRegister } = await import("./register-file.ts");
    return readRegister(choice, source);
  }
  const register = choice === "expanded" ? EXPANDED_REGISTER : defaultRegister;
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
