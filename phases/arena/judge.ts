/** From scores to the verdict, by the table in specs/branch-e.md. */
import {
  bootstrap,
  fraction,
  type Gate,
  gate,
  interval,
  jointStatus,
  signTest,
  toCsv,
} from "../run/mod.ts";
import { ARMS, type ArmName } from "./arms.ts";
import { SUITE_SIZE, SUITES } from "./planted.ts";
import { type Answerer, LANES, type Label } from "./questions.ts";
import { CONTROLS, lossesOf, PRIMARY, RAW, type Scored } from "./score.ts";

const RETENTION = 0.9;
const CONTROL_RETENTION = 0.5;
const ALPHA = 0.05;
const RESAMPLING = { seed: "branch-e", resamples: 10_000 };

const LANE_WORDS = {
  test_lodo: "On left-out worked examples",
  pttest: "On the tasks' own test inputs",
};
const CONTROL_WORDS = {
  metadata_only_search: "the arm with sizes and colour counts alone",
  shuffled_signature_search: "the arm with shuffled cells",
};

const wins = (rows: readonly Scored[], arm: Answerer): number =>
  rows.filter(({ solvedBy }) => solvedBy.includes(arm)).length;
const retention = (rows: readonly Scored[], arm: ArmName) =>
  fraction(wins(rows, arm), wins(rows, RAW));
const passes = (gates: readonly Gate[]): boolean => gates.every(({ status }) => status === "pass");

function judgeLane(lane: Label["lane"], rows: readonly Scored[], floor: number) {
  const ask = (
    group: string,
    name: string,
    subject: string,
    rest: Pick<Parameters<typeof gate>[0], "figure" | "threshold" | "unless">,
  ) =>
    gate({ name: `${name}_${lane}`, group, subject: `${LANE_WORDS[lane]}, ${subject}`, ...rest });
  const arena = ask(
    "Does the solver do enough on raw grids?",
    "raw_tasks",
    "the number of tasks that it solves",
    { figure: wins(rows, RAW), threshold: { at_least: floor } },
  );

  const fair = "Can the test tell a loss of information from none?";
  const checks = [
    ask(
      fair,
      "shared_gauge_retention",
      "the share kept when a whole task is turned and recoloured",
      { figure: retention(rows, "shared_gauge_search"), threshold: { at_least: RETENTION } },
    ),
    ...CONTROLS.map((arm) =>
      ask(fair, `${arm}_retention`, `the share kept by ${CONTROL_WORDS[arm]}`, {
        figure: retention(rows, arm),
        threshold: { at_most: CONTROL_RETENTION },
      }),
    ),
  ];

  const enough = "Is the signature enough?";
  const only = (a: ArmName, b: ArmName) =>
    wins(
      rows.filter(({ solvedBy }) => !solvedBy.includes(b)),
      a,
    );
  const kept = interval(
    bootstrap(rows, (sample) => retention(sample, PRIMARY), RESAMPLING),
    90,
  );
  const lowEnd = ask(
    enough,
    "signature_retention_low",
    "the lower end of the 90% interval of the share that the signature arm keeps",
    { figure: kept?.low ?? null, threshold: { at_least: RETENTION } },
  );
  const beaten = CONTROLS.map((arm) =>
    ask(enough, `beats_${arm}`, `the p-value of its lead over ${CONTROL_WORDS[arm]}`, {
      figure: signTest(only(PRIMARY, arm), only(arm, PRIMARY), "greater"),
      threshold: { at_most: ALPHA },
    }),
  );
  const solved = Object.fromEntries(
    [...Object.keys(ARMS), "baseline"].map((arm) => [arm, wins(rows, arm as Answerer)]),
  );
  return {
    lane,
    tasks: rows.length,
    solved,
    kept,
    arena,
    checks,
    support: [lowEnd, ...beaten],
    beaten,
  };
}

/** The verdict on one set of tasks. The raw arm must solve at least `floor` of them on each lane. */
function judgeSet(scored: readonly Scored[], floor: number) {
  const lanes = LANES.map((lane) =>
    judgeLane(
      lane,
      scored.filter((row) => row.lane === lane),
      floor,
    ),
  );
  const isOpen = passes(lanes.map(({ arena }) => arena));
  const rules = {
    full_grid_floor: !isOpen,
    not_discriminating: !passes(lanes.flatMap(({ checks }) => checks)),
    support: passes(lanes.flatMap(({ support }) => support)),
    bounded_failure: lanes.some(({ kept }) => kept && kept.high < RETENTION),
    inconclusive: true,
  };
  const [verdict] = Object.entries(rules).find(([, applies]) => applies) ?? [];
  return { branch: `branch_e_${verdict}`, lanes, isOpen };
}

/** Checks of the study itself: its lifts, and the planted suites that this run includes. */
function soundness(scored: readonly Scored[]): Gate[] {
  const group = "Is the study itself sound?";
  const unfaithful = scored
    .flatMap(({ predictions }) => Object.values(predictions))
    .filter(({ faithful }) => !faithful);
  const suites = Object.entries(SUITES)
    .map(([suite, { verdict }]) => ({ verdict, rows: scored.filter(({ set }) => set === suite) }))
    .filter(({ rows }) => rows.length);
  const missed = suites.filter(
    ({ verdict, rows }) => judgeSet(rows, SUITE_SIZE).branch !== verdict,
  );
  return [
    gate({
      name: "unfaithful_lifts",
      group,
      subject: "The number of rebuilt tasks that an arm could tell from the true ones",
      figure: unfaithful.length,
      threshold: { at_most: 0 },
    }),
    gate({
      name: "planted_misses",
      group,
      subject: "The number of planted suites that miss their known verdicts",
      figure: suites.length ? missed.length : null,
      threshold: { at_most: 0 },
      unless: !suites.length && "only a registered run includes them",
    }),
  ];
}

/** The protocols' own gate: on each lane, one of their six tasks has a question that raw solves. */
function sixTaskGates(scored: readonly Scored[]): Gate[] {
  return LANES.map((lane) => {
    const rows = scored.filter((row) => row.set === "six" && row.lane === lane);
    const tasks = new Set(
      rows.filter(({ solvedBy }) => solvedBy.includes(RAW)).map(({ task }) => task),
    );
    return gate({
      name: `six_task_gate_${lane}`,
      group: "Would the earlier protocols' arena open? This decides nothing here.",
      subject: `${LANE_WORDS[lane]}, the number of their six tasks that the solver gets a question of`,
      figure: rows.length ? tasks.size : null,
      threshold: { at_least: 1 },
      unless: !rows.length && "only a registered run includes them",
    });
  });
}

/** The verdict, with the gates, receipt and tables that follow from the scores. */
export function judge(scored: readonly Scored[], floor: number) {
  const main = scored.filter(({ set }) => set === "main");
  const { lanes, isOpen, branch: found } = judgeSet(main, floor);
  const [sound, six] = [soundness(scored), sixTaskGates(scored)];
  const branch = jointStatus(sound) === "fail" ? "branch_e_invalid" : found;
  // After a floor, or if the study is unsound, the arms may not be compared.
  const isCompared = isOpen && branch === found;
  const losses = isCompared ? lossesOf(main) : [];
  const gates = [
    ...sound,
    ...lanes.map(({ arena }) => arena),
    ...(isCompared
      ? [...lanes.flatMap(({ checks }) => checks), ...lanes.flatMap(({ support }) => support)]
      : []),
    ...six,
  ];
  const receipt = {
    branch,
    lanes: Object.fromEntries(
      lanes.map(({ lane, tasks, solved, kept, beaten }) => [
        lane,
        isCompared
          ? { tasks, solved, retention: kept, controls_beaten: passes(beaten) }
          : { tasks, solved: { [RAW]: solved[RAW] } },
      ]),
    ),
    six_task_gate: jointStatus(six),
  };
  const files = {
    "scores.csv": toCsv(
      ["set", "task", "lane", "solved_by"],
      scored.map(({ set, task, lane, solvedBy }) => ({
        set,
        task,
        lane,
        solved_by: solvedBy.join(" "),
      })),
    ),
    "losses.csv": toCsv(
      ["task", "lane", "cause", "won_back_by", "lost_by"],
      losses.map(({ task, lane, cause, wonBackBy, lostBy }) => ({
        task,
        lane,
        cause,
        won_back_by: wonBackBy.join(" "),
        lost_by: lostBy.join(" "),
      })),
    ),
  };
  return { branch, lanes, isCompared, losses, gates, receipt, files };
}

/** What `judge` found. */
export type Judgement = ReturnType<typeof judge>;
