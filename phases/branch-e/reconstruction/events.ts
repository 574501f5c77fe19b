/**
 * A pair as small events, each of the form "in this context, a cell had that colour". A model is one
 * kind of context, such as the input's cell and the first other colour above it.
 */
import {
  boundingBox,
  cellAt,
  components,
  crop,
  type Grid,
  makeGrid,
  type Pair,
  palette,
  type Shape,
  SYMMETRIES,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";

/** Reports an event. Models are numbered from 0, and contexts and outcomes are any whole numbers. */
export type Note = (model: number, context: number, outcome: number) => void;

/** The models from this number on are about the input alone. */
export const FIRST_INPUT_MODEL = 16;
/** How many models there are. */
export const MODELS = 20;

const OUTSIDE = 10;
/** A smaller output may be a window of the input by chance. */
const TELLING_CELLS = 9;
/** What a change counts for if its colour is neither in the cell's row nor in its column. */
const STRAY_CHANGE = 3;
const STEPS = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
];

const at = (grid: Grid, y: number, x: number): number => cellAt(grid, y, x, OUTSIDE);
/** A colour without its name, for rules whose colours vary: which of these three it equals. */
const whichOf = (color: number, a: number, b: number, c: number): number =>
  color === a ? 0 : color === b ? 1 : color === c ? 2 : 3;
/** 0 and 4 at the edges, and 1 to 3 for the thirds between. */
const band = (i: number, length: number): number =>
  i === 0 ? 0 : i === length - 1 ? 4 : 1 + Math.floor((3 * i + 1.5) / length);

/** Events of the input's figure alone. Its place in the grid is only a guess, so that is not scored. */
function inputEvents(grid: Grid, ground: number, note: Note): void {
  const input = crop(grid, boundingBox(grid) ?? { ...grid, top: 0, left: 0 });
  const { height, width, cells } = input;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [own, up, left] = [cells[y * width + x], at(input, y - 1, x), at(input, y, x - 1)];
      const place = 5 * band(y, height) + band(x, width);
      note(FIRST_INPUT_MODEL, 11 * up + left, own);
      note(FIRST_INPUT_MODEL + 1, place, own);
      note(FIRST_INPUT_MODEL + 2, place, +(own === ground));
      const corner = whichOf(at(input, y - 1, x - 1), ground, up, left);
      const around = 4 * whichOf(up, ground, OUTSIDE, left) + whichOf(left, ground, OUTSIDE, up);
      note(FIRST_INPUT_MODEL + 3, 4 * around + corner, whichOf(own, ground, up, left));
    }
  }
}

/** For each cell, the first other colour in one direction: [cells]. */
function nextColors(grid: Grid, dy: number, dx: number): Uint8Array {
  const { width, cells } = grid;
  const seen = new Uint8Array(cells.length);
  for (let n = 0; n < cells.length; n++) {
    const i = dy + dx < 0 ? n : cells.length - 1 - n;
    const next = at(grid, Math.floor(i / width) + dy, (i % width) + dx);
    seen[i] = next === cells[i] ? seen[i + dy * width + dx] : next;
  }
  return seen;
}

/** Events of a pair of one size. It returns the number of changed cells, with strays counted more. */
function editEvents({ input, output }: Pair, ground: number, note: Note): number {
  const { height, width } = input;
  const seen = STEPS.map(([dy, dx]) => nextColors(input, dy, dx));
  // The colours in each row and column of the input, as bits.
  const [rows, columns] = [new Uint16Array(height), new Uint16Array(width)];
  input.cells.forEach((color, i) => {
    rows[Math.floor(i / width)] |= 1 << color;
    columns[i % width] |= 1 << color;
  });
  const objectSizes = new Uint16Array(input.cells.length);
  for (const { cells } of components(input))
    for (const cell of cells) objectSizes[cell] = cells.length;
  let changed = 0;
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      const [own, color] = [input.cells[i], output.cells[i]];
      const isGround = +(own === ground);
      let around = own;
      for (let d = 0; d < 4; d++) {
        const next = at(input, y + STEPS[d][0], x + STEPS[d][1]);
        const far = seen[d][i];
        const isNear = +(next !== own);
        around = 11 * around + next;
        note(d, 2 * (11 * own + far) + isNear, color);
        const kind = 4 * whichOf(far, ground, OUTSIDE, -1) + 2 * isGround + isNear;
        note(4 + d, kind, whichOf(color, own, ground, far));
      }
      const [up, left] = [at(output, y - 1, x), at(output, y, x - 1)];
      const [across, below] = [at(input, y, width - 1 - x), at(input, height - 1 - y, x)];
      note(8, own, color);
      note(9, around, color);
      note(10, 121 * own + 11 * up + left, color);
      note(11, 2 * isGround + +(across === ground), whichOf(color, own, ground, across));
      note(12, 2 * isGround + +(below === ground), whichOf(color, own, ground, below));
      note(13, 2 * (5 * band(y, height) + band(x, width)) + isGround, +(color === own));
      note(14, 11 * objectSizes[i] + own, color);
      if (color === own) continue;
      changed += color === ground || (rows[y] | columns[x]) & (1 << color) ? 1 : STRAY_CHANGE;
    }
  }
  return changed;
}

/** How unlike a grid is to the window of a larger one at this corner. It stops counting at `most`. */
function misfit(large: Grid, small: Grid, top: number, left: number, most: number): number {
  let sum = 0;
  for (let y = 0; y < small.height && sum < most; y++) {
    for (let x = 0; x < small.width; x++) {
      const [a, b] = [cellAt(large, top + y, left + x), small.cells[y * small.width + x]];
      if (a !== b) sum += a && b ? 1 : 2;
    }
  }
  return sum;
}

/** Where the output's corner lies in the input, if one is a window of the other. */
function windowOf({ input, output }: Pair): [top: number, left: number] {
  const sign = input.cells.length > output.cells.length ? 1 : -1;
  const [large, small] = sign > 0 ? [input, output] : [output, input];
  let [least, corner]: [number, [number, number]] = [Infinity, [0, 0]];
  for (let top = 0; top <= large.height - small.height; top++) {
    for (let left = 0; left <= large.width - small.width; left++) {
      const sum = misfit(large, small, top, left, least);
      if (sum < least) [least, corner] = [sum, [sign * top, sign * left]];
    }
  }
  return corner;
}

/** The output as a mosaic of turned inputs: each tile's likeliest turn, row by row. */
function tilesOf({ input, output }: Pair, note: Note): Grid[][] {
  const turns = SYMMETRIES.map((turn) => transform(input, turn));
  return Array.from({ length: Math.ceil(output.height / input.height) }, (_, row) =>
    Array.from({ length: Math.ceil(output.width / input.width) }, (_, column) => {
      const misfits = turns.map((tile) =>
        sameShape(tile, input)
          ? misfit(output, tile, row * input.height, column * input.width, Infinity)
          : Infinity,
      );
      const best = misfits.indexOf(Math.min(...misfits));
      note(0, 30 * row + column, best);
      return turns[best];
    }),
  );
}

/** For each cell of a grid of this size, a colour other than the ground in its part of the input. */
function summaryOf(input: Grid, size: Shape, ground: number): Grid {
  const summary = makeGrid(size, () => ground);
  input.cells.forEach((color, i) => {
    const y = Math.floor(((Math.floor(i / input.width) + 0.5) * size.height) / input.height);
    const x = Math.floor((((i % input.width) + 0.5) * size.width) / input.width);
    if (color !== ground) summary.cells[y * size.width + x] = color;
  });
  return summary;
}

/** Events of a pair of two sizes. It returns the errors of the best window, scaling or mosaic. */
function resizeEvents(pair: Pair, ground: number, note: Note): number {
  const { input, output } = pair;
  const { height, width } = input;
  const [top, left] = windowOf(pair);
  // An exact window needs no model, and the models would wrongly favour windows at a corner.
  const isTelling = output.cells.length >= TELLING_CELLS && palette(output).length > 1;
  if (isTelling && sameGrid(crop(input, { ...output, top, left }, OUTSIDE), output)) return 0;
  const isMosaic = output.height >= height && output.width >= width;
  const tiles = isMosaic ? tilesOf(pair, note) : undefined;
  const [spareY, spareX] = [height - output.height, width - output.width];
  const summary = summaryOf(input, output, ground);
  const wrong = [0, 0, 0];
  for (let y = 0; y < output.height; y++) {
    for (let x = 0; x < output.width; x++) {
      const color = output.cells[y * output.width + x];
      const [row, column] = [Math.floor(y / height), Math.floor(x / width)];
      const framed = at(input, y + top, x + left);
      const scaled = at(
        input,
        Math.floor(((y + 0.5) * height) / output.height),
        Math.floor(((x + 0.5) * width) / output.width),
      );
      const first = at(input, y % height, x % width);
      const last = at(input, y + spareY, x + spareX);
      const tiled = tiles ? at(tiles[row][column], y % height, x % width) : first;
      const corners = 11 * at(input, y, x + spareX) + at(input, y + spareY, x);
      const [up, before] = [at(output, y - 1, x), at(output, y, x - 1)];
      note(1, framed, color);
      note(2, +(framed === ground), whichOf(color, framed, ground, -1));
      note(3, scaled, color);
      note(4, +(scaled === ground), whichOf(color, scaled, ground, -1));
      note(5, tiled, color);
      note(6, 2 * (30 * row + column) + +(first === ground), whichOf(color, first, ground, -1));
      note(
        7,
        2 * +(scaled === ground) + +(first === ground),
        whichOf(color, ground, first, scaled),
      );
      note(8, 11 * first + last, color);
      note(9, 121 * corners + 11 * first + last, color);
      note(10, 2 * +(first === ground) + +(last === ground), whichOf(color, ground, first, last));
      note(11, 11 * up + before, color);
      note(12, 30 * y + x, +(color === 0));
      note(13, 30 * y + x, color);
      const marked = cellAt(summary, y, x);
      note(14, marked, color);
      note(15, +(marked === ground), whichOf(color, marked, ground, -1));
      wrong[0] += +(color !== framed);
      wrong[1] += +(color !== scaled);
      wrong[2] += +(color !== tiled);
    }
  }
  return Math.min(...wrong);
}

/** Reports a pair's events, and gives a count of its output's cells that are no copies. */
export function eventsOf(pair: Pair, ground: number, note: Note): number {
  inputEvents(pair.input, ground, note);
  return (sameShape(pair.input, pair.output) ? editEvents : resizeEvents)(pair, ground, note);
}
