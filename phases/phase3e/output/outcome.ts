/** All of the result that follows from the evidence. A run and `verify` both get it here. */
import type { Findings } from "../findings.ts";
import type { Judgement } from "../judge/branches.ts";
import type { Labelled } from "../judge/evidence.ts";
import { FACET_NAMES } from "../oracle/sketch.ts";
import { THRESHOLDS } from "../settings.ts";
import { fiberTables } from "./fiber-tables.ts";
import { FIGURE_FILE, figureTable } from "./figure-table.ts";
import { oracleTables } from "./oracle-tables.ts";
import { diagnosticFields, verdictFields } from "./receipt.ts";
import { reportOf } from "./report.ts";

export function manifestFields(barrierHash: string) {
  return { target_barrier_hash: barrierHash, oracle_facets: FACET_NAMES, thresholds: THRESHOLDS };
}

/** The part that needs no diagnostic. `all` are the contexts of `U_all`. */
export function verdictOutcome(primary: Judgement, all: readonly Labelled[]) {
  return {
    files: { ...oracleTables(primary.evidence, all), ...fiberTables(primary) },
    receipt: verdictFields(primary, all),
    gates: Object.values(primary.gates).flat(),
  };
}

/** `duplicates` are groups of tasks that are one and the same. */
export function outcomeOf(findings: Findings, duplicates: readonly string[][]) {
  const { primary, all } = findings;
  const { files, receipt, gates } = verdictOutcome(primary, all.evidence.contexts);
  return {
    files: { ...files, [FIGURE_FILE]: figureTable(findings) },
    receipt: { ...receipt, ...diagnosticFields(findings) },
    gates,
    report: reportOf(findings, duplicates),
  };
}
