/** The target barrier: no target can be reached until the contexts' fingerprints are on disk. */
import { readFileSync } from "node:fs";
import {
  type Context,
  contextsOf,
  type Pair,
  queryPairOf,
  type RegisteredTask,
} from "../arc/mod.ts";
import { type Barrier, InputError, sha256 } from "../run/mod.ts";

/** A context after the barrier. */
export interface OpenContext extends Context {
  /** The query, and its target as the output. */
  readonly answer: Pair;
}

export interface SealedContexts {
  /** `U_all`: the contexts of the validation and test tasks. */
  readonly contexts: readonly Context[];
  open(barrier: Barrier): OpenContext[];
}

/** `U_primary` decides the branch; the validation lanes are diagnostic. */
export function isPrimary({ split }: Pick<Context, "split">): boolean {
  return split === "test";
}

/** The targets stay inside this closure, and `open` is the only way to them. */
export function seal(tasks: readonly RegisteredTask[]): SealedContexts {
  if (!tasks.some(isPrimary)) {
    throw new InputError(
      "the register has no task in the test split, so there is nothing to judge",
    );
  }
  const hidden = tasks
    .filter((task) => task.split !== "train")
    .flatMap((task) => contextsOf(task).map((context) => ({ context, task })));

  return {
    contexts: hidden.map(({ context }) => context),
    open({ path, sha256: hash }) {
      const text = readFileSync(path, "utf8");
      const lines = text.split("\n").filter((line) => line !== "");
      const onDisk = new Set(lines.map((line) => JSON.parse(line).context_id));
      if (sha256(text) !== hash || !hidden.every(({ context }) => onDisk.has(context.id))) {
        throw new Error(`${path} does not hold every fingerprint, so the targets stay sealed`);
      }
      return hidden.map(({ context, task }) => ({
        ...context,
        answer: queryPairOf(task, context),
      }));
    },
  };
}
