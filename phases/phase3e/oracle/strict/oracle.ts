/** The strict oracle: our own reading of the protocol, frozen before it saw a held-out task. */
import { compareText, type Pair } from "../../../arc/mod.ts";
import { THRESHOLDS } from "../../settings.ts";
import type { Oracle, Sketched } from "../oracle.ts";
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
const lookUp: Oracle["lookUp"] = (contexts, sameTarget) => {
  // Contexts with one sketch are equally far from any other, so we compare groups. Groups and
  // their members are in order of id, so that the first one found wins a tie.
  const groups = groupBySketch(contexts.toSorted((a, b) => compareText(a.id, b.id)));
  const labels = tokenNumbers(groups.map(([{ sketch }]) => tokens(sketch)));

  function nearestGroup(own: number) {
    let [nearest, jaccard] = [-1, Infinity];
    for (let group = 0; group < groups.length; group++) {
      const distance = group === own ? Infinity : jaccardDistance(labels[own], labels[group]);
      if (distance < jaccard) [nearest, jaccard] = [group, distance];
    }
    return nearest < 0 ? undefined : { other: groups[nearest][0], jaccard };
  }

  return groups.flatMap((members, own) =>
    members.map((context) => {
      const twin = members.find((member) => member !== context);
      const { other, jaccard = null } =
        (twin ? { other: twin, jaccard: 0 } : nearestGroup(own)) ?? {};
      const solved = other !== undefined && sameTarget(context, other);
      const source = { nearest_context_id: other?.id ?? null, jaccard_distance: jaccard };
      return { id: context.id, solved, findsItself: false, source };
    }),
  );
};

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
