/** The study's contexts, with their targets sealed behind the barrier. */
import {
  type ArcOptions,
  type Context,
  contextsOf,
  loadArc,
  type Pair,
  queryPairOf,
  type RegisterEntry,
} from "../arc/mod.ts";
import { type Barrier, InputError, seal } from "../run/mod.ts";

/** A context after the barrier. */
export interface OpenContext extends Context {
  /** The query, and its target as the output. */
  readonly answer: Pair;
}

/** `U_primary` decides the branch; the validation lanes are diagnostic. */
export function isPrimary({ split }: Pick<Context, "split">): boolean {
  return split === "test";
}

/** The tasks go no further than this function, so a study holds no target until it calls `open`. */
export async function loadContexts(options: ArcOptions, ...subcommand: string[]) {
  const { tasks, ...data } = await loadArc(options, ["phase3e", ...subcommand].join(" "));
  if (!tasks.some(isPrimary)) {
    throw new InputError(
      "the register has no task in the test split, so there is nothing to judge",
    );
  }
  const scored = tasks
    .filter((task) => task.split !== "train")
    .flatMap((task) => contextsOf(task).map((context) => ({ context, task })));
  const sealed = seal(scored.map(({ context, task }) => [context.id, queryPairOf(task, context)]));
  return {
    ...data,
    register: tasks.map(({ taskId, prior, split }): RegisterEntry => ({ taskId, prior, split })),
    /** `U_all`: the contexts of the validation and test tasks. */
    contexts: scored.map(({ context }) => context),
    open: (barrier: Barrier, contexts: readonly Context[]): OpenContext[] =>
      contexts.map((context) => ({ ...context, answer: sealed.open(barrier, context.id) })),
  };
}
