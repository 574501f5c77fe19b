/** What an object can do: the table of actions. To add one, write a function and a row. */
import {
  type Box,
  cellAt,
  components,
  crop,
  SYMMETRIES,
  type Symmetry,
  transform,
} from "../../arc/mod.ts";
import {
  BUNDLES,
  DIRECTIONS,
  inside,
  least,
  NONE,
  rowsFor,
  STRAIGHT,
  sum,
  type Vector,
} from "../tools.ts";
import { completeCopies, completeFragment } from "./copies.ts";
import { gapBetween, RELATIONS } from "./relations.ts";
import { cellsIn, imageOf, perThing, type Scene, sceneOf, type Thing } from "./scene.ts";
import { columnOf, dab, paste, rowOf, type Stroke } from "./stroke.ts";

type Draw = (thing: Thing, scene: Scene) => Stroke | undefined;

/** An action, and what naming it costs. It gives undefined where it does not apply. */
export interface Action {
  readonly bits: number;
  readonly draw: Draw;
}

/** Twice the coordinates of a box's centre, which keeps them whole. */
const middle = ({ top, left, height, width }: Box): Vector => [
  2 * top + height - 1,
  2 * left + width - 1,
];

/** The cells of an object's box, widened by a margin, that pass a test. In the object's colour. */
const around =
  (margin: number, test: (y: number, x: number, thing: Thing, scene: Scene) => boolean): Draw =>
  (thing, scene) => {
    const stroke: Stroke = [];
    for (let y = thing.top - margin; y < thing.top + thing.height + margin; y++) {
      for (let x = thing.left - margin; x < thing.left + thing.width + margin; x++) {
        if (test(y, x, thing, scene)) dab(stroke, scene.grid, y, x, thing.color);
      }
    }
    return stroke;
  };

const owns = (y: number, x: number, { index }: Thing, { grid, owners }: Scene) =>
  inside(grid, y, x) && owners[y * grid.width + x] === index;
const depthIn = (y: number, x: number, { top, left, height, width }: Box) =>
  Math.min(y - top, x - left, top + height - 1 - y, left + width - 1 - x);
const offCenter = (y: number, x: number, box: Box): Vector => [
  Math.abs(2 * y - middle(box)[0]),
  Math.abs(2 * x - middle(box)[1]),
];
const ALL = Object.values(DIRECTIONS);

const halo = (steps: Vector[]) =>
  around(
    1,
    (y, x, thing, scene) =>
      !owns(y, x, thing, scene) &&
      steps.some((step) => owns(y + step[0], x + step[1], thing, scene)),
  );

const frame = (thickness: number) => around(thickness, (y, x, box) => depthIn(y, x, box) < 0);

const flood: Draw = ({ cells, color }, { grid }) => {
  const { things, owners } = sceneOf(grid, "region");
  const touched = cells.flatMap((cell) =>
    BUNDLES.straight.flatMap(([dy, dx]) =>
      cellAt(grid, rowOf(grid, cell) + dy, columnOf(grid, cell) + dx, NONE)
        ? []
        : [owners[cell + dy * grid.width + dx]],
    ),
  );
  return [...new Set(touched)].flatMap((index) =>
    things[index].cells.map((cell) => 16 * cell + color),
  );
};

const holes: Draw = (thing, scene) => {
  if (thing.height < 3 || thing.width < 3) return undefined;
  const padded = crop(imageOf(scene, thing, 1), {
    top: -1,
    left: -1,
    height: thing.height + 2,
    width: thing.width + 2,
  });
  const stroke: Stroke = [];
  for (const cell of components(padded, { background: 1 })
    .slice(1)
    .flatMap(({ cells }) => cells)) {
    dab(
      stroke,
      scene.grid,
      thing.top - 1 + rowOf(padded, cell),
      thing.left - 1 + columnOf(padded, cell),
      thing.color,
    );
  }
  return stroke;
};

/** Copies of an object's cells, each taken to a new place. */
function mapped(
  { cells }: Thing,
  { grid }: Scene,
  toY: (y: number) => number,
  toX: (x: number) => number,
  stroke: Stroke = [],
): Stroke {
  for (const cell of cells)
    dab(stroke, grid, toY(rowOf(grid, cell)), toX(columnOf(grid, cell)), grid.cells[cell]);
  return stroke;
}

const shifted = (thing: Thing, scene: Scene, dy: number, dx: number, stroke?: Stroke) =>
  mapped(
    thing,
    scene,
    (y) => y + dy,
    (x) => x + dx,
    stroke,
  );

/** An object's image, turned, with its centre on a box's. */
function centered(source: Thing, scene: Scene, on: Box, turn: Symmetry = "identity"): Stroke {
  const image = transform(imageOf(scene, source), turn);
  return paste(
    [],
    scene.grid,
    image,
    on.top + ((on.height - image.height) >> 1),
    on.left + ((on.width - image.width) >> 1),
  );
}

const SHAPES: Record<string, Action> = {
  "its cells": { bits: 0, draw: (thing, scene) => shifted(thing, scene, 0, 0) },
  "its box": { bits: 3, draw: around(0, () => true) },
  "the inside of its box": { bits: 4, draw: around(0, (y, x, box) => depthIn(y, x, box) > 0) },
  "the rim of its box": { bits: 5, draw: around(0, (y, x, box) => depthIn(y, x, box) === 0) },
  "a frame around its box": { bits: 4, draw: frame(1) },
  "a second frame around its box": {
    bits: 6,
    draw: around(2, (y, x, box) => depthIn(y, x, box) < -1),
  },
  "the corners of its box": {
    bits: 6,
    draw: around(
      0,
      (y, x, box) =>
        offCenter(y, x, box)[0] === box.height - 1 && offCenter(y, x, box)[1] === box.width - 1,
    ),
  },
  "its centre": { bits: 5, draw: around(0, (y, x, box) => Math.max(...offCenter(y, x, box)) <= 1) },
  "a cross in its box": {
    bits: 6,
    draw: around(0, (y, x, box) => Math.min(...offCenter(y, x, box)) <= 1),
  },
  "its holes": { bits: 4, draw: holes },
  "its interior": {
    bits: 5,
    draw: around(0, (y, x, thing, scene) =>
      ALL.every((step) => owns(y + step[0], x + step[1], thing, scene)),
    ),
  },
  "a frame as thick as itself": {
    bits: 6,
    draw: (thing, scene) => frame(Math.min(thing.height, thing.width))(thing, scene),
  },
  "a frame half as thick as itself": {
    bits: 6,
    draw: (thing, scene) => frame(Math.min(thing.height, thing.width) >> 1)(thing, scene),
  },
  "the empty area that it touches": { bits: 5, draw: flood },
  "its halo": { bits: 4, draw: halo(ALL) },
  "its halo at the sides": { bits: 5, draw: halo(BUNDLES.straight) },
  "its halo at the corners": { bits: 5, draw: halo(BUNDLES.diagonally) },
  ...Object.fromEntries(
    SYMMETRIES.slice(1).map((turn) => [
      `itself after ${turn}`,
      { bits: 6, draw: (thing, scene) => centered(thing, scene, thing, turn) } as Action,
    ]),
  ),
  "itself with its two colours swapped": {
    bits: 6,
    draw: ({ cells, color, accent }, { grid }) =>
      accent === NONE
        ? undefined
        : cells.map((cell) => 16 * cell + (grid.cells[cell] === color ? accent : color)),
  },
  "what it lacks of a larger object": {
    bits: 5,
    draw: (thing, scene) => completeFragment(thing, scene, false),
  },
  "what it lacks of a larger object, in any colours": {
    bits: 7,
    draw: (thing, scene) => completeFragment(thing, scene, true),
  },
  ...rowsFor({ rarest: "accent", commonest: "color" } as const, (name, key) => ({
    [`itself wherever its ${name} colour recurs`]: {
      bits: 6,
      draw: (thing, scene) => completeCopies(thing, scene, thing[key]),
    },
  })),
};

/** Directions for an object, and what naming them costs. */
interface Heading {
  readonly bits: number;
  readonly of: (thing: Thing, scene: Scene) => readonly Vector[];
}

const unit = (dy: number, dx: number): Vector[] =>
  dy || dx ? [[Math.sign(dy), Math.sign(dx)]] : [];

/** From the centre of an object's box towards the centre of mass of some of its cells. */
function leaning(thing: Thing, { grid }: Scene, cells: readonly number[]): Vector[] {
  const dy = sum(cells, (cell) => 2 * rowOf(grid, cell) - middle(thing)[0]);
  const dx = sum(cells, (cell) => 2 * columnOf(grid, cell) - middle(thing)[1]);
  return unit(2 * Math.abs(dy) > Math.abs(dx) ? dy : 0, 2 * Math.abs(dx) > Math.abs(dy) ? dx : 0);
}

function toward(own: Thing, other: Thing | undefined): Vector[] {
  if (!other) return [];
  const [rows, columns] = gapBetween(own, other);
  const [dy, dx] = [middle(other)[0] - middle(own)[0], middle(other)[1] - middle(own)[1]];
  return rows || columns ? unit(rows && dy, columns && dx) : unit(dy, dx);
}

function nearestEdge({ top, left, height, width }: Thing, { grid }: Scene): Vector[] {
  const room = [top, grid.height - top - height, left, grid.width - left - width];
  // An object that spans the grid touches two edges that say nothing about it.
  const spans = (i: number) => room[i] + room[i ^ 1] === 0;
  return [BUNDLES.straight[least([0, 1, 2, 3], (i) => (spans(i) ? 99 : room[i])) ?? 0]];
}

const POINTERS: Record<string, Heading> = {
  "its rarest colour": {
    bits: 3,
    of: (thing, scene) =>
      leaning(
        thing,
        scene,
        thing.cells.filter((cell) => scene.grid.cells[cell] === thing.accent),
      ),
  },
  "its heavy side": { bits: 3, of: (thing, scene) => leaning(thing, scene, thing.cells) },
  "the nearest edge": { bits: 4, of: nearestEdge },
  ...rowsFor(
    RELATIONS,
    (name, { bits, of }): Record<string, Heading> => ({
      [name]: { bits: bits + 1, of: (thing, scene) => toward(thing, of(scene)[thing.index]) },
    }),
  ),
};

const HEADINGS: Record<string, Heading> = {
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [name]: { bits: step[0] && step[1] ? 4 : 3, of: () => [step] },
  })),
  ...rowsFor(BUNDLES, (name, steps) => ({ [name]: { bits: 3, of: () => steps } })),
  lengthwise: {
    bits: 4,
    of: ({ height, width }) =>
      height === width ? [] : BUNDLES[height > width ? "up and down" : "left and right"],
  },
  crosswise: {
    bits: 4,
    of: ({ height, width }) =>
      height === width ? [] : BUNDLES[height < width ? "up and down" : "left and right"],
  },
  ...rowsFor(
    POINTERS,
    (name, { bits, of }): Record<string, Heading> => ({
      [`towards ${name}`]: { bits, of },
      [`away from ${name}`]: {
        bits: bits + 1,
        of: (thing, scene) => of(thing, scene).map(([dy, dx]) => [-dy, -dx]),
      },
    }),
  ),
};

/** Adds to a stroke what an object does in one direction. */
type Motion = (stroke: Stroke, thing: Thing, scene: Scene, step: Vector) => void;

/** Rays from some of an object's cells. A ray that `stops` ends before the first other object. */
const rays =
  (
    sources: (thing: Thing, scene: Scene, step: Vector) => readonly number[],
    stops: boolean,
  ): Motion =>
  (stroke, thing, scene, step) => {
    const { grid, owners } = scene;
    const [dy, dx] = step;
    for (const cell of sources(thing, scene, step)) {
      for (
        let y = rowOf(grid, cell) + dy, x = columnOf(grid, cell) + dx;
        inside(grid, y, x);
        y += dy, x += dx
      ) {
        const at = y * grid.width + x;
        if (owners[at] === thing.index || (stops && grid.cells[at])) break;
        stroke.push(16 * at + grid.cells[cell]);
      }
    }
  };

/** The cells that lie furthest in a direction. */
function tip({ cells }: Thing, { grid }: Scene, [dy, dx]: Vector): number[] {
  const leads = cells.map((cell) => dy * rowOf(grid, cell) + dx * columnOf(grid, cell));
  const furthest = Math.max(...leads);
  return cells.filter((_, i) => leads[i] === furthest);
}

/** The cells on the line through the object's centre. */
function axis(thing: Thing, { grid }: Scene, [dy, dx]: Vector): number[] {
  const [y, x] = middle(thing);
  return thing.cells.filter(
    (cell) => Math.abs(dx * (2 * rowOf(grid, cell) - y) - dy * (2 * columnOf(grid, cell) - x)) <= 1,
  );
}

/** Rays that go on for as long as they stay on the colour on which they start. */
const acrossOneColor: Motion = (stroke, thing, scene, [dy, dx]) => {
  const { grid } = scene;
  for (const cell of tip(thing, scene, [dy, dx])) {
    let [y, x] = [rowOf(grid, cell) + dy, columnOf(grid, cell) + dx];
    const ground = cellAt(grid, y, x);
    for (; ground && cellAt(grid, y, x) === ground; y += dy, x += dx)
      dab(stroke, grid, y, x, grid.cells[cell]);
  }
};

/** A diagonal ray that bounces off other objects, and perhaps off the grid's longer sides. */
const bouncing =
  (offSides: boolean): Motion =>
  (stroke, thing, scene, step) => {
    const { grid } = scene;
    let [dy, dx] = step;
    if (!dy || !dx) return;
    const [start] = tip(thing, scene, step);
    const isSide = (y: number, x: number) =>
      grid.height > grid.width ? x < 0 || x >= grid.width : y < 0 || y >= grid.height;
    const isWall = (y: number, x: number) => cellAt(grid, y, x) > 0 || (offSides && isSide(y, x));
    for (
      let i = 0, y = rowOf(grid, start), x = columnOf(grid, start);
      i < 60 && inside(grid, y, x);
      i++
    ) {
      if (isWall(y + dy, x)) dy = -dy;
      if (isWall(y, x + dx)) dx = -dx;
      [y, x] = [y + dy, x + dx];
      if (isWall(y, x)) return;
      dab(stroke, grid, y, x, thing.color);
    }
  };

const slide =
  (stops: boolean): Motion =>
  (stroke, thing, scene, [dy, dx]) => {
    const { grid, owners } = scene;
    const isFree = (steps: number) =>
      thing.cells.every((cell) => {
        const y = rowOf(grid, cell) + steps * dy;
        const x = columnOf(grid, cell) + steps * dx;
        return (
          inside(grid, y, x) &&
          (!stops || !grid.cells[y * grid.width + x] || owners[y * grid.width + x] === thing.index)
        );
      });
    let steps = 0;
    while (isFree(steps + 1)) steps++;
    shifted(thing, scene, steps * dy, steps * dx, stroke);
  };

/** Copies of an object at every multiple of a step, up to the edge. */
function series(thing: Thing, scene: Scene, dy: number, dx: number, stroke: Stroke = []): Stroke {
  for (let i = 1, before = -1; (dy || dx) && stroke.length > before; i++) {
    before = stroke.length;
    shifted(thing, scene, i * dy, i * dx, stroke);
  }
  return stroke;
}

const repeat =
  (gap: number): Motion =>
  (stroke, thing, scene, [dy, dx]) =>
    series(thing, scene, dy * (thing.height + gap), dx * (thing.width + gap), stroke);

const moveBy =
  (steps: number): Motion =>
  (stroke, thing, scene, [dy, dx]) =>
    shifted(thing, scene, steps * dy, steps * dx, stroke);

const mirror: Motion = (stroke, thing, scene, [dy, dx]) => {
  const [y2, x2] = middle(thing);
  mapped(
    thing,
    scene,
    (y) => (dy ? y2 + dy * thing.height - y : y),
    (x) => (dx ? x2 + dx * thing.width - x : x),
    stroke,
  );
};

const MOTIONS: Record<string, [bits: number, Motion]> = {
  "rays from its cells": [3, rays(({ cells }) => cells, false)],
  "rays from its cells, until blocked,": [3, rays(({ cells }) => cells, true)],
  "a ray from its tip": [4, rays(tip, false)],
  "a ray from its tip, until blocked,": [4, rays(tip, true)],
  "a ray from its centre": [4, rays(axis, false)],
  "a ray from its tip, across one colour,": [5, acrossOneColor],
  "a bouncing ray": [6, bouncing(false)],
  "a ray that bounces off the long sides": [6, bouncing(true)],
  "itself slid until blocked": [3, slide(true)],
  "itself slid to the edge": [4, slide(false)],
  "itself moved one step": [3, moveBy(1)],
  "itself moved by its own size": [
    5,
    (stroke, thing, scene, [dy, dx]) =>
      shifted(thing, scene, dy * thing.height, dx * thing.width, stroke),
  ],
  "its mirror image": [4, mirror],
  "touching copies of itself": [5, repeat(0)],
  "spaced copies of itself": [5, repeat(1)],
};

/** A straight or diagonal line from one centre to another, or one with a corner. */
const line =
  (corner?: "row" | "column") =>
  (own: Thing, other: Thing, { grid }: Scene): Stroke | undefined => {
    let [y, x] = middle(own).map((twice) => twice >> 1);
    const [endY, endX] = middle(other).map((twice) => twice >> 1);
    const stroke: Stroke = [];
    while (y !== endY || x !== endX) {
      const [dy, dx] = [Math.sign(endY - y), Math.sign(endX - x)];
      y += corner === "row" && dx ? 0 : dy;
      x += corner === "column" && dy ? 0 : dx;
      dab(stroke, grid, y, x, own.color);
    }
    return stroke.slice(0, -1);
  };

/** The cells between two boxes that face each other, less a margin on either side. */
const bridge =
  (margin: number) =>
  (own: Thing, other: Thing, { grid }: Scene): Stroke | undefined => {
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
function movedUpTo(own: Thing, other: Thing, scene: Scene): Stroke {
  const [[dy, dx] = [0, 0]] = toward(own, other);
  const [rows, columns] = gapBetween(own, other);
  return shifted(own, scene, dy * Math.max(0, rows - 1), dx * Math.max(0, columns - 1));
}

/** Copies of another object, in a row that starts from it and leads through this one. */
const copiesThrough =
  (gap: number) =>
  (own: Thing, other: Thing, scene: Scene): Stroke => {
    const stroke: Stroke = [];
    for (const step of toward(other, own)) repeat(gap)(stroke, other, scene, step);
    return stroke;
  };

const WITH_ANOTHER: Record<
  string,
  [bits: number, (own: Thing, other: Thing, scene: Scene) => Stroke | undefined]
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
const bridges =
  (margin: number): Draw =>
  (own, scene) =>
    scene.things.length > 30
      ? undefined
      : scene.things.flatMap((other) => {
          const stroke = bridge(margin)(own, other, scene) ?? [];
          return stroke.some((mark) => scene.grid.cells[mark >> 4]) ? [] : stroke;
        });

/** Every action, by the name that programs call it. */
export const ACTIONS: Record<string, Action> = {
  ...SHAPES,
  "bridges to all that it faces": { bits: 6, draw: bridges(0) },
  "narrow bridges to all that it faces": { bits: 7, draw: bridges(1) },
  ...rowsFor(HEADINGS, (heading, { bits, of }) => {
    const stepsIn = perThing(of);
    return rowsFor(
      MOTIONS,
      (motion, [cost, move]): Record<string, Action> => ({
        [`${motion} ${heading}`]: {
          bits: bits + cost,
          draw(thing, scene) {
            const steps = stepsIn(scene)[thing.index];
            if (steps.length === 0) return undefined;
            const stroke: Stroke = [];
            for (const step of steps) move(stroke, thing, scene, step);
            return stroke;
          },
        },
      }),
    );
  }),
  ...rowsFor(STRAIGHT, (name, [dy, dx]) =>
    rowsFor(
      { two: 2, three: 3, four: 4 },
      (count, steps): Record<string, Action> => ({
        [`itself moved ${count} steps ${name}`]: {
          bits: 6 + steps,
          draw: (thing, scene) => shifted(thing, scene, steps * dy, steps * dx),
        },
      }),
    ),
  ),
  ...rowsFor(RELATIONS, (relation, { bits, of }) =>
    rowsFor(
      WITH_ANOTHER,
      (name, [cost, draw]): Record<string, Action> => ({
        [`${name} ${relation}`]: {
          bits: bits + cost,
          draw(thing, scene) {
            const other = of(scene)[thing.index];
            return other && draw(thing, other, scene);
          },
        },
      }),
    ),
  ),
};
