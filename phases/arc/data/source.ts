/** Opens a study's tasks: a folder of them, one task's file, or Kaggle's challenges file. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError, readJson } from "../../run/mod.ts";
import type { Task } from "../task.ts";
import { findTasks, isStray, stemOf } from "./find.ts";
import { checkTaskCount, isObject, parsePuzzle, withSolutions } from "./parse.ts";

/** Tasks by id. Nothing is parsed until it is asked for, so unregistered tasks are never used. */
export interface TaskSource {
  /** The folder or file that holds the tasks. */
  readonly path: string;
  /** Sorted. */
  readonly ids: readonly string[];
  read(id: string): Task;
  /** Whether the entry is JSON of another kind that only lies among the tasks. */
  isStray(id: string): boolean;
  /** Folders and files within `path` that were passed over, though they may hold tasks. */
  readonly unread?: readonly string[];
}

/** Every test output must be there, and an evaluation split is refused unread. */
export function openSource(given: string): TaskSource {
  const { path, files, unread } = findTasks(given);
  const source = files ? folderSource(path, files) : fileSource(path);
  checkTaskCount(source.ids.length, path);
  return { ...source, unread };
}

export function taskIdsOf({ ids, isStray, path }: TaskSource): string[] {
  const found = ids.filter((id) => !isStray(id));
  if (found.length === 0) throw new InputError(`${path}: holds no ARC task`);
  return found;
}

/** Where Kaggle keeps the test outputs of a challenges file. */
export function solutionsFileOf(path: string): string | undefined {
  const name = basename(path).replace(/challenges/i, "solutions");
  return name === basename(path) ? undefined : join(dirname(path), name);
}

/** One `<id>.json` for each task. */
function folderSource(path: string, files: Map<string, string>): TaskSource {
  if (files.size === 0) {
    throw new InputError(`${path}: holds no training/ folder and no <id>.json task files`);
  }
  const fileOf = (id: string) => files.get(id) as string;
  return {
    path,
    ids: [...files.keys()].sort(),
    read: (id) => parsePuzzle(readJson(fileOf(id)), fileOf(id), true) as Task,
    isStray: (id) => isStray(fileOf(id)),
  };
}

export function readById(file: string): Map<string, unknown> {
  const byId = readJson(file);
  if (!isObject(byId)) throw new InputError(`${file}: expected a task, or an object keyed by id`);
  return new Map(Object.entries(byId));
}

/** One task; or `..._challenges.json`, which maps ids to tasks, with `..._solutions.json` by it. */
function fileSource(path: string): TaskSource {
  const challenges = readById(path);
  if (challenges.has("train") || challenges.has("test")) {
    return folderSource(path, new Map([[stemOf(path), path]]));
  }
  if (![...challenges.values()].some(isObject) && !/challenges/i.test(basename(path))) {
    throw new InputError(`${path}: expected a task, a folder of them or Kaggle's challenges file`);
  }
  const solutionsPath = solutionsFileOf(path);
  if (solutionsPath && !existsSync(solutionsPath)) {
    throw new InputError(`${path}: the test outputs are missing: ${solutionsPath} is not there`);
  }
  const solutions = solutionsPath ? readById(solutionsPath) : undefined;
  return {
    path,
    ids: [...challenges.keys()].sort(),
    read(id) {
      const puzzle = parsePuzzle(challenges.get(id), `${path}: task ${id}`, !solutions);
      if (!solutions) return puzzle as Task;
      return withSolutions(puzzle, solutions.get(id), `${solutionsPath}: task ${id}`);
    },
    isStray: (id) => !solutions?.has(id) && !isObject(challenges.get(id)),
  };
}
