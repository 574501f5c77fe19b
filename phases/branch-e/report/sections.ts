/** The report's plots and tables: what share of its score each arm kept, and what was to blame. */
import {
  barChart,
  type Content,
  counted,
  formatFigure,
  paragraph,
  section,
  sideBySide,
  subheading,
  table,
} from "../../run/mod.ts";
import type { Arms } from "../arm.ts";
import { BASELINE, DIAGNOSTIC, RAW } from "../arms.ts";
import { ARM_FILE, BLAME_FILE, type Judgement, LADDER_FILE, RECEIPT_FILE } from "../judge.ts";
import { blameRows } from "../losses.ts";
import type { Lane } from "../questions.ts";
import { LEVEL } from "../retention.ts";
import { ASKS, seenBy, testsFirst } from "./words.ts";

const rowsOn = ({ receipt }: Judgement, lane: Lane) =>
  receipt.arms.filter((row) => row.lane === lane);

/** The share that each arm kept on one lane. The arms on trial stand out. */
export function keptPlot(judgement: Judgement, arms: Arms, lane: Lane): Content {
  const { bar, on_trial } = judgement.settings;
  return barChart({
    title: "Share of its score kept, if the solver sees…",
    bars: rowsOn(judgement, lane)
      .filter(({ arm }) => arm !== RAW)
      .map(({ arm, retention, retention_low, retention_high }) => ({
        label: `${seenBy(arms, arm)}${on_trial.includes(arm) ? " (on trial)" : ""}`,
        value: retention,
        low: retention_low ?? undefined,
        high: retention_high ?? undefined,
        muted: !on_trial.includes(arm),
      })),
    places: 2,
    xMarks: [{ at: bar, label: `${bar} is enough` }],
    caption: `Asked about ${ASKS[lane]}, with ${LEVEL}% intervals. With the whole grids the share is 1.`,
    source: ARM_FILE,
  });
}

export function floorPlot({ arenas, receipt, settings: { floor } }: Judgement): Content {
  return barChart({
    title: "Puzzles solved from the whole grids, asked about…",
    bars: testsFirst(arenas).map(({ lane }) => ({
      label: ASKS[lane],
      value: receipt.lanes[lane].solved[RAW],
    })),
    xMarks: [{ at: floor, label: `${floor} needed` }],
    source: [RECEIPT_FILE, "scores.csv"],
  });
}

const OWN_TESTS: Record<string, string> = {
  support: "enough",
  bounded_failure: "not enough",
  inconclusive: "undecided",
};

export function ladderSection({ receipt: { ladder } }: Judgement, arms: Arms): Content {
  if (!ladder?.rungs.length) return null;
  return section(
    "The smallest repair",
    paragraph(
      "A signature forgets orientation, position and colour names anew for each grid. Each rung of this ",
      "ladder gives some of that back, counted in bits a puzzle. The rungs take the signature's own test ",
      "in this order, and one passes only if it and all those above it are enough.",
    ),
    table(
      ["The solver sees", "Bits given back", "Bits still forgotten", "Its own test", "Passes"],
      ladder.rungs.map((row) => [
        seenBy(arms, row.rung),
        formatFigure(row.bits_given_back, 1),
        formatFigure(row.bits_forgotten, 1),
        OWN_TESTS[row.own_test],
        row.passes ? "yes" : "no",
      ]),
      [LADDER_FILE, RECEIPT_FILE],
    ),
  );
}

export function blameSection({ probed }: Judgement): Content {
  if (probed.length === 0) return null;
  const { all, erased, restored } = blameRows(probed);
  const plot = (title: string, rows: typeof erased) =>
    barChart({
      title,
      bars: rows.map(({ feature, losses }) => ({
        label: feature === "none" ? "none of these" : feature,
        value: losses,
        muted: feature === "none",
      })),
      xMarks: [{ at: all.losses, label: `all ${all.losses}` }],
    });
  const row = (name: string, found: typeof all) => [
    name,
    found.fibre_ambiguity,
    found.lift_or_search_failure,
  ];
  const byErasure = erased
    .filter(({ feature }) => feature !== "none")
    .map((one) => row(`By erasing only ${one.feature}`, one));
  return section(
    "What the signature lost, and what was to blame",
    paragraph(
      "A loss is a question that the solver got right from the whole grids, and wrong from signatures. ",
      "That view erases three things: which way a grid's figure faces, where it lies, and which of ",
      "several equally common colours is which. So each loss was asked again with only one of them ",
      "erased, and with only one given back. A loss can count in several bars.",
    ),
    sideBySide(
      plot("Still lost if we erase only…", erased),
      plot("Won back if we give back only…", restored),
    ),
    paragraph(
      "A loss is ambiguous if a wrong program fits the same signatures and is no longer than the one ",
      "from the whole grids, so that the signatures give no reason to prefer the right one. Otherwise a better guess or ",
      "a longer search might have avoided it.",
    ),
    table(
      ["Losses", "Ambiguous", "Guess or search"],
      [row("All", all), ...byErasure],
      [BLAME_FILE, "losses.csv"],
    ),
  );
}

/** `pictured` is the lane whose plot stands at the top of the page. */
export function armSection(judgement: Judgement, arms: Arms, pictured: Lane): Content {
  const { arenas, receipt } = judgement;
  const two = (figure: number | null) => formatFigure(figure, 2);
  const tables = testsFirst(arenas).map(({ lane, rows }) => [
    subheading(`Asked about ${ASKS[lane]}`),
    paragraph(
      `Of ${counted(rows.length, "puzzle")}, the baseline solved ${receipt.lanes[lane].solved[BASELINE]}.`,
    ),
    lane !== pictured && keptPlot(judgement, arms, lane),
    table(
      [
        "The solver sees",
        "Arm",
        "Asked",
        "Solved",
        "Lost",
        "Gained",
        `Share kept (${LEVEL}% interval)`,
      ],
      rowsOn(judgement, lane).map((row) => [
        seenBy(arms, row.arm),
        row.arm,
        row.asked,
        row.solved,
        row.lost,
        row.gained,
        `${two(row.retention)} (${two(row.retention_low)} to ${two(row.retention_high)})`,
      ]),
      [ARM_FILE, RECEIPT_FILE],
    ),
  ]);
  return section(
    "Every arm's score",
    paragraph(
      "Each arm is set against the whole grids on the puzzles that it was asked. A question counts for no ",
      "arm if the baseline, a simple change of the query such as a flip, already answers it.",
      receipt.arms.some(({ arm }) => arm === DIAGNOSTIC) &&
        " The arm that sees signatures alone is scored on its answer's signature, and not on its grid, so it supports nothing.",
    ),
    tables,
  );
}

export function plantedSection({ receipt: { planted_suites } }: Judgement): Content {
  const both = (...verdicts: (string | undefined)[]) => verdicts.filter(Boolean).join(", ");
  const rows = planted_suites.map((row) => [
    row.suite,
    both(row.expected, row.ladder_expected),
    both(row.found, row.ladder_found),
  ]);
  return section(
    "The planted suites",
    rows.length > 0 &&
      table(["Suite", "Known verdicts", "Verdicts in this run"], rows, RECEIPT_FILE),
  );
}
