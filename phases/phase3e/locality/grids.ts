/** The distinct grids that contexts show, and the `grids` command that writes them out. */
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import {
  type ArcOptions,
  addArcOptions,
  type Context,
  compareText,
  type Grid,
  gridKey,
  gridToRows,
} from "../../arc/mod.ts";
import {
  InputError,
  messageOf,
  nonEmpty,
  sha256,
  type Tool,
  toJsonLines,
  writeWhole,
} from "../../run/mod.ts";
import { loadContexts } from "../contexts.ts";
import { gridsOf } from "../geometry/fingerprint.ts";

const ids = new WeakMap<Grid, string>();

/** A digest of the grid's content, so it is the same in every register and data set. */
export function gridId(grid: Grid): string {
  return ids.getOrInsertComputed(grid, () => sha256(gridKey(grid)));
}

/** By id, in order of id. A context holds no target, so no test output can be among them. */
export function shownGrids(contexts: readonly Context[]): Map<string, Grid> {
  const entries = contexts.flatMap(gridsOf).map((grid) => [gridId(grid), grid] as const);
  return new Map(entries.sort(([a], [b]) => compareText(a, b)));
}

/** A context, with the other tasks that show a grid which its own task shows. */
export type Related<One> = One & { readonly related?: readonly string[] };

/** Any representation finds such tasks near, even noise, and their rules are often alike. */
export function withRelated<One extends Context>(contexts: readonly One[]): Related<One>[] {
  const shown = contexts.flatMap((one) => gridsOf(one).map((grid) => ({ grid, by: one.taskId })));
  const related = new Map(contexts.map(({ taskId }) => [taskId, new Set<string>()]));
  for (const uses of Map.groupBy(shown, ({ grid }) => gridId(grid)).values()) {
    const sharers = new Set(uses.map(({ by }) => by));
    for (const a of sharers) for (const b of sharers) if (a !== b) related.get(a)?.add(b);
  }
  return contexts.map((one) => ({ ...one, related: [...(related.get(one.taskId) ?? [])].sort() }));
}

/** Only a grids file is replaced, so that a mistyped `--out` cannot destroy a file of features. */
function mayReplace(file: string): boolean {
  if (!existsSync(file)) return true;
  if (!statSync(file).isFile()) return false;
  return /^$|^\{"id":"\w+","grid":/.test(readFileSync(file).toString("utf8", 0, 100));
}

export const gridsTool: Tool<ArcOptions & { out: string }> = {
  name: "grids",
  description: 'Writes each grid that needs a vector for `locality`, as a line of {"id", "grid"}.',
  options(command) {
    addArcOptions(command);
    command.option("--out <file>", "where to write them", nonEmpty, "grids.jsonl");
  },

  async action(options) {
    const { out } = options;
    const { contexts, notices } = await loadContexts(options, "grids");
    const rows = [...shownGrids(contexts)].map(([id, grid]) => ({ id, grid: gridToRows(grid) }));
    if (!mayReplace(out))
      throw new InputError(`${out} exists, and is no grids file: choose another --out`);
    try {
      mkdirSync(dirname(out), { recursive: true });
      writeWhole(out, toJsonLines(rows));
    } catch (error) {
      throw new InputError(`--out ${out}: ${messageOf(error)}`);
    }
    console.log([`Wrote ${rows.length} grids to ${out}.`, ...notices].join("\n"));
  },
};
