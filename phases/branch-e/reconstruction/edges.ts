/**
 * Where a pair lay in its frame. That matters most when the frame's edge ended what was drawn, as it
 * ends a ray. An output then outgrows its input by another length in each demonstration.
 */
import { type Pair, roomIn, type Scopes, shift } from "../../arc/mod.ts";
import { eachSide, gridsIn, isFree } from "./moves.ts";

/** How far the output's figure reaches beyond the input's: up, down, left and right. */
function growthOf({ input, output }: Pair): number[] {
  const after = roomIn([output]);
  return roomIn([input]).map((room, side) => Math.max(0, room - after[side]));
}

/** How strongly a pair's growth on one side, among all the pairs', speaks for an edge there. */
function pullOf(own: number, all: readonly number[]): number {
  const most = Math.max(...all);
  const isUsual = all.filter((growth) => growth === most).length > 1;
  if (isUsual && own < most) return 2; // It seems to have been cut off.
  return own > 0 && all.some((growth) => growth !== own) ? 1 : 0;
}

/** The pairs, each moved as one against the edges that seem to have ended its drawing. */
export function againstEdges(pairs: readonly Pair[], scopes: Scopes): readonly Pair[] {
  if (!isFree(scopes.position, "pair")) return pairs;
  const growths = pairs.map(growthOf);
  return pairs.map((pair, d) => {
    const room = roomIn(gridsIn([pair]));
    const pulls = growths[d].map((own, side) =>
      pullOf(
        own,
        growths.map((all) => all[side]),
      ),
    );
    const step = (back: number, on: number) =>
      pulls[back] > pulls[on] ? -room[back] : pulls[on] > pulls[back] ? room[on] : 0;
    return eachSide(pair, (grid) => shift(grid, step(0, 1), step(2, 3)));
  });
}
