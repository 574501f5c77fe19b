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
import { isVacuous } from "../judge/gates.ts";
import { RADII, THRESHOLDS } from "../settings.ts";
import { spaced } from "./drawings.ts";
import { FIGURE_FILE, publishedFigures } from "./figure-table.ts";
import { COVERAGE_FILE, coverage, LAUNDERING_FILE, labelUse } from "./oracle-tables.ts";
import { FIGURE_WORDS } from "./plots.ts";
import { gateFigures, geometryFigures, oracleFigures } from "./receipt.ts";

function geometryColumn(judgement: Judgement): Record<string, string> {
  const found = geometryFigures(judgement);
  return {
    contexts: `${judgement.evidence.contexts.length}`,
    "least distance between tasks": formatFigure(found.min_cross_task_distance, 6),
    [`near pairs within ${RADII.join(", ")}`]: Object.values(found.near_pairs).join(", "),
    "near pairs with conflicting sketches": `${found.near_fiber_incompatibilities}`,
    "collisions: same signatures, different answers": `${found.exact_collisions}`,
    "collisions between two tasks": `${found.cross_task_exact_collisions}`,
    "collisions whose answers differ in signature": `${found.representation_collisions}`,
    [`share with neighbours within ${THRESHOLDS.epsilon_primary} (${THRESHOLDS.min_fidelity_pass_fraction} needed)`]:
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
      FIGURE_FILE,
    ),
  );
}

/** The gates' figures beside the control's, and the source's if it ran this very study. */
function comparison(findings: Findings): Content {
  const reported = publishedFigures(findings);
  const [ours, noise] = [findings.primary.gates, findings.control].map(gateFigures);
  const rows = Object.entries(FIGURE_WORDS).map(([field, words]) => [
    words,
    ...[ours[field], noise[field]].map((x) => formatFigure(x ?? null, Number.isInteger(x) ? 0 : 3)),
    ...(reported ? [`${reported[field] ?? ""}`] : []),
  ]);
  const header = ["Figure", "This run", "Noise for answers", ...(reported ? ["Published"] : [])];
  return table(header, rows, FIGURE_FILE);
}

/** What lies behind the gates' figures on these tasks. */
function caveats(primary: Judgement): Content {
  const found = oracleFigures(primary);
  const thin = [
    ...new Set(primary.evidence.contexts.filter(isVacuous).map(({ taskId }) => taskId)),
  ];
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
  const { contexts } = primary.evidence;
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
    [primary, other].map(({ evidence: { oracle }, branch }, i) => [
      subheading(`The ${oracle.name} oracle`, i === 0 && " (this run)"),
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

function branchSection({ branch, gates, certificate }: Judgement): Content {
  const rows = BRANCHES.map((one) => [
    one.name,
    one === branch ? "yes: the verdict" : one.holds(gates, certificate) ? "yes" : "no",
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
