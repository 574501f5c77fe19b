/** `--candidates`: answers from other systems, and the rule that ranks them with ours. */
import { portable } from "../../engine/mod.ts";
import { type Grid, gridKey, parseGrid } from "../arc/mod.ts";
import { counted, InputError, readJsonValues, sha256, total } from "../run/mod.ts";
import type { Answer } from "./method.ts";
import type { Task } from "./tasks.ts";

/** One answer in a user's file. */
export interface Offer {
  readonly id: string;
  readonly query: number;
  readonly grid: Grid;
  readonly probability?: number;
  /** Opens messages about it. */
  readonly where: string;
}

/** Of an answer that comes without one: the first for its test input. Each later one gets half. */
const ASSUMED_PROBABILITY = 0.4;

const ROW = "{ task_id, test_index, grid, probability }";

function parseRow(row: unknown, where: string): Offer {
  const { task_id, test_index: query, grid, probability } = Object(row);
  const refusal = (field: string, found: unknown, expected: string) => {
    const shown = JSON.stringify(found)?.slice(0, 40) ?? "missing";
    return new InputError(`${where}: ${field} is ${shown}, expected ${expected}`);
  };
  if (!/string|number/.test(typeof task_id)) throw refusal("task_id", task_id, `a row ${ROW}`);
  if (!(Number.isInteger(query) && query >= 0)) {
    throw refusal("test_index", query, "a whole number, from 0");
  }
  const chance = probability ?? undefined;
  if (chance !== undefined && !(typeof chance === "number" && chance >= 0 && chance <= 1)) {
    throw refusal("probability", chance, "a number from 0 to 1");
  }
  const checked = parseGrid(grid, `${where}: grid`);
  return { id: String(task_id), query, grid: checked, probability: chance, where };
}

function isSubmission(value: unknown): value is Record<string, unknown> {
  if (Array.isArray(value)) return false;
  const entries = Object.values(Object(value)).flat();
  return entries.some((entry) => "attempt_1" in Object(entry) || "attempt_2" in Object(entry));
}

/** The answers in a submission, or in rows as JSON or JSON Lines. A bad one costs only itself. */
export function readOffers(file: string): { offers: Offer[]; faults: string[] } {
  const [offers, faults] = [[] as Offer[], [] as string[]];
  function unlessBad(read: () => unknown): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(error.message);
    }
  }
  function takeTask([id, inputs]: [string, unknown]): void {
    for (const [query, attempts] of [inputs].flat().entries()) {
      const { attempt_1, attempt_2 } = Object(attempts);
      const where = `${file}: task ${id}[${query}]`;
      const given = Object.entries({ attempt_1, ...(attempt_2 && { attempt_2 }) });
      for (const [name, rows] of given) {
        unlessBad(() =>
          offers.push({ id, query, grid: parseGrid(rows, `${where}.${name}`), where }),
        );
      }
    }
  }
  const takeRow = (row: unknown, place: string) =>
    unlessBad(() => offers.push(parseRow(row, `${file}: ${place}`)));

  for (const { line = 1, parse } of readJsonValues(file)) {
    unlessBad(() => {
      const value = parse();
      if (isSubmission(value)) Object.entries(value).forEach(takeTask);
      else if (!Array.isArray(value)) takeRow(value, `line ${line}`);
      else for (const [i, row] of value.entries()) takeRow(row, `row ${i + 1}`);
    });
  }
  if (offers.length === 0 && faults.length > 0) throw new InputError(faults[0]);
  return { offers, faults };
}

/** What one system gives each query of each task. */
export type Offered = ReadonlyMap<string, readonly (readonly Answer[])[]>;

/** A grid that is offered twice counts once, at its highest probability. */
function distinctAnswers(offers: readonly Offer[]): Answer[] {
  const groups = Map.groupBy(offers, ({ grid }) => gridKey(grid)).values();
  return [...groups].map((same, rank) => ({
    grid: same[0].grid,
    probability: Math.max(
      ...same.map(({ probability }) => probability ?? ASSUMED_PROBABILITY / portable.pow(2, rank)),
    ),
  }));
}

/** `ids` are those of the whole set, of which `tasks` may be a part. */
export function readCandidates(file: string, tasks: readonly Task[], ids: readonly string[]) {
  const { offers, faults } = readOffers(file);
  const byTask = Map.groupBy(offers, ({ id }) => id);
  const offered: Offered = new Map(
    tasks.map(({ id, problem: { queries } }) => {
      const own = byTask.get(id) ?? [];
      for (const { query, where } of own.filter(({ query }) => query >= queries.length)) {
        const has = counted(queries.length, "test input");
        faults.push(`${where}: test_index is ${query}, but ${id} has ${has}, counted from 0`);
      }
      return [id, queries.map((_, q) => distinctAnswers(own.filter(({ query }) => query === q)))];
    }),
  );
  const used = [...offered.values()].flat(2);
  const unknown = [...new Set(byTask.keys()).difference(new Set(ids))];
  const named = unknown.slice(0, 6).join(", ") + (unknown.length > 6 ? " and more" : "");
  const rest = unknown.length > 0 ? ` Its other tasks are not in this set: ${named}.` : "";
  const content = [...offered].map(([id, queries]) => [
    id,
    queries.map((answers) => answers.map(({ grid, probability }) => [gridKey(grid), probability])),
  ]);
  return {
    offered,
    faults,
    digest: sha256(JSON.stringify(content)),
    notice: `Took ${counted(used.length, "candidate")} from ${file}.${rest}`,
  };
}

export interface Ranked extends Answer {
  /** The method's name, `file 1` for the first `--candidates`, and so on. */
  readonly sources: readonly string[];
}

/**
 * One query's answers from all sources, the likeliest first. A grid's probability is the chance that
 * at least one of its sources is right, were they independent. A tie goes to the earlier source.
 */
export function rank(bySource: Record<string, readonly Answer[]>): Ranked[] {
  const all = Object.entries(bySource).flatMap(([source, answers]) =>
    answers.map((answer) => ({ source, answer })),
  );
  const merged = [...Map.groupBy(all, ({ answer }) => gridKey(answer.grid)).values()].map(
    (same) => ({
      ...same[0].answer,
      probability: same.reduce((p, { answer }) => p + (1 - p) * answer.probability, 0),
      sources: same.map(({ source }) => source),
    }),
  );
  // At most one can be right.
  const sum = Math.max(1, total(merged.map(({ probability }) => probability)));
  return merged
    .sort((a, b) => b.probability - a.probability)
    .map((answer) => ({ ...answer, probability: answer.probability / sum }));
}
