/** Opens a folder of tasks, one task's file, or Kaggle's challenges file. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError, readJson } from "../../run/mod.ts";
import type { Puzzle, Task } from "../task.ts";
import { findTasks, isStray, type Place, stemOf } from "./find.ts";
import { isObject, LIMITS, parsePuzzle, parseSolutions } from "./parse.ts";

/** Tasks by id. Nothing is parsed until it is asked for, so unregistered tasks are never used. */
export interface TaskSource<Item = Task> {
  /** The folder or file that holds the tasks. */
  readonly path: string;
  /** Sorted. */
  readonly ids: readonly string[];
  read(id: string): Item;
  /** Whether the entry is JSON of another kind that only lies among the tasks. */
  isStray(id: string): boolean;
  /** Folders and files within `path` that were passed over, though they may hold tasks. */
  readonly unread?: readonly string[];
}

/** For a study: every test output must be there, and an evaluation split is refused unread. */
export function openSource(given: string): TaskSource {
  return open(findTasks(given, true), true) as TaskSource;
}

/**
 * Opens tasks to be solved: whatever `--data` takes, and also tasks without test outputs, Kaggle's
 * challenges file alone, and evaluation splits (`heldOut`). `ids` leaves out stray JSON files.
 * A result made from these must never bind.
 */
export function openPuzzles(given: string): TaskSource<Puzzle> & { heldOut: boolean } {
  const place = findTasks(given, false);
  const source = open(place, false);
  return { ...source, ids: taskIdsOf(source), heldOut: place.heldOut };
}

export function taskIdsOf({ ids, isStray, path }: TaskSource<unknown>): string[] {
  const found = ids.filter((id) => !isStray(id));
  if (found.length === 0) throw new InputError(`${path}: holds no ARC task`);
  return found;
}

function open({ path, files, unread }: Place, needsOutputs: boolean): TaskSource<Puzzle> {
  const source = files ? folderSource(path, files, needsOutputs) : fileSource(path, needsOutputs);
  if (source.ids.length > LIMITS.tasks) {
    const count = source.ids.length;
    throw new InputError(`${path}: holds ${count} tasks, over the limit of ${LIMITS.tasks}`);
  }
  return { ...source, unread };
}

/** One `<id>.json` for each task. */
function folderSource(
  path: string,
  files: Map<string, string>,
  needsOutputs: boolean,
): TaskSource<Puzzle> {
  if (files.size === 0) {
    throw new InputError(`${path}: holds no training/ folder and no <id>.json task files`);
  }
  const fileOf = (id: string) => files.get(id) as string;
  return {
    path,
    ids: [...files.keys()].sort(),
    read: (id) => parsePuzzle(readJson(fileOf(id)), fileOf(id), needsOutputs),
    isStray: (id) => isStray(fileOf(id)),
  };
}

function readById(file: string): Map<string, unknown> {
  const byId = readJson(file);
  if (!isObject(byId)) throw new InputError(`${file}: expected a task, or an object keyed by id`);
  return new Map(Object.entries(byId));
}

/** One task; or `..._challenges.json`, which maps ids to tasks, with `..._solutions.json` by it. */
function fileSource(path: string, needsOutputs: boolean): TaskSource<Puzzle> {
  const challenges = readById(path);
  if (challenges.has("train") || challenges.has("test")) {
    return folderSource(path, new Map([[stemOf(path), path]]), needsOutputs);
  }
  if (![...challenges.values()].some(isObject) && !/challenges/i.test(basename(path))) {
    throw new InputError(`${path}: expected a task, a folder of them or Kaggle's challenges file`);
  }
  const solutionsPath = join(dirname(path), basename(path).replace(/challenges/i, "solutions"));
  const isKaggle = basename(solutionsPath) !== basename(path);
  if (isKaggle && needsOutputs && !existsSync(solutionsPath)) {
    throw new InputError(`${path}: the test outputs are missing: ${solutionsPath} is not there`);
  }
  const solutions = isKaggle && existsSync(solutionsPath) ? readById(solutionsPath) : undefined;
  return {
    path,
    ids: [...challenges.keys()].sort(),
    read(id) {
      const puzzle = parsePuzzle(
        challenges.get(id),
        `${path}: task ${id}`,
        needsOutputs && !solutions,
      );
      if (!solutions || !(needsOutputs || solutions.has(id))) return puzzle;
      const where = `${solutionsPath}: task ${id}`;
      const outputs = parseSolutions(solutions.get(id), where, puzzle.test.length);
      return {
        ...puzzle,
        test: puzzle.test.map(({ input }, i) => ({ input, output: outputs[i] })),
      };
    },
    isStray: (id) => !solutions?.has(id) && !isObject(challenges.get(id)),
  };
}
