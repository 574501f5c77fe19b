/**
 * What an oracle is: its label tests, with its own reading of the formulas that the protocol leaves
 * open. The judge is handed one, and never asks which.
 */
import type { Pair } from "../../arc/mod.ts";
import type { Cell, Figure } from "../../run/mod.ts";
import type { FacetName, Sketch } from "./sketch.ts";

/** All that an oracle sees of a context: raw grids. */
export interface Example {
  readonly conditioning: readonly Pair[];
  /** The query, and its target as the output. */
  readonly answer: Pair;
}

/** What an oracle says of a context. */
export interface Sketched {
  readonly sketch: Sketch;
  /** Coarse bins that go to the table and enter no figure. */
  readonly diagnostics?: Record<string, unknown>;
}

/** Whether a table from sketches to targets would answer one context. */
export interface Lookup {
  readonly id: string;
  readonly solved: boolean;
  /** The answer that it would find is the context's own. */
  readonly findsItself: boolean;
  /** Where the answer would come from, as columns of the leakage audit. */
  readonly source: Record<string, Cell>;
}

export interface Oracle {
  readonly name: "published" | "strict";
  readonly description: string;
  /** The folder of a binding result. */
  readonly bindingPath: string;
  /** Takes the contexts of one task, which may share work. */
  label(examples: readonly Example[]): Sketched[];
  /** It treats the query's pair as any other, so a task's leave-one-out contexts share a sketch. */
  readonly poolsPairs: boolean;

  /** The facets that count as saying more than the prior does. */
  countedFacets(sketch: Sketch): FacetName[];
  lookUp<Item extends Sketched & { readonly id: string }>(
    contexts: readonly Item[],
    sameTarget: (a: Item, b: Item) => boolean,
  ): Lookup[];
  /** Whether something in the record could spell out a target. */
  leaks(record: Sketched): boolean;
  /** The universe that is searched for such leaks. */
  readonly leakUniverse: "primary" | "all";
  /** The sorted tokens over which two sketches' Jaccard distance is taken. */
  tokens(sketch: Sketch): string[];

  /** How many of its k neighbours must be close for a neighbourhood to pass fidelity. */
  readonly closeNeighborsNeeded: number;
  /** Which neighbours a neighbourhood's rates are taken over. */
  readonly ratedNeighbors: "close" | "nearest";
  /** Such a rate, where there is nothing to take it over. */
  readonly rateOfNothing: Figure;
  /** Of the neighbours' distances, which come in increasing order. */
  median(distances: number[]): Figure;

  /** What its gates cannot show, whatever the tasks. */
  readonly weaknesses: string;
  /** What the source study reports with it, by register and by receipt field. */
  readonly reported: Partial<Record<"protocol" | "expanded", Record<string, number>>>;
}
