/** Reads a user's register: a table of `task_id,prior,split`, as a spreadsheet might save it. */
import Papa from "papaparse";
import { InputError, readText } from "../../run/mod.ts";
import { type RegisterEntry, SPLITS } from "../register.ts";
import type { TaskSource } from "./source.ts";

const COLUMNS = ["task_id", "prior", "split"];

/** `Color Role` and `color-role` both mean `color_role`. */
function toName(text: string): string {
  return text.toLowerCase().replace(/[\s-]+/g, "_");
}

/** Drops spaces, the quotes that follow one, and the apostrophe that marks a cell as text. */
function bareText(cell: string): string {
  return cell
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replace(/^'/, "");
}

/** The delimiter is whichever one makes a header appear; a title above it would mislead a guess. */
function findTable(file: string) {
  const text = readText(file).replace(/\r\n?/g, "\n");
  const isHeader = (row: string[]) => COLUMNS.every((name) => row.map(toName).includes(name));
  const readings = [",", ";", "\t", "|"].map((delimiter) => {
    const { data, errors } = Papa.parse<string[]>(text, { delimiter });
    const rows = data.map((row) => row.map(bareText));
    return { rows, errors, header: rows.findIndex(isHeader) };
  });
  const table = readings.find(({ header }) => header >= 0);
  // After a stray quote the parser joins rows into one cell, so no error may be passed over.
  const [broken] = (table ?? readings[0]).errors;
  if (broken) throw new InputError(`${file}: row ${(broken.row ?? 0) + 1}: ${broken.message}`);
  if (!table) throw new InputError(`${file}: found no header row with ${COLUMNS.join(", ")}`);
  return table;
}

/** Spreadsheets drop the zeros of 00576224, and may show an id as 1.37E+07 or 13,713,586. */
function explainUnknownId(id: string, source: TaskSource): string {
  const number = Number(id.replace(/^(\d),(\d+e)/i, "$1.$2").replace(/[,\s]/g, ""));
  const original = source.ids.filter((known) => Number(known) === number);
  const isWhole = /^[0-9a-f]{8}$/i.test(id) && original.length === 0;
  if (Number.isNaN(number) || isWhole) return `task ${JSON.stringify(id)} is not in ${source.path}`;
  const guess = original.length === 1 ? ` (it was probably ${original[0]})` : "";
  return (
    `task id ${id} looks as if a spreadsheet turned it into a number${guess}. ` +
    "Format the column as text and enter the id again."
  );
}

export function readRegister(file: string, source: TaskSource): RegisterEntry[] {
  const { rows, header } = findTable(file);
  const names = rows[header].map(toName);
  const twice = COLUMNS.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (twice) throw new InputError(`${file}: row ${header + 1}: two columns are named ${twice}`);

  const exactIds = new Set(source.ids);
  const idsByLowerCase = new Map(source.ids.map((id) => [id.toLowerCase(), id]));
  const firstRow = new Map<string, number>();
  const entries: RegisterEntry[] = [];
  rows.forEach((row, index) => {
    if (index <= header || row.every((cell) => cell === "")) return;
    const refuse = (cause: string) => new InputError(`${file}: row ${index + 1}: ${cause}`);
    const [id, prior, splitText] = COLUMNS.map((name) => row[names.indexOf(name)] ?? "");

    if (`${id}${prior}${splitText}`.includes("\n")) {
      throw refuse("a quoted cell runs over several lines; is a quotation mark missing?");
    }
    if (id === "") throw refuse("the task id is empty");
    const taskId = exactIds.has(id) ? id : idsByLowerCase.get(id.toLowerCase());
    if (taskId === undefined) throw refuse(explainUnknownId(id, source));
    if (firstRow.has(taskId)) {
      throw refuse(`task ${taskId} is a duplicate of row ${firstRow.get(taskId)}`);
    }
    firstRow.set(taskId, index + 1);

    const split = SPLITS.find((name) => name === toName(splitText));
    if (!split)
      throw refuse(
        `the split is ${JSON.stringify(splitText)}, expected one of ${SPLITS.join(", ")}`,
      );
    entries.push({ taskId, prior: toName(prior) || null, split });
  });
  if (entries.length === 0) throw new InputError(`${file}: lists no task below its header`);
  return entries;
}
