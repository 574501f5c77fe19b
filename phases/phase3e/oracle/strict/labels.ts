/**
 * The strict label tests. Each facet has a file of its own, with a test for each of the protocol's
 * labels. They are frozen: a changed test is a new oracle.
 */
import type { Pair } from "../../../arc/mod.ts";
import type { Sketch } from "../sketch.ts";
import { cardinalityRelation } from "./cardinality.ts";
import { Change } from "./change.ts";
import { completionRelation } from "./completion.ts";
import { correspondenceBasis } from "./correspondence.ts";
import type { Facet } from "./evidence.ts";
import { objectRelation } from "./object.ts";
import { paletteRelation } from "./palette.ts";
import { ruleScope } from "./scope.ts";
import { shapeRelation } from "./shape.ts";
import { spatialRelation } from "./spatial.ts";
import { symmetryRelation } from "./symmetry.ts";

export const FACETS = {
  shape_relation: shapeRelation,
  palette_relation: paletteRelation,
  object_relation: objectRelation,
  cardinality_relation: cardinalityRelation,
  completion_relation: completionRelation,
  spatial_transform_relation: spatialRelation,
  symmetry_relation: symmetryRelation,
  correspondence_basis: correspondenceBasis,
  rule_scope: ruleScope,
};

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
