/** Which scenes are for training and which are held out: by JSON, the official lists, or name. */

import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { familyOf, type SceneFile } from "../../gaussiangpt/mod.ts";
import { InputError, parseJson, readText, sha256, validated } from "../../run/mod.ts";

export const PARTS = ["train", "validation", "test"] as const;
export type Part = (typeof PARTS)[number];

/** Scenes by the part that they are in. `notices` tell of names that did not match as written. */
type Split = Record<Part, SceneFile[]> & { notices: string[] };

const names = z.array(z.string()).default([]);
const splitFile = z.strictObject({ train: names, validation: names, test: names });
const LIMIT_MIB = 16;

/** An official list says its part in its name, as in `vfront_val.txt`. */
function partOfList(path: string): Part | undefined {
  const [, word] = /(?:^|[_.-])(train|val|validation|test)\.txt$/i.exec(basename(path)) ?? [];
  return word ? PARTS.find((part) => part.startsWith(word.toLowerCase())) : undefined;
}

interface Listed {
  path: string;
  part: Part;
  names: string[];
}

function readLists(path: string): Listed[] {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const lists = readdirSync(path).filter((name) => partOfList(name) && !name.startsWith("."));
    if (lists.length === 0) throw new InputError(`${path}: it holds no *_train.txt or *_val.txt`);
    return lists.sort().flatMap((name) => readLists(join(path, name)));
  }
  const [part, text] = [partOfList(path), readText(path, LIMIT_MIB)];
  if (part) {
    const names = text.match(/^[^#\r\n]*[^#\s]/gm);
    if (names) return [{ path, part, names }];
    throw new InputError(`${path}: it lists no scene`);
  }
  if (/\.txt$/i.test(path) && !text.trimStart().startsWith("{")) {
    throw new InputError(`${path}: a list's name must end in _train.txt, _val.txt or _test.txt`);
  }
  const listed = validated(splitFile, parseJson(text, path), path);
  return PARTS.map((part) => ({ path, part, names: listed[part] }));
}

/** Gives what a name could stand for: scenes or folders, each with the families in it. */
function placeFinder(scenes: readonly SceneFile[]): (name: string) => [string, Set<string>][] {
  const [files, folders] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  for (const { id, family } of scenes) {
    files.set(familyOf(id), new Set([family]));
    for (const { index } of id.matchAll(/\//g)) {
      const folder = id.slice(0, index);
      folders.set(folder, (folders.get(folder) ?? new Set()).add(family));
    }
  }
  // The first of these ways that finds anything decides.
  const ways = [String, (name: string) => name.toLowerCase()].flatMap((spelling) =>
    [files, folders].flatMap((places) =>
      [String, (place: string) => basename(place)].map((naming) => {
        const byName = Map.groupBy(places, ([place]) => spelling(naming(place)));
        return (name: string) => byName.get(spelling(name));
      }),
    ),
  );
  return (name) => ways.map((way) => way(name)).find(Boolean) ?? [];
}

function notice(path: string, names: readonly string[], what: string): string[] {
  const some = names.slice(0, 5).join(", ") + (names.length > 5 ? ", …" : "");
  return names.length > 0 ? [`${path}: ${names.length} of its names ${what}: ${some}`] : [];
}

/**
 * Reads JSON with the lists `train`, `validation` and `test`, or the official `*_train.txt` and
 * `*_val.txt`, or a folder of those. A name is a scene's id or a folder, whole or by its last part,
 * and brings all augmented copies with it. Unnamed scenes are left out. The official lists have no
 * test part, so half of their validation scenes become one.
 */
export function readSplit(paths: string | readonly string[], scenes: readonly SceneFile[]): Split {
  const lists = [paths].flat().flatMap(readLists);
  // As with any option that is given twice, the last JSON file holds.
  const json = lists.findLast(({ path }) => !partOfList(path))?.path;
  const find = placeFinder(scenes);
  const partOf = new Map<string, Part>();
  const validation = new Map<string, Set<string>>();
  const notices: string[] = [];
  for (const { path, part, names } of lists.filter((l) => l.path === json || partOfList(l.path))) {
    const [absent, respelt]: string[][] = [[], []];
    for (const name of names.map((name) => name.trim())) {
      const wanted = familyOf(name.replaceAll("\\", "/").replace(/(\.pt|\/)$/i, ""));
      const [[place, families] = [], rival] = find(wanted);
      if (rival) throw new InputError(`${path}: ${name} could be ${place} or ${rival[0]}`);
      if (!place || !families) {
        if (path === json && part !== "train") {
          throw new InputError(`${path}: the ${part} scene ${name} is not among the scenes`);
        }
        absent.push(name);
        continue;
      }
      if (!place.endsWith(wanted)) respelt.push(name);
      if (part === "validation") validation.set(sha256(basename(place)), families);
      for (const family of families) {
        const earlier = partOf.get(family) ?? part;
        partOf.set(family, part);
        if (earlier === part) continue;
        throw new InputError(`${path}: ${family}, or a copy, is in both ${earlier} and ${part}`);
      }
    }
    notices.push(...notice(path, absent, "match no scene"));
    notices.push(...notice(path, respelt, "match only in another letter case"));
  }
  if (!lists.some(({ part }) => part === "test")) {
    for (const digest of [...validation.keys()].sort().slice(0, validation.size >> 1)) {
      for (const family of validation.get(digest) ?? []) partOf.set(family, "test");
    }
  }
  const inPart = (part: Part) => scenes.filter(({ family }) => partOf.get(family) === part);
  return {
    train: inPart("train"),
    validation: inPart("validation"),
    test: inPart("test"),
    notices,
  };
}

/** A name that matches no scene is reported at once, and not after hours of work. */
export function announcedSplit(paths: readonly string[], files: readonly SceneFile[]): Split {
  const split = readSplit(paths, files);
  for (const notice of split.notices) console.error(notice);
  return split;
}

/** Without a split file, validation and test each take one scene in so many. */
const HELD_OUT_EVERY = 10;
export const LEAST_HELD_OUT = 2;

/** By family, in the order of their names' digests, so that copies of a scene stay together. */
export function splitByName(files: readonly SceneFile[]): Record<Part, SceneFile[]> {
  const families = [...Map.groupBy(files, ({ family }) => sha256(family))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, copies]) => copies);
  const held = Math.max(LEAST_HELD_OUT, Math.floor(families.length / HELD_OUT_EVERY));
  return {
    test: families.slice(0, held).flat(),
    validation: families.slice(held, 2 * held).flat(),
    train: families.slice(2 * held).flat(),
  };
}

/** A line for each file that repeats a scene under another name. */
export function copyNotices(files: readonly SceneFile[]): string[] {
  const copies = files.filter(({ id, family }) => familyOf(id) !== family);
  return copies.map(({ id, family }) => `${id} is a copy of ${family}; they count as one scene.`);
}
