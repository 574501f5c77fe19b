/**
 * Contexts: conditioning pairs and one query input. A context holds no target and no link to its
 * task, so code that is handed only contexts cannot look at the answer.
 */
import type { Grid } from "./grid.ts";
import type { Split } from "./register.ts";
import type { Pair, RegisteredTask, Task } from "./task.ts";

/** A split's lanes: one leaves a demonstration out (LODO), the other asks for a test output. */
export const LANES = {
  train: { lodo: "train_lodo", pttest: "train_pttest" },
  validation: { lodo: "validation_lodo", pttest: "validation_pttest" },
  test: { lodo: "test_lodo", pttest: "pttest" },
} as const;

/** One of the names in `LANES`. */
export type Lane = (typeof LANES)[Split]["lodo" | "pttest"];

/** One question about a task: some of its pairs, and an input whose output is hidden. */
export interface Context {
  /** `<lane>:<task id>:<index>`. */
  readonly id: string;
  readonly lane: Lane;
  readonly split: Split;
  readonly taskId: string;
  readonly prior: string | null;
  /** Which training pair is left out, or which test input is asked. */
  readonly index: number;
  readonly conditioning: readonly Pair[];
  readonly query: Grid;
}

/** A task's LODO contexts, then its pttest contexts. Train tasks are for development only. */
export function contextsOf({ taskId, prior, split, train, test }: RegisteredTask): Context[] {
  const context = (lane: Lane, index: number, conditioning: readonly Pair[], query: Grid) => {
    const id = `${lane}:${taskId}:${index}`;
    return { id, lane, split, taskId, prior, index, conditioning, query };
  };
  const { lodo, pttest } = LANES[split];
  return [
    ...train.map(({ input }, index) => context(lodo, index, train.toSpliced(index, 1), input)),
    ...test.map(({ input }, index) => context(pttest, index, train, input)),
  ];
}

/** The query with its hidden output. It takes the task, which only scoring code should hold. */
export function queryPairOf(task: Task, { lane, split, index }: Context): Pair {
  return (lane === LANES[split].lodo ? task.train : task.test)[index];
}

/** The hidden output. It takes the task, which only scoring code should hold. */
export function targetOf(task: Task, context: Context): Grid {
  return queryPairOf(task, context).output;
}
