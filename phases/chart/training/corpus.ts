/** The real scenes of a study, split three ways: generated flats, or a user's tokenized scenes. */

import {
  findScenes,
  loadScene,
  type ModelConfig,
  type Rollout,
  type SamplerSettings,
  type Scene,
  type SceneFile,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { InputError, type Plan } from "../../run/mod.ts";
import { generateFlat } from "./rooms.ts";
import { announcedSplit, LEAST_HELD_OUT, PARTS, type Part, splitByName } from "./split.ts";

/** Where a scene comes from. Workers are sent these, and make or read the rows themselves. */
export type SceneSource =
  | SceneFile
  | ({ id: string; family: string } & ({ flat: number } | { scene: Scene } | { rollout: Rollout }));

export interface Corpus extends Record<Part, SceneSource[]> {
  codebook: number;
  /** Whose states are trained on and measured. By default it is the sampler as shipped. */
  sampler?: SamplerSettings;
}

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

/** A scene of one window's depth is all bootstrap, so it has no chart pair. */
export const hasPairs = (source: SceneSource) => !("size" in source) || source.size[1] > WINDOW;

export function withinContext(files: SceneFile[], { context }: ModelConfig): SceneFile[] {
  const { path, windowTokens } = files.find((file) => file.windowTokens > context) ?? {};
  if (!path) return files;
  throw new InputError(`${path}: a window has ${windowTokens} tokens; the context is ${context}`);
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
  if ("flat" in source) return generateFlat(source.flat, codebook);
  return "scene" in source ? source.scene : source.rollout;
}

/** In tokens, among the scenes that are files; 0 if none is. */
export const longestWindow = (scenes: readonly SceneSource[]): number =>
  scenes.reduce((most, scene) => Math.max(most, "path" in scene ? scene.windowTokens : 0), 0);

const STAND_IN = "the scenes are generated rooms, which stand in for 3D-FRONT";

/** Generated flats are code, and are hashed as code. A user's scenes are inputs, named by part. */
export const standInReasons = (inputs: Plan["inputs"]): string[] =>
  Object.keys(inputs).some((name) => /^(train|validation|test) /.test(name)) ? [] : [STAND_IN];

export const scenesNote = (inputs: Plan["inputs"]) =>
  standInReasons(inputs)[0] ?? "the scenes are the user's";
