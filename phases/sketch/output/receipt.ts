/** The receipt: every figure of the study, by name. */
import type { Findings } from "../findings.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import type { Judgement } from "../judge/branches.ts";
import { type Gates, uniquenessInContext } from "../judge/gates.ts";
import { RADII } from "../settings.ts";

export const RECEIPT_FILE = "phase3e_program_sketch_oracle_v2_receipt.json";

/** What the source study's own oracle gave. Its tests are not published, so ours differ. */
export const PUBLISHED: Record<string, number> = {
  sketch_v2_vacuous_fraction: 0,
  prior_laundering_violation_fraction: 0,
  unique_core_sketch_fraction: 0.36,
  core_sketch_exact_lookup_fraction: 0.04,
};

export function outcomeOf(passed: boolean | null): string {
  return passed === null ? "not applicable" : passed ? "pass" : "fail";
}

function gateFigures(gates: Gates) {
  const list = Object.values(gates);
  return {
    gates: Object.fromEntries(list.map(({ name, passed }) => [name, outcomeOf(passed)])),
    ...Object.fromEntries(list.flatMap(({ checks }) => checks).map((c) => [c.name, c.value])),
  };
}

export function geometryFigures({ evidence, certificate }: Judgement) {
  const links = evidence.neighbors.toSorted(nearestFirst);
  const taskOf = new Map(evidence.contexts.map(({ id, taskId }) => [id, taskId]));
  const within = (radius: number) => evidence.nearPairs.filter((p) => p.distance <= radius).length;
  return {
    min_cross_task_distance: links.at(0)?.distance ?? null,
    median_neighbor_distance: links.at(links.length >> 1)?.distance ?? null,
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

function figures(judgement: Judgement) {
  const { ceiling, perTask } = uniquenessInContext(judgement.evidence.contexts);
  return {
    ...gateFigures(judgement.gates),
    unique_core_sketch_ceiling: ceiling,
    unique_core_sketch_fraction_per_task: perTask,
    ...geometryFigures(judgement),
  };
}

/** The part of the receipt that can be derived again from the tables. */
export function verdictFields(primary: Judgement, allCount: number) {
  return {
    branch: primary.branch.name,
    u_all: allCount,
    u_primary: primary.evidence.contexts.length,
    ...figures(primary),
  };
}

export function makeReceipt(findings: Findings, duplicates: readonly string[][]) {
  const { contexts, primary, all, control } = findings;
  const lanes = [...Map.groupBy(contexts, ({ lane }) => lane)];
  return {
    ...verdictFields(primary, contexts.length),
    contexts_by_lane: Object.fromEntries(lanes.map(([lane, { length }]) => [lane, length]).sort()),
    duplicate_tasks: duplicates,
    u_all_diagnostic: figures(all),
    random_output_control: gateFigures(control),
    published_oracle_on_the_register: PUBLISHED,
  };
}
