/** Tiles: the output is a grid of copies of the input, each turned, inverted or left blank. */
import {
  colorCounts,
  crop,
  type Grid,
  makeGrid,
  SYMMETRIES,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Family } from "../family.ts";
import { TURN_NAMES } from "../scenes/actions/moves.ts";
import { commonest, named, range, sum } from "../tools.ts";

/** Rows of names from TILES. */
type Layout = readonly (readonly string[])[];

const TILES: Record<string, (input: Grid) => Grid> = {
  ...Object.fromEntries(SYMMETRIES.map((name) => [name, (input: Grid) => transform(input, name)])),
  blank: (input) => makeGrid(input, () => 0),
  inverted(input) {
    const color = commonest(colorCounts(input));
    return { ...input, cells: input.cells.map((own) => (own ? 0 : color)) };
  },
};

const WORDS: Record<string, string> = {
  ...Object.fromEntries(
    Object.entries(TURN_NAMES).map(([words, name]) => [name, `the input, ${words}`]),
  ),
  identity: "the input",
  blank: "as much black",
  inverted:
    "the input with its filled cells black, and its black ones in its commonest other colour",
};

/** Mosaics of the input. */
export const tiles: Family<Layout> = {
  name: "tiles",
  search({ demonstrations }, budget) {
    const counts = demonstrations.map(({ input, output }) => ({
      height: output.height / input.height,
      width: output.width / input.width,
    }));
    const [{ height: rows, width: columns }] = counts;
    if (!counts.every((each) => sameShape(each, counts[0]))) return [];
    if (!Number.isInteger(rows) || !Number.isInteger(columns)) return [];
    budget.spend(2e4 * rows * columns);
    const layout = range(rows).map((row) =>
      range(columns).flatMap(
        (column) =>
          Object.keys(TILES).find((name) =>
            demonstrations.every(({ input, output }) => {
              const { height, width } = input;
              return sameGrid(
                TILES[name](input),
                crop(output, { top: row * height, left: column * width, height, width }),
              );
            }),
          ) ?? [],
      ),
    );
    return sum(layout, ({ length }) => length) === rows * columns
      ? [{ rule: layout, bits: 6 + (rows * columns) / 2 }]
      : [];
  },
  apply(layout, input) {
    const { height, width } = input;
    const images = layout.map((row) => row.map((name) => named(TILES, name)(input)));
    if (!images.flat().every((image) => sameShape(image, input))) return undefined;
    return makeGrid(
      { height: layout.length * height, width: layout[0].length * width },
      (y, x) =>
        images[Math.floor(y / height)][Math.floor(x / width)].cells[
          (y % height) * width + (x % width)
        ],
    );
  },
  describe: (layout) =>
    layout.map(
      (row, i) =>
        `${i ? "below that, " : ""}${row.length > 1 ? "put side by side:" : "take"} ${row.map((name) => WORDS[name]).join(" | ")}`,
    ),
};
