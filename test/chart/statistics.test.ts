import { expect, test } from "bun:test";
import { Generator } from "../../engine/mod.ts";
import { matchedMeans, stratify } from "../../phases/chart/matching.ts";
import { seamBetween, seamScale, seamScore } from "../../phases/chart/seam.ts";
import {
  bootstrap,
  mean,
  meanInterval,
  median,
  rankCorrelation,
  ranks,
} from "../../phases/chart/statistics.ts";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));

test("a summary of nothing is null, and one scene has no interval", () => {
  expect([mean([]), median([]), meanInterval([]), meanInterval([[1, 2]])]).toEqual([
    null,
    null,
    null,
    null,
  ]);
  expect(median([10, 1, 2, 9])).toBe(5.5);
});

test("intervals cover at about their stated rate when a scene's states move together", () => {
  const generator = new Generator(0);
  const covered = list(100, () => {
    const scenes = list(25, () => generator.normal()).map((level) =>
      list(20, () => level + 0.1 * generator.normal()),
    );
    const { low, high } = bootstrap(scenes.map(mean), mean);
    return Number(low < 0 && high > 0);
  });
  expect(mean(covered)).toBeWithin(0.87, 0.995);
});

test("repeating a scene's states does not narrow an interval", () => {
  const once = meanInterval(list(12, (i) => [i]));
  expect(meanInterval(list(12, (i) => list(50, () => i)))).toEqual(once);
});

test("rank correlation has its known values", () => {
  expect(ranks([5, 1, 5, 9])).toEqual([1.5, 0, 1.5, 3]);
  expect(
    rankCorrelation([
      [
        [1, 2],
        [2, 1],
      ],
      [
        [3, 40],
        [4, 30],
        [5, 50],
      ],
    ]).estimate,
  ).toBeCloseTo(0.8, 12);
  expect(
    rankCorrelation([
      [
        [1, 7],
        [2, 7],
      ],
      [[3, 7]],
    ]),
  ).toBeNull();
});

test("matching removes a confound, and finds the planted effect", () => {
  const observations = [0, 1, 2, 3].flatMap((context) =>
    list(10, (i) => {
      const originChange = i <= 2 * context;
      return {
        context,
        occupancy: 0,
        distance: 0,
        originChange,
        value: 10 * context + Number(originChange),
      };
    }),
  );
  const { originChange, stable, matched } = matchedMeans(stratify([observations]));
  expect(originChange - stable).toBeCloseTo(1, 12);
  expect(matched).toBe(16);
  expect(
    matchedMeans(
      stratify([observations.map((each) => ({ ...each, exact: `${each.originChange}` }))]),
    ),
  ).toBeNull();
});

test("a seam is a Jaccard deficit plus a share of differing bits", () => {
  const column = (...rows) => rows.map(([z, feature]) => [0, 0, z, feature]);
  const seam = seamBetween(
    column([0, 0b0000], [1, 0b1111], [2, 0]),
    column([0, 0b0001], [1, 0b0011], [5, 0]),
    16,
  );
  expect(seam).toEqual({ deficit: 0.5, jump: 3 / 8 });
  expect(seamBetween([], [], 16)).toEqual({ deficit: 0, jump: null });
  const scale = seamScale([
    { deficit: 0, jump: 0 },
    { deficit: 0.5, jump: 0.25 },
  ]);
  expect(seamScore(seam, scale)).toBe(1 + 2);
  expect(seamScore({ deficit: 1, jump: null }, scale)).toBe(3);
});
