import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  attemptFigure,
  gridFromRows,
  gridSvg,
  gridToRows,
  makeGrid,
} from "../../phases/arc/mod.ts";

/** The ink of each cell of each picture, found by following its paths. */
function inksOf({ source }) {
  return source.match(/<svg.*?<\/svg>/g).map((svg) => {
    const [, width, height, ground] = /<rect width="(\d+)" height="(\d+)" fill="(#\w+)"/.exec(svg);
    const rows = Array.from({ length: height }, () => Array(+width).fill(ground));
    for (const [, ink, path] of svg.matchAll(/<path stroke="(#\w+)" d="([^"]*)"/g)) {
      let [x, y] = [0, 0];
      for (const [, move, dx, dy, run] of path.matchAll(/([Mm])(\d+) ([\d.]+)h(\d+)/g)) {
        [x, y] = move === "M" ? [+dx, dy - 0.5] : [x + +dx, y + +dy];
        rows[y].fill(ink, x, x + +run);
        x += +run;
      }
    }
    return rows;
  });
}

const inkOf = (color) => inksOf(gridSvg(gridFromRows([[color]])))[0][0][0];
const inked = (grid) => gridToRows(grid).map((row) => row.map(inkOf));

test("a picture gives every cell its colour", async () => {
  const rows = fc.array(fc.array(fc.nat(9), { minLength: 7, maxLength: 7 }), { minLength: 1 });
  await fc.assert(
    fc.property(rows.map(gridFromRows), (grid) => {
      expect(inksOf(gridSvg(grid))).toEqual([inked(grid)]);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("an attempt is drawn unmarked, beside a map of its wrong cells", () => {
  const size = { height: 30, width: 30 };
  const [solid, diagonal] = [makeGrid(size, () => 3), makeGrid(size, (y, x) => (y === x ? 1 : 3))];
  const drawn = attemptFigure("Mine", solid, diagonal);
  const [attempt, map] = inksOf(drawn);
  expect(attempt).toEqual(inked(solid));
  expect(map.map((row) => row.map((ink) => ink === map[0][0]))).toEqual(
    gridToRows(diagonal).map((row) => row.map((color) => color === 1)),
  );
  expect(drawn.source).toContain("Mine, and a map of its 30 wrong cells");
  expect(attemptFigure("Mine", solid, solid).source).toContain("Mine: right");
  expect(attemptFigure("Mine", solid, gridFromRows([[3]])).source).toContain("Mine: wrong size");
});
