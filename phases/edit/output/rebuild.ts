/** For `verify`: a stored result, judged again from `per_instance.csv`. */
import { gridFromRows, rebuildArc } from "../../arc/mod.ts";
import { fromCsv, NOT_APPLICABLE, type Rebuilt, type StoredResult } from "../../run/mod.ts";
import type { Protocol } from "../protocol.ts";
import { adjudicate } from "../score/adjudicate.ts";
import { commonColumns, type Instance, Judge } from "../score/instance.ts";
import { BARRIER_FILE } from "../score/scored.ts";
import { departures } from "../slate.ts";
import { outcomeOfRows } from "./outcome.ts";
import { reportOfRows } from "./report.ts";

const TEXT_COLUMN = /^(instance_id|lane|task_id|prior|arm|.*_family)$/;

function readInstances(text: string): Instance[] {
  const value = (column: string, cell: string) => {
    if (TEXT_COLUMN.test(column)) return cell;
    return cell === NOT_APPLICABLE ? null : JSON.parse(cell);
  };
  return fromCsv(text).map((row) =>
    Object.fromEntries(Object.entries(row).map(([column, cell]) => [column, value(column, cell)])),
  ) as Instance[];
}

/** The rows must be of the predictions behind the barrier, and agree with the stored grids. */
function checkRows(rows: Instance[], { read, barrier }: StoredResult): void {
  barrier(BARRIER_FILE);
  const residuals = read("residuals.jsonl").trimEnd().split("\n");
  const sealed = fromCsv(read(BARRIER_FILE));
  const who = (row?: Record<string, unknown>) =>
    `${row?.instance_id} (${row?.arm}, seed ${row?.seed})`;
  for (let i = 0; i < Math.max(rows.length, residuals.length, sealed.length); i++) {
    const stored = JSON.parse(residuals[i] ?? "{}");
    if (who(rows[i]) !== who(sealed[i]) || who(rows[i]) !== who(stored)) {
      throw new Error(
        `per_instance.csv, residuals.jsonl and ${BARRIER_FILE} differ in row ${i + 1}`,
      );
    }
    const judge = new Judge(gridFromRows(stored.baseline), gridFromRows(stored.target_grid));
    const [mask, predicted] = [stored.predicted_mask, stored.predicted_grid].map(gridFromRows);
    // The grids show no colour outside the mask.
    const { edit_color_accuracy, ...shown } = commonColumns(judge, rows[i], mask, predicted);
    for (const [column, value] of Object.entries(shown)) {
      if (rows[i][column as keyof Instance] === value) continue;
      throw new Error(`${column} of ${who(rows[i])} is not what the grids in residuals.jsonl give`);
    }
  }
}

export function rebuild(protocol: Protocol, stored: StoredResult): Rebuilt {
  const rows = readInstances(stored.read("per_instance.csv"));
  checkRows(rows, stored);
  const result = adjudicate(protocol, rows);
  const outcome = outcomeOfRows(result, stored.standing);
  const arc = rebuildArc(stored);
  return {
    ...outcome,
    report: reportOfRows(result),
    manifest: { ...arc.manifest, ...outcome.manifest },
    reasons: [...arc.reasons, ...departures(protocol, stored.settings)],
  };
}
