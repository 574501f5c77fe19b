/** From a task to its questions. Their targets are given apart, for the seal. */
import type { Grid, RegisteredTask } from "../arc/mod.ts";
import { sha256 } from "../run/mod.ts";
import type { Problem } from "../solver/mod.ts";

/** One lane leaves a demonstration out, and the other asks for the task's own test outputs. */
export const LANES = ["test_lodo", "pttest"] as const;
export type Lane = (typeof LANES)[number];

/** Which question a row is about. A set is the main tasks, a planted suite, or the protocols' six. */
export interface Label {
  readonly id: string;
  readonly set: string;
  readonly task: string;
  readonly lane: Lane;
}

/** A question, and the work that the search is allowed for it. */
export interface Question extends Label, Problem {
  readonly work: number;
}

/** A task's questions, each with its targets. With `every`, each pair is left out and asked alone. */
export function questionsOf(
  { taskId: task, train, test }: RegisteredTask,
  set: string,
  work: number,
  every = false,
): { question: Question; targets: Grid[] }[] {
  const ask = (lane: Lane, index: number, demonstrations: typeof train, asked: typeof test) => {
    const label = { id: `${set}:${lane}:${task}:${index}`, set, task, lane };
    const question = { ...label, work, demonstrations, queries: asked.map(({ input }) => input) };
    return { question, targets: asked.map(({ output }) => output) };
  };
  const leftOut = every
    ? [...train.keys()]
    : [Number.parseInt(sha256(task).slice(0, 8), 16) % train.length];
  const tests = every ? test.map((pair) => [pair]) : [test];
  return [
    ...leftOut.map((i) => ask("test_lodo", i, train.toSpliced(i, 1), [train[i]])),
    ...tests.map((asked, i) => ask("pttest", i, train, asked)),
  ];
}

/** What the learner's time grows with: the number of examples, times the greatest height and width. */
export function sizeOf({ demonstrations, queries }: Problem): number {
  const grids = [...demonstrations.flatMap(({ input, output }) => [input, output]), ...queries];
  const most = (side: "height" | "width") => Math.max(...grids.map((grid) => grid[side]));
  return (demonstrations.length + queries.length) * most("height") * most("width");
}
