/**
 * Stacks: thousands of short chains, each allowed to explain part of the output. The idea is Johan
 * Wind's ("icecuber"). Here a layer may also carry tests, on terms about cells or on other chains.
 */
import { type Shape, sameShape } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import {
  type Family,
  keepsSize,
  type Pause,
  type Prices,
  type Problem,
  type Proposal,
  resume,
} from "../family.ts";
import { Enumerator } from "../language/enumerator.ts";
import { CellChoices } from "../layers/cell-choices.ts";
import { CELLS, DEAREST_ARGUMENT } from "../layers/features.ts";
import { groundOf, type Layer } from "../layers/layer.ts";
import { INPUT_SIZE, STACK, type Stack } from "../layers/stack.ts";
import { bitsWhere, both } from "../lists/bits.ts";
import { growLists, joinCells, targetsOf } from "../lists/decision-list.ts";
import {
  type Chain,
  type Context,
  chainPicture,
  OPERATIONS,
  runChain,
} from "../pictures/operations.ts";
import type { Picture } from "../pictures/picture.ts";
import { contextOf, type Piece, synonymsOf, visitPieces } from "../pictures/pieces.ts";
import { type SizeRule, SizeRules, sizeOfChain } from "../pictures/sizes.ts";
import { sum } from "../tools.ts";

/** Last steps that are tried on every chain when the output's size is not the input's. */
const FINISHES = [
  ["move to the corner"],
  ["crop", "move to the corner"],
  ["crop", "stretch"],
  ["crop", "tile"],
];
/** In each round: the dearest term about cells, the work on further chains, and the beam's widths. */
const ROUNDS = [
  { terms: 7, chains: 1.2e7, widths: [1] },
  { terms: 9, chains: 4e7, widths: [1, 3] },
  { terms: 10, chains: 1.5e8, widths: [1, 3, 9] },
  { terms: 11, chains: 6e8, widths: [1, 3, 9, 27] },
  { terms: 12, chains: 2.4e9, widths: [1, 3, 9, 27, 81] },
];

/** Offers each piece as a layer, and shows it to the size rules. */
function gather(
  problem: Problem,
  offered: CellChoices,
  sizes: SizeRules,
  budget: Budget,
  prices: Prices,
): Generator<Pause> {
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

  return visitPieces(contexts, budget, prices, (piece, pictures) => {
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

function* search(
  problem: Problem,
  budget: Budget,
  prices: Prices,
): Generator<Proposal<Stack> | Pause> {
  yield 1e7;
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

  using offered = new CellChoices(demonstrations, targets, wanted);
  offered.addSharedPicture();
  const sizes = new SizeRules(demonstrations);
  const terms = new Enumerator(CELLS, grounds, budget, prices, DEAREST_ARGUMENT);
  const chains = gather(problem, offered, sizes, budget, prices);
  const contexts = demonstrations.map(({ input, output }) => contextOf(input, output));

  for (const [i, round] of ROUNDS.entries()) {
    // Where the size changes, the features of the input's cells say less about the output's.
    for (const column of terms.grow(round.terms - (keepsSize(problem) ? 0 : 1))) {
      offered.addTerm(column, budget);
      yield 0;
    }
    yield* resume(chains, round.chains, budget);
    const grow = (cells: Int32Array, widths: number[], share: number) => {
      const part = budget.grant(share * (2e7 + round.chains));
      return growLists<Layer>(
        { targets, cells, wanted, widths, choices: (position) => offered.choices(position, part) },
        part,
      );
    };
    const whole = yield* grow(targets.all, round.widths, 0.6);
    const lists: Proposal<Layer[]>[] = [...whole];
    const cheapest = whole[0]?.isFinished ? whole[0].bits : Infinity;
    if (cheapest < 60) lists.push(...synonyms(whole[0], problem, budget));
    if (cheapest > 45 && i > 0 && demonstrations.length > 2 && demonstrations.length < 7) {
      // One demonstration may hold a mistake.
      for (const span of targets.spans)
        lists.push(
          ...(yield* grow(both(targets.all, span, true), [1], 0.2 / demonstrations.length)).slice(
            0,
            1,
          ),
        );
    }

    const fitted = keepsSize(problem) ? undefined : sizes.best(queries);
    for (const { rule: layers, bits } of lists) {
      for (const size of fitted
        ? [...ownSize(layers, contexts), ...fitted]
        : [{ rule: INPUT_SIZE, bits: 0 }])
        yield { rule: { size: size.rule, layers, overInput }, bits: bits + size.bits / 2 };
    }
  }
}

/** Layers of short chains, stacked. */
export const stacks: Family<Stack> = { name: "stacks", search, ...STACK };
