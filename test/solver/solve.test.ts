/** The solver as a library. */
import { expect, test } from "bun:test";
import { gridFromRows, makeGrid } from "../../phases/arc/mod.ts";
import { suspectAmong } from "../../phases/solver/invariants.ts";
import {
  Budget,
  chooseAttempts,
  describeProgram,
  EFFORTS,
  explainProgram,
  FAMILIES,
  runProgram,
  solve,
  traceProgram,
} from "../../phases/solver/mod.ts";
import { hopeless, planted } from "./puzzles.ts";

const WORK = 1.5e8;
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
    expect(describeProgram(saved).join("\n")).not.toMatch(/undefined|NaN|\[object|[{_⟦]|\d{4}/);
    for (const step of traceProgram(saved, problem.queries[0])) {
      expect(step.grid.cells.length).toBe(step.grid.height * step.grid.width);
      expect(explainProgram(saved).lines[step.line]).toBeString();
    }
  },
);

test("a program reads as its rule", () => {
  const [{ program }] = attempt(planted("panels").problem);
  expect(describeProgram(program)[0]).toBe(
    "cut the input into 1 × 2 equal panels, 1 apart, and number them in reading order",
  );
  expect(() =>
    runProgram([{ simplifications: [], family: "gone", rule: 0 }], gridFromRows([[1]])),
  ).toThrow('knows no "gone"');
});

test("one wrong demonstration is forgiven", () => {
  const { problem, target } = planted("neighbors");
  problem.demonstrations[1].output.cells.fill(7, 0, 9);
  const { attempts, candidates } = solve(problem);
  expect(attempts[0][0]).toMatchObject({ grid: target, matched: 3 });
  expect(chooseAttempts(problem, candidates)[0][0].grid).toEqual(target);
});

test("a demonstration is suspected only if it alone is unlike the others", () => {
  const { demonstrations } = planted("neighbors").problem;
  expect(suspectAmong(demonstrations)).toBeUndefined();
  demonstrations[2].output.cells[0] = 7;
  expect(suspectAmong(demonstrations)).toBe(2);
  expect(suspectAmong(demonstrations.slice(1, 3))).toBeUndefined();
  demonstrations[0].output.cells[0] = 8;
  expect(suspectAmong(demonstrations)).toBeUndefined();
});

test("of two ways to run one program, each further bit at least halves the probability", () => {
  const { problem, target } = planted("neighbors");
  const [program, odd] = [
    [],
    { ...target, cells: target.cells.with(0, (target.cells[0] + 1) % 3) },
  ];
  const chanceAt = (cost) =>
    chooseAttempts(problem, [
      { program, matched: 4, cost: 12, outputs: [odd] },
      { program, matched: 4, cost, outputs: [target] },
    ])[0].find(({ grid }) => grid === target).probability;
  expect(chanceAt(15)).toBeWithin(chanceAt(12) / 16, chanceAt(12) / 8);
});

test("a rule's pictures and terms are given beside its steps", () => {
  const { problem } = planted("rewrites");
  const [{ program }] = attempt(problem, {
    families: FAMILIES.filter(({ name }) => name === "rewrites"),
  });
  const { lines, pictures } = explainProgram(program);
  expect(lines[0]).toStartWith("wherever picture 1 occurs");
  expect(pictures.map(({ rows }) => rows.join(""))).toEqual(["11", "33"]);
  expect(explainProgram(attempt(planted("objects").problem)[0].program).terms).toContainAnyKeys([
    "patch",
    "clump",
    "→",
  ]);
});

test("a query that repeats a demonstration gets its output, whatever the work", () => {
  const outputs = [
    { height: 3, width: 3 },
    { height: 2, width: 5 },
  ].map((size) => makeGrid(size, (y, x) => (y * y + 3 * x) % 7));
  const demonstrations = outputs.map((output, i) => ({ input: gridFromRows([[i + 1]]), output }));
  for (const work of [0, 2e7]) {
    const [{ grid, program, probability }] = attempt(
      { demonstrations, queries: [gridFromRows([[1]])] },
      { budget: new Budget(work) },
    );
    expect([grid, runProgram(program, gridFromRows([[1]]), [])]).toEqual([outputs[0], outputs[0]]);
    expect(probability).toBeGreaterThan(0.9);
  }
});

test("answers are distinct and likeliest first, and a guess is not believed", () => {
  const [sure, guessed] = [planted("objects").problem, hopeless()].map((problem) =>
    solve(problem, { budget: new Budget(WORK) }),
  );
  for (const { answers, attempts } of [sure, guessed]) {
    const chances = answers[0].map(({ probability }) => probability);
    expect(chances).toEqual(chances.toSorted((a, b) => b - a));
    expect(chances.reduce((a, b) => a + b)).toBeLessThan(1);
    expect(new Set(answers[0].map(({ grid }) => grid.cells.join())).size).toBe(chances.length);
    expect(attempts[0][0]).toBe(answers[0][0]);
  }
  expect(sure.answers[0][0].probability).toBeGreaterThan(0.7);
  expect(guessed.answers[0][0].probability).toBeLessThan(0.1);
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

test("a second pass goes on from a program that comes close", () => {
  const recolor = (changes, grid) => ({
    ...grid,
    cells: grid.cells.map((own) => changes[own] ?? own),
  });
  const steps = {
    name: "steps",
    search: ({ demonstrations: [{ input }] }) => [
      { rule: input.cells.includes(1) ? { 1: 4 } : { 2: 5, 3: 6 }, bits: 5 },
    ],
    apply: recolor,
    describe: () => [],
  };
  const [query, ...inputs] = ["3211", "1122223", "22211223"].map((row) =>
    gridFromRows([[...row].map(Number)]),
  );
  const rule = (grid) => recolor({ 1: 4, 2: 5, 3: 6 }, grid);
  const demonstrations = inputs.map((input) => ({ input, output: rule(input) }));
  const { candidates } = solve({ demonstrations, queries: [query] }, { families: [steps] });
  const [{ program, outputs }] = candidates;
  expect([program.map((pass) => pass.rule), outputs]).toEqual([
    [{ 1: 4 }, { 2: 5, 3: 6 }],
    [rule(query)],
  ]);
});

test("an effort may be given by name", () => {
  const greedy = {
    ...FAMILIES[0],
    search(_, budget) {
      budget.spend(budget.left);
      return [];
    },
  };
  expect(solve(hopeless(), { effort: "deep", families: [greedy] }).work).toBeGreaterThanOrEqual(
    EFFORTS.deep,
  );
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
