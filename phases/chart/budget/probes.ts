/** Short measurements of this machine, on the code that a run would use. */

import { Generator, scope } from "../../../engine/mod.ts";
import {
  DEFAULT_SAMPLING,
  Decoder,
  decodeTogether,
  drawIndex,
  eosToken,
  GaussianGpt,
  generateScene,
  initialWeights,
  type ModelConfig,
  POSITIONS,
  replayScene,
  type Sampling,
  type TokenModel,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import { mean, total } from "../../run/mod.ts";
import { surveyScene } from "../gates/stages.ts";
import { fineTuning } from "../training/arms.ts";
import { Batches } from "../training/batches.ts";
import { generatedCorpus } from "../training/corpus.ts";
import { type Batch, batchLoss } from "../training/loss.ts";
import { Optimizers } from "../training/optimizers.ts";
import { generateFlat } from "../training/rooms.ts";
import { trainingOperations } from "./work.ts";

/** A probe warms up for so many seconds, and then measures for as many. */
const PROBE_SECONDS = 0.25;
/** Compiling adds little to a turn that takes this long, so one such turn is enough. */
const LONG_SECONDS = 1.5;
/** A deeper model is trained with only so many layers, and the time scaled up. */
const PROBED_LAYERS = 2;
const PROBED_BATCHES = 3;
const PROBED_STEPS = 16;
const LONGEST_READ = 256;
/** About the most that is spent on seeing how full a model's scenes are. */
const DRAWING_SECONDS = 2;

/** The thread's own time leaves out other programs. A GPU's work shows only on the wall clock. */
export function clockFor(onGpu: boolean): () => number {
  if (onGpu) return () => performance.now() / 1000;
  return () => total(Object.values(process.threadCpuUsage())) / 1e6;
}

/** BOS and then rows, in order. With a position last, the next logits are those of features. */
const sequenceOf = (length: number, codebook: number, lastPosition: number): number[] =>
  Array.from({ length }, (_, i) => {
    if (i === 0) return eosToken(codebook);
    return i % 2 === 1 ? Math.max(0, lastPosition - ((length - i) >> 1)) : POSITIONS;
  });

/** The sampler's targets lie in the window's 15th slice, so most positions are masked. */
const USUAL_POSITION = Math.floor(0.7 * POSITIONS);

export class Probes {
  constructor(private readonly now: () => number) {}

  /** The seconds of one turn at `task`. */
  private async time(task: () => unknown): Promise<number> {
    const meanTurn = async () => {
      const started = this.now();
      let turns = 0;
      for (; this.now() - started < PROBE_SECONDS; turns++) await task();
      return (this.now() - started) / turns;
    };
    const cold = await meanTurn();
    return cold > LONG_SECONDS ? cold : Math.min(cold, await meanTurn());
  }

  /** Seconds a token, in prompts of which `length` tokens are read at a time, after `context`. */
  async reading(model: GaussianGpt, context: number, length: number): Promise<number> {
    using _ = scope();
    const count = Math.ceil(Math.min(length, LONGEST_READ));
    const known = Math.max(
      0,
      Math.min(Math.round(context - count / 2), model.config.context - count),
    );
    const tokens = sequenceOf(known + count, model.config.codebook, USUAL_POSITION);
    const decoder = new Decoder(model);
    const seconds = await this.time(() => {
      decoder.assume(tokens.slice(0, known), tokens.length);
      return decoder.nextLogits(tokens);
    });
    return seconds / count;
  }

  /** Seconds a token, when `batch` sequences of about `context` tokens take their steps together. */
  async stepping(model: GaussianGpt, context: number, batch: number): Promise<number> {
    const known = Math.max(1, Math.min(Math.round(context), model.config.context - PROBED_STEPS));
    const tokens = sequenceOf(known + PROBED_STEPS, model.config.codebook, USUAL_POSITION);
    const generator = new Generator("probe");
    let [turn, seconds, isOver] = [0, 0, false];
    async function step(decoder: TokenModel): Promise<void> {
      (decoder as Decoder).assume(tokens.slice(0, known + (turn % PROBED_STEPS)), tokens.length);
      const logits = await decoder.nextLogits(tokens.slice(0, known + (turn % PROBED_STEPS) + 1));
      // A trained model's logits are peaked, and top-p then has few to sort.
      await drawIndex(logits.fill(30, 0, 1), DEFAULT_SAMPLING, generator);
    }
    const lane = async (index: number, decoder: TokenModel) => {
      if (index > 0) while (!isOver) await step(decoder);
      else {
        await step(decoder); // This one makes the caches.
        seconds = await this.time(async () => {
          for (const _ of ["position", "feature"]) await step(decoder).then(() => turn++);
        }).finally(() => (isOver = true));
      }
    };
    await decodeTogether(model, [...Array(batch).keys()], lane, { batch });
    return seconds / 2 / batch;
  }

  /** Seconds for a multiply-add of training, as `trainingOperations` counts, and for a step. */
  async training(config: ModelConfig, paired: boolean) {
    using _ = scope();
    const sizes = {
      ...config,
      layers: Math.min(config.layers, PROBED_LAYERS),
      codebook: Math.max(4, config.codebook),
    };
    const model = new GaussianGpt(sizes, initialWeights(sizes, new Generator("probe")));
    const optimizers = new Optimizers(model, 0, 1);
    const source = new Batches(generatedCorpus({ train: 2, validation: 0, test: 0 }, sizes));
    const recipe = fineTuning(paired ? "chart_event" : "standard", 0, {
      beta: 1,
      lambda: 1,
      updates: 1,
    });
    const dropout = { rate: paired ? recipe.dropout : 0, generator: new Generator("probe") };
    const batches: Batch[] = [];
    for (let i = 0; i < PROBED_BATCHES; i++) batches.push(await source.draw(0, i, paired));

    const rates: number[] = [];
    for (const batch of batches) {
      const seconds = await this.time(async () => {
        using _ = scope();
        const loss = batchLoss(model, batch, recipe, dropout).total;
        loss.backward();
        await loss.item();
      });
      rates.push(seconds / trainingOperations(sizes, batch, false));
      if (seconds > LONG_SECONDS) break;
    }
    const step = await this.time(() => {
      for (const weight of model.parameters()) weight.grad = weight.detach();
      using _ = scope();
      optimizers.step(0);
      return model.x0_lambdas.data();
    });
    return { operation: mean(rates) ?? 0, step: (step * config.layers) / sizes.layers };
  }

  /** Seconds for the audit's survey of one state: a yardstick for all work that needs no model. */
  async surveying(): Promise<number> {
    const rollout = await replayScene(generateFlat(0, 64), 64);
    const { length } = rollout.steps.filter(({ bootstrap }) => !bootstrap);
    return (await this.time(() => surveyScene(rollout, 64))) / length;
  }

  /** Seconds a byte. Writing is taken to cost as much again. */
  async copying(path: string): Promise<number> {
    const start = Bun.file(path).slice(0, 1 << 24);
    const { length } = await start.bytes();
    return (2 * (await this.time(async () => Bun.hash.crc32(await start.bytes())))) / length;
  }

  /** How full the model's scenes are, going by as much of their first window as there is time for. */
  async rowsPerColumn(model: GaussianGpt, sampling?: Sampling): Promise<number> {
    const fullSlice = 2 * WINDOW * 6 * (await this.stepping(model, 1, 1));
    const slices = Math.max(1, Math.min(WINDOW, Math.floor(DRAWING_SECONDS / fullSlice)));
    using _ = scope();
    const [decoder, started] = [new Decoder(model), this.now()];
    const counts: number[] = [];
    for (let seed = 0; seed < 4 && this.now() - started < DRAWING_SECONDS / 2; seed++) {
      const generator = new Generator(`probe ${seed}`);
      const { columns } = await generateScene(decoder, [slices, WINDOW], generator, { sampling });
      counts.push(...columns.map(({ length }) => length));
    }
    return mean(counts) ?? 0;
  }
}
