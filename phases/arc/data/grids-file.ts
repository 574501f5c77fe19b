/** A study's `grids` command, which lists grids for a user's own program as lines of `{ id, grid }`. */
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import {
  InputError,
  messageOf,
  nonEmpty,
  sha256,
  type Tool,
  toJsonLines,
  writeWhole,
} from "../../run/mod.ts";
import { type Grid, gridKey, gridToRows } from "../grid.ts";
import { compareText } from "../task.ts";

const ids = new WeakMap<Grid, string>();

/** A digest of the grid's content, so it is the same in every register and data set. */
export function gridId(grid: Grid): string {
  return ids.getOrInsertComputed(grid, () => sha256(gridKey(grid)));
}

/** The distinct grids by `gridId`, in order of id. */
export function gridsById(grids: readonly Grid[]): Map<string, Grid> {
  const entries = grids.map((grid) => [gridId(grid), grid] as const);
  return new Map(entries.sort(([a], [b]) => compareText(a, b)));
}

/**
 * Only a grids file is replaced, so that a mistyped `--out` cannot destroy what a user has made of
 * one. In that, some id is no longer its grid's.
 */
function mayReplace(file: string): boolean {
  if (!existsSync(file)) return true;
  if (!statSync(file).isFile()) return false;
  const isOurs = (line: string) => {
    const [, id, text] = /^\{"id":"(\w+)","grid":\[\[([\d,[\]]+)\]\]\}$/.exec(line) ?? [];
    const rows = text?.split("],[").map((row) => row.replaceAll(",", ""));
    return rows && id === sha256(`${rows.length}x${rows[0].length}:${rows.join("")}`);
  };
  return (readFileSync(file, "utf8").match(/[^\r\n]+/g) ?? []).every(isOurs);
}

/** The subcommand `grids`. `needed` says what the user is to make of each grid. */
export function gridsTool<Options>(study: {
  needed: string;
  options(command: Command): void;
  load(options: Options): Promise<{ grids: readonly Grid[]; notices: readonly string[] }>;
}): Tool<Options & { out: string }> {
  return {
    name: "grids",
    description: `Writes each grid that needs ${study.needed}, as a line of {"id", "grid"}.`,
    options(command) {
      study.options(command);
      command.option("--out <file>", "where to write them", nonEmpty, "grids.jsonl");
    },

    async action(options) {
      const { out } = options;
      const { grids, notices } = await study.load(options);
      const rows = [...gridsById(grids)].map(([id, grid]) => ({ id, grid: gridToRows(grid) }));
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
}
