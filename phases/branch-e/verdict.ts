/** The verdict on one set of tasks, by the table in specs/branch-e.md. */
import { type Gate, gate, signTest } from "../run/mod.ts";
import { CONTROLS, PRIMARY, RAW, SHARED_GAUGE } from "./arms.ts";
import type { Lane } from "./questions.ts";
import { keptBy, LEVEL, retention } from "./retention.ts";
import { armsIn, askedOf, byLane, only, type Scored, wins } from "./score.ts";

/** What a set is judged by. */
export interface Rules {
  /** The fewest questions that the raw arm must solve on each lane. */
  readonly floor: number;
  /** The retention that is enough. */
  readonly bar: number;
  /** The arms that the verdict is about. */
  readonly on_trial: readonly string[];
}

const MOST_FOR_A_CONTROL = 0.5;
const ALPHA = 0.05;

const LANE_WORDS = {
  test_lodo: "On left-out worked examples",
  pttest: "On the tasks' own test inputs",
};
const CONTROL_WORDS = {
  metadata_only_search: "the arm with sizes and colour counts alone",
  shuffled_signature_search: "the arm with shuffled cells",
};

export const passes = (gates: readonly Gate[]): boolean =>
  gates.every(({ status }) => status === "pass");

export function laneGate(lane: Lane, { name, subject, ...rest }: Parameters<typeof gate>[0]): Gate {
  return gate({ name: `${name}_${lane}`, subject: `${LANE_WORDS[lane]}, ${subject}`, ...rest });
}

const controlsIn = (rows: readonly Scored[]) =>
  CONTROLS.filter((control) => armsIn(rows).includes(control));

/** Whether there is enough to compare on a lane, and whether the controls behave. */
function arenaOf(lane: Lane, rows: readonly Scored[], { floor, bar }: Rules) {
  const enough = laneGate(lane, {
    name: "raw_tasks",
    group: "Does the solver do enough on raw grids?",
    subject: "the number of tasks that it solves",
    figure: wins(rows, RAW),
    threshold: { at_least: floor },
  });
  const group = "Can the test tell a loss of information from none?";
  const checks = [
    laneGate(lane, {
      name: "shared_gauge_retention",
      group,
      subject: "the share kept when a whole task is turned and recoloured",
      figure: retention(rows, SHARED_GAUGE),
      threshold: { at_least: bar },
    }),
    ...controlsIn(rows).map((control) =>
      laneGate(lane, {
        name: `${control}_retention`,
        group,
        subject: `the share kept by ${CONTROL_WORDS[control]}`,
        figure: retention(rows, control),
        threshold: { at_most: MOST_FOR_A_CONTROL },
      }),
    ),
  ];
  return { lane, rows, enough, checks };
}

function trialOnLane(lane: Lane, rows: readonly Scored[], arm: string, bar: number) {
  const isPrimary = arm === PRIMARY;
  const called = isPrimary ? "the signature arm" : `the arm ${arm}`;
  const group = isPrimary ? "Is the signature enough?" : `Is ${arm} enough?`;
  const kept = keptBy(rows, arm);
  const endGate = (end: "low" | "high", words: string) =>
    laneGate(lane, {
      name: `${isPrimary ? "signature" : arm}_retention_${end}`,
      group,
      subject: `the ${words} end of the ${LEVEL}% interval of the share that ${called} keeps`,
      figure: kept?.[end] ?? null,
      threshold: { at_least: bar },
    });
  const beaten = controlsIn(rows).map((control) => {
    const both = askedOf(rows, control);
    return laneGate(lane, {
      name: `${isPrimary ? "" : `${arm}_`}beats_${control}`,
      group,
      subject: `the p-value of its lead over ${CONTROL_WORDS[control]}`,
      figure: signTest(only(both, arm, control), only(both, control, arm), "greater"),
      threshold: { at_most: ALPHA },
    });
  });
  const support = [endGate("low", "lower"), ...beaten];
  return { lane, kept, beaten, support, upperEnd: endGate("high", "upper") };
}

/** Branch E's test of one arm, on every lane. */
export function trialOf(scored: readonly Scored[], arm: string, bar: number) {
  const lanes = byLane(scored).map(({ lane, rows }) => trialOnLane(lane, rows, arm, bar));
  const outcome = passes(lanes.flatMap(({ support }) => support))
    ? "support"
    : lanes.some(({ upperEnd }) => upperEnd.status === "fail")
      ? "bounded_failure"
      : "inconclusive";
  return { arm, lanes, outcome };
}

/** With several arms on trial, it is the verdict of the one that does worst. */
export function verdictOf(scored: readonly Scored[], rules: Rules) {
  const arenas = byLane(scored).map(({ lane, rows }) => arenaOf(lane, rows, rules));
  const trials = rules.on_trial.map((arm) => trialOf(scored, arm, rules.bar));
  const isOpen = passes(arenas.map(({ enough }) => enough));
  const isFair = isOpen && passes(arenas.flatMap(({ checks }) => checks));
  const worst = ["bounded_failure", "inconclusive", "support"].find((outcome) =>
    trials.some((trial) => trial.outcome === outcome),
  );
  const verdict = isFair ? worst : isOpen ? "not_discriminating" : "full_grid_floor";
  return { branch: `branch_e_${verdict}`, arenas, trials, isOpen, isFair };
}
