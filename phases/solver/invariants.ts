/** Invariants: properties that hold of every demonstration should hold of an answer too. */
import type { Grid, Pair, Symmetry } from "../arc/mod.ts";
import {
  boundingBox,
  cellAt,
  colorCounts,
  commonestColor,
  crop,
  gridKey,
  palette,
  SYMMETRIES,
  sameGrid,
  sameShape,
  transform,
  wrongCells,
} from "../arc/mod.ts";
import { COLORS, count, hashOf, least, log2, range, sum } from "./tools.ts";

type Invariant = (pair: Pair) => boolean;

function everyCell(
  test: (before: number, after: number, background: number) => boolean,
): Invariant {
  return ({ input, output }) => {
    const ground = commonestColor(input);
    return (
      sameShape(input, output) && input.cells.every((c, i) => test(c, output.cells[i], ground))
    );
  };
}

function isSymmetric(grid: Grid, turn: Symmetry): boolean {
  const box = boundingBox(grid, commonestColor(grid));
  return !box || sameGrid(crop(grid, box), transform(crop(grid, box), turn));
}

const TURNS = ["reflect_h", "reflect_v", "rot180", "transpose"] as const;
const has = (grid: Grid, color: number) => grid.cells.includes(color);
const lost = ({ input, output }: Pair) => palette(input).filter((color) => !has(output, color));

/** Each invariant, with what breaking it costs in bits. */
const INVARIANTS: [number, Invariant][] = [
  [30, ({ input, output }) => !sameGrid(input, output)],
  [20, ({ output }) => palette(output).length > 1],
  [10, ({ input, output }) => palette(output).every((color) => input.cells.includes(color))],
  [8, (pair) => lost(pair).length === 0],
  [6, (pair) => lost(pair).length === 1],
  [10, ({ input, output }) => colorCounts(input).join() === colorCounts(output).join()],
  [8, everyCell((before, after, background) => before === background || before === after)],
  [8, everyCell((before, after, background) => (before === background) === (after === background))],
  [4, ({ output }) => output.height === output.width],
  ...TURNS.map((turn): [number, Invariant] => [4, ({ output }) => isSymmetric(output, turn)]),
  ...COLORS.flatMap((color): [number, Invariant][] => [
    [5, ({ output }) => has(output, color)],
    [5, ({ input, output }) => colorCounts(output)[color] > colorCounts(input)[color]],
  ]),
];

/** Gives a function from an answer to the cost, in bits, of the invariants that it breaks. */
function surpriseAfter(demonstrations: readonly Pair[]): (answer: Pair) => number {
  const gone = COLORS.filter((color) => demonstrations.every((pair) => lost(pair).includes(color)));
  const absences = gone.map((c): [number, Invariant] => [8, ({ output }) => !has(output, c)]);
  const invariants = [...INVARIANTS, ...absences];
  const kept = invariants.filter(([, invariant]) => demonstrations.every(invariant));
  // An invariant of one or two demonstrations may be chance.
  const trust = Math.min(1, demonstrations.length / 3);
  return (answer) => trust * sum(kept, ([bits, invariant]) => (invariant(answer) ? 0 : bits));
}

/** Which colours become which, or for a resized grid which there are. */
export function kindsOfChange({ input, output }: Pair): Set<number> {
  if (!sameShape(input, output)) return new Set(output.cells);
  return new Set(output.cells.map((c, i) => (c === input.cells[i] ? 0 : 10 * input.cells[i] + c)));
}

/** A demonstration may break a few of the others' invariants by chance, but seldom this many bits of them. */
const SUSPECT_BITS = 16;

/**
 * The place of a demonstration that may be spoilt: the only one with a kind of change that no other has,
 * or else the one that most breaks the others' invariants.
 */
export function suspectAmong(demonstrations: readonly Pair[]): number | undefined {
  if (demonstrations.length < 3) return undefined;
  const places = range(demonstrations.length);
  const kinds = demonstrations.map(kindsOfChange);
  const isLone = (kind: number) => count(kinds, (own) => own.has(kind)) === 1;
  const loners = places.filter((d) => kinds[d].values().some(isLone));
  if (loners.length === 1) return loners[0];
  return least(places, (d) => {
    const bits = surpriseAfter(demonstrations.toSpliced(d, 1))(demonstrations[d]);
    return bits >= SUSPECT_BITS ? -bits : Infinity;
  });
}

/** How many cells change, or for a resized grid how many there are. */
export function changedCells({ input, output }: Pair): number {
  return (sameShape(input, output) ? wrongCells(input, output) : output.cells).length;
}

/**
 * The kinds of 2 × 2 window in an output, together with the input's window if there is one. A kind says
 * which cells are background and which are alike, but not their colours.
 */
function windowsOf({ input, output }: Pair): Set<number> {
  const grids = sameShape(input, output) ? [input, output] : [output];
  const background = commonestColor(grids[0]);
  const kinds = new Set<number>();
  for (let y = 0; y + 1 < output.height; y++) {
    for (let x = 0; x + 1 < output.width; x++) {
      const colors = [background];
      for (const grid of grids)
        for (let i = 0; i < 4; i++) colors.push(cellAt(grid, y + (i >> 1), x + (i & 1)));
      kinds.add(hashOf(colors.map((color) => colors.indexOf(color))));
    }
  }
  return kinds;
}

/** Gives a function from an answer to the ways in which it is unlike the demonstrations. */
export function oddnessAfter(demonstrations: readonly Pair[]) {
  const surprise = surpriseAfter(demonstrations);
  const turned = ({ input, output }: Pair, turn: Symmetry) => [
    ...windowsOf({ input: transform(input, turn), output: transform(output, turn) }),
  ];
  const shown = demonstrations.slice(0, 10);
  const windows = new Set(
    shown.flatMap((pair) => SYMMETRIES.flatMap((turn) => turned(pair, turn))),
  );
  /** Changes for each cell of the input that is not background, in bits. */
  const rate = (pair: Pair) =>
    log2(2 + changedCells(pair)) -
    log2(2 + pair.input.cells.length - Math.max(...colorCounts(pair.input)));
  const rates = demonstrations.map(rate);

  function oddness(answer: Pair) {
    const beyond = Math.max(rate(answer) - Math.max(...rates), Math.min(...rates) - rate(answer));
    return {
      "invariants broken": Math.min(surprise(answer), 40) / 10,
      "new kinds of window": log2(1 + windowsOf(answer).difference(windows).size) / 2,
      "unusual amount of change": Math.max(0, Math.min(beyond, 3)),
    };
  }
  const known = new Map<string, ReturnType<typeof oddness>>();
  return (it: Pair) =>
    known.getOrInsertComputed(gridKey(it.input) + gridKey(it.output), () => oddness(it));
}
