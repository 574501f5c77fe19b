import { deserialize, serialize } from "bun:jsc";
import { gridFromRows, makeGrid } from "../../phases/arc/mod.ts";

/** From a task as its JSON has it. */
export function problemOf({ train, test }) {
  return {
    demonstrations: train.map(({ input, output }) => ({
      input: gridFromRows(input),
      output: gridFromRows(output),
    })),
    queries: test.map(({ input }) => gridFromRows(input)),
  };
}

/** A problem with these [height, width] for each demonstration's two sides, and for each query. */
export function problemWith(demonstrations, queries, colors = 3) {
  let cell = 0;
  const grid = ([height, width]) => makeGrid({ height, width }, () => ((cell++ * 7) % 11) % colors);
  return {
    demonstrations: demonstrations.map(([from, to]) => ({ input: grid(from), output: grid(to) })),
    queries: queries.map(grid),
  };
}

/** A unit's tools, which keep a saved state as the study library's store would. */
export function toolsInMemory() {
  const tools = {
    saved: undefined,
    done: [],
    progress: (done) => tools.done.push(done),
    save(state) {
      tools.saved = serialize(state);
      return "in memory";
    },
    restore: () => tools.saved && deserialize(tools.saved),
  };
  return tools;
}
