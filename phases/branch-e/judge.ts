/** From all of a run's scores to its verdicts, receipt and tables. */
import { type Cell, fraction, type Gate, gate, jointStatus, toCsv, total } from "../run/mod.ts";
import { BASELINE, PRIMARY, RAW } from "./arms.ts";
import { ladderOf } from "./ladder.ts";
import { blameRows, type Loss, lossesOf } from "./losses.ts";
import { SUITE_SIZE, SUITES } from "./planted.ts";
import { LANES, type Lane } from "./questions.ts";
import { keptBy, LEVEL, retention } from "./retention.ts";
import { armsIn, askedOf, only, type Scored, wins } from "./score.ts";
import type { Settings } from "./settings.ts";
import { laneGate, passes, verdictOf } from "./verdict.ts";

export const RECEIPT_FILE = "branch_e_receipt.json";
export const ARM_FILE = "arms.csv";
export const BLAME_FILE = "blame.csv";
export const LADDER_FILE = "ladder.csv";

const ONLY_REGISTERED = "only a registered run includes them";

/** The verdicts that each planted suite of this run reached, and those that it must. */
function plantedVerdicts(scored: readonly Scored[], settings: Settings) {
  const rules = { ...settings, floor: SUITE_SIZE, bar: settings.planted_bar };
  return Object.entries(SUITES).flatMap(([suite, known]) => {
    const rows = scored.filter(({ set }) => set === suite);
    if (rows.length === 0) return [];
    const found = verdictOf(rows, rules).branch;
    const ladder = rules.ladder.length > 0 && {
      ladder_expected: known.ladder,
      ladder_found: ladderOf(rows, rules, found).verdict,
    };
    return [{ suite, expected: known.verdict, found, ...ladder }];
  });
}

/** Checks of the study itself: its reconstructions, and its planted suites. */
function soundness(scored: readonly Scored[], suites: ReturnType<typeof plantedVerdicts>): Gate[] {
  const group = "Is the study itself sound?";
  const unfaithful = scored
    .flatMap(({ predictions }) => [...predictions.values()])
    .filter(({ faithful }) => !faithful);
  const missed = suites.filter(
    (one) => one.found !== one.expected || one.ladder_found !== one.ladder_expected,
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
      unless: !suites.length && ONLY_REGISTERED,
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
    return laneGate(lane, {
      name: "six_task_gate",
      group: "Would the earlier protocols' arena open? This decides nothing here.",
      subject: "the number of their six tasks that the solver gets a question of",
      figure: rows.length ? tasks.size : null,
      threshold: { at_least: 1 },
      unless: !rows.length && ONLY_REGISTERED,
    });
  });
}

/** An arm beside the raw arm, on the questions that it was asked. Its work is a share of the raw arm's. */
function armRow(lane: Lane, all: readonly Scored[], arm: string) {
  const rows = askedOf(all, arm);
  const work = (name: string) => total(rows.map((row) => row.predictions.get(name)?.spent ?? 0));
  const kept = keptBy(rows, arm);
  return {
    lane,
    arm,
    asked: rows.length,
    solved: wins(rows, arm),
    lost: only(rows, RAW, arm),
    gained: only(rows, arm, RAW),
    retention: retention(rows, arm),
    retention_low: kept?.low ?? null,
    retention_high: kept?.high ?? null,
    work_spent: fraction(work(arm), work(RAW)),
  };
}

/** How many losses have each cause and, if they were probed, each thing to blame. */
function blame(losses: readonly Loss[], isProbed: boolean) {
  const { all, erased, restored } = blameRows(losses);
  const counts = (rows: typeof erased) =>
    Object.fromEntries(rows.map((row) => [row.feature, row.losses]));
  return {
    total: all.losses,
    fibre_ambiguity: all.fibre_ambiguity,
    lift_or_search_failure: all.lift_or_search_failure,
    ...(isProbed && {
      lost_by_erasing_only: counts(erased),
      won_back_by_restoring_only: counts(restored),
    }),
  };
}

/** The tables that every result has. */
function scoreTables(scored: readonly Scored[], losses: readonly Loss[]): Record<string, string> {
  return {
    "scores.csv": toCsv(
      ["id", "set", "task", "lane", "solved_by"],
      scored.map((row) => ({ ...row, solved_by: row.solvedBy.join(" ") })),
    ),
    "losses.csv": toCsv(
      ["arm", "task", "lane", "cause", "won_back_by", "lost_by"],
      losses.map(({ probes, ...row }) => ({
        ...row,
        won_back_by: probes?.wonBackBy.join(" ") ?? null,
        lost_by: probes?.lostBy.join(" ") ?? null,
      })),
    ),
  };
}

/** A table, if it has any row. */
const tableOf = (file: string, rows: readonly Record<string, Cell>[]): Record<string, string> =>
  rows.length > 0 ? { [file]: toCsv(Object.keys(rows[0]), rows) } : {};

/** Only the search, with the signature on trial, is asked its losses again. */
export const isProbing = ({ method, on_trial }: Settings): boolean =>
  method === "search" && on_trial.includes(PRIMARY);

/** The verdict, with the gates, receipt and tables that follow from the scores. */
export function judge(scored: readonly Scored[], settings: Settings) {
  const main = scored.filter(({ set }) => set === "main");
  const { arenas, trials, isOpen, isFair, branch: found } = verdictOf(main, settings);
  const planted = plantedVerdicts(scored, settings);
  const [sound, six] = [soundness(scored, planted), sixTaskGates(scored)];
  const isSound = jointStatus(sound) !== "fail";
  const branch = isSound ? found : "branch_e_invalid";
  const ladder = settings.ladder.length > 0 ? ladderOf(main, settings, branch) : undefined;

  // After a floor, or if the study is unsound, the arms may not be compared.
  const isCompared = isOpen && isSound;
  const compared = isCompared ? arenas : [];
  const arms = compared.flatMap(({ lane, rows }) =>
    armsIn(rows).map((arm) => armRow(lane, rows, arm)),
  );
  const tried = isCompared ? [...settings.on_trial, ...settings.ladder] : [];
  const losses = tried.flatMap((arm) => lossesOf(main, arm));
  const probed = losses.filter(({ probes }) => probes);
  const gates = [
    ...sound,
    ...arenas.map(({ enough }) => enough),
    ...compared.flatMap(({ checks }) => checks),
    ...(isCompared ? trials : []).flatMap(({ lanes }) => lanes.flatMap(({ support }) => support)),
    ...six,
  ];

  // A lane's retention and losses are those of the first arm on trial. `arms` has every arm's.
  const [first] = trials;
  const lanes = arenas.map(({ lane, rows }, i) => {
    const names = isCompared ? [...armsIn(rows), BASELINE] : [RAW];
    const own = losses.filter((loss) => loss.lane === lane && loss.arm === first.arm);
    const comparison = isCompared && {
      retention: first.lanes[i].kept,
      controls_beaten: first.lanes[i].beaten.length > 0 ? passes(first.lanes[i].beaten) : null,
      losses: blame(own, isProbing(settings)),
    };
    const solved = Object.fromEntries(names.map((name) => [name, wins(rows, name)]));
    return [lane, { tasks: rows.length, solved, ...comparison }] as const;
  });
  const verdicts = trials.map(({ arm, outcome }) => [
    arm,
    isFair && isSound ? `branch_e_${outcome}` : branch,
  ]);
  const receipt = {
    branch,
    verdicts: Object.fromEntries(verdicts) as Record<string, string>,
    interval_level: LEVEL / 100,
    lanes: Object.fromEntries(lanes),
    arms,
    ...(ladder && { ladder }),
    planted_suites: planted,
    six_task_gate: jointStatus(six),
  };
  const blamed = isCompared && isProbing(settings) ? Object.values(blameRows(probed)).flat() : [];
  const files = {
    ...scoreTables(scored, losses),
    ...tableOf(ARM_FILE, arms),
    ...tableOf(BLAME_FILE, blamed),
    ...tableOf(LADDER_FILE, ladder?.rungs ?? []),
  };
  return { settings, isCompared, arenas, trials, losses, probed, gates, receipt, files };
}

/** What `judge` found. */
export type Judgement = ReturnType<typeof judge>;
