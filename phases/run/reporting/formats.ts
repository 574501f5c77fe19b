/** JSON, CSV, Markdown and shell text. Users' text stays text, and numbers must be finite. */
import Papa from "papaparse";
import { finite, NOT_APPLICABLE } from "../judging/figures.ts";

/** What a table can hold. `null` is written as "not applicable". */
export type Cell = string | number | boolean | null;

/** The SHA-256 digest, in hex. */
export function sha256(content: string | Uint8Array): string {
  return new Bun.CryptoHasher("sha256").update(content).digest("hex");
}

/** `JSON.stringify` would turn NaN into null, which our files use for "not applicable". */
function refuseNonFinite(key: string, value: unknown): unknown {
  return typeof value === "number" ? finite(value, `"${key}"`) : value;
}

/** Indented JSON with a final line end. A number that is not finite is refused. */
export function toJson(value: unknown): string {
  return `${JSON.stringify(value, refuseNonFinite, 2)}\n`;
}

/** One line of JSON for each value. A number that is not finite is refused. */
export function toJsonLines(values: readonly unknown[]): string {
  return values.map((value) => `${JSON.stringify(value, refuseNonFinite)}\n`).join("");
}

function cellText(cell: Cell, column: string): string {
  if (cell === null) return NOT_APPLICABLE;
  return String(typeof cell === "number" ? finite(cell, `"${column}"`) : cell);
}

/** What a spreadsheet would run, or the apostrophe that guards it. A negative number is safe. */
const NEEDS_GUARD = /^(?!-\d+(\.\d+)?(e[+-]?\d+)?$)[=+\-@\t\r']/;

/** The columns are given, so that a table without rows still has its header. */
export function toCsv<Column extends string>(
  columns: readonly Column[],
  rows: readonly Record<NoInfer<Column>, Cell>[],
): string {
  const cells = rows.map((row) => columns.map((column) => cellText(row[column], column)));
  const settings = { newline: "\n", escapeFormulae: NEEDS_GUARD };
  return `${Papa.unparse([[...columns], ...cells], settings)}\n`;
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
  const line = (cells: readonly Cell[]) =>
    `| ${cells.map((cell, i) => escapeMarkdown(cellText(cell, header[i]))).join(" | ")} |\n`;
  return [header, header.map(() => "---"), ...rows].map(line).join("");
}

/** An indented block: unlike a fence, nothing inside it can end it. */
export function markdownCode(text: string): string {
  return `${text.replace(/^/gm, "    ")}\n`;
}

/** A command line that a POSIX shell splits into exactly these words. */
export function shellCommand(words: readonly string[]): string {
  const quote = (word: string) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return words.map(quote).join(" ");
}
