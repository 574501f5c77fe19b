// Intervals and p-values, held to their stated level on made-up data whose truth is known.
import { describe, expect, test } from "bun:test";
import { exp, log } from "../../engine/numbers/portable.ts";
import { Generator } from "../../engine/numbers/random.ts";
import { lowestShare, studentTail } from "../../phases/run/judging/distributions.ts";
import { underIntervalRule } from "../../phases/run/judging/rule.ts";
import {
  binomialTest,
  bootstrap,
  combine,
  equivalenceTest,
  gate,
  interval,
  mean,
  median,
  percentileInterval,
  power,
  pValue,
  rankCorrelation,
  ratioInterval,
  standardDeviation,
  studentMultiplier,
  total,
} from "../../phases/run/mod.ts";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const misses = ({ low, high }, truth = 0) => low > truth || high < truth;
/** Fewer resamples than the default make an interval a little less steady, and the tests quick. */
const QUICK = { resamples: 200 };

/** Each has the mean 0. */
const DATA = {
  normal: (random) => random.normal(),
  flat: (random) => random.uniform() - 0.5,
  skewed: (random) => -log(1 - random.uniform()) - 1,
};

/** The percentage of seeded trials in which something happens. */
const percentOf = (trials, happens) =>
  100 * power([0], (_, random) => happens(random), { trials })[0].power;

test("Student's and the binomial distribution have their tabled values", () => {
  const multipliers = [1, 2, 4, 29, 1e6].map((freedom) => studentMultiplier(95, freedom));
  const tabled = [12.7062047, 4.3026527, 2.7764451, 2.0452296, 1.9599664];
  expect(multipliers).toEqual(tabled.map((t) => expect.closeTo(t, 6)));
  const tails = [0, 1, -1, Number.POSITIVE_INFINITY].map((t) => studentTail(t, 1));
  expect(tails).toEqual([0.5, 0.25, 0.75, 0].map((p) => expect.closeTo(p, 10)));
  expect(binomialTest(930, 1000, lowestShare(930, 1000), "greater")).toBeCloseTo(0.025, 8);
});

describe("the 95% interval of a mean", () => {
  const missed = (count, draw, rule = interval) =>
    percentOf(count > 10 ? 1000 : 2000, (random) => {
      const values = list(count, () => draw(random));
      return misses(rule(bootstrap(values, mean, QUICK)));
    });

  test.each([5, 10, 30])("misses 3 to 7%% of the time on %d normal or flat values", (count) => {
    expect(missed(count, DATA.normal)).toBeWithin(3, 7);
    expect(missed(count, DATA.flat)).toBeWithin(3, 7);
  });

  test.each([2, 3, 4])("misses no more on %d", (count) => {
    expect(Math.max(missed(count, DATA.normal), missed(count, DATA.flat))).toBeLessThan(7);
  });

  test("is needed: percentiles miss far more", () => {
    expect(missed(5, DATA.normal, percentileInterval)).toBeGreaterThan(14);
  });

  test.each([5, 10, 30])("is no worse than Student's on %d skewed values", (count) => {
    const t = studentMultiplier(95, count - 1);
    const byStudent = percentOf(count > 10 ? 1000 : 2000, (random) => {
      const values = list(count, () => DATA.skewed(random));
      return Math.abs(mean(values)) > (t * standardDeviation(values)) / Math.sqrt(count - 1);
    });
    expect(missed(count, DATA.skewed)).toBeLessThanOrEqual(byStudent);
  });

  test("is Student's with the default resamples, on values without skew", () => {
    const { low, high } = interval(bootstrap([1, 2, 3, 4, 5], mean));
    expect([low, high]).toEqual([expect.closeTo(1.04, 1), expect.closeTo(4.96, 1)]);
  });

  test.each([5, 30])("of %d zeros and ones misses at most 5%%, whatever the chance", (count) => {
    const intervals = list(count + 1, (hits) => {
      const values = list(count, (i) => Number(i < hits));
      return interval(bootstrap(values, mean, QUICK));
    });
    expect(Math.max(...intervals.map(({ high }) => high))).toBe(1);
    for (const chance of list(49, (i) => (i + 1) / 50)) {
      const atLeast = (hits) => (hits > count ? 0 : binomialTest(hits, count, chance, "greater"));
      const masses = intervals.map((one, k) => misses(one, chance) * (atLeast(k) - atLeast(k + 1)));
      expect(total(masses)).toBeLessThanOrEqual(0.05);
    }
  });

  test("does not take one win and no loss for a gain", () => {
    expect(interval(bootstrap([0, 0, 0, 1, 0, 0], mean)).low).toBeLessThan(0);
  });
});

test("clusters that are all alike never give an interval without width", () => {
  const of = (count, value) =>
    interval(
      bootstrap(
        list(count, () => value),
        (x) => mean(x),
      ),
    );
  expect(of(10, 100).low).toBeCloseTo(69.15, 2);
  expect([of(4, 100), of(10, 0)]).toEqual([null, null]);
  const perfect = interval(rankCorrelation(list(10, (i) => [[i, i]])));
  expect([perfect.low, perfect.high]).toEqual([expect.closeTo(0.69, 2), 1]);
});

test("ratios and rank correlations are covered too", () => {
  const ratio = (pairs) => total(pairs.map(([a]) => a)) / total(pairs.map(([, b]) => b));
  const ofRatio = percentOf(600, (random) => {
    const sizes = list(8, () => 1 + 4 * random.uniform());
    const pairs = sizes.map((size) => [2 * size + random.normal(), size]);
    return misses(interval(bootstrap(pairs, ratio, QUICK)), 2);
  });
  const ofRanks = percentOf(300, (random) => {
    const clusters = list(10, () => list(4, () => [random.normal(), random.normal()]));
    return misses(interval(rankCorrelation(clusters, QUICK)));
  });
  expect(Math.max(ofRatio, ofRanks)).toBeLessThan(7.5);
});

test("a skewed ratio's interval stays above 0, and covers", () => {
  const ratio = (pairs) => median(pairs.map(([a]) => a)) / median(pairs.map(([, b]) => b));
  const lows = { plain: [], ratio: [] };
  const missed = percentOf(400, (random) => {
    const pairs = list(10, () => [5 * exp(random.normal()), exp(random.normal())]);
    const estimate = bootstrap(pairs, ratio, QUICK);
    lows.plain.push(interval(estimate).low);
    lows.ratio.push(ratioInterval(estimate).low);
    return misses(ratioInterval(estimate), 5);
  });
  expect([Math.min(...lows.plain) > 0, Math.min(...lows.ratio) > 0]).toEqual([false, true]);
  expect(missed).toBeLessThan(7);
  const oftenZero = bootstrap([0, 0, 0, 0, 0, 3], mean);
  expect(ratioInterval(oftenZero)).toEqual(interval(oftenZero));
});

describe("with resampled seeds", () => {
  const overSeeds = (rows, seeds) => {
    let sum = 0;
    for (const row of rows) for (const seed of seeds) sum += row[seed];
    return sum / (rows.length * seeds.length);
  };

  test.each([
    ["seeds", 1, 0],
    ["clusters", 0, 1],
    ["both", 0.5, 1],
    ["neither", 0, 0],
  ])(
    "where %s differ, it holds its level with 5, and misses no more with 3",
    (_, bySeed, byRow) => {
      const missed = (seeds, trials) =>
        percentOf(trials, (random) => {
          const shifts = list(seeds, () => bySeed * random.normal());
          const rows = list(8, () => byRow * random.normal()).map((own) =>
            shifts.map((shift) => own + shift + random.normal()),
          );
          const estimate = bootstrap(rows, overSeeds, { resamples: 100, seeds });
          return misses(interval(combine([estimate], (x) => 2 * x)));
        });
      expect(missed(5, 1500)).toBeWithin(2.5, 7);
      expect(missed(3, 500)).toBeLessThan(7);
    },
  );
});

test("p-values agree with intervals, against 0 and against a margin", () => {
  const random = new Generator("agree");
  const seen = new Set();
  for (let trial = 0; trial < 200; trial++) {
    const values = list(2 + random.integer(12), () => 0.5 + DATA.skewed(random));
    const estimate = bootstrap(values, mean, QUICK);
    const { low, high } = interval(estimate, 90);
    const found = [pValue(estimate) < 0.05, equivalenceTest(estimate, 1) < 0.05];
    expect(found).toEqual([misses(interval(estimate)), low > -1 && high < 1]);
    seen.add(`${found}`);
  }
  expect(seen.size).toBe(4);
});

test("simulated power is that of the tables", () => {
  // A t test finds an effect of one standard deviation 40% of the time with 5 values, and 80% with 10.
  const found = power([5, 10], (count, random) => {
    const gains = list(count, () => 1 + random.normal());
    return pValue(bootstrap(gains, mean, QUICK)) < 0.05;
  });
  expect(found.map(({ size }) => size)).toEqual([5, 10]);
  expect(found.map(({ power }) => power)).toEqual([0.4, 0.8].map((p) => expect.closeTo(p, 0.9)));
  expect(() => power([5], () => ({ status: "fail" }))).toThrow("returns true or false");
});

test("a gate says why an interval is wide, or absent", () => {
  const said = (values, resampling) => {
    const figure = interval(bootstrap(values, mean, resampling));
    return gate({ name: "x", subject: "It", figure, threshold: { interval_above: 0 } }).sentence;
  };
  expect(said([1, 2, 4])).toContain("wide because it rests on only 3 clusters");
  expect(said([1, 2, 4, 5, 6], { seeds: 2 })).toContain("only 2 seeds");
  expect(said([1, 2, 4, 5, 6])).not.toContain("because");
  for (const values of [[1], [2, 2, 2]])
    expect(said(values)).toContain("too few, or too much alike");
});

test("a level or a margin that could not be meant is refused", () => {
  const estimate = bootstrap([1, 2, 3], mean);
  expect(() => interval(estimate, 0.95)).toThrow("a percentage, such as 95");
  expect(() => equivalenceTest(estimate, 0)).toThrow("above 0");
});

test("a result without a recorded rule is judged by percentiles, in workers too", async () => {
  const estimate = bootstrap([1, 2, 3, 4, 5], mean);
  const judged = () => [interval(estimate), pValue(estimate)];
  const now = judged();
  expect(await underIntervalRule(undefined, judged)).toEqual([
    { estimate: 3, low: 1.8, high: 4.2 },
    2 / 2001,
  ]);
  expect([await underIntervalRule("student", judged), judged()]).toEqual([now, now]);

  const rule = JSON.stringify(import.meta.resolve("../../phases/run/judging/rule.ts"));
  const source = new Blob([`import { intervalRule } from ${rule}; postMessage(intervalRule());`]);
  const inWorker = await underIntervalRule(undefined, () => {
    const worker = new Worker(URL.createObjectURL(source));
    return new Promise((resolve) =>
      worker.addEventListener("message", ({ data }) => resolve(data)),
    );
  });
  expect(inWorker).toBe("percentile");
});
