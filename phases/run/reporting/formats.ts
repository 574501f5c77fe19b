/** JSON, CSV and Markdown. Users' text stays text, and numbers must be finite. */
import Papa from "papaparse";
import { NOT_APPLICABLE } from "../judging/figures.ts";
import { checkJson, checkRows } from "./finite.ts";

/** What a table can hold. `null` is written as "not applicable". */
export type Cell = string | number | boolean | null;

/** The SHA-256 digest, in hex. */
export function sha256(content: string | Uint8Array): string {
  return new Bun.CryptoHasher("sha256").update(content).digest("hex");
}

/** Indented JSON with a final line end. A number that is not finite is refused. */
export function toJson(value: unknown): string {
  checkJson(value);
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** One line of JSON for each value. A number that is not finite is refused. */
export function toJsonLines(values: readonly unknown[]): string {
  for (const [i, value] of values.entries()) checkJson(value, `line ${i + 1}`);
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}

const cellText = (cell: Cell) => (cell === null ? NOT_APPLICABLE : String(cell));

/** What a spreadsheet would run, or the apostrophe that guards it. A negative number is safe. */
const NEEDS_GUARD = /^(?!-\d+(\.\d+)?(e[+-]?\d+)?$)[=+\-@\t\r']/;

/** The columns are given, so that a table without rows still has its header. */
export function toCsv<Column extends string>(
  columns: readonly Column[],
  rows: readonly Record<NoInfer<Column>, Cell>[],
): string {
  const cells = rows.map((row) => columns.map((column) => row[column]));
  checkRows(columns, cells);
  const settings = { newline: "\n", escapeFormulae: NEEDS_GUARD };
  return `${Papa.unparse([[...columns], ...cells.map((row) => row.map(cellText))], settings)}\n`;
}

/** Reads back what `toCsv` wrote, every cell as text. */
export function fromCsv(text: string): Record<string, string>[] {
  return Papa.parse<Record<string, string>>(text, {
    header: true,
    delimiter: ",",
    skipEmptyLines: true,
    transform: (cell) => cell.replace(/^'/, ""),
  }).data;
}

/** Text for a Markdown line or table cell. An underscore inside a word has no meaning there. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[\\`*[\]<>|&~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/[\r\n]+/g, " ");
}

/** A Markdown table, in which every cell stays text. */
export function markdownTable(header: readonly string[], rows: readonly Cell[][]): string {
  checkRows(header, rows);
  const line = (cells: readonly Cell[]) =>
    `| ${cells.map((cell) => escapeMarkdown(cellText(cell))).join(" | ")} |\n`;
  return [header, header.map(() => "---"), ...rows].map(line).join("");
}

/** An indented block: unlike a fence, nothing inside it can end it. */
export function markdownCode(text: string): string {
  return `${text.replace(/^/gm, "    ")}\n`;
}
