/** The solver as a library. */
import { expect, test } from "bun:test";
import { gridFromRows, makeGrid } from "../../phases/arc/mod.ts";
import {
  Budget,
  describeProgram,
  EFFORTS,
  FAMILIES,
  runProgram,
  solve,
  traceProgram,
} from "../../phases/solver/mod.ts";
import { planted } from "./puzzles.ts";

const WORK = 3e8;
const attempt = (problem, options = {}) =>
  solve(problem, { budget: new Budget(WORK), ...options }).attempts[0];

test.each(FAMILIES.map((family) => [family.name, family]))(
  "the family %s finds its planted rule, which survives being saved",
  (name, family) => {
    const { problem, target } = planted(name);
    const [{ grid, program, matched }] = attempt(problem, { families: [family] });
    expect(grid).toEqual(target);
    expect(matched).toBe(4);
    const saved = JSON.parse(JSON.stringify(program));
    expect(runProgram(saved, problem.queries[0])).toEqual(target);
    expect(describeProgram(saved).join("\n")).not.toMatch(/undefined|NaN|\[object/);
    for (const step of traceProgram(saved, problem.queries[0]))
      expect(step.grid.cells.length).toBe(step.grid.height * step.grid.width);
  },
);

test("a program reads as its rule", () => {
  const [{ program }] = attempt(planted("panels").problem);
  expect(describeProgram(program)[0]).toBe("cut the input into 1 × 2 panels, 1 apart");
  expect(() => runProgram([{ views: [], family: "gone", rule: 0 }], gridFromRows([[1]]))).toThrow(
    'knows no "gone"',
  );
});

test("one wrong demonstration is forgiven", () => {
  const { problem, target } = planted("tables");
  problem.demonstrations[1].output.cells.fill(7, 0, 9);
  expect(attempt(problem).map(({ grid }) => grid)).toContainEqual(target);
});

/** No rule explains it, so the search runs until its work is spent. */
function hopeless() {
  const grid = (seed) =>
    makeGrid({ height: 9, width: 9 }, (y, x) => Number(BigInt(Bun.hash(`${seed} ${y} ${x}`)) % 4n));
  return {
    demonstrations: [1, 2, 3].map((i) => ({ input: grid(i), output: grid(-i) })),
    queries: [grid(4)],
  };
}

test("the answers and the work do not depend on what was solved before", () => {
  const problem = hopeless();
  const [first, second] = [0, 1].map(() => {
    const budget = new Budget(WORK);
    return { solution: solve(problem, { budget }), spent: budget.spent };
  });
  expect(second).toEqual(first);
});

test("searches that share a budget keep to it together", () => {
  const whole = new Budget(WORK);
  for (const fraction of [1 / 3, 1 / 2, 1]) {
    const part = whole.part(fraction);
    solve(hopeless(), { budget: part });
    expect(part.spent).toBeGreaterThan(0.1 * WORK);
  }
  expect(whole.spent).toBeGreaterThan(0.5 * WORK);
  expect(whole.spent).toBeLessThan(1.2 * WORK);
});

test("candidates come cheapest first", () => {
  const { candidates } = solve(planted("stacks").problem, { budget: new Budget(WORK) });
  const costs = candidates.map(({ cost }) => cost);
  expect(new Set(costs).size).toBeGreaterThan(1);
  expect(costs).toEqual(costs.toSorted((a, b) => a - b));
});

test("with no work or no demonstration, the answer is the query", () => {
  const problem = hopeless();
  for (const attempts of [
    attempt(problem, { budget: new Budget(0) }),
    attempt({ ...problem, demonstrations: [] }),
  ]) {
    expect(attempts.map(({ grid }) => grid)).toEqual([problem.queries[0], problem.queries[0]]);
  }
});

test("odd tasks get valid grids", () => {
  const plain = (height, width, color) => makeGrid({ height, width }, () => color);
  const busy = makeGrid({ height: 30, width: 30 }, (y, x) => (y * y + 3 * x) % 10);
  const odd = [plain(1, 1, 0), plain(30, 1, 4), plain(1, 30, 0), busy];
  for (const [i, input] of odd.entries()) {
    for (const output of [input, plain(input.height, input.width, 2), odd[(i + 1) % 4]]) {
      const { attempts } = solve(
        { demonstrations: [{ input, output }], queries: odd },
        { budget: new Budget(WORK / 4) },
      );
      for (const {
        grid: { height, width, cells },
      } of attempts.flat()) {
        expect([
          height >= 1 && height <= 30 && width >= 1 && width <= 30,
          cells.length,
          cells.every((color) => color < 10),
        ]).toEqual([true, height * width, true]);
      }
    }
  }
});

test("a user's own family is searched, ranked and run like the others", () => {
  const add = (step, grid) => ({ ...grid, cells: grid.cells.map((color) => (color + step) % 10) });
  const counting = {
    name: "counting",
    search: () => [1, 2, 3].map((rule) => ({ rule, bits: 5 })),
    apply: add,
    describe: (step) => [`add ${step} to every colour`],
  };
  const families = [counting, ...FAMILIES];
  const [query, ...inputs] = [
    [5, 9],
    [1, 2],
    [3, 4],
  ].map((row) => gridFromRows([row]));
  const [{ grid, program }] = attempt(
    { demonstrations: inputs.map((input) => ({ input, output: add(2, input) })), queries: [query] },
    { families },
  );
  expect(grid).toEqual(gridFromRows([[7, 1]]));
  expect(describeProgram(program, families)).toEqual(["add 2 to every colour"]);
});

test("an effort may be given by name", () => {
  const allowed = [];
  const spy = {
    ...FAMILIES[0],
    search(_, budget) {
      allowed.push(budget.left);
      return [];
    },
  };
  solve(hopeless(), { effort: "deep", families: [spy] });
  expect(allowed[0]).toBeGreaterThan(EFFORTS.standard);
  expect(new Budget("quick").limit).toBe(EFFORTS.quick);
});

test.each([
  [{ efort: "deep" }, 'solve has no option "efort"'],
  [{ effort: "hard" }, 'one of quick, standard, deep. It was "hard"'],
  [{ effort: "deep", budget: new Budget(1) }, "not both"],
  [{ budget: 1e9 }, "must be a Budget, but was 1000000000"],
  ["deep", "in an object"],
  [new Budget(1), "in an object"],
])("options that would be ignored are refused: %j", (options, message) => {
  expect(() => solve(hopeless(), options)).toThrow(message);
});

test.each([Number.NaN, -1, undefined, "1e9"])("%p is no amount of work", (work) => {
  expect(() => new Budget(work)).toThrow("must be a finite number of at least 0");
});
