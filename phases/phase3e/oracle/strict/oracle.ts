/** The strict oracle: our own reading of the protocol, frozen before it saw a held-out task. */
import { compareText, type Pair } from "../../../arc/mod.ts";
import { THRESHOLDS } from "../../settings.ts";
import type { Keyed, Lookup, Oracle, SameTarget, Sketched } from "../oracle.ts";
import {
  concreteFacets,
  FACET_NAMES,
  groupBySketch,
  jaccardDistance,
  type Sketch,
  tokenNumbers,
  tokens,
  vocabulary,
} from "../sketch.ts";
import { Change } from "./change.ts";
import type { Facet } from "./evidence.ts";
import { FACETS } from "./labels.ts";

function labelFacet({ labels, other, absent }: Facet, pairs: readonly Change[]): string[] {
  const concrete = Object.keys(labels).filter((label) => labels[label](pairs));
  if (concrete.length > 0) return concrete.sort();
  const [otherLabel, otherTest] = other;
  if (otherTest(pairs)) return [otherLabel];
  return absent?.(pairs) ? ["none"] : ["unknown"];
}

function sketchOf(pairs: readonly Change[]): Sketch {
  const entries = Object.entries(FACETS).map(([name, facet]) => [name, labelFacet(facet, pairs)]);
  return Object.fromEntries(entries) as Sketch;
}

/**
 * One sketch for each set of pairs: a context's conditioning pairs, with its query and target as
 * one more. Sets that share pair objects, as a task's contexts do, share the work on them.
 */
export function sketchAll(pairSets: readonly (readonly Pair[])[]): Sketch[] {
  const pairs = [...new Set(pairSets.flat())];
  const changes = pairs.map((pair) => new Change(pair));
  const sketches = new Map<string, Sketch>();
  return pairSets.map((set) => {
    const members = set.map((pair) => pairs.indexOf(pair)).sort();
    return sketches.getOrInsertComputed(members.join(), () =>
      sketchOf(members.map((member) => changes[member])),
    );
  });
}

/** Each context takes its answer from the nearest other one by sketch, ties going by id. */
function lookUp<Item extends Keyed>(
  contexts: readonly Item[],
  sameTarget: SameTarget<Item>,
): Lookup[] {
  // Contexts with one sketch are equally far from any other, so we compare groups. Groups and
  // their members are in order of id, so that the first one found wins a tie.
  const groups = groupBySketch(contexts.toSorted((a, b) => compareText(a.id, b.id)));
  const labels = tokenNumbers(groups.map(([{ sketch }]) => tokens(sketch)));

  function nearestTo(context: Item, own: number) {
    const twin = groups[own].find((member) => member !== context);
    if (twin) return { other: twin, jaccard: 0 };
    let best: { other: Item; jaccard: number } | undefined;
    for (let group = 0; group < groups.length; group++) {
      if (group === own) continue;
      const jaccard = jaccardDistance(labels[own], labels[group]);
      if (!best || jaccard < best.jaccard) best = { other: groups[group][0], jaccard };
    }
    return best;
  }

  return groups.flatMap((members, own) =>
    members.map((context) => {
      const nearest = nearestTo(context, own);
      return {
        id: context.id,
        solved: nearest !== undefined && sameTarget(context, nearest.other),
        findsItself: false,
        source: {
          nearest_context_id: nearest?.other.id ?? null,
          jaccard_distance: nearest?.jaccard ?? null,
        },
      };
    }),
  );
}

const VOCABULARIES = FACET_NAMES.map((facet) => new Set(vocabulary(facet)));

/** A sketch of nine facets and fixed words has no room for a hash, a grid, a cell or a number. */
function leaks({ sketch }: Sketched): boolean {
  const isClosed = FACET_NAMES.every((facet, i) =>
    sketch[facet].every((label) => VOCABULARIES[i].has(label)),
  );
  return !isClosed || Object.keys(sketch).length !== FACET_NAMES.length;
}

export const strict: Oracle = {
  name: "strict",
  description: "our own tests, each of which must hold on every example",
  bindingPath: "results/arc/phase3e-program-sketch-oracle-v2-strict",
  label: (examples) =>
    sketchAll(examples.map(({ answer, conditioning }) => [answer, ...conditioning])).map(
      (sketch) => ({ sketch }),
    ),
  poolsPairs: true,

  countedFacets: concreteFacets,
  lookUp,
  leaks,
  leakUniverse: "primary",
  tokens,

  closeNeighborsNeeded: THRESHOLDS.k,
  ratedNeighbors: "nearest",
  rateOfNothing: null,
  median: (distances) => distances.at(distances.length >> 1) ?? null,

  weaknesses:
    "The strict oracle gives one sketch to all contexts that hold the same examples of a task, " +
    "which keeps the share of distinct sketches low whatever its tests are.",
  reported: {},
};
