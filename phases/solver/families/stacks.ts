/**
 * Stacks: thousands of short chains, each allowed to explain part of the output. The idea is Johan
 * Wind's ("icecuber"). Here a layer may also carry tests, on features of cells or on other chains.
 */
import { type Grid, type Shape, sameShape } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import { type Family, keepsSize, type Problem, type Proposal } from "../family.ts";
import { LayerChoices } from "../layers/choices.ts";
import { describeLayer, groundOf, type Layer, paintedOver, painterOf } from "../layers/layer.ts";
import { bitsWhere, both } from "../lists/bits.ts";
import { growLists, joinCells, targetsOf } from "../lists/decision-list.ts";
import {
  type Chain,
  type Context,
  chainPicture,
  OPERATIONS,
  runChain,
} from "../pictures/operations.ts";
import { gridOf, type Picture } from "../pictures/picture.ts";
import { contextOf, type Piece, synonymsOf, visitPieces } from "../pictures/pieces.ts";
import {
  describeSize,
  predictSize,
  type SizeRule,
  SizeRules,
  sizeOfChain,
} from "../pictures/sizes.ts";
import { featureColumns } from "../scenes/columns.ts";
import { sum } from "../tools.ts";

interface Stack {
  readonly size: SizeRule;
  /** From the top down. */
  readonly layers: readonly Layer[];
  /** What shows where no layer paints: the input, or colour 0. */
  readonly overInput: boolean;
}

/** Last steps that are tried on every chain when the output's size is not the input's. */
const FINISHES = [
  ["move to the corner"],
  ["crop", "move to the corner"],
  ["crop", "stretch"],
  ["crop", "tile"],
];
/** More work than this on chains would take too much memory. */
const MOST_CHAIN_WORK = 8e9;

/** Offers each piece as a layer, and shows it to the size rules. */
function gather(problem: Problem, offered: LayerChoices, sizes: SizeRules, budget: Budget): void {
  const contexts = problem.demonstrations.map(({ input, output }) => contextOf(input, output));
  const isResized = !keepsSize(problem);
  const fitsAll = (pictures: readonly Shape[]) =>
    pictures.every((picture, i) => sameShape(picture, contexts[i].size));

  function finish(piece: Piece, pictures: readonly Picture[]): number {
    let best = 0;
    for (const steps of FINISHES) {
      if (steps.length > 1 && piece.bits > 15) break;
      const results: Picture[] = [];
      const isWhole = contexts.every((context, i) => {
        const result = runChain(steps, context, pictures[i]) as Picture | undefined;
        budget.spend(900 * steps.length);
        return result && results.push(result) && sameShape(result, context.size);
      });
      if (!isWhole) continue;
      const bits =
        piece.bits + sum(steps.slice(0, -1), (name) => OPERATIONS[name].bits) + steps.length;
      best = Math.max(
        best,
        offered.addPiece({ ...piece, chain: [...piece.chain, ...steps], bits }, results, budget),
      );
    }
    return best;
  }

  visitPieces(contexts, budget.left > 1e9 ? 4 : 3, budget, (piece, pictures) => {
    if (!isResized) return 12 * offered.addPiece(piece, pictures, budget);
    sizes.offer(piece, pictures);
    const fit = fitsAll(pictures);
    const likeness = fit || piece.bits <= 15 ? offered.addPiece(piece, pictures, budget) : 0;
    return (fit ? (piece.sized ? 2 : 6) : 0) + 8 * Math.max(likeness, finish(piece, pictures));
  });
}

const chainsOf = (layers: readonly Layer[]): Chain[] =>
  layers
    .flatMap(({ paint, where }) => [paint, ...where])
    .flatMap((part) => ("chain" in part ? [part.chain] : []));

/** If one of the layers' chains has the output's size, it serves as the size rule at no cost. */
function ownSize(layers: readonly Layer[], contexts: readonly Context[]): Proposal<SizeRule>[] {
  const found = chainsOf(layers).find(
    (chain) =>
      chain.every((name) => !OPERATIONS[name].sized) &&
      contexts.every((context) =>
        sameShape(chainPicture(chain, context) ?? { height: 0, width: 0 }, context.size),
      ),
  );
  return found ? [{ rule: sizeOfChain(found), bits: 0 }] : [];
}

/** The demonstrations often cannot tell two operations apart. These lists take the other one. */
function synonyms(
  { rule: layers, bits }: Proposal<Layer[]>,
  problem: Problem,
  budget: Budget,
): Proposal<Layer[]>[] {
  const contexts = problem.demonstrations.map(({ input, output }) => contextOf(input, output));
  const queries = problem.queries.map((query) => contextOf(query));
  return chainsOf(layers).flatMap((chain) =>
    synonymsOf(chain, contexts, queries, budget).map(({ rule: other, bits: extra }) => {
      const swap = <Part extends object>(part: Part): Part =>
        "chain" in part && part.chain === chain ? { ...part, chain: other } : part;
      return {
        rule: layers.map(({ paint, where }) => ({ paint: swap(paint), where: where.map(swap) })),
        bits: bits + extra,
      };
    }),
  );
}

function search(problem: Problem, budget: Budget): Proposal<Stack>[] {
  const { demonstrations, queries } = problem;
  const targets = targetsOf(demonstrations);
  const grounds = demonstrations.map(({ input, output }) => groundOf(input, output));
  const before = joinCells(grounds);
  const changed = bitsWhere(targets.size, (i) => targets.colors[i] !== before[i]);
  const filled = bitsWhere(targets.size, (i) => targets.colors[i]);
  const count = (test: (color: number, i: number) => unknown) => targets.colors.filter(test).length;
  // The input is the backdrop unless most of it goes.
  const overInput =
    keepsSize(problem) &&
    3 * count((color, i) => color && color === before[i]) >=
      count((color, i) => !color && before[i]);
  const wanted = overInput ? changed : filled;

  using offered = new LayerChoices(
    demonstrations,
    targets,
    wanted,
    Math.min(2e5, 4000 + Math.floor(budget.left / 2e4)),
  );
  const sizes = new SizeRules(demonstrations);
  offered.addFeatures(featureColumns(grounds, budget), budget);
  offered.addSharedPicture();
  gather(problem, offered, sizes, budget.part(Math.min(0.55, MOST_CHAIN_WORK / budget.left)));

  const grow = (cells: Int32Array, widths: number[], part: Budget) =>
    growLists<Layer>(
      { targets, cells, wanted, widths, choices: (position) => offered.choices(position, part) },
      part,
    );
  const whole = grow(targets.all, [1, 3, 9, 27], budget.part(0.65));
  const lists: Proposal<Layer[]>[] = [...whole];
  if (whole[0]?.isFinished) lists.push(...synonyms(whole[0], problem, budget.part(0.3)));
  if (demonstrations.length > 2) {
    targets.spans.forEach((span, i, { length }) => {
      lists.push(
        ...grow(both(targets.all, span, true), [1, 3], budget.part(1 / (length - i))).slice(0, 2),
      );
    });
  }

  const contexts = demonstrations.map(({ input, output }) => contextOf(input, output));
  const fitted = keepsSize(problem) ? undefined : sizes.best(queries);
  return lists.flatMap(({ rule: layers, bits }) =>
    (fitted ? [...ownSize(layers, contexts), ...fitted] : [{ rule: sizeOfChain([]), bits: 0 }]).map(
      (size) => ({
        rule: { size: size.rule, layers, overInput },
        bits: bits + size.bits / 2,
      }),
    ),
  );
}

/** The output as it is built up, from the backdrop to the top layer. */
function buildUp({ size: rule, layers, overInput }: Stack, input: Grid): Grid[] {
  const size = predictSize(rule, input);
  if (!size) return [];
  const paint = painterOf(input, size);
  const ground = groundOf(input, size);
  const stages = [overInput ? ground : { ...ground, cells: ground.cells.map(() => 0) }];
  for (const colors of layers.toReversed().map(paint))
    stages.push(paintedOver(stages[stages.length - 1], colors));
  return stages;
}

/** Layers of short chains, stacked. */
export const stacks: Family<Stack> = {
  name: "stacks",
  search,
  apply: (rule, input) => buildUp(rule, input).at(-1),
  describe: ({ size, layers, overInput }) => [
    overInput ? "start from the input" : `start from a blank grid with ${describeSize(size)}`,
    ...layers.toReversed().map(describeLayer),
  ],
  steps(rule, input) {
    const [backdrop, ...stages] = buildUp(rule, input);
    if (!backdrop) return [];
    const context = contextOf(input, backdrop);
    return rule.layers.toReversed().flatMap(({ paint, where }, i) => [
      ...[...where, paint].flatMap((part) =>
        ("chain" in part ? part.chain : []).flatMap((label, end, chain) => {
          const picture = chainPicture(chain.slice(0, end + 1), context);
          return picture ? [{ label, grid: gridOf(picture) }] : [];
        }),
      ),
      { label: `after layer ${i + 1}`, grid: stages[i] },
    ]);
  },
};
