/** The findings in words: the tables and sentences that the Markdown and the page share. */
import {
  escapeMarkdown,
  formatFigure,
  gateMarkdown,
  jointStatus,
  markdownTable,
  NOT_APPLICABLE,
  type Standing,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { BRANCHES, type Judgement } from "../judge/branches.ts";
import { isVacuous } from "../judge/gates.ts";
import { RADII, THRESHOLDS } from "../settings.ts";
import { publishedFigures } from "./figure-table.ts";
import { gateFigures, geometryFigures, oracleFigures } from "./receipt.ts";

type Table = [header: string[], rows: string[][]];

const COMPARED = {
  sketch_v2_vacuous_fraction: "sketches that say too little",
  prior_laundering_violation_fraction: "sketches that only restate the category",
  unique_core_sketch_fraction: "distinct sketches",
  core_sketch_exact_lookup_fraction: "answers found by looking up the sketch",
};

/** The gates' main figures beside the control's, and the source's if it ran this very study. */
export function comparison(findings: Findings): Table {
  const reported = publishedFigures(findings);
  const [ours, noise] = [findings.primary.gates, findings.control].map(gateFigures);
  const rows = Object.entries(COMPARED).map(([field, words]) => [
    words,
    formatFigure(ours[field]),
    formatFigure(noise[field]),
    ...(reported ? [`${reported[field]}`] : []),
  ]);
  return [
    ["Per context", "This run", "Noise for answers", ...(reported ? ["Published"] : [])],
    rows,
  ];
}

/** What lies behind the gates' figures on these tasks. */
export function caveats({ primary, control }: Findings): string[] {
  const found = oracleFigures(primary);
  const thin = [
    ...new Set(primary.evidence.contexts.filter(isVacuous).map(({ taskId }) => taskId)),
  ];
  const more = thin.length > 6 ? ` and ${thin.length - 6} more` : "";
  const noise = Object.values(control)
    .map(jointStatus)
    .filter((status) => status !== NOT_APPLICABLE);
  const sentences = [
    thin.length > 0 &&
      `Tasks whose sketches say too little: ${thin.slice(0, 6).join(", ")}${more}.`,
    found.unique_core_sketch_ceiling !== null &&
      `Distinct sketches per context cannot exceed ${formatFigure(found.unique_core_sketch_ceiling, 2)} ` +
        `here. Per task they are ${formatFigure(found.unique_core_sketch_fraction_per_task, 2)}.`,
    found.contexts_solved_by_themselves > 0 &&
      `Contexts that the lookup solves: ${found.contexts_solved_by_lookup}. ` +
        `Of those, contexts that only look up their own answer: ${found.contexts_solved_by_themselves}.`,
    `With noise for every answer, ${noise.filter((status) => status === "pass").length} of ${noise.length} gates pass.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}

export const GEOMETRY_HEADER = ["Distances", "Test tasks", "With validation tasks"];

export function geometryRows({ primary, all }: Findings): string[][] {
  const column = (judgement: Judgement) => {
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
  };
  const diagnostic = column(all);
  return Object.entries(column(primary)).map(([name, value]) => [name, value, diagnostic[name]]);
}

export const LIMITS_OF_CLAIM =
  "No result here solves ARC, says anything of its evaluation sets or of Kaggle, or proves that " +
  "the signature is sufficient. The labels may not be used to train or select a solver.";

/** `branch_adjudication.md`. */
export function adjudication(findings: Findings, standing: Standing): string {
  const { branch, gates, certificate, evidence } = findings.primary;
  const binds = standing.kind === "binding";
  const precedence = BRANCHES.map((one) => [
    one.name,
    one === branch ? "yes: the verdict" : one.holds(gates, certificate) ? "yes" : "no",
  ]);
  const verdicts = [findings.primary, findings.other].map(({ evidence: { oracle }, branch }, i) => [
    i === 0 ? `${oracle.name} (this run)` : oracle.name,
    branch.name,
    oracle.description,
  ]);
  const permission = binds
    ? "The protocol permits this statement:"
    : "This run may not be cited in these words, which are permitted only for a binding receipt:";
  return [
    "# Phase 3E: branch adjudication\n",
    `**${branch.name}**\n`,
    `${branch.meaning}\n`,
    binds ? "This result is binding.\n" : `Not binding: ${standing.reasons.join("; ")}.\n`,
    markdownTable(["Oracle", "Verdict", "Labels by"], verdicts),
    "## Branches\n\nThe first one whose condition holds is the verdict.\n",
    markdownTable(["Branch", "Condition holds"], precedence),
    "## Gates\n",
    gateMarkdown(Object.values(gates).flat()),
    markdownTable(...comparison(findings)),
    `${[evidence.oracle.weaknesses, ...caveats(findings)].map(escapeMarkdown).join("\n")}\n`,
    "## Fibre certificate\n",
    markdownTable(GEOMETRY_HEADER, geometryRows(findings)),
    "## Public language\n",
    branch.wording
      ? `${permission}\n\n> ${branch.wording}\n`
      : "The protocol gives no public wording for this branch.\n",
    `${LIMITS_OF_CLAIM}\n`,
  ].join("\n");
}
