/** The two checks that compare targets: collisions, and the lookup by sketch. */
import { compareText, type Grid, gridFeatures, sameGrid } from "../../arc/mod.ts";
import type { Sketch } from "../oracle/oracle.ts";
import { coreSketch, jaccardDistance, tokens } from "../oracle/sketch.ts";
import type { Collision, Lookup } from "./evidence.ts";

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

/** For each context, whether the nearest other one by sketch (ties by id) has the same target. */
export function lookUp(contexts: readonly (Answered & { sketch: Sketch })[]): Lookup[] {
  // Contexts with one sketch are equally far from any other, so we compare groups. Groups and
  // their members are in order of id, so that the first one found wins a tie.
  const numbers = new Map<string, number>();
  const toNumber = (token: string) => numbers.getOrInsert(token, numbers.size);
  const bySketch = Map.groupBy(contexts.toSorted(byId), ({ sketch }) => coreSketch(sketch));
  const groups = [...bySketch.values()].map((members) => ({
    members,
    labels: Int32Array.from(tokens(members[0].sketch), toNumber).sort(),
  }));

  function nearestTo(context: Answered, group: (typeof groups)[number]) {
    const twin = group.members.find((member) => member !== context);
    if (twin) return { other: twin, jaccard: 0 };
    let best: { other: Answered; jaccard: number } | undefined;
    for (const { members, labels } of groups) {
      if (members === group.members) continue;
      const jaccard = jaccardDistance(group.labels, labels);
      if (!best || jaccard < best.jaccard) best = { other: members[0], jaccard };
    }
    return best;
  }

  return groups.flatMap((group) =>
    group.members.map((context) => {
      const nearest = nearestTo(context, group);
      return {
        id: context.id,
        nearest: nearest && { id: nearest.other.id, jaccard: nearest.jaccard },
        solved: nearest !== undefined && sameGrid(nearest.other.target, context.target),
      };
    }),
  );
}
