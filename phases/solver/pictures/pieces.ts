/** Makes chains of operations, which are the terms that give pictures, and offers each new result once. */
import type { Budget } from "../budget.ts";
import type { Pause, Prices, Proposal } from "../family.ts";
import { distinct, hashOf, mix } from "../tools.ts";
import type { Chain, Context, Operation, Value } from "./operations.ts";
import { isList, OPERATIONS, runChain } from "./operations.ts";
import type { Picture } from "./picture.ts";

/** A chain, with its cost. */
export interface Piece {
  readonly chain: Chain;
  readonly bits: number;
  /** Whether any of its operations reads the output's size. */
  readonly sized: boolean;
}

/** What a search does with a piece's pictures. It returns how promising they are, in bits. */
export type Visitor = (piece: Piece, pictures: readonly Picture[]) => number;

function hashValue(value: Value, seed: number): number {
  if (isList(value)) return value.reduce((hash, member) => hashValue(member, hash), seed + 1);
  return hashOf(value.planes, seed + (mix(mix(value.top, value.left), value.width) >>> 0));
}

function workOn(values: readonly Value[]): number {
  let work = 0;
  for (const value of values) work += isList(value) ? workOn(value) : 450 + 45 * value.height;
  return work;
}

const ROWS = Object.entries(OPERATIONS);
/** A list cannot be compared with an output yet, so it gets this many bits of promise on trust. */
const LIST_PROMISE = 5;
/** A chain is extended by this many operations at a time, the cheapest first. */
const BATCH = 32;
/** There are far more long chains than their bits allow for, so each step makes a chain wait. */
const STEP_BITS = 3;
const LONGEST_CHAIN = 5;
/** More than this would take too much memory. */
const MOST_PIECES = 2e5;

/**
 * Visits the chains whose results differ, the cheapest and most promising first, for as long as it is
 * resumed. Only chains and hashes are stored: running a chain again costs little beside extending it.
 */
export function* visitPieces(
  contexts: readonly Context[],
  budget: Budget,
  prices: Prices,
  visit: Visitor,
): Generator<Pause> {
  const rows = ROWS.map(([name, row]) => ({ ...row, name, bits: prices(name, row.bits) }));
  rows.sort((a, b) => a.bits - b.bits);
  const cheapest = new Map<number, number>();

  /** Runs one more operation. A chain is abandoned as soon as it fails on one grid. */
  function step(values: readonly Value[], run: Operation["run"]): Value[] | undefined {
    const results: Value[] = [];
    for (let i = 0; i < values.length; i++) {
      const result = run(values[i], contexts[i]);
      if (!result) return undefined;
      results.push(result);
    }
    budget.spend((workOn(values) + workOn(results)) >> 1);
    return results;
  }

  /** How promising the piece is, or undefined if it repeats one that is no dearer. */
  function offer(piece: Piece, values: Value[]): number | undefined {
    const key = values.reduce<number>((hash, value) => hashValue(value, hash), 0);
    if ((cheapest.get(key) ?? Infinity) <= piece.bits) return undefined;
    cheapest.set(key, piece.bits);
    if (!isList(values[0])) return visit(piece, values as Picture[]);
    // A list is also shown with its members laid back where they lie, as a free last step.
    const overlaid = step(values, OPERATIONS.overlay.run);
    const promise = overlaid && offer({ ...piece, chain: [...piece.chain, "overlay"] }, overlaid);
    return LIST_PROMISE + (promise ?? 0) / 2;
  }

  /** Chains that wait for their next batch of operations, by half bits of outlook. */
  const waiting: { piece: Piece; promise: number; from: number }[][] = [];
  function enqueue(piece: Piece, promise: number, from: number): void {
    if (from >= rows.length || piece.chain.length >= LONGEST_CHAIN) return;
    const next =
      rows[Math.min(from + BATCH / 2, rows.length - 1)].bits + STEP_BITS * piece.chain.length;
    const outlook = Math.max(0, Math.round(2 * (piece.bits - promise + next)));
    waiting[outlook] ??= [];
    waiting[outlook].push({ piece, promise, from });
  }

  const root = { chain: [], bits: 0, sized: false };
  const inputs = contexts.map(({ input }) => input);
  offer(root, inputs);
  enqueue(root, Infinity, 0);
  while (cheapest.size < MOST_PIECES) {
    const next = waiting.find((queue) => queue?.length)?.shift();
    if (!next) return;
    const { piece: parent, promise, from } = next;
    const values = contexts.map((context) => runChain(parent.chain, context) as Value);
    budget.spend(3000 + parent.chain.length * workOn(values));
    for (const { name, bits, sized = false, run } of rows.slice(from, from + BATCH)) {
      const results = step(values, run);
      if (!results) continue;
      const chain = [...parent.chain, name];
      const piece = { chain, bits: parent.bits + bits, sized: parent.sized || sized };
      const own = offer(piece, results);
      if (own !== undefined) enqueue(piece, own, 0);
    }
    enqueue(parent, promise, from + BATCH);
    yield 0;
  }
}

/**
 * The two cheapest chains that differ from this one in one operation, give the same on every
 * demonstration, and give something else on a query. Their bits are what they cost more.
 */
export function synonymsOf(
  chain: Chain,
  contexts: readonly Context[],
  queries: readonly Context[],
  budget: Budget,
): Proposal<Chain>[] {
  const keyOf = (value: Value | undefined) => value && hashValue(value, 0);
  const expected = contexts.map((context) => keyOf(runChain(chain, context)));
  const answers = (each: Chain) => queries.map((context) => keyOf(runChain(each, context))).join();
  const found = chain.flatMap((own, at) => {
    const starts = contexts.map((context) => runChain(chain.slice(0, at), context) as Value);
    return ROWS.flatMap(([name, { bits }]) => {
      const rest = [name, ...chain.slice(at + 1)];
      budget.spend(2000 * rest.length);
      const isSame = contexts.every(
        (on, i) => keyOf(runChain(rest, on, starts[i])) === expected[i],
      );
      const extra = Math.max(1, bits - OPERATIONS[own].bits);
      return isSame ? [{ rule: chain.with(at, name), bits: extra }] : [];
    });
  });
  const all = [{ rule: chain, bits: 0 }, ...found.sort((a, b) => a.bits - b.bits)];
  return distinct(all, ({ rule }) => answers(rule)).slice(1, 3);
}
