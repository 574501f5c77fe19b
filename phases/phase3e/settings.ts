/** The protocol's frozen numbers. No option changes them. */
import type { Prior } from "../arc/mod.ts";
import type { FacetName } from "./oracle/sketch.ts";

/** The pages whose hashes a result records. */
export const SPECS = {
  spec_hash: "specs/phase3e.md",
  parent_spec_hash: "specs/arc.md",
  published_oracle_spec_hash: "specs/phase3e-published-oracle.md",
  strict_oracle_spec_hash: "specs/phase3e-strict-oracle.md",
};

export const THRESHOLDS = {
  epsilon_strict: 0.025,
  epsilon_primary: 0.05,
  epsilon_loose: 0.1,
  k: 3,
  query_weight: 0.4,
  conditioning_weight: 0.6,

  min_informative_facets: 4,
  max_vacuous_fraction: 0.2,
  max_vacuous_fraction_per_prior: 0.25,
  min_extra_facets: 2,
  max_laundering_fraction: 0.1,
  max_unique_core_sketch_fraction: 0.6,
  max_exact_lookup_fraction: 0.2,

  min_disjoint_facets: 4,
  min_fidelity_pass_fraction: 0.5,
  max_local_incompatibility_rate: 0.1,
} as const;

/** Two contexts look alike within this distance. */
export const RADIUS = THRESHOLDS.epsilon_primary;

/** The search for neighbours that the certificate needs. */
export const SEARCH = {
  metric: "signature_palette",
  k: THRESHOLDS.k,
  radius: THRESHOLDS.epsilon_loose,
} as const;

export const RADII = [THRESHOLDS.epsilon_strict, RADIUS, THRESHOLDS.epsilon_loose];

/** The facet that would merely restate each prior. A user's own priors have none. */
export const OWN_FACET: ReadonlyMap<string | null, FacetName> = new Map<Prior, FacetName>([
  ["color_role", "palette_relation"],
  ["counting", "cardinality_relation"],
  ["local_completion", "completion_relation"],
  ["objectness", "object_relation"],
  ["spatial_transform", "spatial_transform_relation"],
  ["symmetry", "symmetry_relation"],
]);
