/** The tables of the fibre certificate, on `U_primary`. */
import { toCsv } from "../../run/mod.ts";
import { formatDistance } from "../geometry/distance.ts";
import type { Judgement } from "../judge/branches.ts";
import { type Certificate, type JudgedLink, passesFidelity } from "../judge/certificate.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { jaccardDistance } from "../oracle/sketch.ts";

export const NEIGHBOR_FILE = "pairwise_top_neighbors_v2.csv";
export const NEAR_PAIR_FILE = "near_pairs_v2.csv";
export const COLLISION_FILE = "exact_collisions_v2.csv";

const LINK_COLUMNS = [
  "context_id",
  "neighbor_context_id",
  "distance",
  "fidelity_pass",
  "sketch_jaccard_distance",
  "disjoint_facets",
  "hard_pairs",
  "incompatible",
] as const;

function rowOf(link: JudgedLink, { tokens }: Oracle) {
  return {
    context_id: link.from,
    neighbor_context_id: link.to,
    distance: formatDistance(link.distance),
    fidelity_pass: passesFidelity(link),
    sketch_jaccard_distance: jaccardDistance(tokens(link.a.sketch), tokens(link.b.sketch)),
    disjoint_facets: link.disjointFacets.join(" "),
    hard_pairs: link.hardPairs.join(" "),
    incompatible: link.incompatible,
  };
}

function localityTable(locality: Certificate["locality"]): string {
  const rows = locality.map(({ context, neighbors, kthDistance, ...shares }) => ({
    context_id: context.id,
    prior: context.prior,
    neighbors: neighbors.length,
    fidelity_passing_neighbors: neighbors.filter(passesFidelity).length,
    kth_distance: kthDistance === null ? null : formatDistance(kthDistance),
    fidelity_pass: shares.passes,
    incompatible_fraction: shares.incompatibleShare,
    same_prior_fraction: shares.samePriorShare,
  }));
  return toCsv<string>(Object.keys(rows[0]), rows);
}

export function fiberTables({ evidence, certificate }: Judgement): Record<string, string> {
  const linkRow = (link: JudgedLink) => rowOf(link, evidence.oracle);
  const { locality, nearPairs, incompatiblePairs, collisions } = certificate;
  const ranked = locality.flatMap(({ neighbors }) =>
    neighbors.map((link, i) => ({ ...linkRow(link), rank: i + 1 })),
  );
  return {
    [NEIGHBOR_FILE]: toCsv([...LINK_COLUMNS, "rank"], ranked),
    [NEAR_PAIR_FILE]: toCsv(LINK_COLUMNS, nearPairs.map(linkRow)),
    "near_fiber_incompatibilities_v2.csv": toCsv(LINK_COLUMNS, incompatiblePairs.map(linkRow)),
    "knn_fiber_locality_v2.csv": localityTable(locality),
    [COLLISION_FILE]: toCsv(
      ["context_id", "other_context_id", "representation_collision"],
      collisions.map(({ from, to, inRepresentation }) => ({
        context_id: from,
        other_context_id: to,
        representation_collision: inRepresentation,
      })),
    ),
  };
}
