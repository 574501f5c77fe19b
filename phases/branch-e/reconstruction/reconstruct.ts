/**
 * Guesses the demonstrations behind what `forget` left of them. It picks one pair for each demonstration, so that each output
 * follows from its input and all the pairs seem to follow one rule.
 */
import { objectSignature, type Pair, pairKey, type Scopes } from "../../arc/mod.ts";
import type { Budget } from "../../solver/mod.ts";
import { againstEdges } from "./edges.ts";
import { centred, freeTurns, neighboursOf, turnedPair } from "./moves.ts";
import { pairingsOf } from "./pairings.ts";
import { pilesOf } from "./piles.ts";
import { type Counted, Tally } from "./tally.ts";
import { upright } from "./upright.ts";

/** The shares of the budget for scoring pairings, for turning the best, and for small last moves. */
const SHARES = { sifting: 0.15, turning: 0.17, polishing: 0.35 };
const WEIGHTS = { input: 0.4, changes: 2 };
const FEWEST_SIFTED = 8;
const MOST_TURNED = 12;

/** Sets aside a share of what is left of a budget. The function tells when that has been spent. */
function allowance(budget: Budget, share: number): () => boolean {
  const end = budget.spent + share * budget.left;
  return () => budget.spent >= end;
}

const byCost = (tally: Tally, pairs: readonly Counted[]) =>
  pairs.map((pair) => ({ pair, cost: tally.cost(pair) })).sort((a, b) => a.cost - b.cost);

/** A demonstration's likeliest pairs, judged alone and the best first, each in all its turns. */
function optionsOf(
  view: Pair,
  scopes: Scopes,
  count: number,
  tally: Tally,
  budget: Budget,
): Counted[][] {
  const sifted: Counted[] = [];
  const pairings = pairingsOf(view, scopes, budget);
  const isSifted = allowance(budget, SHARES.sifting / count);
  for (const pair of pairings) {
    if (sifted.push(tally.count(pair)) >= FEWEST_SIFTED && isSifted()) break;
  }
  const options: Counted[][] = [];
  const isTurned = allowance(budget, SHARES.turning / count);
  const turns = freeTurns([view.input, view.output], scopes, "pair");
  const known = new Set<string>();
  for (const { pair } of byCost(tally, sifted)) {
    if (known.has(pairKey(pair))) continue;
    const turned = turns.map((turn) => turnedPair(pair, turn));
    const fresh = turned.filter((each) => !known.has(pairKey(each)) && known.add(pairKey(each)));
    if (options.push(fresh.map((each) => tally.count(each))) >= MOST_TURNED || isTurned()) break;
  }
  return options;
}

/**
 * Each demonstration in turn, after the `first`, takes the best of its `rivals` beside the others'
 * choices, until none changes or `isOver`. A choice may start out missing.
 */
function settle(
  start: readonly (Counted | undefined)[],
  first: number,
  rivals: (d: number, own?: Counted) => Iterable<Counted>,
  tally: Tally,
  isOver = () => false,
) {
  const chosen = [...start];
  for (const pair of chosen) if (pair) tally.add(pair);
  let cost = Infinity;
  let unchanged = 0;
  for (let turn = 1; unchanged < chosen.length && turn <= 8 * chosen.length; turn++) {
    const d = (first + turn) % chosen.length;
    const own = chosen[d];
    if (own) tally.add(own, -1);
    cost = own ? tally.cost(own) : Infinity;
    for (const rival of isOver() ? [] : rivals(d, own)) {
      const other = tally.cost(rival);
      if (other < cost) [chosen[d], cost] = [rival, other];
      if (isOver()) break;
    }
    tally.add(chosen[d] as Counted);
    unchanged = chosen[d] === own ? unchanged + 1 : 0;
  }
  for (const pair of chosen) tally.add(pair as Counted, -1);
  return { chosen: chosen as Counted[], cost };
}

/** One option for each demonstration: the best that `settle` reaches from a dozen starts. */
function choose(options: readonly Counted[][][], tally: Tally): Counted[] {
  const flat = options.map((own) => own.flat());
  const settled = options.slice(0, 4).flatMap((own, seed) =>
    own.slice(0, 3).map(([pair]) => {
      const start = options.map((_, d) => (d === seed ? pair : undefined));
      return settle(start, seed, (d) => flat[d], tally);
    }),
  );
  return settled.sort((a, b) => a.cost - b.cost)[0].chosen;
}

const plain = ({ input, output }: Pair): Pair => ({ input, output });

/** The likeliest demonstrations that have this view. */
export function reconstruct(view: readonly Pair[], scopes: Scopes, budget: Budget): Pair[] {
  if (view.length === 0) return [];
  const tally = new Tally(budget, WEIGHTS);
  const options = centred(view, scopes).map((pair) =>
    optionsOf(pair, scopes, view.length, tally, budget),
  );
  function* nearby(d: number, own?: Counted) {
    for (const pair of neighboursOf(own as Counted, scopes)) yield tally.count(pair);
    yield* options[d].flat();
  }
  const isPolished = allowance(budget, SHARES.polishing);
  const { chosen } = settle(choose(options, tally), 0, nearby, tally, isPolished);
  return upright(againstEdges(chosen.map(plain), scopes), scopes);
}

/** Demonstrations with this view in which cells fall against an edge, if there are any. */
export function reconstructPiles(
  view: readonly Pair[],
  scopes: Scopes,
  budget: Budget,
): Pair[] | undefined {
  // Where an output keeps its place against its input, a fall is plain to see.
  if (scopes.position !== "grid" && scopes.position !== "output") return undefined;
  if (view.every(({ input, output }) => objectSignature(input) === objectSignature(output)))
    return undefined;
  const piles = view.map((pair) => pilesOf(pair, scopes, budget));
  if (piles.some((own) => own.length === 0)) return undefined;
  const tally = new Tally(budget, WEIGHTS);
  const options = piles.map((own) => own.map((pair) => [tally.count(pair)]));
  return upright(choose(options, tally).map(plain), scopes);
}
