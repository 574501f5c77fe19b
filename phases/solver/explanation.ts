/** Programs for people: their steps in words, and pictures of what they do. */
import { type Grid, gridToRows } from "../arc/mod.ts";
import type { Family, Step } from "./family.ts";
import { FAMILIES, type Pass, type Program, passesOf, runProgram } from "./program.ts";
import { OBJECTS } from "./scenes/language.ts";
import { imageOf, sceneOf } from "./scenes/scene.ts";
import { SEGMENTATIONS } from "./scenes/segmentations.ts";
import { describeSimplification, simplify } from "./subproblems/simplifications.ts";
import { describePicture, inlinePicture, type NamedPicture, namePictures, TERMS } from "./words.ts";

/** A program, as a person needs it to apply the rule. */
export interface Explanation {
  /** The steps, in order. */
  readonly lines: readonly string[];
  /** The small pictures that the steps name. */
  readonly pictures: readonly NamedPicture[];
  /** The definitions of the terms that they use. */
  readonly terms: Record<string, string>;
}

/** Pictures of the objects in some grids whose shapes or patterns a rule names by a hash. */
export function shapesIn(rule: unknown, grids: readonly Grid[]): Pass["shapes"] {
  const json = JSON.stringify(rule) ?? "";
  const hashes = new Set(json.match(/\d{5,}/g)?.map(Number));
  if (hashes.size === 0) return undefined;
  const namedAmong = (names: string[]) => names.filter((name) => json.includes(`${name}"`));
  const kinds = namedAmong(Object.keys(SEGMENTATIONS));
  const shapes: Record<number, string[]> = {};
  for (const scene of kinds.flatMap((kind) => grids.map((grid) => sceneOf(grid, kind)))) {
    for (const term of namedAmong(["its shape", "its shape in any turn", "its pattern"])) {
      const letter = (color: number) => (!color ? "." : term === "its pattern" ? color : "#");
      for (const [i, hash] of OBJECTS.evaluate(term, scene).entries()) {
        const rows = hashes.has(hash) && gridToRows(imageOf(scene, scene.objects[i]));
        if (rows) shapes[hash] ??= rows.map((row) => row.map(letter).join(""));
      }
    }
  }
  return shapes;
}

/** The ith pass in words: the lines before its rule, the rule's own, and those after it. */
function linesOf(
  [{ simplifications, rule, shapes }, family]: [Pass, Family],
  i: number,
): string[][] {
  const told = simplifications.map(describeSimplification);
  const drawn = (_: string, hash: number) =>
    shapes?.[hash] ? inlinePicture(shapes[hash]) : "one that an example has";
  return [
    [i ? "take the result as the new input" : "", ...told.map(([before]) => before)],
    family.describe(rule).map((line) => line.replace(/⟨(\d+)⟩/g, drawn)),
    told.map(([, after]) => after).reverse(),
  ].map((lines) => lines.filter(Boolean));
}

/** The definitions of the terms in a text, and of those that they use in turn. */
function termsIn(text: string): Record<string, string> {
  const used = Object.entries(TERMS).filter(([term]) =>
    new RegExp(`(?<!\\w|side-joined |loose )${term}(e?s)?(?!\\w)`).test(text),
  );
  const more = used.map(([, means]) => means.toLowerCase()).filter((it) => !text.includes(it));
  return more.length ? termsIn([text, ...more].join("\n")) : Object.fromEntries(used);
}

/** A program's steps, with the pictures and definitions that they need. */
export function explainProgram(program: Program, families = FAMILIES): Explanation {
  const text = passesOf(program, families).map(linesOf).flat(2);
  const [lines, pictures] = namePictures(text.length ? text : ["copy the input"]);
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
  for (const [i, [pass, family]] of passesOf(program, families).entries()) {
    const [, own, after] = linesOf([pass, family], i);
    let grid = runProgram(program.slice(0, i), input, families);
    if (grid && i) steps.push({ label: "", grid, line: line++ });
    for (const how of pass.simplifications) {
      grid &&= simplify(how, grid)?.inputs[0];
      if (grid && describeSimplification(how)[0]) steps.push({ label: "", grid, line: line++ });
    }
    if (!grid) break;
    for (const step of family.steps?.(pass.rule, grid) ?? [])
      steps.push(step.line === undefined ? step : { ...step, line: line + step.line });
    line += own.length + after.length;
  }
  return steps;
}
