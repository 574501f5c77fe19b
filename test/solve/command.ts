/** Runs solve.ts on files made for the purpose. Its families here are small, so that it is quick. */
import { spyOn } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gridToRows } from "../../phases/arc/mod.ts";
import { main } from "../../phases/run/mod.ts";
import study from "../../phases/solve.ts";
import { folderOf } from "../arc/files.ts";
import { planted } from "../solver/puzzles.ts";
import { ROOT } from "../support/mod.ts";

export const SCRIPT = join(ROOT, "phases/solve.ts");

/** A planted task as a file holds it, with one test pair for each of `outputs`. */
export function taskOf(name, outputs = ["right"]) {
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

export const answerTo = (name) => gridToRows(planted(name).target);

/** A task whose outputs are its inputs in one colour. */
export function paintTask(color, output = [[color, color]]) {
  const pair = (input) => ({ input: [input], output: [input.map(() => color)] });
  return { train: [pair([1, 2]), pair([2, 0, 1])], test: [{ input: [[0, 1]], output }] };
}

/** A user's family that solves those. On the colour 8 it throws, and on 9 it never returns. */
export const PAINT = `import { makeGrid } from "gaugelab/arc";
export default {
  name: "paint",
  search({ demonstrations: [{ output }] }) {
    if (output.cells[0] === 8) throw new Error("no light blue");
    while (output.cells[0] === 9) Bun.sleepSync(20);
    return [{ rule: output.cells[0], bits: 4 }];
  },
  apply: (color, input) => makeGrid(input, () => color),
  describe: (color) => ["paint every cell " + color],
};`;

/** A folder with these files, in which commands run in this process. A word `@a` names its file a. */
export function labWith(files) {
  const folder = folderOf({ "paint.ts": PAINT, ...files });
  const path = (name) => join(folder, name);
  const read = (name) => readFileSync(path(name), "utf8");
  async function run(line) {
    const [stdout, stderr] = [[], []];
    using _log = spyOn(console, "log").mockImplementation((text) => stdout.push(text));
    using _error = spyOn(console, "error").mockImplementation((text) => stderr.push(text));
    const words = `${line} --workers 1`.split(" ").map((word) => word.replace("@", `${folder}/`));
    await main(SCRIPT, study, words);
    const code = process.exitCode ?? 0;
    process.exitCode = 0;
    return { code, stdout: stdout.join("\n"), stderr: stderr.join("\n") };
  }
  return {
    folder,
    path,
    read,
    run,
    /** With the family `paint` alone. */
    paint: (line = "") =>
      run(`--data @tasks.json --families none,@paint.ts --out @out ${line}`.trim()),
    json: (name) => JSON.parse(read(name)),
    rows: (name) => Bun.JSONL.parse(read(name)),
  };
}
