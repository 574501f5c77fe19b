/**
 * When things fall against an edge, the output overlaps the input little, and the likeliest pairing
 * is wrong. But every column keeps its colours in their order, and that can be sought exactly.
 */
import { cellAt, type Grid, type Pair, sameShape } from "../arc/mod.ts";
import type { Budget } from "../solver/mod.ts";
import {
  assignColors,
  colorsOf,
  GAUGES,
  hasView,
  memberOf,
  posesOf,
  type View,
  type ViewPair,
} from "./fibre.ts";
import { eachSide, turnedPair } from "./moves.ts";

/** A column's filled cells from the bottom up, each with its height above the bottom. */
function columnOf(figure: Grid, x: number) {
  return Array.from({ length: figure.height }, (_, rise) => ({
    rise,
    role: cellAt(figure, figure.height - 1 - rise, x),
  })).filter(({ role }) => role);
}

/** For each role of `after`, its role in `before`, if `after` is `before` with cells moved down. */
function fallenRoles(before: Grid, after: Grid): number[] | undefined {
  if (before.width !== after.width) return undefined;
  const roles = [0];
  for (let x = 0; x < before.width; x++) {
    const [from, to] = [columnOf(before, x), columnOf(after, x)];
    if (from.length !== to.length) return undefined;
    for (const [i, { role, rise }] of to.entries()) {
      roles[role] ??= from[i].role;
      if (roles[role] !== from[i].role || rise > from[i].rise) return undefined;
    }
  }
  return new Set(roles).size === roles.length ? roles : undefined;
}

/** How many filled cells have an empty one below them. */
const overhangs = ({ cells, width }: Grid): number =>
  cells.filter((color, i) => color && cells[i + width] === 0).length;

function* fallsDown({ input, output }: ViewPair, budget: Budget): Generator<Pair> {
  const colors = assignColors(colorsOf(input));
  const onFloor = (view: View, figure: Grid, names: number[]) =>
    memberOf(view, figure, view.height - figure.height, (view.width - figure.width) >> 1, names);
  const poses = posesOf(output);
  for (const { figure: before } of posesOf(input)) {
    for (const { figure: after } of poses) {
      budget.spend(40 * before.cells.length);
      const names = fallenRoles(before, after)?.map((role) => colors[role]);
      if (names)
        yield { input: onFloor(input, before, colors), output: onFloor(output, after, names) };
    }
  }
}

/** The pairs with these views in which things have fallen towards one edge. */
export function pilesOf(views: ViewPair, budget: Budget): Pair[] {
  const { input, output } = views;
  if (!sameShape(input, output) || !Bun.deepEquals(input.counts, output.counts)) return [];
  const upright = eachSide(views, ({ orientation, position, colour, ...bare }) => bare);
  const across = eachSide(upright, (view) => ({ ...view, height: view.width, width: view.height }));
  const [down, right] = [upright, across].map((each) => [...fallsDown(each, budget)]);
  const fewest = Math.min(...[...down, ...right].map((pair) => overhangs(pair.output)));
  const isSettled = (pair: Pair) => overhangs(pair.output) === fewest;
  const piles = [
    ...down.filter(isSettled),
    ...right.filter(isSettled).map((pair) => turnedPair(pair, "transpose")),
  ];
  const turned = piles.flatMap((pair) => [pair, turnedPair(pair, "rot180")]);
  if (!GAUGES.some((gauge) => input[gauge] || output[gauge])) return turned;
  budget.spend(2000 * turned.length * input.height * input.width);
  return turned.filter((pair) => hasView(pair.input, input) && hasView(pair.output, output));
}
