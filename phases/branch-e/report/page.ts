/** Branch E's report: what share of its score the solver kept, what it lost, and what was to blame. */
import {
  barChart,
  type Content,
  counted,
  formatFigure,
  html,
  type Page,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
  terms,
} from "../../run/mod.ts";
import type { ArmName } from "../arms.ts";
import { type Judgement, RETENTION } from "../judge.ts";
import { PRIMARY, RAW } from "../score.ts";
import { type Evidence, keptExample, lostExamples } from "./examples.ts";
import { lanesOf, openingOf, wordingOf } from "./opening.ts";
import { ARM_FILE, BLAME_FILE, blameRows, reportTables } from "./tables.ts";
import { ASKS, SEES } from "./words.ts";

export const RECEIPT_FILE = "branch_e_receipt.json";

const TERMS = terms({
  Task: "A puzzle. It gives two questions: one about its test inputs, and one about an example that is left out. The input that is asked about, the query, is always seen whole.",
  Arm: "The solver, given one view of the examples. The raw arm sees the whole grids. The signature arm sees signatures, sizes and colour counts.",
  "Share kept":
    "The number of questions that an arm solves, over the number that the raw arm solves. The files call it retention.",
  Lift: "An arm's guess at the grids behind what it sees. The gates call it the rebuilt task.",
  "Planted suite":
    "Generated puzzles whose verdict is known beforehand. They check the study itself.",
  "Arena and floor":
    "The arena is open if the raw arm solves enough to compare with. If it does not, the study is at its floor.",
});

const rowsOn = ({ arms }: Judgement, lane: string) =>
  (Object.keys(SEES) as ArmName[]).flatMap((name) =>
    arms.filter((row) => row.lane === lane && row.arm === name),
  );

/** The share that each arm kept, on the lane where a control failed or the signature did worse. */
function keptPlot(judgement: Judgement): Content {
  const lanes = lanesOf(judgement).sort((a, b) => (a.kept?.high ?? 0) - (b.kept?.high ?? 0));
  const failedOn = ({ checks }: (typeof lanes)[number]) =>
    checks.find(({ status }) => status === "fail");
  const shown = lanes.find(failedOn) ?? lanes[0];
  const [{ lane }, failed] = [shown, failedOn(shown)];
  const most = failed?.threshold.at_most;
  return barChart({
    title: "Share of its score kept, if the solver sees…",
    bars: rowsOn(judgement, lane)
      .filter(({ arm }) => arm !== RAW && arm !== "signature_only_search")
      .map(({ arm, retention, retention_low, retention_high }) => ({
        label: arm === PRIMARY ? `${SEES[arm]} (on trial)` : SEES[arm],
        value: retention,
        low: retention_low ?? undefined,
        high: retention_high ?? undefined,
        muted: failed ? !failed.name.startsWith(arm.replace(/_search$/, "")) : arm !== PRIMARY,
      })),
    places: 2,
    xMarks: [
      most === undefined
        ? { at: RETENTION, label: `${RETENTION} is enough` }
        : { at: most, label: `a control's limit is ${most}` },
    ],
    caption: `Asked about ${ASKS[lane]}, with 90% intervals. With the whole grids the share is 1.`,
    source: ARM_FILE,
  });
}

function floorPlot(judgement: Judgement): Content {
  const lanes = lanesOf(judgement);
  const floor = lanes[0].arena.threshold.at_least ?? 0;
  return barChart({
    title: "Puzzles solved from the whole grids, asked about…",
    bars: lanes.map(({ lane, solved }) => ({ label: ASKS[lane], value: solved[RAW] })),
    xMarks: [{ at: floor, label: `${floor} needed` }],
    source: [RECEIPT_FILE, "scores.csv"],
  });
}

function blameSection({ losses }: Judgement): Content {
  const { all, erased, restored } = blameRows(losses);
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
  const named = (words: string, rows: typeof erased) =>
    rows
      .filter(({ feature }) => feature !== "none")
      .map((row) => ({ ...row, name: `${words} ${row.feature}` }));
  return section(
    "What was lost, and what was to blame",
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
      [{ ...all, name: "All" }, ...named("By erasing only", erased)].map((row) => [
        row.name,
        row.fibre_ambiguity,
        row.lift_or_search_failure,
      ]),
      [BLAME_FILE, "losses.csv"],
    ),
  );
}

function armSection(judgement: Judgement): Content {
  const two = (figure: number | null) => formatFigure(figure, 2);
  const tables = lanesOf(judgement).map(({ lane, tasks, solved }) => [
    html`<h3>Asked about ${ASKS[lane]}</h3>`,
    paragraph(`Of ${counted(tasks, "puzzle")}, the baseline solved ${solved.baseline}.`),
    table(
      ["The solver sees", "Arm", "Solved", "Lost", "Gained", "Share kept (90% interval)"],
      rowsOn(judgement, lane).map((row) => [
        SEES[row.arm],
        row.arm,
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
      "Lost and gained are counted against the whole grids. A question counts for no arm if the baseline, ",
      "a simple change of the query such as a flip, already answers it. The arm that sees signatures alone ",
      "is scored on its answer's signature, and not on its grid, so it supports nothing.",
    ),
    tables,
  );
}

function plantedSection({ receipt: { planted_suites } }: Judgement): Content {
  const rows = planted_suites.map(({ suite, expected, found }) => [suite, expected, found]);
  return section(
    "The planted suites",
    rows.length > 0 && table(["Suite", "Known verdict", "Verdict in this run"], rows, RECEIPT_FILE),
  );
}

/** What the terminal opens with, and `report.html` with its tables. */
export function reportOf(
  judgement: Judgement,
  evidence: Evidence,
  standing: Standing,
  again: Pick<Page, "rerun" | "rerunNote">,
) {
  const { branch, isCompared, losses } = judgement;
  const opening = openingOf(judgement, standing);
  const page = reportPage({
    title: "Branch E",
    ...opening,
    standing,
    picture: isCompared
      ? keptPlot(judgement)
      : branch !== "branch_e_invalid" && floorPlot(judgement),
    verdict: branch,
    wording: wordingOf(judgement, standing),
    terms: TERMS,
    source: isCompared ? [ARM_FILE, RECEIPT_FILE] : RECEIPT_FILE,
    body: [
      losses.length > 0 && [blameSection(judgement), lostExamples(losses, evidence)],
      isCompared && [keptExample(evidence), armSection(judgement)],
      plantedSection(judgement),
      section(
        "What this does not show",
        paragraph(
          "It says nothing of ARC's evaluation sets or of Kaggle. It neither proves that the signature ",
          "is sufficient, nor disproves that for every solver.",
        ),
      ),
    ],
    ...again,
  });
  return { opening, files: { ...reportTables(judgement), "report.html": page } };
}
