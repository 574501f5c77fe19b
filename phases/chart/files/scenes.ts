/** A folder of tokenized scenes, sidecars or shards of sidecars. */

import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../../run/errors.ts";
import { sha256 } from "../../run/mod.ts";
import {
  checkSceneSize,
  type Rollout,
  type Scene,
  type SceneSize,
  sceneFromRows,
  windowTokens,
} from "../scene.ts";
import { type Row, WINDOW } from "../tokens.ts";
import { reading } from "./input.ts";
import { isBelow, MAX_SCENE_ROWS, readSidecar } from "./sidecar.ts";
import { field, TorchArchive } from "./torch-load.ts";

/** Where a scene is, so that whoever needs its rows can read them again. */
export interface SceneFile {
  /** The file's path within the folder, less `.pt`; for a sidecar, its official name. */
  id: string;
  /** The id less its augmentation. Copies of one scene, under any name, share it and count as one. */
  family: string;
  path: string;
  /** Its place in a shard. */
  index: number | null;
  size: SceneSize;
  rows: number;
  /** The length of its fullest window, as a prompt. */
  windowTokens: number;
  /** Of its rows and origins, whatever file holds them. */
  digest: string;
  /** Of its rows alone. */
  rowsDigest: string;
}

export const familyOf = (id: string): string => id.replace(/_rot(0|90|180|270)(_flipx)?$/, "");

export const sidecarName = (index: number): string => `scene_${String(index).padStart(7, "0")}`;

/** Reads and checks every scene under `root`, a folder or one file, and lists them by id. */
export function findScenes(root: string, codebook: number): SceneFile[] {
  const found = new Map<string, SceneFile>();
  for (const [name, path] of scenePaths(root)) {
    for (const file of reading(path, () => describeFile(name, path, codebook))) {
      // The official sampler writes each scene twice: alone, and in its rank's shard.
      const twin = found.get(file.id);
      if (twin && twin.digest !== file.digest) {
        throw new InputError(`${twin.path} and ${path} hold different scenes called ${file.id}`);
      }
      found.set(file.id, file);
    }
  }
  if (found.size === 0) throw new InputError(`${root}: it holds no scene (.pt files)`);
  return mergeCopies([...found.values()].sort((a, b) => (a.id < b.id ? -1 : 1)));
}

/** Files with the same rows join one family, or they would pass for independent scenes. */
function mergeCopies(files: SceneFile[]): SceneFile[] {
  for (const copies of Map.groupBy(files, ({ rowsDigest }) => rowsDigest).values()) {
    const families = new Set(copies.map(({ family }) => family));
    if (families.size === 1) continue;
    const [first] = families;
    for (const file of files) if (families.has(file.family)) file.family = first;
  }
  return files;
}

/** A line for each file that repeats a scene under another name. */
export function copyNotices(files: readonly SceneFile[]): string[] {
  const copies = files.filter(({ id, family }) => familyOf(id) !== family);
  return copies.map(({ id, family }) => `${id} is a copy of ${family}; they count as one scene.`);
}

/** A sidecar comes with its steps. */
export function loadScene({ path, index }: SceneFile, codebook: number): Scene | Rollout {
  return reading(path, () => {
    using archive = new TorchArchive(path);
    return readRecord(archive, shardOf(archive)?.[index ?? 0] ?? archive.root, codebook);
  });
}

function scenePaths(root: string): [name: string, path: string][] {
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${root}: there is no such folder`);
  if (!stats.isDirectory()) return [[basename(root), root]];
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => /\.pt$/i.test(name) && !/(^|\/)\./.test(name))
    .sort()
    .map((name) => [name, join(root, name)]);
}

function shardOf(archive: TorchArchive): unknown[] | undefined {
  const scenes = field(archive.root, "scenes");
  return Array.isArray(scenes) ? scenes : undefined;
}

function describeFile(name: string, path: string, codebook: number): SceneFile[] {
  using archive = new TorchArchive(path);
  const shard = shardOf(archive);
  const stem = name.replace(/\.pt$/i, "");
  return (shard ?? [archive.root]).map((record, index) => {
    const scene = readRecord(archive, record, codebook);
    const id = shard ? idInShard(stem, field(record, "scene_idx"), index) : stem;
    return {
      id,
      family: familyOf(id),
      path,
      index: shard ? index : null,
      size: scene.size,
      rows: scene.columns.reduce((sum, rows) => sum + rows.length, 0),
      windowTokens: windowTokens(scene),
      digest: sha256(JSON.stringify(scene)),
      rowsDigest: sha256(JSON.stringify([scene.size, scene.columns])),
    };
  });
}

/** The id that the same scene has as a file of its own: `tokens/rank_0000/scene_0000000`. */
function idInShard(stem: string, sceneIndex: unknown, place: number): string {
  const folder = stem.replace(/(^|\/)shards\/([^/]+)$/, "$1tokens/$2");
  return `${folder}/${sidecarName(typeof sceneIndex === "number" ? sceneIndex : place)}`;
}

function readRecord(archive: TorchArchive, record: unknown, codebook: number): Scene | Rollout {
  if (field(record, "tokens_sequence")) return readSidecar(archive, record, codebook);
  if (field(record, "coords")) return readTokenized(archive, record, codebook);
  throw new InputError("it has neither coords nor tokens_sequence, so it is no scene or sidecar");
}

/** The scene's low corner moves to (0, 0) and its floor, z = −1, to 0. Rows out of reach are dropped. */
function readTokenized(archive: TorchArchive, record: unknown, codebook: number): Scene {
  const stored = (name: string) => archive.tensor(field(record, name), name);
  const [coords, features] = [stored("coords"), stored("feature_ids")];
  const count = coords.shape[0];
  if (
    `${coords.shape}` !== `${count},3` ||
    ![`${count},1`, `${count}`].includes(`${features.shape}`)
  ) {
    throw new InputError(
      `coords is [${coords.shape}] and feature_ids [${features.shape}], not [N,3] and [N,1]`,
    );
  }
  if (count > MAX_SCENE_ROWS) throw new InputError(`it has over ${MAX_SCENE_ROWS} rows`);

  const xyz = coords.read();
  if (!xyz.every((value) => isBelow(Math.abs(value), 1 << 24))) {
    throw new InputError("coords must be whole numbers, less than 16,777,216 from 0");
  }
  const rows = Array.from(features.read(), (feature, i): Row => {
    if (isBelow(feature, codebook))
      return [xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2] + 1, feature];
    throw new InputError(`feature_ids[${i}] is ${feature}, outside the codebook of ${codebook}`);
  }).filter((row) => isBelow(row[2], WINDOW));
  if (rows.length === 0) throw new InputError("it has no row with z from -1 to 18");

  const [[lowX, sizeX], [lowY, sizeY]] = [0, 1].map((axis) => {
    const low = rows.reduce((least, row) => Math.min(least, row[axis]), Infinity);
    return [low, rows.reduce((most, row) => Math.max(most, row[axis]), low) - low + 1];
  });
  checkSceneSize([sizeX, sizeY]);
  const scene = sceneFromRows(
    [sizeX, sizeY],
    rows.map(([x, y, z, f]) => [x - lowX, y - lowY, z, f]),
  );
  for (const column of scene.columns) {
    const twice = column.find((row, i) => i > 0 && row[2] === column[i - 1][2]);
    if (twice) {
      throw new InputError(
        `the voxel (${twice[0] + lowX}, ${twice[1] + lowY}, ${twice[2] - 1}) is there twice`,
      );
    }
  }
  return scene;
}
