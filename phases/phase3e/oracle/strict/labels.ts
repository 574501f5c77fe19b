/**
 * The strict label tests. Each facet has a file of its own, with a test for each of the protocol's
 * labels. They are frozen: a changed test is a new oracle.
 */
import { cardinalityRelation } from "./cardinality.ts";
import { completionRelation } from "./completion.ts";
import { correspondenceBasis } from "./correspondence.ts";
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
