/** The distinct grids that contexts show, and the `grids` command that writes them out. */
import {
  type ArcOptions,
  addArcOptions,
  type Context,
  type Grid,
  gridId,
  gridsById,
  gridsTool,
} from "../../arc/mod.ts";
import { loadContexts } from "../contexts.ts";
import { gridsOf } from "../geometry/fingerprint.ts";

/** By id, in order of id. A context holds no target, so no test output can be among them. */
export function shownGrids(contexts: readonly Context[]): Map<string, Grid> {
  return gridsById(contexts.flatMap(gridsOf));
}

/** A context, with the other tasks that show a grid which its own task shows. */
export type Related<One> = One & { readonly related?: readonly string[] };

/** Any representation finds such tasks near, even noise, and their rules are often alike. */
export function withRelated<One extends Context>(contexts: readonly One[]): Related<One>[] {
  const shown = contexts.flatMap((one) => gridsOf(one).map((grid) => ({ grid, by: one.taskId })));
  const related = new Map(contexts.map(({ taskId }) => [taskId, new Set<string>()]));
  for (const uses of Map.groupBy(shown, ({ grid }) => gridId(grid)).values()) {
    const sharers = new Set(uses.map(({ by }) => by));
    for (const a of sharers) for (const b of sharers) if (a !== b) related.get(a)?.add(b);
  }
  return contexts.map((one) => ({ ...one, related: [...(related.get(one.taskId) ?? [])].sort() }));
}

export const listGrids = gridsTool<ArcOptions>({
  needed: "a vector for `locality`",
  options: addArcOptions,
  async load(options) {
    const { contexts, notices } = await loadContexts(options, "grids");
    return { grids: contexts.flatMap(gridsOf), notices };
  },
});
