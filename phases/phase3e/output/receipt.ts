/** The receipt: every figure of the study, by name. */
import { LANES } from "../../arc/mod.ts";
import { type Figure, fraction, jointStatus } from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import type { Judgement } from "../judge/branches.ts";
import type { Labelled } from "../judge/evidence.ts";
import { countSketches, type Gates } from "../judge/gates.ts";
import { ORACLES } from "../oracle/mod.ts";
import { RADII } from "../settings.ts";

export const RECEIPT_FILE = "phase3e_program_sketch_oracle_v2_receipt.json";

export function gateFigures(gates: Partial<Gates>): Record<string, Figure> {
  const all = Object.values(gates).flat();
  return Object.fromEntries(all.map(({ name, figure }) => [name, figure as Figure]));
}

export function gateFields(gates: Partial<Gates>) {
  const statuses = Object.entries(gates).map(([name, parts]) => [name, jointStatus(parts)]);
  return { gates: Object.fromEntries(statuses), ...gateFigures(gates) };
}

/** How little the leakage gate shows. They decide nothing. */
export function oracleFigures({ evidence: { oracle, contexts, lookups } }: Judgement) {
  const lodo = contexts.filter(({ lane, split }) => lane === LANES[split].lodo);
  const tasks = new Set(lodo.map(({ taskId }) => taskId)).size;
  const ifPooled = (figure: Figure) => (oracle.poolsPairs ? figure : null);
  return {
    distinct_sketches: countSketches(contexts),
    contexts_solved_by_lookup: lookups.filter(({ solved }) => solved).length,
    contexts_solved_by_themselves: lookups.filter(({ findsItself }) => findsItself).length,
    unique_core_sketch_ceiling: ifPooled(
      fraction(tasks + contexts.length - lodo.length, contexts.length),
    ),
    unique_core_sketch_fraction_per_task: ifPooled(fraction(countSketches(lodo), tasks)),
  };
}

export function geometryFigures({ evidence, certificate }: Judgement) {
  const links = evidence.neighbors.toSorted(nearestFirst);
  const taskOf = new Map(evidence.contexts.map(({ id, taskId }) => [id, taskId]));
  const within = (radius: number) => evidence.nearPairs.filter((p) => p.distance <= radius).length;
  return {
    min_cross_task_distance: links.at(0)?.distance ?? null,
    median_neighbor_distance: evidence.oracle.median(links.map(({ distance }) => distance)),
    max_neighbor_distance: links.at(-1)?.distance ?? null,
    closest_pair: links.length > 0 ? [links[0].from, links[0].to] : null,
    near_pairs: Object.fromEntries(RADII.map((radius) => [radius, within(radius)])),
    near_fiber_incompatibilities: certificate.incompatiblePairs.length,
    exact_collisions: evidence.collisions.length,
    cross_task_exact_collisions: evidence.collisions.filter(
      ({ from, to }) => taskOf.get(from) !== taskOf.get(to),
    ).length,
    representation_collisions: evidence.collisions.filter((c) => c.inRepresentation).length,
    fidelity_pass_fraction: certificate.fidelityPassFraction,
    mean_local_incompatibility_rate: certificate.localIncompatibilityRate,
  };
}

export function figures(judgement: Judgement) {
  return {
    ...gateFields(judgement.gates),
    ...oracleFigures(judgement),
    ...geometryFigures(judgement),
  };
}

/** The fields that follow from the tables. `all` are the contexts of `U_all`. */
export function verdictFields(primary: Judgement, all: readonly Labelled[]) {
  const lanes = [...Map.groupBy(all, ({ lane }) => lane)];
  return {
    oracle: primary.evidence.oracle.name,
    branch: primary.branch.name,
    u_all: all.length,
    u_primary: primary.evidence.contexts.length,
    ...figures(primary),
    contexts_by_lane: Object.fromEntries(lanes.map(([lane, { length }]) => [lane, length]).sort()),
    published_oracle_on_the_register: ORACLES.published.reported.protocol,
  };
}

/** The fields that decide nothing. */
export function diagnosticFields({ all, control, other }: Findings) {
  return {
    u_all_diagnostic: figures(all),
    random_output_control: gateFields(control),
    other_oracle: { oracle: other.evidence.oracle.name, branch: other.branch.name },
  };
}
