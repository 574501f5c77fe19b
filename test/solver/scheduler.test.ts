/** One search, which more work only extends. */
import { expect, test } from "bun:test";
import { Budget, EFFORTS, FAMILIES, solve } from "../../phases/solver/mod.ts";
import { Scheduler } from "../../phases/solver/scheduler.ts";
import { hopeless } from "./puzzles.ts";

const WORK = 1e8;
const solved = (work, families = FAMILIES) =>
  solve(hopeless(6, 3, 1, 2n), { budget: new Budget(work), families });
const usual = solved(WORK);

test("work is shared by weight, and unfinished searches are closed", () => {
  const [meters, closed] = [[], []];
  {
    using scheduler = new Scheduler(new Budget(0));
    for (const weight of [1, 3]) {
      scheduler.add(weight, function* (meter) {
        using _ = { [Symbol.dispose]: () => closed.push(weight) };
        for (meters.push(meter); ; yield 0) meter.spend(1);
      });
    }
    for (let i = 0; i < 400; i++) scheduler.step();
  }
  expect(meters.map(({ spent }) => spent)).toEqual([100, 300]);
  expect(closed).toEqual([1, 3]);
});

test("paused searches hold only so much, and the lightest give way", () => {
  const [whole, open] = [new Budget(0), new Set()];
  using scheduler = new Scheduler(whole);
  for (let weight = 1; weight <= 40; weight++) {
    scheduler.add(weight, function* (meter) {
      using _ = { [Symbol.dispose]: () => open.delete(weight) };
      for (open.add(weight); ; yield 0) meter.spend(1e7);
    });
  }
  while (whole.spent < EFFORTS.standard) scheduler.step();
  expect(open.size).toBe(40);
  while (whole.spent < EFFORTS.deep) scheduler.step();
  expect(open.size).toBe(8);
  expect(Math.min(...open)).toBeGreaterThan(20);
});

test("a longer search checks every program that a shorter one did", () => {
  const shorter = solved(WORK / 2).candidates;
  expect(shorter.length).toBeGreaterThan(0);
  expect(usual.candidates.length).toBeGreaterThan(shorter.length);
  for (const candidate of shorter) expect(usual.candidates).toContainEqual(candidate);
});

test("the counted work, as a budget, gives the same solution again", () => {
  expect(usual.work).toBeGreaterThan(WORK);
  expect(solved(usual.work)).toEqual(usual);
});

test("a family that proposes nothing changes nothing, wherever it stands", () => {
  const idle = { name: "idle", search: () => [], apply: () => undefined, describe: () => [] };
  expect(solved(WORK, [idle, ...FAMILIES, { ...idle, name: "idle too" }])).toEqual(usual);
});

test("searches that share a budget keep to it together", () => {
  const whole = new Budget(WORK);
  for (const fraction of [1 / 3, 1 / 2, 1]) {
    const part = whole.part(fraction);
    expect(solve(hopeless(), { budget: part }).work).toBe(part.spent);
    expect(part.spent).toBeGreaterThan(0.2 * WORK);
  }
  expect(whole.spent).toBeLessThan(1.2 * WORK);
});
