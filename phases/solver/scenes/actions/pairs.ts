/** What an object can do with another. */
import { gapBetween } from "../relations.ts";
import { cellsIn, type GridObject, type Scene } from "../scene.ts";
import { addCell, type Stroke } from "../stroke.ts";
import { toward } from "./headings.ts";
import { repeat, series } from "./motions.ts";
import { centered, type Draw, mapped, middle, shifted } from "./moves.ts";

/** A straight or diagonal line from one centre to another, or one with a corner. */
const line =
  (corner?: "row" | "column") =>
  (own: GridObject, other: GridObject, { grid }: Scene): Stroke | undefined => {
    let [y, x] = middle(own).map((twice) => twice >> 1);
    const [endY, endX] = middle(other).map((twice) => twice >> 1);
    const stroke: Stroke = [];
    while (y !== endY || x !== endX) {
      const [dy, dx] = [Math.sign(endY - y), Math.sign(endX - x)];
      y += corner === "row" && dx ? 0 : dy;
      x += corner === "column" && dy ? 0 : dx;
      addCell(stroke, grid, y, x, own.color);
    }
    return stroke.slice(0, -1);
  };

/** The cells between two boxes that face each other, less a margin on either side. */
const bridge =
  (margin: number) =>
  (own: GridObject, other: GridObject, { grid }: Scene): Stroke | undefined => {
    const [rows, columns] = gapBetween(own, other);
    if (!rows === !columns) return undefined;
    const span = (a: number, aLength: number, b: number, bLength: number, isGap: number) => {
      const [start, end] = [Math.max(a, b), Math.min(a + aLength, b + bLength)];
      return isGap ? [end, start] : [start + margin, end - margin];
    };
    const [top, bottom] = span(own.top, own.height, other.top, other.height, rows);
    const [left, right] = span(own.left, own.width, other.left, other.width, columns);
    return cellsIn(grid, { top, left, height: bottom - top, width: right - left }).map(
      (cell) => 16 * cell + own.color,
    );
  };

/** An object moved straight towards another until their boxes touch, whatever lies between. */
function movedUpTo(own: GridObject, other: GridObject, scene: Scene): Stroke {
  const [[dy, dx] = [0, 0]] = toward(own, other);
  const [rows, columns] = gapBetween(own, other);
  return shifted(own, scene, dy * Math.max(0, rows - 1), dx * Math.max(0, columns - 1));
}

/** Copies of another object, in a row that starts from it and leads through this one. */
const copiesThrough =
  (gap: number) =>
  (own: GridObject, other: GridObject, scene: Scene): Stroke => {
    const stroke: Stroke = [];
    for (const step of toward(other, own)) repeat(gap)(stroke, other, scene, step);
    return stroke;
  };

/** Every action with another object, with what naming it costs. */
export const WITH_ANOTHER: Record<
  string,
  [bits: number, (own: GridObject, other: GridObject, scene: Scene) => Stroke | undefined]
> = {
  "on it a copy of": [3, (own, other, scene) => centered(other, scene, own)],
  "itself centred on": [4, (own, other, scene) => centered(own, scene, other)],
  "itself moved up to": [4, movedUpTo],
  "itself moved into the rows of": [
    5,
    (own, other, scene) => shifted(own, scene, other.top - own.top, 0),
  ],
  "itself moved into the columns of": [
    5,
    (own, other, scene) => shifted(own, scene, 0, other.left - own.left),
  ],
  "a bridge to": [5, bridge(0)],
  "a narrow bridge to": [6, bridge(1)],
  "touching copies, in its direction, of": [6, copiesThrough(0)],
  "spaced copies, in its direction, of": [6, copiesThrough(1)],
  "copies of itself that continue the step from": [
    5,
    (own, other, scene) => series(own, scene, own.top - other.top, own.left - other.left),
  ],
  "a line to": [5, line()],
  "a line along its row, then to": [5, line("row")],
  "a line along its column, then to": [5, line("column")],
  "its mirror image in": [
    5,
    (own, other, scene) => {
      const [[dy, dx] = [0, 0]] = toward(own, other);
      return mapped(
        own,
        scene,
        (y) => (dy ? middle(other)[0] - y : y),
        (x) => (dx ? middle(other)[1] - x : x),
      );
    },
  ],
  "its three mirror images about": [
    6,
    (own, other, scene) => {
      const [same, flipY, flipX] = [
        (i: number) => i,
        (y: number) => middle(other)[0] - y,
        (x: number) => middle(other)[1] - x,
      ];
      return [
        ...mapped(own, scene, flipY, same),
        ...mapped(own, scene, same, flipX),
        ...mapped(own, scene, flipY, flipX),
      ];
    },
  ],
};

/** Bridges to every other object that can be reached over empty cells. */
export const bridges =
  (margin: number): Draw =>
  (own, scene) =>
    scene.objects.length > 30
      ? undefined
      : scene.objects.flatMap((other) => {
          const stroke = bridge(margin)(own, other, scene) ?? [];
          return stroke.some((mark) => scene.grid.cells[mark >> 4]) ? [] : stroke;
        });
