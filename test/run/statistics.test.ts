import { describe, expect, test } from "bun:test";
import {
  binomialTest,
  bootstrap,
  combine,
  holm,
  interval,
  mean,
  median,
  permutationTest,
  pValue,
  rankCorrelation,
  signTest,
} from "../../phases/run/mod.ts";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));

test("a summary of nothing is null, and one cluster has no interval", () => {
  const intervals = [[], [1]].map((clusters) => interval(bootstrap(clusters, mean)));
  expect([mean([]), median([]), ...intervals]).toEqual([null, null, null, null]);
  expect(median([10, 1, 2, 9])).toBe(5.5);
});

describe("the bootstrap", () => {
  test("pairs two estimates, so that their difference is sharp where each is wide", () => {
    const [ours, theirs] = [0.1, 0].map((gain) =>
      bootstrap(
        list(20, (i) => i + gain),
        mean,
      ),
    );
    const gain = combine([ours, theirs], (a, b) => a - b);
    expect(interval(theirs).high - interval(theirs).low).toBeGreaterThan(4);
    expect(interval(gain).high - interval(gain).low).toBeLessThan(0.04);
    expect(pValue(gain)).toBeLessThan(1e-6);
    expect(pValue(combine([ours], () => 0))).toBe(1);
  });

  test("over seeds too does not mistake one lucky seed for a gain", () => {
    const gains = list(30, (i) => [3 + i / 30, -0.1, -0.1]); // [cluster][seed]
    const gain = (sample, seeds) => mean(sample.flatMap((row) => seeds.map((seed) => row[seed])));
    const overClusters = interval(bootstrap(gains, (sample) => gain(sample, [0, 1, 2])));
    const overBoth = interval(bootstrap(gains, gain, { seeds: 3 }));
    expect(overBoth.estimate).toBe(overClusters.estimate);
    expect([overClusters.low > 0, overBoth.low > 0]).toEqual([true, false]);
  });
});

test("Holm's correction", () => {
  expect(holm([0.04, 0.01])).toEqual([0.04, 0.02]);
  expect(holm([0.03, 0.04])).toEqual([0.06, 0.06]);
  expect(holm([0.7, 0.6])).toEqual([1, 1]);
});

test("rank correlation has its known values, with ties too", () => {
  const of = (xs, ys) => rankCorrelation(xs.map((x, i) => [[x, ys[i]]])).value;
  expect(of([1, 2, 3, 4, 5], [2, 1, 40, 30, 50])).toBeCloseTo(0.8, 12);
  expect(of([5, 1, 5, 9], [2, 1, 3, 4])).toBeCloseTo(Math.sqrt(0.9), 12);
  expect(of([1, 2, 3], [7, 7, 7])).toBeNull();
});

test("the permutation test is exact for few clusters, and close to the sign test for many", () => {
  // Of the 8 sums ±0.1 ± 0.2 ± 0.3, five are at least 0; two of those are 0 but for rounding.
  expect(permutationTest([0.1, 0.2, -0.3], "greater")).toBe(5 / 8);
  const sides = ["greater", "less", "two-sided"];
  expect(sides.map((side) => permutationTest([1, 2, 3, 4], side))).toEqual([1 / 16, 1, 1 / 8]);
  const signs = list(40, (i) => (i < 25 ? 1 : -1));
  expect(Math.abs(permutationTest(signs) - signTest(25, 15))).toBeLessThan(0.015);
  expect(permutationTest(list(40, () => 1))).toBe(1 / 10_001);
});

test("binomial tests have their exact values", () => {
  expect(signTest(9, 1, "greater")).toBeCloseTo(11 / 1024, 14);
  expect(signTest(9, 1)).toBeCloseTo(22 / 1024, 14);
  expect(signTest(9, 1, "less")).toBeCloseTo(1023 / 1024, 14);
  expect([signTest(0, 0), signTest(5, 5), signTest(0, 7, "greater")]).toEqual([1, 1, 1]);
  expect(signTest(1000, 0, "greater") * 2 ** 1000).toBeCloseTo(1, 9);
  // With a chance of 1/4, three trials give 0 to 3 successes 27, 27, 9 and 1 times in 64.
  expect(binomialTest(2, 3, 0.25)).toBeCloseTo(10 / 64, 14);
  expect(binomialTest(0, 3, 0.25)).toBe(1);
  expect(() => binomialTest(4, 3, 0.5)).toThrow("4 successes in 3 trials");
});
