/** Programs: plain JSON that can be read, saved, and run on a new grid. */
import { type Grid, gridToRows } from "../arc/mod.ts";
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
import { tables } from "./families/tables.ts";
import { tiles } from "./families/tiles.ts";
import type { Family, Step } from "./family.ts";
import { migrated } from "./migration.ts";
import { fits } from "./pictures/picture.ts";
import { OBJECTS } from "./scenes/language.ts";
import { imageOf, sceneOf } from "./scenes/scene.ts";
import { SEGMENTATIONS } from "./scenes/segmentations.ts";
import {
  describeSimplification,
  type Simplification,
  simplify,
} from "./subproblems/simplifications.ts";
import { named } from "./tools.ts";
import { describePicture, inlinePicture, type NamedPicture, namePictures, TERMS } from "./words.ts";

/** The built-in families. */
export const FAMILIES: readonly Family[] = [
  tiles,
  panels,
  symmetry,
  jigsaws,
  rewrites,
  products,
  readouts,
  objects,
  tables,
  sweeps,
  stacks,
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

const passesOf = (program: Program): Program =>
  program.map((pass) => ("views" in pass ? (migrated(pass) as Pass) : pass));

const familyOf = ({ family }: Pass, families: readonly Family[]): Family =>
  named(
    Object.fromEntries([recall, ...families].map((each) => [each.name, each as Family])),
    family,
  );

/** Runs a rule on a grid through some simplifications. */
export function runThrough(
  simplifications: readonly Simplification[],
  input: Grid,
  run: (part: Grid) => Grid | undefined,
): Grid | undefined {
  const [first, ...rest] = simplifications;
  if (!first) {
    const result = run(input);
    return result && fits(result) ? result : undefined;
  }
  const parts = simplify(first, input);
  const results = parts?.inputs.map((part) => runThrough(rest, part, run));
  return results?.every((result) => !!result) ? parts?.back(results) : undefined;
}

/** A program's output for a grid, or undefined if the program does not apply to it. */
export function runProgram(program: Program, input: Grid, families = FAMILIES): Grid | undefined {
  return passesOf(program).reduce<Grid | undefined>(
    (grid, pass) => {
      const family = familyOf(pass, families);
      return (
        grid && runThrough(pass.simplifications, grid, (part) => family.apply(pass.rule, part))
      );
    },
    { ...input }, // What is worked out about a grid lives as long as it does, so we use our own.
  );
}

/** Pictures of the objects in some grids whose shapes or patterns a rule names. */
export function shapesIn(rule: unknown, grids: readonly Grid[]): Pass["shapes"] {
  const json = JSON.stringify(rule) ?? "";
  const hashes = new Set(json.match(/\d{5,}/g)?.map(Number));
  const segmentations = hashes.size
    ? Object.keys(SEGMENTATIONS).filter((name) => json.includes(`${name}"`))
    : [];
  const shapes: Record<number, string[]> = {};
  for (const scene of segmentations.flatMap((name) => grids.map((grid) => sceneOf(grid, name)))) {
    for (const term of ["its shape", "its shape in any turn", "its pattern"].filter((each) =>
      json.includes(`"${each}"`),
    )) {
      OBJECTS.evaluate(term, scene).forEach((hash, i) => {
        if (!hashes.has(hash)) return;
        const cellOf = (color: number) => (!color ? "." : term === "its pattern" ? color : "#");
        shapes[hash] ??= gridToRows(imageOf(scene, scene.objects[i])).map((row) =>
          row.map(cellOf).join(""),
        );
      });
    }
  }
  return Object.keys(shapes).length ? shapes : undefined;
}

/** A program, as a person needs it to apply the rule. */
export interface Explanation {
  /** The steps, in order. */
  readonly lines: readonly string[];
  /** The small pictures that the steps name. */
  readonly pictures: readonly NamedPicture[];
  /** The definitions of the terms that they use. */
  readonly terms: Record<string, string>;
}

/** The ith pass in words: the lines before its rule, the rule's own, and those after it. */
function linesOf(
  pass: Pass,
  i: number,
  families: readonly Family[],
): [string[], string[], string[]] {
  const told = pass.simplifications.map(describeSimplification);
  const drawn = (_: string, hash: number) =>
    pass.shapes?.[hash] ? inlinePicture(pass.shapes[hash]) : "one that an example has";
  const own = familyOf(pass, families).describe(pass.rule);
  return [
    [
      ...(i ? ["take the result as the new input"] : []),
      ...told.flatMap(({ before }) => before ?? []),
    ],
    own.map((line) => line.replace(/⟨(\d+)⟩/g, drawn)),
    told.flatMap(({ after }) => after ?? []).reverse(),
  ];
}

/** The definitions of the terms in a text, and of those that they use in turn. */
function termsIn(text: string): Record<string, string> {
  const kinds = Object.entries(SEGMENTATIONS).filter(
    ([name]) => name !== "colour" && name !== "cell",
  );
  const all = [...kinds.map(([name, { means }]) => [name, means]), ...Object.entries(TERMS)];
  const used = all.filter(([term]) =>
    new RegExp(`(?<!\\w|side-joined |loose )${term}(e?s)?(?!\\w)`).test(text),
  );
  const more = used
    .map(([, means]) => means.toLowerCase())
    .filter((means) => !text.includes(means));
  return more.length ? termsIn([text, ...more].join("\n")) : Object.fromEntries(used);
}

/** A program's steps, with the pictures and definitions that they need. */
export function explainProgram(program: Program, families = FAMILIES): Explanation {
  const text = passesOf(program).flatMap((pass, i) => linesOf(pass, i, families).flat());
  const { lines, pictures } = namePictures(text.length ? text : ["copy the input"]);
  return { lines, pictures, terms: termsIn(lines.join("\n")) };
}

/** A program in words, as lines of text: its steps, and then any pictures that they name. */
export function describeProgram(program: Program, families = FAMILIES): string[] {
  const { lines, pictures } = explainProgram(program, families);
  return [...lines, ...pictures.map(describePicture)];
}

/** The pictures between a grid and the program's output for it. Of many parts, the first is shown. */
export function traceProgram(program: Program, input: Grid, families = FAMILIES): Step[] {
  const steps: Step[] = [];
  let line = 0;
  for (const [i, pass] of passesOf(program).entries()) {
    const [, own, after] = linesOf(pass, i, families);
    let part = runProgram(program.slice(0, i), input, families);
    if (part && i) steps.push({ label: "", grid: part, line: line++ });
    for (const how of pass.simplifications) {
      part = part && simplify(how, part)?.inputs[0];
      if (part && describeSimplification(how).before)
        steps.push({ label: "", grid: part, line: line++ });
    }
    if (!part) break;
    for (const step of familyOf(pass, families).steps?.(pass.rule, part) ?? [])
      steps.push(step.line === undefined ? step : { ...step, line: line + step.line });
    line += own.length + after.length;
  }
  return steps;
}
