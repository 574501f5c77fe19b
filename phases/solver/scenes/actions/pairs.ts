/** What an object can do with another. */
import { cellAt, makeGrid, type Symmetry } from "../../../arc/mod.ts";
import { holesIn } from "../attributes.ts";
import { toward } from "../directions.ts";
import { gapBetween, middle } from "../relations.ts";
import { type GridObject, imageOf, type Scene } from "../scene.ts";
import { cellsIn } from "../segmentations.ts";
import { addCell, columnOf, paste, rowOf, type Stroke } from "../stroke.ts";
import { type Action, centered, mapped, repeat, shifted, turnOf } from "./moves.ts";

/** `arg` fills the action's second hole. */
type PairDraw = (
  own: GridObject,
  other: GridObject,
  scene: Scene,
  arg: number,
) => Stroke | undefined;

/** A straight or diagonal line from one centre to another, or one with a corner. */
const line =
  (corner?: "row" | "column"): PairDraw =>
  (own, other, { grid }) => {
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

const directLine: PairDraw = (own, other, scene) => {
  const [dy, dx] = [0, 1].map((axis) => Math.abs(middle(own)[axis] - middle(other)[axis]));
  return dy && dx && dy !== dx ? undefined : line()(own, other, scene, 0);
};

/** The cells between two boxes that face each other, less a margin on either side. */
const bridge: PairDraw = (own, other, { grid }, margin) => {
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

const openBridge: PairDraw = (own, other, scene, margin) => {
  const stroke = bridge(own, other, scene, margin);
  return stroke?.some((mark) => scene.grid.cells[mark >> 4]) ? undefined : stroke;
};

const spanned: PairDraw = (own, other, { grid }) => {
  const [top, left] = [Math.min(own.top, other.top), Math.min(own.left, other.left)];
  const height = Math.max(own.top + own.height, other.top + other.height) - top;
  const width = Math.max(own.left + own.width, other.left + other.width) - left;
  return cellsIn(grid, { top, left, height, width }).map((cell) => 16 * cell + own.color);
};

/** An object moved straight towards another until their boxes touch, whatever lies between. */
const movedUpTo: PairDraw = (own, other, scene) => {
  const [[dy, dx], [rows, columns]] = [toward(own, other), gapBetween(own, other)];
  return shifted(own, scene, dy * Math.max(0, rows - 1), dx * Math.max(0, columns - 1));
};

/** An object's image under a symmetry about another's centre. */
function turnedAbout(own: GridObject, other: GridObject, { grid }: Scene, turn: Symmetry): Stroke {
  const [cy, cx] = middle(other);
  const isSwapped = /rot90|rot270|transpose/.test(turn);
  const signY = /reflect_v|rot180|rot270|anti/.test(turn) ? -1 : 1;
  const signX = /reflect_h|rot180|rot90|anti/.test(turn) ? -1 : 1;
  const stroke: Stroke = [];
  for (const cell of own.cells) {
    const [y, x] = [2 * rowOf(grid, cell) - cy, 2 * columnOf(grid, cell) - cx];
    addCell(
      stroke,
      grid,
      (cy + signY * (isSwapped ? x : y)) >> 1,
      (cx + signX * (isSwapped ? y : x)) >> 1,
      grid.cells[cell],
    );
  }
  return stroke;
}

const turnsAbout =
  (...turns: Symmetry[]): PairDraw =>
  (own, other, scene) =>
    turns.flatMap((turn) => turnedAbout(own, other, scene, turn));

const mirroredIn: PairDraw = (own, other, scene) => {
  const [[dy, dx], [cy, cx]] = [toward(own, other), middle(other)];
  return mapped(
    own,
    scene,
    (y) => (dy ? cy - y : y),
    (x) => (dx ? cx - x : x),
  );
};

/** Another object's image over this one's box. `source` maps a line of the box to one of the image. */
const spreadOver =
  (source: (i: number, from: number, to: number) => number): PairDraw =>
  (own, other, scene) => {
    if (own.height < other.height || own.width < other.width) return undefined;
    const image = imageOf(scene, other);
    const large = makeGrid(own, (y, x) =>
      cellAt(image, source(y, other.height, own.height), source(x, other.width, own.width)),
    );
    return paste([], scene.grid, large, own.top, own.left);
  };

const intoHoles: PairDraw = (own, other, scene) => {
  const { grid } = scene;
  const offsets = (cells: readonly number[]) => cells.map((cell) => cell - cells[0]).join();
  return holesIn(scene)
    [other.index].filter(
      (hole) =>
        hole.length === own.cells.length &&
        offsets(hole.toSorted((a, b) => a - b)) === offsets(own.cells),
    )
    .flatMap(([first]) =>
      shifted(
        own,
        scene,
        rowOf(grid, first) - rowOf(grid, own.cells[0]),
        columnOf(grid, first) - columnOf(grid, own.cells[0]),
      ),
    );
};

/** Lists of other objects. A value of the type "group" is a place in this table. */
export const GROUPS: Record<string, (own: GridObject, other: GridObject) => boolean> = {
  "each other object": () => true,
  "each other object of its colour": (own, other) => own.color === other.color,
  "each object of another colour": (own, other) => own.color !== other.color,
  "each smaller object": (own, other) => own.cells.length > other.cells.length,
};

const withOne = (bits: number, draw: PairDraw): Action => ({
  bits,
  draw: (own, scene, other, arg) => draw(own, scene.objects[other], scene, arg),
});

const withEach = (bits: number, draw: PairDraw): Action => ({
  bits,
  work: 3000,
  draw(own, scene, group, arg) {
    if (scene.objects.length > 30) return undefined;
    const belongs = Object.values(GROUPS)[group];
    return scene.objects.flatMap(
      (other) => (other !== own && belongs(own, other) && draw(own, other, scene, arg)) || [],
    );
  },
});

/** The actions, by the names that programs call them. */
export const WITH_OTHERS: Record<string, Action> = {
  "a copy of {object}, centred on it": withOne(3, (own, other, scene) =>
    centered(other, scene, own),
  ),
  "a copy of {object}, {turn} and centred on it": withOne(4, (own, other, scene, turn) =>
    centered(other, scene, own, turnOf(turn)),
  ),
  "a copy of {object}, with its top left corner on its own": withOne(5, (own, other, scene) =>
    shifted(other, scene, own.top - other.top, own.left - other.left),
  ),
  "a copy of {object}, stretched over its box": withOne(
    5,
    spreadOver((i, from, to) => Math.floor(((2 * i + 1) * from) / (2 * to))),
  ),
  "copies of {object}, tiled over its box": withOne(
    6,
    spreadOver((i, from) => i % from),
  ),
  "a line of copies of {object}, going from there through it, with gaps of {length}": withOne(
    4,
    (own, other, scene, gap) => {
      const stroke: Stroke = [];
      repeat(stroke, other, scene, toward(other, own), gap);
      return stroke;
    },
  ),
  "itself, centred on {object}": withOne(4, (own, other, scene) => centered(own, scene, other)),
  "itself, centred on {group}": withEach(5, (own, other, scene) => centered(own, scene, other)),
  "itself, in each hole of its shape in {group}": withEach(5, intoHoles),
  "itself, moved towards {object} until their boxes touch": withOne(4, movedUpTo),
  "itself, mirrored to the far side of the centre of {object}": withOne(5, mirroredIn),
  "itself, taken about the centre of {object} so that it is {turn}": withOne(
    4,
    (own, other, scene, turn) => turnedAbout(own, other, scene, turnOf(turn)),
  ),
  "its three mirror images about the centre of {object}": withOne(
    6,
    turnsAbout("reflect_v", "reflect_h", "rot180"),
  ),
  "its three quarter turns about the centre of {object}": withOne(
    7,
    turnsAbout("rot90", "rot180", "rot270"),
  ),
  "the band between it and {object}, less {length} at each side": withOne(3, bridge),
  "the empty band between it and {group} that it faces, less {length} at each side": withEach(
    2,
    openBridge,
  ),
  "the box around it and {object}": withOne(6, spanned),
  "a line to {object}, diagonal at first and then straight": withOne(5, line()),
  "a line along its row, and then up or down to {object}": withOne(5, line("row")),
  "a line along its column, and then across to {object}": withOne(5, line("column")),
  "a line to {group} in its row, column or diagonals": withEach(5, directLine),
};
