/** The report of the ranking. */
import { arcRerun, IN_PLAIN_WORDS, nameOfRegister, type RegisterEntry } from "../../arc/mod.ts";
import {
  barChart,
  type Content,
  card,
  details,
  formatFigure,
  type Gate,
  heldIn,
  paragraph,
  type Report,
  type Standing,
  section,
  table,
  terms,
  yourCopy,
} from "../../run/mod.ts";
import { oracleChoice } from "../oracle/mod.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { drawContexts, endsOf, type SketchedContext, sketchTable } from "../output/drawings.ts";
import {
  besideMetadata,
  isUsers,
  LINK_FILE,
  named,
  RANKING_FILE,
  type Ranked,
  RECEIPT_FILE,
  SKETCH_FILE,
  SOURCE,
} from "./findings.ts";
import type { ScoredLink } from "./lift.ts";
import { NEIGHBORS } from "./nearest.ts";
import type { BUILT_IN, VectorMetric } from "./representations.ts";

/** What the report is made from. */
interface Shown {
  readonly oracle: Oracle;
  readonly metric: VectorMetric;
  readonly ranking: readonly Ranked[];
  readonly gates: readonly Gate[];
  readonly register: readonly RegisterEntry[];
  readonly tasks: number;
  readonly contexts: readonly SketchedContext[];
}

/** What each of our representations compares. */
const COMPARES: Record<(typeof BUILT_IN)[number], string> = {
  signature_palette: "signature, sizes and colours",
  signature_only: "signature alone",
  metadata_only: "sizes and colours alone",
  raw_grid: "the grids, cell by cell",
  random: "random numbers",
  signature_repaired: "the repaired signature's grids, cell by cell",
};

const compares = (one: Ranked) =>
  isUsers(one) ? "your vectors" : COMPARES[one.name as keyof typeof COMPARES];

const signed = (x: number) => `${x < 0 ? "" : "+"}${formatFigure(x)}`;
const withRange = ({ lift, low, high }: Ranked["over_metadata"]) =>
  `${signed(lift)} (${signed(low)}, ${signed(high)})`;

function rankingSection({ oracle, metric, ranking }: Shown): Content {
  const rows = ranking.map((one) => [
    one.name,
    withRange(one),
    one.name === "metadata_only" ? "" : withRange(one.over_metadata),
    formatFigure(one.similarity),
    SOURCE.get(one.name)?.toFixed(3) ?? "",
  ]);
  return section(
    "The ranking",
    table(
      ["Representation", "Lift (95% interval)", "Less metadata_only", "Similarity", "Source"],
      rows,
      RANKING_FILE,
    ),
    paragraph(
      `Similarity is the share of labels, by the ${oracle.name} oracle, that neighbours have in common. `,
      "Source is the same figure from the study whose protocol this extends, on 108 tasks with the ",
      "published oracle; its details differ, so it is not a figure to match. ",
      `Vectors are compared by ${metric} distance.`,
    ),
  );
}

const TERMS = terms({
  Representation:
    "A way of describing a grid, with a distance between two descriptions. It never sees a hidden answer.",
  Context:
    "A case: some examples of one puzzle, or task, and one more input, the query, whose answer is hidden.",
  Oracle:
    "The program that labels each context's rule, in 9 respects called facets. The labels are the context's sketch.",
  "signature_palette and metadata_only":
    "The signature with sizes and colour counts, and those without it. The verdict's name always compares these two.",
});

/** The links whose sketches agree most and least. Of equals, it takes the nearest. */
function extremes(one: Ranked, contexts: readonly SketchedContext[]): Content {
  const draw = (which: string, sign: number) => {
    const isBefore = (a: ScoredLink, b: ScoredLink) =>
      (sign * (b.similarity - a.similarity) || a.distance - b.distance) < 0;
    const link = one.links.reduce((a, b) => (isBefore(b, a) ? b : a));
    const ends = endsOf(link, contexts);
    return card(
      `${which} under ${one.name}: ${formatFigure(100 * link.similarity, 0)}% of labels shared`,
      paragraph(
        `Compared by ${compares(one)}, they are ${formatFigure(link.distance)} apart, `,
        "where two typical grids are 1 apart.",
      ),
      drawContexts(ends),
      heldIn(LINK_FILE),
      details("Their sketches", sketchTable(ends, SKETCH_FILE)),
    );
  };
  return [draw("Best neighbours", 1), draw("Worst neighbours", -1)];
}

/** Figures differ from one list of puzzles to another, so the report says which it used. */
function registerWords(register: readonly RegisterEntry[], { kind }: Standing): string {
  if (kind === "demo") return "the demo's register";
  const name = nameOfRegister(register);
  const words = name === "protocol" ? "the protocol's" : name ? "the expanded" : "a";
  return `${words} register of ${register.length}`;
}

export function report(shown: Shown, standing: Standing): Report {
  const { oracle, metric, ranking, register, tasks, contexts } = shown;
  const yours = ranking.filter(isUsers);
  // A user who brings representations asks about the best of them.
  const subject = yours.at(0) ?? named(ranking, "signature_palette");
  const { lift, low, high } = subject.over_metadata;
  const list = registerWords(register, standing);
  // The receipt's second heading leans on its first, but here it comes first.
  const gates = shown.gates.map((one) => ({
    ...one,
    group: one.group?.replace("And more", "Are neighbours' rules more similar"),
  }));
  const method =
    `${IN_PLAIN_WORDS.puzzle} ${IN_PLAIN_WORDS.signature}\n\nFrom the ${tasks} test puzzles in ${list} we made cases, ` +
    "each with one answer hidden, and a program labelled each case's rule. Under several ways of " +
    `describing grids, we found each case's ${NEIGHBORS} nearest neighbours in other puzzles that share no grid with it.` +
    " The lift is the share of labels that neighbours have in common, " +
    "less the share that chance gives.";
  const finding =
    `Sizes and colours alone have a lift of ${formatFigure(named(ranking, "metadata_only").lift)}. ` +
    `${yours.length > 0 ? "Yours has" : "With the signature added, it is"} ${formatFigure(subject.lift)}. ` +
    `The difference is ${signed(lift)}, ${besideMetadata(subject) === "like" ? "which may be chance: its 95% interval runs" : "with a 95% interval"} from ${signed(low)} to ${signed(high)}.`;
  const features = yours.map(({ name }) => yourCopy(`${name}.npy`));
  const options = { ...oracleChoice(oracle), metric: metric !== "cosine" && metric, features };
  return {
    title: `Locality by rank, on ${list}`,
    question:
      yours.length > 0
        ? `Does the representation “${subject.name}” tell more about an ARC puzzle's rule than grid sizes and colours do?`
        : "Does the signature add to what grid sizes and colours tell about an ARC puzzle's rule?",
    answer: {
      above: "Yes: the puzzles that it puts close together have more similar rules.",
      like: "Not measurably, on these puzzles.",
      below: "No: sizes and colours alone do better.",
    }[besideMetadata(subject)],
    lead: `${method}\n\n${finding}`,
    trust: [
      yours.length > 1 &&
        `“${subject.name}” is the best of your ${yours.length} representations, and its interval does not allow for that choice.`,
      "The labels miss much of what a rule is, and many of them are about sizes and colours.",
      oracle.name === "published" &&
        "We wrote the default labelling program to reproduce the labels of the study's authors, with those labels in view, so it is a replication and no independent test.",
    ],
    gates,
    deciding: gates.filter(({ name }) =>
      [subject.name, "signature_palette"].some((asked) => name === `${asked}.over_metadata`),
    ),
    picture: barChart({
      title: "How alike are neighbours' rules, beyond chance?",
      bars: ranking.map((one) => ({
        ...one,
        label: isUsers(one) ? `${one.name} (yours)` : `${compares(one)} (${one.name})`,
        value: one.lift,
        muted: one !== subject && !isUsers(one),
      })),
      xLabel: "lift, with its 95% interval",
      source: RANKING_FILE,
    }),
    ...arcRerun(["bun", "phases/phase3e.ts", "locality", options], register, standing),
    terms: TERMS,
    source: [RANKING_FILE, RECEIPT_FILE],
    figures: rankingSection(shown),
    body: section("Neighbours, at their best and worst", extremes(subject, contexts)),
    catalogue: {
      heading: "Neighbours under the other representations",
      cards: ranking
        .filter((one) => one !== subject)
        .map((one) => details(one.name, extremes(one, contexts))),
    },
    limits: "Shared labels are not a solution, so no lift shows that a puzzle can be solved.",
  };
}
