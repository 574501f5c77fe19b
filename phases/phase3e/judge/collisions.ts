/** Contexts that the signature cannot tell apart, and whose targets differ. */
import { compareText, type Grid, gridFeatures, sameGrid } from "../../arc/mod.ts";
import type { Collision } from "./evidence.ts";

type Answered = { readonly id: string; readonly target: Grid };

const byId = (a: Answered, b: Answered) => compareText(a.id, b.id);

export function findCollisions(
  contexts: readonly (Answered & { identity: string })[],
): Collision[] {
  const fibers = Map.groupBy(contexts.toSorted(byId), (context) => context.identity);
  return [...fibers.values()].flatMap((fiber) =>
    fiber.flatMap((a, i) =>
      fiber
        .slice(i + 1)
        .filter((b) => !sameGrid(a.target, b.target))
        .map((b) => ({
          from: a.id,
          to: b.id,
          inRepresentation: gridFeatures(a.target).identity !== gridFeatures(b.target).identity,
        })),
    ),
  );
}
