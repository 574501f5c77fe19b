/** From scores to the verdict, by the table in specs/branch-e.md. */
import {
  bootstrap,
  type Cell,
  fraction,
  type Gate,
  gate,
  jointStatus,
  percentileInterval,
  signTest,
  toCsv,
  total,
} from "../run/mod.ts";
import type { ArmName } from "./arms.ts";
import { SUITE_SIZE, SUITES } from "./planted.ts";
import { type Answerer, armsOn, LANES, type Label } from "./questions.ts";
import { blameRows, CONTROLS, type Loss, lossesOf, PRIMARY, RAW, type Scored } from "./score.ts";

export const RECEIPT_FILE = "branch_e_receipt.json";
export const ARM_FILE = "arms.csv";
export const BLAME_FILE = "blame.csv";

export const RETENTION = 0.9;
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

/** An arm's retention, with the 90% percentile interval that the study registered. */
function keptBy(rows: readonly Scored[], arm: ArmName) {
  const marks = rows.map((row) => ({ own: wins([row], arm), raw: wins([row], RAW) }));
  const share = (sample: typeof marks) =>
    fraction(total(sample.map(({ own }) => own)), total(sample.map(({ raw }) => raw)));
  return percentileInterval(bootstrap(marks, share, RESAMPLING), 90);
}

/** How many questions `a` solves and `b` does not. */
const only = (rows: readonly Scored[], a: ArmName, b: ArmName): number =>
  rows.filter(({ solvedBy }) => solvedBy.includes(a) && !solvedBy.includes(b)).length;
const passes = (gates: readonly Gate[]): boolean => gates.every(({ status }) => status === "pass");

function judgeLane(lane: Label["lane"], scored: readonly Scored[], floor: number) {
  const rows = scored.filter((row) => row.lane === lane);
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
  const kept = keptBy(rows, PRIMARY);
  const lowEnd = ask(
    enough,
    "signature_retention_low",
    "the lower end of the 90% interval of the share that the signature arm keeps",
    { figure: kept?.low ?? null, threshold: { at_least: RETENTION } },
  );
  const beaten = CONTROLS.map((arm) =>
    ask(enough, `beats_${arm}`, `the p-value of its lead over ${CONTROL_WORDS[arm]}`, {
      figure: signTest(only(rows, PRIMARY, arm), only(rows, arm, PRIMARY), "greater"),
      threshold: { at_most: ALPHA },
    }),
  );
  const solved = Object.fromEntries(
    [...armsOn(lane), "baseline"].map((arm) => [arm, wins(rows, arm as Answerer)]),
  );
  const support = [lowEnd, ...beaten];
  return { lane, tasks: rows.length, solved, kept, arena, checks, support, beaten };
}

/** The verdict on one set of tasks. The raw arm must solve at least `floor` of them on each lane. */
function judgeSet(scored: readonly Scored[], floor: number) {
  const lanes = LANES.map((lane) => judgeLane(lane, scored, floor));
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

/** The verdict that each planted suite of this run reached, and the one that it must. */
function plantedVerdicts(scored: readonly Scored[]) {
  return Object.entries(SUITES).flatMap(([suite, { verdict: expected }]) => {
    const rows = scored.filter(({ set }) => set === suite);
    return rows.length ? [{ suite, expected, found: judgeSet(rows, SUITE_SIZE).branch }] : [];
  });
}

/** Checks of the study itself: its reconstructions, and its planted suites. */
function soundness(scored: readonly Scored[], suites: ReturnType<typeof plantedVerdicts>): Gate[] {
  const group = "Is the study itself sound?";
  const unfaithful = scored
    .flatMap(({ predictions }) => Object.values(predictions))
    .filter(({ faithful }) => !faithful);
  const missed = suites.filter(({ expected, found }) => found !== expected);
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

/** Each arm on one lane, beside the raw arm. Its work is given as a share of the raw arm's. */
function armRows(lane: Label["lane"], scored: readonly Scored[]) {
  const rows = scored.filter((row) => row.lane === lane);
  const work = (arm: ArmName) => total(rows.map(({ predictions }) => predictions[arm]?.spent ?? 0));
  return armsOn(lane).map((arm) => {
    const kept = keptBy(rows, arm);
    return {
      lane,
      arm,
      solved: wins(rows, arm),
      lost: only(rows, RAW, arm),
      gained: only(rows, arm, RAW),
      retention: retention(rows, arm),
      retention_low: kept?.low ?? null,
      retention_high: kept?.high ?? null,
      work_spent: fraction(work(arm), work(RAW)),
    };
  });
}

/** How many losses have each cause, and each thing to blame. */
function blame(losses: readonly Loss[]) {
  const { all, erased, restored } = blameRows(losses);
  const counts = (rows: typeof erased) =>
    Object.fromEntries(rows.map((row) => [row.feature, row.losses]));
  return {
    total: all.losses,
    fibre_ambiguity: all.fibre_ambiguity,
    lift_or_search_failure: all.lift_or_search_failure,
    lost_by_erasing_only: counts(erased),
    won_back_by_restoring_only: counts(restored),
  };
}

/** The verdict, with the gates, receipt and tables that follow from the scores. */
export function judge(scored: readonly Scored[], floor: number) {
  const main = scored.filter(({ set }) => set === "main");
  const { lanes, isOpen, branch: found } = judgeSet(main, floor);
  const planted = plantedVerdicts(scored);
  const [sound, six] = [soundness(scored, planted), sixTaskGates(scored)];
  const branch = jointStatus(sound) === "fail" ? "branch_e_invalid" : found;
  // After a floor, or if the study is unsound, the arms may not be compared.
  const isCompared = isOpen && branch === found;
  const losses = isCompared ? lossesOf(main) : [];
  const arms = isCompared ? LANES.flatMap((lane) => armRows(lane, main)) : [];
  const comparisons = [
    ...lanes.map(({ checks }) => checks),
    ...lanes.map(({ support }) => support),
  ];
  const gates = [sound, lanes.map(({ arena }) => arena), isCompared ? comparisons : [], six].flat(
    2,
  );
  const fieldsOf = ({ lane, tasks, solved, kept, beaten }: (typeof lanes)[number]) => {
    if (!isCompared) return { tasks, solved: { [RAW]: solved[RAW] } };
    const own = blame(losses.filter((loss) => loss.lane === lane));
    return { tasks, solved, retention: kept, controls_beaten: passes(beaten), losses: own };
  };
  const receipt = {
    branch,
    lanes: Object.fromEntries(lanes.map((one) => [one.lane, fieldsOf(one)])),
    arms,
    planted_suites: planted,
    six_task_gate: jointStatus(six),
  };
  const csv = (rows: Record<string, Cell>[]) => toCsv(Object.keys(rows[0]), rows);
  const files: Record<string, string> = {
    "scores.csv": toCsv(
      ["id", "set", "task", "lane", "solved_by"],
      scored.map((row) => ({ ...row, solved_by: row.solvedBy.join(" ") })),
    ),
    "losses.csv": toCsv(
      ["task", "lane", "cause", "won_back_by", "lost_by"],
      losses.map(({ wonBackBy, lostBy, ...row }) => ({
        ...row,
        won_back_by: wonBackBy.join(" "),
        lost_by: lostBy.join(" "),
      })),
    ),
    ...(isCompared && {
      [ARM_FILE]: csv(arms),
      [BLAME_FILE]: csv(Object.values(blameRows(losses)).flat()),
    }),
  };
  return { branch, lanes, isCompared, arms, losses, gates, receipt, files };
}

/** What `judge` found. */
export type Judgement = ReturnType<typeof judge>;
