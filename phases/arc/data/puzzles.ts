/**
 * Opens tasks to be solved. Unlike a study's, they may lack test outputs or be evaluation tasks, and
 * one that is damaged spoils no other. Whatever is not read is named.
 */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { InputError, messageOf, readJsonValues } from "../../run/mod.ts";
import type { Puzzle } from "../task.ts";
import { isHeldOut, stemOf } from "./find.ts";
import { checkTaskCount, isObject, LIMITS, parsePuzzle, withSolutions } from "./parse.ts";
import { readById, solutionsFileOf } from "./source.ts";

/** What `openPuzzles` found. */
export interface PuzzleSource {
  /** The folder or file that holds the tasks. */
  readonly path: string;
  /** Its name says that it is an evaluation split. */
  readonly heldOut: boolean;
  /** Sorted. Damaged tasks have ids too. */
  readonly ids: readonly string[];
  /** For a damaged task it throws an `InputError`, whose message opens with the task's file. */
  read(id: string): Puzzle;
  fileOf(id: string): string;
  /** How many test inputs a task has, as far as that can be told of a damaged one. */
  testCount(id: string): number;
  /** What was passed over, each with the reason. */
  readonly unread: readonly string[];
}

/** A folder with one of these is a release of ARC. Only the first that it has is read. */
const SPLITS = ["arc-agi_test_challenges.json", "training", "arc-agi_training_challenges.json"];
const JSON_FILE = /\.(jsonl?|ndjson)$/i;
const ARC_ID = /^[0-9a-f]{8}$/i;
const ID_KEYS = ["task_id", "id", "name"];

/** A task that has been found, but not checked. */
interface Entry {
  id: string;
  file: string;
  /** Opens messages about it. */
  where: string;
  json(): unknown;
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

const isResult = (folder: string) =>
  folder.endsWith(".work") || existsSync(join(folder, "hashes.json"));

/** The JSON files at any depth. A damaged link counts as one, so that it gets named. */
function filesBelow(folder: string, unread: string[], seen = new Set<string>()): string[] {
  if (seen.size === seen.add(realpathSync(folder)).size) return [];
  if (seen.size > LIMITS.tasks) {
    throw new InputError(`${folder}: is among more folders than the limit of ${LIMITS.tasks}`);
  }
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch (error) {
    unread.push(`${folder} (${messageOf(error)})`);
    return [];
  }
  const split = SPLITS.find((name) => names.includes(name));
  const solutionFiles = new Set(names.map(solutionsFileOf));
  return names.flatMap((name) => {
    const path = join(folder, name);
    const holdsMore = isFolder(path);
    if (/^\.|^node_modules$/.test(name) || !(holdsMore || JSON_FILE.test(name))) return [];
    if (solutionFiles.has(name)) return [];
    if (split && name !== split) unread.push(`${path} (beside ${split}; give it as --data)`);
    else if (holdsMore && isResult(path)) unread.push(`${path} (a run's own files)`);
    else return holdsMore ? filesBelow(path, unread, seen) : [path];
    return [];
  });
}

/** The same JSON with `Train` as `train`, `INPUT` as `input`, and so on, down to the grids. */
function withSmallKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.some(isObject) ? value.map(withSmallKeys) : value;
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [
    Object.hasOwn(value, key.toLowerCase()) ? key : key.toLowerCase(),
    withSmallKeys(field),
  ]);
  return Object.fromEntries(fields);
}

const isTask = (value: unknown) =>
  isObject(value) &&
  Object.entries(value).some(
    ([key, field]) => /^(train|test|input|output)$/i.test(key) && typeof field === "object",
  );

/** A task that stands in a list or on a line may bring its id. */
function ownId(task: unknown): string | undefined {
  const fields = Object(withSmallKeys(task));
  const id = ID_KEYS.map((key) => fields[key]).find((one) => /string|number/.test(typeof one));
  return id === undefined || id === "" ? undefined : String(id);
}

/** Gives what `work` returns, or throws what it threw, as often as asked. */
function settled(work: () => unknown): { value?: unknown; json(): unknown } {
  try {
    const value = work();
    return { value, json: () => value };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      json() {
        throw error;
      },
    };
  }
}

/** A file holds one task, a list of them, or tasks by id. So may each line of JSON Lines. */
function entriesIn(file: string, unread: string[]): Entry[] {
  const stem = stemOf(file);
  const whole = { id: stem, file, where: file };
  // A file that is named for a task is opened only if that task is wanted.
  if (ARC_ID.test(stem) && /\.json$/i.test(file)) {
    return [{ ...whole, json: () => readJsonValues(file)[0].parse() }];
  }
  const opened = settled(() => readJsonValues(file));
  const values = opened.value as ReturnType<typeof readJsonValues> | undefined;
  if (!values) return [{ ...whole, json: opened.json }];

  const listed = (task: unknown, index: number, where: string, json = () => task): Entry => ({
    id: ownId(task) ?? `${stem}-${index + 1}`,
    file,
    where,
    json,
  });
  const parsed = values.map(({ line, parse }) => ({ line, ...settled(parse) }));
  const holdsTasks = ({ value }: { value?: unknown }) =>
    value === undefined || isTask(value) || Object.values(Object(value)).some(isTask);
  if (!parsed.some(holdsTasks)) {
    unread.push(`${file} (it holds no task)`);
    return [];
  }
  return parsed.flatMap(({ line, value, json }, index) => {
    if (isObject(value) && !isTask(value) && holdsTasks({ value })) {
      const id = line === undefined ? undefined : ownId(value);
      const pairs = Object.entries(value).filter(([key, task]) => {
        const isNote = !isObject(task) && !ARC_ID.test(key);
        if (isNote && !id) unread.push(`${file}: ${key} (it is no task)`);
        return !isNote;
      });
      return pairs.map(([key, task]) => {
        const name = pairs.length === 1 ? (id ?? key) : key;
        return { id: name, file, where: `${file}: task ${name}`, json: () => task };
      });
    }
    if (line !== undefined) return [listed(value, index, `${file}: line ${line}`, json)];
    if (!Array.isArray(value)) return [{ ...whole, json }];
    return value.map((task, i) => listed(task, i, `${file}: task ${i + 1}`));
  });
}

/** A second task with one id is damaged, unless it is only a copy. It goes by its place. */
function byId(entries: Entry[], root: string, unread: string[]): Map<string, Entry> {
  const found = new Map<string, Entry>();
  for (const entry of entries) {
    const first = found.getOrInsert(entry.id, entry);
    if (first === entry) continue;
    const [ours, theirs] = [entry, first].map(({ json }) => settled(json).value);
    if (ours !== undefined && Bun.deepEquals(ours, theirs)) {
      unread.push(`${entry.where} (a copy of ${first.where})`);
      continue;
    }
    const place = (relative(root, entry.file) || basename(root)).replaceAll(sep, "/");
    const json = () => {
      throw new InputError(`${entry.where}: another task has the id ${entry.id}`);
    };
    found.set(place + entry.where.slice(entry.file.length), { ...entry, json });
  }
  return found;
}

/** The one file, or else the innermost folder that holds them all. */
function commonPath(files: readonly string[]): string {
  let path = files[0];
  const holdsAll = () => files.every((file) => !relative(path, file).startsWith(".."));
  while (!holdsAll()) path = dirname(path);
  return path;
}

/** The test outputs that lie beside a challenges file, by id. */
function solutionsOf(file: string, unread: string[]): Map<string, unknown> | undefined {
  const beside = solutionsFileOf(file);
  try {
    return beside && existsSync(beside) ? readById(beside) : undefined;
  } catch (error) {
    unread.push(`${messageOf(error)} (so its tasks are not scored)`);
    return undefined;
  }
}

/**
 * Opens a file of tasks, in JSON or JSON Lines, or a folder of such files at any depth. Of Kaggle's
 * folder it reads the test challenges. A result made from these must never bind.
 */
export function openPuzzles(given: string): PuzzleSource {
  if (!existsSync(given)) throw new InputError(`${given}: no such file or folder`);
  const unread: string[] = [];
  const files = isFolder(given) ? filesBelow(given, unread) : [given];
  const entries = files.flatMap((file) => entriesIn(file, unread));
  checkTaskCount(entries.length, given);
  if (entries.length === 0) {
    const expected = "expected a task, a file or folder of them, or Kaggle's challenges file";
    throw new InputError([`${given}: holds no ARC task; ${expected}`, ...unread].join("\n  "));
  }
  const found = byId(entries, given, unread);
  const entryOf = (id: string) => found.get(id) as Entry;
  const used = [...new Set(entries.map(({ file }) => file))];
  const solutions = new Map(used.map((file) => [file, solutionsOf(file, unread)]));
  const path = commonPath(used);
  return {
    path,
    heldOut: isHeldOut(path, Boolean(isFolder(path))),
    ids: [...found.keys()].sort(),
    read(id) {
      const { file, where, json } = entryOf(id);
      const puzzle = parsePuzzle(withSmallKeys(json()), where, false);
      const outputs = solutions.get(file)?.get(id);
      return outputs ? withSolutions(puzzle, outputs, `${where}: its solution`) : puzzle;
    },
    fileOf: (id) => entryOf(id).file,
    testCount(id) {
      const { test } = Object(withSmallKeys(settled(entryOf(id).json).value));
      return Array.isArray(test) ? test.length : 0;
    },
    unread,
  };
}
