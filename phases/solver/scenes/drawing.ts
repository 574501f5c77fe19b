/** Drawings: "each object that passes these tests draws this, in that colour". */
import type { Grid } from "../../arc/mod.ts";
import type { Comparison, Lookup } from "../language/comparisons.ts";
import { colorsBy, describeComparison, describeLookup, passes } from "../language/comparisons.ts";
import { filledIn, partsOf, type Term } from "../language/term.ts";
import type { Signed } from "../lists/conditions.ts";
import { NONE, named } from "../tools.ts";
import { colorName } from "../words.ts";
import { FITTING } from "./actions/fitting.ts";
import { MOTIONS } from "./actions/motions.ts";
import { WITH_OTHERS } from "./actions/pairs.ts";
import { SHAPES } from "./actions/shapes.ts";
import { WALKERS } from "./actions/walkers.ts";
import { OBJECTS } from "./language.ts";
import { type GridObject, type Scene, sceneOf } from "./scene.ts";
import { describeStamp, type Stamp, stampOf } from "./stamps.ts";

/** Every action. Its holes, up to two, take terms of the language of objects. */
export const ACTIONS = { ...SHAPES, ...MOTIONS, ...WITH_OTHERS, ...WALKERS, ...FITTING };

/** The objects of a segmentation that pass every test. */
export interface Selection {
  readonly segmentation: string;
  readonly where: readonly Signed<Comparison>[];
}

/** The stroke's own colours, one colour, or a term: a colour itself, or any by way of a table. */
export type Ink = "as drawn" | number | Lookup;

/** The cells of the input over which a drawing may go. */
export const SURFACES = ["any", "empty", "filled"] as const;

/** Each selected object draws something. */
export interface Drawing extends Selection {
  readonly action: Term | Stamp;
  readonly ink: Ink;
  readonly on: (typeof SURFACES)[number];
}

/** Whether a cell of this colour belongs to a surface. */
export const isOn = (on: Drawing["on"], color: number): boolean =>
  on === "any" || !color === (on === "empty");

const isStamp = (action: Drawing["action"]): action is Stamp =>
  typeof action === "object" && "marks" in action;

/** The objects that a selection picks from a grid. */
export function selected({ segmentation, where }: Selection, grid: Grid): GridObject[] {
  const scene = sceneOf(grid, segmentation);
  const results = where.map((test) => passes(test, OBJECTS, scene));
  return scene.objects.filter(({ index }) => results.every((isMet) => isMet[index]));
}

/** The colour in which each object draws: undefined for the stroke's own, and NONE for nothing. */
export function inksOf(ink: Ink, scene: Scene): (object: GridObject) => number | undefined {
  if (typeof ink !== "object") return () => (ink === "as drawn" ? undefined : ink);
  const colors = colorsBy(ink, OBJECTS, scene);
  return ({ index }) => colors[index];
}

/** Gives a function from an object to what it draws. */
function strokesOf(action: Drawing["action"], scene: Scene) {
  if (isStamp(action)) return (object: GridObject) => stampOf(action, object, scene);
  const [name, ...terms] = partsOf(action);
  const { draw } = named(ACTIONS, name);
  const args = terms.map((term) => OBJECTS.evaluate(term, scene));
  return (object: GridObject) => {
    const [a = 0, b = 0] = args.map((values) => values[object.index]);
    return a === NONE || b === NONE ? undefined : draw(object, scene, a, b);
  };
}

/** The colour that a drawing puts in each cell, or NONE. Later objects draw over earlier ones. */
export function drawn(drawing: Drawing, grid: Grid): number[] {
  const scene = sceneOf(grid, drawing.segmentation);
  const [inkOf, strokeOf] = [inksOf(drawing.ink, scene), strokesOf(drawing.action, scene)];
  const colors = new Array<number>(grid.cells.length).fill(NONE);
  for (const object of selected(drawing, grid)) {
    const color = inkOf(object);
    if (color === NONE) continue;
    for (const mark of strokeOf(object) ?? [])
      if (isOn(drawing.on, grid.cells[mark >> 4])) colors[mark >> 4] = color ?? mark & 15;
  }
  return colors;
}

/** A selection in words. */
export function describeSelection({ segmentation, where }: Selection): string {
  const tests = where.map((test) => describeComparison(test, OBJECTS));
  const kind =
    { colour: "colour's cells, taken together", cell: "filled cell" }[segmentation] ?? segmentation;
  const which = tests.length ? ` for which ${tests.join(", and ")}` : "";
  return `each ${kind}${which.replace(" for which it is ", " that is ").replace(" for which its ", " whose ")}`;
}

/** An ink in words. */
export function describeInk(ink: Ink): string {
  if (typeof ink !== "object") return ink === "as drawn" ? "its own colours" : colorName(ink);
  return describeLookup(ink, OBJECTS);
}

/** A drawing in words. */
export function describeDrawing(drawing: Drawing): string {
  const { action, ink, on } = drawing;
  const [name, ...args] = isStamp(action) ? [describeStamp(action)] : partsOf(action);
  const what = filledIn(name, args.map(OBJECTS.describe, OBJECTS));
  const how = ink === "as drawn" ? "" : `, in ${describeInk(ink)}`;
  const surface = on === "any" ? "" : `; draw only on the input's ${on} cells`;
  const deed = `draw ${what}${how}`.replace("draw its own cells,", "paint it");
  return `for ${describeSelection(drawing)}: ${deed.replace("gaps of 0", "no gaps")}${surface}`;
}
