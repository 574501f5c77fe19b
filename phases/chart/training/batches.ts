/** Training batches. One depends on its seed and number alone, so all arms see the same data. */

import { Generator } from "../../../engine/mod.ts";
import { replayScene, type Scene } from "../../gaussiangpt/mod.ts";
import { InputError } from "../../run/mod.ts";
import { SELECTED_SLOTS } from "./arms.ts";
import { type Corpus, hasPairs, openScene, type SceneSource } from "./corpus.ts";
import { cropTokens, randomWindow } from "./crops.ts";
import type { Batch } from "./loss.ts";
import type { Selection } from "./predictions.ts";
import { oneOf } from "./rooms.ts";
import {
  type PairedSequence,
  pairStretch,
  type Stretch,
  stretchesOf,
  stretchOrigins,
} from "./sequences.ts";

/** Scenes are kept once opened, up to about this many columns. */
const CACHED_COLUMNS = 600_000;
/** So many draws in a row without a second origin mean that the scenes have none to speak of. */
const MOST_DRAWS = 1000;

interface Opened {
  scene: Scene;
  stretches?: Stretch[];
}

export class Batches {
  private readonly opened = new Map<SceneSource, Opened>();
  private cachedColumns = 0;
  private readonly pairable: SceneSource[];

  constructor(private readonly corpus: Corpus) {
    this.pairable = corpus.train.filter(hasPairs);
  }

  async draw(seed: number, number: number, paired: boolean): Promise<Batch> {
    const { corpus } = this;
    const generator = new Generator(`batch ${seed}/${number}`);
    const source = oneOf(corpus.train, generator);
    const { scene } = await this.open(source);
    const crop = cropTokens(scene, randomWindow(scene, source, generator), corpus.codebook);
    return { number, crop, selections: paired ? await this.select(generator) : [] };
  }

  /** A random stretch of a random scene, under the sampler's origin and any other that fits. */
  async drawSequence(generator: Generator): Promise<{ scene: string; sequence: PairedSequence }> {
    const { codebook, sampler } = this.corpus;
    for (let draw = 0; draw < MOST_DRAWS; draw++) {
      const source = oneOf(this.pairable, generator);
      if (!source) break;
      const opened = await this.open(source);
      opened.stretches ??= stretchesOf(await replayScene(opened.scene, codebook, sampler));
      const stretch = oneOf(opened.stretches, generator);
      const other = stretch && oneOf(stretchOrigins(opened.scene, stretch), generator);
      if (!other) continue;
      return { scene: source.id, sequence: pairStretch(opened.scene, stretch, other, codebook) };
    }
    throw new InputError("the training scenes have no chart pairs: those lie over 4 m along y");
  }

  /** Draws sequences until they hold K position slots, and then K of their slots. */
  private async select(generator: Generator): Promise<Selection[]> {
    const sequences: PairedSequence[] = [];
    const allSlots = () => sequences.flatMap(({ slots }) => slots);
    while (allSlots().length < SELECTED_SLOTS) {
      sequences.push((await this.drawSequence(generator)).sequence);
    }
    const slots = allSlots();
    const order = generator.permutation(slots.length).slice(0, SELECTED_SLOTS);
    const chosen = new Set(Array.from(order, (i) => slots[i]));
    return sequences
      .map((sequence) => ({ sequence, slots: sequence.slots.filter((slot) => chosen.has(slot)) }))
      .filter((selection) => selection.slots.length > 0);
  }

  private async open(source: SceneSource): Promise<Opened> {
    const opened = this.opened.get(source) ?? {
      scene: await openScene(source, this.corpus.codebook),
    };
    if (!this.opened.has(source) && this.cachedColumns < CACHED_COLUMNS) {
      this.opened.set(source, opened);
      this.cachedColumns += opened.scene.columns.length;
    }
    return opened;
  }
}
