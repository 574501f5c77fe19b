/** The protocol's tables, but for the barrier's. `specs/phase3e.md` describes each column. */
import { type Cell, fraction, toJsonLines } from "../../run/mod.ts";
import { isPrimary } from "../contexts.ts";
import { formatDistance } from "../geometry/distance.ts";
import type { Judgement } from "../judge/branches.ts";
import { type Certificate, type JudgedLink, passesFidelity } from "../judge/certificate.ts";
import type { Labelled, OracleEvidence } from "../judge/evidence.ts";
import { isLodo } from "../judge/figures.ts";
import { byPrior, extraFacets, isVacuous, launders, share } from "../judge/gates.ts";
import type { Oracle } from "../oracle/oracle.ts";
import {
  concreteFacets,
  FACET_NAMES,
  groupBySketch,
  informative,
  informativeFacets,
  jaccardDistance,
  vocabulary,
} from "../oracle/sketch.ts";
import { OWN_FACET } from "../settings.ts";
import { csv, FILES } from "./files.ts";

function sketchRow({ id, lane, split, taskId, sketch, diagnostics }: Labelled) {
  return { context_id: id, lane, split, task_id: taskId, sketch, diagnostics };
}

function summaryRow(context: Labelled) {
  return {
    context_id: context.id,
    lane: context.lane,
    task_id: context.taskId,
    prior: context.prior,
    in_u_primary: isPrimary(context),
    informative_facets: informativeFacets(context.sketch).length,
    concrete_facets: concreteFacets(context.sketch).length,
    vacuous: isVacuous(context),
    ...Object.fromEntries(FACET_NAMES.map((facet) => [facet, context.sketch[facet].join(" ")])),
  };
}

/** Each label in use, with the contexts that have it. */
export function labelUse(contexts: readonly Labelled[]) {
  return FACET_NAMES.flatMap((facet) => {
    const held = contexts.map(({ sketch }) => informative(sketch, facet));
    return vocabulary(facet)
      .map((label) => ({ facet, label, users: contexts.filter((_, i) => held[i].includes(label)) }))
      .filter(({ users }) => users.length > 0);
  });
}

/** Three kinds of row, as the protocol asks: for each context, each prior and each label. */
function launderingAudit({ oracle, contexts }: OracleEvidence): string {
  const priors = byPrior(contexts);
  const rows: Record<string, Cell>[] = [
    ...contexts.map((context) => ({
      kind: "context",
      context_id: context.id,
      prior: context.prior,
      facet: OWN_FACET.get(context.prior) ?? null,
      extra_concrete_facets: extraFacets(oracle, context),
      violation: launders(oracle, context),
    })),
    ...priors.map(([prior, group]) => ({
      kind: "prior",
      prior,
      contexts: group.length,
      sketch_diversity: groupBySketch(group).length / group.length,
    })),
    ...labelUse(contexts).map(({ facet, label, users }) => ({
      kind: "label",
      facet,
      label,
      contexts: users.length,
      cross_prior_reuse_rate: fraction(byPrior(users).length, priors.length),
    })),
  ];
  return csv(rows, [
    ...["kind", "context_id", "prior", "facet", "label", "extra_concrete_facets", "violation"],
    ...["contexts", "sketch_diversity", "cross_prior_reuse_rate"],
  ]);
}

function leakageAudit({ oracle, contexts, lookups }: OracleEvidence): string {
  const leaky = new Set(contexts.filter(oracle.leaks).map(({ id }) => id));
  const rows = lookups.map(({ id, source, solved }) => ({
    context_id: id,
    syntactic_leak: leaky.has(id),
    ...source,
    lookup_exact: solved,
  }));
  return csv(rows);
}

/** A row for each prior, then one for the whole universe. */
export function coverage(universe: string, contexts: readonly Labelled[]) {
  return [...byPrior(contexts), ["(all)", contexts] as const].map(([prior, group]) => {
    const usable = group.filter((context) => !isVacuous(context));
    const usableLodo = usable.filter(isLodo);
    const facets = group.flatMap(({ sketch }) => informativeFacets(sketch));
    return {
      universe,
      prior,
      contexts: group.length,
      vacuous_fraction: share(group, isVacuous),
      non_vacuous_lodo: usableLodo.length,
      non_vacuous_pttest: usable.length - usableLodo.length,
      mean_informative_facets: facets.length / group.length,
    };
  });
}

const LINK_COLUMNS = [
  ...["context_id", "neighbor_context_id", "distance", "fidelity_pass"],
  ...["sketch_jaccard_distance", "disjoint_facets", "hard_pairs", "incompatible"],
];

function linkRow(link: JudgedLink, { tokens }: Oracle) {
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

function localityRow({ context, neighbors, kthDistance, ...shares }: Certificate["locality"][0]) {
  return {
    context_id: context.id,
    prior: context.prior,
    neighbors: neighbors.length,
    fidelity_passing_neighbors: neighbors.filter(passesFidelity).length,
    kth_distance: kthDistance === null ? null : formatDistance(kthDistance),
    fidelity_pass: shares.passes,
    incompatible_fraction: shares.incompatibleShare,
    same_prior_fraction: shares.samePriorShare,
  };
}

/** `all` are the contexts of `U_all`. */
export function protocolTables(primary: Judgement, all: readonly Labelled[]) {
  const { locality, nearPairs, incompatiblePairs } = primary.certificate;
  const rowsOf = (links: JudgedLink[]) => links.map((link) => linkRow(link, primary.oracle));
  const ranked = locality.flatMap(({ neighbors }) =>
    rowsOf(neighbors).map((row, i) => ({ ...row, rank: i + 1 })),
  );
  const collisions = primary.collisions.map(({ from, to, inRepresentation }) => ({
    context_id: from,
    other_context_id: to,
    representation_collision: inRepresentation,
  }));
  return {
    [FILES.sketches]: toJsonLines(all.map(sketchRow)),
    [FILES.summary]: csv(all.map(summaryRow)),
    [FILES.laundering]: launderingAudit(primary),
    [FILES.leakage]: leakageAudit(primary),
    [FILES.coverage]: csv([...coverage("u_primary", primary.contexts), ...coverage("u_all", all)]),
    [FILES.neighbors]: csv(ranked, [...LINK_COLUMNS, "rank"]),
    [FILES.nearPairs]: csv(rowsOf(nearPairs), LINK_COLUMNS),
    [FILES.incompatiblePairs]: csv(rowsOf(incompatiblePairs), LINK_COLUMNS),
    [FILES.locality]: csv(locality.map(localityRow)),
    [FILES.collisions]: csv(collisions, [
      "context_id",
      "other_context_id",
      "representation_collision",
    ]),
  };
}
