/** Blindness: demonstrations that have the same view must give the same prediction, to the byte. */
import { demoTasks, type Grid, type Pair, type RegisteredTask, SYMMETRIES } from "../arc/mod.ts";
import { Budget } from "../solver/mod.ts";
import type { Arm } from "./arm.ts";
import { METHODS } from "./methods.ts";
import { predict, unitOf } from "./predict.ts";
import { type Question, questionsOf } from "./questions.ts";
import { eachSide, neighboursOf, SIGNATURE, turnedPair } from "./reconstruction/moves.ts";

const WORK = 2e6;
const TWINS_OF_A_TASK = 3;

/** The grid with its first and last cells exchanged. */
function jumbled(grid: Grid): Grid {
  const { cells } = grid;
  return { ...grid, cells: cells.with(0, cells[cells.length - 1]).with(-1, cells[0]) };
}

/** Lists of demonstrations that an arm may be unable to tell from these. */
async function* lookalikesOf({ demonstrations: pairs, id }: Question, arm: Arm) {
  yield await arm.reconstruct(await arm.view(pairs, id), new Budget(WORK));
  for (const turn of SYMMETRIES) yield pairs.map((pair) => turnedPair(pair, turn));
  for (const [i, pair] of pairs.entries()) {
    for (const other of neighboursOf(pair, SIGNATURE)) yield pairs.with(i, other);
    yield pairs.with(i, eachSide(pair, jumbled));
  }
}

/** What `checkBlindness` tries. */
export interface BlindnessOptions {
  /** By default, six demo tasks. */
  tasks?: readonly RegisteredTask[];
  /** Other demonstrations that may have the same view. It finds some itself. */
  twins?(demonstrations: readonly Pair[]): readonly (readonly Pair[])[];
}

/**
 * Throws if an arm's prediction changes when its demonstrations give way to *twins*: others with the
 * same view. That finds a way back that peeks, or draws unseeded numbers. It returns how many twins it
 * tried, and throws if it found none.
 */
export async function checkBlindness(arm: Arm, options: BlindnessOptions = {}): Promise<number> {
  const { tasks = demoTasks().filter((_, i) => i % 6 === 0), twins } = options;
  let tried = 0;
  for (const task of tasks) {
    const [, { question }] = questionsOf(task, "main", WORK);
    const seen = (demonstrations: readonly Pair[]) =>
      unitOf({ ...question, demonstrations }, "own", arm);
    const answer = async (pairs: readonly Pair[]) =>
      predict(await seen(pairs), arm, METHODS.search.start());
    const truth = question.demonstrations;
    const [{ view }, expected] = [await seen(truth), await answer(truth)];

    const found = [];
    for (const others of [twins?.(truth) ?? [], lookalikesOf(question, arm)]) {
      for await (const other of others) {
        if (found.length >= TWINS_OF_A_TASK) break;
        if (!Bun.deepEquals(other, truth) && Bun.deepEquals((await seen(other)).view, view))
          found.push(other);
      }
    }
    for (const twin of found) {
      if (Bun.deepEquals(await answer(twin), expected)) continue;
      throw new Error(
        `The arm is not blind: on the task ${task.taskId}, demonstrations with the same view gave another prediction.`,
      );
    }
    tried += found.length;
  }
  if (tried > 0) return tried;
  throw new Error(
    "No other demonstrations were found with the same view, so nothing was checked. If the view forgets anything, give `twins`.",
  );
}
