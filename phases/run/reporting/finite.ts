/**
 * No NaN or infinity reaches a table or a JSON file, where it would turn into the `null` that means
 * "not applicable". The error says where the figure stands, so that its cause can be found.
 */
import { finite } from "../judging/figures.ts";

type Fields = readonly (readonly [name: string, value: unknown])[];

const isBad = (value: unknown): value is number =>
  typeof value === "number" && !Number.isFinite(value);

/** A row's first few names and whole numbers, as in ` (arm "wide", seed 3)`. */
function identity(fields: Fields): string {
  const cells = fields
    .filter(([, value]) => Number.isInteger(value) || typeof value === "string")
    .slice(0, 5)
    .map(([name, value]) => `${name} ${JSON.stringify(value).slice(0, 60)}`.trim());
  return cells.length > 0 ? ` (${cells.join(", ")})` : "";
}

export function checkRows(header: readonly string[], rows: readonly (readonly unknown[])[]): void {
  for (const [i, row] of rows.entries()) {
    const column = row.findIndex(isBad);
    if (column < 0) continue;
    const which = identity(header.map((name, j) => [name, row[j]]));
    finite(row[column] as number, `"${header[column]}" in row ${i + 1}${which}`);
  }
}

/** The first bad number, with the keys that lead to it and the fields of the objects around it. */
function findBad(value: unknown): { bad: number; path: string[]; around: Fields } | undefined {
  if (isBad(value)) return { bad: value, path: [], around: [] };
  if (typeof value !== "object" || value === null) return undefined;
  if ("toJSON" in value && typeof value.toJSON === "function") return findBad(value.toJSON());
  const parts = Array.isArray(value) ? value : Object.values(value);
  for (let i = 0; i < parts.length; i++) {
    const found = findBad(parts[i]);
    if (!found) continue;
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    return {
      bad: found.bad,
      path: [isList ? `[${i}]` : `.${Object.keys(value)[i]}`, ...found.path],
      around: [...found.around, ...(isList ? [] : Object.entries(value))],
    };
  }
  return undefined;
}

/** `place` says where the value itself stands, as in "line 3". */
export function checkJson(value: unknown, place?: string): void {
  const found = findBad(value);
  if (!found) return;
  const path = found.path.join("").replace(/^\./, "");
  const what = path ? `"${path}"` : "the value";
  finite(found.bad, `${what}${place ? ` in ${place}` : ""}${identity(found.around)}`);
}
