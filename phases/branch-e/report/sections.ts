/** The report's plots and tables: what share of its score the solver kept, and what was to blame. */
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
import type { ArmName } from "../arms.ts";
import { ARM_FILE, BLAME_FILE, type Judgement, RECEIPT_FILE, RETENTION } from "../judge.ts";
import type { Label } from "../questions.ts";
import { blameRows, PRIMARY, RAW } from "../score.ts";

/** What each arm sees of the examples. */
const SEES: Record<ArmName, string> = {
  raw_grid_search: "the whole grids",
  shared_gauge_search: "whole grids, all turned and recoloured",
  signature_outputs_search: "whole inputs, and signatures of outputs",
  signature_palette_search: "signatures, sizes, colour counts",
  signature_only_search: "signatures alone (scored more leniently)",
  metadata_only_search: "sizes and colour counts alone",
  shuffled_signature_search: "signatures of shuffled grids",
};

/** What each lane asks about. */
export const ASKS: Record<Label["lane"], string> = {
  pttest: "the puzzles' test inputs",
  test_lodo: "an example that was left out",
};

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const listed = (words: readonly string[]): string =>
  words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words.at(-1)}` : words.join("");

/** The puzzles' own test inputs come first. */
export const lanesOf = ({ lanes }: Judgement) =>
  lanes.toSorted((a, b) => Number(b.lane === "pttest") - Number(a.lane === "pttest"));

const rowsOn = ({ arms }: Judgement, lane: string) =>
  (Object.keys(SEES) as ArmName[]).flatMap((name) =>
    arms.filter((row) => row.lane === lane && row.arm === name),
  );

/** The share that each arm kept, on the lane where a control failed or the signature did worse. */
export function keptPlot(judgement: Judgement): Content {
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

export function floorPlot(judgement: Judgement): Content {
  const lanes = lanesOf(judgement);
  const floor = lanes[0].arena.threshold.at_least ?? 0;
  return barChart({
    title: "Puzzles solved from the whole grids, asked about…",
    bars: lanes.map(({ lane, solved }) => ({ label: ASKS[lane], value: solved[RAW] })),
    xMarks: [{ at: floor, label: `${floor} needed` }],
    source: [RECEIPT_FILE, "scores.csv"],
  });
}

export function blameSection({ losses }: Judgement): Content {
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
  const row = (name: string, found: typeof all) => [
    name,
    found.fibre_ambiguity,
    found.lift_or_search_failure,
  ];
  const byErasure = erased
    .filter(({ feature }) => feature !== "none")
    .map((one) => row(`By erasing only ${one.feature}`, one));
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
      [row("All", all), ...byErasure],
      [BLAME_FILE, "losses.csv"],
    ),
  );
}

export function armSection(judgement: Judgement): Content {
  const two = (figure: number | null) => formatFigure(figure, 2);
  const tables = lanesOf(judgement).map(({ lane, tasks, solved }) => [
    subheading(`Asked about ${ASKS[lane]}`),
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

export function plantedSection({ receipt: { planted_suites } }: Judgement): Content {
  const rows = planted_suites.map(({ suite, expected, found }) => [suite, expected, found]);
  return section(
    "The planted suites",
    rows.length > 0 && table(["Suite", "Known verdict", "Verdict in this run"], rows, RECEIPT_FILE),
  );
}
