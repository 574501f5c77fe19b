/** The report's tables: how close the contexts lie, what the sketches are worth, and the branches. */
import {
  bullets,
  type Content,
  details,
  formatFigure,
  html,
  paragraph,
  section,
  subheading,
  table,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { BRANCHES, type Judgement } from "../judge/branches.ts";
import { gateFigures } from "../judge/figures.ts";
import { isVacuous } from "../judge/gates.ts";
import { RADII, RADIUS, THRESHOLDS } from "../settings.ts";
import { spaced } from "./drawings.ts";
import { FILES } from "./files.ts";
import { coverage, labelUse } from "./tables.ts";

/** Each gate's figure in common words. Of several that fail, the first here is plotted. */
export const FIGURE_WORDS = {
  core_sketch_exact_lookup_fraction: "Share of answers found from the sketch alone",
  unique_core_sketch_fraction: "Different sketches per context",
  syntactic_leaks: "Sketches with text that could spell out an answer",
  prior_laundering_violation_fraction: "Share of sketches that only repeat the category",
  sketches_naming_a_prior: "Sketches that name a category",
  sketch_v2_vacuous_fraction: "Share of sketches that are nearly empty",
  worst_prior_vacuous_fraction: "Share of sketches that are nearly empty, in the worst category",
  wholly_vacuous_prior_lanes: "Groups of contexts whose sketches are all nearly empty",
};

function geometryColumn({ contexts, figures: found }: Judgement): Record<string, string> {
  return {
    contexts: `${contexts.length}`,
    "least distance between tasks": formatFigure(found.min_cross_task_distance, 6),
    [`near pairs within ${RADII.join(", ")}`]: Object.values(found.near_pairs).join(", "),
    "near pairs with conflicting sketches": `${found.near_fiber_incompatibilities}`,
    "collisions: same signatures, different answers": `${found.exact_collisions}`,
    "collisions between two tasks": `${found.cross_task_exact_collisions}`,
    "collisions whose answers differ in signature": `${found.representation_collisions}`,
    [`share with neighbours within ${RADIUS} (${THRESHOLDS.min_fidelity_pass_fraction} needed)`]:
      formatFigure(found.fidelity_pass_fraction),
  };
}

function geometrySection({ primary, all }: Findings): Content {
  const columns = [...new Set([primary, all])].map(geometryColumn);
  return section(
    "How close do the contexts lie?",
    paragraph(
      "A distance compares the grids that two contexts show, and never their hidden answers. ",
      all !== primary &&
        "Only the test tasks decide the verdict. The validation tasks are a second group, shown as a check.",
    ),
    table(
      ["Distances", "Test tasks", "With validation tasks"].slice(0, 1 + columns.length),
      Object.keys(columns[0]).map((name) => [name, ...columns.map((column) => column[name])]),
      FILES.figures,
    ),
  );
}

/** The gates' figures beside the control's, and the source's if it ran this very study. */
function comparison({ primary, control, published }: Findings): Content {
  const [ours, noise] = [primary.gates, control].map(gateFigures);
  const rows = Object.entries(FIGURE_WORDS).map(([field, words]) => [
    words,
    ...[ours[field], noise[field]].map((x) => formatFigure(x ?? null, Number.isInteger(x) ? 0 : 3)),
    ...(published ? [`${published[field] ?? ""}`] : []),
  ]);
  const header = ["Figure", "This run", "Noise for answers", ...(published ? ["Published"] : [])];
  return table(header, rows, FILES.figures);
}

/** What lies behind the gates' figures on these tasks. */
function caveats({ contexts, figures: found }: Judgement): Content {
  const thin = [...new Set(contexts.filter(isVacuous).map(({ taskId }) => taskId))];
  const more = thin.length > 6 ? ` and ${thin.length - 6} more` : "";
  return bullets([
    thin.length > 0 &&
      `Tasks whose sketches say too little: ${thin.slice(0, 6).join(", ")}${more}.`,
    found.unique_core_sketch_ceiling !== null &&
      `Distinct sketches per context cannot exceed ${formatFigure(found.unique_core_sketch_ceiling, 2)} ` +
        `here. Per task they are ${formatFigure(found.unique_core_sketch_fraction_per_task, 2)}.`,
    found.contexts_solved_by_themselves > 0 &&
      `Contexts that the lookup solves: ${found.contexts_solved_by_lookup}. ` +
        `Of those, contexts that only look up their own answer: ${found.contexts_solved_by_themselves}.`,
  ]);
}

function oracleSection(findings: Findings): Content {
  const { primary, other } = findings;
  const byCategory = coverage("u_primary", primary.contexts).map((row) => [
    row.prior,
    row.contexts,
    row.vacuous_fraction,
    row.mean_informative_facets,
  ]);
  const byLabel = labelUse(primary.contexts).map(({ facet, label, users }) => [
    spaced(facet),
    spaced(label),
    users.length,
  ]);
  return section(
    "What the sketches and their gates are worth",
    paragraph(
      "As a control, the sketches were written again with random colours in place of every answer. ",
      "A gate that noise passes too says little about the sketches.",
    ),
    comparison(findings),
    caveats(primary),
    paragraph(
      "The protocol leaves the oracle's tests open, so there are two. The source study is the one ",
      "whose protocol this reruns.",
    ),
    [primary, other].map(({ oracle, branch }, i) => [
      subheading(`The ${oracle.name} oracle`, i === 0 && " (this run)"),
      paragraph(html`Its verdict is <code>${branch.name}</code>. `, branch.answer),
      paragraph(`Its labels come from ${oracle.description}. ${oracle.weaknesses}`),
    ]),
    details(
      "How much the sketches say, by category",
      table(
        ["Category", "Contexts", "Share that say too little", "Mean facets with a label"],
        byCategory,
        FILES.coverage,
      ),
    ),
    details(
      "How often each label was given",
      table(["Facet", "Label", "Contexts"], byLabel, FILES.laundering),
    ),
  );
}

function branchSection({ branch, holding }: Judgement): Content {
  const rows = BRANCHES.map((one) => [
    one.name,
    one === branch ? "yes: the verdict" : holding.includes(one) ? "yes" : "no",
  ]);
  return section(
    "The possible verdicts",
    paragraph("The first one whose condition holds is the verdict."),
    table(["Verdict", "Condition holds"], rows),
  );
}

export function appendix(findings: Findings): Content {
  return [geometrySection(findings), oracleSection(findings), branchSection(findings.primary)];
}
