/** Rewrites: wherever a small pattern occurs, in any turn, it is replaced by another. */
import {
  cellAt,
  components,
  type Grid,
  gridFromRows,
  gridKey,
  gridToRows,
  makeGrid,
  type Pair,
  SYMMETRIES,
  sameGrid,
  transform,
} from "../../arc/mod.ts";
import { type Family, keepsSize, type Proposal } from "../family.ts";
import { distinct, inside, sum } from "../tools.ts";
import { inlinePicture } from "../words.ts";

/** Stands for a cell that is neither looked at nor changed. */
const ANY = 15;

interface Rewrite {
  readonly before: number[][];
  readonly after: number[][];
}

interface Rewrites {
  readonly rewrites: readonly Rewrite[];
  /** Whether a cell that one match has changed may be part of another. */
  readonly overlapping: boolean;
}

const MOST_REWRITES = 6;

const poses = ({ before, after }: Rewrite): Pair[] =>
  distinct(
    SYMMETRIES.map((turn) => ({
      input: transform(gridFromRows(before), turn),
      output: transform(gridFromRows(after), turn),
    })),
    ({ input, output }) => gridKey(input) + gridKey(output),
  );

function apply({ rewrites, overlapping }: Rewrites, input: Grid): Grid {
  const result = { ...input, cells: input.cells.slice() };
  const seen = overlapping ? input : result;
  for (const { input: before, output: after } of rewrites.flatMap(poses)) {
    const marks = [...before.cells.keys()]
      .filter((i) => before.cells[i] !== ANY)
      .map((i) => ({ dy: Math.floor(i / before.width), dx: i % before.width, i }));
    for (let y = -1; y < input.height; y++) {
      for (let x = -1; x < input.width; x++) {
        if (!marks.every(({ dy, dx, i }) => cellAt(seen, y + dy, x + dx, ANY) === before.cells[i]))
          continue;
        for (const { dy, dx, i } of marks)
          if (after.cells[i] !== ANY)
            result.cells[(y + dy) * input.width + x + dx] = after.cells[i];
      }
    }
  }
  return result;
}

/** One rewrite for each patch of changed cells. With `context`, the filled cells around it count too. */
function rewritesIn({ input, output }: Pair, diagonal: boolean, context: boolean): Rewrite[] {
  const changes = makeGrid(input, (y, x) => +(cellAt(input, y, x) !== cellAt(output, y, x)));
  const margin = +context;
  return components(changes, { diagonal }).map(({ cells, box }) => {
    const own = new Set(cells);
    const cut = (color: (y: number, x: number, isChanged: boolean) => number) =>
      gridToRows(
        makeGrid({ height: box.height + 2 * margin, width: box.width + 2 * margin }, (dy, dx) => {
          const [y, x] = [box.top + dy - margin, box.left + dx - margin];
          return inside(input, y, x) ? color(y, x, own.has(y * input.width + x)) : ANY;
        }),
      );
    return {
      before: cut((y, x, isChanged) =>
        isChanged || (context && cellAt(input, y, x)) ? cellAt(input, y, x) : ANY,
      ),
      after: cut((y, x, isChanged) => (isChanged ? cellAt(output, y, x) : ANY)),
    };
  });
}

const sizeOf = ({ before }: Rewrite): number => sum(before.flat(), (color) => +(color !== ANY));

/** Patterns and their replacements. */
export const rewrites: Family<Rewrites> = {
  name: "rewrites",
  search(problem, budget) {
    if (!keepsSize(problem)) return [];
    const { demonstrations } = problem;
    const area = sum(demonstrations, ({ input }) => input.cells.length);
    const proposals: Proposal<Rewrites>[] = [];
    for (const [diagonal, context] of [
      [false, false],
      [true, false],
      [true, true],
    ]) {
      const found = demonstrations.flatMap((pair) => rewritesIn(pair, diagonal, context));
      budget.spend(100 * area + 2e4 * Math.min(found.length, 60));
      if (found.length > 60) continue;
      const kinds = [
        ...Map.groupBy(
          found,
          (each) =>
            poses(each)
              .map(({ input, output }) => gridKey(input) + gridKey(output))
              .sort()[0],
        ).values(),
      ];
      // A rewrite that occurs once would only memorise its example. Larger patterns go first.
      const repeated = kinds
        .filter(({ length }) => length > 1)
        .map(([first]) => first)
        .sort((a, b) => sizeOf(b) - sizeOf(a));
      if (repeated.length === 0 || repeated.length > MOST_REWRITES) continue;
      for (const overlapping of [false, true]) {
        const rule = { rewrites: repeated, overlapping };
        budget.spend(200 * area * repeated.length);
        if (!demonstrations.some(({ input, output }) => sameGrid(apply(rule, input), output)))
          continue;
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
