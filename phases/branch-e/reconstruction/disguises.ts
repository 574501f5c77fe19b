/**
 * A view may not tell which way up the true grids were, nor which is which of two colours that are
 * always equally common. So the guessed grids may all be turned or recoloured, while the query is
 * not. We run a program on each turn and swap of the query, a "disguise", and undo it on the answer.
 */
import { portable } from "../../../engine/mod.ts";
import {
  type Grid,
  gridKey,
  type Pair,
  type Scopes,
  SYMMETRIES,
  type Symmetry,
  transform,
} from "../../arc/mod.ts";
import { total } from "../../run/mod.ts";
import {
  type Attempt,
  type Budget,
  type Candidate,
  chooseAttempts,
  runProgram,
} from "../../solver/mod.ts";
import { freeSwaps, freeTurns, gridsIn, type Swap, swapped, undo } from "./moves.ts";
import { Tally } from "./tally.ts";
import { downwardBias } from "./upright.ts";

/** A program, with the guessed pairs that it was fitted to. */
export interface Fitted extends Candidate {
  readonly pairs: readonly Pair[];
}

/** What is done to a query before a program runs. */
export interface Disguise {
  readonly turn: Symmetry;
  readonly swap?: Swap;
}

/** An attempt, with the pairs from which it was learnt, and how the query was disguised. */
export interface DisguisedAttempt extends Attempt {
  readonly pairs?: readonly Pair[];
  readonly disguise?: Disguise;
  /** What the choice of that disguise added to `cost`. */
  readonly disguiseBits?: number;
}

const DISGUISED_PROGRAMS = 8;
const MOST_SWAPS = 6;
/** What a disguise costs: per unit of `Tally.cost`, of `downwardBias`, and if it changes a size. */
const BITS = { perCost: 3, perBias: 3, resizing: 3 };
/** A disguise should make the query like the inputs. It gains nothing by making the answer smaller. */
const WEIGHTS = { input: 3, changes: 0 };
/** These are rough guesses, so an unlikely disguise pays only a share of its bits, up to a limit. */
const PENALTY = { share: 0.3, most: 12 };

/** Rounded, so that the order of additions breaks no tie. */
const bitsFor = (chance: number): number =>
  Math.round(64 * Math.min(PENALTY.most, PENALTY.share * portable.log(1 / chance) * Math.LOG2E)) /
  64;

/** The disguises that these pairs leave open, each with its bits before the query is seen. */
function disguisesOf(pairs: readonly Pair[], scopes: Scopes) {
  const free = freeTurns(gridsIn(pairs), scopes, "task");
  // Each figure may have been guessed across its frame, so then every turn of the query is tried.
  const turns = (scopes.orientation === "grid" ? SYMMETRIES : free).map((turn) => ({
    turn,
    prior: free.includes(turn) ? -BITS.perBias * downwardBias(pairs, undo(turn)) : BITS.resizing,
  }));
  const swaps = [undefined, ...freeSwaps(gridsIn(pairs), scopes, "task").slice(0, MOST_SWAPS)];
  return swaps.flatMap((swap) => turns.map((turn) => ({ ...turn, swap })));
}

/** A program's different answers to each query, each with the bits of the disguises that give it. */
function disguisedAnswers(
  fitted: Fitted,
  scopes: Scopes,
  queries: readonly Grid[],
  budget: Budget,
) {
  const { program, pairs } = fitted;
  const disguises = disguisesOf(pairs, scopes);
  const tally = new Tally(budget, WEIGHTS);
  for (const pair of pairs) tally.add(tally.count(pair));

  return queries.map((query) => {
    const answers = disguises.flatMap(({ turn, swap, prior }) => {
      if (swap && !budget.left) return [];
      const rename = (grid: Grid) => (swap ? swapped(grid, swap) : grid);
      const input = transform(rename(query), turn);
      // About the price that the solver pays for it.
      budget.spend(program.length * (3e4 + 400 * input.cells.length));
      const output = runProgram(program, input);
      if (!output) return [];
      const bits = prior + BITS.perCost * tally.cost(tally.count({ input, output }));
      return [{ grid: rename(transform(output, undo(turn))), disguise: { turn, swap }, bits }];
    });
    answers.sort((a, b) => a.bits - b.bits);
    const chance = (some: typeof answers) =>
      total(some.map(({ bits }) => portable.exp(Math.LN2 * (answers[0].bits - bits))));
    return [...Map.groupBy(answers, ({ grid }) => gridKey(grid)).values()].map((same) => ({
      outputs: [same[0].grid],
      disguise: same[0].disguise,
      disguiseBits: bitsFor(chance(same) / chance(answers)),
    }));
  });
}

/** The solver's choice of two attempts for each query, from the best programs in every disguise. */
export function attemptsFor(
  found: readonly Fitted[],
  scopes: Scopes | undefined,
  queries: readonly Grid[],
  budget: Budget,
): (readonly [DisguisedAttempt, DisguisedAttempt])[] {
  const chargeOf = ({ cost, forgiven = 0 }: Fitted) => cost - forgiven;
  const sorted = found.toSorted((a, b) => chargeOf(a) - chargeOf(b));
  const demonstrations = sorted[0].pairs;
  if (!scopes || disguisesOf(demonstrations, scopes).length === 1)
    return chooseAttempts({ demonstrations, queries }, sorted);

  // Programs that answer alike are disguised once, and all count towards the answers' agreement.
  const groups = Map.groupBy(sorted, ({ outputs, matched }) =>
    [matched, ...outputs.map((output) => output && gridKey(output))].join(),
  );
  const answers = [...groups.values()].slice(0, DISGUISED_PROGRAMS).flatMap((group, i) => {
    if (i > 0 && !budget.left) return [];
    return [
      disguisedAnswers(group[0], scopes, queries, budget).map((own) =>
        own.flatMap((answer) =>
          group.map((each) => ({ ...each, ...answer, cost: each.cost + answer.disguiseBits })),
        ),
      ),
    ];
  });
  return queries.flatMap((query, q) =>
    chooseAttempts(
      { demonstrations, queries: [query] },
      answers.flatMap((own) => own[q]),
    ),
  );
}
