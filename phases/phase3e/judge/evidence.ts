/** All that the verdict rests on. It is written to the tables, and can be read back from them. */
import { type Context, compareText, type Grid, gridFeatures, sameGrid } from "../../arc/mod.ts";
import type { Links } from "../geometry/neighbors.ts";
import type { Lookup, Oracle, Sketched } from "../oracle/oracle.ts";

export type Labelled = Pick<Context, "id" | "lane" | "split" | "taskId" | "prior"> & Sketched;

/** Two contexts of one identity whose targets differ. */
export interface Collision {
  readonly from: string;
  readonly to: string;
  /** The targets differ in identity too, not only as grids. */
  readonly inRepresentation: boolean;
}

/** What the three gates judge. */
export interface OracleEvidence {
  readonly oracle: Oracle;
  readonly contexts: readonly Labelled[];
  /** `U_all`, where `contexts` are only a part of it. */
  readonly wider?: readonly Labelled[];
  readonly lookups: readonly Lookup[];
}

/** For one universe of contexts. No oracle has a part in its links or collisions. */
export interface Evidence extends OracleEvidence, Links {
  readonly collisions: readonly Collision[];
}

type Answered = { readonly id: string; readonly identity: string; readonly target: Grid };

export function findCollisions(contexts: readonly Answered[]): Collision[] {
  const inOrder = contexts.toSorted((a, b) => compareText(a.id, b.id));
  const fibers = Map.groupBy(inOrder, ({ identity }) => identity);
  return [...fibers.values()].flatMap((fiber) =>
    fiber.flatMap((a, i) =>
      fiber
        .slice(i + 1)
        .filter((b) => !sameGrid(a.target, b.target))
        .map((b) => ({
          from: a.id,
          to: b.id,
          inRepresentation: gridFeatures(a.target).identity !== gridFeatures(b.target).identity,
        })),
    ),
  );
}
