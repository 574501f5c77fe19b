/** The training loop. It resumes to the same bits, since nothing random outlives an update. */

import { Generator, readSafetensors, scope, streamSafetensors } from "../../../engine/mod.ts";
import {
  type CheckpointSource,
  checkpointConfig,
  GaussianGpt,
  initialWeights,
  loadCheckpoint,
  type ModelConfig,
  streamCheckpoint,
  windowTokens,
} from "../../gaussiangpt/mod.ts";
import {
  defineJob,
  median,
  NumericalError,
  type Run,
  toCsv,
  total,
  type UnitTools,
} from "../../run/mod.ts";
import { isLarge, type Skip, timerFor } from "../rehearsal.ts";
import { ARMS, type Recipe } from "./arms.ts";
import { Batches } from "./batches.ts";
import { type Corpus, longestWindow } from "./corpus.ts";
import { batchLoss, type Terms } from "./loss.ts";
import { mustRecompute, trainersThatFit, trainingBytes } from "./memory.ts";
import { Optimizers } from "./optimizers.ts";
import { generateFlat } from "./rooms.ts";

/** A run saves its state after so many updates, or after each quarter if that is sooner. */
const SAVE_EVERY = 50;

/** An update's mean of each term, and how many sequences the model read for it. */
type LogRow = Partial<Record<keyof Terms, number>> & { forward_passes: number };

export interface Trained {
  recipe: Recipe;
  /** As safetensors, in the work folder. */
  checkpoint: Blob;
  log: LogRow[];
}

type Attempt = Trained | { failure: string };

/** The weights and optimisers before the update that follows `log`. */
interface Saved extends Omit<Trained, "recipe"> {
  optimizers: Blob;
}

export interface Training {
  corpus: Corpus;
  /** A checkpoint to fine-tune, or the size of a new model. */
  start: { checkpoint: CheckpointSource } | { config: ModelConfig };
  /** Saves memory, takes longer, and changes no bit. */
  recompute?: boolean;
}

/** Leaves the update's gradient on the weights. */
async function accumulate(model: GaussianGpt, batches: Batches, recipe: Recipe, update: number) {
  const row: LogRow = { forward_passes: 0 };
  for (let part = 0; part < recipe.accumulation; part++) {
    const number = update * recipe.accumulation + part;
    const batch = await batches.draw(recipe.seed, number, ARMS[recipe.arm] !== null);
    const generator = new Generator(`dropout ${recipe.seed}/${number}`);
    using _ = scope();
    const terms = batchLoss(model, batch, recipe, { rate: recipe.dropout, generator });
    terms.total.div(recipe.accumulation).backward();
    for (const [name, term] of Object.entries(terms) as [keyof Terms, Terms["total"]][]) {
      row[name] = (row[name] ?? 0) + (await term.item()) / recipe.accumulation;
    }
    row.forward_passes += 1 + 2 * batch.selections.length;
  }
  return row;
}

async function openModel({ start }: Training, seed: number, saved?: Saved): Promise<GaussianGpt> {
  if (saved) return loadCheckpoint(saved.checkpoint);
  if ("checkpoint" in start) return loadCheckpoint(start.checkpoint);
  const weights = initialWeights(start.config, new Generator(`weights ${seed}`));
  return new GaussianGpt(start.config, weights);
}

async function save(model: GaussianGpt, optimizers: Optimizers, log: LogRow[], tools: UnitTools) {
  using _ = scope();
  const checkpoint = await tools.keep(streamCheckpoint(model));
  const state = await tools.keep(streamSafetensors(optimizers.stateDict()));
  tools.save({ checkpoint, optimizers: state, log } satisfies Saved);
}

async function restore(optimizers: Optimizers, saved: Saved): Promise<void> {
  using _ = scope();
  await optimizers.loadStateDict((await readSafetensors(saved.optimizers)).tensors);
}

async function weightsAreFinite(model: GaussianGpt): Promise<boolean> {
  for (const weight of model.parameters()) {
    if (!(await weight.data()).every(Number.isFinite)) return false;
  }
  return true;
}

/** Writes the last saved weights where the user can load them, and says what happened. */
async function stopped({ name }: Recipe, cause: string, tools: UnitTools) {
  const saved = tools.restore<Saved>();
  if (!saved) return { failure: `${name} stopped: ${cause}, and nothing was trained` };
  const path = `${tools.save(saved)}.safetensors`;
  await Bun.write(path, saved.checkpoint);
  const kept = `Its last good checkpoint, from ${saved.log.length} updates, is ${path}`;
  return { failure: `${name} stopped: ${cause}. ${kept}` };
}

/** A failure is returned and not thrown, so that the other arms still finish. */
export async function train(
  training: Training,
  batches: Batches,
  recipe: Recipe,
  tools: UnitTools,
): Promise<Attempt> {
  using _ = scope();
  const saved = tools.restore<Saved>();
  const model = await openModel(training, recipe.seed, saved);
  model.recomputes = training.recompute ?? false;
  if (tools.skip && isLarge(model.config) && "checkpoint" in training.start) {
    await skipTraining(model, batches, recipe, tools.skip);
    return { recipe, checkpoint: training.start.checkpoint as Blob, log: [] };
  }
  const optimizers = new Optimizers(model, recipe.rate, recipe.updates);
  if (saved) await restore(optimizers, saved);

  const saveEvery = Math.min(SAVE_EVERY, Math.ceil(recipe.updates / 4));
  const log = saved?.log ?? [];
  const seconds: number[] = [];
  for (let update = log.length; update < recipe.updates; update++) {
    const started = performance.now();
    const row = await accumulate(model, batches, recipe, update);
    if (!Object.values(row).every(Number.isFinite)) {
      return await stopped(recipe, `the loss of update ${update + 1} is not finite`, tools);
    }
    // Only now are these weights known to be good.
    if (update % saveEvery === 0) await save(model, optimizers, log, tools);
    optimizers.step(update);
    log.push(row);
    tools.progress(log.length / recipe.updates);
    seconds.push((performance.now() - started) / 1000);
    // Under `--estimate`, the updates of the first seconds stand for the rest.
    if (tools.skip && total(seconds) > (log.length < 8 ? 4 : 1)) {
      tools.skip({ seconds: (recipe.updates - log.length) * (median(seconds) ?? 0) });
      break;
    }
  }
  if (!(await weightsAreFinite(model)))
    return await stopped(recipe, "its weights are not finite", tools);
  return { recipe, checkpoint: await tools.keep(streamCheckpoint(model)), log };
}

/** Under `--estimate`, for a model whose first update would not end in time. It stays as it is. */
async function skipTraining(model: GaussianGpt, batches: Batches, recipe: Recipe, skip: Skip) {
  const { crop, selections } = await batches.draw(recipe.seed, 0, ARMS[recipe.arm] !== null);
  const secondsOf = await timerFor(model, skip);
  // A gradient takes twice a forward pass, and recomputing and the teacher one more each.
  const passes = model.recomputes ? 4 : 3;
  const stretches = selections.map(({ sequence }) => secondsOf(sequence.charts[0].tokens.length));
  const batch = passes * secondsOf(crop.length) + (passes + 1) * total(stretches);
  const bytes = trainingBytes(model.config, crop.length, model.recomputes);
  skip({ seconds: recipe.updates * recipe.accumulation * batch, bytes });
}

const job = defineJob(import.meta.url, "train", (context: Training, _, recompute) => {
  const training = { ...context, recompute: recompute as boolean };
  const batches = new Batches(training.corpus);
  return (recipe: Recipe, tools) => train(training, batches, recipe, tools);
});

/** The longest window to expect. Flats are much alike, so the first stands for all. */
const trainingTokens = ({ train, codebook }: Corpus): number =>
  longestWindow(train) || windowTokens(generateFlat(0, codebook));

export async function trainAll(run: Run, name: string, training: Training, units: Recipe[]) {
  const { start, corpus } = training;
  const config = "config" in start ? start.config : await checkpointConfig(start.checkpoint);
  const tokens = trainingTokens(corpus);
  const results = await run.stage({
    name,
    job,
    context: training,
    units,
    key: (recipe) => recipe.name,
    tuning: mustRecompute(run.memory, config, tokens),
    maxWorkers: run.onGpu ? 1 : trainersThatFit(run.memory, config, tokens),
  });
  return trainedBy(units, results);
}

/** Fails if any did. Each keeps its own recipe, even if `--estimate` let another's result stand in. */
export function trainedBy(recipes: Recipe[], results: Attempt[]): Trained[] {
  const failures = results.flatMap((result) => ("failure" in result ? [result.failure] : []));
  if (failures.length > 0) throw new NumericalError(failures.join("\n"));
  return recipes.map((recipe, i) => ({ ...(results[i] as Trained), recipe }));
}

const TERMS = ["total", "full", "column_a", "column_b", "event", "feature"] as const;

export function lossTable(trained: readonly Trained[]): string {
  const termsOf = (row: LogRow) =>
    Object.fromEntries(TERMS.map((term) => [term, row[term] ?? null]));
  const rows = trained.flatMap(({ recipe, log }) =>
    log.map((row, i) => ({ system: recipe.name, update: i + 1, ...termsOf(row) })),
  );
  return toCsv<string>(["system", "update", ...TERMS], rows);
}

export const computeOf = ({ recipe, log }: Trained) => ({
  ...recipe,
  forward_passes: total(log.map((row) => row.forward_passes)),
});
