/** The five ways to fine-tune. All of them keep the full-sequence cross-entropy. */

export interface Pairing {
  /** What the teacher reads: the student's state from another origin, or the student's own chart. */
  teacher: "other_chart" | "same_chart";
  /** The slots on which the student is pulled toward the teacher. */
  aligned: readonly ("events" | "features")[];
}

export const ARMS = {
  standard: null,
  augmentation: { teacher: "other_chart", aligned: [] },
  rdrop: { teacher: "same_chart", aligned: ["events"] },
  chart_event: { teacher: "other_chart", aligned: ["events"] },
  chart_event_feature: { teacher: "other_chart", aligned: ["events", "features"] },
} as const satisfies Record<string, Pairing | null>;

export type Arm = keyof typeof ARMS;
export const ARM_NAMES = Object.keys(ARMS) as Arm[];

/** On attention and MLP outputs, in every arm. Without it, R-Drop's two passes would be equal. */
export const DROPOUT = 0.1;
/** The protocol's K: position slots in a batch's paired loss. */
export const SELECTED_SLOTS = 32;

/** Fine-tuning runs at this share of the official rates, which is where their schedule ends. */
export const FINE_TUNING_RATE = 0.1;

/** How one model is trained. */
export interface Recipe {
  name: string;
  arm: Arm;
  seed: number;
  beta: number;
  /** Weighs both the event and the feature term. */
  lambda: number;
  updates: number;
  /** Batches in an update. */
  accumulation: number;
  /** Multiplies the official learning rates. */
  rate: number;
  dropout: number;
}

export const systemName = (arm: Arm | "base", seed: number) => `${arm}_seed${seed}`;

/** As the official model was trained: cross-entropy alone, and no dropout. */
export function pretraining(updates: number): Recipe {
  const objective = { arm: "standard", beta: 0, lambda: 0 } as const;
  return { name: "base", ...objective, seed: 0, updates, accumulation: 1, rate: 1, dropout: 0 };
}

type Chosen = Pick<Recipe, "beta" | "lambda" | "updates"> & Partial<Recipe>;

export function fineTuning(arm: Arm, seed: number, chosen: Chosen): Recipe {
  const usual = { accumulation: 1, rate: FINE_TUNING_RATE, dropout: DROPOUT };
  return { name: systemName(arm, seed), arm, seed, ...usual, ...chosen };
}
