/** `--estimate`: the time and memory of a command's stages, as counted work times probed speed. */

import { Generator, scope, useBackend } from "../../../engine/mod.ts";
import {
  type Batching,
  DEFAULT_SAMPLER,
  GaussianGpt,
  initialWeights,
  type ModelConfig,
  modelBytes,
  type SamplerSettings,
  type Sampling,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import {
  divideCores,
  formatDuration,
  type MemoryBudget,
  mean,
  memoryBudget,
  type SharedOptions,
  toJson,
  total,
} from "../../run/mod.ts";
import { spread } from "../gates/gate.ts";
import { CONTROLS_PER_SCENE } from "../gates/measure.ts";
import { CHUNKS_PER_SCENE } from "../outcomes/chunks.ts";
import { CHUNK_METRES } from "../outcomes/figures.ts";
import type { Measuring } from "../outcomes/measure.ts";
import { inGroups, promptsIn, type RolloutSettings, sizeInColumns } from "../rollouts.ts";
import { ARMS, type Recipe } from "../training/arms.ts";
import { Batches } from "../training/batches.ts";
import { type Corpus, openScene, type SceneSource } from "../training/corpus.ts";
import { trainingTokens } from "../training/loop.ts";
import {
  batchingFor,
  decodersThatFit,
  measurersThatFit,
  mustRecompute,
  trainersThatFit,
  trainingBytes,
} from "./memory.ts";
import { clockFor } from "./probes.ts";
import { PLAIN_WORK, Times } from "./times.ts";
import * as work from "./work.ts";
import { columnsOf, joined, type SceneKind, statesOf, windowTokensOf } from "./work.ts";

const MIB = 1024 * 1024;
const inGib = (bytes: number) => `${(bytes / 1024 / MIB).toFixed(1)} GiB`;

/** Memory besides tensors. Fitted to our own profiles. */
const PLAIN_BYTES = { process: 200 * MIB, worker: 60 * MIB, column: 1000 };

/** A model to probe, and how full the scenes that it generates are. */
export interface Subject {
  model: GaussianGpt;
  rowsPerColumn: number;
}

interface Stage {
  name: string;
  /** Each unit's seconds, on the threads that are open. */
  units: (() => Promise<number>)[];
  maxWorkers?: number;
  /** Bytes that the workers share, and that each holds besides. */
  shared?: number;
  each?: number;
}

const copies = <Item>(count: number, item: Item): Item[] => Array(count).fill(item);
const weightsOf = ({ config }: GaussianGpt) => modelBytes(config).weights;

/** So many of a user's scenes, and twice as many batches, stand for all. */
const SAMPLED = 8;

/** Tell it a command's stages in their order. Each method stands for the one that runs the stage. */
export class Estimate {
  readonly stages: { name: string; seconds: number; bytes: number }[] = [];
  readonly assumptions: string[] = [];
  private readonly times: Times;
  /** The main thread's memory, which it does not give back, and the columns that it has gathered. */
  private held = { tensors: 0, columns: 0 };

  constructor(
    private readonly options: SharedOptions,
    private readonly machine: { memory: MemoryBudget; onGpu: boolean },
  ) {
    this.times = new Times(machine.onGpu);
  }

  /** A model that is yet to be trained is taken to generate scenes like those that it learns from. */
  async untrained(config: ModelConfig, { train, codebook }: Corpus): Promise<Subject> {
    const rowsPerColumn = mean((await kindsOf(train, codebook)).map((kind) => kind.rowsPerColumn));
    const model = new GaussianGpt(config, initialWeights(config, new Generator("probe")));
    return { model, rowsPerColumn: rowsPerColumn ?? 0 };
  }

  /** Loads the model, which the main thread then holds. */
  async loading(load: () => Promise<GaussianGpt>): Promise<GaussianGpt> {
    const now = clockFor(false);
    const [started, model] = [now(), await load()];
    const seconds = now() - started;
    await this.add({ name: "load", units: [async () => seconds], shared: weightsOf(model) });
    return model;
  }

  /** A model that exists shows how full its scenes are, by drawing a little. */
  async trained(load: () => Promise<GaussianGpt>, sampling?: Sampling): Promise<Subject> {
    const model = await this.loading(load);
    const rowsPerColumn = await this.times.probes.rowsPerColumn(model, sampling);
    this.assumptions.push(
      `Generated columns hold ${rowsPerColumn.toFixed(1)} rows, as in the model's first slices.`,
    );
    if (rowsPerColumn < 0.5) {
      this.assumptions.push("They are mostly empty, so a trained model would take far longer.");
    }
    return { model, rowsPerColumn };
  }

  /** `trainAll` */
  async training(name: string, config: ModelConfig, corpus: Corpus, recipes: readonly Recipe[]) {
    const { memory } = this.machine;
    const tokens = trainingTokens(corpus);
    const recompute = mustRecompute(memory, config, tokens);
    const batches = new Batches({ ...corpus, train: spread(corpus.train, SAMPLED) });
    const { times } = this;
    async function secondsOf({ arm, updates, accumulation }: Recipe): Promise<number> {
      const paired = ARMS[arm] !== null;
      const speed = await times.once(`train ${paired}`, () =>
        times.probes.training(config, paired),
      );
      const drawn = Array.from({ length: 2 * SAMPLED }, (_, i) => batches.draw(0, i, paired));
      const operations = (await Promise.all(drawn)).map((batch) =>
        work.trainingOperations(config, batch, recompute),
      );
      return updates * (accumulation * speed.operation * (mean(operations) ?? 0) + speed.step);
    }
    const units = recipes.map((recipe) => () => secondsOf(recipe));
    const maxWorkers = trainersThatFit(memory, config, tokens);
    await this.add({ name, units, maxWorkers, each: trainingBytes(config, tokens, recompute) });
  }

  /** Reading `count` prompts of so many tokens, as `runFit` does. `together` keeps them in one thread. */
  async reading(name: string, model: GaussianGpt, count: number, tokens: number, together = false) {
    const reads = [{ from: 0, to: tokens, times: 1 }];
    const units = copies(count, () => this.times.decoding(model, { reads, steps: [] }, 1));
    const maxWorkers = together ? 1 : decodersThatFit(this.machine.memory, model.config, tokens);
    await this.add({
      name,
      units,
      maxWorkers,
      shared: weightsOf(model),
      each: modelBytes(model.config, tokens).cache,
    });
  }

  /** `runFit` */
  async fit(model: GaussianGpt, scenes: readonly SceneSource[]) {
    const kinds = await kindsOf(scenes, model.config.codebook);
    await this.reading("fit", model, scenes.length, mean(kinds.map(windowTokensOf)) ?? 0);
  }

  /** `runRollouts`. It gives the scenes to expect. */
  async rollouts({ model, rowsPerColumn }: Subject, settings: RolloutSettings, batch = 1) {
    const { size, count, sampler } = settings;
    const kind = { size, rowsPerColumn };
    const batching = batchingFor(this.machine, model.config, promptsIn(size, sampler));
    const unit =
      ({ length }: number[]) =>
      () =>
        this.times.generating(model, copies(length, kind), sampler, batching);
    const maxWorkers = decodersThatFit(this.machine.memory, model.config);
    const each = cacheBytes(model.config, copies(Math.min(batch, count), kind), batching);
    this.held.columns += count * columnsOf(kind);
    await this.add({
      name: "rollouts",
      units: inGroups(count, batch).map(unit),
      maxWorkers,
      shared: weightsOf(model),
      each,
    });
    return copies(count, kind);
  }

  /** `runAudit`, to its end, and the gates. */
  async audit(model: GaussianGpt, scenes: readonly SceneKind[], sampler: SamplerSettings) {
    const tokens = scenes.reduce((most, kind) => Math.max(most, windowTokensOf(kind)), 0);
    const batching = batchingFor(this.machine, model.config);
    const survey = (kind: SceneKind) => () => this.times.plain(statesOf(kind));
    const effects = (kind: SceneKind) => () =>
      this.times.once(`effects ${JSON.stringify(kind)}`, async () => {
        const asked = await work.effects(kind, sampler, CONTROLS_PER_SCENE);
        // Requests share a pass only if they have as many tokens to read, which about half do.
        const seconds = await this.times.decoding(model, asked, Math.ceil(batching.batch / 2));
        return seconds + (await this.times.plain(PLAIN_WORK.effect * statesOf(kind)));
      });
    const maxWorkers = decodersThatFit(this.machine.memory, model.config, tokens);
    const each = batching.batch * modelBytes(model.config, tokens).cache;
    const states = total(scenes.map(statesOf));
    await this.add({ name: "survey", units: scenes.map(survey), maxWorkers });
    this.held.columns += 3 * states;
    await this.add({
      name: "effects",
      units: scenes.map(effects),
      maxWorkers,
      shared: weightsOf(model),
      each,
    });
    await this.withoutModel("gates", PLAIN_WORK.gates * states);
  }

  /** `measureAll`, of so many models like the `subject`. */
  async measuring(name: string, { model, rowsPerColumn }: Subject, what: Measuring, count: number) {
    const { corpus, part, stretches } = what;
    const { sampler = DEFAULT_SAMPLER, codebook } = corpus;
    const scenes = Object.entries(what.scenes).flatMap(([metres, number]) =>
      copies(number, { size: sizeInColumns(Number(metres)), rowsPerColumn }),
    );
    const batching = batchingFor(
      this.machine,
      model.config,
      promptsIn(scenes.at(-1)?.size ?? [1, 1], sampler),
    );
    const real = await kindsOf(stretches > 0 ? corpus[part] : [], codebook);
    const unit = () =>
      this.times.once(name, async () => {
        const scored = await Promise.all(
          real.map((kind) => work.heldOut(kind, sampler, stretches)),
        );
        const generated = await this.times.generating(model, scenes, sampler, batching);
        return generated + (await this.times.decoding(model, joined(scored), 1));
      });
    const maxWorkers = measurersThatFit(this.machine.memory, model.config);
    const each = weightsOf(model) + cacheBytes(model.config, scenes, batching);
    await this.add({ name, units: copies(count, unit), maxWorkers, each });
  }

  /** `findingsOf` what `measuring` gave, and the report. */
  async findings(name: string, { corpus, part, scenes }: Measuring, count: number) {
    const tiles = ([metres, number]: [string, number]) => {
      const side = Math.floor(Number(metres) / CHUNK_METRES);
      return number * side * side;
    };
    const chunks = count * total(Object.entries(scenes).map(tiles));
    const real = CHUNKS_PER_SCENE * corpus[part].length;
    this.held.columns += (WINDOW * WINDOW * chunks) / 2; // An arm at a time, but freed late.
    await this.withoutModel(name, chunks * (PLAIN_WORK.chunk + PLAIN_WORK.chunkPair * real));
  }

  /** `powerOf`, whose simulated audits hold `count` such scenes in all. */
  async power(scene: SceneKind, count: number) {
    await this.withoutModel("power", PLAIN_WORK.simulated * count * statesOf(scene));
  }

  /** Drawing so many chart pairs, for which each scene that is met is replayed once. */
  async drawingPairs({ train, codebook }: Corpus, count: number) {
    const columns = total((await kindsOf(train, codebook)).slice(0, count).map(columnsOf));
    this.held.columns += columns;
    await this.withoutModel("pairs", PLAIN_WORK.column * columns + PLAIN_WORK.pair * count);
  }

  /** Opening each of these scenes once. */
  async opening(name: string, files: readonly Pick<SceneKind, "size">[]) {
    await this.withoutModel(name, PLAIN_WORK.column * total(files.map(columnsOf)));
  }

  /** Reading, checking and writing so many bytes, at the speed at which `path` is read. */
  async copying(path: string, bytes: number) {
    await this.add({
      name: "copy",
      units: [async () => bytes * (await this.times.probes.copying(path))],
    });
  }

  /** Work in the main thread, in units of the survey of one state. */
  private async withoutModel(name: string, amount: number) {
    await this.add({ name, units: [() => this.times.plain(amount)] });
  }

  /** Units go to the workers in their order, each to the first that is free. */
  private async add({ name, units, maxWorkers, shared = 0, each = 0 }: Stage) {
    if (units.length === 0) return;
    const { backend = "auto", workers: cores, arithmetic, adapter } = this.options;
    const { workers, threads } = divideCores(
      { ...this.machine, cores, backend },
      units.length,
      maxWorkers,
    );
    this.times.threads = workers > 1 ? threads : cores;
    await useBackend(backend, { threads: this.times.threads, arithmetic, adapter });

    const starts = workers > 1 || this.stages.length === 0;
    const busy = copies(workers, await this.times.plain(PLAIN_WORK.start / (starts ? 1 : 4)));
    for (const unit of units) busy[busy.indexOf(Math.min(...busy))] += await unit();
    this.held.tensors = Math.max(this.held.tensors, shared + (workers === 1 ? each : 0));
    const main = PLAIN_BYTES.process + this.held.tensors + PLAIN_BYTES.column * this.held.columns;
    const bytes = main + (workers > 1 ? workers * (PLAIN_BYTES.worker + each) : 0);
    this.stages.push({ name, seconds: Math.max(...busy), bytes });
  }
}

/** The caches of the largest scenes that can share a batch. */
function cacheBytes(
  config: ModelConfig,
  scenes: readonly SceneKind[],
  { batch, caches }: Batching,
) {
  const own = scenes.slice(-batch).map((kind) => {
    const working = modelBytes(config).cache;
    const used = kind.size[1] > WINDOW ? caches : 1;
    return used * (modelBytes(config, windowTokensOf(kind)).cache - working);
  });
  return modelBytes(config).cache + total(own);
}

/** A kind for each of the scenes. Of many, a few stand for the rest. */
export async function kindsOf(
  scenes: readonly SceneSource[],
  codebook: number,
): Promise<SceneKind[]> {
  const kinds: SceneKind[] = [];
  for (const source of spread(scenes, SAMPLED)) {
    const { size, columns } = await openScene(source, codebook);
    kinds.push({ size, rowsPerColumn: mean(columns.map(({ length }) => length)) ?? 0 });
  }
  return scenes.map((_, i) => kinds[i % kinds.length]);
}

/** Probes the stages that `describe` lists, and prints what they come to. */
export async function printEstimate(
  options: SharedOptions,
  describe: (estimate: Estimate) => Promise<unknown>,
) {
  const { backend = "auto", workers: threads, arithmetic, adapter } = options;
  await useBackend(backend, { threads, arithmetic, adapter });
  using _ = scope();
  const estimate = new Estimate(options, {
    memory: await memoryBudget(options),
    onGpu: backend === "gpu",
  });
  await describe(estimate);

  const { stages, assumptions } = estimate;
  const seconds = total(stages.map((stage) => stage.seconds));
  const bytes = Math.max(...stages.map((stage) => stage.bytes));
  if (options.json) {
    await Bun.write(Bun.stdout, toJson({ seconds, bytes, stages, assumptions }));
    return;
  }
  for (const { name, seconds, bytes } of stages) {
    console.log(name.padEnd(10) + formatDuration(seconds).padStart(8) + inGib(bytes).padStart(11));
  }
  const cores = threads === 1 ? "one idle core" : `${threads} idle cores`;
  const whole = `About ${formatDuration(seconds)} and ${inGib(bytes)}, on ${cores}.`;
  console.log([`\n${whole} Nothing was run.`, ...assumptions].join("\n"));
}
