/** The search as a whole: every family, on every promising restatement, within one budget. */
import { edenGC, fullGC } from "bun:jsc";
import { type Grid, sameShape } from "../arc/mod.ts";
import { Budget, type Effort } from "./budget.ts";
import { type Family, inputsOf, type Problem } from "./family.ts";
import { fits } from "./pictures/picture.ts";
import { FAMILIES, type Program, simplifyAll } from "./program.ts";
import { type Attempt, type Candidate, chooseAttempts, mistakeBits } from "./ranking.ts";
import { type Restatement, restatementsOf } from "./restatements.ts";
import { distinct, least, sum } from "./tools.ts";

/** How to search. */
export interface SolveOptions {
  /** How hard to search. By default, `quick`. */
  readonly effort?: Effort;
  /** The work allowed, in place of `effort`. Several searches can share one budget. */
  readonly budget?: Budget;
  /** By default, `FAMILIES`. */
  readonly families?: readonly Family[];
}

/** What the solver found. */
export interface Solution {
  /** Two attempts for each query, the better first. They are equal if only one answer was found. */
  readonly attempts: readonly (readonly [Attempt, Attempt])[];
  /** Every program that was checked, cheapest first. */
  readonly candidates: readonly Candidate[];
}

/** A candidate with its own bits, and its results on the demonstrations. */
interface Checked extends Candidate {
  readonly bits: number;
  readonly results: readonly (Grid | undefined)[];
}

/** How a restatement's work is shared out. A family that is not named here has a share of 1. */
const SHARES: Record<string, number> = {
  tiles: 0.1,
  panels: 0.1,
  rewrites: 0.1,
  objects: 2.5,
  tables: 0.7,
  sweeps: 0.4,
  stacks: 6,
};
const SECOND_PASS_BITS = 6;
/** For each such amount of work that is left, one more near miss gets a second pass. */
const SECOND_PASS_WORK = 2e8;

/** More search seldom beats a short program that fits, least of all if another family agrees. */
function isConvincing(candidates: readonly Candidate[], demonstrations: number): boolean {
  const fitting = candidates.filter(
    ({ matched, outputs }) => matched === demonstrations && outputs.every(Boolean),
  );
  const best = least(fitting, ({ cost }) => cost);
  if (!best) return false;
  const agrees = ({ program, outputs }: Candidate) =>
    program[0].family !== best.program[0].family && Bun.deepEquals(outputs, best.outputs);
  return best.cost <= (fitting.some(agrees) ? 32 : 10);
}

/** The options with their defaults. One that would be ignored is an error. */
function settingsOf(options: SolveOptions): { budget: Budget; families: readonly Family[] } {
  if (typeof options !== "object" || options instanceof Budget)
    throw new TypeError(
      'solve takes its options in an object, such as { effort: "deep" } or { budget }.',
    );
  const {
    effort,
    budget = new Budget(effort ?? "quick"),
    families = FAMILIES,
    ...others
  } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined)
    throw new TypeError(`solve has no option "${unknown}". It has effort, budget and families.`);
  if (effort !== undefined && options.budget !== undefined)
    throw new TypeError("solve takes an effort or a budget, but not both.");
  if (!(budget instanceof Budget))
    throw new TypeError(`solve's budget must be a Budget, but was ${Bun.inspect(budget)}.`);
  return { budget, families };
}

/**
 * Searches for programs that turn each demonstration's input into its output, and answers the
 * queries with the best. The same problem and budget always give the same solution.
 */
export function solve(problem: Problem, options: SolveOptions = {}): Solution {
  const { budget, families } = settingsOf(options);
  const { demonstrations } = problem;
  const checked: Checked[] = [];
  const isSettled = () => isConvincing(checked, demonstrations.length);

  /** Searches one restatement of `inputs`, which `prefix` made from the problem's own. */
  function searchOne(
    { problem: seen, simplifications, bits: restatingBits }: Restatement,
    inputs: readonly Grid[],
    prefix: Program,
    part: Budget,
  ): void {
    const simplified = inputs.map((input) => simplifyAll(simplifications, input));
    const seenInputs = [
      ...seen.demonstrations.slice(0, demonstrations.length).map(({ input }) => input),
      ...seen.queries,
    ];
    families.forEach((family, f) => {
      if (isSettled() || !part.left) return;
      const share = (each: Family) => SHARES[each.name] ?? 1;
      for (const { rule, bits: ruleBits } of family.search(
        seen,
        part.part(share(family) / sum(families.slice(f), share)),
      )) {
        const all = seenInputs.map((input, i) => {
          const result = family.apply(rule, input);
          part.spend(3e4 + 400 * input.cells.length);
          return result && fits(result) ? simplified[i]?.back(result) : undefined;
        });
        const mistakes = demonstrations.map((pair, i) => mistakeBits(pair, all[i]));
        const bits = restatingBits + ruleBits;
        checked.push({
          program: [...prefix, { views: simplifications, family: family.name, rule }],
          bits,
          cost: bits + sum(mistakes, (each) => each),
          matched: sum(mistakes, (each) => +(each === 0)),
          results: all.slice(0, demonstrations.length),
          outputs: all.slice(demonstrations.length),
        });
      }
    });
    // Left to itself, the collector lets the heap grow to several times what is in use.
    edenGC();
  }

  const first = budget.part(0.85);
  if (demonstrations.length) {
    restatementsOf(problem, first).forEach((restatement, i, all) => {
      const share = restatement.weight / sum(all.slice(i), ({ weight }) => weight);
      if (!isSettled()) searchOne(restatement, inputsOf(problem), [], first.part(share));
    });
  }

  // A program that comes close may be put right by a second one, which works on its results.
  const isUsable = ({ results, outputs, matched }: Checked) =>
    matched < demonstrations.length &&
    outputs.every(Boolean) &&
    results.every((grid, i) => grid && sameShape(grid, demonstrations[i].output));
  const nearMisses = checked.filter(isUsable).sort((a, b) => a.cost + a.bits - b.cost - b.bits);
  const chosen = distinct(nearMisses, ({ program }) => program[0].family).slice(
    0,
    1 + Math.floor(budget.left / SECOND_PASS_WORK),
  );
  for (const [i, close] of chosen.entries()) {
    if (isSettled()) break;
    const [results, queries] = [close.results, close.outputs] as Grid[][];
    const rest = {
      demonstrations: demonstrations.map(({ output }, i) => ({ input: results[i], output })),
      queries,
    };
    const [restatement] = restatementsOf(rest, budget);
    searchOne(
      { ...restatement, bits: restatement.bits + close.bits + SECOND_PASS_BITS },
      inputsOf(rest),
      close.program,
      budget.part(1 / (chosen.length - i)),
    );
  }

  fullGC();
  const candidates = checked
    .map(({ bits, results, ...candidate }) => candidate)
    .sort((a, b) => a.cost - b.cost);
  return { attempts: chooseAttempts(problem, candidates), candidates };
}
