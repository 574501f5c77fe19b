/**
 * The search as a whole: each family, on each form of the problem, under one scheduler. It calls itself
 * on the results of programs that come close.
 */
import { edenGC, fullGC } from "bun:jsc";
import { type Grid, gridKey, type Pair } from "../arc/mod.ts";
import type { Budget } from "./budget.ts";
import { shapesIn } from "./explanation.ts";
import type { Family, Pause, Prices, Problem, Proposal } from "./family.ts";
import { areaOf, inputsOf, keepsSize } from "./family.ts";
import { changedCells, suspectAmong } from "./invariants.ts";
import { factsOf } from "./learning/facts.ts";
import { type Model, pricesFor, shareOf } from "./learning/model.ts";
import { worthOf } from "./lists/decision-list.ts";
import { type Program, runThrough } from "./program.ts";
import { type Candidate, mistakeBits, Ranking } from "./ranking.ts";
import { Scheduler } from "./scheduler.ts";
import { type Restatement, restatementsOf, sampleOf } from "./subproblems/restatements.ts";
import { count, least, remembered, sum } from "./tools.ts";

/** A guess at each family's share of a form's work. One that is not named here has a share of 1. */
export const SHARES: Record<string, number> = {
  tiles: 0.05,
  panels: 0.05,
  rewrites: 0.05,
  jigsaws: 0.1,
  symmetry: 0.25,
  products: 0.15,
  readouts: 0.4,
  objects: 1.3,
  sweeps: 0.07,
  stacks: 1.1,
};

/** The search for one pass of a program. */
interface Stage {
  /** The passes before it, and what they cost. */
  readonly before: Proposal<Program>;
  /** Their results on the demonstrations and on the queries. */
  readonly inputs: readonly Grid[];
  /** The place of a demonstration that it leaves out. */
  readonly without?: number;
  readonly weight: number;
}

/** A form of a stage's problem. Its name and weight allow for the stage. */
export interface Form extends Restatement {
  readonly stage: Stage;
}

/** A candidate, with its own bits, its results on all the inputs, and where it was found. */
export interface Found extends Candidate {
  readonly bits: number;
  readonly results: readonly (Grid | undefined)[];
  readonly form: Form;
  /** The work that had been done when it was found. */
  readonly work: number;
}

const PASS_BITS = 6;
const MOST_PASSES = 3;
/** The weight of the search that leaves out a suspect demonstration, where the whole problem has 1. */
const SUSPECT_WEIGHT = 0.5;
/** A rule that costs this much more than one that fits is not worth checking. */
const HOPELESS_BITS = 25;
/** The first allowance of a family that returns an array. */
const FIRST_WORK = 2e7;
/** The search stops when its work passes this times the cube of the chance that it is wrong. */
const PATIENCE = 2e11;
/** Left to itself, the collector lets the heap grow to several times what is in use. */
const WORK_BETWEEN_COLLECTIONS = 1e8;

/** A family's proposals. One that returns an array is called again with more work, if it used all it had. */
function* proposalsOf(family: Family, problem: Problem, meter: Budget, prices: Prices) {
  for (let work = FIRST_WORK; ; work *= 4) {
    const budget = meter.grant(work);
    const found = family.search(problem, budget, prices);
    yield* found;
    if (!Array.isArray(found) || budget.left) return;
    yield 4 * work;
  }
}

/** One search, for one problem. */
export class Search {
  readonly found: Found[] = [];
  /** Every form that has been offered work. */
  readonly forms: Form[] = [];
  readonly ranking: Ranking;
  readonly #budget: Budget;
  readonly #scheduler: Scheduler;
  /** The inputs of each stage so far, as text. */
  readonly #posed = new Set<string>();
  /** The place of a demonstration that may be spoilt. */
  readonly #suspect?: number;
  /** The cost of the cheapest program that fits, and the work at which it may stop. */
  #cheapest = Infinity;
  #enough = Infinity;

  /** Searches until the budget is spent, or more work is unlikely to change an answer. */
  constructor(
    readonly problem: Problem,
    private readonly families: readonly Family[],
    private readonly model: Model,
    budget: Budget,
  ) {
    this.ranking = new Ranking(problem, model);
    this.#budget = budget.grant(0);
    using scheduler = new Scheduler(this.#budget);
    this.#scheduler = scheduler;
    if (problem.demonstrations.length === 0) return;
    // Or the last search's garbage would pile on this one's.
    if (budget.left > WORK_BETWEEN_COLLECTIONS) Bun.gc(true);

    // What is worked out about a grid lives as long as it does, so we use our own.
    const inputs = inputsOf(problem).map((grid) => ({ ...grid }));
    const root = { before: { rule: [], bits: 0 }, inputs, weight: 1 };
    this.#pose(root);
    // Given a spoilt demonstration, a family would only memorise it, and never propose the plain rule.
    if (model.spoiltBits !== undefined)
      this.#suspect = suspectAmong(sampleOf(problem).demonstrations);
    if (this.#suspect !== undefined)
      this.#pose({ ...root, without: this.#suspect, weight: SUSPECT_WEIGHT });
    scheduler.add(0.3, (meter) => this.#followUps(meter));
    for (let collected = 0; budget.left && this.work < this.#enough && scheduler.step(); ) {
      if (this.work < collected + WORK_BETWEEN_COLLECTIONS) continue;
      // What a search that has ended held is old, and only a full collection frees it.
      const isFull = Math.floor(this.work / 2e9) > Math.floor(collected / 2e9);
      collected = this.work;
      (isFull ? fullGC : edenGC)();
    }
  }

  /** The work that it has counted. */
  get work(): number {
    return this.#budget.spent;
  }

  /** The demonstrations, with other inputs. */
  #pairsFrom(inputs: readonly Grid[]): Pair[] {
    return this.problem.demonstrations.map(({ output }, i) => ({ input: inputs[i], output }));
  }

  /** Adds a stage, whose forms are offered work as they are found. */
  #pose(stage: Stage): void {
    const { inputs, without } = stage;
    const pairs = this.#pairsFrom(inputs);
    const demonstrations = pairs.filter((_, i) => i !== without);
    const problem = sampleOf({ demonstrations, queries: inputs.slice(pairs.length) });
    this.#posed.add(inputs.map(gridKey).join());
    this.#scheduler.add(stage.weight, (meter) => this.#restate(stage, problem, meter));
  }

  *#restate(stage: Stage, problem: Problem, meter: Budget): Generator<Pause> {
    const prefix = stage.before.rule.length ? "a later pass, " : "";
    const prices = this.#pricesFor(problem, meter);
    for (const restated of restatementsOf(problem, meter, prices)) {
      if (typeof restated === "number") {
        yield restated;
        continue;
      }
      // Later stages are too rare for the guide to tell all their forms apart.
      const name = prefix + (prefix && restated.name !== "plain" ? "restated" : restated.name);
      const form = { ...restated, name, stage, weight: stage.weight * restated.weight };
      const weight = form.weight * shareOf(`the form ${name}`, prices);
      this.forms.push(form);
      this.#scheduler.add(weight, (own) => this.#open(form, weight, own));
    }
  }

  #pricesFor(problem: Problem, meter: Budget): Prices {
    meter.spend(1e6 + 500 * areaOf(problem));
    return pricesFor(factsOf(problem), this.model);
  }

  /** Sets each family to work on a form. */
  *#open(form: Form, weight: number, meter: Budget): Generator<Pause> {
    yield 3e6 + 2000 * areaOf(form.problem);
    const prices = this.#pricesFor(form.problem, meter);
    for (const family of this.families) {
      const share = (SHARES[family.name] ?? 1) * shareOf(`the family ${family.name}`, prices);
      this.#scheduler.add(weight * share, (own) => this.#listen(form, family, prices, own));
    }
  }

  *#listen(form: Form, family: Family, prices: Prices, meter: Budget): Generator<Pause> {
    const heard = new Set<string>();
    for (const proposal of proposalsOf(family, form.problem, meter, prices)) {
      if (typeof proposal === "number") yield proposal;
      else if (heard.size < heard.add(JSON.stringify(proposal.rule)).size) {
        this.#check(form, family, proposal, meter);
        yield 0;
      }
    }
  }

  /** Runs a rule on every grid, and keeps it as a candidate. */
  #check(form: Form, family: Family, proposal: Proposal<unknown>, meter: Budget): void {
    const { stage, simplifications } = form;
    const [{ demonstrations }, { rule }] = [this.problem, proposal];
    const bits = stage.before.bits + form.bits + proposal.bits;
    if (bits > this.#cheapest + HOPELESS_BITS) return;
    const all = stage.inputs.map((input, i) =>
      // A task with very many grids must not keep what is worked out about each.
      runThrough(simplifications, i < 12 ? input : { ...input }, (part) => {
        meter.spend(2e4 + 250 * part.cells.length);
        return family.apply(rule, part);
      }),
    );
    const shapes = shapesIn(rule, inputsOf(form.problem));
    const pass = { simplifications, family: family.name, rule, ...(shapes && { shapes }) };
    const program = [...stage.before.rule, pass];
    const mistakes = demonstrations.map((pair, i) => mistakeBits(pair, all[i]));
    const outputs = all.slice(demonstrations.length);
    const cost = bits + sum(mistakes, (each) => each);
    const matched = count(mistakes, (each) => !each);
    const candidate = { program, matched, cost, forgiven: this.#forgiven(mistakes), outputs };
    this.found.push({ ...candidate, bits, results: all, form, work: this.work });
    if (matched < demonstrations.length || !outputs.every(Boolean)) return;
    this.#cheapest = Math.min(this.#cheapest, cost);
    if (cost > this.#cheapest + 10) return;
    meter.spend(3e5);
    const fitting = this.found.filter((each) => each.matched === matched);
    const answers = this.ranking.answers(fitting, this.model.confidence);
    const doubt = 1 - Math.min(...answers.map(([best]) => best.probability));
    this.#enough = PATIENCE * doubt * doubt * doubt;
  }

  /** A program that misses only the suspect demonstration pays no more than it costs to call that spoilt. */
  #forgiven(mistakes: readonly number[]): number {
    if (mistakes.some((bits, d) => bits && d !== this.#suspect)) return 0;
    return Math.max(0, Math.max(...mistakes) - (this.model.spoiltBits ?? Infinity));
  }

  /** From time to time, searches for a pass to follow the best near miss. Each gets less work than the last. */
  *#followUps(meter: Budget): Generator<Pause> {
    const changes = sum(this.problem.demonstrations, changedCells);
    /** Its bits count twice, as a long program has mostly gained its cells by chance. */
    const outlook = remembered(({ bits, program, results }: Found) => {
      const pairs = this.#pairsFrom(results as Grid[]);
      const isWhole = results.every(Boolean) && keepsSize({ demonstrations: pairs, queries: [] });
      const left = isWhole && program.length < MOST_PASSES ? sum(pairs, changedCells) : 0;
      return left ? 2 * bits + worthOf(left / changes) : Infinity;
    });
    const isNew = ({ results }: Found) => !this.#posed.has((results as Grid[]).map(gridKey).join());
    for (let round = 1; round <= 12; round++) {
      yield 5e6 * round * round;
      meter.spend(1e5);
      const near = least(this.found, (it) =>
        outlook(it) < Infinity && isNew(it) ? outlook(it) : Infinity,
      );
      if (!near) continue;
      const before = { rule: near.program, bits: near.bits + PASS_BITS };
      this.#pose({ before, inputs: near.results as Grid[], weight: 0.6 / (1 + round / 2) });
    }
  }
}
