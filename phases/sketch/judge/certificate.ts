/** The fibre certificate: do contexts that look alike to the signature need the same kind of rule? */
import type { Link } from "../geometry/neighbors.ts";
import { THRESHOLDS } from "../settings.ts";
import type { Evidence, Labelled } from "./evidence.ts";
import { share } from "./gates.ts";
import { compareSketches } from "./incompatibility.ts";

export type JudgedLink = Link & { a: Labelled; b: Labelled } & ReturnType<typeof compareSketches>;
export type Certificate = ReturnType<typeof certify>;

export function passesFidelity({ distance }: Link): boolean {
  return distance <= THRESHOLDS.epsilon_primary;
}

function localityOf(context: Labelled, neighbors: JudgedLink[]) {
  const kth = neighbors.at(THRESHOLDS.k - 1);
  return {
    context,
    neighbors,
    kthDistance: kth?.distance ?? null,
    /** All k neighbours are within the primary radius. */
    passes: kth !== undefined && passesFidelity(kth),
    incompatibleShare: share(neighbors, (link) => link.incompatible),
    samePriorShare: context.prior ? share(neighbors, ({ b }) => b.prior === context.prior) : null,
  };
}

export function certify({ contexts, neighbors, nearPairs, collisions }: Evidence) {
  const byId = new Map(contexts.map((context) => [context.id, context]));
  const judgeLink = (link: Link): JudgedLink => {
    const [a, b] = [byId.get(link.from), byId.get(link.to)];
    if (!a || !b) throw new Error(`${link.from} or ${link.to} has no sketch`);
    return { ...link, a, b, ...compareSketches(a, b, link.distance) };
  };
  const linksFrom = Map.groupBy(neighbors.map(judgeLink), (link) => link.from);
  const locality = contexts.map((context) => localityOf(context, linksFrom.get(context.id) ?? []));
  const passing = locality.filter(({ passes }) => passes);
  const judgedPairs = nearPairs.map(judgeLink);

  return {
    collisions,
    locality,
    nearPairs: judgedPairs,
    incompatiblePairs: judgedPairs.filter((pair) => pair.incompatible),
    fidelityPassFraction: share(locality, ({ passes }) => passes),
    /** Over the neighbourhoods that pass, each of which has k links. */
    localIncompatibilityRate: share(
      passing.flatMap((one) => one.neighbors),
      (link) => link.incompatible,
    ),
  };
}
