/** What the tables, the receipt and the report are all made from. */
import type { Protocol } from "../protocol.ts";
import type { Adjudication } from "../score/adjudicate.ts";
import type { Instance } from "../score/instance.ts";
import { UNCLASSIFIED } from "../score/labels.ts";

export type Result = Adjudication & { protocol: Protocol; rows: Instance[] };

/** Groups, in order of first appearance, of the rows that agree in the given columns. */
export function groupRows(rows: readonly Instance[], ...columns: (keyof Instance)[]): Instance[][] {
  const key = (row: Instance) => JSON.stringify(columns.map((column) => row[column]));
  return [...Map.groupBy(rows, key).values()];
}

/** The held-out rows of the selected seeds, a group for each lane and arm. */
export function heldOutGroups({ rows, lanes, isSelected }: Result): Instance[][] {
  const selected = rows.filter(isSelected);
  return lanes.heldOut.flatMap((lane) =>
    groupRows(
      selected.filter((row) => row.lane === lane),
      "arm",
    ),
  );
}

/** For each label, how many failed rows of the selected seeds have it first, and at all. */
export function labelCounts({ protocol, failures, isSelected }: Result) {
  const counted = failures.filter(({ row }) => isSelected(row));
  return [...Object.keys(protocol.labels), UNCLASSIFIED].map((label) => ({
    label,
    primary: counted.filter(({ labels }) => labels[0] === label).length,
    any: counted.filter(({ labels }) => labels.includes(label)).length,
  }));
}
