/** What the published tests ask of a grid, and of a pair. Colour 0 is always the blank. */
import {
  boundingBox,
  colorCounts,
  components,
  crop,
  type Grid,
  type Pair,
  palette,
  SYMMETRIES,
  type Symmetry,
  sameGrid,
  sameShape,
  transform,
} from "../../../arc/mod.ts";
import { blocksOf } from "../parts.ts";

/** Each name is that of the mirror's axis. The other diagonal is not tried. */
const MIRRORS: Record<string, Symmetry> = {
  reflect_vertical: "reflect_h",
  reflect_horizontal: "reflect_v",
  reflect_diagonal: "transpose",
  rotational_symmetry: "rot180",
};

/** Whether rows or columns recur at a period of 1 to 3. The second period may be cut short. */
function repeats({ height, width, cells }: Grid): boolean {
  const recurs = (period: number, side: number, step: number, placeOf: (cell: number) => number) =>
    side > period &&
    cells.every((color, cell) => placeOf(cell) < period || color === cells[cell - period * step]);
  return [1, 2, 3].some(
    (period) =>
      recurs(period, width, 1, (cell) => cell % width) ||
      recurs(period, height, width, (cell) => Math.floor(cell / width)),
  );
}

function gridFacts(grid: Grid) {
  const counts = colorCounts(grid);
  const most = Math.max(...counts);
  return {
    ...grid,
    colors: palette(grid),
    ink: grid.cells.length - counts[0],
    blobs: components(grid).length,
    hasLoneColor: counts.includes(1, 1),
    /** A tie goes to the colour that is met first. */
    commonest: grid.cells.find((color) => counts[color] === most),
    mirrors: Object.keys(MIRRORS).filter((name) => sameGrid(transform(grid, MIRRORS[name]), grid)),
    repeats: repeats(grid),
  };
}

/** Whether a cell changes, and equal colours of the input always become equal colours. */
function isCellMap({ input, output }: Pair): boolean {
  if (!sameShape(input, output) || sameGrid(input, output)) return false;
  const becomes = new Map<number, number>();
  return input.cells.every((x, i) => becomes.getOrInsert(x, output.cells[i]) === output.cells[i]);
}

export const hasMore = <Item>(these: Item[], those: Item[]) =>
  these.some((x) => !those.includes(x));

export type PairFacts = ReturnType<typeof pairFacts>;

/** `x` is the input and `y` the output. */
export function pairFacts(pair: Pair) {
  const [x, y] = [pair.input, pair.output].map(gridFacts);
  const bounds = boundingBox(x);
  const box = bounds && crop(x, bounds);
  const turnedInto = (grid: Grid, symmetries: Symmetry[]) =>
    symmetries.some((symmetry) => sameGrid(transform(x, symmetry), grid));
  const blocks = blocksOf(y, x);
  return {
    x,
    y,
    /** The input, cut to its non-zero cells. */
    box,
    sameSize: sameShape(x, y),
    sameColors: x.colors.join() === y.colors.join(),
    isBox: box !== null && sameGrid(box, y),
    cellMap: isCellMap(pair),
    tiled: blocks.length > 0 && blocks.every((block) => turnedInto(block, SYMMETRIES)),
    gainsMirror: hasMore(y.mirrors, x.mirrors),
    isInputUnder: (...symmetries: Symmetry[]) => sameShape(x, y) && turnedInto(y, symmetries),
  };
}
