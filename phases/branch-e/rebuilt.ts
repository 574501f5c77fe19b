/** A representation in any language: `grids` lists the demonstrations, and `--rebuilt` reads them back. */
import { parse } from "node:path";
import { type Grid, gridId, gridKey, gridsTool, parseGrid } from "../arc/mod.ts";
import { InputError, readJsonValues, sha256 } from "../run/mod.ts";
import { roundTrip } from "./arms.ts";
import type { Question } from "./questions.ts";
import { gridsIn } from "./reconstruction/moves.ts";
import { addTaskOptions, loadTasks, type TaskOptions } from "./tasks.ts";

export const listGrids = gridsTool<TaskOptions>({
  needed: "a round trip for --rebuilt",
  options: addTaskOptions,
  async load(options) {
    const { main, kind } = await loadTasks(options, false);
    const tasks = kind === "other" ? "tasks" : `${kind} tasks`;
    const notices = [`They are the demonstrations of ${main.length} ${tasks}.`];
    return { grids: main.flatMap(({ train }) => gridsIn(train)), notices };
  },
});

/** A file's rows, each with its place. They are lines, or the items of one list. */
function rowsOf(file: string): { place: string; row: unknown }[] {
  return readJsonValues(file).flatMap(({ line, parse }) => {
    const value = parse();
    if (!Array.isArray(value) || (line ?? 1) > 1)
      return [{ place: `line ${line ?? 1}`, row: value }];
    return value.map((row, i) => ({ place: `row ${i + 1}`, row }));
  });
}

/** The grid under each id. */
function readGrids(file: string): Map<string, { place: string; grid: Grid }> {
  const found = new Map<string, { place: string; grid: Grid }>();
  for (const { place, row } of rowsOf(file)) {
    const { id, grid } = (row ?? {}) as Record<string, unknown>;
    if (typeof id !== "string")
      throw new InputError(`${file}: ${place}: expected {"id": "…", "grid": [[colours]]}`);
    const earlier = found.get(id);
    if (earlier) throw new InputError(`${file}: ${place}: grid ${id} is also in ${earlier.place}`);
    found.set(id, { place, grid: parseGrid(grid, `${file}: ${place}: grid ${id}`) });
  }
  return found;
}

/** A file's arm, named by its stem, with a digest of the grids that these questions need of it. */
export function readRebuilt(file: string, questions: readonly Question[]) {
  const found = readGrids(file);
  const taskOf = new Map(
    questions.flatMap(({ task, demonstrations }) =>
      gridsIn(demonstrations).map((grid) => [gridId(grid), task] as const),
    ),
  );
  const ids = [...taskOf.keys()].sort();
  const missing = ids.filter((id) => !found.has(id));
  if (missing.length > 0) {
    const [first] = missing;
    throw new InputError(
      `${file}: there is no row for grid ${first}, of the task ${taskOf.get(first)} (${missing.length} of ${ids.length} are missing). ` +
        "Give `grids` and this command the same --data and --register",
    );
  }
  const rebuilt = (id: string) => found.get(id)?.grid as Grid;
  return {
    name: parse(file).name,
    arm: roundTrip((grid) => rebuilt(gridId(grid))),
    digest: sha256(ids.map((id) => gridKey(rebuilt(id))).join()),
  };
}
