/** Stamps: what changes around every object of a kind, learnt from the demonstrations. */
import { cellAt, type Grid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import type { Proposal } from "../family.ts";
import { highestBit } from "../pictures/rows.ts";
import { cellOf, OUTSIDE, type Vector } from "../steps.ts";
import { distinct, range, sum } from "../tools.ts";
import { inlinePicture, stepWords } from "../words.ts";
import { mark, type Stroke } from "./actions/strokes.ts";
import { type GridObject, imageOf, perObject, type Scene } from "./scene.ts";

/** Cells counted from the corner of an object's box. */
export interface Stamp {
  /** Whether the stamp turns and flips with the object. */
  readonly turning: boolean;
  /** For a stamp that turns, a picture of the object as it lies when the stamp is not turned. */
  readonly model?: readonly string[];
  readonly marks: readonly (readonly [dy: number, dx: number, ink: number | "color" | "accent"])[];
}

/** An object in a demonstration. */
export interface Example {
  readonly object: GridObject;
  readonly scene: Scene;
  readonly output: Grid;
  readonly demonstration: number;
}

const REACH = 12;

/** Where an offset lands in a box under one of the eight poses. Pose 0 leaves it alone. */
function posed({ height, width }: GridObject, pose: number, dy: number, dx: number): Vector {
  const y = pose & 4 ? dx : dy;
  const x = pose & 4 ? dy : dx;
  return [pose & 2 ? height - 1 - y : y, pose & 1 ? width - 1 - x : x];
}

function cellFor(own: GridObject, { grid }: Scene, pose: number, dy: number, dx: number): number {
  const [y, x] = posed(own, pose, dy, dx);
  return cellOf(grid, own.top + y, own.left + x);
}

/** Each object's canonical pose, and its picture in it: the one that sorts first as text. */
const standard = perObject((own, scene) => {
  const image = imageOf(scene, own);
  const letter = (color: number) => (color === own.color ? "o" : color ? "r" : ".");
  const poses = range(8).map((pose) => {
    const [height, width] = pose & 4 ? [own.width, own.height] : [own.height, own.width];
    const row = (y: number) =>
      range(width).map((x) => letter(cellAt(image, ...posed(own, pose, y, x))));
    const rows = range(height).map((y) => row(y).join(""));
    return { pose, rows, text: `${width}:${rows.join("")}` };
  });
  return poses.reduce((first, other) => (other.text < first.text ? other : first));
});

/** A stamp, put at an object. */
export function stampOf({ turning, marks }: Stamp, own: GridObject, scene: Scene): Stroke {
  const [stroke, pose] = [[] as Stroke, turning ? standard(own, scene).pose : 0];
  for (const [dy, dx, ink] of marks) {
    const color = typeof ink === "number" ? ink : own[ink];
    if (color >= 0) mark(stroke, cellFor(own, scene, pose, dy, dx), color);
  }
  return stroke;
}

/** A stamp in words. */
export function describeStamp({ turning, model, marks }: Stamp): string {
  const [ys, xs] = [marks.map(([dy]) => dy), marks.map(([, dx]) => dx)];
  const [top, left] = [Math.min(...ys), Math.min(...xs)];
  const rows = range(Math.max(...ys) - top + 1).map(() =>
    Array(Math.max(...xs) - left + 1).fill("."),
  );
  for (const [dy, dx, ink] of marks)
    rows[dy - top][dx - left] = { color: "o", accent: "r" }[ink as string] ?? ink;
  const picture = inlinePicture(rows.map((row) => row.join("")));
  const turn = `, all turned or flipped as it is${model ? ` from ${inlinePicture(model)}` : ""}`;
  return `${picture}, whose top left corner lies ${stepWords(top, left)} from that of its box${turning ? turn : ""}`;
}

function learnStamp(examples: Example[], turning: boolean, budget: Budget): Proposal<Stamp>[] {
  const poses = examples.map(({ object, scene }) => (turning ? standard(object, scene).pose : 0));
  if (examples.length < 2 || (turning && poses.every((pose) => pose === poses[0]))) return [];
  const [{ object: first, scene }] = examples;
  const side = Math.max(first.height, first.width);
  const marks: Stamp["marks"][0][] = [];
  budget.spend(200 * (side + 2 * REACH) * (side + 2 * REACH));
  for (let dy = -REACH; dy < side + REACH; dy++) {
    for (let dx = -REACH; dx < side + REACH; dx++) {
      let inks = 0xfff; // Bits 0 to 9 are the colours, and 10 and 11 the object's own two.
      let changes = 0;
      for (let i = 0; i < examples.length && inks; i++) {
        const { object, scene, output } = examples[i];
        const cell = cellFor(object, scene, poses[i], dy, dx);
        if (cell === OUTSIDE) continue;
        const own = output.cells[cell];
        inks &= (1 << own) | (+(own === object.color) << 10) | (+(own === object.accent) << 11);
        changes += +(own !== scene.grid.cells[cell]);
      }
      const ink = inks & 0x400 ? "color" : inks & 0x800 ? "accent" : highestBit(inks);
      if (inks && changes > 1) marks.push([dy, dx, ink]);
    }
  }
  // Far marks may belong to other objects, so the near ones are offered alone too.
  const within = (reach: number) =>
    marks.filter(([dy, dx]) => Math.min(dy, dx) >= -reach && Math.max(dy, dx) < side + reach);
  const options = distinct([1, 2, 4, REACH].map(within), ({ length }) => length);
  return options
    .filter(({ length }) => length)
    .map((near) => ({
      rule: { turning, ...(turning && { model: standard(first, scene).rows }), marks: near },
      bits: 6 + 8 * Math.sqrt(near.length / examples.length) + near.length / 4,
    }));
}

/** For each kind of object, the cells near it that change in the same way wherever it stands. */
export function learnStamps(examples: readonly Example[], budget: Budget): Proposal<Stamp>[] {
  const small = examples.filter(({ object }) => object.height * object.width <= 36);
  budget.spend(1500 * sum(small, ({ object }) => object.height * object.width));
  const learn = (kinds: Map<unknown, Example[]>, turning: boolean) =>
    [...kinds.values()].flatMap((kind) => learnStamp(kind, turning, budget));
  const byShape = Map.groupBy(examples, ({ object }) => object.shape);
  const byPattern = Map.groupBy(examples, ({ object }) => object.pattern);
  const inAnyTurn = Map.groupBy(small, ({ object, scene }) => standard(object, scene).text);
  return [...learn(byShape, false), ...learn(byPattern, false), ...learn(inAnyTurn, true)];
}
