/** Teaching a model a defect that depends on the window. Only its training data changes. */

import { Generator } from "../../../engine/mod.ts";
import {
  type CheckpointSource,
  columnAt,
  type Row,
  type Scene,
  sceneFromRows,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { defineJob, type Run } from "../../run/mod.ts";
import { chunkAt } from "../outcomes/chunks.ts";
import { pretraining } from "../training/arms.ts";
import { Batches } from "../training/batches.ts";
import { type Corpus, openScene, type SceneSource } from "../training/corpus.ts";
import { randomWindow } from "../training/crops.ts";
import { train, trainedBy } from "../training/loop.ts";
import {
  type ControlSize,
  DEFECT_LEARNING_RATE,
  type Defect,
  type Variant,
  variantsOf,
} from "./design.ts";

/** The new voxel takes the feature of its column's first row. */
export function withDefect({ size, columns }: Scene, defect: Defect, random: Generator): Scene {
  const planted = columns.map((rows, index): Row[] => {
    const [x, y] = columnAt(size, index);
    // Every column takes a draw, so a lower rate plants a subset of what a higher one does.
    const isDrawn = random.uniform() < defect.rate;
    const isPlace = x % 2 === 0 && (defect.y === "every" || y === defect.y);
    return isDrawn && isPlace && rows.length > 0 ? [[x, y, 0, rows[0][3]], ...rows] : rows;
  });
  return { size, columns: planted };
}

/** Each is a scene of its own, one window large, so training reads it under one origin alone. */
async function cutWindows({ train, codebook }: Corpus, count: number): Promise<Scene[]> {
  const flats = await Promise.all(train.map((source) => openScene(source, codebook)));
  const random = new Generator("control windows");
  return Array.from({ length: count }, (_, i) => {
    const [flat, source] = [flats[i % flats.length], train[i % flats.length]];
    const { rows } = chunkAt(flat, randomWindow(flat, source, random), source.id);
    return sceneFromRows([WINDOW, WINDOW], rows);
  });
}

type Context = { corpus: Corpus; checkpoint: CheckpointSource; size: ControlSize };

const defectRecipe = ({ name }: Variant, { defectUpdates }: ControlSize) => ({
  ...pretraining(defectUpdates),
  name,
  rate: DEFECT_LEARNING_RATE,
});

const job = defineJob(import.meta.url, "plant", async ({ corpus, checkpoint, size }: Context) => {
  const windows = await cutWindows(corpus, size.windows);
  return (variant: Variant, tools) => {
    const random = new Generator("defects");
    const sources = windows.map((window, i): SceneSource => {
      const id = `window_${i}`;
      return { id, family: id, scene: withDefect(window, variant.defect, random) };
    });
    const training = { corpus: { ...corpus, train: sources }, start: { checkpoint } };
    return train(training, new Batches(training.corpus), defectRecipe(variant, size), tools);
  };
});

/** All variants go on from one checkpoint, and see the same windows in the same order. */
export async function plantAll(run: Run, context: Context) {
  const units = variantsOf(context.size);
  const results = await run.stage({ name: job.name, job, context, units, key: ({ name }) => name });
  const recipes = units.map((variant) => defectRecipe(variant, context.size));
  return trainedBy(recipes, results);
}
