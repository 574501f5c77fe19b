/** From JSON to tasks. Every refusal names the file, the place and the cause. */
import { readFileSync, statSync } from "node:fs";
import { InputError, messageOf } from "../../run/mod.ts";
import { COLOR_COUNT, type Grid, gridFromRows, MAX_SIDE } from "../grid.ts";
import type { Pair, Puzzle } from "../task.ts";

/** ARC-AGI-2 has 1,000 training tasks of at most 10 + 4 pairs, in 4 MiB of JSON six levels deep. */
export const LIMITS = { fileMiB: 256, nesting: 64, tasks: 20_000, pairs: 32 };

/** UTF-8 text, without its byte-order mark. */
export function readText(file: string): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > LIMITS.fileMiB * 1024 * 1024) {
      throw new Error(`it is larger than the limit of ${LIMITS.fileMiB} MiB`);
    }
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new InputError(`${file}: cannot be read: ${messageOf(error)}`);
  }
}

export function parseJson(text: string, file: string): unknown {
  const fault = structuralFault(text);
  if (fault) throw new InputError(`${file}: ${lineAndColumn(text, fault.at)}: ${fault.cause}`);
  try {
    return JSON.parse(text);
  } catch (error) {
    const place = lineAndColumn(text, syntaxErrorAt(text));
    throw new InputError(`${file}: ${place}: broken JSON (${messageOf(error)})`);
  }
}

/** What `JSON.parse` would not report: it follows any depth, and keeps the last of equal keys. */
function structuralFault(text: string): { at: number; cause: string } | undefined {
  const open: (Set<string> | undefined)[] = []; // An object's keys so far; nothing for an array.
  let [inString, start, end] = [false, 0, 0];
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (char === '"') {
      [start, end] = [inString ? start : i, i + 1];
      inString = !inString;
    } else if (inString) i += char === "\\" ? 1 : 0;
    else if (char === "]" || char === "}") open.pop();
    else if (char === "[" || char === "{") {
      if (open.push(char === "{" ? new Set() : undefined) > LIMITS.nesting) {
        return { at: i, cause: `nested deeper than the limit of ${LIMITS.nesting}` };
      }
    } else if (char === ":") {
      const key = text.slice(start, end);
      if (open.at(-1)?.has(key)) return { at: start, cause: `the key ${key} appears twice` };
      open.at(-1)?.add(key);
    }
  }
}

/** `JSON.parse` gives no position, so a second parser looks for it. */
function syntaxErrorAt(text: string): number {
  const { visit }: typeof import("jsonc-parser") = require("jsonc-parser");
  let first = text.length;
  const onError = (_code: unknown, offset: number) => {
    first = Math.min(first, offset);
  };
  visit(text, { onError }, { disallowComments: true });
  return first;
}

function lineAndColumn(text: string, offset: number): string {
  const lines = text.slice(0, offset).split("\n");
  return `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value as a message may quote it. */
function show(value: unknown): string {
  if (value === undefined) return "missing";
  const text = JSON.stringify(value);
  return text.length > 40 ? `${text.slice(0, 37)}...` : text;
}

function parseList(value: unknown, where: string, items: string, limit: number): unknown[] {
  if (!Array.isArray(value)) {
    throw new InputError(`${where} is ${show(value)}, expected a list of ${items}`);
  }
  if (value.length === 0) throw new InputError(`${where} is empty, expected a list of ${items}`);
  if (value.length > limit) {
    throw new InputError(`${where} has ${value.length} ${items}, over the limit of ${limit}`);
  }
  return value;
}

function isColor(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < COLOR_COUNT;
}

/** `where` opens every message, as in `a.json: train[1].input`. Rows and cells count from 0. */
function parseGrid(value: unknown, where: string): Grid {
  const rows = parseList(value, where, "rows", MAX_SIDE).map((row, y) =>
    parseList(row, `${where} row ${y}`, "cells", MAX_SIDE),
  );
  rows.forEach((row, y) => {
    if (row.length !== rows[0].length) {
      throw new InputError(`${where} row ${y} has ${row.length} cells, expected ${rows[0].length}`);
    }
    const x = row.findIndex((cell) => !isColor(cell));
    if (x >= 0) {
      const found = show(row[x]);
      throw new InputError(`${where} row ${y} cell ${x} is ${found}, expected a colour 0 to 9`);
    }
  });
  return gridFromRows(rows as number[][]);
}

/** Unless `needsOutputs`, a test pair may lack its output. */
export function parsePuzzle(value: unknown, where: string, needsOutputs: boolean): Puzzle {
  if (!isObject(value)) {
    throw new InputError(`${where} is ${show(value)}, expected an object with train and test`);
  }
  const pairs = (part: "train" | "test", needsOutput: boolean) =>
    parseList(value[part], `${where}: ${part}`, "pairs", LIMITS.pairs).map((pair, i) => {
      const place = `${where}: ${part}[${i}]`;
      if (!isObject(pair)) {
        throw new InputError(`${place} is ${show(pair)}, expected an input and an output`);
      }
      const input = parseGrid(pair.input, `${place}.input`);
      const isBlank = Bun.deepEquals(pair.output ?? [], []);
      if (isBlank && !needsOutput) return { input };
      return { input, output: parseGrid(pair.output, `${place}.output`) };
    });
  return { train: pairs("train", true) as Pair[], test: pairs("test", needsOutputs) };
}

/** One task's entry in Kaggle's solutions file: an output for each of its test inputs. */
export function parseSolutions(value: unknown, where: string, inputs: number): Grid[] {
  const outputs = parseList(value, where, "outputs", LIMITS.pairs);
  if (outputs.length !== inputs) {
    throw new InputError(`${where} has ${outputs.length} outputs, expected ${inputs}`);
  }
  return outputs.map((output, i) => parseGrid(output, `${where}: output ${i}`));
}
