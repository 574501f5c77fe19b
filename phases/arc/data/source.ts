/** Finds the training tasks behind a path, in any of the layouts in which ARC is handed out. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError, messageOf } from "../../run/errors.ts";
import type { Task } from "../task.ts";
import { isObject, LIMITS, parseJson, parseSolutions, parseTask, readText } from "./parse.ts";

export interface TaskSource {
  /** The folder or file that holds the tasks. */
  readonly path: string;
  /** Sorted. Nothing is parsed until it is asked for, so unregistered tasks are never used. */
  readonly ids: readonly string[];
  read(id: string): Task;
  /** Whether the entry is JSON of another kind that only lies among the tasks. */
  isStray(id: string): boolean;
}

/** Where a checkout, its `data/` folder or Kaggle's download keeps the training split. */
const TRAINING_PLACES = ["data/training", "training", "arc-agi_training_challenges.json"];
const HELD_OUT_PLACES = ["data/evaluation", "evaluation", "arc-agi_evaluation_challenges.json"];
const HELD_OUT_FOLDER = /^(.*[-_ ])?eval(uation)?([-_ \d].*)?$/i;
const HELD_OUT_FILE = /(evaluation|test)[-_](challenges|solutions)/i;

export function openSource(given: string): TaskSource {
  if (!existsSync(given)) throw new InputError(`${given}: no such file or folder`);
  const inside = (places: string[]) => places.map((place) => join(given, place)).find(existsSync);
  const path = inside(TRAINING_PLACES) ?? inside(HELD_OUT_PLACES) ?? given;
  const isFolder = statSync(path).isDirectory();

  const real = realpathSync(path);
  const heldOut = isFolder ? HELD_OUT_FOLDER : HELD_OUT_FILE;
  if ([path, real].some((name) => heldOut.test(basename(name)))) {
    throw new InputError(
      `${path}: this is an evaluation split, which the protocols forbid. Give the training split.`,
    );
  }

  const source = isFolder ? folderSource(path) : kaggleSource(path);
  if (source.ids.length > LIMITS.tasks) {
    const count = source.ids.length;
    throw new InputError(`${path}: holds ${count} tasks, over the limit of ${LIMITS.tasks}`);
  }
  return source;
}

function readJson(file: string): unknown {
  return parseJson(readText(file), file);
}

function listFolder(path: string) {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (error) {
    throw new InputError(`${path}: cannot be read: ${messageOf(error)}`);
  }
}

/** One `<id>.json` for each task. */
function folderSource(path: string): TaskSource {
  const files = new Map<string, string>();
  for (const entry of listFolder(path)) {
    const id = entry.name.match(/^([^.].*)\.json$/is)?.[1];
    if (id === undefined || entry.isDirectory()) continue;
    if (files.has(id)) throw new InputError(`${path}: two files hold the task ${id}`);
    files.set(id, join(path, entry.name));
  }
  if (files.size === 0) {
    throw new InputError(`${path}: holds no training/ folder and no <id>.json task files`);
  }
  const fileOf = (id: string) => files.get(id) as string;
  return {
    path,
    ids: [...files.keys()].sort(),
    read: (id) => parseTask(readJson(fileOf(id)), fileOf(id)),
    isStray: (id) => isOtherJson(id, fileOf(id)),
  };
}

/** Sound JSON with nothing of a task in its name or keys. In any doubt, it is a damaged task. */
function isOtherJson(id: string, file: string): boolean {
  const text = readText(file);
  if (/^[0-9a-f]{8}$/i.test(id) || /"(train|input|output)"\s*:/.test(text)) return false;
  parseJson(text, file);
  return true;
}

/** `..._challenges.json` maps ids to tasks; `..._solutions.json` maps them to test outputs. */
function kaggleSource(path: string): TaskSource {
  if (!/challenges/i.test(basename(path))) {
    throw new InputError(`${path}: expected a folder of tasks or Kaggle's ..._challenges.json`);
  }
  const solutionsPath = join(dirname(path), basename(path).replace(/challenges/i, "solutions"));
  if (!existsSync(solutionsPath)) {
    throw new InputError(`${path}: the test outputs are missing: ${solutionsPath} is not there`);
  }
  const [challenges, solutions] = [path, solutionsPath].map((file) => {
    const byId = readJson(file);
    if (!isObject(byId)) throw new InputError(`${file}: expected an object keyed by task id`);
    return new Map(Object.entries(byId));
  });
  return {
    path,
    ids: [...challenges.keys()].sort(),
    read(id) {
      const where = `${solutionsPath}: task ${id}`;
      const outputs = parseSolutions(solutions.get(id), where);
      const entry = challenges.get(id);
      const inputs = isObject(entry) && Array.isArray(entry.test) ? entry.test : outputs;
      if (inputs.length !== outputs.length) {
        throw new InputError(`${where} has ${outputs.length} outputs, expected ${inputs.length}`);
      }
      return parseTask(entry, `${path}: task ${id}`, outputs);
    },
    isStray: (id) => !solutions.has(id) && !isObject(challenges.get(id)),
  };
}
