/** The three gates and the conditions of the certificate, all as gates, so that they read alike. */
import { counted, type Gate, gate } from "../../run/mod.ts";
import type { Ground, Judgement } from "../judge/branches.ts";
import { THRESHOLDS } from "../settings.ts";
import { geometryFigures } from "./receipt.ts";

const RADIUS = THRESHOLDS.epsilon_primary;

/** The receipt's headings and sentences lean on the one before, but on a page any of them may come first. */
const standingAlone = (gates: Gate[]) =>
  gates.map((one) => ({
    ...one,
    group: one.group?.replace("they", "the sketches"),
    sentence: one.sentence.replace("That share", "The share that say too little"),
  }));

function groundsOf(judgement: Judgement): Record<Ground, Gate[]> {
  const { anti_vacuity, anti_prior_laundering, anti_solver_leakage } = judgement.gates;
  const found = geometryFigures(judgement);
  const needed = counted(judgement.evidence.oracle.closeNeighborsNeeded, "neighbour");
  const group = "Are there contexts that look alike, and do they agree? (the fibre certificate)";
  type Name = keyof typeof found;
  const check = (
    name: Name,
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
      found.near_pairs[RADIUS] === 0 && `no two tasks lie within ${RADIUS}`,
    ),
    density: check(
      "fidelity_pass_fraction",
      `The share of contexts with at least ${needed} within ${RADIUS}`,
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
export function shownGates(judgement: Judgement): { gates: Gate[]; deciding: Gate[] } {
  const grounds = groundsOf(judgement);
  const { restsOn } = judgement.branch;
  const deciding =
    restsOn === "agreement"
      ? [grounds.collisions, grounds.conflicts, grounds.density, grounds.agreement].flat()
      : grounds[restsOn].filter(({ status }) => status === "fail");
  return { gates: Object.values(grounds).flat(), deciding };
}
