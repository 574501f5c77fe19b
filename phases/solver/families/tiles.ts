/** Tiles: the output is a grid of copies of the input, each turned, inverted or left blank. */
import type { Grid } from "../../arc/mod.ts";
import {
  cellAt,
  colorCounts,
  crop,
  makeGrid,
  SYMMETRIES,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Family } from "../family.ts";
import { commonest, named, range, rowsFor } from "../tools.ts";
import { TURN_NAMES } from "../words.ts";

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
  ...rowsFor(TURN_NAMES, (words, name) => ({ [name]: `the input, ${words}` })),
  identity: "the input",
  blank: "as much black",
  inverted: "the input with its filled cells black, and its black ones in its commonest colour",
};

/** Mosaics of the input. */
export const tiles: Family<Layout> = {
  name: "tiles",
  search({ demonstrations }, budget) {
    const [{ input, output }] = demonstrations;
    const [rows, columns] = [output.height / input.height, output.width / input.width];
    if (rows % 1 || columns % 1) return [];
    budget.spend(2e4 * rows * columns);
    const nameAt = (row: number, column: number) =>
      Object.keys(TILES).find((name) =>
        demonstrations.every(({ input, output }) => {
          const box = { ...input, top: row * input.height, left: column * input.width };
          return sameGrid(TILES[name](input), crop(output, box, 10));
        }),
      );
    const layout = range(rows).map((y) => range(columns).flatMap((x) => nameAt(y, x) ?? []));
    const isWhole = layout.flat().length === rows * columns;
    return isWhole ? [{ rule: layout, bits: 6 + (rows * columns) / 2 }] : [];
  },
  apply(layout, input) {
    const { height, width } = input;
    const images = layout.map((row) => row.map((name) => named(TILES, name)(input)));
    if (!images.flat().every((image) => sameShape(image, input))) return undefined;
    return makeGrid({ height: layout.length * height, width: layout[0].length * width }, (y, x) =>
      cellAt(images[Math.floor(y / height)][Math.floor(x / width)], y % height, x % width),
    );
  },
  describe: (layout) =>
    layout.map((row, i) => {
      const verb = `${i ? "below that, " : ""}${row.length > 1 ? "put side by side:" : "take"}`;
      return `${verb} ${row.map((name) => WORDS[name]).join(" | ")}`;
    }),
};
