/** What an object can do with another. */
import { boxAround, cellAt, makeGrid, type Symmetry } from "../../../arc/mod.ts";
import { cellOf, cellsIn, columnsApart, middle, rowsApart } from "../../steps.ts";
import { TURNS } from "../../words.ts";
import { toward } from "../directions.ts";
import { type GridObject, imageOf, type Scene } from "../scene.ts";
import type { Action, Draw, Stroke } from "./strokes.ts";
import { action, centered, inked, mapped, past, pasted, series, shifted } from "./strokes.ts";

/** `arg` fills the action's second hole. */
type PairDraw = (own: GridObject, other: GridObject, scene: Scene, arg: number) => Stroke;

const withOne = (bits: number, draw: PairDraw) =>
  action(bits, (own, scene, other, arg) => draw(own, scene.objects[other], scene, arg));

/** A straight or diagonal line from one centre to another, or one with a corner. */
const line = (corner?: "row" | "column") =>
  withOne(5, (own, other, { grid }) => {
    let [y, x] = middle(own).map((twice) => twice >> 1);
    const [endY, endX] = middle(other).map((twice) => twice >> 1);
    const cells: number[] = [];
    while (y !== endY || x !== endX) {
      const [dy, dx] = [Math.sign(endY - y), Math.sign(endX - x)];
      y += corner === "row" && dx ? 0 : dy;
      x += corner === "column" && dy ? 0 : dx;
      cells.push(cellOf(grid, y, x));
    }
    return inked(cells.slice(0, -1), own.color);
  });

/** The cells between two boxes that face each other, less a margin on either side. */
const band: PairDraw = (own, other, { grid }, margin) => {
  const [rows, columns] = [rowsApart(own, other), columnsApart(own, other)];
  if (!rows === !columns) return [];
  const span = (a: number, aLength: number, b: number, bLength: number, isGap: number) => {
    const [start, end] = [Math.max(a, b), Math.min(a + aLength, b + bLength)];
    return isGap ? [end, start] : [start + margin, end - margin];
  };
  const [top, bottom] = span(own.top, own.height, other.top, other.height, rows);
  const [left, right] = span(own.left, own.width, other.left, other.width, columns);
  return inked(cellsIn(grid, { top, left, height: bottom - top, width: right - left }), own.color);
};

/** Lists of other objects. A value of the type "group" is a place in this table. */
export const GROUPS: Record<string, (own: GridObject, other: GridObject) => boolean> = {
  "each other object": (own, other) => own !== other,
  "each other object of its colour": (own, other) => own !== other && own.color === other.color,
  "each object of another colour": (own, other) => own.color !== other.color,
};

const emptyBands: Draw = (own, scene, group, margin) => {
  const belongs = Object.values(GROUPS)[group];
  const others = scene.objects.length > 30 ? [] : scene.objects.filter((it) => belongs(own, it));
  const bands = others.map((other) => band(own, other, scene, margin));
  return bands.filter((stroke) => stroke.every((mark) => !scene.grid.cells[mark >> 4])).flat();
};

const spanned: PairDraw = (own, other, { grid }) =>
  inked(cellsIn(grid, boxAround([...own.cells, ...other.cells], grid)), own.color);

/** An object moved straight towards another until their boxes touch, whatever lies between. */
const movedUpTo: PairDraw = (own, other, scene) => {
  const [rows, columns] = [rowsApart, columnsApart].map((gap) => Math.max(0, gap(own, other) - 1));
  const [dy, dx] = toward(own, other);
  return shifted(own, scene, [dy * rows, dx * columns], 1);
};

/** An object's image under a symmetry about another's centre. */
function turnedAbout(own: GridObject, other: GridObject, scene: Scene, turn: Symmetry): Stroke {
  const [cy, cx] = middle(other);
  const isSwapped = /rot90|rot270|transpose/.test(turn);
  const signY = /reflect_v|rot180|rot270|anti/.test(turn) ? -1 : 1;
  const signX = /reflect_h|rot180|rot90|anti/.test(turn) ? -1 : 1;
  return mapped(own, scene, (y, x) => {
    const [dy, dx] = isSwapped ? [2 * x - cx, 2 * y - cy] : [2 * y - cy, 2 * x - cx];
    return [(cy + signY * dy) >> 1, (cx + signX * dx) >> 1];
  });
}

const images = (bits: number, ...turns: Symmetry[]) =>
  withOne(bits, (own, other, scene) =>
    turns.flatMap((turn) => turnedAbout(own, other, scene, turn)),
  );
const mirrorImages = images(6, "reflect_v", "reflect_h", "rot180");
const turned = withOne(4, (own, other, scene, turn) => turnedAbout(own, other, scene, TURNS[turn]));

const mirroredIn: PairDraw = (own, other, scene) => {
  const [[dy, dx], [cy, cx]] = [toward(own, other), middle(other)];
  return mapped(own, scene, (y, x) => [dy ? cy - y : y, dx ? cx - x : x]);
};

/** Another object's image over this one's box. `source` maps a line of the box to one of the image. */
const spreadOver = (bits: number, source: (i: number, from: number, to: number) => number) =>
  withOne(bits, (own, other, scene) => {
    if (own.height < other.height || own.width < other.width) return [];
    const image = imageOf(scene, other);
    const colorAt = (y: number, x: number) =>
      cellAt(image, source(y, other.height, own.height), source(x, other.width, own.width));
    return pasted(scene.grid, makeGrid(own, colorAt), own.top, own.left);
  });
const stretched = spreadOver(5, (i, from, to) => Math.floor(((2 * i + 1) * from) / (2 * to)));

const copy = withOne(3, (own, other, scene) => centered(other, scene, own));
const turnedCopy = withOne(4, (own, other, scene, turn) =>
  centered(other, scene, own, TURNS[turn]),
);
const copies = withOne(4, (own, other, scene, gap) =>
  series(other, scene, past(other, toward(other, own), gap)),
);
const bands = action(2, emptyBands, 3000);

/** The actions, by the names that programs call them. */
export const WITH_OTHERS: Record<string, Action> = {
  "a copy of {object}, centred on it": copy,
  "a copy of {object}, {turn} and centred on it": turnedCopy,
  "a copy of {object}, stretched over its box": stretched,
  "copies of {object}, tiled over its box": spreadOver(6, (i, from) => i % from),
  "a line of copies of {object}, going from there through it, with gaps of {length}": copies,
  "itself, centred on {object}": withOne(4, (own, other, scene) => centered(own, scene, other)),
  "itself, moved towards {object} until their boxes touch": withOne(4, movedUpTo),
  "itself, mirrored to the far side of the centre of {object}": withOne(5, mirroredIn),
  "itself, taken about the centre of {object} so that it is {turn}": turned,
  "its three mirror images about the centre of {object}": mirrorImages,
  "its three quarter turns about the centre of {object}": images(7, "rot90", "rot180", "rot270"),
  "the band between it and {object}, less {length} at each side": withOne(3, band),
  "the empty band between it and {group} that it faces, less {length} at each side": bands,
  "the box around it and {object}": withOne(6, spanned),
  "a line to {object}, diagonal at first and then straight": line(),
  "a line along its row, and then up or down to {object}": line("row"),
  "a line along its column, and then across to {object}": line("column"),
};
