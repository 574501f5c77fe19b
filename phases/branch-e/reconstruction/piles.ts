/**
 * When things fall against an edge, the output overlaps the input little, and the likeliest pairing
 * is wrong. But every column keeps its colours in their order, and that can be sought exactly.
 */
import {
  cellAt,
  colorCounts,
  forget,
  type Grid,
  type Pair,
  pairKey,
  type Scopes,
  sameShape,
} from "../../arc/mod.ts";
import type { Budget } from "../../solver/mod.ts";
import { SIGNATURE, scopesBy, turnedPair } from "./moves.ts";
import { memberOf, posesOf } from "./poses.ts";

/** A column's filled cells from the bottom up, each with its height above the bottom. */
function columnOf(figure: Grid, x: number) {
  return Array.from({ length: figure.height }, (_, rise) => ({
    rise,
    color: cellAt(figure, figure.height - 1 - rise, x),
  })).filter(({ color }) => color);
}

/** For each colour of `after`, its name in `before`, if `after` is `before` with cells moved down. */
function fallenNames(before: Grid, after: Grid): number[] | undefined {
  if (before.width !== after.width) return undefined;
  const names = [0];
  for (let x = 0; x < before.width; x++) {
    const [from, to] = [columnOf(before, x), columnOf(after, x)];
    if (from.length !== to.length) return undefined;
    for (const [i, { color, rise }] of to.entries()) {
      names[color] ??= from[i].color;
      if (names[color] !== from[i].color || rise > from[i].rise) return undefined;
    }
  }
  const given = Object.values(names);
  return new Set(given).size === given.length ? names : undefined;
}

/** How many filled cells have an empty one below them. */
const overhangs = ({ cells, width }: Grid): number =>
  cells.filter((color, i) => color && cells[i + width] === 0).length;

function* fallsDown({ input, output }: Pair, budget: Budget): Generator<Pair> {
  const onFloor = (figure: Grid, names?: number[]) =>
    memberOf(input, figure, input.height - figure.height, (input.width - figure.width) >> 1, names);
  const poses = posesOf(output, SIGNATURE, "output");
  for (const { figure: before } of posesOf(input, SIGNATURE, "input")) {
    for (const { figure: after } of poses) {
      budget.spend(40 * before.cells.length);
      const names = fallenNames(before, after);
      if (names) yield { input: onFloor(before), output: onFloor(after, names) };
    }
  }
}

/** The pairs with this view in which things have fallen towards one edge. */
export function pilesOf(view: Pair, scopes: Scopes, budget: Budget): Pair[] {
  const { input, output } = view;
  if (!sameShape(input, output) || !Bun.deepEquals(colorCounts(input), colorCounts(output)))
    return [];
  const [down, right] = [view, turnedPair(view, "transpose")].map((each) => [
    ...fallsDown(each, budget),
  ]);
  const fewest = Math.min(...[...down, ...right].map((pair) => overhangs(pair.output)));
  const isSettled = (pair: Pair) => overhangs(pair.output) === fewest;
  const piles = [
    ...down.filter(isSettled),
    ...right.filter(isSettled).map((pair) => turnedPair(pair, "transpose")),
  ];
  // What all the pairs share, this one cannot change alone.
  const alone = scopesBy((gauge) => (scopes[gauge] === "task" ? "none" : scopes[gauge]));
  const keyOf = (pair: Pair) => {
    budget.spend(1200 * input.cells.length);
    return pairKey(forget([pair], alone)[0]);
  };
  const seen = keyOf(view);
  return piles
    .flatMap((pair) => [pair, turnedPair(pair, "rot180")])
    .filter((pair) => keyOf(pair) === seen);
}
