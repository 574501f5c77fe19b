/**
 * Products: one step backwards from the output. If it is a stamp repeated in a layout, the stamp and
 * the layout are sought apart, so two short chains do the work of one long one.
 */
import { crop, type Grid, makeGrid, type Shape, sameGrid } from "../../arc/mod.ts";
import type { Family, Proposal } from "../family.ts";
import { product } from "../pictures/geometry.ts";
import { type Chain, chainPicture, describeChain } from "../pictures/operations.ts";
import { filled, gridOf, type Picture, pictureOf } from "../pictures/picture.ts";
import { contextOf, type Piece, visitPieces } from "../pictures/pieces.ts";
import { hashOf, range, sum } from "../tools.ts";

interface Product {
  readonly layout: Chain;
  readonly stamp: Chain;
  /** Whether the colours are the layout's and not the stamp's. */
  readonly layoutColors: boolean;
}

type Factors = Record<"layout" | "stamp", Picture>;

const divisors = (n: number): number[] => range(n + 1).filter((d) => n % d === 0);

/** The output as a layout times a stamp of this size, if it is one. */
function factor(output: Grid, { height, width }: Shape, layoutColors: boolean): Factors[] {
  const blockAt = (y: number, x: number) =>
    crop(output, { top: y * height, left: x * width, height, width });
  const layout = makeGrid({ height: output.height / height, width: output.width / width }, (y, x) =>
    Math.max(...blockAt(y, x).cells),
  );
  const first = layout.cells.findIndex(Boolean);
  if (first < 0 || layout.cells.length === 1 || height * width === 1) return [];
  const factors = {
    layout: pictureOf(layout),
    stamp: pictureOf(blockAt(Math.floor(first / layout.width), first % layout.width)),
  };
  return sameGrid(gridOf(product(factors.layout, factors.stamp, layoutColors) as Picture), output)
    ? [factors]
    : [];
}

/** Of the factor that gives no colours, only the shape matters. */
const keyOf = (picture: Picture, withColors: boolean): number =>
  hashOf(withColors ? picture.planes : filled(picture), picture.width);

/** A stamp repeated in a layout. */
export const products: Family<Product> = {
  name: "products",
  search({ demonstrations }, budget) {
    if (demonstrations.some(({ input, output }) => output.cells.length === input.cells.length))
      return [];
    return [false, true].flatMap((layoutColors): Proposal<Product>[] => {
      budget.spend(500 * sum(demonstrations, ({ output }) => output.cells.length));
      const ways = demonstrations.map(({ output }) =>
        divisors(output.height).flatMap((height) =>
          divisors(output.width).flatMap((width) =>
            factor(output, { height, width }, layoutColors),
          ),
        ),
      );
      if (ways.some(({ length }) => length === 0)) return [];

      // The cheapest chain for each factor, by which way of factoring it takes in each demonstration.
      const found = { layout: new Map<string, Piece>(), stamp: new Map<string, Piece>() };
      visitPieces(
        demonstrations.map(({ input }) => contextOf(input)),
        3,
        budget.part(0.5),
        (piece, pictures) => {
          for (const role of ["layout", "stamp"] as const) {
            const withColors = layoutColors === (role === "layout");
            const taken: number[] = [];
            const isFactor = pictures.every((picture, d) => {
              taken[d] = ways[d].findIndex(
                (way) =>
                  way[role].height === picture.height &&
                  way[role].width === picture.width &&
                  keyOf(way[role], withColors) === keyOf(picture, withColors),
              );
              return taken[d] >= 0;
            });
            if (isFactor && piece.bits < (found[role].get(taken.join())?.bits ?? Infinity))
              found[role].set(taken.join(), piece);
          }
          return 0;
        },
      );
      return [...found.layout].flatMap(([way, layout]) => {
        const stamp = found.stamp.get(way);
        return stamp
          ? [
              {
                rule: { layout: layout.chain, stamp: stamp.chain, layoutColors },
                bits: 6 + layout.bits + stamp.bits,
              },
            ]
          : [];
      });
    });
  },
  apply({ layout, stamp, layoutColors }, input) {
    const [outer, inner] = [layout, stamp].map((chain) => chainPicture(chain, contextOf(input)));
    const result = outer && inner && product(outer, inner, layoutColors);
    return result && gridOf(result);
  },
  describe: ({ layout, stamp, layoutColors }) => [
    `at each filled cell of (${describeChain(layout)})`,
    `put (${describeChain(stamp)})${layoutColors ? ", in that cell's colour" : ""}`,
  ],
  steps: (rule, input) =>
    (["layout", "stamp"] as const).flatMap((label) => {
      const picture = chainPicture(rule[label], contextOf(input));
      return picture ? [{ label, grid: gridOf(picture) }] : [];
    }),
};
