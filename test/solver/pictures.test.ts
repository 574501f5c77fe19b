/** The bit planes and the SIMD kernel, against the same work done a cell at a time. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { cellAt, components, makeGrid, transform } from "../../phases/arc/mod.ts";
import { BitTable, bitsWhere, shared } from "../../phases/solver/lists/bits.ts";
import { Budget } from "../../phases/solver/mod.ts";
import { fall, halo, holes, rays, solidParts } from "../../phases/solver/pictures/drawing.ts";
import { mirrorTile, repeatingUnit, TURNS, tile } from "../../phases/solver/pictures/geometry.ts";
import { filled } from "../../phases/solver/pictures/masks.ts";
import {
  contextOf,
  isList,
  OPERATIONS,
  runChain,
} from "../../phases/solver/pictures/operations.ts";
import { patches } from "../../phases/solver/pictures/parts.ts";
import { fits, gridOf, pictureOf } from "../../phases/solver/pictures/picture.ts";
import { countBits } from "../../phases/solver/pictures/rows.ts";
import { DIRECTIONS } from "../../phases/solver/steps.ts";
import { range } from "../../phases/solver/tools.ts";

const side = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.constant(30));
const grids = fc
  .tuple(side, side, fc.constantFrom([0, 0, 0, 0, 0, 0, 3, 8], [0, 7, 7], range(10)))
  .chain(([height, width, colors]) =>
    fc
      .array(fc.constantFrom(...colors), { minLength: height * width, maxLength: height * width })
      .map((cells) => ({ height, width, cells: Uint8Array.from(cells) })),
  );
const forGrids = (check, numRuns = 60) =>
  fc.assert(
    fc.property(grids, (grid) => void check(grid, pictureOf(grid))),
    { seed: 1, numRuns },
  );

test("turns and flips are those of the ARC library", () => {
  const names = [
    "reflect_h",
    "reflect_v",
    "rot180",
    "transpose",
    "rot90",
    "rot270",
    "anti_transpose",
  ];
  forGrids((grid, picture) => {
    expect(Object.values(TURNS).map((turn) => gridOf(turn(picture)))).toEqual(
      names.map((name) => transform(grid, name)),
    );
  });
});

test("a ray carries the last colour behind each cell", () => {
  forGrids((grid, picture) => {
    for (const [dy, dx] of Object.values(DIRECTIONS)) {
      const behind = (y, x) =>
        range(30)
          .map((i) => cellAt(grid, y - i * dy, x - i * dx))
          .find(Boolean) ?? 0;
      expect(gridOf(rays(picture, [[dy, dx]]))).toEqual(makeGrid(grid, behind));
    }
  }, 25);
});

test("floods find the same patches and holes as a search of cells", () => {
  forGrids((grid, picture) => {
    for (const diagonal of [false, true]) {
      const expected = components(grid, { byColor: true, diagonal }).map(
        ({ cells }) => cells.length,
      );
      const found = patches(picture, diagonal)?.map((patch) => countBits(filled(patch)));
      expect(found?.sort()).toEqual(expected.length > 48 ? undefined : expected.sort());
    }
    const gaps = components(makeGrid(grid, (y, x) => +!cellAt(grid, y, x)));
    const inner = gaps.filter(
      ({ box }) =>
        box.top &&
        box.left &&
        box.top + box.height < grid.height &&
        box.left + box.width < grid.width,
    );
    expect(countBits(filled(holes(picture)))).toBe(inner.flatMap(({ cells }) => cells).length);
  });
});

test("halos, squares and falling cells", () => {
  forGrids((grid, picture) => {
    const at = (y, x) => cellAt(grid, y, x);
    const touches = (y, x) =>
      +(!at(y, x) && Object.values(DIRECTIONS).some(([dy, dx]) => at(y + dy, x + dx)));
    expect(gridOf(halo(picture, true)).cells.map(Math.sign)).toEqual(makeGrid(grid, touches).cells);
    const inSquare = (y, x) =>
      [-1, 1].some((dy) =>
        [-1, 1].some((dx) =>
          [at(y + dy, x), at(y, x + dx), at(y + dy, x + dx)].every((color) => color === at(y, x)),
        ),
      );
    expect(gridOf(solidParts(picture, 2))).toEqual(
      makeGrid(grid, (y, x) => (inSquare(y, x) ? at(y, x) : 0)),
    );
    const row = (y) =>
      range(grid.width)
        .map((x) => at(y, x))
        .filter(Boolean);
    expect(gridOf(fall(picture, [0, -1]))).toEqual(makeGrid(grid, (y, x) => row(y)[x] ?? 0));
  }, 25);
});

test("tiles repeat, and the repeating unit makes the picture again", () => {
  forGrids((grid, picture) => {
    const size = { height: 29, width: 30 };
    const bounce = (i, length) =>
      Math.floor(i / length) % 2 ? length - 1 - (i % length) : i % length;
    expect(gridOf(mirrorTile(picture, size))).toEqual(
      makeGrid(size, (y, x) => cellAt(grid, bounce(y, grid.height), bounce(x, grid.width))),
    );
    const tiled = tile(picture, size);
    const unit = repeatingUnit(tiled);
    expect(unit.height * unit.width).toBeLessThanOrEqual(grid.cells.length);
    expect(tile(unit, size)).toEqual(tiled);
  });
});

test("every operation applies somewhere, gives pictures that a grid could hold, and changes none", () => {
  const unused = new Set(Object.keys(OPERATIONS));
  forGrids((grid) => {
    const context = contextOf(grid);
    for (const start of [
      [],
      ["split by colour"],
      ["split into rows"],
      ["take the up-left part", "tile"],
      ["take the up-left part", "shift up-left"],
    ]) {
      for (const name of Object.keys(OPERATIONS)) {
        const value = runChain([...start, name], context);
        if (!value) continue;
        unused.delete(name);
        const isSound = (picture) =>
          fits(picture) &&
          picture.planes.length === 4 * picture.height &&
          picture.planes.every((row) => row >>> picture.width === 0);
        if (!(isList(value) ? value : [value]).every(isSound))
          throw new Error(`${start} → ${name}`);
      }
    }
    expect(context.input).toEqual(pictureOf(grid));
  });
  // It needs an output that is smaller than the input.
  expect([...unused]).toEqual(["summarize"]);
});

test.each([1, 127, 128, 129, 9000])("the SIMD kernel counts shared bits in sets of %d", (size) => {
  const set = (step) => bitsWhere(size, (i) => (i * i) % step < 3);
  // The largest sets then take more than one page.
  const kinds = [1, 5, 7, 11, 1000].map(set);
  const rows = range(70).map((i) => kinds[i % 5]);
  using table = new BitTable(size);
  for (const row of rows) table.add(row);
  const counts = table.scan(set(1), set(13), new Budget(0));
  expect([...counts]).toEqual(rows.flatMap((row) => [shared(row, set(1)), shared(row, set(13))]));
  expect(counts[0]).toBe(size);
});
