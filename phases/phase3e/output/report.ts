/** `report.html`, and what the terminal says. */
import { arcRerun } from "../../arc/mod.ts";
import {
  barChart,
  bullets,
  type Content,
  details,
  type Figure,
  formatFigure,
  type Gate,
  histogram,
  html,
  paragraph,
  reportPage,
  type Standing,
  section,
  table,
  terms,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import type { Judgement } from "../judge/branches.ts";
import { ORACLES } from "../oracle/mod.ts";
import { THRESHOLDS } from "../settings.ts";
import { drawQueries, type Ends, endsOf, type SketchedContext, spaced } from "./drawings.ts";
import { evidenceOf } from "./evidence.ts";
import { NEIGHBOR_FILE } from "./fiber-tables.ts";
import { FIGURE_FILE } from "./figure-table.ts";
import { openingOf } from "./opening.ts";
import { COVERAGE_FILE, coverage, LAUNDERING_FILE, labelUse } from "./oracle-tables.ts";
import { gateFigures, RECEIPT_FILE } from "./receipt.ts";
import { caveats, comparison, GEOMETRY_HEADER, geometryRows, LIMITS_OF_CLAIM } from "./text.ts";

const TERMS = terms({
  Task: "The protocol's word for a puzzle. The register is the list of tasks that a run uses.",
  Context:
    "Some of a task's examples, and one more input, the query, whose answer is hidden. The query is a test input, or an example that was held out.",
  Neighbour: `One of the ${THRESHOLDS.k} contexts of other tasks that look most like a given one. The protocol calls the contexts that look alike a fibre.`,
  Oracle: "The program that writes the sketches. It may see the hidden answer, and solves nothing.",
  Facet:
    "One of the 9 respects in which a sketch labels a rule, such as shape, colour or symmetry.",
  Category:
    "The kind of task, such as counting, under which it was listed before the run. The protocol says prior.",
});

/** Each gate's figure in common words. Of several that fail, the first here is plotted. */
const PLOTTED = {
  core_sketch_exact_lookup_fraction: "Share of answers found from the sketch alone",
  unique_core_sketch_fraction: "Different sketches per context",
  syntactic_leaks: "Sketches with text that could spell out an answer",
  prior_laundering_violation_fraction: "Share of sketches that only repeat the category",
  sketches_naming_a_prior: "Sketches that name a category",
  sketch_v2_vacuous_fraction: "Share of sketches that are nearly empty",
  worst_prior_vacuous_fraction: "Share of sketches that are nearly empty, in the worst category",
  wholly_vacuous_prior_lanes: "Groups of contexts whose sketches are all nearly empty",
};

function failedGatePlot({ control }: Findings, deciding: readonly Gate[]): Content {
  const plots = Object.entries(PLOTTED).flatMap(([name, title]) =>
    deciding.filter((one) => one.name === name).map((one) => ({ ...one, title })),
  );
  if (plots.length === 0) return null;
  const [{ name, title, figure, threshold }] = plots;
  const limit = threshold.at_most ?? 0;
  return barChart({
    title,
    bars: [
      { label: "This run", value: figure as Figure },
      { label: "With random grids as the answers", value: gateFigures(control)[name], muted: true },
    ],
    xMarks: [{ at: limit, label: `the limit is ${limit}` }],
    source: FIGURE_FILE,
  });
}

function distancePlot({ evidence }: Judgement): Content {
  const radius = THRESHOLDS.epsilon_primary;
  return histogram({
    title: `How far are a context's ${THRESHOLDS.k} nearest in other puzzles?`,
    xLabel: "distance",
    yLabel: "pairs of contexts",
    values: evidence.neighbors.map(({ distance }) => distance),
    xMarks: [{ at: radius, label: `alike up to ${radius}` }],
    source: NEIGHBOR_FILE,
  });
}

function geometrySection(findings: Findings, plot: Content): Content {
  const hasValidation = findings.all !== findings.primary;
  const [header, ...rows] = [GEOMETRY_HEADER, ...geometryRows(findings)].map((row) =>
    hasValidation ? row : row.slice(0, -1),
  );
  return section(
    "How close do the contexts lie?",
    paragraph(
      "A distance compares the grids that two contexts show, and never their hidden answers. ",
      hasValidation &&
        "Only the test tasks decide the verdict. The validation tasks are a second group, shown as a check.",
    ),
    plot,
    table(header, rows, FIGURE_FILE),
  );
}

function oracleSection(findings: Findings): Content {
  const { primary, other } = findings;
  const { contexts } = primary.evidence;
  return section(
    "What the sketches and their gates are worth",
    paragraph(
      "As a control, the sketches were written again with random colours in place of every answer. ",
      "A gate that noise passes too says little about the sketches.",
    ),
    table(...comparison(findings), FIGURE_FILE),
    bullets(caveats(findings)),
    paragraph(
      "The protocol leaves the oracle's tests open, so there are two. The source study is the one ",
      "whose protocol this reruns.",
    ),
    [primary, other].map(({ evidence: { oracle }, branch }, i) => [
      html`<h3>The ${oracle.name} oracle${i === 0 && " (this run)"}</h3>`,
      paragraph(html`Its verdict is <code>${branch.name}</code>. `, branch.meaning),
      paragraph(`Its labels come from ${oracle.description}. ${oracle.weaknesses}`),
    ]),
    details(
      "How much the sketches say, by category",
      table(
        ["Category", "Contexts", "Share that say too little", "Mean facets with a label"],
        coverage("u_primary", contexts).map((row) => [
          row.prior,
          row.contexts,
          row.vacuous_fraction,
          row.mean_informative_facets,
        ]),
        COVERAGE_FILE,
      ),
    ),
    details(
      "How often each label was given",
      table(
        ["Facet", "Label", "Contexts"],
        labelUse(contexts).map(({ facet, label, users }) => [
          spaced(facet),
          spaced(label),
          users.length,
        ]),
        LAUNDERING_FILE,
      ),
    ),
  );
}

/** The option that chooses an oracle, unless it is the default. */
export function oracleWords({ name }: Judgement["evidence"]["oracle"]): string[] {
  return name === ORACLES.published.name ? [] : ["--oracle", name];
}

export function report(
  findings: Findings,
  contexts: readonly SketchedContext[],
  standing: Standing,
  duplicates: readonly string[][],
) {
  const { primary, other, register } = findings;
  const { branch } = primary;
  const opening = openingOf(findings, duplicates);
  const { sections, files, first } = evidenceOf(primary, contexts);

  const queries = (title: string, link: Ends | undefined, side: number) =>
    link && drawQueries(title, endsOf(link, contexts), side);
  const distances = distancePlot(primary);
  const isAboutDistances = branch.restsOn === "density" || branch.restsOn === "agreement";
  const witness =
    branch.restsOn === "collisions"
      ? queries(
          "To the signature these two queries are the same, as are the examples that come with them. Their answers are not.",
          first.collision,
          210,
        )
      : branch.restsOn === "conflicts" &&
        queries("These look alike, but their rules get conflicting labels", first.conflict, 210);
  const closest = `The two puzzles that look most alike, ${formatFigure(first.closest?.distance ?? null)} apart`;
  const picture = witness || [
    isAboutDistances ? distances : failedGatePlot(findings, opening.deciding ?? []),
    queries(closest, first.closest, 120),
  ];

  const page = reportPage({
    title: "Phase 3E",
    ...opening,
    standing,
    picture,
    verdict: branch.name,
    wording: branch.wording,
    terms: TERMS,
    source: [FIGURE_FILE, RECEIPT_FILE, "split.csv"],
    body: [
      sections,
      geometrySection(findings, !isAboutDistances && distances),
      oracleSection(findings),
      section("What this does not show", paragraph(LIMITS_OF_CLAIM)),
    ],
    ...arcRerun(
      ["bun", "phases/phase3e.ts", ...oracleWords(primary.evidence.oracle)],
      register,
      standing,
    ),
  });
  return {
    opening,
    files: { ...files, "report.html": page },
    otherVerdict: `With --oracle ${other.evidence.oracle.name} the verdict is ${other.branch.name}.`,
  };
}
