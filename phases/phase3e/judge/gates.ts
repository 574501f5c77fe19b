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

export function countSketches(contexts: readonly Labelled[]): number {
  return groupBySketch(contexts).length;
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

const NO_PRIORS = "the tasks have no categories";

function antiVacuity({ contexts }: OracleEvidence): Gate[] {
  const group = "Do the sketches say enough? (anti-vacuity)";
  const priors = byPrior(contexts).map(([, members]) => members);
  const lanes = priors.flatMap((members) => [...Map.groupBy(members, ({ lane }) => lane).values()]);
  const unless = priors.length === 0 && NO_PRIORS;
  return [
    gate({
      name: "sketch_v2_vacuous_fraction",
      group,
      subject: `The share of sketches that say too little (under ${THRESHOLDS.min_informative_facets} of 9 facets labelled)`,
      figure: share(contexts, isVacuous),
      threshold: { at_most: THRESHOLDS.max_vacuous_fraction },
    }),
    gate({
      name: "worst_prior_vacuous_fraction",
      group,
      subject: "That share in the worst category of tasks",
      figure: unless ? null : Math.max(...priors.map((members) => share(members, isVacuous) ?? 0)),
      threshold: { at_most: THRESHOLDS.max_vacuous_fraction_per_prior },
      unless,
    }),
    gate({
      name: "wholly_vacuous_prior_lanes",
      group,
      subject:
        "The number of groups (a category's held-out examples, or its test inputs) whose sketches all say too little",
      figure: unless ? null : lanes.filter((lane) => lane.every(isVacuous)).length,
      threshold: { at_most: 0 },
      unless,
    }),
  ];
}

function antiLaundering({ oracle, contexts }: OracleEvidence): Gate[] {
  const group = "Do they say more than the task's category does? (anti-prior-laundering)";
  const priors = new Set(byPrior(contexts).map(([prior]) => prior));
  const namesAPrior = ({ sketch }: Labelled) =>
    FACET_NAMES.some((facet) => informative(sketch, facet).some((label) => priors.has(label)));
  const judged = contexts.map((one) => launders(oracle, one)).filter((found) => found !== null);
  const unless = priors.size === 0 && NO_PRIORS;
  return [
    gate({
      name: "prior_laundering_violation_fraction",
      group,
      subject: `The share of sketches with under ${THRESHOLDS.min_extra_facets} facets beyond their category's own`,
      figure: share(judged, Boolean),
      threshold: { at_most: THRESHOLDS.max_laundering_fraction },
      unless,
    }),
    gate({
      name: "sketches_naming_a_prior",
      group,
      subject: "The number of sketches that name a category",
      figure: unless ? null : contexts.filter(namesAPrior).length,
      threshold: { at_most: 0 },
      unless,
    }),
  ];
}

function antiLeakage({ oracle, contexts, wider = contexts, lookups }: OracleEvidence): Gate[] {
  const group = "Are they too coarse to give the answer away? (anti-solver-leakage)";
  return [
    gate({
      name: "unique_core_sketch_fraction",
      group,
      subject: "The number of distinct sketches per context",
      figure: fraction(countSketches(contexts), contexts.length),
      threshold: { at_most: THRESHOLDS.max_unique_core_sketch_fraction },
    }),
    gate({
      name: "core_sketch_exact_lookup_fraction",
      group,
      subject: "The share of answers found by looking up the sketch",
      figure: share(lookups, (lookup) => lookup.solved),
      threshold: { at_most: THRESHOLDS.max_exact_lookup_fraction },
    }),
    gate({
      name: "syntactic_leaks",
      group,
      subject: "The number of sketches with text that could spell out an answer",
      figure: { primary: contexts, all: wider }[oracle.leakUniverse].filter(oracle.leaks).length,
      threshold: { at_most: 0 },
    }),
  ];
}

/** Each of the protocol's gates holds several figures to their thresholds, and fails if any does. */
export type Gates = ReturnType<typeof runGates>;

export function runGates(evidence: OracleEvidence) {
  return {
    anti_vacuity: antiVacuity(evidence),
    anti_prior_laundering: antiLaundering(evidence),
    anti_solver_leakage: antiLeakage(evidence),
  };
}
