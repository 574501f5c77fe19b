/** The receipt's figures as one table, to which the report links. */
import { nameOfRegister } from "../../arc/mod.ts";
import { type Cell, toCsv } from "../../run/mod.ts";
import type { Findings } from "../findings.ts";
import type { Judgement } from "../judge/branches.ts";
import { isVacuous } from "../judge/gates.ts";
import { figures, gateFields } from "./receipt.ts";

/** The report's own tables have a folder, so that those beside the receipt stay the protocol's. */
export const REPORT_DATA = "report-data";
export const FIGURE_FILE = `${REPORT_DATA}/figures.csv`;

export function counts({ evidence: { contexts } }: Judgement) {
  const tasksOf = (some: typeof contexts) => new Set(some.map(({ taskId }) => taskId)).size;
  const vacuous = contexts.filter(isVacuous);
  return {
    tasks: tasksOf(contexts),
    contexts: contexts.length,
    vacuous_contexts: vacuous.length,
    tasks_with_vacuous_contexts: tasksOf(vacuous),
  };
}

/** What the source study reports, if it ran this oracle on these tasks. */
export function publishedFigures({ primary, register }: Findings) {
  const name = nameOfRegister(register);
  return name ? primary.evidence.oracle.reported[name] : undefined;
}

function columnOf(judgement: Judgement): Record<string, Cell> {
  const { gates, near_pairs, closest_pair, ...rest } = figures(judgement);
  const near = Object.entries(near_pairs).map(([radius, n]) => [`near_pairs_within_${radius}`, n]);
  return { ...counts(judgement), ...gates, ...rest, ...Object.fromEntries(near) };
}

export function figureTable(findings: Findings): string {
  const { gates, ...noise } = gateFields(findings.control);
  const columns: Record<string, Record<string, Cell> | undefined> = {
    test_tasks: columnOf(findings.primary),
    with_validation_tasks: columnOf(findings.all),
    random_outputs: { ...gates, ...noise },
    published: publishedFigures(findings),
  };
  const rows = Object.keys(columns.test_tasks ?? {}).map((figure) => {
    const cells = Object.entries(columns).map(([name, column = {}]) => [
      name,
      figure in column ? column[figure] : "",
    ]);
    return { figure, ...Object.fromEntries(cells) };
  });
  return toCsv(["figure", ...Object.keys(columns)], rows);
}
