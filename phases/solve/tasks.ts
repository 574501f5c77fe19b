/** The tasks that a command line chooses. Their test outputs leave this file only under seal. */
import { basename, relative, resolve, sep } from "node:path";
import { type Command, Option } from "commander";
import {
  dataPath,
  demoTasks,
  gridKey,
  gridToRows,
  openPuzzles,
  type Puzzle,
  type PuzzleSource,
  pairKey,
} from "../arc/mod.ts";
import { counted, InputError, nonEmpty, seal, sha256 } from "../run/mod.ts";
import type { Problem } from "../solver/mod.ts";

export interface Task {
  readonly id: string;
  readonly problem: Problem;
}

/** A task that gets no real answer. */
export interface Refused {
  readonly id: string;
  /** Kaggle wants two attempts at each test input even so. */
  readonly testCount: number;
  /** For the result, so it names no path and nothing of this machine. */
  readonly cause: string;
  /** For the terminal. */
  readonly message: string;
}

export interface TaskOptions {
  data?: string;
  download?: boolean;
  tasks?: string;
}

export function addDataOptions(command: Command, help: string): Command {
  const data = new Option("--data <path>", help).argParser(nonEmpty);
  // `ARC_DATA= bun ...` is how a shell user turns the variable off.
  if (process.env.ARC_DATA !== "") data.env("ARC_DATA");
  return command
    .addOption(data)
    .option("--download", "fetch the pinned ARC-AGI-2 training tasks into the cache, and use them");
}

/** The items of a list with commas. */
export const itemsOf = (list: string): string[] =>
  list
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

function demoSource(): Omit<PuzzleSource, "heldOut"> {
  const tasks = new Map(demoTasks().map((task) => [task.taskId, task]));
  const read = (id: string) => tasks.get(id) as Puzzle;
  return {
    path: "the demo",
    ids: [...tasks.keys()].sort(),
    read,
    fileOf: () => "the demo",
    testCount: (id) => read(id).test.length,
    unread: [],
  };
}

function chooseIds({ path, ids }: Pick<PuzzleSource, "path" | "ids">, list?: string) {
  if (list === undefined) return ids;
  const chosen = new Set(itemsOf(list));
  const missing = [...chosen.difference(new Set(ids))];
  if (missing.length) throw new InputError(`--tasks: ${path} has no ${missing.join(", ")}`);
  if (chosen.size === 0) throw new InputError("--tasks names no task");
  return [...chosen].sort();
}

function digestOf({ train, test }: Puzzle): string {
  const tests = test.map(({ input, output }) => [gridKey(input), output && gridKey(output)]);
  return sha256(JSON.stringify([train.map(pairKey), tests]));
}

/** What a report calls the set: the part of its path that tells of no machine. */
function nameOf({ download }: TaskOptions, given: string | undefined, path: string): string {
  if (given === undefined) return "the generated demo";
  if (download) return "ARC-AGI-2's training set";
  return `“${relative(given, path).replaceAll(sep, "/") || basename(resolve(path))}”`;
}

export async function loadTasks(options: TaskOptions) {
  const given = await dataPath(options);
  const source = given === undefined ? demoSource() : openPuzzles(given);
  const puzzles: (Puzzle & { id: string })[] = [];
  const refused: Refused[] = [];
  for (const id of chooseIds(source, options.tasks)) {
    try {
      puzzles.push({ id, ...source.read(id) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const { message } = error;
      const cause = message.replaceAll(source.fileOf(id), "its file").replace(/^its file: /, "");
      refused.push({ id, testCount: source.testCount(id), cause, message });
    }
  }
  if (puzzles.length === 0) throw new InputError(refused.map(({ message }) => message).join("\n"));

  const damaged = refused.length > 0 ? `, and found ${refused.length} more damaged` : "";
  return {
    demo: given === undefined,
    name: nameOf(options, given, source.path),
    /** Of all the source's tasks, chosen or not. */
    ids: source.ids,
    files: [...new Set(source.ids.map(source.fileOf))],
    tasks: puzzles.map(({ id, train, test }) => ({
      id,
      problem: { demonstrations: train, queries: test.map(({ input }) => input) },
    })),
    refused,
    targets: seal(
      puzzles.map(
        ({ id, test }) =>
          [id, test.map(({ output }) => (output ? gridToRows(output) : null))] as const,
      ),
    ),
    digests: Object.fromEntries([
      ...puzzles.map((puzzle) => [`task ${puzzle.id}`, digestOf(puzzle)]),
      ...refused.map(({ id, cause }) => [`task ${id}`, sha256(cause)]),
    ]) as Record<string, string>,
    /** What was read, and then what was not. */
    notices: [
      `Read ${counted(puzzles.length, "task")} from ${source.path}${damaged}.`,
      ...source.unread.map((what) => `Not read: ${what}`),
      ...(options.download && options.data
        ? [`--download was given, so ${options.data} was not read.`]
        : []),
    ],
  };
}
