/** The report's words, for a reader who has met neither ARC nor the protocol. */
import { IN_PLAIN_WORDS } from "../../arc/mod.ts";
import {
  counted,
  formatFigure,
  type Gate,
  jointStatus,
  NOT_APPLICABLE,
  type Report,
  terms,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import type { Judgement } from "../judge/branches.ts";
import { countTasks } from "../judge/figures.ts";
import { isVacuous } from "../judge/gates.ts";
import { RADIUS, THRESHOLDS } from "../settings.ts";
import { appendix } from "./appendix.ts";
import { FILES } from "./files.ts";

const TERMS = terms({
  Task: "The protocol's word for a puzzle. The register is the list of tasks that a run uses.",
  Context:
    "Some of a task's examples, and one more input, the query, whose answer is hidden. The query is a test input, or an example that was held out.",
  Neighbour: `One of the ${THRESHOLDS.k} contexts of other tasks that look most like a given one. The protocol calls the contexts that look alike a fibre.`,
  Oracle: "The program that writes the sketches. It may see the hidden answer, and solves nothing.",
  Facet:
    "One of the 9 respects in which a sketch labels a rule, such as shape, colour or symmetry.",
  Category:
    "The kind of task, such as counting, under which the register lists it. The protocol says prior.",
});

function finding({ branch, contexts, figures: found }: Judgement): string {
  const vacuous = contexts.filter(isVacuous);
  const least = found.min_cross_task_distance;
  const alike = `Two contexts count as alike within a distance of ${RADIUS}, on a scale from 0 to 1.`;
  const closest =
    least === null
      ? "There is no second puzzle to compare with."
      : `The closest two from different puzzles are ${formatFigure(least)} apart.`;
  const share = `${formatFigure(100 * (found.fidelity_pass_fraction ?? 0), 1).replace(".0", "")}%`;
  const sparse =
    found.near_pairs[RADIUS] === 0
      ? closest
      : `Only ${share} of the contexts have enough such neighbours, and half must.`;
  const anyway =
    least !== null && least > RADIUS
      ? ` Besides, no two of these puzzles look alike: the closest are ${formatFigure(least)} apart, and alike means within ${RADIUS}.`
      : "";
  return {
    anti_solver_leakage: `A sketch must not give its hidden answer away, but by the study's test these do.${anyway}`,
    anti_prior_laundering: `The register files each puzzle under a category, such as counting. A sketch must say more than that, and must not name a category. Too many of these fail.${anyway}`,
    anti_vacuity: `The sketches of ${counted(vacuous.length, "context")}, from ${counted(countTasks(vacuous), "puzzle")}, are nearly empty. That is more than the study allows, overall or in one category of puzzles.${anyway}`,
    collisions: `In ${counted(found.exact_collisions, "pair")} of contexts, every grid that is shown looks the same in that sense, but the hidden answers differ. Nothing that sees only those features can answer both.`,
    conflicts: `${alike} In ${counted(found.near_fiber_incompatibilities, "such pair")}, the sketches conflict.`,
    agreement: `${alike} Of the contexts, ${share} have such neighbours in other puzzles, and no such pair has conflicting sketches.`,
    density: `${alike} ${sparse}`,
  }[branch.restsOn];
}

function trust(findings: Findings, duplicates: readonly string[][]) {
  const { primary, other, register } = findings;
  const tasks = countTasks(primary.contexts);
  const noise = Object.values(findings.control).map(jointStatus);
  const passed = noise.filter((status) => status === "pass").length;
  const judged = noise.filter((status) => status !== NOT_APPLICABLE).length;
  const { deciding, figures: found } = primary;
  const second = `A second labelling program (--oracle=${other.oracle.name})`;
  const selves = found.contexts_solved_by_themselves;
  return [
    tasks < register.length &&
      `It rests on the ${counted(tasks, "test puzzle")} in a list of ${register.length}. The rest are for development and validation.`,
    ...duplicates.map(
      (ids) => `${ids.join(" and ")} are the same puzzle, and pass for a close pair.`,
    ),
    deciding.some(({ name }) => name === "core_sketch_exact_lookup_fraction") &&
      selves > 0 &&
      `The failed test is a poor one. It finds ${counted(found.contexts_solved_by_lookup, "answer")} by looking for a context with the same sketch, but in ${selves === found.contexts_solved_by_lookup ? "all" : selves} of those it finds the very one that it began with.`,
    primary.branch.restsOn === "collisions" &&
      found.cross_task_exact_collisions === 0 &&
      "Each such pair comes from a single puzzle. No two different puzzles look exactly alike.",
    passed > 0 &&
      `The checks on the sketches are weak: random noise in place of every answer passes ${passed === judged ? "them all" : `${passed} of the ${judged}`}.`,
    other.branch === primary.branch
      ? `${second} gives the same verdict.`
      : `${second} ends differently: “${other.branch.answer}”`,
  ];
}

/** The receipt's headings and sentences lean on the one before, but on a page any may come first. */
const standingAlone = (one: Gate): Gate => ({
  ...one,
  group: one.group?.replace(/(?<=^\w+ )they/, "the sketches"),
  sentence: one.sentence.replace("That share", "The share that say too little"),
});

/** All of the report but its drawings. */
export function reportOf(findings: Findings, duplicates: readonly string[][]) {
  const { primary } = findings;
  const { contexts, certificate } = primary;
  const method =
    `${IN_PLAIN_WORDS.puzzle} Here, puzzles look alike if their grids have similar sizes, colours and ` +
    `signatures. ${IN_PLAIN_WORDS.signature}\n\nFrom ${counted(countTasks(contexts), "puzzle")} we made ` +
    `${counted(contexts.length, "case")}, called contexts, each with one answer hidden. A program ` +
    "described each one's rule with a few labels, called a sketch.";
  return {
    title: "Phase 3E",
    question: "Do ARC puzzles that look alike need the same kind of rule?",
    answer: primary.branch.answer,
    lead: `${method}\n\n${finding(primary)}`,
    trust: trust(findings, duplicates),
    gates: Object.values({ ...primary.gates, ...certificate.conditions })
      .flat()
      .map(standingAlone),
    deciding: primary.deciding.map(standingAlone),
    wording: primary.branch.wording,
    terms: TERMS,
    source: [FILES.figures, FILES.receipt, "split.csv"],
    appendix: appendix(findings),
    limits:
      "No result here solves ARC, says anything of its evaluation sets or of Kaggle, or proves that " +
      "the signature is sufficient. The labels may not be used to train or select a solver.",
    markdownFile: FILES.adjudication,
  } satisfies Omit<Report, "body">;
}
