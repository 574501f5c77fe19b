/** The tables about the sketches and the three gates. `specs/phase3e.md` describes each column. */
import { LANES } from "../../arc/mod.ts";
import { type Cell, fraction, toCsv, toJsonLines } from "../../run/mod.ts";
import { isPrimary } from "../contexts.ts";
import type { Labelled, OracleEvidence } from "../judge/evidence.ts";
import { byPrior, countSketches, extraFacets, isVacuous, launders, share } from "../judge/gates.ts";
import {
  concreteFacets,
  FACET_NAMES,
  informative,
  informativeFacets,
  vocabulary,
} from "../oracle/sketch.ts";
import { OWN_FACET } from "../settings.ts";

export const SKETCH_FILE = "program_sketch_v2.jsonl";
export const SUMMARY_FILE = "program_sketch_v2_summary.csv";
export const LAUNDERING_FILE = "prior_laundering_audit.csv";
export const COVERAGE_FILE = "oracle_coverage_by_prior.csv";
export const LEAKAGE_FILE = "solver_leakage_audit.csv";

function sketchLines(contexts: readonly Labelled[]): string {
  return toJsonLines(
    contexts.map(({ id, lane, split, taskId, sketch, diagnostics }) => ({
      context_id: id,
      lane,
      split,
      task_id: taskId,
      sketch,
      diagnostics,
    })),
  );
}

function summary(contexts: readonly Labelled[]): string {
  const columns = ["context_id", "lane", "task_id", "prior", "in_u_primary"];
  return toCsv(
    [...columns, "informative_facets", "concrete_facets", "vacuous", ...FACET_NAMES],
    contexts.map((context) => ({
      context_id: context.id,
      lane: context.lane,
      task_id: context.taskId,
      prior: context.prior,
      in_u_primary: isPrimary(context),
      informative_facets: informativeFacets(context.sketch).length,
      concrete_facets: concreteFacets(context.sketch).length,
      vacuous: isVacuous(context),
      ...Object.fromEntries(FACET_NAMES.map((facet) => [facet, context.sketch[facet].join(" ")])),
    })),
  );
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
      sketch_diversity: countSketches(group) / group.length,
    })),
    ...labelUse(contexts).map(({ facet, label, users }) => ({
      kind: "label",
      facet,
      label,
      contexts: users.length,
      cross_prior_reuse_rate: fraction(byPrior(users).length, priors.length),
    })),
  ];
  const columns = [
    ...["kind", "context_id", "prior", "facet", "label", "extra_concrete_facets", "violation"],
    ...["contexts", "sketch_diversity", "cross_prior_reuse_rate"],
  ];
  const blank = Object.fromEntries(columns.map((column) => [column, ""]));
  return toCsv(
    columns,
    rows.map((row) => ({ ...blank, ...row })),
  );
}

function leakageAudit({ oracle, contexts, lookups }: OracleEvidence): string {
  const leaky = new Set(contexts.filter(oracle.leaks).map(({ id }) => id));
  const rows = lookups.map(({ id, source, solved }) => ({
    context_id: id,
    syntactic_leak: leaky.has(id),
    ...source,
    lookup_exact: solved,
  }));
  return toCsv<string>(Object.keys(rows[0]), rows);
}

/** A row for each prior, then one for the whole universe. */
export function coverage(universe: string, contexts: readonly Labelled[]) {
  return [...byPrior(contexts), ["(all)", contexts] as const].map(([prior, group]) => {
    const usable = group.filter((context) => !isVacuous(context));
    const usableLodo = usable.filter(({ lane, split }) => lane === LANES[split].lodo);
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

export function oracleTables(
  primary: OracleEvidence,
  all: readonly Labelled[],
): Record<string, string> {
  const rows = [...coverage("u_primary", primary.contexts), ...coverage("u_all", all)];
  return {
    [SKETCH_FILE]: sketchLines(all),
    [SUMMARY_FILE]: summary(all),
    [LAUNDERING_FILE]: launderingAudit(primary),
    [LEAKAGE_FILE]: leakageAudit(primary),
    [COVERAGE_FILE]: toCsv<string>(Object.keys(rows[0]), rows),
  };
}
