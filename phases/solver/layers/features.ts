/** The language of cells: what can be said of a cell, its surroundings and its object. */
import { boundingBox, cellAt, colorCounts, type Grid, type Shape } from "../../arc/mod.ts";
import {
  Language,
  NUMBER_FACTS,
  type Row,
  saidOf,
  type Type,
  type Values,
} from "../language/term.ts";
import { popCount } from "../pictures/picture.ts";
import { OBJECTS } from "../scenes/language.ts";
import { type GridObject, sceneOf } from "../scenes/scene.ts";
import { cellsIn } from "../scenes/segmentations.ts";
import {
  BUNDLES,
  COLORS,
  commonest,
  DIAGONAL,
  DIRECTIONS,
  inside,
  NONE,
  range,
  rarest,
  remembered,
  rowsFor,
  STRAIGHT,
  type Vector,
} from "../tools.ts";
import { listed, stepWords } from "../words.ts";

/** A number for each cell of a grid, in row-major order. */
type Field = (grid: Grid) => Values;

const rowsOf =
  (type: Type) =>
  (bits: number, run: Field): Row<Grid> => ({ type, bits, run, work: 20 });
const [colour, colours, number, rank, fact] = (
  ["colour", "colours", "number", "rank", "fact"] as const
).map(rowsOf);
const label = (bits: number, run: Field, show: (value: number) => string): Row<Grid> => ({
  ...rowsOf("label")(bits, run),
  show: (value) => (value === NONE ? "none" : show(value)),
});

/** A field from a function of a cell. `prepare` does what is needed once for the grid. */
function field(prepare: (grid: Grid) => (y: number, x: number, cell: number) => number): Field {
  return (grid) => {
    const at = prepare(grid);
    const values = new Int32Array(grid.cells.length);
    for (let y = 0, cell = 0; y < grid.height; y++) {
      for (let x = 0; x < grid.width; x++, cell++) values[cell] = at(y, x, cell);
    }
    return values;
  };
}

const byPlace = (read: (y: number, x: number, grid: Grid) => number) =>
  field((grid) => (y, x) => read(y, x, grid));

/** Folds several fields into one, cell by cell. `own` is the cell's colour. */
function fold(
  fields: Field[],
  start: number,
  add: (so: number, value: number, own: number) => number,
): Field {
  return (grid) => {
    const result = new Int32Array(grid.cells.length).fill(start);
    for (const values of fields.map((each) => each(grid))) {
      for (let i = 0; i < result.length; i++) result[i] = add(result[i], values[i], grid.cells[i]);
    }
    return result;
  };
}

const everywhere =
  (value: (grid: Grid) => number): Field =>
  (grid) =>
    new Int32Array(grid.cells.length).fill(value(grid));

const perDirection = (make: (step: Vector) => Field) => {
  const fields = new Map(Object.values(DIRECTIONS).map((step) => [step, remembered(make(step))]));
  return (step: Vector) => fields.get(step) as Field;
};

const neighbor = perDirection(([dy, dx]) =>
  field((grid) => (y, x) => cellAt(grid, y + dy, x + dx, NONE)),
);

/** How many steps lead to the first cell in a direction that differs from this one, or off the grid. */
const reach = perDirection(([dy, dx]) => (grid) => {
  const { cells, width } = grid;
  const steps = new Int32Array(cells.length);
  const stride = dy * width + dx;
  for (let i = 0; i < cells.length; i++) {
    const cell = stride > 0 ? cells.length - 1 - i : i;
    const goesOn =
      inside(grid, Math.floor(cell / width) + dy, (cell % width) + dx) &&
      cells[cell + stride] === cells[cell];
    steps[cell] = goesOn ? steps[cell + stride] + 1 : 1;
  }
  return steps;
});

/** The first other colour in a direction. */
const seen = perDirection((step) =>
  field((grid) => {
    const steps = reach(step)(grid);
    return (y, x, cell) => cellAt(grid, y + step[0] * steps[cell], x + step[1] * steps[cell], NONE);
  }),
);

/** The colour seen at both ends of a line through the cell, for any of these axes. */
const between = (axes: Vector[][]) =>
  fold(
    axes.map((ends) =>
      fold(ends.map(seen), 0, (so, color) =>
        color > 0 && (so === 0 || so === color) ? color : NONE,
      ),
    ),
    NONE,
    (so, color) => Math.max(so, color),
  );

const AXES = {
  row: [STRAIGHT.left, STRAIGHT.right],
  column: [STRAIGHT.up, STRAIGHT.down],
  "falling diagonal": [DIAGONAL["up-left"], DIAGONAL["down-right"]],
  "rising diagonal": [DIAGONAL["up-right"], DIAGONAL["down-left"]],
};
const AROUND = {
  side: BUNDLES.straight,
  corner: BUNDLES.diagonally,
  "side or corner": Object.values(DIRECTIONS),
};
const addColor = (set: number, color: number) => (color > 0 ? set | (1 << color) : set);
/** The one colour of a set that is not the cell's own, or NONE. */
const soleColor = (set: Field) =>
  fold([set], 0, (_, colors, own) =>
    popCount(colors & ~(1 << own)) === 1 ? 31 - Math.clz32(colors & ~(1 << own)) : NONE,
  );

type Line = (y: number, x: number, grid: Grid) => number;
const LINES: Record<string, Line> = {
  row: (y) => y,
  column: (_, x) => x,
  "falling diagonal": (y, x, { width }) => y - x + width,
  "rising diagonal": (y, x) => y + x,
};

/** Something read from the colour counts of the cell's line. */
const ofLine = (line: Line, read: (counts: number[]) => number) =>
  field((grid) => {
    const counts = range(grid.height + grid.width).map(() => COLORS.map(() => 0));
    grid.cells.forEach((color, cell) => {
      counts[line(Math.floor(cell / grid.width), cell % grid.width, grid)][color]++;
    });
    const values = counts.map(read);
    return (y, x) => values[line(y, x, grid)];
  });
const lineColors = (line: Line) =>
  ofLine(line, (counts) => counts.reduce((set, count, color) => addColor(set, count && color), 0));

/** For each cell, the nearest filled cell, by a flood from all of them at once. */
const nearestCell = remembered((grid: Grid) => {
  const sources = Int32Array.from(grid.cells, (color, cell) => (color ? cell : NONE));
  const queue = [...sources].filter((cell) => cell !== NONE);
  for (const cell of queue) {
    for (const step of AROUND["side or corner"]) {
      const y = Math.floor(cell / grid.width) + step[0];
      const x = (cell % grid.width) + step[1];
      if (!inside(grid, y, x) || sources[y * grid.width + x] !== NONE) continue;
      sources[y * grid.width + x] = sources[cell];
      queue.push(y * grid.width + x);
    }
  }
  return sources;
});

const ofNearest = (read: (dy: number, dx: number, color: number) => number) =>
  field((grid) => {
    const sources = nearestCell(grid);
    return (y, x, cell) => {
      const source = sources[cell];
      return source === NONE
        ? NONE
        : read(y - Math.floor(source / grid.width), x - (source % grid.width), grid.cells[source]);
    };
  });

/** Something read from where a cell lies in the smallest box of an object that covers it. */
const inBox = (segmentation: string, read: (y: number, x: number, object: GridObject) => number) =>
  field((grid) => {
    const holders = new Array<GridObject | undefined>(grid.cells.length);
    for (const object of sceneOf(grid, segmentation).objects.toSorted(
      (a, b) => b.height * b.width - a.height * a.width,
    )) {
      for (const cell of cellsIn(grid, object)) holders[cell] = object;
    }
    return (y, x, cell) => {
      const object = holders[cell];
      return object ? read(y - object.top, x - object.left, object) : NONE;
    };
  });

const depth = (y: number, x: number, { height, width }: Shape) =>
  Math.min(y, x, height - 1 - y, width - 1 - x);
const side = (i: number, length: number) => Math.sign(2 * i + 1 - length) + 1;

/** The commonest colour but 0, or with `blank` the commonest of all, among cells of equal value. */
function votes(grid: Grid, values: Values, blank: boolean): Values {
  const counts = new Map<number, number[]>();
  values.forEach((value, cell) => {
    (counts.get(value) ?? counts.getOrInsert(value, new Array(10).fill(0)))[grid.cells[cell]]++;
  });
  const colors = new Map(
    [...counts].map(([value, all]) => [
      value,
      blank ? all.indexOf(Math.max(...all)) : commonest(all),
    ]),
  );
  return values.map((value) => colors.get(value) as number);
}

const placeInPanel = inBox("panel", (y, x) => 32 * y + x);

const colorRank = (sign: number) =>
  field((grid) => {
    const counts = colorCounts(grid);
    const ranks = counts.map(
      (own) => counts.filter((other, color) => color && other && sign * other > sign * own).length,
    );
    return (_y, _x, cell) => (grid.cells[cell] ? ranks[grid.cells[cell]] : NONE);
  });

/** Something read from where a cell lies in the box around the grid's content. */
const inContent = (read: (y: number, x: number, box: Shape) => number) =>
  field((grid) => {
    const box = boundingBox(grid);
    return (y, x) => (box ? read(y - box.top, x - box.left, box) : NONE);
  });

const count = (fields: Field[], test: (value: number, own: number) => boolean) =>
  fold(fields, 0, (so, value, own) => so + +test(value, own));
const chebyshev = (dy: number, dx: number) => Math.max(Math.abs(dy), Math.abs(dx));

/** The features of a cell's surroundings. */
export const NEIGHBORHOOD: Record<string, Row<Grid>> = {
  "its colour": colour(1, (grid) => Int32Array.from(grid.cells)),
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [`the colour one step ${name}`]: colour(6, neighbor(step)),
    [`the first other colour, looking ${name}`]: colour(6, seen(step)),
  })),
  ...rowsFor(STRAIGHT, (name, step) => ({
    [`the number of steps ${name} to another colour or off the grid`]: number(7, reach(step)),
  })),
  ...rowsFor(AROUND, (name, steps) => {
    const [beside, inSight] = [steps.map(neighbor), steps.map(seen)];
    const [touching, visible] = [fold(beside, 0, addColor), fold(inSight, 0, addColor)];
    return {
      [`the colours that touch it at a ${name}`]: colours(5, touching),
      [`the one other colour that touches it at a ${name}`]: colour(5, soleColor(touching)),
      [`the first other colours seen from each ${name}`]: colours(6, visible),
      [`the one other colour that is seen first from a ${name}`]: colour(6, soleColor(visible)),
      [`the number of cells of its colour that touch it at a ${name}`]: number(
        5,
        count(beside, (color, own) => color === own),
      ),
      [`the number of filled cells that touch it at a ${name}`]: number(
        5,
        count(beside, (color) => color > 0),
      ),
      [`the number of ways from a ${name} in which the first other colour is filled`]: number(
        6,
        count(inSight, (color) => color > 0),
      ),
    };
  }),
  "the sides at which a filled cell touches it": label(
    6,
    fold(AROUND.side.map(neighbor), 0, (sides, color) => 2 * sides + +(color > 0)),
    (sides) => listed(Object.keys(STRAIGHT).filter((_, i) => (sides >> (3 - i)) & 1)),
  ),
  "the fewest steps in a line to another colour or off the grid": number(
    6,
    fold(AROUND["side or corner"].map(reach), 99, (low, steps) => Math.min(low, steps)),
  ),
  "the colour seen first both ways along its row": colour(6, between([AXES.row])),
  "the colour seen first both ways along its column": colour(6, between([AXES.column])),
  "the colour seen first both ways along its row or its column": colour(
    5,
    between([AXES.row, AXES.column]),
  ),
  "the colour seen first both ways along a diagonal": colour(
    6,
    between([AXES["falling diagonal"], AXES["rising diagonal"]]),
  ),
  ...rowsFor(AXES, (name, ends) => ({
    [`the length of its run of one colour along its ${name}`]: number(
      name.includes("diagonal") ? 8 : 7,
      fold(ends.map(reach), -1, (length, steps) => length + steps),
    ),
  })),
  "the colour of the nearest filled cell": colour(
    5,
    ofNearest((_dy, _dx, color) => color),
  ),
  "the number of steps to the nearest filled cell": number(5, ofNearest(chebyshev)),
  "the direction from the nearest filled cell": label(
    6,
    ofNearest((dy, dx) => 3 * Math.sign(dy) + Math.sign(dx) + 4),
    (value) =>
      Object.entries(DIRECTIONS).find(([, [dy, dx]]) => 3 * dy + dx + 4 === value)?.[0] ?? "none",
  ),
  "the step from the nearest filled cell": label(
    6,
    ofNearest((dy, dx) => 64 * (dy + 32) + dx + 32),
    (value) => stepWords((value >> 6) - 32, (value & 63) - 32),
  ),
};

const SIDES = { row: ["above", "on", "below"], column: ["left of", "on", "right of"] };
const LINES_BEFORE = {
  row: ["rows above it", "rows below it"],
  column: ["columns to its left", "columns to its right"],
};

const WHOLE_GRID: Record<string, Row<Grid>> = {
  ...rowsFor(LINES, (name, line) => ({
    [`the commonest filled colour in its ${name}`]: colour(6, ofLine(line, commonest)),
    [`the colours in its ${name}`]: colours(6, lineColors(line)),
  })),
  ...rowsFor(LINES_BEFORE, (name, [before, after]) => {
    const line = LINES[name];
    return {
      [`the number of ${before}`]: number(5, byPlace(line)),
      [`the number of ${after}`]: number(
        6,
        byPlace((y, x, grid) => line(grid.height - 1 - y, grid.width - 1 - x, grid)),
      ),
      [`the number of ${name}s from the start of the content's box`]: number(
        7,
        inContent((y, x) => Math.abs(name === "row" ? y : x)),
      ),
      [`its place beside the middle ${name}`]: label(
        6,
        byPlace((y, x, grid) => line(side(y, grid.height), side(x, grid.width), grid)),
        (value) => `${SIDES[name as "row"][value]} it`,
      ),
      [`the rarest filled colour in its ${name}`]: colour(6, ofLine(line, rarest)),
      [`the number of empty cells in its ${name}`]: number(
        7,
        ofLine(line, (counts) => counts[0]),
      ),
      [`the number of colours in its ${name}`]: number(
        6,
        ofLine(line, (counts) => counts.filter(Boolean).length),
      ),
    };
  }),
  "the colours in its row or its column": colours(
    6,
    fold([LINES.row, LINES.column].map(lineColors), 0, (set, colors) => set | colors),
  ),
  "the colours in both its row and its column": colours(
    6,
    fold([LINES.row, LINES.column].map(lineColors), -1, (set, colors) => set & colors),
  ),
  "the colour at the top of its column": colour(
    7,
    byPlace((_, x, grid) => cellAt(grid, 0, x)),
  ),
  "the colour at the bottom of its column": colour(
    7,
    byPlace((_, x, grid) => cellAt(grid, grid.height - 1, x)),
  ),
  "the colour at the start of its row": colour(
    7,
    byPlace((y, _, grid) => cellAt(grid, y, 0)),
  ),
  "the colour at the end of its row": colour(
    7,
    byPlace((y, _, grid) => cellAt(grid, y, grid.width - 1)),
  ),
  "the colour at its place when the grid is flipped left to right": colour(
    6,
    byPlace((y, x, grid) => cellAt(grid, y, grid.width - 1 - x)),
  ),
  "the colour at its place when the grid is flipped top to bottom": colour(
    6,
    byPlace((y, x, grid) => cellAt(grid, grid.height - 1 - y, x)),
  ),
  "the colour at its place when the grid is turned half round": colour(
    7,
    byPlace((y, x, grid) => cellAt(grid, grid.height - 1 - y, grid.width - 1 - x)),
  ),
  "the colour at its place when rows become columns": colour(
    7,
    byPlace((y, x, grid) => cellAt(grid, x, y, NONE)),
  ),
  "the number of cells between it and the edge": number(6, byPlace(depth)),
  "its depth in the content's box, from 0 at the rim": number(
    6,
    inContent((y, x, box) => Math.max(NONE, depth(y, x, box))),
  ),
  "the number of steps to the centre of the content's box": number(
    6,
    inContent((y, x, box) => chebyshev(2 * y + 1 - box.height, 2 * x + 1 - box.width) >> 1),
  ),
  "the number of rows plus columns from the top left corner": number(
    5,
    byPlace((y, x) => y + x),
  ),
  "the rank of its colour, commonest first": rank(5, colorRank(1)),
  "the rank of its colour, rarest first": rank(5, colorRank(-1)),
  "the grid's commonest colour but black": colour(
    5,
    everywhere((grid) => commonest(colorCounts(grid))),
  ),
  "the grid's rarest colour": colour(
    5,
    everywhere((grid) => rarest(colorCounts(grid))),
  ),
  "the colour of the grid's top left corner": colour(
    7,
    everywhere((grid) => grid.cells[0]),
  ),
  "the number of the grid's colours": number(
    7,
    everywhere((grid) => colorCounts(grid).filter(Boolean).length),
  ),
  "the colour that most panels have at its place": colour(7, (grid) =>
    votes(grid, placeInPanel(grid), true),
  ),
  "the commonest filled colour that panels have at its place": colour(7, (grid) =>
    votes(grid, placeInPanel(grid), false),
  ),
};

/** A cell has its object's attributes too, under these segmentations and at this extra cost. */
const SEGMENTATION_BITS = { region: 3, patch: 3.5, clump: 3.5, panel: 4 };

const OF_OBJECTS = rowsFor(SEGMENTATION_BITS, (kind, bits): Record<string, Row<Grid>> => {
  const box = `the smallest ${kind}'s box that it is in`;
  return {
    [`{any} of its ${kind}`]: {
      type: "same",
      bits,
      work: 8,
      within: { language: OBJECTS as Language<unknown>, of: (grid) => sceneOf(grid, kind) },
      run(grid, values) {
        const { owners } = sceneOf(grid, kind);
        const result = new Int32Array(owners.length);
        for (let i = 0; i < result.length; i++)
          result[i] = owners[i] === NONE ? NONE : values[owners[i]];
        return result;
      },
      words: (attribute) => saidOf(attribute, `its ${kind}`),
    },
    [`the colour of the ${kind} with the smallest box that it is in`]: colour(
      bits + 3,
      inBox(kind, (_y, _x, { color }) => color),
    ),
    [`its depth in ${box}, from 0 at the rim`]: number(bits + 3, inBox(kind, depth)),
    [`the number of rows above it in ${box}`]: number(
      bits + 4,
      inBox(kind, (y) => y),
    ),
    [`the number of columns to its left in ${box}`]: number(
      bits + 4,
      inBox(kind, (_, x) => x),
    ),
    [`its place in ${box}`]: label(
      bits + 4,
      inBox(kind, (y, x, { height, width }) => 3 * side(y, height) + side(x, width)),
      (value) =>
        `${["top", "middle", "bottom"][Math.floor(value / 3)]} ${["left", "centre", "right"][value % 3]}`,
    ),
    [`whether it is an odd number of rows plus columns from the top left of ${box}`]: fact(
      bits + 5,
      inBox(kind, (y, x) => (y + x) % 2),
    ),
  };
});

const COMBINING: Record<string, Row<Grid>> = {
  ...NUMBER_FACTS,
  "whether its colour is {colour}": {
    type: "fact",
    bits: 3,
    run: ({ cells }, colors) => colors.map((color, i) => +(color === cells[i])),
  },
  "the commonest filled colour among the cells that agree with it in {any}": {
    type: "colour",
    bits: 4,
    work: 40,
    run: (grid, values) => votes(grid, values, false),
  },
};

/** What can be said of a cell. */
export const CELLS = new Language<Grid>({
  ...NEIGHBORHOOD,
  ...WHOLE_GRID,
  ...OF_OBJECTS,
  ...COMBINING,
});

/** Dearer terms about cells are not made into arguments: there are too many cells to keep them all. */
export const DEAREST_ARGUMENT = 7;
