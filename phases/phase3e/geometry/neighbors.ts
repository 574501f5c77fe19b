/** A context's neighbours, and the plain search that defines them. */
import { compareText } from "../../arc/mod.ts";
import { contextDistance } from "./distance.ts";
import type { Layout } from "./fingerprint.ts";

/** A context that can be searched from, and found. */
export interface Point<Item> extends Layout<Item> {
  readonly id: string;
  readonly taskId: string;
  /** Other tasks whose contexts cannot be its neighbours. They are the same for all of its task. */
  readonly related?: readonly string[];
}

/** Two contexts of different tasks, by id. */
export interface Link {
  readonly from: string;
  readonly to: string;
  readonly distance: number;
}

/** What a search looks for: the `k` nearest, and all within `radius` if one is given. */
export interface Wanted {
  readonly k: number;
  readonly radius?: number;
}

export interface Neighborhood {
  /** The k nearest contexts of other tasks, nearest first. */
  readonly nearest: readonly Link[];
  /** Those within the radius whose ids come later, so that each near pair appears once. */
  readonly near: readonly Link[];
}

/** The neighbourhoods of a whole universe. */
export interface Links {
  /** Each context's k nearest, nearest first. */
  readonly neighbors: readonly Link[];
  /** Every unordered pair within the radius. */
  readonly nearPairs: readonly Link[];
}

export function nearestFirst(a: Link, b: Link): number {
  return a.distance - b.distance || compareText(a.from, b.from) || compareText(a.to, b.to);
}

/** From links that start at one context. */
export function neighborhoodOf(links: readonly Link[], { k, radius = -1 }: Wanted): Neighborhood {
  const sorted = links.toSorted(nearestFirst);
  return {
    nearest: sorted.slice(0, k),
    near: sorted.filter(({ from, to, distance }) => from < to && distance <= radius),
  };
}

/** Measures the distance to every context of another task. `search.ts` gives the same, faster. */
export function bruteForce<Item>(
  context: Point<Item>,
  universe: readonly Point<Item>[],
  gridDistance: (a: Item, b: Item) => number,
  wanted: Wanted,
): Neighborhood {
  const links = universe
    .filter(({ taskId }) => taskId !== context.taskId && !context.related?.includes(taskId))
    .map((other) => ({
      from: context.id,
      to: other.id,
      distance: contextDistance(context, other, gridDistance),
    }));
  return neighborhoodOf(links, wanted);
}
