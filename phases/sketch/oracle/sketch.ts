/** Reading sketches: which labels say something, and how far apart two sketches are. */
import { FACET_NAMES, FACETS, type FacetName, type Sketch } from "./oracle.ts";

/** Every label that the facet may hold. */
export function vocabulary(facet: FacetName): string[] {
  const { labels, other } = FACETS[facet];
  return [...Object.keys(labels), other[0], "none", "unknown"];
}

/** A facet's labels without `none` and `unknown`. */
export function informative(sketch: Sketch, facet: FacetName): string[] {
  return sketch[facet].filter((label) => label !== "none" && label !== "unknown");
}

export function informativeFacets(sketch: Sketch): FacetName[] {
  return FACET_NAMES.filter((facet) => informative(sketch, facet).length > 0);
}

/** The facets that hold a label besides `none`, `unknown` and their `..._other`. */
export function concreteFacets(sketch: Sketch): FacetName[] {
  return FACET_NAMES.filter((facet) =>
    informative(sketch, facet).some((label) => label !== FACETS[facet].other[0]),
  );
}

/** Every label as `facet:label`, sorted. `none` and `unknown` are labels here. */
export function tokens(sketch: Sketch): string[] {
  return FACET_NAMES.flatMap((facet) => sketch[facet].map((label) => `${facet}:${label}`)).sort();
}

/** Equal for two sketches exactly when they are the same. */
export function coreSketch(sketch: Sketch): string {
  return tokens(sketch).join(" ");
}

/** One minus the share of tokens in common, from two increasing lists. */
export function jaccardDistance<Token>(a: ArrayLike<Token>, b: ArrayLike<Token>): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] < b[j]) i++;
    else if (a[i] > b[j]) j++;
    else {
      shared++;
      i++;
      j++;
    }
  }
  return 1 - shared / (a.length + b.length - shared);
}
