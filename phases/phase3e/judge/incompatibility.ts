/** Whether two contexts that lie close together need different kinds of rule. */
import { FACET_NAMES, type FacetName, informative, type Sketch } from "../oracle/sketch.ts";
import { RADIUS, THRESHOLDS } from "../settings.ts";
import type { Labelled } from "./evidence.ts";
import { isVacuous } from "./gates.ts";

const LOCAL_SCOPES = ["local_pixel", "local_patch", "object_level"];

function overlap(a: Sketch, b: Sketch, facet: FacetName): boolean {
  return informative(a, facet).some((label) => b[facet].includes(label));
}

/** Both say something, and nothing in common. */
function disjoint(a: Sketch, b: Sketch, facet: FacetName): boolean {
  const bothSpeak = informative(a, facet).length > 0 && informative(b, facet).length > 0;
  return bothSpeak && !overlap(a, b, facet);
}

/** The hard-incompatibility pairs. Each is tried both ways round. */
const HARD_PAIRS: Record<string, (a: Sketch, b: Sketch) => boolean> = {
  count_vs_symmetry: (a, b) =>
    a.rule_scope.includes("global_count") &&
    b.rule_scope.includes("global_symmetry") &&
    !FACET_NAMES.some((facet) => facet !== "rule_scope" && overlap(a, b, facet)),
  constructed_vs_extracted: (a, b) =>
    a.shape_relation.includes("shape_constructed_from_count") &&
    b.shape_relation.includes("shape_extracted_from_object") &&
    disjoint(a, b, "object_relation") &&
    disjoint(a, b, "cardinality_relation"),
  symmetry_completion_vs_no_symmetry: (a, b) =>
    a.symmetry_relation.includes("symmetry_completion") &&
    informative(b, "symmetry_relation").length === 0,
  template_vs_local_scope: (a, b) =>
    a.completion_relation.includes("complete_global_template") &&
    b.rule_scope.every((label) => LOCAL_SCOPES.includes(label)),
};

export function disjointFacets(a: Sketch, b: Sketch): FacetName[] {
  return FACET_NAMES.filter((facet) => disjoint(a, b, facet));
}

/** Compares contexts of two different tasks. */
export function compareSketches(a: Labelled, b: Labelled, distance: number) {
  const apart = disjointFacets(a.sketch, b.sketch);
  const hardPairs = Object.keys(HARD_PAIRS).filter(
    (name) => HARD_PAIRS[name](a.sketch, b.sketch) || HARD_PAIRS[name](b.sketch, a.sketch),
  );
  const incompatible =
    distance <= RADIUS &&
    !isVacuous(a) &&
    !isVacuous(b) &&
    (apart.length >= THRESHOLDS.min_disjoint_facets || hardPairs.length > 0);
  return { disjointFacets: apart, hardPairs, incompatible };
}
