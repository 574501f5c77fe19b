/** Rows as CSV, and back again. Every number keeps all its digits. */

import { type Cell, fromCsv, NOT_APPLICABLE, toCsv } from "../run/mod.ts";

const NAMES = ["scene", "family", "arm", "figure", "against", "system"];

export const toTable = (rows: readonly object[]): string =>
  toCsv(Object.keys(rows[0] ?? { scene: "" }), rows as Record<string, Cell>[]);

export function fromTable<Row>(csv: string): Row[] {
  const typed = ([column, cell]: [string, string]) => {
    if (NAMES.includes(column)) return [column, cell];
    if (cell === NOT_APPLICABLE) return [column, null];
    return [column, column.startsWith("kind") ? cell : JSON.parse(cell)];
  };
  return fromCsv(csv).map((row) => Object.fromEntries(Object.entries(row).map(typed)));
}
