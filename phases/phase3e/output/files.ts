/** The names of a result's files, and how its tables are written. */
import { type Cell, toCsv } from "../../run/mod.ts";

/** The report's own tables have a folder, so that those beside the receipt stay the protocol's. */
export const FILES = {
  receipt: "phase3e_program_sketch_oracle_v2_receipt.json",
  adjudication: "branch_adjudication.md",
  fingerprints: "context_fingerprints_no_targets.jsonl",
  diagnostics: "diagnostic_evidence.json",
  sketches: "program_sketch_v2.jsonl",
  summary: "program_sketch_v2_summary.csv",
  laundering: "prior_laundering_audit.csv",
  leakage: "solver_leakage_audit.csv",
  coverage: "oracle_coverage_by_prior.csv",
  neighbors: "pairwise_top_neighbors_v2.csv",
  nearPairs: "near_pairs_v2.csv",
  incompatiblePairs: "near_fiber_incompatibilities_v2.csv",
  locality: "knn_fiber_locality_v2.csv",
  collisions: "exact_collisions_v2.csv",
  figures: "report-data/figures.csv",
  terms: "report-data/distance_terms.csv",
  patterns: "report-data/shared_patterns.csv",
};

/** A row is blank in the columns that it lacks. A table that may have no rows must name them. */
export function csv(rows: readonly Record<string, Cell>[], columns = Object.keys(rows[0])): string {
  const blank = Object.fromEntries(columns.map((column) => [column, ""]));
  const filled = rows.map((row) => ({ ...blank, ...row }));
  return toCsv(columns, filled);
}

export const jsonLines = (text: string) =>
  (text.match(/[^\n]+/g) ?? []).map((line) => JSON.parse(line));
