/** The real scenes of a study, split three ways: generated flats, or a user's tokenized scenes. */

import type { Generator } from "../../../engine/mod.ts";
import {
  cropOrigin,
  findScenes,
  loadScene,
  type ModelConfig,
  type Origin,
  type Rollout,
  readSplit,
  type Scene,
  type SceneFile,
  type Split,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { InputError, sha256 } from "../../run/mod.ts";
import { generateFlat } from "./rooms.ts";

export const PARTS = ["train", "validation", "test"] as const;
export type Part = (typeof PARTS)[number];

/** Where a scene comes from. Workers are sent these, and make or read the rows themselves. */
export type SceneSource =
  SceneFile | ({ id: string; family: string } & ({ flat: number } | { rollout: Rollout }));

export interface Corpus extends Record<Part, SceneSource[]> {
  codebook: number;
}

/** Without a split file, validation and test each take one scene in so many. */
const HELD_OUT_EVERY = 10;
const LEAST_HELD_OUT = 2;

/** Flats are dealt to the parts in turn, so that a flat is in the same part at any size. */
export function generatedCorpus(counts: Record<Part, number>, { codebook }: ModelConfig): Corpus {
  const [train, validation, test] = PARTS.map((part, offset) =>
    Array.from({ length: counts[part] }, (_, i) => {
      const flat = i * PARTS.length + offset;
      return { id: `flat_${flat}`, family: `flat_${flat}`, flat };
    }),
  );
  return { codebook, train, validation, test };
}

/** By family, in the order of their names' digests, so that copies of a scene stay together. */
function splitByName(files: readonly SceneFile[]): Record<Part, SceneFile[]> {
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

/** A scene of one window's depth is all bootstrap, so it has no chart pair. */
export const hasPairs = (source: SceneSource) => !("size" in source) || source.size[1] > WINDOW;

export function withinContext(files: SceneFile[], { context }: ModelConfig): SceneFile[] {
  const { path, windowTokens } = files.find((file) => file.windowTokens > context) ?? {};
  if (!path) return files;
  throw new InputError(`${path}: a window has ${windowTokens} tokens; the context is ${context}`);
}

/** A name that matches no scene is reported at once, and not after hours of work. */
export function announcedSplit(paths: readonly string[], files: readonly SceneFile[]): Split {
  const split = readSplit(paths, files);
  for (const notice of split.notices) console.error(notice);
  return split;
}

/** `needs` names the parts that the command uses. Held-out parts keep one copy of each scene. */
export async function givenCorpus(
  root: string,
  splitFiles: string[] | undefined,
  config: ModelConfig,
  needs: readonly Part[],
): Promise<Corpus> {
  const files = withinContext(await findScenes(root, config.codebook), config);
  const split = splitFiles ? announcedSplit(splitFiles, files) : splitByName(files);
  const oneEach = (part: Part) =>
    [...Map.groupBy(split[part], ({ family }) => family).values()].map((copies) => copies[0]);
  const parts = { train: split.train, validation: oneEach("validation"), test: oneEach("test") };
  for (const part of needs) {
    const [found, least] = [parts[part].length, part === "train" ? 1 : LEAST_HELD_OUT];
    if (found >= least) continue;
    const advice = splitFiles ? "" : `; it takes ${2 * LEAST_HELD_OUT + 1} different scenes in all`;
    throw new InputError(
      `${splitFiles?.join(", ") ?? root}: the ${part} part has ${found} scenes and needs ${least}${advice}`,
    );
  }
  return { codebook: config.codebook, ...parts };
}

export async function openScene(source: SceneSource, codebook: number): Promise<Scene> {
  if ("path" in source) return loadScene(source, codebook);
  return "flat" in source ? generateFlat(source.flat, codebook) : source.rollout;
}

/** In tokens, among the scenes that are files; 0 if none is. */
export const longestWindow = (scenes: readonly SceneSource[]): number =>
  scenes.reduce((most, scene) => Math.max(most, "path" in scene ? scene.windowTokens : 0), 0);

/**
 * A training window. No window of our thin flats has the rows that the official rule looks for, and
 * falling back on the fullest of ten would show little but walls, so they take the first draw.
 */
export function randomWindow(scene: Scene, source: SceneSource, generator: Generator): Origin {
  return cropOrigin(scene, generator, "flat" in source ? 0 : undefined);
}

/** Every system is held against the same windows of a real scene. */
export const realWindowSeed = (index: number): string => `real windows ${index}`;
