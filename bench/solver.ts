/**
 * The solver's scores, CPU time and memory on a folder of tasks with known outputs:
 *
 *     bun bench/solver.ts --data FOLDER --log FILE [--groups CSV] [--effort standard] [--disguise]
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
import {
  Budget,
  type Candidate,
  EFFORTS,
  type Effort,
  FAMILIES,
  solve,
} from "../phases/solver/mod.ts";
import { chooseAttempts } from "../phases/solver/ranking.ts";

const options = new Command()
  .requiredOption("--data <path>", "the tasks")
  .requiredOption("--log <file>", "JSON lines, one for each task")
  .option(
    "--groups <csv>",
    "task_id,origin: only these tasks, in this order, and a row for each origin",
  )
  .addOption(new Option("--effort <amount>").choices(Object.keys(EFFORTS)).default("quick"))
  .option("--disguise", "transpose each task, and shuffle its colours 1 to 9")
  .option("--seconds <n>", "start no task after this much CPU time", wholeNumber(0))
  .parse()
  .opts<{
    data: string;
    log: string;
    groups?: string;
    effort: Effort;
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
  Bun.gc(true); // As `phases/solve.ts` does.
  const { candidates } = solve(problem, { budget: new Budget(EFFORTS[options.effort]) });
  const seconds = cpuSeconds() - start;

  const solves = (pool: readonly Candidate[], attempts = 2) =>
    chooseAttempts(problem, pool).every((pair, i) =>
      pair.slice(0, attempts).some(({ grid }) => sameGrid(grid, asked[i].output)),
    );
  const names = FAMILIES.map(({ name }) => name);
  const among = (test: (family: string) => boolean) =>
    candidates.filter(({ program }) => program.every(({ family }) => test(family)));
  return {
    id,
    seconds,
    peakMiB: process.resourceUsage().maxRSS / 1024,
    solved: solves(candidates),
    first: solves(candidates, 1),
    alone: names.filter((name) => solves(among((family) => family === name))),
    without: names.filter((name) => solves(among((family) => family !== name))),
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
    ["Origin", "Tasks", "Solved", "At the first attempt", "Mean CPU s", "Most CPU s", "Peak MiB"],
    groups.map(({ origin, done, count }) => [
      origin,
      done.length,
      count(({ solved }) => solved),
      count(({ first }) => first),
      mean(done.map(({ seconds }) => seconds))?.toFixed(2) ?? null,
      Math.max(0, ...done.map(({ seconds }) => seconds)).toFixed(1),
      Math.round(Math.max(0, ...done.map(({ peakMiB }) => peakMiB))),
    ]),
  ),
);
console.log(
  markdownTable(
    ["Family: solved alone (lost without it)", ...groups.map(({ origin }) => origin)],
    FAMILIES.map(({ name }) => [
      name,
      ...groups.map(
        ({ count }) =>
          `${count(({ alone }) => alone.includes(name))} (${count(({ solved, without }) => solved && !without.includes(name))})`,
      ),
    ]),
  ),
);
