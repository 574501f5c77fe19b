/** A context's neighbours, and the plain search that defines them. */
import { compareText, featureDistance } from "../../arc/mod.ts";
import { THRESHOLDS } from "../settings.ts";
import { contextDistance } from "./distance.ts";
import type { Fingerprint } from "./fingerprint.ts";

/** Two contexts of different tasks, by id. */
export interface Link {
  readonly from: string;
  readonly to: string;
  readonly distance: number;
}

export interface Neighborhood {
  /** The k nearest contexts of other tasks, nearest first. */
  readonly nearest: readonly Link[];
  /** Those within the loose radius whose ids come later, so that each near pair appears once. */
  readonly near: readonly Link[];
}

export function nearestFirst(a: Link, b: Link): number {
  return a.distance - b.distance || compareText(a.from, b.from) || compareText(a.to, b.to);
}

/** From links that start at one context. */
export function neighborhoodOf(links: readonly Link[]): Neighborhood {
  const sorted = links.toSorted(nearestFirst);
  return {
    nearest: sorted.slice(0, THRESHOLDS.k),
    near: sorted.filter(
      ({ from, to, distance }) => from < to && distance <= THRESHOLDS.epsilon_loose,
    ),
  };
}

/** Measures the distance to every context of another task. `search.ts` gives the same, faster. */
export function bruteForce(context: Fingerprint, universe: readonly Fingerprint[]): Neighborhood {
  const others = universe.filter((other) => other.taskId !== context.taskId);
  return neighborhoodOf(
    others.map((other) => ({
      from: context.id,
      to: other.id,
      distance: contextDistance(context, other, featureDistance),
    })),
  );
}
