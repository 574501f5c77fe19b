/**
 * Sweeps: the output is made one line after another, and a cell may look at the new colours in the
 * lines before it. So a local rule can draw what reaches far: a path that turns, a growing pattern.
 */
import { cellAt, type Grid, sameGrid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import {
  areaOf,
  type Family,
  keepsSize,
  type Pause,
  type Prices,
  type Problem,
  type Proposal,
} from "../family.ts";
import { Enumerator } from "../language/enumerator.ts";
import { Language, type Row } from "../language/term.ts";
import { CellChoices } from "../layers/cell-choices.ts";
import { CELLS, NEIGHBORHOOD } from "../layers/features.ts";
import { describeLayer, type Layer, paintedOver, painterOf } from "../layers/layer.ts";
import { bitsWhere } from "../lists/bits.ts";
import { growLists, joinCells, targetsOf } from "../lists/decision-list.ts";
import { DIRECTIONS, NONE, named, rowsFor, STRAIGHT, type Vector } from "../tools.ts";

interface Sweep {
  readonly direction: string;
  /** From the top down, over the input. */
  readonly layers: readonly Layer[];
}

const SWEEP_BITS = 8;

/** The cells of the output that a sweep in this direction has already settled. */
function behind(
  [forwardY, forwardX]: Vector,
  outputOf: (input: Grid) => Grid,
): Record<string, Row<Grid>> {
  const at = (bits: number, dy: number, dx: number): Row<Grid> => ({
    type: "colour",
    bits,
    run(input) {
      const grid = outputOf(input);
      return Int32Array.from(grid.cells).map((_, i) =>
        cellAt(grid, Math.floor(i / grid.width) + dy, (i % grid.width) + dx, NONE),
      );
    },
  });
  return rowsFor(DIRECTIONS, (name, [dy, dx]) =>
    dy * forwardY + dx * forwardX < 0
      ? {
          [`the new colour one step ${name}`]: at(3, dy, dx),
          [`the new colour two steps ${name}`]: at(4, 2 * dy, 2 * dx),
        }
      : {},
  );
}

const languageFor = (direction: string, outputOf: (input: Grid) => Grid) =>
  new Language({ ...CELLS.rows, ...behind(named(STRAIGHT, direction), outputOf) });

function* search(
  problem: Problem,
  budget: Budget,
  prices: Prices,
): Generator<Proposal<Sweep> | Pause> {
  if (!keepsSize(problem)) return;
  const { demonstrations } = problem;
  const inputs = demonstrations.map(({ input }) => input);
  const targets = targetsOf(demonstrations);
  const before = joinCells(inputs);
  const wanted = bitsWhere(targets.size, (i) => targets.colors[i] !== before[i]);
  const columnsOf = (rows: Record<string, Row<Grid>>) => [
    ...new Enumerator(new Language(rows), inputs, budget, prices).grow(8),
  ];

  for (const [work, widths] of [
    [3e6, [1]],
    [3e7, [3, 9]],
  ] as const) {
    yield 2 * work + 2000 * areaOf(problem);
    const local = columnsOf(NEIGHBORHOOD);
    for (const [direction, step] of Object.entries(STRAIGHT)) {
      using offered = new CellChoices(demonstrations, targets, wanted);
      // While it learns, the rule is shown the true output behind each cell.
      const settled = columnsOf(
        behind(step, (input) => demonstrations[inputs.indexOf(input)].output),
      );
      for (const column of [...settled, ...local]) offered.addTerm(column, budget);
      const part = budget.grant(work);
      const [best] = yield* growLists<Layer>(
        {
          targets,
          cells: targets.all,
          wanted,
          widths,
          choices: (position) => offered.choices(position, part),
        },
        part,
      );
      if (best?.isFinished)
        yield { rule: { direction, layers: best.rule }, bits: best.bits + SWEEP_BITS };
    }
  }
}

/** Each round settles at least one more line, so repeating the rule is the same as sweeping. */
function apply({ direction, layers }: Sweep, input: Grid): Grid {
  let grid = input;
  const paint = painterOf(
    input,
    input,
    languageFor(direction, () => grid),
  );
  for (let round = 0; round < Math.max(input.height, input.width); round++) {
    const last = grid;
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
    `start from the input; going ${direction}, do the next steps to one whole line at a time`,
    ...layers.toReversed().map((layer) =>
      describeLayer(
        layer,
        languageFor(direction, (grid) => grid),
      ),
    ),
  ],
};
