/**
 * Sweeps: the output is made one line after another, and a cell may look at the new colours in the
 * lines before it. So a local rule can draw what reaches far: a path that turns, a growing pattern.
 */
import { cellAt, type Grid, sameGrid } from "../../arc/mod.ts";
import { areaOf, type Family, keepsSize } from "../family.ts";
import { Language, type Row } from "../language/term.ts";
import { CellChoices } from "../layers/cell-choices.ts";
import { CELLS } from "../layers/features.ts";
import { byPlace, colour } from "../layers/fields.ts";
import { describeLayer, type Layer, paintedOver, painterOf } from "../layers/layer.ts";
import { NEIGHBORHOOD } from "../layers/neighborhood.ts";
import { growLists } from "../lists/decision-list.ts";
import { Targets } from "../lists/targets.ts";
import { DIRECTIONS, STRAIGHT } from "../steps.ts";
import { NONE, named, rowsFor } from "../tools.ts";

/** The layers lie over the input, from the top down. */
type Sweep = { readonly direction: string; readonly layers: readonly Layer[] };

const SWEEP_BITS = 8;

/** Rows about the cells of the output that a sweep in this direction has already settled. */
function behind(direction: string, outputOf: (input: Grid) => Grid): Record<string, Row<Grid>> {
  const [forwardY, forwardX] = named(STRAIGHT, direction);
  return rowsFor(DIRECTIONS, (name, [dy, dx]) => {
    const at = (n: number) => byPlace((y, x, grid) => cellAt(grid, y + n * dy, x + n * dx, NONE));
    const row = (n: number) => colour(2 + n, (input) => at(n)(outputOf(input)));
    if (dy * forwardY + dx * forwardX >= 0) return {};
    return {
      [`the new colour one step ${name}`]: row(1),
      [`the new colour two steps ${name}`]: row(2),
    };
  });
}

/** Local rules that see their own results. */
export const sweeps: Family<Sweep> = {
  name: "sweeps",
  *search(problem, budget, prices) {
    if (!keepsSize(problem)) return;
    const targets = new Targets(problem.demonstrations);
    // While it learns, the rule is shown the true output behind each cell.
    const truth = (input: Grid) => targets.pairs[targets.grounds.indexOf(input)].output;
    for (let work = 3e6, width = 1; work <= 3e7; work *= 10, width *= 9) {
      for (const direction of Object.keys(STRAIGHT)) {
        yield work + 1000 * areaOf(problem);
        using offered = new CellChoices(targets, targets.changed, budget);
        yield* offered.addTerms(new Language(behind(direction, truth), NEIGHBORHOOD), prices);
        const [wanted, choices] = [targets.changed, offered.choices.bind(offered)];
        const lists = yield* growLists({ targets, wanted, choices, width, work }, budget);
        const best = lists.find(({ isFinished }) => isFinished);
        if (best) yield { rule: { direction, layers: best.rule }, bits: best.bits + SWEEP_BITS };
      }
    }
  },
  // Each round settles at least one more line, so repeating the rule is the same as sweeping.
  apply({ direction, layers }, input) {
    let grid = input;
    const settled = behind(direction, () => grid);
    const paint = painterOf(input, input, new Language(CELLS.rows, settled));
    for (let round = 0; round < Math.max(input.height, input.width); round++) {
      const last = grid;
      grid = layers.map(paint).reduceRight(paintedOver, input);
      if (sameGrid(grid, last)) break;
    }
    return grid;
  },
  describe({ direction, layers }) {
    const settled = behind(direction, (grid) => grid);
    const lines = layers.map((layer) => describeLayer(layer, new Language(CELLS.rows, settled)));
    const start = `start from the input; going ${direction}, do the next steps to one whole line at a time`;
    return [start, ...lines.reverse()];
  },
};
