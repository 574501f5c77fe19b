/** Chooses the simplified forms in which a problem is searched. */
import { cellsWhere, type Grid, type Pair, palette, sameShape, transform } from "../arc/mod.ts";
import type { Budget } from "./budget.ts";
import { inputsOf, keepsSize, type Problem } from "./family.ts";
import { gridOf } from "./pictures/picture.ts";
import { contextOf, visitPieces } from "./pictures/pieces.ts";
import {
  ROLE_MEASURES,
  restate,
  type Simplification,
  scaled,
  UPRIGHT_MEASURES,
} from "./simplifications.ts";
import { BUNDLES, backgroundOf, COLORS, inside, least, Shortlist, sum } from "./tools.ts";

/** A problem after some simplifications. */
export interface Restatement {
  readonly problem: Problem;
  readonly simplifications: readonly Simplification[];
  /** What naming the simplifications costs. */
  readonly bits: number;
  /** How much of the budget it deserves, beside the others. */
  readonly weight: number;
}

function through(
  base: Restatement,
  simplification: Simplification,
  bits: number,
  weight: number,
): Restatement[] {
  const problem = restate(base.problem, simplification);
  return problem
    ? [
        {
          problem,
          simplifications: [...base.simplifications, simplification],
          bits: base.bits + bits,
          weight,
        },
      ]
    : [];
}

/** The problem with its background as 0 and as it is, the likelier first. */
function backgrounds(problem: Problem): Restatement[] {
  const plain = { problem, simplifications: [], bits: 0, weight: 1 };
  const inputs = inputsOf(problem);
  const used = new Set(
    [...inputs, ...problem.demonstrations.map(({ output }) => output)].flatMap(palette),
  );
  const spare = COLORS.findLast((color) => !used.has(color)) || backgroundOf(inputs[0]) || 9;
  const [cleared] = through(plain, { kind: "background", spare }, 1, 1);
  if (!cleared) return [plain];
  const share = (color: (grid: Grid) => number) =>
    sum(inputs, (grid) => {
      const chosen = color(grid);
      return cellsWhere(grid, (own) => own === chosen).length / grid.cells.length;
    });
  return 3 * share(() => 0) < share(backgroundOf)
    ? [cleared, { ...plain, weight: 0.3 }]
    : [plain, { ...cleared, weight: 0.3 }];
}

/** How unlike each other the demonstrations are in a list of figures: 0 if all have the same. */
function disagreement({ demonstrations }: Problem, figures: (pair: Pair) => number[]): number {
  const profiles = demonstrations.map(figures).map((counts) => {
    const total = sum(counts, (count) => count) || 1;
    return counts.map((count) => Math.sqrt(count / total));
  });
  return sum(profiles, (a) => sum(profiles, (b) => sum(a, (value, i) => Math.abs(value - b[i]))));
}

/** How often each colour becomes each other, or for a resized grid how often each is there. */
function colorChanges({ input, output }: Pair): number[] {
  const counts = new Array<number>(100).fill(0);
  output.cells.forEach((color, i) => {
    counts[10 * (sameShape(input, output) ? input.cells[i] : 0) + color]++;
  });
  return counts.with(0, 0);
}

/** In which directions changed cells have changed neighbours, and see filled cells of the input. */
function changeDirections({ input, output }: Pair): number[] {
  if (!sameShape(input, output)) return [output.height / input.height, output.width / input.width];
  const changed = cellsWhere(output, (color, i) => color !== input.cells[i]);
  return BUNDLES.straight.flatMap(([dy, dx]) => {
    const counts = [0, 0, 0];
    for (const cell of changed) {
      let [y, x] = [Math.floor(cell / input.width) + dy, (cell % input.width) + dx];
      if (inside(input, y, x) && output.cells[y * input.width + x] === output.cells[cell])
        counts[0]++;
      while (inside(input, y, x) && !input.cells[y * input.width + x]) [y, x] = [y + dy, x + dx];
      if (inside(input, y, x)) counts[output.cells[cell] ? 1 : 2]++;
    }
    return counts;
  });
}

function byRoles(base: Restatement): Restatement[] {
  const { demonstrations } = base.problem;
  const inputs = inputsOf(base.problem).map(palette);
  const isAdded = (color: number) =>
    demonstrations.some(
      ({ output }, i) => !inputs[i].includes(color) && output.cells.includes(color),
    );
  const fixed = COLORS.filter(
    (color) => color === 0 || isAdded(color) || inputs.every((colors) => colors.includes(color)),
  );
  // Colours that every input has may still change parts from one grid to the next.
  const options = [fixed, COLORS.filter((color) => color === 0 || isAdded(color))].flatMap(
    (fixed) =>
      Object.keys(ROLE_MEASURES).flatMap((by) =>
        through(base, { kind: "roles", fixed, by }, 4, 0.6),
      ),
  );
  const best = least(options, ({ problem }) => disagreement(problem, colorChanges));
  return best &&
    disagreement(best.problem, colorChanges) <= disagreement(base.problem, colorChanges)
    ? [best]
    : [];
}

function turnedUpright(base: Restatement): Restatement[] {
  const options = Object.keys(UPRIGHT_MEASURES).flatMap((by) =>
    through(base, { kind: "upright", by }, 5, 0.7),
  );
  const best = least(options, ({ problem }) => disagreement(problem, changeDirections));
  return best &&
    disagreement(best.problem, changeDirections) <
      0.7 * disagreement(base.problem, changeDirections)
    ? [best]
    : [];
}

/** The chains whose pictures have the output's size and say most about it. */
function starts(base: Restatement, budget: Budget): Restatement[] {
  const { demonstrations } = base.problem;
  const best = new Shortlist<{ chain: readonly string[]; bits: number }>(2);
  const area = sum(demonstrations, ({ output }) => output.cells.length);
  const [{ input, output }] = demonstrations;
  const ratio = {
    height: Math.ceil(output.height / input.height),
    width: Math.ceil(output.width / input.width),
  };
  const scale = demonstrations.every((pair) => sameShape(scaled(pair.input, ratio), pair.output))
    ? ratio
    : { height: 1, width: 1 };
  visitPieces(
    demonstrations.map((pair) => contextOf(pair.input, scaled(pair.input, scale))),
    3,
    budget,
    (piece, pictures) => {
      if (
        piece.bits - 30 >= best.bar ||
        !pictures.every((picture, i) => sameShape(picture, demonstrations[i].output))
      )
        return 0;
      budget.spend(60 * area);
      // Cells are explained if they have the commonest target of their colour.
      const explained = sum(demonstrations, ({ output }, i) => {
        const counts = colorChanges({ input: gridOf(pictures[i]), output });
        return (
          output.cells.length -
          sum(counts, (count) => count) +
          sum(COLORS, (color) => Math.max(...counts.slice(10 * color, 10 * color + 10)))
        );
      });
      best.offer(piece, piece.bits - (30 * explained) / area);
      return 0;
    },
  );
  return best.items.flatMap(({ chain, bits }) =>
    through(base, { kind: "start", chain, scale }, bits, 0.4),
  );
}

/** With a transposed copy of each demonstration, only rules that ignore direction fit. */
function withTransposed(base: Restatement): Restatement {
  const { demonstrations, queries } = base.problem;
  const copies = demonstrations.map(({ input, output }) => ({
    input: transform(input, "transpose"),
    output: transform(output, "transpose"),
  }));
  return {
    ...base,
    problem: { demonstrations: [...demonstrations, ...copies], queries },
    bits: base.bits - 2,
    weight: 0.15,
  };
}

/** The restatements worth searching, the likeliest first. */
export function restatementsOf(problem: Problem, budget: Budget): Restatement[] {
  budget.spend(1e6 + 4000 * sum(inputsOf(problem), ({ cells }) => cells.length));
  const [main, ...others] = backgrounds(problem);
  const area = (each: Restatement) =>
    sum(each.problem.demonstrations, ({ input }) => input.cells.length);
  const smaller = keepsSize(problem)
    ? [
        ...[main, ...others]
          .flatMap((base) => through(base, { kind: "coarse", lines: true }, 4, 0.5))
          .slice(0, 1),
        ...through(main, { kind: "coarse", lines: false }, 4, 0.3),
        ...through(main, { kind: "content" }, 4, 0.2),
      ].filter((each) => 1.5 * area(each) < area(main))
    : starts(main, budget.part(0.06));
  const upright = turnedUpright(main);
  const rest = [
    ...others,
    ...byRoles(upright[0] ?? main),
    ...upright,
    ...smaller,
    withTransposed(main),
  ];
  return [main, ...rest.sort((a, b) => b.weight - a.weight)];
}
