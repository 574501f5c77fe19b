/**
 * Trains the solver's guide and confidence model again, to the same bytes. See solver/README.md.
 *
 * The solver first searches the seen development tasks with its guesses alone, and learns from the
 * programs that were right. It then searches the held-back ones, which only calibrate its probabilities.
 */
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { Command } from "commander";
import { portable } from "../engine/mod.ts";
import { dataPath, type Grid, openPuzzles, PROTOCOL_REGISTER, sameGrid } from "./arc/mod.ts";
import { SEALED } from "./branch-e/register.ts";
import { readText, sha256, toJsonLines } from "./run/mod.ts";
import { CELLS } from "./solver/layers/features.ts";
import { factsOf } from "./solver/learning/facts.ts";
import { keyOf, type Model, readModel, UNTRAINED } from "./solver/learning/model.ts";
import {
  calibrate,
  encodeModel,
  fitConfidence,
  fitGuide,
  type Usage,
  type Verdict,
} from "./solver/learning/training.ts";
import { Budget, EFFORTS, FAMILIES, type Problem } from "./solver/mod.ts";
import { OPERATIONS } from "./solver/pictures/operations.ts";
import { ACTIONS } from "./solver/scenes/drawing.ts";
import { OBJECTS } from "./solver/scenes/language.ts";
import { SEGMENTATIONS } from "./solver/scenes/segmentations.ts";
import { type Found, Search, SHARES } from "./solver/search.ts";
import { distinct, log2, sum } from "./solver/tools.ts";

/** What one search teaches. */
export interface Lesson {
  readonly usages: readonly Usage[];
  readonly verdicts: readonly Verdict[];
}

type Table = readonly (readonly [row: string, bits: number])[];

/** The work for each seen task. */
const LESSON_WORK = 4e8;
/** A task that is solved with less work than this teaches less about where work should go. */
const HARD_WORK = 1e8;

const tableOf = (rows: Record<string, { bits: number }>, prefix = ""): Table =>
  Object.entries(rows).map(([name, { bits }]) => [prefix + name, bits]);

/** The sets of rows among which a rule chooses. */
const TABLES: Table[] = [
  tableOf(OPERATIONS),
  tableOf(ACTIONS),
  tableOf(SEGMENTATIONS, "each "),
  tableOf(CELLS.rows).filter(([name]) => !(name in OBJECTS.rows)),
  ...Map.groupBy(tableOf(OBJECTS.rows), ([name]) => OBJECTS.rows[name].type).values(),
];
const FAMILY_TABLE: Table = FAMILIES.map(({ name }) => [
  `the family ${name}`,
  6 - log2(64 * (SHARES[name] ?? 1)),
]);

/** The texts in a rule, among which are the names of its rows. */
function textsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return [key === "segmentation" ? `each ${value}` : value];
  return Object.entries(typeof value === "object" && value ? value : {}).flatMap(([name, each]) =>
    textsIn(each, name),
  );
}

/** Adds to a usage that some of a table's rows were chosen, each with this weight. */
function record(
  { used, expected }: Usage,
  table: Table,
  chosen: readonly string[],
  weight: number,
): void {
  const own = chosen.filter((row) => table.some(([name]) => name === row));
  for (const key of own.map(keyOf)) used[key] = (used[key] ?? 0) + weight;
  // The guesses expect each row in proportion to 2 to the power of minus its bits.
  const odds = table.map(([, bits]) => portable.exp(-Math.LN2 * bits));
  const scale = (own.length * weight) / sum(odds, (each) => each);
  for (const [i, [row]] of own.length ? table.entries() : [])
    expected[keyOf(row)] = (expected[keyOf(row)] ?? 0) + scale * odds[i];
}

/** The choices that the cheapest right programs made. Together they count as one program. */
function usagesOf({ problem, forms }: Search, right: readonly Found[]): Usage[] {
  const good = right.filter(({ cost }) => cost <= Math.min(60, right[0].cost + 6));
  const finds = distinct(
    good,
    ({ form, program }) => `${forms.indexOf(form)} ${program.at(-1)?.family}`,
  );
  const difficulty =
    Math.min(1, Math.min(...finds.map(({ work }) => work)) / HARD_WORK) / finds.length;
  const blank = (of: Problem): Usage => ({ facts: factsOf(of), used: {}, expected: {} });
  const ofForms = blank(problem);
  const offered: Table = forms.map(({ name, weight }) => [
    `the form ${name}`,
    16 - log2(65536 * weight),
  ]);
  const ofRules = finds.map(({ form, program }) => {
    const [usage, { family, rule }] = [blank(form.problem), program[program.length - 1]];
    record(ofForms, offered, [`the form ${form.name}`], difficulty);
    record(usage, FAMILY_TABLE, [`the family ${family}`], difficulty);
    for (const table of TABLES) record(usage, table, textsIn(rule), 1 / finds.length);
    return usage;
  });
  return finds.length ? [ofForms, ...ofRules] : [];
}

/** The lesson of a search whose queries have these outputs. */
export function lessonOf(search: Search, outputs: readonly Grid[]): Lesson {
  const { problem } = search;
  const isRight = (found: Found) =>
    found.matched === problem.demonstrations.length &&
    found.outputs.every((grid, q) => grid && sameGrid(grid, outputs[q]));
  const verdicts = outputs.map((output, q) => {
    const weighed = search.ranking.weigh(search.found, q);
    return {
      answers: weighed.map(({ evidence }) => evidence),
      right: weighed.findIndex(({ answer }) => sameGrid(answer.grid, output)),
    };
  });
  return {
    usages: usagesOf(
      search,
      search.found.filter(isRight).sort((a, b) => a.cost - b.cost),
    ),
    verdicts,
  };
}

/** The bytes of a model. `study` searches a task, and is given the model so far for a held-back one. */
export async function train(
  seen: readonly string[],
  heldBack: readonly string[],
  study: (id: string, model: Model, work: number) => Lesson,
): Promise<Uint8Array> {
  const lessons = seen.map((id) => study(id, UNTRAINED, LESSON_WORK));
  const usages = lessons.flatMap((lesson) => lesson.usages);
  const keys = [...new Set(usages.flatMap(({ expected }) => Object.keys(expected)))].sort();
  const guide = await fitGuide(usages, keys);
  const confidence = await fitConfidence(lessons.flatMap(({ verdicts }) => verdicts));
  const draft = await readModel(await encodeModel(keys, guide, confidence));
  const verdicts = heldBack.flatMap((id) => study(id, draft, EFFORTS.quick).verdicts);
  return encodeModel(
    keys,
    guide,
    confidence,
    verdicts.length ? await calibrate(confidence, verdicts) : confidence,
  );
}

/** The tasks that are neither sealed nor the register's validation and test tasks, and their held-back third. */
export function developmentSplit(ids: readonly string[]): { seen: string[]; heldBack: string[] } {
  const barred = new Set([
    ...SEALED,
    ...PROTOCOL_REGISTER.filter(({ split }) => split !== "train").map(({ taskId }) => taskId),
  ]);
  const isHeldBack = (id: string) => Number.parseInt(sha256(id).slice(0, 8), 16) % 3 === 0;
  const open = ids.filter((id) => !barred.has(id));
  return { seen: open.filter((id) => !isHeldBack(id)), heldBack: open.filter(isHeldBack) };
}

if (import.meta.main) {
  const command = new Command("train-solver")
    .description("Train the solver's guide and confidence model on ARC-AGI-2's development tasks.")
    .option("--data <path>", "ARC-AGI-2's training tasks")
    .option("--download", "fetch them into the cache, and use them")
    .requiredOption("--out <file>", "where to write the weights")
    .option("--log <file>", "keeps each task's lesson, so that a run of the same code can resume")
    .parse();
  const { out, log, ...options } = command.opts<{
    data?: string;
    download?: boolean;
    out: string;
    log?: string;
  }>();
  const source = openPuzzles(
    (await dataPath(options)) ?? command.error("error: give --data or --download"),
  );
  if (source.heldOut) command.error("error: the solver is not trained on an evaluation split");
  const lines = log && existsSync(log) ? readText(log).split("\n").filter(Boolean) : [];
  const known = new Map<string, Lesson>(lines.map((line) => JSON.parse(line)));
  const { seen, heldBack } = developmentSplit(source.ids);
  const bytes = await train(seen, heldBack, (id, model, work) =>
    known.getOrInsertComputed(id, () => {
      const { train: demonstrations, test } = source.read(id);
      const outputs = test.map(
        ({ output }) => output ?? command.error(`error: ${id} has no test output`),
      );
      const problem = { demonstrations, queries: test.map(({ input }) => input) };
      const lesson = lessonOf(new Search(problem, FAMILIES, model, new Budget(work)), outputs);
      if (log) appendFileSync(log, toJsonLines([[id, lesson]]));
      return lesson;
    }),
  );
  writeFileSync(out, bytes);
  console.log(
    `Trained on ${seen.length} tasks and calibrated on ${heldBack.length}. Wrote ${out}.`,
  );
}
