/** Programs: plain JSON that can be read, saved, and run on a new grid. */
import type { Grid } from "../arc/mod.ts";
import { objects } from "./families/objects.ts";
import { panels } from "./families/panels.ts";
import { products } from "./families/products.ts";
import { rewrites } from "./families/rewrites.ts";
import { stacks } from "./families/stacks.ts";
import { sweeps } from "./families/sweeps.ts";
import { symmetry } from "./families/symmetry.ts";
import { tables } from "./families/tables.ts";
import { tiles } from "./families/tiles.ts";
import type { Family, Step } from "./family.ts";
import { fits } from "./pictures/picture.ts";
import {
  describeSimplification,
  type Simplification,
  type Simplified,
  simplify,
} from "./simplifications.ts";
import { named } from "./tools.ts";

/** The built-in families, in the order in which they are searched: the quickest first. */
export const FAMILIES: readonly Family[] = [
  tiles,
  panels,
  symmetry,
  products,
  rewrites,
  objects,
  tables,
  sweeps,
  stacks,
];

/** One rule, applied to a simplified grid. */
export interface Pass {
  /** The simplifications, from first to last. Stored programs fix this field's name. */
  readonly views: readonly Simplification[];
  readonly family: string;
  readonly rule: unknown;
}

/** Passes, each working on the result of the one before. Most programs have one. */
export type Program = readonly Pass[];

const familyOf = ({ family }: Pass, families: readonly Family[]): Family =>
  named(Object.fromEntries(families.map((each) => [each.name, each])), family);

/** Several simplifications, one after another. */
export function simplifyAll(
  simplifications: readonly Simplification[],
  input: Grid,
): Omit<Simplified, "into"> | undefined {
  if (simplifications.length === 0) return { input, back: (output) => output };
  const outer = simplify(simplifications[0], input);
  const inner = outer && simplifyAll(simplifications.slice(1), outer.input);
  return (
    inner && {
      input: inner.input,
      back(output) {
        const between = inner.back(output);
        return between && outer.back(between);
      },
    }
  );
}

function runPass(pass: Pass, input: Grid, families: readonly Family[]): Grid | undefined {
  const fitted = simplifyAll(pass.views, input);
  const result = fitted && familyOf(pass, families).apply(pass.rule, fitted.input);
  return result && fits(result) ? fitted.back(result) : undefined;
}

/** A program's output for a grid, or undefined if the program does not apply to it. */
export function runProgram(program: Program, input: Grid, families = FAMILIES): Grid | undefined {
  return program.reduce<Grid | undefined>(
    (grid, pass) => grid && runPass(pass, grid, families),
    input,
  );
}

/** A program in words, as lines of text. */
export function describeProgram(program: Program, families = FAMILIES): string[] {
  if (program.length === 0) return ["copy the input"];
  return program.flatMap((pass, i) => [
    ...(i ? ["then, with that result as the input:"] : []),
    ...pass.views.map(describeSimplification),
    ...familyOf(pass, families).describe(pass.rule),
  ]);
}

/** The pictures between a grid and the program's output for it. */
export function traceProgram(program: Program, input: Grid, families = FAMILIES): Step[] {
  return program.flatMap((pass, i) => {
    const grid = runProgram(program.slice(0, i), input, families);
    const fitted = grid && simplifyAll(pass.views, grid);
    if (!grid || !fitted) return [];
    return [
      ...(i ? [{ label: `after pass ${i}`, grid }] : []),
      ...(pass.views.length ? [{ label: "simplified", grid: fitted.input }] : []),
      ...(familyOf(pass, families).steps?.(pass.rule, fitted.input) ?? []),
    ];
  });
}
