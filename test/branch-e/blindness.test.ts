/** An arm cannot tell a demonstration from any other grid with the same view. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  gridFeatures,
  gridFromRows,
  gridKey,
  makeGrid,
  SYMMETRIES,
  transform,
} from "../../phases/arc/mod.ts";
import { ARMS } from "../../phases/branch-e/arms.ts";
import { colorsOf, GAUGES, memberOf, posesOf, viewOf } from "../../phases/branch-e/fibre.ts";
import { predict } from "../../phases/branch-e/questions.ts";
import { reconstruct } from "../../phases/branch-e/reconstruct.ts";
import { Budget } from "../../phases/solver/mod.ts";

const side = fc.integer({ min: 1, max: 6 });
const grids = fc.tuple(side, side).chain(([height, width]) =>
  fc
    .array(fc.constantFrom(0, 0, 0, 0, 2, 5, 7), {
      minLength: height * width,
      maxLength: height * width,
    })
    .map((cells) => ({ height, width, cells: Uint8Array.from(cells) })),
);
const pairs = fc.oneof(
  fc.record({ input: grids, output: grids }),
  grids.map((input) => ({
    input,
    output: { ...input, cells: input.cells.map((color, i) => (i % 3 ? color : 5)) },
  })),
);
const tasks = fc.array(pairs, { minLength: 1, maxLength: 3 });

/** Another grid of the fibre: its last pose, in its last place, with tied colours reversed. */
function twinOf(grid) {
  const view = viewOf(grid);
  const { figure, tops, lefts } = posesOf(view).at(-1);
  const colors = [];
  for (const options of colorsOf(view))
    colors.push(options.findLast((color) => !colors.includes(color)));
  return memberOf(view, figure, tops[1], lefts[1], colors);
}

const reversed = (grid) => ({ ...grid, cells: grid.cells.toReversed() });
const bothSides =
  (change) =>
  ({ input, output }) => ({ input: change(input), output: change(output) });
const scrambled = (grid) => ({ ...grid, cells: grid.cells.toSorted() });

/** For each arm, a change to a demonstration that it must not notice. */
const UNSEEN = {
  signature_palette_search: bothSides(twinOf),
  signature_outputs_search: ({ input, output }) => ({ input, output: twinOf(output) }),
  signature_only_search: bothSides((grid) =>
    transform({ ...grid, cells: grid.cells.map((color) => color && color + 1) }, "rot90"),
  ),
  metadata_only_search: bothSides(scrambled),
};

const answers = (arm, demonstrations) => {
  const problem = {
    demonstrations,
    queries: [
      gridFromRows([
        [0, 2, 2],
        [5, 0, 0],
        [0, 0, 7],
      ]),
    ],
  };
  return predict({ id: "q", set: "main", task: "t", lane: "pttest", work: 2e7, problem }, arm);
};

test.each(Object.keys(UNSEEN))(
  "%s gives the same bytes for another grid with the same view",
  (arm) => {
    let changed = 0;
    const property = fc.property(tasks, (demonstrations) => {
      const others = demonstrations.map(UNSEEN[arm]);
      changed += !Bun.deepEquals(others, demonstrations);
      const found = answers(arm, demonstrations);
      expect(JSON.stringify(answers(arm, others))).toBe(JSON.stringify(found));
      expect(found.prediction.faithful).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 4 });
    expect(changed).toBeGreaterThan(2);
  },
);

test("the shuffled control gives the same bytes for grids whose shuffles have the same view", () => {
  const row = (cells) => gridFromRows([cells]);
  const [first, second] = [
    [0, 2, 0, 0],
    [0, 0, 0, 2],
  ].map((cells) => answers("shuffled_signature_search", [{ input: row(cells), output: row([5]) }]));
  expect(JSON.stringify(first)).toBe(JSON.stringify(second));
});

test("the raw arm does notice, and the shuffled control sees no figure", () => {
  const input = gridFromRows([
    [2, 2, 0, 0],
    [0, 2, 0, 0],
    [0, 2, 2, 2],
  ]);
  const pair = { input, output: reversed(input) };
  expect(answers("raw_grid_search", [pair]).prediction).not.toEqual(
    answers("raw_grid_search", [{ input, output: input }]).prediction,
  );
  const seen = ARMS.shuffled_signature_search.view(pair, "seed").input;
  expect(seen.counts).toEqual(viewOf(input).counts);
  expect(seen.signature).not.toBe(viewOf(input).signature);
});

test("a view holds what the earlier studies' signature and metadata hold", () => {
  const property = fc.property(grids, (grid) => {
    const [own, twin] = [grid, twinOf(grid)].map(gridFeatures);
    expect([twin.identity, twin.metadata]).toEqual([own.identity, own.metadata]);
  });
  fc.assert(property, { seed: 2 });
});

test("every reconstruction lies in the fibres, and with all given back it is the truth", () => {
  const property = fc.property(tasks, fc.subarray([...GAUGES]), (demonstrations, restored) => {
    const reconstructions = (gauges) =>
      reconstruct(demonstrations.map(bothSides((grid) => viewOf(grid, gauges))), new Budget(0));
    for (const pairs of reconstructions(restored))
      expect(pairs.map(bothSides(viewOf))).toEqual(demonstrations.map(bothSides(viewOf)));
    expect(reconstructions(GAUGES)).toEqual([demonstrations]);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test("the reconstruction lines an output up with its input, however each is turned", () => {
  const input = makeGrid(
    { height: 8, width: 8 },
    (y, x) => +((y === 2 && x > 1 && x < 6) || (y === 3 && x === 2)),
  );
  const output = { ...input, cells: input.cells.with(0, 4) };
  for (const turn of SYMMETRIES) {
    const [[pair]] = reconstruct(
      [{ input: viewOf(input), output: viewOf(transform(output, turn)) }],
      new Budget(0),
    );
    expect(gridKey(pair.output).replace("4", "0")).toBe(gridKey(pair.input));
  }
});
