/** Chooses the simplified forms in which a problem is searched. */
import {
  cellsWhere,
  commonestColor,
  crop,
  type Grid,
  gridKey,
  type Pair,
  palette,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import {
  areaOf,
  inputsOf,
  keepsSize,
  type Pause,
  type Prices,
  type Problem,
  resume,
} from "../family.ts";
import { gridOf } from "../pictures/picture.ts";
import { contextOf, type Piece, visitPieces } from "../pictures/pieces.ts";
import { BUNDLES, COLORS, distinct, inside, least, Shortlist, sum } from "../tools.ts";
import type { Cut } from "./parts.ts";
import {
  FINISHES,
  ROLE_MEASURES,
  restate,
  type Simplification,
  scaled,
  UPRIGHT_MEASURES,
} from "./simplifications.ts";

/** A problem after some simplifications. */
export interface Restatement {
  /** The kind of the last change, by which the guide knows it. */
  readonly name: string;
  readonly problem: Problem;
  readonly simplifications: readonly Simplification[];
  /** What naming the simplifications costs. */
  readonly bits: number;
  /** A guess at how much work it deserves, where the problem's likeliest form has 1. */
  readonly weight: number;
}

/** A search sees no more demonstrations and queries than this, nor many more cells of either. */
const MOST = { demonstrations: 24, queries: 8, cells: 5000 };

/** As much of a problem as a search can hold. Candidates are still checked on all of it. */
export function sampleOf({ demonstrations, queries }: Problem): Problem {
  const upTo = <T>(items: readonly T[], count: number, cells: number, size: (item: T) => number) =>
    items.slice(0, count).filter((_, i) => sum(items.slice(0, i), size) < cells);
  return {
    demonstrations: upTo(demonstrations, MOST.demonstrations, MOST.cells, ({ input, output }) =>
      Math.max(input.cells.length, output.cells.length),
    ),
    queries: upTo(queries, MOST.queries, MOST.cells / 3, ({ cells }) => cells.length),
  };
}

/** `share` is the new form's weight, beside that of `base`. */
function through(
  base: Restatement,
  how: Simplification,
  bits: number,
  share: number,
): Restatement[] {
  const problem = restate(base.problem, how);
  const simplifications = [...base.simplifications, how];
  return problem
    ? [
        {
          name: how.kind,
          problem,
          simplifications,
          bits: base.bits + bits,
          weight: share * base.weight,
        },
      ]
    : [];
}

/** The problem with its background as 0 and as it is, the likelier first. */
function backgrounds(plain: Restatement): Restatement[] {
  const { problem, name, weight } = plain;
  const inputs = inputsOf(problem);
  const used = new Set(
    [...inputs, ...problem.demonstrations.map(({ output }) => output)].flatMap(palette),
  );
  const spare = COLORS.findLast((color) => !used.has(color)) || commonestColor(inputs[0]) || 9;
  const [cleared] = through(plain, { kind: "background", spare }, 1, 1);
  if (!cleared) return [plain];
  const share = (color: (grid: Grid) => number) =>
    sum(inputs, (grid) => {
      const chosen = color(grid);
      return cellsWhere(grid, (own) => own === chosen).length / grid.cells.length;
    });
  const [black, commonest] = [
    share(() => 0) / inputs.length,
    share(commonestColor) / inputs.length,
  ];
  // In a grid of many colours, the commonest may be no background at all.
  const [likely, other] =
    3 * black < commonest && commonest > 0.4 ? [cleared, plain] : [plain, cleared];
  const doubt = commonest < 0.6 ? 0.3 : 0.12;
  return [
    { ...likely, name },
    { ...other, name: "other background", weight: doubt * weight },
  ];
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
        through(base, { kind: "roles", fixed, by }, 4, 0.2),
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
    through(base, { kind: "upright", by }, 5, 0.5),
  );
  const best = least(options, ({ problem }) => disagreement(problem, changeDirections));
  return best &&
    disagreement(best.problem, changeDirections) <
      0.7 * disagreement(base.problem, changeDirections)
    ? [best]
    : [];
}

/** Starts from the chains whose pictures have the output's size and say most about it. */
function* starts(
  base: Restatement,
  budget: Budget,
  prices: Prices,
): Generator<Restatement | Pause> {
  const { demonstrations } = base.problem;
  const best = new Shortlist<Piece & { isWindow: boolean }>(2);
  const area = sum(demonstrations, ({ output }) => output.cells.length);
  const [{ input, output }] = demonstrations;
  const ratio = {
    height: Math.ceil(output.height / input.height),
    width: Math.ceil(output.width / input.width),
  };
  const scale = demonstrations.every((pair) => sameShape(scaled(pair.input, ratio), pair.output))
    ? ratio
    : { height: 1, width: 1 };
  const chains = visitPieces(
    demonstrations.map((pair) => contextOf(pair.input, scaled(pair.input, scale))),
    budget,
    prices,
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
      const isWindow =
        !piece.sized &&
        pictures.every((picture, i) =>
          sameGrid(gridOf(picture), crop(demonstrations[i].input, picture, 10)),
        );
      best.offer({ ...piece, isWindow }, piece.bits - (30 * explained) / area);
      return 0;
    },
  );
  const used = new Set<Piece>();
  for (const [i, work] of [1.5e7, 1.5e8].entries()) {
    yield* resume(chains, work, budget);
    for (const piece of best.items.filter((each) => !used.has(each))) {
      const { chain, bits, isWindow } = piece;
      const share = (piece === best.items[0] ? 0.45 : 0.15) / (1 + i);
      used.add(piece);
      for (const start of through(base, { kind: "start", chain, scale }, bits, share))
        yield* formsOf(start);
      if (isWindow) yield* through(base, { kind: "window", chain }, bits + 2, share / 2);
    }
    yield 5 * work;
  }
}

const CUTS: [Cut, share: number][] = [
  [{ segmentation: "panel", margin: 0 }, 0.15],
  [{ segmentation: "square piece", margin: 0 }, 0.15],
  [{ segmentation: "clump", margin: 0 }, 0.12],
  [{ segmentation: "side-joined patch", margin: 0 }, 0.05],
  [{ segmentation: "whole row", margin: 0 }, 0.04],
  [{ segmentation: "whole column", margin: 0 }, 0.04],
];

/** The cuts under which equal parts of the inputs become equal parts of the outputs. */
function inParts(base: Restatement): Restatement[] {
  function cutBy(cut: Cut, share: number): Restatement[] {
    return through(base, { kind: "parts", ...cut }, 5, share).flatMap((parts) => {
      const { demonstrations, queries } = parts.problem;
      const pairs = distinct(
        demonstrations,
        ({ input, output }) => gridKey(input) + gridKey(output),
      );
      const isConsistent = distinct(pairs, ({ input }) => gridKey(input)).length === pairs.length;
      if (!isConsistent || demonstrations.length <= base.problem.demonstrations.length) return [];
      // If only some parts can be searched, they should come from all the demonstrations.
      const mixed = pairs
        .map((pair, i) => ({ pair, key: (i * 0.618) % 1 }))
        .sort((a, b) => a.key - b.key);
      const problem = sampleOf({
        demonstrations: mixed.map(({ pair }) => pair),
        queries: distinct(queries, gridKey),
      });
      return [
        { ...parts, problem, name: `parts by ${cut.segmentation}${cut.margin ? ", alone" : ""}` },
      ];
    });
  }
  const alone = (segmentation: string, margins: number[]) =>
    margins
      .values()
      .flatMap((margin) => cutBy({ segmentation, margin }, margin < 30 ? 0.1 : 0.04))
      .take(1)
      .toArray();
  const found = [
    ...CUTS.flatMap(([cut, share]) => cutBy(cut, share)),
    ...alone("clump", [1, 2, 4, 30]),
    ...alone("colour", [30]),
  ];
  return distinct(found, ({ problem }) =>
    problem.demonstrations.map(({ input }) => gridKey(input)).join(),
  );
}

/** A sub-problem is treated as a task is: its background is found, and it is turned and recoloured. */
function formsOf(sub: Restatement): Restatement[] {
  const [main] = backgrounds(sub);
  const upright = turnedUpright(main);
  const others = [...upright, ...byRoles(upright[0] ?? main)];
  return [main, ...others.map((form) => ({ ...form, name: `${form.name}, in a sub-problem` }))];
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
    name: "with transposed copies",
    problem: sampleOf({
      demonstrations: demonstrations.flatMap((pair, i) => [pair, copies[i]]),
      queries,
    }),
    bits: base.bits - 2,
    weight: 0.05 * base.weight,
  };
}

/** A problem's likeliest form, and then its others, as the work allows. */
export function* restatementsOf(
  problem: Problem,
  budget: Budget,
  prices: Prices,
): Generator<Restatement | Pause> {
  const [main, ...others] = backgrounds({
    name: "plain",
    problem,
    simplifications: [],
    bits: 0,
    weight: 1,
  });
  yield main;
  const work = 2e5 + 1500 * sum(inputsOf(problem), ({ cells }) => cells.length);
  yield 2 * work;
  budget.spend(2 * work);
  const upright = turnedUpright(main);
  yield* [...others, ...byRoles(upright[0] ?? main), ...upright, withTransposed(main)];
  if (!keepsSize(problem)) {
    const finishes = Object.keys(FINISHES).flatMap((by) =>
      through(main, { kind: "finish", by }, 5, 0.25),
    );
    yield* finishes.sort((a, b) => +keepsSize(b.problem) - +keepsSize(a.problem)).slice(0, 2);
    return yield* starts(main, budget, prices);
  }
  const smaller = [
    ...[main, ...others]
      .flatMap((base) => through({ ...base, weight: 1 }, { kind: "coarse", lines: true }, 4, 0.35))
      .slice(0, 1),
    ...through(main, { kind: "coarse", lines: false }, 4, 0.12),
    ...through(main, { kind: "content" }, 4, 0.07),
  ];
  yield* smaller.filter((each) => 1.5 * areaOf(each.problem) < areaOf(problem));
  yield 5 * work;
  for (const parts of inParts(main)) {
    budget.spend(3000 * areaOf(parts.problem));
    yield* formsOf(parts);
  }
  budget.spend(work);
}

/**
 * Grids on the way from the inputs to the outputs, which may be easier to reach: the changed cells in
 * one colour, or the changes to one colour only. Each list has a grid for each demonstration.
 */
export function waypointsOf(problem: Problem): Grid[][] {
  const { demonstrations } = problem;
  if (!keepsSize(problem)) return [];
  const added = demonstrations.map(
    ({ input, output }) => new Set(output.cells.filter((color, i) => color !== input.cells[i])),
  );
  if (new Set(added.flatMap((colors) => [...colors])).size < 2) return [];
  const changing = (change: (before: number, after: number) => number) =>
    demonstrations.map(({ input, output }) => ({
      ...input,
      cells: input.cells.map((color, i) =>
        color === output.cells[i] ? color : change(color, output.cells[i]),
      ),
    }));
  const spare = COLORS.findLast((color) =>
    inputsOf(problem).every(({ cells }) => !cells.includes(color)),
  );
  const always = COLORS.filter((color) => added.every((colors) => colors.has(color))).slice(0, 3);
  return [
    ...(spare ? [changing(() => spare)] : []),
    ...always.map((color) => changing((before, after) => (after === color ? after : before))),
  ];
}
