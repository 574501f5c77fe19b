/** What the reconstruction must be able to rebuild, so that a loss is not its own fault. */
import { expect, test } from "bun:test";
import { gridFromRows, gridKey, SYMMETRIES, transform } from "../../phases/arc/mod.ts";
import { ARMS, runArm } from "../../phases/branch-e/arms.ts";
import { hasView, viewOf } from "../../phases/branch-e/fibre.ts";
import { eachSide } from "../../phases/branch-e/moves.ts";
import { reconstruct } from "../../phases/branch-e/reconstruct.ts";
import { solveReconstructions } from "../../phases/branch-e/search.ts";
import { Budget } from "../../phases/solver/mod.ts";

const WORK = 1e8;
const grid = (text) => gridFromRows(text.split(" ").map((row) => [...row].map(Number)));
const pair = (input, output) => ({ input: grid(input), output: grid(output) });
const viewsOf = (pairs) => pairs.map((each) => eachSide(each, viewOf));
const turned = (each, turn) => eachSide(each, (side) => transform(side, turn));
const keysOf = ([attempts]) => attempts.map(({ grid }) => gridKey(grid));

/** Each dot draws a ray downwards. */
const RAYS = [
  pair("00200 00000 20000 00000 00000", "00200 00200 20200 20200 20200"),
  pair("00000 02000 00000 00002 00000", "00000 02000 02000 02002 02002"),
  pair("20000 00020 00000 02000 00000", "20000 20020 20020 22020 22020"),
];

test("a rule with a direction is rebuilt, and is taken to run downwards", () => {
  const { input, output } = pair("00000 00020 20000 00000 00000", "00000 00020 20020 20020 20020");
  const problem = { demonstrations: RAYS, queries: [input] };
  const { attempts } = runArm(ARMS.signature_palette_search, problem, new Budget(WORK), "");
  expect(keysOf(attempts)[0]).toBe(gridKey(output));
});

test("things that have fallen are rebuilt against an edge, each in its own colour", () => {
  const fallen = pair("3004 0500 0006 7000", "0000 0000 3004 7506");
  const views = viewsOf([fallen]);
  const [, [pile]] = reconstruct(views, new Budget(WORK));
  expect([hasView(pile.input, views[0].input), hasView(pile.output, views[0].output)]).toEqual([
    true,
    true,
  ]);
  const columns = (side) =>
    [0, 1, 2, 3].map((x) => side.cells.filter((color, i) => color && i % 4 === x).join());
  const isFall = ({ input, output }) =>
    Bun.deepEquals(columns(input), columns(output)) &&
    output.cells.subarray(12).filter(Boolean).length === 3;
  expect(SYMMETRIES.some((turn) => isFall(turned(pile, turn)))).toBe(true);
});

test("a program puts right a demonstration whose output was guessed the wrong way up", () => {
  const truth = [
    pair("1100 0100 0110 0000", "2200 0200 0220 0000"),
    pair("0000 1110 0010 0000", "0000 2220 0020 0000"),
    pair("0111 0101 0001 0000", "0222 0202 0002 0000"),
    pair("0000 0000 0100 0111", "0000 0000 0200 0222"),
  ];
  const pairs = truth.with(3, { ...truth[3], output: transform(truth[3].output, "rot180") });
  const { rebuilt } = solveReconstructions(
    [{ views: viewsOf(truth), pairs }],
    [grid("0110 0100 0000 0000")],
    new Budget(WORK),
  );
  expect(rebuilt).toEqual(truth);
});
