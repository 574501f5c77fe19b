/** The fibre certificate: do contexts that look alike to the signature need the same kind of rule? */
import { mean } from "../../run/mod.ts";
import type { Link } from "../geometry/neighbors.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { THRESHOLDS } from "../settings.ts";
import type { Evidence, Labelled } from "./evidence.ts";
import { share } from "./gates.ts";
import { compareSketches } from "./incompatibility.ts";

export type JudgedLink = Link & { a: Labelled; b: Labelled } & ReturnType<typeof compareSketches>;
export type Certificate = ReturnType<typeof certify>;

export function passesFidelity({ distance }: Link): boolean {
  return distance <= THRESHOLDS.epsilon_primary;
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

  return {
    collisions,
    locality,
    nearPairs: judgedPairs,
    incompatiblePairs: judgedPairs.filter((pair) => pair.incompatible),
    fidelityPassFraction: share(locality, ({ passes }) => passes),
    localIncompatibilityRate:
      mean(passing.map(({ incompatibleShare }) => incompatibleShare ?? 0)) ?? oracle.rateOfNothing,
  };
}
