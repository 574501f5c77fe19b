/** Sketches: which labels say something, and how far apart two sketches are. */
import { FACETS } from "./strict/labels.ts";

export type FacetName = keyof typeof FACETS;
export const FACET_NAMES = Object.keys(FACETS) as FacetName[];

/** The kind of rule that a context needs. For each facet, one label or more, in sorted order. */
export type Sketch = Record<FacetName, readonly string[]>;

/** Every label that the protocol allows the facet. The strict oracle has a test for each. */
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

/** Labels as `facet:label`, sorted: all of them, or those that `chosen` gives. */
export function tokens(sketch: Sketch, chosen = (facet: FacetName) => sketch[facet]): string[] {
  return FACET_NAMES.flatMap((facet) => chosen(facet).map((label) => `${facet}:${label}`)).sort();
}

/** Lists of tokens as increasing numbers, which compare faster. */
export function tokenNumbers(lists: readonly string[][]): Int32Array[] {
  const numbers = new Map<string, number>();
  const toNumber = (token: string) => numbers.getOrInsert(token, numbers.size);
  return lists.map((list) => Int32Array.from(list, toNumber).sort());
}

/** The contexts that have one and the same sketch, in order of first appearance. */
export function groupBySketch<Item extends { sketch: Sketch }>(items: readonly Item[]): Item[][] {
  const keyOf = ({ sketch }: Item) => FACET_NAMES.map((facet) => sketch[facet]).join(" ");
  return [...Map.groupBy(items, keyOf).values()];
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
