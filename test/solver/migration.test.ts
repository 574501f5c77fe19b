/** Programs that fa5a25a stored still give the answers that it gave. */
import { expect, test } from "bun:test";
import stored from "../../fixtures/solver-programs-fa5a25a.json";
import { gridFromRows, gridToRows } from "../../phases/arc/mod.ts";
import { describeProgram, runProgram } from "../../phases/solver/mod.ts";
import { digest, GRID, PROGRAMS } from "./stored.ts";

test.each(Object.keys(PROGRAMS))(
  "an old %s means what it meant, and reads in today's words",
  (kind) => {
    const now = stored[kind].map(([name, value]) => {
      const program = PROGRAMS[kind](name, value);
      expect(describeProgram(program).join()).not.toMatch(/undefined|NaN|[{}_]|-1|\d{4}/);
      return [name, value, digest(runProgram(program, GRID))];
    });
    expect(now).toEqual(stored[kind]);
    expect(new Set(now.map(([, , result]) => result)).size).toBeGreaterThan(now.length / 4);
  },
);

test("an old table's entries, of features and of steps, become layers", () => {
  const rule = {
    features: ["colour", 'colour after "flip left to right"'],
    entries: { "1,0": 4, "0,2": "neighbour left", "2,0": 'colour after "invert"' },
    otherwise: "colour",
  };
  const output = runProgram(
    [{ views: [], family: "tables", rule }],
    gridFromRows([[0, 1, 3, 0, 0, 2]]),
  );
  expect(gridToRows(output)).toEqual([[0, 4, 3, 0, 0, 0]]);
});
