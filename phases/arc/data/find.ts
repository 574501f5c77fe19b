/** Finds a study's tasks behind a path, in any of the layouts in which ARC is handed out. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError, messageOf, parseJson, readText } from "../../run/mod.ts";
import { LIMITS } from "./parse.ts";

/** Where a checkout, its `data/` folder or Kaggle's download keeps the training split. */
const TRAINING_PLACES = ["data/training", "training", "arc-agi_training_challenges.json"];
const KAGGLE_FILE = /challenges|solutions/i;

export interface Place {
  readonly path: string;
  /** For a folder, each JSON file by its stem. */
  readonly files?: Map<string, string>;
  /** Folders and files that were passed over, though they may hold tasks. */
  readonly unread?: string[];
}

/** By a word of its name, as in `evaluation2` or `publicEval`. */
function isNamedHeldOut(name: string, isFolder: boolean): boolean {
  if (!isFolder && !KAGGLE_FILE.test(name)) return false;
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2");
  const isTest = !isFolder && /(?<![a-z])test(?![a-z])/i.test(words);
  return isTest || /evaluation|(?<![a-z])eval(?![a-z])/i.test(words);
}

/** By its own name or the one that it links to. A task's file is held out if its folder is. */
export function isHeldOut(path: string, isFolder: boolean): boolean {
  return [resolve(path), realpathSync(path)].some((name) =>
    isFolder || KAGGLE_FILE.test(basename(name))
      ? isNamedHeldOut(basename(name), isFolder)
      : isNamedHeldOut(basename(dirname(name)), true),
  );
}

/** Whether a JSON file is no task at all. One with a task's name or keys is a task, if a damaged one. */
export function isStray(file: string): boolean {
  const text = readText(file);
  const named = /^[0-9a-f]{8}\.json$/i.test(basename(file));
  const hasTaskKey = (json: string) => /"(train|input|output)"\s*:/.test(json);
  // Writing it out again undoes any escapes in its keys.
  return !named && !hasTaskKey(text) && !hasTaskKey(JSON.stringify(parseJson(text, file)));
}

/** A folder's JSON files and its folders, in order. What is held out is set apart unopened. */
function entriesOf(folder: string) {
  const found = { files: [] as string[], folders: [] as string[], heldOut: [] as string[] };
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const { name } = entry;
      if (name.startsWith(".") || name === "node_modules") continue;
      const path = join(folder, name);
      const isLink = entry.isSymbolicLink() && existsSync(path);
      const isFolder = (isLink ? statSync(path) : entry).isDirectory();
      if (!isFolder && !/\.json$/i.test(name)) continue;
      const heldOut = isNamedHeldOut(name, isFolder) || (isLink && isHeldOut(path, isFolder));
      found[heldOut ? "heldOut" : isFolder ? "folders" : "files"].push(path);
    }
  } catch (error) {
    throw new InputError(`${folder}: cannot be read: ${messageOf(error)}`);
  }
  for (const paths of Object.values(found)) paths.sort();
  return found;
}

/** A folder that holds tasks itself is read alone; any other, with all the folders within it. */
function listTasks(root: string) {
  const { files, folders, heldOut } = entriesOf(root);
  const unread = folders.length > 0 && !files.every(isStray) ? folders.splice(0) : [];
  const seen = new Set([realpathSync(root)]);
  // The list grows while we walk it.
  for (const folder of folders) {
    if (seen.has(realpathSync(folder))) continue;
    seen.add(realpathSync(folder));
    const within = entriesOf(folder);
    for (const file of within.files) files.push(file);
    for (const inner of within.folders) folders.push(inner);
    heldOut.push(...within.heldOut);
    if (Math.max(files.length, folders.length) > LIMITS.tasks) {
      throw new InputError(
        `${root}: holds more files or folders than the limit of ${LIMITS.tasks}`,
      );
    }
  }

  const byId = new Map<string, string>();
  for (const [id, named] of Map.groupBy(files, stemOf)) {
    const [first = named[0], second] = named.length > 1 ? named.filter((f) => !isStray(f)) : named;
    if (second) throw new InputError(`${root}: two files hold the task ${id}: ${first}, ${second}`);
    byId.set(id, first);
  }
  return { files: byId, unread: [...unread, ...heldOut], splits: heldOut };
}

export function stemOf(file: string): string {
  return basename(file).replace(/\.(jsonl?|ndjson)$/i, "");
}

function refuseHeldOut(path: string): never {
  throw new InputError(
    `${path}: this is an evaluation split, which the protocols forbid. Give the training split.`,
  );
}

/** The training split if there is one. An evaluation split is refused unopened. */
export function findTasks(given: string): Place {
  if (!existsSync(given)) throw new InputError(`${given}: no such file or folder`);
  const path = TRAINING_PLACES.map((place) => join(given, place)).find(existsSync) ?? given;
  const isFolder = statSync(path).isDirectory();
  if (isHeldOut(path, isFolder)) refuseHeldOut(path);
  if (!isFolder) return { path };

  const { files, unread, splits } = listTasks(path);
  if (splits.length > 0 && [...files.values()].every(isStray)) refuseHeldOut(splits[0]);
  return { path, files, unread };
}
