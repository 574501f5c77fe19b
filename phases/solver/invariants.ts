/** Invariants: properties that hold of every demonstration should hold of an answer too. */
import {
  boundingBox,
  colorCounts,
  crop,
  type Grid,
  type Pair,
  palette,
  type Symmetry,
  sameGrid,
  sameShape,
  transform,
} from "../arc/mod.ts";
import { backgroundOf, COLORS, sum } from "./tools.ts";

type Invariant = (pair: Pair) => boolean;

const everyCell =
  (test: (before: number, after: number, background: number) => boolean): Invariant =>
  ({ input, output }) => {
    const background = backgroundOf(input);
    return (
      sameShape(input, output) &&
      input.cells.every((color, i) => test(color, output.cells[i], background))
    );
  };

const symmetric =
  (turn: Symmetry): Invariant =>
  ({ output }) => {
    const box = boundingBox(output, backgroundOf(output));
    const content = box ? crop(output, box) : output;
    return sameGrid(content, transform(content, turn));
  };

const count = (grid: Grid, color: number) => colorCounts(grid)[color];
const lost = ({ input, output }: Pair) =>
  palette(input).filter((color) => !output.cells.includes(color)).length;

/** Each invariant, with what breaking it costs in bits. */
const INVARIANTS: [number, Invariant][] = [
  [30, ({ input, output }) => !sameGrid(input, output)],
  [20, ({ output }) => palette(output).length > 1],
  [10, ({ input, output }) => palette(output).every((color) => input.cells.includes(color))],
  [8, (pair) => lost(pair) === 0],
  [6, (pair) => lost(pair) === 1],
  [10, ({ input, output }) => colorCounts(input).join() === colorCounts(output).join()],
  [8, everyCell((before, after, background) => before === background || before === after)],
  [8, everyCell((before, after, background) => (before === background) === (after === background))],
  [4, ({ output }) => output.height === output.width],
  ...(["reflect_h", "reflect_v", "rot180", "transpose"] as const).map(
    (turn): [number, Invariant] => [4, symmetric(turn)],
  ),
  ...COLORS.flatMap((color): [number, Invariant][] => [
    [5, ({ output }) => output.cells.includes(color)],
    [5, ({ input, output }) => count(output, color) > count(input, color)],
  ]),
];

/** Gives a function from an answer to the cost, in bits, of the invariants that it breaks. */
export function surpriseAfter(demonstrations: readonly Pair[]): (answer: Pair) => number {
  const gone = COLORS.filter((color) =>
    demonstrations.every(
      ({ input, output }) => input.cells.includes(color) && !output.cells.includes(color),
    ),
  );
  const invariants = [
    ...INVARIANTS,
    ...gone.map((color): [number, Invariant] => [8, ({ output }) => !output.cells.includes(color)]),
  ];
  const kept = invariants.filter(([, invariant]) => demonstrations.every(invariant));
  // An invariant of one or two demonstrations may be chance.
  const trust = Math.min(1, demonstrations.length / 3);
  return (answer) => trust * sum(kept, ([bits, invariant]) => (invariant(answer) ? 0 : bits));
}
