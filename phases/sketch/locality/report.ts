/** The ranking, for the terminal and as `report.html`. */
import {
  barChart,
  type Content,
  formatFigure,
  type Gate,
  gateTable,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { drawLink, type SketchedContext, STYLE } from "../output/drawings.ts";
import { aligned, wrapped } from "../output/terminal.ts";
import { type Ranked, verdictOf } from "./findings.ts";
import type { ScoredLink } from "./lift.ts";
import { NEIGHBORS } from "./nearest.ts";
import type { VectorMetric } from "./representations.ts";

/** What both the terminal and the page show. */
interface Shown {
  readonly oracle: Oracle;
  readonly metric: VectorMetric;
  readonly ranking: readonly Ranked[];
  readonly gates: readonly Gate[];
  readonly tasks: number;
}

/** The source study's mean similarities, on its 108 tasks and with the published oracle. */
const SOURCE = new Map([
  ["raw_grid", "0.456"],
  ["signature_palette", "0.420"],
  ["metadata_only", "0.414"],
  ["signature_only", "0.406"],
]);

const HEADER = [
  "Representation",
  "Lift (95% interval)",
  "Less metadata_only",
  "Similarity",
  "Source",
];

function rowsOf(ranking: readonly Ranked[]): string[][] {
  const signed = (x: number) => `${x < 0 ? "" : "+"}${formatFigure(x)}`;
  const show = ({ lift, low, high }: Ranked["over_metadata"]) =>
    `${signed(lift)} (${signed(low)}, ${signed(high)})`;
  return ranking.map((one) => [
    one.name,
    show(one),
    one.name === "metadata_only" ? "" : show(one.over_metadata),
    formatFigure(one.similarity),
    SOURCE.get(one.name) ?? "",
  ]);
}

/** Below this many tasks, noise's intervals hold 0 less often than they should. */
const ENOUGH_TASKS = 30;

function notes({ oracle, metric, tasks }: Shown): string[] {
  return [
    `Similarity is the share of rule labels (by the ${oracle.name} oracle) that a context has in common ` +
      `with its ${NEIGHBORS} nearest contexts of other tasks. Lift is that less chance. Source is the ` +
      "similarity in the source study's own test, on 108 tasks with the published oracle; its details " +
      "differ, so it is not a figure to match.",
    `Vectors are compared by ${metric} distance. A very small lift may mean nothing: even random ones recognise a grid that two tasks share.`,
    ...(tasks < ENOUGH_TASKS
      ? [`With only ${tasks} test tasks the intervals are rough: try --register expanded or all.`]
      : []),
  ];
}

export function terminalLines(shown: Shown): string[] {
  const { name, meaning } = verdictOf(shown.oracle, shown.ranking);
  return [
    ...aligned([HEADER, ...rowsOf(shown.ranking)]),
    "",
    ...notes(shown).map(wrapped),
    "",
    `Verdict: ${name}`,
    wrapped(meaning),
  ];
}

/** The links whose sketches agree most and least. Of equals, it takes the nearest. */
function extremes({ name, links }: Ranked, contexts: readonly SketchedContext[]): Content {
  const draw = (which: string, sign: number) => {
    const isBefore = (a: ScoredLink, b: ScoredLink) =>
      (sign * (b.similarity - a.similarity) || a.distance - b.distance) < 0;
    const link = links.reduce((a, b) => (isBefore(b, a) ? b : a));
    const heading = `${which}: similarity ${formatFigure(link.similarity, 2)}, at distance ${formatFigure(link.distance)}`;
    return drawLink(heading, link, contexts);
  };
  return section(`Neighbours under ${name}`, draw("Best", 1), draw("Worst", -1));
}

export function report(
  shown: Shown,
  contexts: readonly SketchedContext[],
  standing: Standing,
): string {
  const { oracle, ranking, gates, tasks } = shown;
  const verdict = verdictOf(oracle, ranking);
  const bars = ranking.map((one) => ({ ...one, label: one.name, value: one.lift }));
  return reportPage({
    title: "Which representation puts ARC tasks with like rules close together?",
    verdict: verdict.name,
    lead: `${ranking[0].name} has the greatest lift. ${verdict.meaning}`,
    standing,
    body: [
      STYLE,
      section(
        "The ranking",
        paragraph(
          "A context is some of an ARC task's examples and one query, whose answer is hidden. An oracle ",
          "that may see the answer labels the kind of rule that each context needs. A representation ",
          `sees no answer, and is good if the contexts that it finds nearest share those labels. These are ${contexts.length} contexts of ${tasks} tasks.`,
        ),
        sideBySide(barChart({ title: "Lift over chance, with 95% intervals", bars })),
        table(HEADER, rowsOf(ranking)),
        paragraph(
          "raw_grid compares grids cell by cell. metadata_only knows their sizes and colour counts. ",
          "signature_only knows their figures and 3×3 patterns, up to turns, reflections and changes ",
          "of colour. signature_palette joins those two, and random is noise.",
        ),
        notes(shown).map((note) => paragraph(note)),
        gateTable(gates),
      ),
      ranking.map((one) => extremes(one, contexts)),
      section(
        "What this does not show",
        paragraph(
          "Shared labels are not a solution to any task, and the labels miss much of what a rule is.",
        ),
      ),
    ],
  });
}
