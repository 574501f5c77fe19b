/** From counted work to seconds. Each speed is probed when it is first needed. */

import type { Batching, GaussianGpt, SamplerSettings } from "../../gaussiangpt/mod.ts";
import { total } from "../../run/mod.ts";
import { clockFor, Probes } from "./probes.ts";
import {
  columnsOf,
  contextOf,
  type Decoding,
  generation,
  joined,
  type SceneKind,
  tokensOf,
} from "./work.ts";

/** Work that needs no model, in units of the survey of one state. Fitted to our own profiles. */
export const PLAIN_WORK = {
  /** Starting a thread, or the process, and compiling what it runs. */
  start: 6000,
  /** The events of an audited state, and its share of the gates and the report. */
  effect: 6,
  gates: 2,
  /** A state in one of the control's simulated audits. */
  simulated: 0.05,
  /** Six draws for a column that stays empty. */
  emptyColumn: 6,
  /** The distances between a generated chunk and a real one, and the resamples of the former. */
  chunkPair: 0.18,
  chunk: 60,
  /** Opening and replaying a column of a training scene, and encoding a chart pair. */
  column: 0.06,
  pair: 2,
};

/** To four significant bits, so that stages of much the same work share a probe. */
function roughly(value: number): number {
  const step = 1 << Math.max(0, 28 - Math.clz32(value));
  return Math.round(value / step) * step;
}

export class Times {
  readonly probes: Probes;
  /** Those that the back end has now. A speed holds for that many. */
  threads = 1;
  private readonly probed = new Map<string, Promise<unknown>>();

  constructor(onGpu: boolean) {
    this.probes = new Probes(clockFor(onGpu));
  }

  async generating(
    model: GaussianGpt,
    scenes: SceneKind[],
    sampler: SamplerSettings,
    { batch, caches }: Batching,
  ) {
    const parts = await Promise.all(
      scenes.map((kind) =>
        this.once(`scene ${kind.size} ${caches}`, () => generation(kind, sampler, caches)),
      ),
    );
    // A batch is only as full as the other scenes can keep it while the longest is under way.
    const steps = parts.map((part) => tokensOf(part.steps));
    const filled = Math.min(batch, Math.round(total(steps) / Math.max(1, ...steps)));
    const empty = total(
      scenes.map((kind) => columnsOf(kind) * Math.max(0, 1 - kind.rowsPerColumn)),
    );
    return (
      (await this.decoding(model, joined(parts), filled)) +
      (await this.plain(PLAIN_WORK.emptyColumn * empty))
    );
  }

  /** A token's time grows in step with its context, so one probe at the mean context serves. */
  async decoding(model: GaussianGpt, { reads, steps }: Decoding, batch: number) {
    const [read, stepped] = [reads, steps].map(tokensOf);
    const [far, near] = [reads, steps].map((spans) => roughly(contextOf(spans)));
    const length = roughly(
      read / total(reads.map(({ from, to, times }) => (to > from ? times : 0))),
    );
    const reading = () =>
      this.once(`read ${far} ${length}`, () => this.probes.reading(model, far, length));
    const stepping = () =>
      this.once(`step ${near} ${batch}`, () => this.probes.stepping(model, near, batch));
    return (read && read * (await reading())) + (stepped && stepped * (await stepping()));
  }

  async plain(amount: number): Promise<number> {
    return amount * (await this.once("survey", () => this.probes.surveying(), 1));
  }

  once<Value>(key: string, probe: () => Promise<Value>, threads = this.threads) {
    return this.probed.getOrInsertComputed(`${key} ${threads}`, probe) as Promise<Value>;
  }
}
