import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gridToRows } from "../../phases/arc/mod.ts";
import { runScript, tempFolder } from "../support/mod.ts";
import { planted } from "./puzzles.ts";

/** A planted task as a file holds it, with one test pair for each of `outputs`. */
export function taskOf(name, outputs) {
  const { problem, target } = planted(name);
  const train = problem.demonstrations.map(({ input, output }) => ({
    input: gridToRows(input),
    output: gridToRows(output),
  }));
  const known = { right: gridToRows(target), wrong: [[0]], unknown: undefined };
  return {
    train,
    test: outputs.map((kind) => ({ input: gridToRows(problem.queries[0]), output: known[kind] })),
  };
}

export async function run(file, content, ...args) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, file), JSON.stringify(content));
  const result = await runScript(
    "phases/solve.ts",
    ["--data", file, "--out", "out", "--workers", "1", ...args],
    { cwd },
  );
  return {
    ...result,
    out: join(cwd, "out"),
    read: (name) => readFileSync(join(cwd, "out", name), "utf8"),
  };
}
