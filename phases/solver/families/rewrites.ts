/** Rewrites: wherever a small pattern occurs, in any turn, it is replaced by another. */
import type { Grid, Pair } from "../../arc/mod.ts";
import {
  cellAt,
  cellsWhere,
  components,
  crop,
  gridFromRows,
  gridKey,
  gridToRows,
  makeGrid,
  SYMMETRIES,
  sameGrid,
  transform,
} from "../../arc/mod.ts";
import { areaOf, type Family, keepsSize, type Proposal } from "../family.ts";
import { cellOf, columnOf, rowOf, widened } from "../steps.ts";
import { count, distinct, range, sum } from "../tools.ts";
import { inlinePicture } from "../words.ts";

/** Stands for a cell that is neither looked at nor changed. */
const ANY = 15;

type Rewrite = Readonly<Record<"before" | "after", number[][]>>;

interface Rewrites {
  readonly rewrites: readonly Rewrite[];
  /** Whether a cell that one match has changed may be part of another. */
  readonly overlapping: boolean;
}

const MOST_REWRITES = 6;

const keyOf = (pose: Grid[]) => pose.map(gridKey).join();

/** The grids before and after, in each different turn. */
function poses({ before, after }: Rewrite): Grid[][] {
  const all = SYMMETRIES.map((turn) =>
    [before, after].map((it) => transform(gridFromRows(it), turn)),
  );
  return distinct(all, keyOf);
}

function apply({ rewrites, overlapping }: Rewrites, input: Grid): Grid {
  const result = { ...input, cells: input.cells.slice() };
  const seen = overlapping ? input : result;
  for (const [before, after] of rewrites.flatMap(poses)) {
    const marks = cellsWhere(before, (color) => color !== ANY);
    for (let y = -1; y < input.height; y++) {
      for (let x = -1; x < input.width; x++) {
        const at = (i: number) => cellOf(input, y + rowOf(before, i), x + columnOf(before, i));
        if (!marks.every((i) => seen.cells[at(i)] === before.cells[i])) continue;
        for (const i of marks) if (after.cells[i] !== ANY) result.cells[at(i)] = after.cells[i];
      }
    }
  }
  return result;
}

/** One rewrite for each patch of changed cells. With `context`, the filled cells around it count too. */
function rewritesIn({ input, output }: Pair, diagonal: boolean, context: boolean): Rewrite[] {
  const changes = makeGrid(input, (y, x) => +(cellAt(input, y, x) !== cellAt(output, y, x)));
  return components(changes, { diagonal }).map(({ cells, box }) => {
    const cut = (grid: Grid, withFilled: boolean) => {
      const isKept = (color: number, i: number) => (withFilled && color) || cells.includes(i);
      const kept = {
        ...grid,
        cells: grid.cells.map((color, i) => (isKept(color, i) ? color : ANY)),
      };
      return gridToRows(crop(kept, widened(box, +context), ANY));
    };
    return { before: cut(input, context), after: cut(output, false) };
  });
}

const sizeOf = ({ before }: Rewrite): number => count(before.flat(), (color) => color !== ANY);

/** Patterns and their replacements. */
export const rewrites: Family<Rewrites> = {
  name: "rewrites",
  search(problem, budget) {
    if (!keepsSize(problem)) return [];
    const { demonstrations } = problem;
    const proposals: Proposal<Rewrites>[] = [];
    for (const looseness of range(3)) {
      const found = demonstrations.flatMap((pair) =>
        rewritesIn(pair, looseness > 0, looseness > 1),
      );
      budget.spend(100 * areaOf(problem) + 3e4 * found.length);
      if (found.length > 60) continue;
      const kinds = Map.groupBy(found, (each) => poses(each).map(keyOf).sort()[0]);
      // A rewrite that occurs once would only memorise its example. Larger patterns go first.
      const repeated = [...kinds.values()].flatMap(([first, again]) => (again ? [first] : []));
      if (repeated.length === 0 || repeated.length > MOST_REWRITES) continue;
      repeated.sort((a, b) => sizeOf(b) - sizeOf(a));
      for (const overlapping of [false, true]) {
        const rule = { rewrites: repeated, overlapping };
        budget.spend(200 * areaOf(problem) * repeated.length);
        if (demonstrations.some(({ input, output }) => sameGrid(apply(rule, input), output)))
          proposals.push({ rule, bits: 10 + sum(repeated, (each) => 6 + sizeOf(each)) });
      }
    }
    return proposals;
  },
  apply,
  describe({ rewrites, overlapping }) {
    const text = (rows: number[][]) =>
      inlinePicture(rows.map((row) => row.map((color) => (color === ANY ? "." : color)).join("")));
    return rewrites.map(
      ({ before, after }) =>
        `wherever ${text(before)} occurs${overlapping ? " in the input" : ""}, turned or flipped in any way, lay ${text(after)} over it in the same way`,
    );
  },
};
