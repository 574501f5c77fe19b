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
