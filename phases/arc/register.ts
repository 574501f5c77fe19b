/** A register says which tasks a study uses, and for what. */

export const SPLITS = ["train", "validation", "test"] as const;
export type Split = (typeof SPLITS)[number];

export interface RegisterEntry {
  readonly taskId: string;
  /** The kind of reasoning that the task was registered under, if any. */
  readonly prior: string | null;
  readonly split: Split;
}

/** For each prior: four train tasks, one validation task, one test task. */
const REGISTERED_IDS = {
  color_role: "08ed6ac7 0a2355a6 2601afb7 292dd178 37d3e8b2 3ad05f52",
  counting: "009d5c81 00dbd492 025d127b 045e512c 05269061 05a7bcf2",
  local_completion: "03560426 05f2a901 0b17323b 0e671a1a 11e1fe23 13713586",
  objectness: "11dc524f 150deff5 1acc24af 1b60fb0c 2bee17df 3906de3d",
  spatial_transform: "00576224 0a1d4ef5 0b148d64 0bb8deee 0c9aba6e 137eaa0f",
  symmetry: "007bbfb7 00d62c1b 017c7c7b 0520fde7 0692e18c 0a938d79",
};

export type Prior = keyof typeof REGISTERED_IDS;
export const PRIORS = Object.keys(REGISTERED_IDS) as Prior[];

/** The splits of one prior's six tasks, in order. */
export const SPLITS_PER_PRIOR: readonly Split[] = [
  "train",
  "train",
  "train",
  "train",
  "validation",
  "test",
];

/** The 36 tasks that the protocols admit. */
export const PROTOCOL_REGISTER: readonly RegisterEntry[] = PRIORS.flatMap((prior) =>
  REGISTERED_IDS[prior]
    .split(" ")
    .map((taskId, place) => ({ taskId, prior, split: SPLITS_PER_PRIOR[place] })),
);
