/** What the network is told of a puzzle: how long its axes are, and which sizes are known. */
import { type Tensor, tensor } from "../../engine/mod.ts";
import { type Grid, type Pair, palette, type Shape, sameShape } from "../arc/mod.ts";

/** All that the learner sees of a puzzle. There is no place in it for a test output. */
export interface Problem {
  readonly demonstrations: readonly Pair[];
  readonly queries: readonly Grid[];
}

export interface Task {
  /** Directions, examples (the queries last), colours but black, rows and columns. */
  readonly lengths: Readonly<Record<"d" | "e" | "c" | "x" | "y", number>>;
  /** The ARC colour of each logit. Black is first. */
  readonly colors: readonly number[];
  readonly queries: number;
  /** [example][side], where side 0 is the input and side 1 the output, which a query lacks. */
  readonly grids: readonly (readonly Grid[])[];
  /** [example][side], with a guess for each query's output. */
  readonly shapes: readonly (readonly Shape[])[];
  /** For each side, whether its shapes follow a rule. If not, the network must learn them. */
  readonly certain: readonly [input: boolean, output: boolean];
}

export function taskOf({ demonstrations, queries }: Problem): Task {
  const grids = [
    ...demonstrations.map(({ input, output }) => [input, output]),
    ...queries.map((input) => [input]),
  ];
  const known = grids.flat();
  const height = Math.max(...known.map((grid) => grid.height));
  const width = Math.max(...known.map((grid) => grid.width));

  const sameSize = demonstrations.every(({ input, output }) => sameShape(input, output));
  const fixedInput = grids.every(([input]) => sameShape(input, grids[0][0]));
  const fixedOutput = demonstrations.every(({ output }) => sameShape(output, grids[0][1]));
  const guess = (input: Grid): Shape =>
    sameSize ? input : fixedOutput ? grids[0][1] : { height, width };

  const others = [...new Set(known.flatMap(palette))].filter(Boolean).sort((a, b) => a - b);
  // An axis cannot be empty, so a puzzle that is all black gets a second black.
  const colors = [0, ...(others.length > 0 ? others : [0])];
  return {
    lengths: { d: 8, e: grids.length, c: colors.length - 1, x: height, y: width },
    colors,
    queries: queries.length,
    grids,
    shapes: grids.map(([input, output]) => [input, output ?? guess(input)]),
    certain: [sameSize || fixedInput, sameSize || fixedOutput],
  };
}

/** Every example lies at the top left of one canvas. A cell is covered if either side has it. */
export function covers({ shapes }: Task, example: number, x: number, y: number): boolean {
  return shapes[example].some(({ height, width }) => x < height && y < width);
}

/** [e, 1, x, y]: 1 at each covered cell. Of an axis that `name` lacks, it has the first entry only. */
export function maskOf(task: Task, name: string): Tensor {
  const along = (axis: "x" | "y") => [
    ...Array(name.includes(axis) ? task.lengths[axis] : 1).keys(),
  ];
  const row = (e: number, x: number) => along("y").map((y) => Number(covers(task, e, x, y)));
  return tensor(task.shapes.map((_, e) => [along("x").map((x) => row(e, x))]));
}
