/** Generated suites whose verdicts are known beforehand. They check the study, and are its demo. */
import seedrandom from "seedrandom";
import {
  cellAt,
  type Grid,
  makeGrid,
  type Pair,
  type RegisteredTask,
  transform,
} from "../arc/mod.ts";

/** Gives a whole number below its argument. */
type Die = (sides: number) => number;

const SIZE = { height: 7, width: 7 };

/** An uneven blob of one colour. It is centred, so that its position tells nothing of a flip. */
const blob = (roll: Die, color: number): Grid =>
  makeGrid(SIZE, (y, x) => (y > 0 && y < 6 && x > 0 && x < 6 && roll(3) ? color : 0));

function ring(roll: Die, [wall, filling]: number[]): Pair {
  const [top, left] = [roll(3), roll(3)];
  const [bottom, right] = [top + 2 + roll(3), left + 2 + roll(3)];
  const depth = (y: number, x: number) => Math.min(y - top, x - left, bottom - y, right - x);
  const draw = (inner: number) =>
    makeGrid(SIZE, (y, x) => (depth(y, x) < 0 ? 0 : depth(y, x) ? inner : wall));
  return { input: draw(0), output: draw(filling) };
}

function flipped(roll: Die, [before, after]: number[]): Pair {
  const input = blob(roll, before);
  // The new colour keeps the Phase 3D baseline, which knows the flips, from solving it.
  const cells = input.cells.map((color) => color && after);
  return { input, output: transform({ ...input, cells }, "reflect_h") };
}

function shifted(roll: Die, [color]: number[]): Pair {
  const input = blob(roll, color);
  return { input, output: makeGrid(SIZE, (y, x) => cellAt(input, y - 1, x)) };
}

const unrelated = (roll: Die, [before, after]: number[]): Pair => ({
  input: blob(roll, before),
  output: blob(roll, after),
});

/** A small blob gains a mark at a fixed cell, which only its place in the frame could tell. */
function marked(roll: Die, [color, mark]: number[]): Pair {
  const [top, left] = [4 + roll(2), 4 + roll(2)];
  const isInside = (y: number, x: number) => y >= top && y < top + 3 && x >= left && x < left + 3;
  const input = makeGrid({ height: 11, width: 11 }, (y, x) =>
    isInside(y, x) && roll(4) ? color : 0,
  );
  return { input, output: { ...input, cells: input.cells.with(11 + 2, mark) } };
}

/** Each suite's rule, and the verdicts that it must reach. */
export const SUITES = {
  holes: { draw: ring, verdict: "branch_e_support", ladder: "ladder_not_needed" },
  flips: { draw: flipped, verdict: "branch_e_bounded_failure", ladder: "ladder_repair" },
  shifts: { draw: shifted, verdict: "branch_e_bounded_failure", ladder: "ladder_repair" },
  marks: { draw: marked, verdict: "branch_e_bounded_failure", ladder: "ladder_no_repair" },
  noise: { draw: unrelated, verdict: "branch_e_full_grid_floor", ladder: "ladder_not_judged" },
};

/** One of the names in `SUITES`. */
export type Suite = keyof typeof SUITES;

/** The fewest tasks with which a sign test can pass at 0.05. */
export const SUITE_SIZE = 5;

/** A suite's tasks, each with its own colours. They are always the same. */
export function plantedTasks(suite: Suite): RegisteredTask[] {
  return Array.from({ length: SUITE_SIZE }, (_, i) => {
    const taskId = `${suite}-${i + 1}`;
    // Not a `Generator`, whose draws differ: stored results hold these very tasks' digests.
    const random = seedrandom(taskId);
    const [test, ...train] = Array.from({ length: 5 }, () =>
      SUITES[suite].draw((sides) => Math.floor(random() * sides), [i + 1, i + 3]),
    );
    return { taskId, prior: null, split: "test", train, test: [test] };
  });
}
