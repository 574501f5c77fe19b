/** The fibre certificate: do contexts that look alike to the signature need the same kind of rule? */
import { counted, gate, mean } from "../../run/mod.ts";
import type { Link } from "../geometry/neighbors.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { RADIUS, THRESHOLDS } from "../settings.ts";
import type { Evidence, Labelled } from "./evidence.ts";
import { gatesOf, share } from "./gates.ts";
import { compareSketches } from "./incompatibility.ts";

export type JudgedLink = Link & { a: Labelled; b: Labelled } & ReturnType<typeof compareSketches>;
export type Certificate = ReturnType<typeof certify>;

export function passesFidelity({ distance }: Link): boolean {
  return distance <= RADIUS;
}

function localityOf(oracle: Oracle, context: Labelled, neighbors: JudgedLink[]) {
  const close = neighbors.filter(passesFidelity);
  const rated = { close, nearest: neighbors }[oracle.ratedNeighbors];
  const rate = (holds: (link: JudgedLink) => boolean) =>
    share(rated, holds) ?? oracle.rateOfNothing;
  return {
    context,
    neighbors,
    kthDistance: neighbors.at(THRESHOLDS.k - 1)?.distance ?? null,
    passes: close.length >= oracle.closeNeighborsNeeded,
    incompatibleShare: rate((link) => link.incompatible),
    samePriorShare: context.prior ? rate(({ b }) => b.prior === context.prior) : null,
  };
}

export function certify({ oracle, contexts, neighbors, nearPairs, collisions }: Evidence) {
  const byId = new Map(contexts.map((context) => [context.id, context]));
  const judgeLink = (link: Link): JudgedLink => {
    const [a, b] = [byId.get(link.from), byId.get(link.to)];
    if (!a || !b) throw new Error(`${link.from} or ${link.to} has no sketch`);
    return { ...link, a, b, ...compareSketches(a, b, link.distance) };
  };
  const linksFrom = Map.groupBy(neighbors.map(judgeLink), (link) => link.from);
  const locality = contexts.map((context) =>
    localityOf(oracle, context, linksFrom.get(context.id) ?? []),
  );
  const passing = locality.filter(({ passes }) => passes);
  const judgedPairs = nearPairs.map(judgeLink);

  const incompatiblePairs = judgedPairs.filter((pair) => pair.incompatible);
  const fidelityPassFraction = share(locality, ({ passes }) => passes);
  const localIncompatibilityRate =
    mean(passing.map(({ incompatibleShare }) => incompatibleShare ?? 0)) ?? oracle.rateOfNothing;

  const group = "Are there contexts that look alike, and do they agree? (the fibre certificate)";
  const [distinguishable, conflicts, agreement] = gatesOf(group, {
    exact_collisions: {
      subject: "The number of pairs of contexts that look exactly alike but have different answers",
      figure: collisions.length,
    },
    near_fiber_incompatibilities: {
      subject: "The number of close pairs whose sketches conflict",
      figure: incompatiblePairs.length,
      unless: !nearPairs.some(passesFidelity) && `no two tasks lie within ${RADIUS}`,
    },
    mean_local_incompatibility_rate: {
      subject: "The share of close neighbours whose sketches conflict",
      figure: localIncompatibilityRate,
      limit: THRESHOLDS.max_local_incompatibility_rate,
      unless: passing.length === 0 && "no context has enough close neighbours",
    },
  });
  const density = gate({
    name: "fidelity_pass_fraction",
    group,
    subject: `The share of contexts with at least ${counted(oracle.closeNeighborsNeeded, "neighbour")} within ${RADIUS}`,
    figure: fidelityPassFraction,
    threshold: { at_least: THRESHOLDS.min_fidelity_pass_fraction },
  });
  return {
    locality,
    nearPairs: judgedPairs,
    incompatiblePairs,
    fidelityPassFraction,
    localIncompatibilityRate,
    /** They are gates so that they read as the three do, but the receipt does not list them. */
    conditions: { collisions: distinguishable, conflicts, density, agreement },
  };
}
