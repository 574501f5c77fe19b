/**
 * Sweeps: the output is made one line after another, and a cell may look at the new colours in the
 * lines before it. So a local rule can draw what reaches far: a path that turns, a growing pattern.
 */
import { cellAt, type Grid, sameGrid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import { type Family, keepsSize, type Problem, type Proposal } from "../family.ts";
import { LayerChoices } from "../layers/choices.ts";
import { describeLayer, type Layer, paintedOver, painterOf } from "../layers/layer.ts";
import { bitsWhere } from "../lists/bits.ts";
import { growLists, joinCells, targetsOf } from "../lists/decision-list.ts";
import { columnsOf } from "../scenes/columns.ts";
import { type Feature, NEIGHBORHOOD } from "../scenes/features.ts";
import { DIRECTIONS, NONE, named, rowsFor, STRAIGHT, type Vector } from "../tools.ts";

interface Sweep {
  readonly direction: string;
  /** From the top down, over the input. */
  readonly layers: readonly Layer[];
}

const SWEEP_BITS = 8;

/** Features of the output that a sweep in this direction has already settled. */
function behind([forwardY, forwardX]: Vector): Record<string, Feature> {
  const at = (bits: number, dy: number, dx: number): Feature => ({
    kind: "colour",
    bits,
    of: (grid) =>
      Int32Array.from(grid.cells, (_, i) =>
        cellAt(grid, Math.floor(i / grid.width) + dy, (i % grid.width) + dx, NONE),
      ),
  });
  return rowsFor(DIRECTIONS, (name, [dy, dx]) =>
    dy * forwardY + dx * forwardX < 0
      ? {
          [`new colour ${name}`]: at(3, dy, dx),
          [`new colour two steps ${name}`]: at(4, 2 * dy, 2 * dx),
        }
      : {},
  );
}

function search(problem: Problem, budget: Budget): Proposal<Sweep>[] {
  if (!keepsSize(problem)) return [];
  const { demonstrations } = problem;
  const [inputs, outputs] = [
    demonstrations.map(({ input }) => input),
    demonstrations.map(({ output }) => output),
  ];
  const targets = targetsOf(demonstrations);
  const before = joinCells(inputs);
  const wanted = bitsWhere(targets.size, (i) => targets.colors[i] !== before[i]);
  const local = columnsOf(NEIGHBORHOOD, inputs);

  return Object.entries(STRAIGHT).flatMap(([direction, step], i) => {
    const part = budget.part(1 / (4 - i));
    if (!part.left) return [];
    part.spend(1500 * targets.size);
    using offered = new LayerChoices(demonstrations, targets, wanted, 1000);
    // While it learns, the rule is shown the true output behind each cell.
    offered.addFeatures([...columnsOf(behind(step), outputs), ...local], part);
    const lists = growLists<Layer>(
      {
        targets,
        cells: targets.all,
        wanted,
        widths: [1, 3],
        choices: (position) => offered.choices(position, part),
      },
      part,
    );
    return lists
      .slice(0, 1)
      .filter(({ isFinished }) => isFinished)
      .map(({ rule, bits }) => ({ rule: { direction, layers: rule }, bits: bits + SWEEP_BITS }));
  });
}

/** Each round settles at least one more line, so repeating the rule is the same as sweeping. */
function apply({ direction, layers }: Sweep, input: Grid): Grid {
  const settled = behind(named(STRAIGHT, direction));
  let grid = input;
  for (let round = 0; round < Math.max(input.height, input.width); round++) {
    const last = grid;
    const paint = painterOf(input, input, (name) => settled[name]?.of(last));
    grid = layers.map(paint).reduceRight(paintedOver, input);
    if (sameGrid(grid, last)) break;
  }
  return grid;
}

/** Local rules that see their own results. */
export const sweeps: Family<Sweep> = {
  name: "sweeps",
  search,
  apply,
  describe: ({ direction, layers }) => [
    `start from the input, and work ${direction} a line at a time`,
    ...layers.toReversed().map(describeLayer),
  ],
};
