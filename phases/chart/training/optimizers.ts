/** GaussianGPT's optimisers and their schedules: Muon on the blocks' matrices, AdamW on the rest. */

import { AdamW, portable, type StateDict } from "../../../engine/mod.ts";
import { type GaussianGpt, OfficialMuon } from "../../gaussiangpt/mod.ts";

const MUON_RATE = 0.02;
const MOMENTUM = { from: 0.85, to: 0.95, updates: 300 };
const FINAL_RATE = 0.1;
/**
 * The official decay, 0.2·(12/L)², is held at its 12-layer value in shallower models. At 2 layers it
 * would take 14% off each matrix in every update, and the model would hardly learn.
 */
const DECAY = { base: 0.2, layers: 12 };

export class Optimizers {
  private readonly muon: OfficialMuon;
  private readonly decay: number;
  private readonly groups: { optimizer: AdamW | OfficialMuon; rate: number }[];

  /** From here on, the model's weights have gradients. `rate` multiplies all the official rates. */
  constructor(
    model: GaussianGpt,
    private readonly rate: number,
    private readonly updates: number,
  ) {
    const [config, weights] = [model.config, model.stateDict()];
    const named = (pattern: RegExp) =>
      Object.keys(weights)
        .filter((name) => pattern.test(name))
        .sort()
        .map((name) => weights[name]);
    const adam = (pattern: RegExp, rate: number, beta1 = 0.8) => ({
      optimizer: new AdamW(named(pattern), { betas: [beta1, 0.95], eps: 1e-10, weightDecay: 0 }),
      rate,
    });
    for (const weight of Object.values(weights)) weight.requiresGrad_();
    const widthScale = Math.sqrt(768 / config.width);
    const depthScale = Math.min(1, DECAY.layers / config.layers);
    this.decay = DECAY.base * depthScale * depthScale;
    this.muon = new OfficialMuon(named(/^transformer\.h\./));
    this.groups = [
      { optimizer: this.muon, rate: MUON_RATE },
      adam(/^(transformer\.wte|value_embeds)\./, 0.2 * widthScale),
      adam(/^lm_head\./, 0.004 * widthScale),
      adam(/^resid_lambdas$/, 0.005),
      adam(/^x0_lambdas$/, 0.5, 0.96),
    ];
  }

  /** Applies and clears the gradients. `update` counts from 0. */
  step(update: number): void {
    const progress = update / this.updates;
    const cosine = FINAL_RATE + ((1 - FINAL_RATE) * (1 + portable.cos(Math.PI * progress))) / 2;
    const warmed = Math.min(1, update / MOMENTUM.updates);
    this.muon.options.momentum = MOMENTUM.from + (MOMENTUM.to - MOMENTUM.from) * warmed;
    this.muon.options.weightDecay = this.decay * (1 - progress);
    for (const { optimizer, rate } of this.groups) {
      optimizer.options.lr = rate * this.rate * cosine;
      optimizer.step();
      optimizer.zeroGrad();
    }
  }

  /** Each optimiser's entries, after its number and a slash. */
  stateDict(): StateDict {
    const entries = this.groups.flatMap(({ optimizer }, i) =>
      Object.entries(optimizer.stateDict()).map(([name, value]) => [`${i}/${name}`, value]),
    );
    return Object.fromEntries(entries);
  }

  async loadStateDict(state: StateDict): Promise<void> {
    for (const [i, { optimizer }] of this.groups.entries()) {
      const own = Object.keys(optimizer.stateDict()).map((name) => [name, state[`${i}/${name}`]]);
      await optimizer.loadStateDict(Object.fromEntries(own));
    }
  }
}
