/** The three gates that the oracle must clear before its labels may judge anything. */
import { compareText, LANES } from "../../arc/mod.ts";
import { type Figure, fraction } from "../../run/mod.ts";
import { FACET_NAMES, type Sketch } from "../oracle/oracle.ts";
import {
  concreteFacets,
  coreSketch,
  informative,
  informativeFacets,
  vocabulary,
} from "../oracle/sketch.ts";
import { OWN_FACET, THRESHOLDS } from "../settings.ts";
import type { Labelled, OracleEvidence } from "./evidence.ts";

/** One figure beside its threshold. */
export interface Check {
  /** Its field in the receipt. */
  readonly name: string;
  readonly words: string;
  readonly value: Figure;
  readonly atMost: number;
  /** Null when the figure does not apply. */
  readonly passed: boolean | null;
}

export interface Gate {
  readonly name: string;
  readonly checks: readonly Check[];
  /** Null when no check applies; such a gate cannot fail. */
  readonly passed: boolean | null;
}

function check(name: string, words: string, value: Figure, atMost: number): Check {
  return { name, words, value, atMost, passed: value === null ? null : value <= atMost };
}

function gate(name: string, ...checks: Check[]): Gate {
  const applicable = checks.filter(({ passed }) => passed !== null);
  const passed = applicable.length === 0 ? null : applicable.every((one) => one.passed);
  return { name, checks, passed };
}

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
  return new Set(contexts.map(({ sketch }) => coreSketch(sketch))).size;
}

/** How many facets besides the prior's own hold a concrete label; null if it has no own facet. */
export function extraFacets({ sketch, prior }: Labelled): Figure {
  const own = OWN_FACET.get(prior);
  return own ? concreteFacets(sketch).filter((facet) => facet !== own).length : null;
}

/** Null where the two-extra-facet rule does not apply. */
export function launders(context: Labelled): boolean | null {
  const extra = extraFacets(context);
  return extra === null || isVacuous(context) ? null : extra < THRESHOLDS.min_extra_facets;
}

const VOCABULARIES = FACET_NAMES.map((facet) => new Set(vocabulary(facet)));

/** A sketch of nine facets and fixed words has no room for a hash, a grid, a cell or a number. */
export function leaksSyntactically(sketch: Sketch): boolean {
  const isClosed = FACET_NAMES.every((facet, i) =>
    sketch[facet].every((label) => VOCABULARIES[i].has(label)),
  );
  return !isClosed || Object.keys(sketch).length !== FACET_NAMES.length;
}

function antiVacuity(contexts: readonly Labelled[]): Gate {
  const priors = byPrior(contexts).map(([, group]) => group);
  const lanes = priors.flatMap((group) => [...Map.groupBy(group, ({ lane }) => lane).values()]);
  const hasPriors = priors.length > 0;
  return gate(
    "anti_vacuity",
    check(
      "sketch_v2_vacuous_fraction",
      "vacuous contexts",
      share(contexts, isVacuous),
      THRESHOLDS.max_vacuous_fraction,
    ),
    check(
      "worst_prior_vacuous_fraction",
      "vacuous contexts in the worst prior",
      hasPriors ? Math.max(...priors.map((group) => share(group, isVacuous) ?? 0)) : null,
      THRESHOLDS.max_vacuous_fraction_per_prior,
    ),
    check(
      "wholly_vacuous_prior_lanes",
      "lanes of a prior that are wholly vacuous",
      hasPriors ? lanes.filter((lane) => lane.every(isVacuous)).length : null,
      0,
    ),
  );
}

function antiLaundering(contexts: readonly Labelled[]): Gate {
  const priors = new Set(byPrior(contexts).map(([prior]) => prior));
  const namesAPrior = ({ sketch }: Labelled) =>
    FACET_NAMES.some((facet) => informative(sketch, facet).some((label) => priors.has(label)));
  const judged = contexts.map(launders).filter((violates) => violates !== null);
  return gate(
    "anti_prior_laundering",
    check(
      "prior_laundering_violation_fraction",
      "contexts that only restate their prior",
      share(judged, Boolean),
      THRESHOLDS.max_laundering_fraction,
    ),
    check(
      "sketches_naming_a_prior",
      "sketches that name a prior",
      priors.size > 0 ? contexts.filter(namesAPrior).length : null,
      0,
    ),
  );
}

function antiLeakage({ contexts, lookups }: OracleEvidence): Gate {
  return gate(
    "anti_solver_leakage",
    check(
      "unique_core_sketch_fraction",
      "distinct sketches per context",
      fraction(countSketches(contexts), contexts.length),
      THRESHOLDS.max_unique_core_sketch_fraction,
    ),
    check(
      "core_sketch_exact_lookup_fraction",
      "contexts that a lookup by sketch solves",
      share(lookups, (lookup) => lookup.solved),
      THRESHOLDS.max_exact_lookup_fraction,
    ),
    check(
      "syntactic_leaks",
      "sketches with anything but fixed labels",
      contexts.filter(({ sketch }) => leaksSyntactically(sketch)).length,
      0,
    ),
  );
}

export type Gates = ReturnType<typeof runGates>;

export function runGates(evidence: OracleEvidence) {
  return {
    vacuity: antiVacuity(evidence.contexts),
    laundering: antiLaundering(evidence.contexts),
    leakage: antiLeakage(evidence),
  };
}

/**
 * How little the uniqueness check shows. A task's LODO contexts hold the same pairs, so they share
 * one sketch whatever the oracle does. Per task, each has one vote: its training pairs' sketch.
 */
export function uniquenessInContext(contexts: readonly Labelled[]) {
  const isLodo = ({ lane, split }: Labelled) => lane === LANES[split].lodo;
  const lodo = contexts.filter(isLodo);
  const tasks = new Set(lodo.map(({ taskId }) => taskId)).size;
  return {
    ceiling: fraction(tasks + contexts.length - lodo.length, contexts.length),
    perTask: fraction(countSketches(lodo), tasks),
  };
}
