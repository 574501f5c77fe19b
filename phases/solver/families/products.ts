/**
 * Products: one step backwards from the output. If it is a stamp repeated in a layout, the stamp and
 * the layout are sought apart, so two short chains do the work of one long one.
 */
import { crop, type Grid, makeGrid, type Shape, sameGrid, sameShape } from "../../arc/mod.ts";
import { type Family, resume } from "../family.ts";
import { product } from "../pictures/geometry.ts";
import { filled } from "../pictures/masks.ts";
import type { Chain } from "../pictures/operations.ts";
import { chainGrid, chainPicture, contextOf, describeChain } from "../pictures/operations.ts";
import { gridOf, type Picture, pictureOf } from "../pictures/picture.ts";
import { type Piece, visitPieces } from "../pictures/pieces.ts";
import { columnOf, rowOf } from "../steps.ts";
import { hashOf, range, sum } from "../tools.ts";

interface Product {
  readonly layout: Chain;
  readonly stamp: Chain;
  /** Whether the colours are the layout's and not the stamp's. */
  readonly layoutColors: boolean;
}

const ROLES = ["layout", "stamp"] as const;
type Factors = Record<(typeof ROLES)[number], Picture>;

const divisors = (n: number): number[] => range(n + 1).filter((d) => n % d === 0);

/** The output as a layout times a stamp of this size, if it is one. */
function factor(output: Grid, { height, width }: Shape, layoutColors: boolean): Factors[] {
  const blockAt = (y: number, x: number) =>
    crop(output, { top: y * height, left: x * width, height, width });
  const size = { height: output.height / height, width: output.width / width };
  const blocks = makeGrid(size, (y, x) => Math.max(...blockAt(y, x).cells));
  const first = blocks.cells.findIndex(Boolean);
  if (first < 0 || blocks.cells.length === 1 || height * width === 1) return [];
  const [layout, stamp] = [blocks, blockAt(rowOf(size, first), columnOf(size, first))].map(
    pictureOf,
  );
  const isRight = sameGrid(gridOf(product(layout, stamp, layoutColors) as Picture), output);
  return isRight ? [{ layout, stamp }] : [];
}

/** Every way to factor an output. */
const factorsOf = (output: Grid, layoutColors: boolean): Factors[] =>
  divisors(output.height).flatMap((height) =>
    divisors(output.width).flatMap((width) => factor(output, { height, width }, layoutColors)),
  );

/** Of the factor that gives no colours, only the shape matters. */
const keyOf = (picture: Picture, withColors: boolean): number =>
  hashOf(withColors ? picture.planes : filled(picture), picture.width);

/** A stamp repeated in a layout. */
export const products: Family<Product> = {
  name: "products",
  *search({ demonstrations }, budget, prices) {
    if (demonstrations.some(({ input, output }) => sameShape(input, output))) return;
    budget.spend(1000 * sum(demonstrations, ({ output }) => output.cells.length));
    const options = [false, true].flatMap((layoutColors) => {
      const ways = demonstrations.map(({ output }) => factorsOf(output, layoutColors));
      // The cheapest chain for each factor, by which way of factoring it takes in each demonstration.
      const found = { layout: new Map<string, Piece>(), stamp: new Map<string, Piece>() };
      return ways.every(({ length }) => length) ? [{ layoutColors, ways, found }] : [];
    });
    if (options.length === 0) return;

    const contexts = demonstrations.map(({ input }) => contextOf(input));
    const chains = visitPieces(contexts, budget, prices, (piece, pictures) => {
      for (const { layoutColors, ways, found } of options) {
        for (const role of ROLES) {
          const key = (picture: Picture) => keyOf(picture, layoutColors === (role === "layout"));
          const isSame = (a: Picture, b: Picture) => sameShape(a, b) && key(a) === key(b);
          const taken = pictures.map((own, d) =>
            ways[d].findIndex((way) => isSame(way[role], own)),
          );
          if (!taken.includes(-1) && piece.bits < (found[role].get(taken.join())?.bits ?? Infinity))
            found[role].set(taken.join(), piece);
        }
      }
      return 0;
    });
    for (let work = 3e6; yield* resume(chains, work, budget); work *= 2) {
      for (const { layoutColors, found } of options) {
        for (const [way, layout] of found.layout) {
          const stamp = found.stamp.get(way);
          const rule = stamp && { layout: layout.chain, stamp: stamp.chain, layoutColors };
          if (rule) yield { rule, bits: 6 + layout.bits + stamp.bits };
        }
      }
    }
  },
  apply({ layout, stamp, layoutColors }, input) {
    const [outer, inner] = [layout, stamp].map((chain) => chainPicture(chain, contextOf(input)));
    const result = outer && inner && product(outer, inner, layoutColors);
    return result && gridOf(result);
  },
  describe: ({ layout, stamp, layoutColors }) => [
    `as the layout, take ${describeChain(layout)}`,
    `as the stamp, take ${describeChain(stamp)}`,
    `replace each filled cell of the layout by the stamp${layoutColors ? " in that cell's colour" : ""}, and each empty one by as much black`,
  ],
  steps: (rule, input) =>
    ROLES.flatMap((label, line) => {
      const grid = chainGrid(rule[label], contextOf(input));
      return grid ? [{ label, grid, line }] : [];
    }),
};
