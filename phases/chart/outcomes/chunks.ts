/** Chunks: window-sized pieces of real or generated scenes, on which quality is measured. */

import { Generator } from "../../../engine/mod.ts";
import {
  type Column,
  type Origin,
  type Row,
  type Scene,
  WINDOW,
  windowRows,
} from "../../gaussiangpt/mod.ts";
import { sha256 } from "../../run/mod.ts";
import { type Seam, type SeamScale, sceneSeams, seamScale } from "../seam.ts";
import { type Corpus, openScene } from "../training/corpus.ts";
import { randomWindow, realWindowSeed } from "../training/crops.ts";
import type { Part } from "../training/split.ts";

const CHUNKS_PER_SCENE = 6;

export interface Chunk {
  /** It ends in a digest of the rows, so that features of another chunk cannot pass for its own. */
  id: string;
  /** Their x and y count from the chunk's corner. */
  rows: Row[];
}

/** A chunk of a generated scene, so many windows along x and y from the first. */
type Tile = Chunk & { at: Column };

export const chunkOf = (rows: Row[], name: string): Chunk => ({
  id: `${name}/${sha256(rows.join()).slice(0, 8)}`,
  rows,
});

export function chunkAt(scene: Scene, origin: Origin, name: string): Chunk {
  const local = ([x, y, z, feature]: Row): Row => [x - origin[0], y - origin[1], z, feature];
  return chunkOf(windowRows(scene, origin).map(local), name);
}

/** Cuts a scene into whole windows that do not overlap. */
export function tilesOf(scene: Scene, name: string): Tile[] {
  const tiles: Tile[] = [];
  for (let i = 0; (i + 1) * WINDOW <= scene.size[0]; i++) {
    for (let j = 0; (j + 1) * WINDOW <= scene.size[1]; j++) {
      tiles.push({ ...chunkAt(scene, [i * WINDOW, j * WINDOW], `${name}/x${i}y${j}`), at: [i, j] });
    }
  }
  return tiles;
}

/** What generated scenes are held against. */
export interface RealScenes {
  codebook: number;
  /** By scene. They are cropped as training windows are. */
  chunks: Chunk[][];
  seamScale: SeamScale;
}

export async function realScenes(corpus: Corpus, part: Part): Promise<RealScenes> {
  const { codebook } = corpus;
  const [chunks, seams]: [Chunk[][], Seam[][]] = [[], []];
  for (const [index, source] of corpus[part].entries()) {
    const scene = await openScene(source, codebook);
    const generator = new Generator(realWindowSeed(index));
    const crop = (_: unknown, i: number) =>
      chunkAt(scene, randomWindow(scene, source, generator), `real/${source.id}/${i}`);
    chunks.push(Array.from({ length: CHUNKS_PER_SCENE }, crop));
    seams.push(sceneSeams(scene, codebook));
  }
  return { codebook, chunks, seamScale: seamScale(seams.flat()) };
}
