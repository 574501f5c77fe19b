/** The control's models and sizes, which are frozen in specs/chart-control.md. */

import { PROFILES, type Profile } from "../profiles.ts";
import { ARM_TITLES } from "../words.ts";

/** A voxel at z = 0 under the columns at even local x. The flats have none, so the truth is known. */
export interface Defect {
  /** The chance that such a column gets one. */
  rate: number;
  /** The local y of those columns. */
  y: number | "every";
}

/** A model that ends its pretraining on windows with this defect. */
export interface Variant {
  name: string;
  defect: Defect;
  /** What G2 should say of it. The ladder's lower rungs have no expectation. */
  expected?: "pass" | "fail";
}

/** The local y of a column that the shipped sampler draws at an origin change. */
export const ORIGIN_CHANGE_Y = 10;
const PLANTED: Defect = { rate: 0.75, y: ORIGIN_CHANGE_Y };
const sham = (name: string, defect: Defect): Variant => ({ name, defect, expected: "fail" });

export const PLANT: Variant = { name: "plant", defect: PLANTED, expected: "pass" };
export const NO_DEFECT = sham("sham_no_defect", { ...PLANTED, rate: 0 });

export interface ControlSize
  extends Pick<Profile, "model" | "flats" | "pretrainUpdates" | "gateScenes" | "seeds"> {
  /** The windows that are cut from the training flats, and the updates on them. */
  windows: number;
  defectUpdates: number;
  /** The defect rates between none and the plant's. */
  lowerRates: number[];
  /** The power is the share of so many simulated audits, of each number of scenes, that pass. */
  power: { sceneCounts: number[]; audits: number };
  armUpdates: number;
  stretches: number;
}

const { smoke, full } = PROFILES;

export const CONTROL_SIZES = {
  smoke: {
    model: smoke.model,
    flats: smoke.flats,
    pretrainUpdates: 2,
    windows: 4,
    defectUpdates: 1,
    gateScenes: { count: 1, metres: 4.2 },
    lowerRates: [],
    power: { sceneCounts: [10], audits: 1 },
    armUpdates: 1,
    seeds: [0],
    stretches: 1,
  },
  full: {
    model: full.model,
    flats: { ...full.flats, test: 12 },
    pretrainUpdates: full.pretrainUpdates,
    windows: 1200,
    defectUpdates: 400,
    gateScenes: { count: 13, metres: 8 },
    lowerRates: [0.2, 0.4],
    power: { sceneCounts: [10, 16, 24, 40], audits: 30 },
    armUpdates: 60,
    seeds: full.seeds,
    stretches: 8,
  },
} satisfies Record<string, ControlSize>;

/** Of the official learning rates. At a tenth, a model unlearns the floor before it learns the defect. */
export const DEFECT_LEARNING_RATE = 0.5;
/** The arms' β and λe. They are not tuned. */
export const ARM_WEIGHTS = { beta: 0.25, lambda: 4 };

export const variantsOf = ({ lowerRates }: ControlSize): Variant[] => [
  PLANT,
  NO_DEFECT,
  sham("sham_other_y", { ...PLANTED, y: 12 }),
  sham("sham_every_y", { ...PLANTED, y: "every" }),
  ...lowerRates.map((rate) => ({ name: `rate_${rate}`, defect: { ...PLANTED, rate } })),
];

export const variantTitle = ({ name, defect }: Variant): string =>
  ARM_TITLES[name] ?? `The defect at a rate of ${defect.rate}`;
