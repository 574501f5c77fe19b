/** Stamps: what changes around every object of a kind, learnt from the demonstrations. */
import { cellAt, type Grid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import type { Proposal } from "../family.ts";
import { distinct, inside, range, sum, type Vector } from "../tools.ts";
import { inlinePicture, stepWords } from "../words.ts";
import { type GridObject, imageOf, perObject, type Scene } from "./scene.ts";
import { addCell, type Stroke } from "./stroke.ts";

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
}

const REACH = 12;

/** Where an offset lands in a box under one of the eight poses. Pose 0 leaves it alone. */
function posed({ height, width }: GridObject, pose: number, dy: number, dx: number): Vector {
  const y = pose & 4 ? dx : dy;
  const x = pose & 4 ? dy : dx;
  return [pose & 2 ? height - 1 - y : y, pose & 1 ? width - 1 - x : x];
}

/** Each object's canonical pose: the one whose cells, written as text, sort first. */
const standardPose = perObject((object, scene) => {
  const image = imageOf(scene, object);
  const texts = range(8).map((pose) => {
    const [height, width] =
      pose & 4 ? [object.width, object.height] : [object.height, object.width];
    const colors = range(height * width).map((i) =>
      cellAt(image, ...posed(object, pose, Math.floor(i / width), i % width)),
    );
    return `${width}:${colors.map((color) => (color === object.color ? 1 : color && 2)).join("")}`;
  });
  const [text] = texts.toSorted();
  return { pose: texts.indexOf(text), text };
});

const poseOf = (turning: boolean, object: GridObject, scene: Scene): number =>
  turning ? standardPose(scene)[object.index].pose : 0;

/** A stamp, put at an object. */
export function stampOf({ turning, marks }: Stamp, object: GridObject, scene: Scene): Stroke {
  const stroke: Stroke = [];
  const pose = poseOf(turning, object, scene);
  for (const [dy, dx, ink] of marks) {
    const [y, x] = posed(object, pose, dy, dx);
    const color = typeof ink === "number" ? ink : object[ink];
    if (color >= 0) addCell(stroke, scene.grid, object.top + y, object.left + x, color);
  }
  return stroke;
}

/** A stamp in words. */
export function describeStamp({ turning, model, marks }: Stamp): string {
  const [ys, xs] = [marks.map(([dy]) => dy), marks.map(([, dx]) => dx)];
  const [top, left] = [Math.min(...ys), Math.min(...xs)];
  const rows = range(Math.max(...ys) - top + 1).map(() =>
    range(Math.max(...xs) - left + 1).map(() => "."),
  );
  for (const [dy, dx, ink] of marks)
    rows[dy - top][dx - left] = { color: "o", accent: "r" }[ink as string] ?? `${ink}`;
  const picture = inlinePicture(rows.map((row) => row.join("")));
  const turn = `, all turned or flipped as it is${model ? ` from ${inlinePicture(model)}` : ""}`;
  return `${picture}, whose top left corner lies ${stepWords(top, left)} from that of its box${turning ? turn : ""}`;
}

function learnStamp(
  examples: readonly Example[],
  turning: boolean,
  budget: Budget,
): Proposal<Stamp>[] {
  const poses = examples.map(({ object, scene }) => poseOf(turning, object, scene));
  if (turning && poses.every((pose) => pose === poses[0])) return [];
  const side = Math.max(examples[0].object.height, examples[0].object.width);
  const marks: Stamp["marks"][0][] = [];
  budget.spend(200 * (side + 2 * REACH) * (side + 2 * REACH));
  for (let dy = -REACH; dy < side + REACH; dy++) {
    for (let dx = -REACH; dx < side + REACH; dx++) {
      // Bits 0 to 9 are the colours, and 10 and 11 the object's own two.
      let inks = 0xfff;
      let changes = 0;
      for (let i = 0; i < examples.length && inks; i++) {
        const { object, scene, output } = examples[i];
        const [y, x] = posed(object, poses[i], dy, dx);
        if (!inside(output, object.top + y, object.left + x)) continue;
        const color = cellAt(output, object.top + y, object.left + x);
        inks &=
          (1 << color) | (+(color === object.color) << 10) | (+(color === object.accent) << 11);
        changes += +(color !== cellAt(scene.grid, object.top + y, object.left + x));
      }
      if (inks && changes > 1)
        marks.push([
          dy,
          dx,
          inks & 0x400 ? "color" : inks & 0x800 ? "accent" : 31 - Math.clz32(inks),
        ]);
    }
  }
  const [width, cells] = turning
    ? standardPose(examples[0].scene)[examples[0].object.index].text.split(":")
    : [];
  const model = cells
    ?.replace(/\d/g, (digit) => ".or"[+digit])
    .match(new RegExp(`.{${width}}`, "g"));
  // Far marks may belong to other objects, so the near ones are offered alone too.
  const within = (reach: number) =>
    marks.filter(([dy, dx]) => Math.min(dy, dx) >= -reach && Math.max(dy, dx) < side + reach);
  return distinct([1, 2, 4, REACH].map(within), ({ length }) => length)
    .filter(({ length }) => length)
    .map((near) => ({
      rule: { turning, ...(model && { model }), marks: near },
      bits: 6 + 8 * Math.sqrt(near.length / examples.length) + near.length / 4,
    }));
}

/** For each kind of object, the cells near it that change in the same way wherever it stands. */
export function learnStamps(examples: readonly Example[], budget: Budget): Proposal<Stamp>[] {
  const kinds = (turning: boolean, key: (example: Example) => unknown) =>
    [...Map.groupBy(examples, key).values()]
      .filter(({ length }) => length > 1)
      .flatMap((kind) => learnStamp(kind, turning, budget));
  const isSmall = ({ object }: Example) => object.height * object.width <= 36;
  budget.spend(1500 * sum(examples.filter(isSmall), ({ object }) => object.height * object.width));
  return [
    ...kinds(false, ({ object }) => object.shape),
    ...kinds(false, ({ object }) => object.pattern),
    ...kinds(true, (example) =>
      isSmall(example) ? standardPose(example.scene)[example.object.index].text : example,
    ),
  ];
}
