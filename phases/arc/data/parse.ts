/** From JSON to tasks. Every refusal names the file, the place and the cause. */
import { InputError } from "../../run/mod.ts";
import { COLOR_COUNT, type Grid, gridFromRows, MAX_SIDE } from "../grid.ts";
import type { Pair, Puzzle, Task } from "../task.ts";

/** ARC-AGI-2 has 1,000 training tasks of at most 10 + 4 pairs. */
export const LIMITS = { tasks: 20_000, pairs: 32 };

export function checkTaskCount(count: number, path: string): void {
  if (count <= LIMITS.tasks) return;
  throw new InputError(`${path}: holds ${count} tasks, over the limit of ${LIMITS.tasks}`);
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

/** A grid from JSON, checked. `where` opens every message, as in `a.json: train[1].input`. */
export function parseGrid(value: unknown, where: string): Grid {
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

/** `value` is the puzzle's entry in Kaggle's solutions file: an output for each test input. */
export function withSolutions({ train, test }: Puzzle, value: unknown, where: string): Task {
  const outputs = parseList(value, where, "outputs", LIMITS.pairs);
  if (outputs.length !== test.length) {
    throw new InputError(`${where} has ${outputs.length} outputs, expected ${test.length}`);
  }
  const outputOf = (i: number) => parseGrid(outputs[i], `${where}: output ${i}`);
  return { train, test: test.map(({ input }, i) => ({ input, output: outputOf(i) })) };
}
