/** The real scenes of a study, split three ways: generated flats, or a user's tokenized scenes. */
import { Generator } from "../../../engine/mod.ts";
import { generateFlat } from "../../../fixtures/rooms.ts";
import { InputError, sha256 } from "../../run/mod.ts";
import { cropOrigin } from "../crops.ts";
import { findScenes, loadScene, type SceneFile } from "../files/scenes.ts";
import { readSplit } from "../files/split.ts";
import { type Scene, windowTokens } from "../scene.ts";
import { type Origin, WINDOW } from "../tokens.ts";
import type { ModelConfig } from "../weights.ts";

export const PARTS = ["train", "validation", "test"] as const;
export type Part = (typeof PARTS)[number];

/** Where a scene comes from. Workers are sent these, and make or read the rows themselves. */
export type SceneSource = SceneFile | { id: string; family: string; flat: number };

export interface Corpus extends Record<Part, SceneSource[]> {
  codebook: number;
  generated: boolean;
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
  return { codebook, generated: true, train, validation, test };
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
export const hasPairs = (source: SceneSource) => "flat" in source || source.size[1] > WINDOW;

/** `needs` names the parts that the command uses. Held-out parts keep one copy of each scene. */
export function givenCorpus(
  root: string,
  splitFile: string | undefined,
  { codebook, context }: ModelConfig,
  needs: readonly Part[],
): Corpus {
  const files = findScenes(root, codebook);
  const crowded = files.find(({ windowTokens }) => windowTokens > context);
  if (crowded) {
    const { path, windowTokens } = crowded;
    throw new InputError(`${path}: a window has ${windowTokens} tokens; the context is ${context}`);
  }
  const split = splitFile ? readSplit(splitFile, files) : splitByName(files);
  const oneEach = (part: Part) =>
    [...Map.groupBy(split[part], ({ family }) => family).values()].map((copies) => copies[0]);
  const parts = { train: split.train, validation: oneEach("validation"), test: oneEach("test") };
  for (const part of needs) {
    const [found, least] = [parts[part].length, part === "train" ? 1 : LEAST_HELD_OUT];
    if (found >= least) continue;
    const advice = splitFile ? "" : `; it takes ${2 * LEAST_HELD_OUT + 1} different scenes in all`;
    throw new InputError(
      `${splitFile ?? root}: the ${part} part has ${found} scenes and needs ${least}${advice}`,
    );
  }
  return { codebook, generated: false, ...parts };
}

export function openScene(source: SceneSource, { codebook }: Corpus): Scene {
  return "flat" in source ? generateFlat(source.flat, codebook) : loadScene(source, codebook);
}

/** In tokens, among the training scenes. Flats are much alike, so the first stands for all. */
export function longestWindow(corpus: Corpus): number {
  const [first] = corpus.train;
  if ("flat" in first) return windowTokens(openScene(first, corpus));
  return (corpus.train as SceneFile[]).reduce((most, file) => Math.max(most, file.windowTokens), 0);
}

/**
 * A training window. No window of our thin flats has the rows that the official rule looks for, and
 * falling back on the fullest of ten would show little but walls, so they take the first draw.
 */
export function randomWindow(scene: Scene, corpus: Corpus, generator: Generator): Origin {
  return corpus.generated ? cropOrigin(scene, generator, 0) : cropOrigin(scene, generator);
}

/** The same windows of a held-out scene for every system. */
export function fixedWindows(scene: Scene, corpus: Corpus, index: number, count: number): Origin[] {
  const generator = new Generator(`real windows ${index}`);
  return Array.from({ length: count }, () => randomWindow(scene, corpus, generator));
}

/** For a plan's `inputs`. Generated flats are code, and are hashed as code. */
export function corpusDigests(corpus: Corpus): Record<string, string> {
  const digests = PARTS.flatMap((part) =>
    corpus[part].flatMap((scene) =>
      "digest" in scene ? [[`${part} ${scene.id}`, scene.digest]] : [],
    ),
  );
  return Object.fromEntries(digests);
}
