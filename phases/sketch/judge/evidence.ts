/** All that the verdict rests on. It is written to the tables, and can be read back from them. */
import type { Context } from "../../arc/mod.ts";
import type { Link } from "../geometry/neighbors.ts";
import type { Sketch } from "../oracle/oracle.ts";

export interface Labelled extends Pick<Context, "id" | "lane" | "split" | "taskId" | "prior"> {
  readonly sketch: Sketch;
}

/** What the nearest other context by sketch would answer for one context. */
export interface Lookup {
  readonly id: string;
  readonly nearest?: { readonly id: string; readonly jaccard: number };
  readonly solved: boolean;
}

/** Two contexts of one identity whose targets differ. */
export interface Collision {
  readonly from: string;
  readonly to: string;
  /** The targets differ in identity too, not only as grids. */
  readonly inRepresentation: boolean;
}

/** What the three gates judge. */
export interface OracleEvidence {
  readonly contexts: readonly Labelled[];
  readonly lookups: readonly Lookup[];
}

/** For one universe of contexts. */
export interface Evidence extends OracleEvidence {
  /** Each context's k nearest, nearest first. */
  readonly neighbors: readonly Link[];
  /** Every unordered pair within the loose radius. */
  readonly nearPairs: readonly Link[];
  readonly collisions: readonly Collision[];
}
