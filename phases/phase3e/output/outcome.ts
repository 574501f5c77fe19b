/** All of the result that follows from the evidence. A run and `verify` both get it here. */
import type { Standing } from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import type { Judgement } from "../judge/branches.ts";
import type { Labelled } from "../judge/evidence.ts";
import { FACET_NAMES } from "../oracle/sketch.ts";
import { THRESHOLDS } from "../settings.ts";
import { fiberTables } from "./fiber-tables.ts";
import { FIGURE_FILE, figureTable } from "./figure-table.ts";
import { oracleTables } from "./oracle-tables.ts";
import { diagnosticFields, verdictFields } from "./receipt.ts";
import { adjudication } from "./text.ts";

export const ADJUDICATION_FILE = "branch_adjudication.md";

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

export function outcomeOf(findings: Findings, standing: Standing) {
  const { files, receipt, gates } = verdictOutcome(
    findings.primary,
    findings.all.evidence.contexts,
  );
  return {
    files: {
      ...files,
      [FIGURE_FILE]: figureTable(findings),
      [ADJUDICATION_FILE]: adjudication(findings, standing),
    },
    receipt: { ...receipt, ...diagnosticFields(findings) },
    gates,
  };
}
