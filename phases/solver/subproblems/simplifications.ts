/** Simplifications: ways to restate a task so that its demonstrations look more alike, undone on the answer. */
import {
  boundingBox,
  boxAround,
  cellAt,
  cellsWhere,
  colorCounts,
  commonestColor,
  components,
  crop,
  type Grid,
  makeGrid,
  type Pair,
  type Shape,
  type Symmetry,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Problem } from "../family.ts";
import { type Chain, chainPicture, describeChain } from "../pictures/operations.ts";
import { fits, gridOf } from "../pictures/picture.ts";
import { contextOf } from "../pictures/pieces.ts";
import { COLORS, least, named, range, remembered, sum } from "../tools.ts";
import { colorName, listed } from "../words.ts";
import { type Cut, cutIntoParts, describeCut, pasted, type Simplified } from "./parts.ts";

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
  | { readonly kind: "start"; readonly chain: Chain; readonly scale: Shape }
  /** The whole input is worked on, and then only the box of a chain's picture is kept. */
  | { readonly kind: "window"; readonly chain: Chain }
  /** The rule makes only the core of the output, and one of `FINISHES` makes the rest. */
  | { readonly kind: "finish"; readonly by: string }
  /** One rule works on each part of the grid. */
  | ({ readonly kind: "parts" } & Cut);

type Change = (grid: Grid) => Grid | undefined;

/** A simplification that keeps a grid in one part. */
const whole = (input: Grid, into: Change, back: Change): Simplified => ({
  inputs: [input],
  into(output) {
    const part = into(output);
    return part && [part];
  },
  back: ([output]) => back(output),
});

function recoloring(input: Grid, names: readonly number[]): Simplified {
  const by = (table: readonly number[]) => (grid: Grid) => ({
    ...grid,
    cells: grid.cells.map((color) => table[color]),
  });
  return whole(by(names)(input), by(names), by(COLORS.map((color) => names.indexOf(color))));
}

function background(input: Grid, spare: number): Simplified {
  const color = commonestColor(input);
  return recoloring(
    input,
    color ? COLORS.with(spare, color).with(0, spare).with(color, 0) : COLORS,
  );
}

const cellsOf = (grid: Grid, color: number) => cellsWhere(grid, (own) => own === color);

/** What tells the parts that colours play. */
export const ROLE_MEASURES: Record<
  string,
  { order: string; of(grid: Grid, color: number): number }
> = {
  "cell count": { order: "the commonest", of: (grid, color) => -cellsOf(grid, color).length },
  "number of patches": {
    order: "that with fewest patches",
    of: (grid, color) =>
      components(grid, { byColor: true, diagonal: true }).filter((patch) => patch.color === color)
        .length,
  },
  extent: {
    order: "that with the largest box",
    of(grid, color) {
      const { height, width } = boxAround(cellsOf(grid, color), grid);
      return -height * width;
    },
  },
  position: {
    order: "the earliest in reading order",
    of: (grid, color) => grid.cells.indexOf(color),
  },
};

function roles(input: Grid, fixed: readonly number[], by: string): Simplified {
  const counts = colorCounts(input);
  const free = COLORS.filter((color) => !fixed.includes(color));
  const measures = COLORS.map((color) =>
    counts[color] ? named(ROLE_MEASURES, by).of(input, color) : 1e4,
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
      `has its ${colorName(color)} cells low`,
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
  return whole(turn(input), turn, turn);
}

/** A simplification that keeps some rows and columns. `rows[y]` is where row y goes, or −1 if it is dropped. */
function sampling(input: Grid, rows: number[], columns: number[]): Simplified | undefined {
  const size = { height: Math.max(...rows) + 1, width: Math.max(...columns) + 1 };
  if (!size.height || !size.width) return undefined;
  const sample = (grid: Grid) =>
    makeGrid(size, (y, x) => cellAt(grid, rows.indexOf(y), columns.indexOf(x)));
  return whole(
    sample(input),
    (output) => (sameShape(output, input) ? sample(output) : undefined),
    (output) =>
      sameShape(output, size)
        ? makeGrid(input, (y, x) => cellAt(output, rows[y], columns[x], cellAt(input, y, x)))
        : undefined,
  );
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
  return (
    picture &&
    whole(
      gridOf(picture),
      (output) => output,
      (output) => output,
    )
  );
}

function window(input: Grid, chain: Chain): Simplified | undefined {
  const box = chainPicture(chain, contextOf(input));
  return (
    box &&
    whole(
      input,
      (output) => (sameShape(output, box) ? pasted(input, output, box) : undefined),
      (output) => crop(output, box),
    )
  );
}

/** The core fills one part in `scale` of the output. `source` maps a line of the output to the core's. */
const finishing = (scale: Shape, source: (i: number, length: number) => number) => ({
  scale,
  source,
});
const mirrored = (i: number, length: number) => Math.min(i, 2 * length - 1 - i);

/** Ways to make an output from its core. */
export const FINISHES = {
  "add its mirror image on the right": finishing({ height: 1, width: 2 }, mirrored),
  "add its mirror image below": finishing({ height: 2, width: 1 }, mirrored),
  "add its mirror images on the right and below": finishing({ height: 2, width: 2 }, mirrored),
  "repeat it in 2 rows and 2 columns": finishing(
    { height: 2, width: 2 },
    (i, length) => i % length,
  ),
  "enlarge it twice": finishing({ height: 2, width: 2 }, (i) => i >> 1),
  "enlarge it three times": finishing({ height: 3, width: 3 }, (i) => Math.floor(i / 3)),
};

function finish(input: Grid, by: string): Simplified {
  const { scale, source } = named(FINISHES, by);
  function core(output: Grid): Grid | undefined {
    const [height, width] = [output.height / scale.height, output.width / scale.width];
    if (!Number.isInteger(height) || !Number.isInteger(width)) return undefined;
    const [rows, columns] = [
      range(output.height).map((y) => source(y, height)),
      range(output.width).map((x) => source(x, width)),
    ];
    return makeGrid({ height, width }, (y, x) =>
      cellAt(output, rows.indexOf(y), columns.indexOf(x)),
    );
  }
  return whole(input, core, (part) => {
    const size = scaled(part, scale);
    return fits(size)
      ? makeGrid(size, (y, x) => cellAt(part, source(y, part.height), source(x, part.width)))
      : undefined;
  });
}

function simplified(how: Simplification, input: Grid): Simplified | undefined {
  switch (how.kind) {
    case "background":
      return background(input, how.spare);
    case "roles":
      return roles(input, how.fixed, how.by);
    case "upright":
      return upright(input, how.by);
    case "coarse":
      return coarse(input, how.lines);
    case "content":
      return content(input);
    case "start":
      return start(input, how.chain, how.scale);
    case "window":
      return window(input, how.chain);
    case "finish":
      return finish(input, how.by);
    case "parts":
      return cutIntoParts(input, how);
  }
}

const known = remembered((_: Grid) => new WeakMap<Simplification, Simplified | undefined>());

/**
 * An input after a simplification, or undefined if that does not apply. The same grids come back each
 * time, so that what has been worked out about them is found again.
 */
export function simplify(how: Simplification, input: Grid): Simplified | undefined {
  return known(input).getOrInsertComputed(how, () => simplified(how, input));
}

/** A simplification in words: what is done before the rule, and what after it. */
export function describeSimplification(how: Simplification): { before?: string; after?: string } {
  switch (how.kind) {
    case "background":
      return {
        before: `make the background black: if another colour is commonest, repaint it black, black cells ${colorName(how.spare)}, and ${colorName(how.spare)} cells that colour`,
        after: "undo that change of colours",
      };
    case "roles": {
      const free = COLORS.filter((color) => !how.fixed.includes(color));
      return {
        before: `list the colours other than ${listed(how.fixed.map(colorName))}, ${named(ROLE_MEASURES, how.by).order} first, and repaint them ${listed(free.map(colorName))} in that order`,
        after: "undo that repainting",
      };
    }
    case "upright":
      return {
        before: `flip the grid top to bottom or about a diagonal, if need be, so that it ${how.by}`,
        after: "flip the grid back",
      };
    case "coarse":
      return {
        before: `merge equal neighbouring rows, and columns too${how.lines ? ", and take out those of one filled colour" : ""}`,
        after: "put back the rows and columns that were merged or taken out",
      };
    case "content":
      return {
        before: "cut out the box around the content",
        after: "put that box back in its place",
      };
    case "start":
      return { before: `as the input of the next steps, take ${describeChain(how.chain)}` };
    case "window":
      return { after: `keep only the box in which ${describeChain(how.chain)} lies` };
    case "finish":
      return { after: `take the result, and ${how.by}` };
    case "parts":
      return describeCut(how);
  }
}

/** A simplified problem, or undefined if that changes nothing or loses part of an output. */
export function restate(
  { demonstrations, queries }: Problem,
  how: Simplification,
): Problem | undefined {
  const pairs: Pair[] = [];
  for (const { input, output } of demonstrations) {
    const parts = simplify(how, input);
    const outputs = parts?.into(output);
    const restored = outputs && parts?.back(outputs);
    if (!parts || !outputs || !restored || !sameGrid(restored, output)) return undefined;
    pairs.push(...parts.inputs.map((part, i) => ({ input: part, output: outputs[i] })));
  }
  const asked = queries.map((query) => simplify(how, query)?.inputs);
  if (!asked.every((parts) => !!parts)) return undefined;
  const restated = { demonstrations: pairs, queries: asked.flat() };
  return Bun.deepEquals(restated, { demonstrations, queries }) ? undefined : restated;
}
