/** The three gates that an oracle must clear before its labels may judge anything. */
import { compareText } from "../../arc/mod.ts";
import { type Figure, fraction, type Gate, gate } from "../../run/mod.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { FACET_NAMES, groupBySketch, informative, informativeFacets } from "../oracle/sketch.ts";
import { OWN_FACET, THRESHOLDS } from "../settings.ts";
import type { Labelled, OracleEvidence } from "./evidence.ts";

export function share<Item>(items: readonly Item[], holds: (item: Item) => unknown): Figure {
  return fraction(items.filter(holds).length, items.length);
}

export function isVacuous({ sketch }: Labelled): boolean {
  return informativeFacets(sketch).length < THRESHOLDS.min_informative_facets;
}

/** Contexts without a prior are left out. */
export function byPrior(contexts: readonly Labelled[]): [string, Labelled[]][] {
  return [...Map.groupBy(contexts, ({ prior }) => prior ?? "")]
    .filter(([prior]) => prior !== "")
    .sort(([a], [b]) => compareText(a, b));
}

/** How many facets count besides the prior's own; null if it has no own facet. */
export function extraFacets(oracle: Oracle, { sketch, prior }: Labelled): Figure {
  const own = OWN_FACET.get(prior);
  return own ? oracle.countedFacets(sketch).filter((facet) => facet !== own).length : null;
}

/** Null where the two-extra-facet rule does not apply. */
export function launders(oracle: Oracle, context: Labelled): boolean | null {
  const extra = extraFacets(oracle, context);
  return extra === null || isVacuous(context) ? null : extra < THRESHOLDS.min_extra_facets;
}

/** The contexts that have the name of one of their priors for a label. */
export function namingAPrior(contexts: readonly Labelled[]): Labelled[] {
  const priors = new Set(contexts.map(({ prior }) => prior));
  return contexts.filter(({ sketch }) =>
    FACET_NAMES.some((facet) => informative(sketch, facet).some((label) => priors.has(label))),
  );
}

/** A figure that may not exceed `limit`, which is 0 unless it is given. */
interface Check {
  readonly subject: string;
  readonly figure: Figure;
  readonly limit?: number;
  readonly unless?: string | false;
}

export function gatesOf(group: string, checks: Record<string, Check>): Gate[] {
  return Object.entries(checks).map(([name, { subject, figure, limit = 0, unless }]) => {
    const threshold = { at_most: limit };
    return gate({ name, group, subject, figure: unless ? null : figure, threshold, unless });
  });
}

export type Gates = ReturnType<typeof runGates>;

/** Each of the protocol's gates holds several figures to their limits, and fails if any does. */
export function runGates({ oracle, contexts, wider = contexts, lookups }: OracleEvidence) {
  const priors = byPrior(contexts).map(([, members]) => members);
  const lanes = priors.flatMap((members) => [...Map.groupBy(members, ({ lane }) => lane).values()]);
  const judged = contexts.map((one) => launders(oracle, one)).filter((found) => found !== null);
  const unless = priors.length === 0 && "the tasks have no categories";
  return {
    anti_vacuity: gatesOf("Do the sketches say enough? (anti-vacuity)", {
      sketch_v2_vacuous_fraction: {
        subject: `The share of sketches that say too little (under ${THRESHOLDS.min_informative_facets} of 9 facets labelled)`,
        figure: share(contexts, isVacuous),
        limit: THRESHOLDS.max_vacuous_fraction,
      },
      worst_prior_vacuous_fraction: {
        subject: "That share in the worst category of tasks",
        figure: Math.max(...priors.map((members) => share(members, isVacuous) ?? 0)),
        limit: THRESHOLDS.max_vacuous_fraction_per_prior,
        unless,
      },
      wholly_vacuous_prior_lanes: {
        subject:
          "The number of groups (a category's held-out examples, or its test inputs) whose sketches all say too little",
        figure: lanes.filter((lane) => lane.every(isVacuous)).length,
        unless,
      },
    }),
    anti_prior_laundering: gatesOf(
      "Do they say more than the task's category does? (anti-prior-laundering)",
      {
        prior_laundering_violation_fraction: {
          subject: `The share of sketches with under ${THRESHOLDS.min_extra_facets} facets beyond their category's own`,
          figure: share(judged, Boolean),
          limit: THRESHOLDS.max_laundering_fraction,
          unless,
        },
        sketches_naming_a_prior: {
          subject: "The number of sketches that name a category",
          figure: namingAPrior(contexts).length,
          unless,
        },
      },
    ),
    anti_solver_leakage: gatesOf(
      "Are they too coarse to give the answer away? (anti-solver-leakage)",
      {
        unique_core_sketch_fraction: {
          subject: "The number of distinct sketches per context",
          figure: fraction(groupBySketch(contexts).length, contexts.length),
          limit: THRESHOLDS.max_unique_core_sketch_fraction,
        },
        core_sketch_exact_lookup_fraction: {
          subject: "The share of answers found by looking up the sketch",
          figure: share(lookups, (lookup) => lookup.solved),
          limit: THRESHOLDS.max_exact_lookup_fraction,
        },
        syntactic_leaks: {
          subject: "The number of sketches with text that could spell out an answer",
          figure: { primary: contexts, all: wider }[oracle.leakUniverse].filter(oracle.leaks)
            .length,
        },
      },
    ),
  };
}
