/** ARC tasks, and digests of their content. */
import { type Grid, gridKey } from "./grid.ts";
import type { RegisterEntry } from "./register.ts";

/** One example of a task's rule. */
export interface Pair {
  readonly input: Grid;
  readonly output: Grid;
}

/** Demonstrations of one rule (`train`), and the pairs on which it is tested. */
export interface Task {
  readonly train: readonly Pair[];
  readonly test: readonly Pair[];
}

/** A task as a solver gets it: its test outputs may be unknown. */
export interface Puzzle {
  readonly train: readonly Pair[];
  readonly test: readonly { readonly input: Grid; readonly output?: Grid }[];
}

/** A task with its id, prior and split. */
export interface RegisteredTask extends Task, RegisterEntry {}

/** The pair as text. Two pairs are equal exactly when their keys are. */
export function pairKey({ input, output }: Pair): string {
  return `${gridKey(input)}>${gridKey(output)}`;
}

/** SHA-256 of the grids alone, so the layout of the file that held them does not count. */
export function taskDigest({ train, test }: Task): string {
  return Bun.SHA256.hash(JSON.stringify([train.map(pairKey), test.map(pairKey)]), "hex");
}

/** Groups of ids that hold the same pairs, in whatever order. */
export function duplicateTasks(tasks: readonly RegisteredTask[]): string[][] {
  const content = ({ train, test }: Task) => [...train, ...test].map(pairKey).sort().join();
  return [...Map.groupBy(tasks, content).values()]
    .filter((group) => group.length > 1)
    .map((group) => group.map((task) => task.taskId));
}

/** Code-unit order, which is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
