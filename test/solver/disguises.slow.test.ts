/** The whole solver on every planted rule, in other directions and colours than it was written in. */
import { expect, test } from "bun:test";
import { transform } from "../../phases/arc/mod.ts";
import { solve } from "../../phases/solver/mod.ts";
import { planted, RULES } from "./puzzles.ts";

test.each(Object.keys(RULES))("%s is solved when it is transposed and recoloured", (name) => {
  const disguise = (grid) =>
    transform(
      { ...grid, cells: grid.cells.map((color) => color && ((color + 3) % 9) + 1) },
      "transpose",
    );
  const { problem, target } = planted(name);
  const demonstrations = problem.demonstrations.map(({ input, output }) => ({
    input: disguise(input),
    output: disguise(output),
  }));
  const [attempts] = solve({ demonstrations, queries: problem.queries.map(disguise) }).attempts;
  expect(attempts.map(({ grid }) => grid)).toContainEqual(disguise(target));
});
