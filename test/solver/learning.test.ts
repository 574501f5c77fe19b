/** The guide and the confidence model. */
import { afterAll, expect, test } from "bun:test";
import { closeBackends, useBackend } from "../../engine/mod.ts";
import { transform } from "../../phases/arc/mod.ts";
import { GUESSES, KINDS, probabilities } from "../../phases/solver/learning/confidence.ts";
import { factsOf } from "../../phases/solver/learning/facts.ts";
import { keyOf, pricesFor, readModel, TRAINED } from "../../phases/solver/learning/model.ts";
import { calibrate, encodeModel, fitGuide } from "../../phases/solver/learning/training.ts";
import { Budget, solve } from "../../phases/solver/mod.ts";
import { planted } from "./puzzles.ts";

afterAll(closeBackends);

test("a solution is the same whatever back end and arithmetic the caller has chosen", async () => {
  const solved = () => solve(planted("objects").problem, { budget: new Budget(4e7) });
  const usual = solved();
  expect(usual.candidates.length).toBeGreaterThan(0);
  for (const name of ["reference", "wasm"]) {
    await useBackend(name, { arithmetic: "separate", threads: 1 });
    expect(solved()).toEqual(usual);
  }
  await useBackend("reference");
  closeBackends();
});

test("the shipped guide prices rows by the problem, but not by its turn or its colours' names", () => {
  const { problem } = planted("objects");
  const disguise = (grid) =>
    transform({ ...grid, cells: grid.cells.map((color) => color && 10 - color) }, "rot90");
  const demonstrations = problem.demonstrations.map(({ input, output }) => ({
    input: disguise(input),
    output: disguise(output),
  }));
  expect(factsOf({ demonstrations })).toEqual(factsOf(problem));
  expect(keyOf("keep only red")).toBe(keyOf("keep only light blue"));
  const priceOn = (name) =>
    pricesFor(factsOf(planted(name).problem), TRAINED)("the family objects", 0);
  expect(priceOn("objects")).toBeLessThan(priceOn("readouts"));
  expect(pricesFor(factsOf(problem), TRAINED)("a row that was added after training", 7)).toBe(7);
});

test("the guide learns which row goes with which fact, to the same bytes each time", async () => {
  const usages = Array.from({ length: 40 }, (_, i) => ({
    facts: [i % 2],
    used: { [i % 2 ? "a" : "b"]: 1 },
    expected: { a: 0.5, b: 0.5 },
  }));
  const bytes = async () =>
    encodeModel(["a", "b"], await fitGuide(usages, ["a", "b"]), Object.values(GUESSES));
  const first = await bytes();
  const prices = pricesFor([1], await readModel(first));
  expect(prices("b", 5) - prices("a", 5)).toBeGreaterThan(1.5);
  expect(await bytes()).toEqual(first);
});

test("calibration makes an overconfident model as sure as it is right", async () => {
  const answer = {
    ...Object.fromEntries(KINDS.map((kind) => [kind, 0])),
    base: 1,
    "fits every demonstration": 1,
  };
  const verdicts = Array.from({ length: 200 }, (_, i) => ({
    answers: [answer],
    right: i % 10 < 7 ? 0 : -1,
  }));
  const weights = await calibrate(
    KINDS.map((kind) => 2 * answer[kind]),
    verdicts,
  );
  const confidence = Object.fromEntries(KINDS.map((kind, i) => [kind, weights[i]]));
  expect(probabilities([answer], confidence)[0]).toBeCloseTo(0.7, 1);
});
