/** The frozen numbers of specs/branch-e.md and specs/branch-e-learner.md. */
import { EFFORTS } from "../solver/mod.ts";
import { LADDER, PRIMARY } from "./arms.ts";
import type { MethodName } from "./methods.ts";
import { SUITE_SIZE } from "./planted.ts";
import type { Rules } from "./verdict.ts";

/** All that a run's questions and verdict follow from, but for its tasks. Its manifest records this. */
export interface Settings extends Rules {
  readonly register: Kind;
  readonly method: MethodName;
  /** The search's work for a question, of which the reconstruction's allowance is a share. */
  readonly work: number;
  /** The learner's. */
  readonly steps?: number;
  /** How many tasks the controls and the two arms that enter no verdict are asked. */
  readonly sample: number;
  readonly planted_bar: number;
  /** The rungs, in the order in which they are tested. */
  readonly ladder: readonly string[];
  /** Whether this is a run that a spec registers. */
  readonly registered: boolean;
}

const FULL = { work: EFFORTS.quick, floor: 40, bar: 0.9, sample: 64 };
const GENERATED = { ...FULL, work: 6e7, floor: SUITE_SIZE };

/** For each kind of tasks. An interval on a few generated ones could never start at 0.9. */
export const SCALES = {
  sealed: FULL,
  other: FULL,
  development: { ...FULL, work: 2e8, sample: 16 },
  demo: { ...GENERATED, bar: 0.75 },
  suite: { ...GENERATED, bar: 0.5 },
};

export type Kind = keyof typeof SCALES;

/** The learner's run that the simulation chose. It had too little power to be registered. */
export const LEARNER = { tasks: 255, steps: 400, floor: 26, isRegistered: false };

/** `on_trial` is the signature arm alone, unless a user has brought arms. */
export function settingsOf(
  kind: Kind,
  method: MethodName,
  on_trial: readonly string[],
  steps = LEARNER.steps,
): Settings {
  const [isSearch, hasOurArm] = [method === "search", on_trial.includes(PRIMARY)];
  const isFrozen = isSearch || (LEARNER.isRegistered && steps === LEARNER.steps);
  return {
    ...SCALES[kind],
    ...(!isSearch && {
      steps,
      floor: kind === "demo" || kind === "suite" ? SUITE_SIZE : LEARNER.floor,
    }),
    register: kind,
    method,
    planted_bar: SCALES.suite.bar,
    on_trial,
    ladder: hasOurArm && isSearch ? [...LADDER.keys()] : [],
    registered: kind === "sealed" && hasOurArm && isFrozen,
  };
}

/** What a result of the first registration was judged by, and does not record. */
export const FIRST_REGISTRATION = {
  method: "search",
  bar: 0.9,
  planted_bar: 0.9,
  on_trial: [PRIMARY],
  ladder: [],
} satisfies Partial<Settings>;
