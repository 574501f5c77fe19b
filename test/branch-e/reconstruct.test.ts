/** What the reconstruction must be able to rebuild, so that a loss is not its own fault. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  forget,
  gridFromRows,
  gridKey,
  gridToRows,
  SYMMETRIES,
  transform,
} from "../../phases/arc/mod.ts";
import { ARMS, CONTROLS, PRIMARY, RAW, SHARED_GAUGE } from "../../phases/branch-e/arms.ts";
import { METHODS } from "../../phases/branch-e/methods.ts";
import { forgetting } from "../../phases/branch-e/mod.ts";
import { predict, unitOf } from "../../phases/branch-e/predict.ts";
import { SIGNATURE, scopesBy, turnedPair } from "../../phases/branch-e/reconstruction/moves.ts";
import { Budget } from "../../phases/solver/mod.ts";
import { gridsUpTo } from "../arc/arbitraries.ts";

const WORK = 1e8;
const grid = (text) => gridFromRows(text.split(" ").map((row) => [...row].map(Number)));
const pair = (input, output) => ({ input: grid(input), output: grid(output) });
const rebuilt = (arm, pairs) => arm.reconstruct(arm.view(pairs, ""), new Budget(WORK));

/** Each dot draws a ray downwards. */
const RAYS = [
  pair("00200 00000 20000 00000 00000", "00200 00200 20200 20200 20200"),
  pair("00000 02000 00000 00002 00000", "00000 02000 02000 02002 02002"),
  pair("20000 00020 00000 02000 00000", "20000 20020 20020 22020 22020"),
];

const small = gridsUpTo(5, 3);
const anyPair = fc.oneof(
  fc.record({ input: small, output: small }),
  small.map((input) => ({ input, output: { ...input, cells: input.cells.toSorted() } })),
);

test("every guess of every arm that promises it has the view that it was made from", () => {
  const more = [scopesBy(() => "task"), { orientation: "task", position: "grid", colour: "pair" }];
  const exact = [...ARMS.values(), ...more.map(forgetting)].filter(({ isExact }) => isExact);
  const tasks = fc.array(anyPair, { maxLength: 3 });
  const property = fc.property(tasks, fc.constantFrom(...exact), (pairs, arm) => {
    const view = arm.view(pairs);
    const guesses = [
      arm.reconstruct(view, new Budget(1e6)),
      arm.secondGuess?.(view, new Budget(1e6)),
    ];
    for (const guess of guesses.filter(Boolean)) expect(arm.view(guess)).toEqual(view);
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});

test("with nothing forgotten, the guess is the truth", () => {
  expect(rebuilt(forgetting(scopesBy(() => "none")), RAYS)).toEqual(RAYS);
});

test("an output is lined up with its input, however it is turned", () => {
  const { input, output } = pair("00000 01110 01000 00000 00000", "40000 01110 01000 00000 00000");
  for (const turn of SYMMETRIES) {
    const [guess] = rebuilt(ARMS.get(PRIMARY), [{ input, output: transform(output, turn) }]);
    expect(gridKey(guess.output).replace("4", "0")).toBe(gridKey(guess.input));
  }
});

test("pairs that were turned apart are turned alike again, and taken to run downwards", () => {
  const arm = forgetting({ orientation: "pair", position: "none", colour: "none" });
  const mirrored = (one) => [one, turnedPair(one, "reflect_h")];
  for (const [i, guess] of rebuilt(arm, RAYS).entries())
    expect(mirrored(RAYS[i])).toContainEqual(guess);
});

test("a pair that was moved as one is put back against the edge that its rays reach", () => {
  const short = [...RAYS, pair("00000 00000 00000 20002 00000", "00000 00000 00000 20002 20002")];
  expect(rebuilt(ARMS.get("rung_none_pair_pair"), short).at(-1)).toEqual(short.at(-1));
});

test("rays of different lengths are taken to end at the edge, whichever way they run", () => {
  const arrows = [
    pair("0000000 0120000 0000000", "0000000 0122222 0000000"),
    pair("0000000 0000210 0000000", "0000000 2222210 0000000"),
    pair("0000000 0001200 0000000", "0000000 0001222 0000000"),
  ];
  const ends = rebuilt(ARMS.get("rung_none_pair_task"), arrows).map(({ output }) =>
    gridToRows(output).flatMap((row) => (row.includes(2) ? [row[0], row[6]] : [])),
  );
  expect(ends).toEqual([
    [0, 2],
    [2, 0],
    [0, 2],
  ]);
});

test("things that have fallen are rebuilt against an edge, each in its own colour", () => {
  const view = forget([pair("3004 0500 0006 7000", "0000 0000 3004 7506")], SIGNATURE);
  const [pile] = ARMS.get(PRIMARY).secondGuess(view, new Budget(WORK));
  expect(forget([pile], SIGNATURE)).toEqual(view);
  const columns = (side) =>
    [0, 1, 2, 3].map((x) => side.cells.filter((color, i) => color && i % 4 === x).join());
  expect(columns(pile.output)).toEqual(columns(pile.input));
  expect(pile.output.cells.subarray(12).filter(Boolean)).toHaveLength(3);
});

const ASKED = pair("00000 00020 20000 00000 00000", "00000 00020 20020 20020 20020");

async function predictionOf(name, solver, id = "q", work = WORK) {
  const [arm, question] = [
    ARMS.get(name),
    { id, work, demonstrations: RAYS, queries: [ASKED.input] },
  ];
  return (await predict(await unitOf(question, name, arm), arm, solver)).prediction;
}

test.each([PRIMARY, SHARED_GAUGE])(
  "%s answers a rule with a direction the right way up",
  async (name) => {
    const { attempts } = await predictionOf(name, METHODS.search.start());
    expect(attempts[0][0]).toBe(gridKey(ASKED.output));
  },
);

test("a search that another arm has made gives what a fresh one does, at the same price", async () => {
  const solver = METHODS.search.start();
  for (const name of [RAW, "only_colour_erased", CONTROLS[0], RAW]) {
    const [shared, fresh] = [solver, METHODS.search.start()];
    expect(await predictionOf(name, shared, "q", 3e6)).toEqual(
      await predictionOf(name, fresh, "q", 3e6),
    );
  }
});
