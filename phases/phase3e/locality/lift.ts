/** Lift: how much more alike neighbours' sketches are than chance. See specs/phase3e-locality.md. */
import {
  bootstrap,
  type Interval,
  interval,
  intervalRule,
  studentMultiplier,
  total,
} from "../../run/mod.ts";
import type { Link } from "../geometry/neighbors.ts";
import { jaccardDistance, tokenNumbers } from "../oracle/sketch.ts";

export interface Labelled {
  readonly id: string;
  readonly taskId: string;
  /** Tasks that cannot be its neighbours, and so are left out of its chance. */
  readonly related?: readonly string[];
  readonly demonstrations: number;
  /** Its sketch, as the oracle's tokens. */
  readonly tokens: string[];
}

export interface ScoredLink extends Link {
  readonly similarity: number;
  readonly chance: number;
}

/** A lift, with all that its interval needs. Its sums are linear, so lifts can be subtracted. */
export interface Lift {
  readonly value: number;
  /** How much each task adds to it: by the links from it, by those to it, and through chance. */
  readonly byTask: ReadonlyMap<string, number>;
  /** How much the links between each two tasks add. Both tasks' shares hold this. */
  readonly byPair: ReadonlyMap<string, number>;
  /** How many tasks it rests on, in effect. They are few if a few are everyone's neighbours. */
  readonly effectiveTasks: number;
}

const sumOfSquares = (values: Iterable<number>): number => total([...values].map((x) => x * x));

function add(sums: Map<string, number>, key: string, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}

/** Scores several representations' links at once, since the similarities are most of the work. */
export function measureLifts(
  contexts: readonly Labelled[],
  neighbors: readonly (readonly Link[])[],
): { links: ScoredLink[]; lift: Lift }[] {
  const places = new Map(contexts.map(({ id }, place) => [id, place]));
  const placeOf = (id: string) => places.get(id) as number;
  const labels = tokenNumbers(contexts.map(({ tokens }) => tokens));
  const pools = Map.groupBy(contexts.keys(), (place) => contexts[place].demonstrations);
  const tallies = neighbors.map((links) => ({
    linksFrom: Map.groupBy(links, ({ from }) => from),
    links: [] as ScoredLink[],
    /** How much each context has added to the chance of all links. */
    inChance: new Float64Array(contexts.length),
  }));

  for (const [source, { id, taskId, related = [] }] of contexts.entries()) {
    const leftOut = new Set([taskId, ...related]);
    const alike = labels.map((other) => 1 - jaccardDistance(labels[source], other));
    for (const [demonstrations, everyone] of pools) {
      const pool = everyone.filter((place) => !leftOut.has(contexts[place].taskId));
      const chance = total(pool.map((place) => alike[place])) / pool.length;
      for (const { linksFrom, links, inChance } of tallies) {
        const found = (linksFrom.get(id) ?? []).filter(
          ({ to }) => contexts[placeOf(to)].demonstrations === demonstrations,
        );
        if (found.length === 0) continue;
        links.push(
          ...found.map((link) => ({ ...link, similarity: alike[placeOf(link.to)], chance })),
        );
        for (const place of pool)
          inChance[place] += (found.length * (alike[place] - chance)) / pool.length;
      }
    }
  }

  return tallies.map(({ links, inChance }) => {
    const value = total(links.map(({ similarity, chance }) => similarity - chance)) / links.length;
    const [byTask, byPair] = [new Map<string, number>(), new Map<string, number>()];
    for (const [place, { taskId }] of contexts.entries())
      add(byTask, taskId, -inChance[place] / links.length);
    for (const { from, to, similarity, chance } of links) {
      const ends = [from, to].map((id) => contexts[placeOf(id)].taskId).sort();
      const residual = (similarity - chance - value) / links.length;
      for (const taskId of ends) add(byTask, taskId, residual);
      add(byPair, JSON.stringify(ends), residual);
    }
    // A task's weight in the variance is the square of the number of links that end in it.
    const arriving = Map.groupBy(links, ({ to }) => contexts[placeOf(to)].taskId);
    const weights = [...arriving.values()].map(({ length }) => length * length);
    const effectiveTasks = (total(weights) * total(weights)) / sumOfSquares(weights);
    return { links, lift: { value, byTask, byPair, effectiveTasks } };
  });
}

/** The paired difference. */
export function minus(a: Lift, b: Lift): Lift {
  const subtract = (part: "byTask" | "byPair") => {
    const sums = new Map(a[part]);
    for (const [key, amount] of b[part]) add(sums, key, -amount);
    return sums;
  };
  return {
    value: a.value - b.value,
    byTask: subtract("byTask"),
    byPair: subtract("byPair"),
    effectiveTasks: Math.min(a.effectiveTasks, b.effectiveTasks),
  };
}

/** The lift with its 95% interval over tasks, of which there must be three or more. */
export function withInterval({ value, byTask, byPair, effectiveTasks }: Lift) {
  const variance = sumOfSquares(byTask.values());
  // A pair of tasks is in the shares of both, but varies only once.
  const countedTwice = Math.min(1 / 2, sumOfSquares(byPair.values()) / variance || 0);
  const scale = (Math.sqrt(1 - countedTwice) * byTask.size) / (byTask.size - 2);
  if (intervalRule() === "percentile") {
    const resampled = bootstrap([...byTask.values()], (drawn) => value + scale * total(drawn));
    const { low, high } = interval(resampled) as Interval;
    return { lift: value, low, high };
  }
  const t = studentMultiplier(95, Math.min(effectiveTasks, byTask.size - 1));
  const reach = t * scale * Math.sqrt(variance);
  return { lift: value, low: value - reach, high: value + reach };
}
