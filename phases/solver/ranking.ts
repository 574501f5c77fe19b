/** From programs to answers: what each costs, what speaks for each answer, and how likely it is. */
import { portable } from "../../engine/mod.ts";
import { type Grid, gridKey, type Pair, sameGrid, sameShape, wrongCells } from "../arc/mod.ts";
import { exampleOf, recall } from "./families/recall.ts";
import type { Problem } from "./family.ts";
import { changedCells, oddnessAfter } from "./invariants.ts";
import { type Evidence, probabilities } from "./learning/confidence.ts";
import { type Model, TRAINED } from "./learning/model.ts";
import type { Program } from "./program.ts";
import { distinct, log2, sum } from "./tools.ts";

/** A program, and how it fared. */
export interface Candidate {
  readonly program: Program;
  /** How many demonstrations it reproduces exactly. */
  readonly matched: number;
  /** Bits for the program and for its mistakes on the demonstrations. Lower is better. */
  readonly cost: number;
  /** How much of that cost the ranking lets it off, if it misses only a demonstration that may be spoilt. */
  readonly forgiven?: number;
  /** Its output for each query, where it applies. */
  readonly outputs: readonly (Grid | undefined)[];
}

/** An answer to a query, with the program that gives it. */
export interface Attempt extends Omit<Candidate, "outputs"> {
  readonly grid: Grid;
  /** The chance that it is right. Those of one query add up to less than 1, as none may be. */
  readonly probability: number;
}

/** What it costs to correct a program's output for a demonstration. */
export function mistakeBits(pair: Pair, result: Grid | undefined): number {
  const { output } = pair;
  if (!result || !sameShape(result, output)) return 90;
  const wrong = wrongCells(result, output).length;
  return wrong && 30 + 50 * Math.sqrt(Math.min(1, wrong / (changedCells(pair) || 1)));
}

/** The chance that an input which a demonstration has wants that demonstration's output. */
const RECALL = 0.99;

/** Weighs the answers to one problem's queries. */
export class Ranking {
  readonly #oddness;
  /** How many cells the demonstrations have to show a rule with. */
  readonly #shown: number;

  constructor(
    private readonly problem: Problem,
    private readonly model: Model,
  ) {
    const { demonstrations } = problem;
    this.#oddness = oddnessAfter(demonstrations);
    this.#shown = sum(demonstrations, changedCells);
  }

  /** The bits that count against a program. One that misses nothing has nothing to be forgiven. */
  charge({ cost, matched, forgiven = 0 }: Omit<Candidate, "outputs">): number {
    return matched < this.problem.demonstrations.length ? cost - forgiven : cost;
  }

  /** Each distinct answer to a query, with its cheapest program and the evidence for it. */
  weigh(candidates: readonly Candidate[], q: number) {
    const { demonstrations, queries } = this.problem;
    const all = candidates
      .flatMap(({ outputs, ...rest }) => (outputs[q] ? [{ ...rest, grid: outputs[q] }] : []))
      .sort((a, b) => this.charge(a) - this.charge(b));
    return [...Map.groupBy(all, ({ grid }) => gridKey(grid)).values()].map((group) => {
      const [answer] = group;
      const peers = group.flatMap((it) => (it.matched < answer.matched ? [] : [it.program]));
      const count = (key: (program: Program) => unknown) => log2(distinct(peers, key).length);
      const isBy = (name: string) => +answer.program.some(({ family }) => family === name);
      const evidence: Evidence = {
        base: 1,
        cost: log2(8 + Math.max(0, Math.min(this.charge(answer), 500))) - 5,
        "cost above the cheapest": Math.min(this.charge(answer) - this.charge(all[0]), 30) / 10,
        "fits every demonstration": +(answer.matched === demonstrations.length),
        "share of demonstrations fitted": answer.matched / (demonstrations.length || 1),
        "families that agree": count((program) => program.at(-1)?.family),
        "forms that agree": count((all) => JSON.stringify(all.map((pass) => pass.simplifications))),
        "programs that agree": log2(peers.length) / 2,
        demonstrations: log2(demonstrations.length || 1) - 1.5,
        "cells shown": (log2(1 + this.#shown) - 6) / 2,
        "later passes": Math.max(0, answer.program.length - 1),
        "by a read-out": isBy("readouts"),
        "by objects": isBy("objects"),
        "by a stack or sweep": isBy("stacks") | isBy("sweeps"),
        ...this.#oddness({ input: queries[q], output: answer.grid }),
      };
      return { answer, evidence };
    });
  }

  /** The distinct answers to each query, the likeliest first. Where no program applies, the query is copied. */
  answers(candidates: readonly Candidate[], weights = this.model.calibrated): Attempt[][] {
    const { demonstrations, queries } = this.problem;
    // The model trusts a program's bits only a little, but those of the way it was run are true odds.
    const ways = Map.groupBy(candidates, ({ program }) => program);
    function oddsOf({ program, cost }: Omit<Candidate, "outputs">): number {
      const costs = (ways.get(program) ?? []).map((way) => way.cost);
      return portable.exp(Math.LN2 * (Math.min(...costs) - cost));
    }
    return queries.map((input, q) => {
      const weighed = this.weigh(candidates, q);
      const evidence = weighed.map((each) => each.evidence);
      const chances = probabilities(evidence, weights);
      const repeated = demonstrations.filter((pair) => sameGrid(pair.input, input));
      const recalled = repeated.map((pair) => {
        const program = [{ simplifications: [], family: recall.name, rule: exampleOf(pair) }];
        return {
          program,
          matched: 1,
          cost: 0,
          grid: pair.output,
          probability: RECALL / repeated.length,
        };
      });
      const found = weighed.map(({ answer }, i) => ({
        ...answer,
        probability: chances[i] * oddsOf(answer) * (recalled.length ? 1 - RECALL : 1),
      }));
      const groups = [
        ...Map.groupBy([...found, ...recalled], ({ grid }) => gridKey(grid)).values(),
      ];
      const merged = groups.map((all) => ({
        ...all[0],
        probability: sum(all, (it) => it.probability),
      }));
      if (merged.length) return merged.sort((a, b) => b.probability - a.probability);
      const cost = sum(demonstrations, (pair) => mistakeBits(pair, pair.input));
      return [{ program: [], matched: 0, cost, grid: input, probability: 0 }];
    });
  }
}

/** The first two of a query's answers, or the only one twice. */
export const firstTwo = (all: readonly Attempt[]): [Attempt, Attempt] => [all[0], all[1] ?? all[0]];

/**
 * The two likeliest answers to each query, from the candidates of any number of searches. Candidates may
 * share a `program` that was run in several ways, as on turned queries. Each bit that one way costs more
 * than the cheapest then halves its probability.
 */
export function chooseAttempts(problem: Problem, candidates: readonly Candidate[]) {
  return new Ranking(problem, TRAINED).answers(candidates).map(firstTwo);
}
