/** Tables and paragraphs for a terminal. */
import { NOT_APPLICABLE } from "../../run/mod.ts";

export function aligned(rows: readonly string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => (cell === NOT_APPLICABLE ? "n/a" : cell)));
  const widths = cells[0].map((_, i) => Math.max(...cells.map((row) => Bun.stringWidth(row[i]))));
  const pad = (cell: string, i: number) => cell + " ".repeat(widths[i] - Bun.stringWidth(cell));
  return cells.map((row) => row.map(pad).join("  ").trimEnd());
}

export function wrapped(text: string): string {
  return Bun.wrapAnsi(text, 100);
}
