/** No view tells which way up all of a task's grids were, but rules drawn by people have a leaning. */
import {
  cellAt,
  cellsWhere,
  commonestColor,
  compareText,
  type Grid,
  type Pair,
  pairKey,
  type Scopes,
  type Symmetry,
  sameShape,
} from "../../arc/mod.ts";
import { mean } from "../../run/mod.ts";
import { freeTurns, gridsIn, turnedPair } from "./moves.ts";

/** The mean row of the cells that are not of the commonest colour. */
function centreOf(grid: Grid): number {
  const ground = commonestColor(grid);
  const cells = cellsWhere(grid, (color) => color !== ground);
  return mean(cells.map((i) => Math.floor(i / grid.width))) ?? grid.height / 2;
}

/** Above 0 if things move or grow downwards, or a resized output starts as its input does. */
function downwards(pair: Pair): number {
  if (sameShape(pair.input, pair.output))
    return Math.round(10 * (centreOf(pair.output) - centreOf(pair.input)));
  const [top, bottom] = [pair, turnedPair(pair, "reflect_v")].map(
    ({ input, output }) =>
      output.cells.filter(
        (color, i) => color === cellAt(input, Math.floor(i / output.width), i % output.width, -1),
      ).length,
  );
  return Math.sign(top - bottom);
}

/** How far these pairs, so turned, run down or to the right, as rules drawn by people tend to. */
export function downwardBias(pairs: readonly Pair[], turn: Symmetry): number {
  const leans = pairs.map((pair) => {
    const turned = turnedPair(pair, turn);
    const [down, right] = [turned, turnedPair(turned, "transpose")].map(downwards);
    return (down + 0.6 * right) / Math.max(1, Math.abs(down), Math.abs(right));
  });
  return mean(leans) ?? 0;
}

/** The pairs, turned as one to lean as most rules do. The turn that they come in does not matter. */
export function upright(pairs: readonly Pair[], scopes: Scopes): Pair[] {
  const all = freeTurns(gridsIn(pairs), scopes, "task").map((turn) => {
    const turned = pairs.map((pair) => turnedPair(pair, turn));
    return { turned, bias: downwardBias(pairs, turn), key: turned.map(pairKey).join() };
  });
  return all.sort((a, b) => b.bias - a.bias || compareText(a.key, b.key))[0].turned;
}
