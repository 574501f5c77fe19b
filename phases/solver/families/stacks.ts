/**
 * Stacks: thousands of short chains, each allowed to explain part of the output. The idea is Johan
 * Wind's ("icecuber"). Here a layer may also carry tests, on terms about cells or on other chains.
 */
import { sameShape } from "../../arc/mod.ts";
import { type Family, keepsSize, type Proposal, resume } from "../family.ts";
import { CellChoices } from "../layers/cell-choices.ts";
import { CELLS } from "../layers/features.ts";
import type { Layer } from "../layers/layer.ts";
import { INPUT_SIZE, STACK, type Stack } from "../layers/stack.ts";
import { growLists } from "../lists/decision-list.ts";
import { Targets } from "../lists/targets.ts";
import type { Chain, Context } from "../pictures/operations.ts";
import { chainPicture, contextOf, OPERATIONS, runChain } from "../pictures/operations.ts";
import type { Picture } from "../pictures/picture.ts";
import { synonymsOf, type Visitor, visitPieces } from "../pictures/pieces.ts";
import { type SizeRule, SizeRules, sizeOfChain } from "../pictures/sizes.ts";

/** Last steps that are tried on chains when the output's size is not the input's. */
const FINISHES = ["move to the corner", "stretch", "tile"].map((last) => ["crop", last]);

/** Gives a visitor for a task that resizes. It shows a piece to the size rules, and offers it finished. */
function finisher(contexts: Context[], offered: CellChoices, sizes: SizeRules): Visitor {
  return (piece, pictures) => {
    sizes.offer(piece, pictures);
    const fit = pictures.every((picture, i) => sameShape(picture, contexts[i].size));
    const isCheap = piece.bits <= 15;
    let likeness = fit || isCheap ? offered.addPiece(piece, pictures) : 0;
    for (const steps of [["move to the corner"], ...(isCheap ? FINISHES : [])]) {
      const results: Picture[] = [];
      const isWhole = contexts.every((context, i) => {
        const result = runChain(steps, context, pictures[i]) as Picture | undefined;
        offered.budget.spend(900 * steps.length);
        return result && results.push(result) && sameShape(result, context.size);
      });
      const bits = piece.bits + (steps.length > 1 ? OPERATIONS.crop.bits + 2 : 1);
      const chain = [...piece.chain, ...steps];
      if (isWhole) likeness = Math.max(likeness, offered.addPiece({ chain, bits }, results));
    }
    return (fit ? (piece.sized ? 2 : 6) : 0) + 8 * likeness;
  };
}

const chainsOf = (layers: readonly Layer[]): Chain[] =>
  layers
    .flatMap(({ paint, where }) => [paint, ...where])
    .flatMap((part) => ("chain" in part ? [part.chain] : []));

/** If one of the layers' chains has the output's size, it serves as the size rule at no cost. */
function ownSize(layers: readonly Layer[], contexts: readonly Context[]): Proposal<SizeRule>[] {
  const fits = (chain: Chain) =>
    contexts.every((on) => sameShape(chainPicture(chain, on) ?? on.input, on.size));
  const unsized = chainsOf(layers).filter((chain) =>
    chain.every((name) => !OPERATIONS[name].sized),
  );
  const found = unsized.find(fits);
  return found ? [{ rule: sizeOfChain(found), bits: 0 }] : [];
}

/** A list, with another chain in the place of one. */
function replaced(
  list: Proposal<Layer[]>,
  chain: Chain,
  other: Proposal<Chain>,
): Proposal<Layer[]> {
  const swap = <Part extends object>(part: Part): Part =>
    "chain" in part && part.chain === chain ? { ...part, chain: other.rule } : part;
  const rule = list.rule.map(({ paint, where }) => ({
    paint: swap(paint),
    where: where.map(swap),
  }));
  return { rule, bits: list.bits + other.bits };
}

/** Layers of short chains, stacked. */
export const stacks: Family<Stack> = {
  name: "stacks",
  *search(problem, budget, prices) {
    yield 1e7;
    const { demonstrations, queries } = problem;
    const [targets, isResized] = [new Targets(demonstrations), !keepsSize(problem)];
    const kept = targets.colors.filter((color, i) => color && color === targets.before[i]);
    const erased = targets.colors.filter((color, i) => !color && targets.before[i]);
    // The input is the backdrop unless most of it goes.
    const overInput = !isResized && 3 * kept.length >= erased.length;
    const wanted = overInput ? targets.changed : targets.filled;

    using offered = new CellChoices(targets, wanted, budget);
    offered.addSharedPicture();
    const sizes = new SizeRules(demonstrations);
    const contexts = demonstrations.map(({ input, output }) => contextOf(input, output));
    const asked = queries.map((query) => contextOf(query));
    const inPlace: Visitor = (piece, pictures) => 12 * offered.addPiece(piece, pictures);
    const visitor = isResized ? finisher(contexts, offered, sizes) : inPlace;
    const chains = visitPieces(contexts, budget, prices, visitor);
    const [terms, choices] = [offered.addTerms(CELLS, prices), offered.choices.bind(offered)];

    for (let work = 1.2e7, width = 1; work < 4e9; work *= 4, width *= 3) {
      // Where the size changes, the features of the input's cells say less about the output's.
      yield* resume(terms, isResized ? work / 8 : 2e6 + work / 4, budget);
      yield* resume(chains, work, budget);
      const search = { targets, wanted, choices, width, work: 0.6 * (2e7 + work) };
      const lists = yield* growLists(search, budget);
      // The demonstrations often cannot tell two operations apart, so we try the other too.
      const doubtful = lists[0]?.isFinished && lists[0].bits < 60 ? chainsOf(lists[0].rule) : [];
      const variants = doubtful.flatMap((chain) =>
        synonymsOf(chain, contexts, asked, budget).map((other) => replaced(lists[0], chain, other)),
      );
      const fitted = isResized ? sizes.best(queries) : [{ rule: INPUT_SIZE, bits: 0 }];
      for (const { rule: layers, bits } of [...lists, ...variants]) {
        for (const size of [...(isResized ? ownSize(layers, contexts) : []), ...fitted])
          yield { rule: { size: size.rule, layers, overInput }, bits: bits + size.bits / 2 };
      }
    }
  },
  ...STACK,
};
