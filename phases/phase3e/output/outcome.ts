/** All of the result that follows from the evidence. A run and `verify` both get it here. */
import type { Cell } from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import type { Judgement } from "../judge/branches.ts";
import type { Labelled } from "../judge/evidence.ts";
import { countTasks, gateFields } from "../judge/figures.ts";
import { isVacuous } from "../judge/gates.ts";
import { ORACLES } from "../oracle/mod.ts";
import { FACET_NAMES } from "../oracle/sketch.ts";
import { THRESHOLDS } from "../settings.ts";
import { csv, FILES } from "./files.ts";
import { reportOf } from "./report.ts";
import { protocolTables } from "./tables.ts";

export function manifestFields(barrierHash: string) {
  return { target_barrier_hash: barrierHash, oracle_facets: FACET_NAMES, thresholds: THRESHOLDS };
}

/** The part that needs no diagnostic. `all` are the contexts of `U_all`. */
export function verdictOutcome(primary: Judgement, all: readonly Labelled[]) {
  const lanes = [...Map.groupBy(all, ({ lane }) => lane)];
  const receipt = {
    oracle: primary.oracle.name,
    branch: primary.branch.name,
    u_all: all.length,
    u_primary: primary.contexts.length,
    ...primary.figures,
    contexts_by_lane: Object.fromEntries(lanes.map(([lane, { length }]) => [lane, length]).sort()),
    published_oracle_on_the_register: ORACLES.published.reported.protocol,
  };
  return {
    files: protocolTables(primary, all),
    receipt,
    gates: Object.values(primary.gates).flat(),
  };
}

function columnOf({ contexts, figures }: Judgement): Record<string, Cell> {
  const { gates, near_pairs, closest_pair, ...rest } = figures;
  const near = Object.entries(near_pairs).map(([radius, n]) => [`near_pairs_within_${radius}`, n]);
  const vacuous = contexts.filter(isVacuous);
  const counts = {
    tasks: countTasks(contexts),
    contexts: contexts.length,
    vacuous_contexts: vacuous.length,
    tasks_with_vacuous_contexts: countTasks(vacuous),
  };
  return { ...counts, ...gates, ...rest, ...Object.fromEntries(near) };
}

/** The receipt's figures as one table, to which the report links. */
function figureTable({ primary, all, control, published = {} }: Findings): string {
  const { gates, ...figures } = gateFields(control);
  const columns = [columnOf(primary), columnOf(all), { ...gates, ...figures }, published];
  const rows = Object.keys(columns[0]).map((figure) => {
    const [test_tasks, with_validation_tasks, random_outputs, published] = columns.map((column) =>
      figure in column ? column[figure] : "",
    );
    return { figure, test_tasks, with_validation_tasks, random_outputs, published };
  });
  return csv(rows);
}

/** `duplicates` are groups of tasks that are one and the same. */
export function outcomeOf(findings: Findings, duplicates: readonly string[][]) {
  const { primary, all, control, other } = findings;
  const { files, receipt, gates } = verdictOutcome(primary, all.contexts);
  return {
    files: { ...files, [FILES.figures]: figureTable(findings) },
    receipt: {
      ...receipt,
      u_all_diagnostic: all.figures,
      random_output_control: gateFields(control),
      other_oracle: { oracle: other.oracle.name, branch: other.branch.name },
    },
    gates,
    report: reportOf(findings, duplicates),
  };
}
