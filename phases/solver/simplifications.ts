/** Simplifications: ways to restate a task so that its demonstrations look more alike, undone on the answer. */
import {
  boundingBox,
  boxAround,
  cellAt,
  cellsWhere,
  colorCounts,
  components,
  type Grid,
  makeGrid,
  type Shape,
  type Symmetry,
  sameGrid,
  sameShape,
  transform,
} from "../arc/mod.ts";
import type { Problem } from "./family.ts";
import { type Chain, chainPicture, describeChain } from "./pictures/operations.ts";
import { fits, gridOf } from "./pictures/picture.ts";
import { contextOf } from "./pictures/pieces.ts";
import { backgroundOf, COLORS, least, named, range, sum } from "./tools.ts";

/** A simplification, as a program holds it. What it does to a pair depends on the input alone. */
export type Simplification =
  /** The commonest colour becomes 0, and 0 becomes a colour that the task does not use. */
  | { readonly kind: "background"; readonly spare: number }
  /** Colours that play no fixed part are renamed in the order of a measure. */
  | { readonly kind: "roles"; readonly fixed: readonly number[]; readonly by: string }
  /** The grid is turned so that a measure of it is highest. */
  | { readonly kind: "upright"; readonly by: string }
  /** Runs of equal rows and columns become one. With `lines`, those that span the grid go too. */
  | { readonly kind: "coarse"; readonly lines: boolean }
  /** Only the box around the content is kept. */
  | { readonly kind: "content" }
  /** The input is replaced by what a chain makes of it, given the input's size times `scale`. */
  | { readonly kind: "start"; readonly chain: Chain; readonly scale: Shape };

/** A simplified input, with the ways to take an output into its terms and back. */
export interface Simplified {
  readonly input: Grid;
  into(output: Grid): Grid | undefined;
  back(output: Grid): Grid | undefined;
}

function recoloring(input: Grid, names: readonly number[]): Simplified {
  const by = (table: readonly number[]) => (grid: Grid) => ({
    ...grid,
    cells: grid.cells.map((color) => table[color]),
  });
  return {
    input: by(names)(input),
    into: by(names),
    back: by(COLORS.map((color) => names.indexOf(color))),
  };
}

function background(input: Grid, spare: number): Simplified {
  const color = backgroundOf(input);
  return recoloring(
    input,
    color ? COLORS.with(spare, color).with(0, spare).with(color, 0) : COLORS,
  );
}

const cellsOf = (grid: Grid, color: number) => cellsWhere(grid, (own) => own === color);

/** What tells the parts that colours play. */
export const ROLE_MEASURES: Record<string, (grid: Grid, color: number) => number> = {
  "cell count": (grid, color) => -cellsOf(grid, color).length,
  "number of patches": (grid, color) =>
    components(grid, { byColor: true, diagonal: true }).filter((patch) => patch.color === color)
      .length,
  extent(grid, color) {
    const { height, width } = boxAround(cellsOf(grid, color), grid);
    return -height * width;
  },
  position: (grid, color) => grid.cells.indexOf(color),
};

function roles(input: Grid, fixed: readonly number[], by: string): Simplified {
  const counts = colorCounts(input);
  const free = COLORS.filter((color) => !fixed.includes(color));
  const measures = COLORS.map((color) =>
    counts[color] ? named(ROLE_MEASURES, by)(input, color) : 1e4,
  );
  const order = free.toSorted(
    (a, b) =>
      measures[a] - measures[b] ||
      counts[b] - counts[a] ||
      input.cells.indexOf(a) - input.cells.indexOf(b),
  );
  return recoloring(
    input,
    COLORS.map((color) => free[order.indexOf(color)] ?? color),
  );
}

const filledRows = (grid: Grid, color?: number) =>
  cellsWhere(grid, (own) => (color === undefined ? own > 0 : own === color)).map((cell) =>
    Math.floor(cell / grid.width),
  );
const lowness = (grid: Grid, rows: number[]) =>
  sum(rows, (y) => 2 * y + 1 - grid.height) / grid.height;

/** What tells which way up a grid is. */
export const UPRIGHT_MEASURES: Record<string, (grid: Grid) => number> = {
  "is wide": ({ height, width }) => width - height,
  "has its stripes across": ({ cells, width }) =>
    sum([...cells], (color, i) => +(color > 0 && i % width > 0 && color === cells[i - 1])),
  "has a full line at the bottom": ({ cells, width }) =>
    sum(
      [...cells.subarray(-width)],
      (color) => +(color > 0 && color === cells.at(-(width >> 1) - 1)),
    ) / width,
  "has its content low": (grid) => lowness(grid, filledRows(grid)),
  ...Object.fromEntries(
    COLORS.slice(1).map((color) => [
      `has colour ${color} low`,
      (grid: Grid) => lowness(grid, filledRows(grid, color)),
    ]),
  ),
};

/** Each of these is its own inverse. Between them they bring any side to the bottom. */
const FLIPS: Symmetry[] = ["identity", "transpose", "reflect_v", "anti_transpose"];

function upright(input: Grid, by: string): Simplified {
  const flip =
    least(FLIPS, (each) => -named(UPRIGHT_MEASURES, by)(transform(input, each))) ?? "identity";
  const turn = (grid: Grid) => transform(grid, flip);
  return { input: turn(input), into: turn, back: turn };
}

/** A simplification that keeps some rows and columns. `rows[y]` is where row y goes, or −1 if it is dropped. */
function sampling(input: Grid, rows: number[], columns: number[]): Simplified | undefined {
  const size = { height: Math.max(...rows) + 1, width: Math.max(...columns) + 1 };
  if (!size.height || !size.width) return undefined;
  const sample = (grid: Grid) =>
    makeGrid(size, (y, x) => cellAt(grid, rows.indexOf(y), columns.indexOf(x)));
  return {
    input: sample(input),
    into: (output) => (sameShape(output, input) ? sample(output) : undefined),
    back: (output) =>
      sameShape(output, size)
        ? makeGrid(input, (y, x) => cellAt(output, rows[y], columns[x], cellAt(input, y, x)))
        : undefined,
  };
}

function coarse(input: Grid, lines: boolean): Simplified | undefined {
  const [rows, columns] = [input, transform(input, "transpose")].map(({ cells, height, width }) => {
    const texts = range(height).map((y) => cells.subarray(y * width, (y + 1) * width).join(""));
    let count = 0;
    return texts.map((text, y) => {
      if (lines && /^([1-9])\1*$/.test(text)) return -1;
      return text === texts[y - 1] ? count - 1 : count++;
    });
  });
  return sampling(input, rows, columns);
}

function content(input: Grid): Simplified | undefined {
  const box = boundingBox(input);
  const lane = (length: number, start: number, kept: number) =>
    range(length).map((i) => (i >= start && i < start + kept ? i - start : -1));
  return box
    ? sampling(
        input,
        lane(input.height, box.top, box.height),
        lane(input.width, box.left, box.width),
      )
    : undefined;
}

/** The size of a grid, times a factor for each axis. */
export const scaled = (grid: Shape, scale: Shape): Shape => ({
  height: grid.height * scale.height,
  width: grid.width * scale.width,
});

function start(input: Grid, chain: Chain, scale: Shape): Simplified | undefined {
  const size = scaled(input, scale);
  const picture = fits(size) ? chainPicture(chain, contextOf(input, size)) : undefined;
  return picture && { input: gridOf(picture), into: (output) => output, back: (output) => output };
}

/** An input after a simplification, or undefined if that does not apply. */
export function simplify(simplification: Simplification, input: Grid): Simplified | undefined {
  switch (simplification.kind) {
    case "background":
      return background(input, simplification.spare);
    case "roles":
      return roles(input, simplification.fixed, simplification.by);
    case "upright":
      return upright(input, simplification.by);
    case "coarse":
      return coarse(input, simplification.lines);
    case "content":
      return content(input);
    case "start":
      return start(input, simplification.chain, simplification.scale);
  }
}

/** A simplification in words. */
export function describeSimplification(simplification: Simplification): string {
  switch (simplification.kind) {
    case "background":
      return "treat the commonest colour as 0";
    case "roles":
      return `rename the colours by ${simplification.by}, except ${simplification.fixed.join(", ")}`;
    case "upright":
      return `turn the grid so that it ${simplification.by}`;
    case "coarse":
      return `merge equal neighbouring lines${simplification.lines ? ", and leave out those of one colour" : ""}`;
    case "content":
      return "work within the box around the content";
    case "start":
      return `take (${describeChain(simplification.chain)}) as the input`;
  }
}

/** A simplified problem, or undefined if that changes nothing or loses part of an output. */
export function restate(
  { demonstrations, queries }: Problem,
  simplification: Simplification,
): Problem | undefined {
  const pairs = demonstrations.flatMap(({ input, output }) => {
    const fitted = simplify(simplification, input);
    const seen = fitted?.into(output);
    const restored = seen && fitted?.back(seen);
    return fitted && seen && restored && sameGrid(restored, output)
      ? [{ input: fitted.input, output: seen }]
      : [];
  });
  const inputs = queries.flatMap((query) => simplify(simplification, query)?.input ?? []);
  if (pairs.length < demonstrations.length || inputs.length < queries.length) return undefined;
  const isSame =
    pairs.every(({ input }, i) => sameGrid(input, demonstrations[i].input)) &&
    inputs.every((input, i) => sameGrid(input, queries[i]));
  return isSame ? undefined : { demonstrations: pairs, queries: inputs };
}
