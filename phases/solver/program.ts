/** Programs: plain JSON that can be read, saved, and run on a new grid. */
import type { Grid } from "../arc/mod.ts";
import { jigsaws } from "./families/jigsaws.ts";
import { objects } from "./families/objects.ts";
import { panels } from "./families/panels.ts";
import { products } from "./families/products.ts";
import { readouts } from "./families/readouts.ts";
import { recall } from "./families/recall.ts";
import { rewrites } from "./families/rewrites.ts";
import { stacks } from "./families/stacks.ts";
import { sweeps } from "./families/sweeps.ts";
import { symmetry } from "./families/symmetry.ts";
import { tiles } from "./families/tiles.ts";
import type { Family } from "./family.ts";
import { migrated } from "./migration.ts";
import { fits } from "./pictures/picture.ts";
import { type Change, type Simplification, simplify } from "./subproblems/simplifications.ts";
import { named } from "./tools.ts";

/** The built-in families: first those of one idea each, and then the general ones. */
export const FAMILIES: readonly Family[] = [
  ...[tiles, panels, symmetry, jigsaws, rewrites, products],
  ...[readouts, objects, sweeps, stacks],
];

/** One rule, applied to a simplified grid. */
export interface Pass {
  /** From first to last. They are undone in the reverse order. */
  readonly simplifications: readonly Simplification[];
  readonly family: string;
  readonly rule: unknown;
  /** A picture of each shape that the rule knows by a hash. It is only for telling the rule. */
  readonly shapes?: Record<number, readonly string[]>;
}

/** Passes, each working on the result of the one before. Most programs have one. */
export type Program = readonly Pass[];

/** A program's passes in today's form, each with its family. */
export function passesOf(program: Program, families: readonly Family[]): [Pass, Family][] {
  const byName = Object.fromEntries([recall, ...families].map((it) => [it.name, it as Family]));
  const passes = program.map((pass) => ("views" in pass ? (migrated(pass) as Pass) : pass));
  return passes.map((pass) => [pass, named(byName, pass.family)]);
}

/** Runs a rule on a grid through some simplifications. */
export function runThrough(
  hows: readonly Simplification[],
  input: Grid,
  run: Change,
): Grid | undefined {
  if (hows.length === 0) return [run(input)].find((result) => result && fits(result));
  const parts = simplify(hows[0], input);
  const results = parts?.inputs.map((part) => runThrough(hows.slice(1), part, run));
  return results?.every((result) => !!result) ? parts?.back(results) : undefined;
}

/** A program's output for a grid, or undefined if the program does not apply to it. */
export function runProgram(program: Program, input: Grid, families = FAMILIES): Grid | undefined {
  // What is worked out about a grid lives as long as it does, so we use our own.
  let grid: Grid | undefined = { ...input };
  for (const [{ simplifications, rule }, family] of passesOf(program, families))
    grid &&= runThrough(simplifications, grid, (part) => family.apply(rule, part));
  return grid;
}
