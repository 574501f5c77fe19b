/** A folder of tokenized scenes, sidecars or shards of sidecars. */

import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { readTorch } from "../../../engine/mod.ts";
import { InputError, sha256, total } from "../../run/mod.ts";
import {
  checkSceneSize,
  type Rollout,
  type Scene,
  type SceneSize,
  sceneFromRows,
  windowTokens,
} from "../scene.ts";
import { type Row, WINDOW } from "../tokens.ts";
import { field, isBelow, reading, storedTensor } from "./input.ts";
import { MAX_SCENE_ROWS, readSidecar, sidecarName } from "./sidecar.ts";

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

/** A scene's id less the suffix that the official augmentation adds, such as `_rot90_flipx`. */
export const familyOf = (id: string): string => id.replace(/_rot(0|90|180|270)(_flipx)?$/, "");

/** Reads and checks every scene under `root`, a folder or one file, and lists them by id. */
export async function findScenes(root: string, codebook: number): Promise<SceneFile[]> {
  const found = new Map<string, SceneFile>();
  for (const [name, path] of scenePaths(root)) {
    for (const file of await reading(path, () => describeFile(name, path, codebook))) {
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

/** Reads a scene that `findScenes` listed, or a `.pt` file's bytes. A sidecar comes with its steps. */
export function loadScene(
  source: SceneFile | Uint8Array,
  codebook: number,
): Promise<Scene | Rollout> {
  async function read(file: Blob | Uint8Array, index: number) {
    const saved = await readTorch(file);
    return readRecord(shardOf(saved)?.[index] ?? saved, codebook);
  }
  if (source instanceof Uint8Array) return read(source, 0);
  return reading(source.path, (file) => read(file, source.index ?? 0));
}

/** Where the official code puts Gaussians, beside the tokens that they were decoded from. */
const DECODED = /(^|\/)gaussians\/rank_\d+\//;

function scenePaths(root: string): [name: string, path: string][] {
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${root}: there is no such folder`);
  if (!stats.isDirectory()) return [[basename(root), root]];
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => /\.pt$/i.test(name) && !/(^|\/)\./.test(name))
    .filter((name) => !DECODED.test(name))
    .sort()
    .map((name) => [name, join(root, name)]);
}

function shardOf(saved: unknown): unknown[] | undefined {
  const scenes = field(saved, "scenes");
  return Array.isArray(scenes) ? scenes : undefined;
}

async function describeFile(name: string, path: string, codebook: number): Promise<SceneFile[]> {
  const saved = await readTorch(Bun.file(path));
  const shard = shardOf(saved);
  const stem = name.replace(/\.pt$/i, "");
  const files: SceneFile[] = [];
  for (const [index, record] of (shard ?? [saved]).entries()) {
    const scene = await readRecord(record, codebook);
    const id = shard ? idInShard(stem, field(record, "scene_idx"), index) : stem;
    files.push({
      id,
      family: familyOf(id),
      path,
      index: shard ? index : null,
      size: scene.size,
      rows: total(scene.columns.map((rows) => rows.length)),
      windowTokens: windowTokens(scene),
      digest: sha256(JSON.stringify(scene)),
      rowsDigest: sha256(JSON.stringify([scene.size, scene.columns])),
    });
  }
  return files;
}

/** The id that the same scene has as a file of its own: `tokens/rank_0000/scene_0000000`. */
function idInShard(stem: string, sceneIndex: unknown, place: number): string {
  const folder = stem.replace(/(^|\/)shards\/([^/]+)$/, "$1tokens/$2");
  return `${folder}/${sidecarName(typeof sceneIndex === "number" ? sceneIndex : place)}`;
}

function readRecord(record: unknown, codebook: number): Promise<Scene | Rollout> {
  if (field(record, "tokens_sequence")) return readSidecar(record, codebook);
  if (field(record, "coords")) return readTokenized(record, codebook);
  throw new InputError("it has neither coords nor tokens_sequence, so it is no scene or sidecar");
}

/** The scene's low corner moves to (0, 0) and its floor, z = −1, to 0. Rows out of reach are dropped. */
async function readTokenized(record: unknown, codebook: number): Promise<Scene> {
  const [coords, features] = [storedTensor(record, "coords"), storedTensor(record, "feature_ids")];
  const count = coords.shape[0];
  const shapes = `coords is [${coords.shape}] and feature_ids [${features.shape}]`;
  if (!new RegExp(`^${count},3 ${count}(,1)?$`).test(`${coords.shape} ${features.shape}`)) {
    throw new InputError(`${shapes}, not [N,3] and [N,1]`);
  }
  if (count > MAX_SCENE_ROWS) throw new InputError(`it has over ${MAX_SCENE_ROWS} rows`);

  const xyz = await coords.data();
  if (!xyz.every((value) => isBelow(Math.abs(value), 1 << 24))) {
    throw new InputError("coords must be whole numbers, less than 16,777,216 from 0");
  }
  const rows = Array.from(await features.data(), (feature, i): Row => {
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
