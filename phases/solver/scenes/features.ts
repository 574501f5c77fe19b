/** What can be said of a cell, as a whole number. */
import { boundingBox, cellAt, colorCounts, type Grid } from "../../arc/mod.ts";
import { popCount } from "../pictures/picture.ts";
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
import { ATTRIBUTES, type Kind } from "./attributes.ts";
import { cellsIn, type GridObject, sceneOf } from "./scene.ts";

/** A number for each cell of a grid, in row-major order. */
type Field = (grid: Grid) => Int32Array;

/** A feature, and what naming it costs. */
export interface Feature {
  readonly kind: Kind;
  readonly bits: number;
  readonly of: Field;
}

const feature =
  (kind: Kind) =>
  (bits: number, of: Field): Feature => ({ kind, bits, of });
const [colour, amount, label] = [feature("colour"), feature("amount"), feature("label")];

/** A field from a function of a cell. `prepare` does what is needed once for the grid. */
function field(prepare: (grid: Grid) => (y: number, x: number, cell: number) => number): Field {
  return remembered((grid: Grid) => {
    const at = prepare(grid);
    const values = new Int32Array(grid.cells.length);
    for (let y = 0, cell = 0; y < grid.height; y++) {
      for (let x = 0; x < grid.width; x++, cell++) values[cell] = at(y, x, cell);
    }
    return values;
  });
}

/** Folds several fields into one, cell by cell. `own` is the cell's colour. */
function fold(
  fields: Field[],
  start: number,
  add: (so: number, value: number, own: number) => number,
): Field {
  return remembered((grid: Grid) => {
    const result = new Int32Array(grid.cells.length).fill(start);
    for (const values of fields.map((each) => each(grid))) {
      for (let i = 0; i < result.length; i++) result[i] = add(result[i], values[i], grid.cells[i]);
    }
    return result;
  });
}

const everywhere = (value: (grid: Grid) => number): Field =>
  remembered((grid: Grid) => new Int32Array(grid.cells.length).fill(value(grid)));

const perDirection = (make: (step: Vector) => Field) => {
  const fields = new Map(Object.values(DIRECTIONS).map((step) => [step, make(step)]));
  return (step: Vector) => fields.get(step) as Field;
};

const neighbor = perDirection(([dy, dx]) =>
  field((grid) => (y, x) => cellAt(grid, y + dy, x + dx, NONE)),
);

/** How many steps lead to the first cell in a direction that differs from this one, or off the grid. */
const reach = perDirection(([dy, dx]) =>
  remembered((grid: Grid) => {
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
  }),
);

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

const depth = (y: number, x: number, { height, width }: { height: number; width: number }) =>
  Math.min(y, x, height - 1 - y, width - 1 - x);
const side = (i: number, length: number) => Math.sign(2 * i + 1 - length) + 1;

/** The commonest colour but 0, or with `blank` the commonest of all, at the same place in each panel. */
const acrossPanels = (blank: boolean) =>
  field((grid) => {
    const places = inBox("panel", (y, x) => 32 * y + x)(grid);
    const counts = new Map<number, number[]>();
    places.forEach((place, cell) => {
      counts.getOrInsertComputed(place, () => COLORS.map(() => 0))[grid.cells[cell]]++;
    });
    const colors = new Map(
      [...counts].map(([place, all]) => [
        place,
        blank ? all.indexOf(Math.max(...all)) : commonest(all),
      ]),
    );
    return (_y, _x, cell) => colors.get(places[cell]) ?? NONE;
  });

const colorRank = (sign: number) =>
  field((grid) => {
    const counts = colorCounts(grid);
    const ranks = counts.map(
      (own) => counts.filter((other, color) => color && other && sign * other > sign * own).length,
    );
    return (_y, _x, cell) => (grid.cells[cell] ? ranks[grid.cells[cell]] : NONE);
  });

/** The features of a cell's surroundings. */
export const NEIGHBORHOOD: Record<string, Feature> = {
  colour: colour(
    1,
    remembered((grid: Grid) => Int32Array.from(grid.cells)),
  ),
  ...rowsFor(DIRECTIONS, (name, step) => ({
    [`neighbour ${name}`]: colour(6, neighbor(step)),
    [`colour seen ${name}`]: colour(6, seen(step)),
  })),
  ...rowsFor(STRAIGHT, (name, step) => ({ [`run ${name}`]: amount(7, reach(step)) })),
  ...rowsFor(AROUND, (name, steps) => {
    const [touching, inSight] = [
      fold(steps.map(neighbor), 0, addColor),
      fold(steps.map(seen), 0, addColor),
    ];
    return {
      [`colours at a ${name}`]: label(5, touching),
      [`other colour at a ${name}`]: colour(5, soleColor(touching)),
      [`colours seen from a ${name}`]: label(6, inSight),
      [`other colour seen from a ${name}`]: colour(6, soleColor(inSight)),
      [`like neighbours at a ${name}`]: amount(
        5,
        fold(steps.map(neighbor), 0, (count, color, own) => count + +(color === own)),
      ),
      [`filled neighbours at a ${name}`]: amount(
        5,
        fold(steps.map(neighbor), 0, (count, color) => count + +(color > 0)),
      ),
      [`walls seen from a ${name}`]: amount(
        6,
        fold(steps.map(seen), 0, (count, color) => count + +(color > 0)),
      ),
    };
  }),
  "filled sides": label(
    6,
    fold(AROUND.side.map(neighbor), 0, (sides, color) => 2 * sides + +(color > 0)),
  ),
  "depth in its colour": amount(
    6,
    fold(AROUND["side or corner"].map(reach), 99, (low, steps) => Math.min(low, steps)),
  ),
  "colour at both ends in its row": colour(6, between([AXES.row])),
  "colour at both ends in its column": colour(6, between([AXES.column])),
  "colour at both ends": colour(5, between([AXES.row, AXES.column])),
  "colour at both ends of a diagonal": colour(
    6,
    between([AXES["falling diagonal"], AXES["rising diagonal"]]),
  ),
  "length of its run in the row": amount(
    7,
    fold(AXES.row.map(reach), -1, (length, steps) => length + steps),
  ),
  "length of its run in the column": amount(
    7,
    fold(AXES.column.map(reach), -1, (length, steps) => length + steps),
  ),
  "nearest colour": colour(
    5,
    ofNearest((_dy, _dx, color) => color),
  ),
  "distance to a filled cell": amount(
    5,
    ofNearest((dy, dx) => Math.max(Math.abs(dy), Math.abs(dx))),
  ),
  "parity of that distance": label(
    7,
    ofNearest((dy, dx) => Math.max(Math.abs(dy), Math.abs(dx)) % 2),
  ),
  "direction from a filled cell": label(
    6,
    ofNearest((dy, dx) => 3 * Math.sign(dy) + Math.sign(dx) + 4),
  ),
  "offset from a filled cell": label(
    6,
    ofNearest((dy, dx) => 64 * (dy + 32) + dx + 32),
  ),
};

const WHOLE_GRID = {
  ...rowsFor(LINES, (name, line) => ({
    [`commonest colour in its ${name}`]: colour(6, ofLine(line, commonest)),
    [`colours in its ${name}`]: label(6, lineColors(line)),
  })),
  ...rowsFor({ row: LINES.row, column: LINES.column }, (name, line) => ({
    [name]: amount(
      6,
      field((grid) => (y, x) => line(y, x, grid)),
    ),
    [`${name} from the end`]: amount(
      7,
      field((grid) => (y, x) => line(grid.height - 1 - y, grid.width - 1 - x, grid)),
    ),
    [`${name} modulo 2`]: label(
      6,
      field((grid) => (y, x) => line(y, x, grid) % 2),
    ),
    [`${name} from the end modulo 2`]: label(
      7,
      field((grid) => (y, x) => line(grid.height - 1 - y, grid.width - 1 - x, grid) % 2),
    ),
    [`${name} modulo 3`]: label(
      7,
      field((grid) => (y, x) => line(y, x, grid) % 3),
    ),
    [`side of the middle ${name}`]: label(
      6,
      field((grid) => (y, x) => line(side(y, grid.height), side(x, grid.width), grid)),
    ),
    [`rarest colour in its ${name}`]: colour(6, ofLine(line, rarest)),
    [`blanks in its ${name}`]: amount(
      7,
      ofLine(line, (counts) => counts[0]),
    ),
    [`number of colours in its ${name}`]: amount(
      6,
      ofLine(line, (counts) => counts.filter(Boolean).length),
    ),
  })),
  "colours in its row or column": label(
    6,
    fold([LINES.row, LINES.column].map(lineColors), 0, (set, colors) => set | colors),
  ),
  "colours in its row and column": label(
    6,
    fold([LINES.row, LINES.column].map(lineColors), -1, (set, colors) => set & colors),
  ),
  "top of its column": colour(
    7,
    field((grid) => (_, x) => cellAt(grid, 0, x)),
  ),
  "bottom of its column": colour(
    7,
    field((grid) => (_, x) => cellAt(grid, grid.height - 1, x)),
  ),
  "start of its row": colour(
    7,
    field((grid) => (y) => cellAt(grid, y, 0)),
  ),
  "end of its row": colour(
    7,
    field((grid) => (y) => cellAt(grid, y, grid.width - 1)),
  ),
  "mirror image across": colour(
    6,
    field((grid) => (y, x) => cellAt(grid, y, grid.width - 1 - x)),
  ),
  "mirror image below": colour(
    6,
    field((grid) => (y, x) => cellAt(grid, grid.height - 1 - y, x)),
  ),
  "opposite cell": colour(
    7,
    field((grid) => (y, x) => cellAt(grid, grid.height - 1 - y, grid.width - 1 - x)),
  ),
  "transposed cell": colour(
    7,
    field((grid) => (y, x) => cellAt(grid, x, y, NONE)),
  ),
  "distance from the edge": amount(
    6,
    field((grid) => (y, x) => depth(y, x, grid)),
  ),
  "depth in the content's box": amount(
    6,
    field((grid) => {
      const box = boundingBox(grid);
      return (y, x) => (box ? Math.max(NONE, depth(y - box.top, x - box.left, box)) : NONE);
    }),
  ),
  chequer: label(
    7,
    field(() => (y, x) => (y + x) % 2),
  ),
  "rank of its colour from the commonest": amount(5, colorRank(1)),
  "rank of its colour from the rarest": amount(5, colorRank(-1)),
  "commonest colour": colour(
    5,
    everywhere((grid) => commonest(colorCounts(grid))),
  ),
  "rarest colour": colour(
    5,
    everywhere((grid) => rarest(colorCounts(grid))),
  ),
  "colour of the first corner": colour(
    7,
    everywhere((grid) => grid.cells[0]),
  ),
  "number of colours": amount(
    7,
    everywhere((grid) => colorCounts(grid).filter(Boolean).length),
  ),
  "colour in most panels": colour(7, acrossPanels(true)),
  "colour in any panel": colour(7, acrossPanels(false)),
};

/** A cell has its object's attributes as features, under these segmentations and at this extra cost. */
const SEGMENTATION_BITS = { region: 3, patch: 3.5, clump: 3.5, panel: 4 };

const OBJECTS = rowsFor(SEGMENTATION_BITS, (segmentation, cost) => ({
  ...rowsFor(ATTRIBUTES, (name, { kind, bits, of }) => ({
    [`its ${segmentation}'s ${name}`]: feature(kind)(
      cost + bits,
      remembered((grid: Grid) => {
        const scene = sceneOf(grid, segmentation);
        const values = of(scene);
        const result = new Int32Array(grid.cells.length);
        for (let i = 0; i < result.length; i++)
          result[i] = scene.owners[i] === NONE ? NONE : values[scene.owners[i]];
        return result;
      }),
    ),
  })),
  [`colour of the ${segmentation} whose box it is in`]: colour(
    cost + 3,
    inBox(segmentation, (_y, _x, { color }) => color),
  ),
  [`depth in a ${segmentation}'s box`]: amount(cost + 3, inBox(segmentation, depth)),
  [`row in a ${segmentation}'s box`]: amount(
    cost + 4,
    inBox(segmentation, (y) => y),
  ),
  [`column in a ${segmentation}'s box`]: amount(
    cost + 4,
    inBox(segmentation, (_, x) => x),
  ),
  [`quarter of a ${segmentation}'s box`]: label(
    cost + 4,
    inBox(segmentation, (y, x, box) => 3 * side(y, box.height) + side(x, box.width)),
  ),
  [`chequer in a ${segmentation}'s box`]: label(
    cost + 5,
    inBox(segmentation, (y, x) => (y + x) % 2),
  ),
}));

/** Every feature, by the name that programs call it. */
export const FEATURES: Record<string, Feature> = { ...NEIGHBORHOOD, ...WHOLE_GRID, ...OBJECTS };
