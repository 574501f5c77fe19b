/** Small steps that keep a view: a turn, a shift of the figure, or a swap of equally common colours. */
import {
  GAUGES,
  type Grid,
  type Pair,
  recolor,
  roomIn,
  type Scope,
  type Scopes,
  type Symmetry,
  shift,
  tiedColors,
  transform,
  turnsKeepingSize,
} from "../../arc/mod.ts";

/** Each gauge's scope, by a rule. */
export const scopesBy = (scopeOf: (gauge: keyof Scopes) => Scope): Scopes =>
  Object.fromEntries(GAUGES.map((gauge) => [gauge, scopeOf(gauge)])) as Scopes;

/** What a signature with its metadata forgets. */
export const SIGNATURE = scopesBy(() => "grid");

/** For each part of a task, the scopes under which it can change as one while the rest stays. */
const FREE_UNDER = {
  input: ["grid"],
  output: ["grid", "output"],
  pair: ["grid", "pair"],
  task: ["grid", "pair", "task"],
};

type Part = keyof typeof FREE_UNDER;

export const isFree = (scope: Scope, part: Part): boolean => FREE_UNDER[part].includes(scope);

type Move = (grid: Grid) => Grid;

/** The symmetry that undoes this one. */
export const undo = (turn: Symmetry): Symmetry =>
  turn === "rot90" ? "rot270" : turn === "rot270" ? "rot90" : turn;

/** Two colours that change places. */
export type Swap = readonly [number, number];

export const swapped = (grid: Grid, [a, b]: Swap): Grid =>
  recolor(grid, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].with(a, b).with(b, a));

/** The same change to both sides of a pair. */
export const eachSide = <From, To>(
  { input, output }: Record<keyof Pair, From>,
  change: (side: From) => To,
) => ({ input: change(input), output: change(output) });

export const gridsIn = (pairs: readonly Pair[]): Grid[] =>
  pairs.flatMap(({ input, output }) => [input, output]);

/** The pair, turned or mirrored as a whole. */
export const turnedPair = (pair: Pair, turn: Symmetry): Pair =>
  eachSide(pair, (grid) => transform(grid, turn));

/** The turns of a part, which has these grids, that keep the view. `identity` is first. */
export function freeTurns(grids: readonly Grid[], scopes: Scopes, part: Part): readonly Symmetry[] {
  return isFree(scopes.orientation, part) ? turnsKeepingSize(grids) : ["identity"];
}

export function freeSwaps(grids: readonly Grid[], scopes: Scopes, part: Part): Swap[] {
  if (!isFree(scopes.colour, part)) return [];
  return tiedColors(grids).flatMap((tied) =>
    tied.flatMap((a, i) => tied.slice(i + 1).map((b): Swap => [a, b])),
  );
}

/** Along each axis, by one cell or as far as can be. */
function freeShifts(grids: readonly Grid[], scopes: Scopes, part: Part): Move[] {
  if (!isFree(scopes.position, part)) return [];
  return roomIn(grids).flatMap((room, side) =>
    [...new Set([Math.min(1, room), room])].filter(Boolean).map((far): Move => {
      const step = side % 2 ? far : -far;
      return (grid) => (side < 2 ? shift(grid, step, 0) : shift(grid, 0, step));
    }),
  );
}

/** Every move of a part that keeps the view. */
const movesOf = (grids: readonly Grid[], scopes: Scopes, part: Part): Move[] => [
  ...freeSwaps(grids, scopes, part).map((swap) => (grid: Grid) => swapped(grid, swap)),
  ...freeTurns(grids, scopes, part)
    .slice(1)
    .map((turn) => (grid: Grid) => transform(grid, turn)),
  ...freeShifts(grids, scopes, part),
];

/** The pairs that are one move away: of both grids, of the output, or of the input. */
export function* neighboursOf(pair: Pair, scopes: Scopes): Generator<Pair> {
  const { input, output } = pair;
  for (const move of movesOf([input, output], scopes, "pair")) yield eachSide(pair, move);
  for (const move of movesOf([output], scopes, "output")) yield { input, output: move(output) };
  for (const move of movesOf([input], scopes, "input")) yield { input: move(input), output };
}

/** The view with its figures in the middle, where a pair or the whole task moves as one. */
export function centred(view: readonly Pair[], { position }: Scopes): readonly Pair[] {
  if (position !== "pair" && position !== "task") return view;
  return view.map((pair) => {
    const [up, down, left, right] = roomIn(gridsIn(position === "pair" ? [pair] : view));
    return eachSide(pair, (grid) => shift(grid, (down - up) >> 1, (right - left) >> 1));
  });
}
