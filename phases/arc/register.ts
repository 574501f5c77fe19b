/** A register says which tasks a study uses, and for what. */

/** Train tasks are for development, validation tasks for choices, and test tasks for the verdict. */
export const SPLITS = ["train", "validation", "test"] as const;
/** One of `SPLITS`. */
export type Split = (typeof SPLITS)[number];

/** One row of a register. */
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

/** One of `PRIORS`. */
export type Prior = keyof typeof REGISTERED_IDS;
/** The six kinds of reasoning under which the protocols file their tasks. */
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

/** The twelve tasks that the source study later added to each prior. */
const ADDED_IDS: Record<Prior, string[]> = {
  color_role: [
    "278e5215 2a5f8217 50aad11f 6df30ad6 7e4d4f7c 817e6c09",
    "82819916 a5f85a15 af24b4cc b94a9452 e7dd8335 e9b4f6fc",
  ],
  counting: [
    "351d6448 3b4c2228 4852f2fa 5289ad53 8597cfd7 8e1813be",
    "91413438 a3325580 c8b7cc0f d5c634a2 d631b094 feca6190",
  ],
  local_completion: [
    "253bf280 358ba94e 3befdf3e 53b68214 5751f35e 72a961c9",
    "846bdb03 84f2aca1 97999447 ba97ae07 e5c44e8f f5c89df1",
  ],
  objectness: [
    "12997ef3 3f7978a0 5117e062 5614dbcf 6f473927 72ca375d",
    "b0f4d537 b7cb93ac be94b721 cd3c21df d9fac9be e98196ab",
  ],
  spatial_transform: [
    "10fcaaa3 15696249 2013d3e2 48131b3c 48f8583b 73182012",
    "8b28cd80 8e2edd66 963e52fc c92b942c ce8d95cc f5b8619d",
  ],
  symmetry: [
    "0c786b71 3af2c5a8 47c1f68c 496994bd 54d82841 62b74c02",
    "73c3b0d8 b15fca0b b8cdaf2b c48954c1 db3e9e38 f25fbde4",
  ],
};

/** The source's 108 tasks. Of a prior's 18, the first six by a hash validate and the rest test. */
export const EXPANDED_REGISTER: readonly RegisterEntry[] = PRIORS.flatMap((prior) => {
  const hash = (id: string) => Bun.SHA256.hash(`fiber_context_expansion_v1|${id}`, "hex");
  return [REGISTERED_IDS[prior], ...ADDED_IDS[prior]]
    .flatMap((ids) => ids.split(" "))
    .map((taskId) => [hash(taskId), taskId])
    .sort()
    .map(([, taskId], place) => ({ taskId, prior, split: place < 6 ? "validation" : "test" }));
});

/** Which of the source's two registers this is, in whatever order, if it is either. */
export function nameOfRegister(
  register: readonly RegisterEntry[],
): "protocol" | "expanded" | undefined {
  const rows = (entries: readonly RegisterEntry[]) =>
    entries
      .map(({ taskId, prior, split }) => `${taskId} ${prior} ${split}`)
      .sort()
      .join("\n");
  if (rows(register) === rows(PROTOCOL_REGISTER)) return "protocol";
  return rows(register) === rows(EXPANDED_REGISTER) ? "expanded" : undefined;
}
