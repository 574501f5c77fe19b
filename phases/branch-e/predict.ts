/** From an arm's view of a question to its prediction. Nothing here is given a true demonstration. */
import {
  ARMS as DISTANCES,
  forgottenBits,
  type Grid,
  gridKey,
  gridToRows,
  objectSignature,
  type Pair,
  parseGrid,
} from "../arc/mod.ts";
import { selectBaseline } from "../edit/mod.ts";
import { InputError, type UnitTools } from "../run/mod.ts";
import { Budget } from "../solver/mod.ts";
import type { Arm } from "./arm.ts";
import { BASELINE, DIAGNOSTIC } from "./arms.ts";
import type { Answer, Solver, Told } from "./methods.ts";
import type { Label, Question } from "./questions.ts";

/** Beside the solver's work, every arm is allowed this share of it for its reconstruction. */
const RECONSTRUCTION_SHARE = 0.2;

/** All that a worker is sent: a question, with one arm's view in place of its demonstrations. */
export interface Unit {
  readonly question: Omit<Question, "demonstrations">;
  readonly arm: string;
  readonly view: unknown;
}

export async function unitOf(whole: Question, name: string, arm: Arm): Promise<Unit> {
  const { demonstrations, ...question } = whole;
  return { question, arm: name, view: await arm.view(demonstrations, question.id) };
}

/** What is written before any target is opened. */
export interface Prediction extends Label, Pick<Answer, "cost" | "fits" | "spent"> {
  readonly arm: string;
  /** For each query, the attempts, as `keyFor` writes them. */
  readonly attempts: readonly (readonly string[])[];
  /** False if the arm promises guesses that have its view, and one does not. */
  readonly faithful: boolean;
  /** How much the view forgets, if that can be counted. */
  readonly bits?: number;
}

/** A prediction, with how it came about. */
export interface Explained extends Pick<Answer, "rebuilt"> {
  readonly prediction: Prediction;
  /** For each query and attempt. */
  readonly programs: readonly (readonly Omit<Told, "grid">[])[];
}

/** The form in which an arm's answers are compared with targets. */
export const keyFor = (arm: string, grid: Grid): string =>
  arm === DIAGNOSTIC ? objectSignature(grid) : gridKey(grid);

/** A user's way back may give anything, and the solver takes only grids. */
function checkGuess(guess: readonly Pair[], where: string): void {
  if (!Array.isArray(guess)) throw new InputError(`${where} is no list of { input, output }`);
  for (const [i, pair] of guess.entries()) {
    for (const side of ["input", "output"] as const) {
      const [{ height, width, cells }, place] = [pair?.[side] ?? {}, `${where}: ${side} ${i + 1}`];
      if (!(cells instanceof Uint8Array) || cells.length !== height * width)
        throw new InputError(`${place} is no Grid. Make one with gridFromRows or makeGrid`);
      parseGrid(gridToRows(pair[side]), place);
    }
  }
}

/** The baseline is given the raw arm's view. */
function baselineAnswer(pairs: readonly Pair[], queries: readonly Grid[]): Answer {
  const baseline = pairs.length > 0 ? selectBaseline(pairs, DISTANCES.raw_grid) : undefined;
  const attempts = queries.map((query) => (baseline ? [{ grid: baseline.apply(query) }] : []));
  return { attempts, rebuilt: [], cost: 0, fits: false, spent: 0 };
}

/** Rebuilds the demonstrations from the view, and solves them. */
export async function predict(
  { question, arm: name, view }: Unit,
  arm: Arm,
  solver: Solver,
  tools?: UnitTools,
): Promise<Explained> {
  const { queries: given, work, ...label } = question;
  const [{ id }, { forgets }] = [label, arm];
  const budget = new Budget(RECONSTRUCTION_SHARE * work);
  const first = await arm.reconstruct(view, budget);
  const second = arm.secondGuess?.(view, budget);
  const guesses = second ? [first, second] : [first];
  let faithful = true;
  for (const guess of guesses) {
    checkGuess(guess, `what the arm ${name} rebuilt for the task ${label.task}`);
    if (arm.isExact) faithful &&= Bun.deepEquals(await arm.view(guess, id), view);
  }

  const queries = given.map((query) => arm.query?.(query, id) ?? query);
  const { attempts, rebuilt, ...figures } =
    name === BASELINE
      ? baselineAnswer(first, queries)
      : await solver({ id, guesses, queries, work, forgets, budget }, tools);
  const keyOf = ({ grid }: Told) => keyFor(name, arm.answer?.(grid, id) ?? grid);
  return {
    prediction: {
      ...label,
      arm: name,
      attempts: attempts.map((both) => both.map(keyOf)),
      ...figures,
      faithful,
      ...(forgets && { bits: forgottenBits(first, forgets) }),
    },
    rebuilt,
    programs: attempts.map((both) => both.map(({ grid, ...program }) => program)),
  };
}
