/** What generated scenes are held against: chunks and seams of held-out real scenes. */
import { type Seam, type SeamScale, sceneSeams, seamScale } from "../seam.ts";
import { type Corpus, fixedWindows, openScene } from "../training/corpus.ts";
import { type Chunk, chunkAt } from "./chunks.ts";

const CHUNKS_PER_SCENE = 6;

export interface RealScenes {
  /** By scene. They are cropped as training windows are. */
  chunks: Chunk[][];
  seamScale: SeamScale;
}

export function realScenes(corpus: Corpus, part: "validation" | "test"): RealScenes {
  const seams: Seam[][] = [];
  const chunks = corpus[part].map((source, index) => {
    const scene = openScene(source, corpus);
    seams.push(sceneSeams(scene, corpus.codebook));
    return fixedWindows(scene, corpus, index, CHUNKS_PER_SCENE).map((origin, i) =>
      chunkAt(scene, origin, `real/${source.id}/${i}`),
    );
  });
  return { chunks, seamScale: seamScale(seams.flat()) };
}
