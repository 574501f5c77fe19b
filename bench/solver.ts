/**
 * The solver's scores, CPU time and memory on a folder of tasks with known outputs:
 *
 *     bun bench/solver.ts --data FOLDER --log FILE [--groups CSV] [--effort standard] [--costs fitted]
 *
 * Each task's figures are added to the log, and tasks that it already has are skipped.
 */
import { appendFileSync, existsSync } from "node:fs";
import { Command, Option } from "commander";
import { type Grid, openPuzzles, type Pair, sameGrid, transform } from "../phases/arc/mod.ts";
import {
  fromCsv,
  markdownTable,
  mean,
  readText,
  sha256,
  toJsonLines,
  wholeNumber,
} from "../phases/run/mod.ts";
import { type Model, TRAINED } from "../phases/solver/learning/model.ts";
import {
  Budget,
  type Candidate,
  EFFORTS,
  type Effort,
  FAMILIES,
  type Program,
} from "../phases/solver/mod.ts";
import { Search } from "../phases/solver/search.ts";

/** The shipped model, and the same with less of its guide. */
const { guide } = TRAINED as Required<Model>;
const MODELS: Record<string, Model> = {
  guide: TRAINED,
  fitted: {
    ...TRAINED,
    guide: { ...guide, output: { ...guide.output, values: guide.output.values.map(() => 0) } },
  },
  guessed: { ...TRAINED, guide: undefined },
};

/** Scores are also given for searches with this many times less work. */
const SHORTER = [4, 16];

/** Whether a program rests on each idea. */
const IDEAS: Record<string, (program: Program) => boolean> = {
  ...Object.fromEntries(
    FAMILIES.map(({ name }) => [
      name,
      (program: Program) => program.some(({ family }) => family === name),
    ]),
  ),
  "parts and crops": (program) =>
    program.some((pass) =>
      pass.simplifications.some(({ kind }) =>
        ["parts", "start", "window", "finish", "aside"].includes(kind),
      ),
    ),
  "later passes": (program) => program.length > 1,
};

const options = new Command()
  .requiredOption("--data <path>", "the tasks")
  .requiredOption("--log <file>", "JSON lines, one for each task")
  .option(
    "--groups <csv>",
    "task_id,origin: only these tasks, in this order, and a row for each origin",
  )
  .addOption(new Option("--effort <amount>").choices(Object.keys(EFFORTS)).default("quick"))
  .addOption(new Option("--costs <kind>").choices(Object.keys(MODELS)).default("guide"))
  .option("--disguise", "transpose each task, and shuffle its colours 1 to 9")
  .option("--seconds <n>", "start no task after this much CPU time", wholeNumber(0))
  .parse()
  .opts<{
    data: string;
    log: string;
    groups?: string;
    effort: Effort;
    costs: string;
    disguise?: boolean;
    seconds?: number;
  }>();

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function disguiseFor(id: string): (grid: Grid) => Grid {
  const colors = [
    0,
    ...[1, 2, 3, 4, 5, 6, 7, 8, 9].sort((a, b) =>
      sha256(`${id} ${a}`) < sha256(`${id} ${b}`) ? -1 : 1,
    ),
  ];
  return (grid) =>
    transform({ ...grid, cells: grid.cells.map((color) => colors[color]) }, "transpose");
}

const source = openPuzzles(options.data);

function measure(id: string) {
  const show = options.disguise ? disguiseFor(id) : (grid: Grid) => grid;
  const { train, test } = source.read(id);
  if (test.some(({ output }) => !output)) throw new Error(`${id} has no test output to score`);
  const [demonstrations, asked] = [train, test as Pair[]].map((pairs) =>
    pairs.map(({ input, output }) => ({ input: show(input), output: show(output) })),
  );
  const problem = { demonstrations, queries: asked.map(({ input }) => input) };

  const start = cpuSeconds();
  const {
    found: candidates,
    ranking,
    work,
  } = new Search(problem, FAMILIES, MODELS[options.costs], new Budget(options.effort));
  const answers = ranking.answers(candidates);
  const seconds = cpuSeconds() - start;

  const solves = (pool: readonly Candidate[], attempts = 2) =>
    ranking
      .answers(pool)
      .every((pair, i) =>
        pair.slice(0, attempts).some(({ grid }) => sameGrid(grid, asked[i].output)),
      );
  const names = Object.keys(IDEAS);
  return {
    id,
    seconds,
    work,
    peakMiB: process.resourceUsage().maxRSS / 1024,
    solved: solves(candidates),
    first: solves(candidates, 1),
    // More work extends the same search, so what was found early is what a shorter one finds.
    early: SHORTER.map((times) =>
      solves(candidates.filter((found) => times * found.work <= EFFORTS[options.effort])),
    ),
    firsts: answers.map(([{ probability, grid }], i) => ({
      probability,
      right: sameGrid(grid, asked[i].output),
    })),
    without: names.filter((name) =>
      solves(candidates.filter(({ program }) => !IDEAS[name](program))),
    ),
  };
}

type Row = ReturnType<typeof measure>;
const logged = existsSync(options.log) ? readText(options.log).split("\n").filter(Boolean) : [];
const rows = new Map(logged.map((line): Row => JSON.parse(line)).map((row) => [row.id, row]));
const tasks = options.groups
  ? fromCsv(readText(options.groups))
  : source.ids.map((task_id) => ({ task_id, origin: "all" }));

for (const { task_id: id } of tasks) {
  if (rows.has(id) || cpuSeconds() >= (options.seconds ?? Infinity)) continue;
  rows.set(id, measure(id));
  appendFileSync(options.log, toJsonLines([rows.get(id)]));
}

const groups = [...Map.groupBy(tasks, ({ origin }) => origin)].map(([origin, members]) => {
  const done = members.flatMap(({ task_id }) => rows.get(task_id) ?? []);
  return { origin, done, count: (test: (row: Row) => boolean) => done.filter(test).length };
});
console.log(
  markdownTable(
    [
      "Origin",
      "Tasks",
      "Solved",
      "At the first attempt",
      ...SHORTER.map((times) => `With 1/${times} of the work`),
      "Mean CPU s",
      "Most CPU s",
      "Peak MiB",
    ],
    groups.map(({ origin, done, count }) => [
      origin,
      done.length,
      count(({ solved }) => solved),
      count(({ first }) => first),
      ...SHORTER.map((_, i) => count(({ early }) => early[i])),
      mean(done.map(({ seconds }) => seconds))?.toFixed(2) ?? null,
      Math.max(0, ...done.map(({ seconds }) => seconds)).toFixed(1),
      Math.round(Math.max(0, ...done.map(({ peakMiB }) => peakMiB))),
    ]),
  ),
);
console.log(
  markdownTable(
    ["Tasks lost without it", ...groups.map(({ origin }) => origin)],
    Object.keys(IDEAS).map((name) => [
      name,
      ...groups.map(({ count }) =>
        count(({ solved, without }) => solved && !without.includes(name)),
      ),
    ]),
  ),
);

const BINS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01];
console.log(
  markdownTable(
    ["Probability: right (expected) of first attempts", ...groups.map(({ origin }) => origin)],
    BINS.slice(1).map((end, i) => [
      `from ${BINS[i]}`,
      ...groups.map(({ done }) => {
        const own = done
          .flatMap(({ firsts }) => firsts)
          .filter(({ probability }) => probability >= BINS[i] && probability < end);
        const expected = own.reduce((total, { probability }) => total + probability, 0);
        return `${own.filter(({ right }) => right).length} (${expected.toFixed(1)}) of ${own.length}`;
      }),
    ]),
  ),
);
