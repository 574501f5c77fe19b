/**
 * The search as a whole: each family, on each form of the problem, under one scheduler. It calls itself
 * on the results of a program that comes close, and on grids that lie on the way to the outputs.
 */
import { edenGC, fullGC } from "bun:jsc";
import { type Grid, gridKey, sameGrid, sameShape } from "../arc/mod.ts";
import type { Budget } from "./budget.ts";
import {
  areaOf,
  type Family,
  inputsOf,
  type Pause,
  type Prices,
  type Problem,
  type Proposal,
} from "./family.ts";
import { suspectAmong } from "./invariants.ts";
import { factsOf } from "./learning/facts.ts";
import { type Model, pricesFor, shareOf } from "./learning/model.ts";
import { type Program, runThrough, shapesIn } from "./program.ts";
import { type Candidate, mistakeBits, Ranking } from "./ranking.ts";
import { Scheduler } from "./scheduler.ts";
import {
  type Restatement,
  restatementsOf,
  sampleOf,
  waypointsOf,
} from "./subproblems/restatements.ts";
import { least, sum } from "./tools.ts";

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
  tables: 0.15,
  sweeps: 0.07,
  stacks: 1.1,
};

/** The search for one pass of a program. */
interface Stage {
  /** The passes before it, and what they cost. */
  readonly before: Proposal<Program>;
  /** Their results on the demonstrations and on the queries. */
  readonly inputs: readonly Grid[];
  /** What it must make of the first, if that is only a waypoint. */
  readonly waypoints?: readonly Grid[];
  /** The place of a demonstration that it leaves out. */
  readonly without?: number;
  readonly weight: number;
}

/** A form of a stage's problem. Its name and weight allow for the stage. */
export interface Form extends Restatement {
  readonly stage: Stage;
}

/** A candidate, with its own bits, its results on the demonstrations, and where it was found. */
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
    if (budget.left > WORK_BETWEEN_COLLECTIONS) fullGC();

    // What is worked out about a grid lives as long as it does, so we use our own.
    const root = {
      before: { rule: [], bits: 0 },
      inputs: inputsOf(problem).map((grid) => ({ ...grid })),
      weight: 1,
    };
    this.#pose(root);
    // Given a spoilt demonstration, a family would only memorise it, and never propose the plain rule.
    if (model.spoiltBits !== undefined)
      this.#suspect = suspectAmong(sampleOf(problem).demonstrations);
    if (this.#suspect !== undefined)
      this.#pose({ ...root, without: this.#suspect, weight: SUSPECT_WEIGHT });
    scheduler.add(0.3, (meter) => this.#followUps(root, meter));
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

  /** Adds a stage, whose forms are offered work as they are found. */
  #pose(stage: Stage): void {
    const { inputs, waypoints, without } = stage;
    const { demonstrations } = this.problem;
    const problem = sampleOf({
      demonstrations: demonstrations
        .map(({ output }, i) => ({
          input: inputs[i],
          output: waypoints?.[i] ?? output,
        }))
        .filter((_, i) => i !== without),
      queries: inputs.slice(demonstrations.length),
    });
    if (!waypoints) this.#posed.add(inputs.map(gridKey).join());
    this.#scheduler.add(stage.weight, (meter) => this.#restate(stage, problem, meter));
  }

  *#restate(stage: Stage, problem: Problem, meter: Budget): Generator<Pause> {
    const prefix = stage.waypoints
      ? "a waypoint, "
      : stage.before.rule.length
        ? "a later pass, "
        : "";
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
  #check(
    form: Form,
    family: Family,
    { rule, bits: ruleBits }: Proposal<unknown>,
    meter: Budget,
  ): void {
    const { stage, simplifications } = form;
    const { demonstrations } = this.problem;
    const bits = stage.before.bits + form.bits + ruleBits;
    if (bits > this.#cheapest + HOPELESS_BITS) return;
    const all = stage.inputs.map((input, i) =>
      // A task with very many grids must not keep what is worked out about each.
      runThrough(simplifications, i < 12 ? input : { ...input }, (part) => {
        meter.spend(2e4 + 250 * part.cells.length);
        return family.apply(rule, part);
      }),
    );
    const shapes = shapesIn(rule, inputsOf(form.problem));
    const program = [
      ...stage.before.rule,
      { simplifications, family: family.name, rule, ...(shapes && { shapes }) },
    ];
    if (stage.waypoints) {
      const isReached = stage.waypoints.every((grid, i) => all[i] && sameGrid(all[i], grid));
      if (isReached && bits < 45) this.#follow({ rule: program, bits }, all, 2 * stage.weight);
      return;
    }

    const mistakes = demonstrations.map((pair, i) => mistakeBits(pair, all[i]));
    const results = all.slice(0, demonstrations.length);
    const outputs = all.slice(demonstrations.length);
    const cost = bits + sum(mistakes, (each) => each);
    const matched = sum(mistakes, (each) => +(each === 0));
    const forgiven = this.#forgiven(mistakes);
    this.found.push({
      program,
      matched,
      cost,
      forgiven,
      outputs,
      bits,
      results,
      form,
      work: this.work,
    });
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

  /** Searches for a further pass, unless these results have had one. */
  #follow(
    { rule, bits }: Proposal<Program>,
    results: readonly (Grid | undefined)[],
    weight: number,
  ): boolean {
    if (!results.every((grid) => !!grid) || this.#posed.has(results.map(gridKey).join()))
      return false;
    this.#pose({ before: { rule, bits: bits + PASS_BITS }, inputs: results, weight });
    return true;
  }

  /** From time to time, takes up the best near miss so far. Each gets less work than the one before. */
  *#followUps(root: Stage, meter: Budget): Generator<Pause> {
    const { demonstrations } = this.problem;
    const tried = new Set<Found>();
    const isNear = (each: Found) =>
      !tried.has(each) &&
      each.matched < demonstrations.length &&
      each.program.length < MOST_PASSES &&
      each.results.every((grid, i) => grid && sameShape(grid, demonstrations[i].output));
    for (let round = 1; round <= 8; round++) {
      yield 2e7 * round * round;
      meter.spend(1e5);
      if (round === 1)
        for (const waypoints of waypointsOf(this.problem))
          this.#pose({ ...root, waypoints, weight: 0.025 });
      for (;;) {
        const near = least(this.found.filter(isNear), ({ cost, bits }) => cost + bits);
        if (!near) break;
        tried.add(near);
        const results = [...near.results, ...near.outputs];
        if (this.#follow({ rule: near.program, bits: near.bits }, results, 0.2 / round)) break;
      }
    }
  }
}
