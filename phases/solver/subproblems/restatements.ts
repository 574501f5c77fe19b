/** Chooses the simplified forms in which a problem is searched. */
import type { Grid, Pair } from "../../arc/mod.ts";
import {
  cellsWhere,
  colorCounts,
  commonestColor,
  crop,
  gridKey,
  palette,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import type { Pause, Prices, Problem } from "../family.ts";
import { areaOf, inputsOf, keepsSize, resume } from "../family.ts";
import { contextOf } from "../pictures/operations.ts";
import { gridOf } from "../pictures/picture.ts";
import { type Piece, visitPieces } from "../pictures/pieces.ts";
import { OUTSIDE, SIDES, stepFrom } from "../steps.ts";
import { COLORS, distinct, least, range, Shortlist, sum } from "../tools.ts";
import type { Simplification } from "./simplifications.ts";
import { FINISHES, ROLE_MEASURES, restate, scaled, UPRIGHT_MEASURES } from "./simplifications.ts";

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
  const upTo = <T>(items: readonly T[], most: number, cells: number, size: (item: T) => number) =>
    items.slice(0, most).filter((_, i) => sum(items.slice(0, i), size) < cells);
  const larger = ({ input, output }: Pair) => Math.max(input.cells.length, output.cells.length);
  return {
    demonstrations: upTo(demonstrations, MOST.demonstrations, MOST.cells, larger),
    queries: upTo(queries, MOST.queries, MOST.cells / 3, ({ cells }) => cells.length),
  };
}

/** A form after one more simplification, if that applies. `share` is its weight, beside that of `base`. */
function through(base: Restatement, how: Simplification, extraBits: number, share: number) {
  const problem = restate(base.problem, how);
  const simplifications = [...base.simplifications, how];
  const [bits, weight] = [base.bits + extraBits, share * base.weight];
  return problem ? [{ name: how.kind as string, problem, simplifications, bits, weight }] : [];
}

/** The problem with its background as 0 and as it is, the likelier first. */
function backgrounds(plain: Restatement): Restatement[] {
  const { problem, name, weight } = plain;
  const inputs = inputsOf(problem);
  const used = [...inputs, ...problem.demonstrations.map(({ output }) => output)].flatMap(palette);
  const spare = COLORS.findLast((color) => !used.includes(color)) || commonestColor(inputs[0]) || 9;
  const [cleared] = through(plain, { kind: "background", spare }, 1, 1);
  if (!cleared) return [plain];
  const share = (color: (grid: Grid) => number) =>
    sum(inputs, (grid) => colorCounts(grid)[color(grid)] / grid.cells.length) / inputs.length;
  const [black, commonest] = [share(() => 0), share(commonestColor)];
  // In a grid of many colours, the commonest may be no background at all.
  const isBackground = 3 * black < commonest && commonest > 0.4;
  const [likely, other] = isBackground ? [cleared, plain] : [plain, cleared];
  const doubt = commonest < 0.6 ? 0.3 : 0.12;
  return [
    { ...likely, name },
    { ...other, name: "other background", weight: doubt * weight },
  ];
}

type Figures = (pair: Pair) => number[];

/** How unlike each other the demonstrations are in a list of figures: 0 if all have the same. */
function disagreement({ demonstrations }: Problem, figures: Figures): number {
  const profiles = demonstrations.map(figures).map((counts) => {
    const total = sum(counts, (count) => count) || 1;
    return counts.map((count) => Math.sqrt(count / total));
  });
  return sum(profiles, (a) => sum(profiles, (b) => sum(a, (value, i) => Math.abs(value - b[i]))));
}

/** How often each colour becomes each other, or for a resized grid how often each is there. */
function colorChanges({ input, output }: Pair): number[] {
  const counts = new Array<number>(100).fill(0);
  const before = sameShape(input, output) ? input.cells : [];
  for (let i = 0; i < output.cells.length; i++) counts[10 * (before[i] ?? 0) + output.cells[i]]++;
  return counts.with(0, 0);
}

/** In which directions changed cells have changed neighbours, and see filled cells of the input. */
function changeDirections({ input, output }: Pair): number[] {
  if (!sameShape(input, output)) return [output.height / input.height, output.width / input.width];
  const changed = cellsWhere(output, (color, i) => color !== input.cells[i]);
  return SIDES.flatMap((step) => {
    const counts = [0, 0, 0];
    for (const cell of changed) {
      let at = stepFrom(input, cell, step);
      if (output.cells[at] === output.cells[cell]) counts[0]++;
      while (input.cells[at] === 0) at = stepFrom(input, at, step);
      if (at !== OUTSIDE) counts[output.cells[cell] ? 1 : 2]++;
    }
    return counts;
  });
}

/** The option under which some figures agree most, if their disagreement falls to a share of the base's. */
function mostAlike(base: Restatement, options: Restatement[], figures: Figures, share: number) {
  const best = least(options, ({ problem }) => disagreement(problem, figures));
  const bar = share * disagreement(base.problem, figures);
  return best && disagreement(best.problem, figures) < bar ? [best] : [];
}

/** The form turned upright, and with its colours renamed by their roles, where those help. */
function aligned(main: Restatement): Restatement[] {
  const turns = Object.keys(UPRIGHT_MEASURES).flatMap((by) =>
    through(main, { kind: "upright", by }, 5, 0.5),
  );
  const upright = mostAlike(main, turns, changeDirections, 0.7);
  const [base = main] = upright;
  const inputs = inputsOf(base.problem).map(palette);
  const added = base.problem.demonstrations.flatMap(({ output }, i) =>
    palette(output).filter((color) => !inputs[i].includes(color)),
  );
  const everywhere = COLORS.filter((color) => inputs.every((colors) => colors.includes(color)));
  // Colours that every input has may still change parts from one grid to the next.
  const renamings = [everywhere, []].flatMap((kept) => {
    const fixed = COLORS.filter((color) => [0, ...added, ...kept].includes(color));
    return Object.keys(ROLE_MEASURES).flatMap((by) =>
      through(base, { kind: "roles", fixed, by }, 4, 0.2),
    );
  });
  return [...upright, ...mostAlike(base, renamings, colorChanges, 1.001)];
}

/** A sub-problem is treated as a task is: its background is found, and it is turned and recoloured. */
function formsOf(sub: Restatement): Restatement[] {
  const [main] = backgrounds(sub);
  return [main, ...aligned(main).map((it) => ({ ...it, name: `${it.name}, in a sub-problem` }))];
}

/** How many of an output's cells have the commonest target of their colour in the input. */
function explainedCells(pair: Pair): number {
  const counts = colorChanges(pair);
  const best = sum(COLORS, (color) => Math.max(...counts.slice(10 * color, 10 * color + 10)));
  return pair.output.cells.length - sum(counts, (each) => each) + best;
}

/** Starts from the chains whose pictures have the output's size and say most about it. */
function* starts(
  base: Restatement,
  budget: Budget,
  prices: Prices,
): Generator<Restatement | Pause> {
  const { demonstrations: pairs } = base.problem;
  const best = new Shortlist<Piece & { isWindow: boolean }>(2);
  const area = sum(pairs, ({ output }) => output.cells.length);
  const [height, width] = (["height", "width"] as const).map((axis) =>
    Math.ceil(pairs[0].output[axis] / pairs[0].input[axis]),
  );
  const isScaled = pairs.every(({ input, output }) =>
    sameShape(scaled(input, { height, width }), output),
  );
  const scale = isScaled ? { height, width } : { height: 1, width: 1 };
  const contexts = pairs.map(({ input }) => contextOf(input, scaled(input, scale)));
  const chains = visitPieces(contexts, budget, prices, (piece, pictures) => {
    if (piece.bits - 30 >= best.bar || !pictures.every((it, i) => sameShape(it, pairs[i].output)))
      return 0;
    budget.spend(60 * area);
    const grids = pictures.map(gridOf);
    const explained = sum(pairs, ({ output }, i) => explainedCells({ input: grids[i], output }));
    const isCut = pairs.every(({ input }, i) => sameGrid(grids[i], crop(input, pictures[i], 10)));
    best.offer({ ...piece, isWindow: isCut && !piece.sized }, piece.bits - (30 * explained) / area);
    return 0;
  });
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

/** The kinds of object by which a pair is cut, and the share of the work for each. */
const CUTS = {
  panel: 0.15,
  "square piece": 0.15,
  clump: 0.1,
  "whole row": 0.03,
  "whole column": 0.03,
};

/** The pairs in parts, if equal parts of the inputs become equal parts of the outputs. */
function inParts(base: Restatement, segmentation: string, margin: number, share: number) {
  return through(base, { kind: "parts", segmentation, margin }, 5, share).flatMap((parts) => {
    const { demonstrations, queries } = parts.problem;
    const pairs = distinct(demonstrations, ({ input, output }) => gridKey(input) + gridKey(output));
    const isConsistent = distinct(pairs, ({ input }) => gridKey(input)).length === pairs.length;
    if (!isConsistent || demonstrations.length <= base.problem.demonstrations.length) return [];
    // If only some parts can be searched, they should come from all the demonstrations.
    const mixed = range(pairs.length).sort((a, b) => ((a * 0.618) % 1) - ((b * 0.618) % 1));
    const problem = {
      demonstrations: mixed.map((i) => pairs[i]),
      queries: distinct(queries, gridKey),
    };
    return [{ ...parts, problem: sampleOf(problem), name: `parts by ${segmentation}` }];
  });
}

/** With a transposed copy of each demonstration, only rules that ignore direction fit. */
function withTransposed(base: Restatement): Restatement {
  const demonstrations = base.problem.demonstrations.flatMap(({ input, output }) => [
    { input, output },
    { input: transform(input, "transpose"), output: transform(output, "transpose") },
  ]);
  const [name, problem] = ["with transposed copies", sampleOf({ ...base.problem, demonstrations })];
  return { ...base, name, problem, bits: base.bits - 2, weight: 0.05 * base.weight };
}

/** A problem's likeliest form, and then its others, as the work allows. */
export function* restatementsOf(problem: Problem, budget: Budget, prices: Prices) {
  const plain = { name: "plain", problem, simplifications: [], bits: 0, weight: 1 };
  const [main, ...others] = backgrounds(plain);
  yield main;
  const work = 2e5 + 1500 * sum(inputsOf(problem), ({ cells }) => cells.length);
  yield 2 * work;
  budget.spend(2 * work);
  yield* [...others, ...aligned(main), withTransposed(main)];
  if (!keepsSize(problem)) {
    const cores = Object.keys(FINISHES).flatMap((by) =>
      through(main, { kind: "finish", by }, 5, 0.25),
    );
    yield* cores.sort((a, b) => +keepsSize(b.problem) - +keepsSize(a.problem)).slice(0, 2);
    return yield* starts(main, budget, prices);
  }
  const [lattice] = [main, ...others].flatMap((base) =>
    through({ ...base, weight: 1 }, { kind: "coarse", lines: true }, 4, 0.35),
  );
  const merged = through(main, { kind: "coarse", lines: false }, 4, 0.12);
  const smaller = [lattice, ...merged, ...through(main, { kind: "content" }, 4, 0.07)];
  yield* smaller.filter((each) => each && 1.5 * areaOf(each.problem) < areaOf(problem));
  yield* through(main, { kind: "aside", chain: ["keep only plain lines"] }, 4, 0.2);
  yield 5 * work;
  for (const [segmentation, share] of Object.entries(CUTS)) {
    const margins = segmentation === "clump" ? [0, 1, 2, 4] : [0];
    const cuts = margins.values().flatMap((margin) => inParts(main, segmentation, margin, share));
    for (const parts of cuts.take(1)) {
      budget.spend(3000 * areaOf(parts.problem));
      yield* formsOf(parts);
    }
  }
  budget.spend(work);
}
