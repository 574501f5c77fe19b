/** The figures of one universe, under the names that the receipt gives them. */
import { LANES } from "../../arc/mod.ts";
import { type Figure, fraction, jointStatus } from "../../run/mod.ts";
import { nearestFirst } from "../geometry/neighbors.ts";
import { groupBySketch } from "../oracle/sketch.ts";
import { RADII } from "../settings.ts";
import type { Certificate } from "./certificate.ts";
import type { Evidence, Labelled } from "./evidence.ts";
import type { Gates } from "./gates.ts";

export function gateFigures(gates: Partial<Gates>): Record<string, Figure> {
  const all = Object.values(gates).flat();
  return Object.fromEntries(all.map(({ name, figure }) => [name, figure as Figure]));
}

export function gateFields(gates: Partial<Gates>) {
  const statuses = Object.entries(gates).map(([name, parts]) => [name, jointStatus(parts)]);
  return { gates: Object.fromEntries(statuses), ...gateFigures(gates) };
}

export const countTasks = (contexts: readonly Labelled[]): number =>
  new Set(contexts.map(({ taskId }) => taskId)).size;

export const isLodo = ({ lane, split }: Labelled): boolean => lane === LANES[split].lodo;

export function figuresOf(evidence: Evidence, gates: Gates, certificate: Certificate) {
  const { oracle, contexts, lookups, nearPairs, collisions } = evidence;
  const lodo = contexts.filter(isLodo);
  const tasks = countTasks(lodo);
  const ifPooled = (part: number, whole: number) =>
    oracle.poolsPairs ? fraction(part, whole) : null;
  const links = evidence.neighbors.toSorted(nearestFirst);
  const taskOf = new Map(contexts.map(({ id, taskId }) => [id, taskId]));
  const acrossTasks = collisions.filter(({ from, to }) => taskOf.get(from) !== taskOf.get(to));
  const within = (radius: number) => nearPairs.filter(({ distance }) => distance <= radius).length;
  return {
    ...gateFields(gates),

    // How little the leakage gate shows. These decide nothing.
    distinct_sketches: groupBySketch(contexts).length,
    contexts_solved_by_lookup: lookups.filter(({ solved }) => solved).length,
    contexts_solved_by_themselves: lookups.filter(({ findsItself }) => findsItself).length,
    unique_core_sketch_ceiling: ifPooled(tasks + contexts.length - lodo.length, contexts.length),
    unique_core_sketch_fraction_per_task: ifPooled(groupBySketch(lodo).length, tasks),

    min_cross_task_distance: links.at(0)?.distance ?? null,
    median_neighbor_distance: oracle.median(links.map(({ distance }) => distance)),
    max_neighbor_distance: links.at(-1)?.distance ?? null,
    closest_pair: links.length > 0 ? [links[0].from, links[0].to] : null,
    near_pairs: Object.fromEntries(RADII.map((radius) => [radius, within(radius)])),
    near_fiber_incompatibilities: certificate.incompatiblePairs.length,
    exact_collisions: collisions.length,
    cross_task_exact_collisions: acrossTasks.length,
    representation_collisions: collisions.filter((c) => c.inRepresentation).length,
    fidelity_pass_fraction: certificate.fidelityPassFraction,
    mean_local_incompatibility_rate: certificate.localIncompatibilityRate,
  };
}
