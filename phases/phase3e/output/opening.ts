/** The question and its answer, for a reader who has met neither ARC nor the protocol. */
import { IN_PLAIN_WORDS } from "../../arc/mod.ts";
import {
  counted,
  formatFigure,
  type Gate,
  gate,
  jointStatus,
  NOT_APPLICABLE,
  type Opening,
} from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import type { Ground, Judgement } from "../judge/branches.ts";
import { THRESHOLDS } from "../settings.ts";
import { counts } from "./figure-table.ts";
import { geometryFigures, oracleFigures } from "./receipt.ts";

const RADIUS = THRESHOLDS.epsilon_primary;

/** The receipt's headings and sentences lean on the one before, but on a page any of them may come first. */
const standingAlone = (gates: Gate[]) =>
  gates.map((one) => ({
    ...one,
    group: one.group?.replace("they", "the sketches"),
    sentence: one.sentence.replace("That share", "The share that say too little"),
  }));

/** The three gates, and the certificate's conditions in the same form, so that all read alike. */
function groundsOf(judgement: Judgement): Record<Ground, Gate[]> {
  const { anti_vacuity, anti_prior_laundering, anti_solver_leakage } = judgement.gates;
  const found = geometryFigures(judgement);
  const needed = judgement.evidence.oracle.closeNeighborsNeeded;
  const group = "Are there contexts that look alike, and do they agree? (the fibre certificate)";
  const unless = found.near_pairs[RADIUS] === 0 && `no two tasks lie within ${RADIUS}`;
  const check = (
    name: keyof typeof found,
    subject: string,
    threshold: Gate["threshold"],
    unless?: string | false,
  ) => [
    gate({
      name,
      group,
      subject,
      figure: unless ? null : (found[name] as number),
      threshold,
      unless,
    }),
  ];
  return {
    anti_vacuity: standingAlone(anti_vacuity),
    anti_prior_laundering: standingAlone(anti_prior_laundering),
    anti_solver_leakage: standingAlone(anti_solver_leakage),
    collisions: check(
      "exact_collisions",
      "The number of pairs of contexts that look exactly alike but have different answers",
      { at_most: 0 },
    ),
    conflicts: check(
      "near_fiber_incompatibilities",
      "The number of close pairs whose sketches conflict",
      { at_most: 0 },
      unless,
    ),
    density: check(
      "fidelity_pass_fraction",
      `The share of contexts with at least ${counted(needed, "neighbour")} within ${RADIUS}`,
      { at_least: THRESHOLDS.min_fidelity_pass_fraction },
    ),
    agreement: check(
      "mean_local_incompatibility_rate",
      "The share of close neighbours whose sketches conflict",
      { at_most: THRESHOLDS.max_local_incompatibility_rate },
      !found.fidelity_pass_fraction && "no context has enough close neighbours",
    ),
  };
}

/** A yes needs every part of the certificate. Any other verdict has one ground. */
function decidingGates(judgement: Judgement): Gate[] {
  const grounds = groundsOf(judgement);
  const { restsOn } = judgement.branch;
  return restsOn === "agreement"
    ? [grounds.collisions, grounds.conflicts, grounds.density, grounds.agreement].flat()
    : grounds[restsOn].filter(({ status }) => status === "fail");
}

function finding(judgement: Judgement): string {
  const found = { ...counts(judgement), ...geometryFigures(judgement) };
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
    anti_prior_laundering: `Each puzzle was filed beforehand under a category, such as counting. A sketch must say more than that, and must not name a category. Too many of these fail.${anyway}`,
    anti_vacuity: `The sketches of ${counted(found.vacuous_contexts, "context")}, from ${counted(found.tasks_with_vacuous_contexts, "puzzle")}, are nearly empty. That is more than the study allows, overall or in one category of puzzles.${anyway}`,
    collisions: `In ${counted(found.exact_collisions, "pair")} of contexts, every grid that is shown looks the same in that sense, but the hidden answers differ. Nothing that sees only those features can answer both.`,
    conflicts: `${alike} In ${counted(found.near_fiber_incompatibilities, "such pair")}, the sketches conflict.`,
    agreement: `${alike} Of the contexts, ${share} have such neighbours in other puzzles, and no such pair has conflicting sketches.`,
    density: `${alike} ${sparse}`,
  }[judgement.branch.restsOn];
}

function trust(findings: Findings, duplicates: readonly string[][]): string[] {
  const { primary, control, other, register } = findings;
  const { tasks } = counts(primary);
  const noise = Object.values(control)
    .map(jointStatus)
    .filter((status) => status !== NOT_APPLICABLE);
  const passed = noise.filter((status) => status === "pass").length;
  const found = { ...oracleFigures(primary), ...geometryFigures(primary) };
  const isDecidedBy = (name: string) => decidingGates(primary).some((one) => one.name === name);
  const second = `A second labelling program (--oracle=${other.evidence.oracle.name})`;
  const selves = found.contexts_solved_by_themselves;
  return [
    tasks < register.length &&
      `It rests on the ${counted(tasks, "test puzzle")} in a list of ${register.length}. The rest are for development and validation.`,
    ...duplicates.map(
      (ids) => `${ids.join(" and ")} are the same puzzle, and pass for a close pair.`,
    ),
    isDecidedBy("core_sketch_exact_lookup_fraction") &&
      selves > 0 &&
      `The failed test is a poor one. It finds ${counted(found.contexts_solved_by_lookup, "answer")} by looking for a context with the same sketch, but in ${selves === found.contexts_solved_by_lookup ? "all" : selves} of those it finds the very one that it began with.`,
    primary.branch.restsOn === "collisions" &&
      found.cross_task_exact_collisions === 0 &&
      "Each such pair comes from a single puzzle. No two different puzzles look exactly alike.",
    passed > 0 &&
      `The checks on the sketches are weak: random noise in place of every answer passes ${passed === noise.length ? "them all" : `${passed} of the ${noise.length}`}.`,
    other.branch === primary.branch
      ? `${second} gives the same verdict.`
      : `${second} ends differently: “${other.branch.answer}”`,
  ].filter((point) => point !== false);
}

export function openingOf(findings: Findings, duplicates: readonly string[][]): Opening {
  const { primary } = findings;
  const { tasks, contexts } = counts(primary);
  const method =
    `${IN_PLAIN_WORDS.puzzle} Here, puzzles look alike if their grids have similar sizes, colours and ` +
    `signatures. ${IN_PLAIN_WORDS.signature}\n\nFrom ${counted(tasks, "puzzle")} we made ` +
    `${counted(contexts, "case")}, called contexts, each with one answer hidden. A program ` +
    "described each one's rule with a few labels, called a sketch.";
  return {
    question: "Do ARC puzzles that look alike need the same kind of rule?",
    answer: primary.branch.answer,
    lead: `${method}\n\n${finding(primary)}`,
    trust: trust(findings, duplicates),
    gates: Object.values(groundsOf(primary)).flat(),
    deciding: decidingGates(primary),
  };
}
