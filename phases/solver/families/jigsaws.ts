/** Jigsaws: the input's objects are fitted together into a rectangle. */
import type { Grid, Pair, Shape } from "../../arc/mod.ts";
import { cellsWhere, makeGrid, sameShape } from "../../arc/mod.ts";
import { type Family, keepsSize } from "../family.ts";
import { fits } from "../pictures/picture.ts";
import { imageOf, sceneOf } from "../scenes/scene.ts";
import { cellOf, columnOf, rowOf } from "../steps.ts";
import { range, sum, turnsOf } from "../tools.ts";

interface Jigsaw {
  readonly segmentation: string;
  /** Whether pieces other than the largest may be turned and flipped. */
  readonly turning: boolean;
  /** Without it, the size is that of the largest piece's box, or else the squarest that works. */
  readonly size?: Shape;
}

const MOST_PIECES = 10;
const MOST_STEPS = 4000;

/** Fills the first open cell in every way, and backtracks. Only inner cells may stay empty. */
function assemble(pieces: readonly Grid[][], size: Shape, gaps: number): Grid | undefined {
  const board = makeGrid(size, () => 0);
  let steps = 0;
  function fill(from: number, left: readonly Grid[][], gaps: number): boolean {
    if (left.length === 0) return true;
    const open = board.cells.indexOf(0, from);
    if (open < 0 || ++steps > MOST_STEPS) return false;
    const [y, x] = [rowOf(size, open), columnOf(size, open)];
    for (const [i, poses] of left.entries()) {
      for (const image of poses) {
        const own = cellsWhere(image, Boolean);
        const places = own.map((i) =>
          cellOf(size, y + rowOf(image, i), x - own[0] + columnOf(image, i)),
        );
        if (places.some((place) => board.cells[place] !== 0)) continue;
        for (const [n, place] of places.entries()) board.cells[place] = image.cells[own[n]];
        if (fill(open, left.toSpliced(i, 1), gaps)) return true;
        for (const place of places) board.cells[place] = 0;
      }
    }
    const isInner = y > 0 && x > 0 && y < size.height - 1 && x < size.width - 1;
    return gaps > 0 && isInner && fill(open + 1, left, gaps - 1);
  }
  return fill(0, pieces, gaps) ? board : undefined;
}

function apply({ segmentation, turning, size }: Jigsaw, input: Grid): Grid | undefined {
  const scene = sceneOf(input, segmentation);
  const objects = scene.objects.toSorted((a, b) => b.cells.length - a.cells.length);
  if (objects.length < 2 || objects.length > MOST_PIECES) return undefined;
  const turned = objects.map((object) => turnsOf(imageOf(scene, object)));
  const pieces = turned.map((poses, i) => poses.slice(0, turning && i ? 8 : 1));
  const area = sum(objects, ({ cells }) => cells.length);
  const exact = range(area + 1)
    .map((height) => ({ height, width: area / height }))
    .filter((each) => each.width % 1 === 0 && fits(each))
    .sort((a, b) => a.height + a.width - b.height - b.width);
  const sizes = size ? [size] : [objects[0], ...exact];
  for (const each of sizes.filter(({ height, width }) => height * width >= area)) {
    const board = assemble(pieces, each, each.height * each.width - area);
    if (board) return board;
  }
}

/** Pieces, fitted together. */
export const jigsaws: Family<Jigsaw> = {
  name: "jigsaws",
  *search(problem, budget) {
    const { demonstrations } = problem;
    const filled = (grid: Grid) => grid.cells.filter(Boolean).sort().join("");
    const keepsCells = demonstrations.every(
      ({ input, output }) => filled(input) === filled(output),
    );
    if (keepsSize(problem) || !keepsCells) return;
    const { height, width } = demonstrations[0].output;
    const isFixed = demonstrations.every(({ output }) => sameShape(output, { height, width }));
    for (const segmentation of ["patch", "clump", "side-joined patch"]) {
      for (const turning of [false, true]) {
        const rule = { segmentation, turning, ...(isFixed && { size: { height, width } }) };
        yield 0;
        budget.spend(1e6);
        const solves = ({ input, output }: Pair) => Bun.deepEquals(apply(rule, input), output);
        if (demonstrations.some(solves)) yield { rule, bits: turning ? 15 : 12 };
      }
    }
  },
  apply,
  describe: ({ segmentation, turning, size }) => [
    `take each ${segmentation} as a piece, and ${turning ? "turn or flip any but the largest as you need" : "turn none"}`,
    `fit them all together into ${size ? `${size.height} rows and ${size.width} columns` : "the box of the largest, or else the squarest rectangle"}, with no gap at the edge`,
  ],
};
