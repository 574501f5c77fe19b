// Every statistic on data whose answer is known.

import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { Generator } from "../../engine/mod.ts";
import { covariance, dot, eigenvalues, inOwnSpan } from "../../phases/chart/outcomes/algebra.ts";
import { diversity, fid, kidAgainst } from "../../phases/chart/outcomes/distances.ts";
import {
  bounds,
  compare,
  estimate,
  everyScene,
  pooled,
} from "../../phases/chart/outcomes/estimate.ts";
import { meanKid, withKidTrends } from "../../phases/chart/outcomes/figures.ts";
import { combine, pValue } from "../../phases/run/mod.ts";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const cloud = (random, count, width, shift = 0) =>
  list(count, () => list(width, () => shift + random.normal()));
const alone = (rows) => rows.map((row) => [row]);
const value = ({ scenes, of }) => of(everyScene(scenes));
const sum = (values) => values.reduce((a, b) => a + b, 0);

describe("linear algebra", () => {
  test("eigenvalues have the traces of the matrix's first three powers, at any rank", async () => {
    const shapes = fc.tuple(
      fc.integer({ min: 2, max: 14 }),
      fc.integer({ min: 1, max: 12 }),
      fc.nat(),
    );
    const property = fc.property(shapes, ([count, width, seed]) => {
      const matrix = covariance(cloud(new Generator(seed), count, width));
      const squared = matrix.map((a) => matrix.map((b) => dot(a, b)));
      const found = eigenvalues(matrix.map((row) => row.slice()));
      expect(sum(found)).toBeCloseTo(sum(matrix.map((row, i) => row[i])), 8);
      expect(sum(found.map((x) => x ** 2))).toBeCloseTo(sum(squared.map((row, i) => row[i])), 7);
      expect(sum(found.map((x) => x ** 3))).toBeCloseTo(
        sum(squared.map((row, i) => dot(row, matrix[i]))),
        6,
      );
    });
    await fc.assert(property, { seed: 1 });
  });

  test("rows keep their dot products in their own span", () => {
    const rows = cloud(new Generator(1), 5, 40);
    const short = inOwnSpan([...rows, rows[0]]);
    expect(short[0]).toHaveLength(5);
    expect(dot(short[5], short[3])).toBeCloseTo(dot(rows[0], rows[3]), 10);
  });
});

describe("FID", () => {
  const real = cloud(new Generator("real"), 30, 4);
  const variance = sum(covariance(real).map((row, i) => row[i]));

  test("is 0 for equal sets, |shift|² for a shift and (k − 1)² tr Σ for a scaling", () => {
    const centre = list(4, (i) => sum(real.map((row) => row[i])) / 30);
    expect(value(fid(real, real))).toBeCloseTo(0, 8);
    expect(
      value(
        fid(
          real,
          real.map((row) => row.map((x) => x + 1.5)),
        ),
      ),
    ).toBeCloseTo(9, 8);
    const tripled = real.map((row) => row.map((x, i) => centre[i] + 3 * (x - centre[i])));
    expect(value(fid(real, tripled))).toBeCloseTo(4 * variance, 8);
  });

  test("matches the closed form in two dimensions, on a resample too", () => {
    const random = new Generator(2);
    const a = cloud(random, 12, 2).map(([x, y]) => [3 * x + y, y]);
    const b = cloud(random, 9, 2, 1).map(([x, y]) => [x, x - 2 * y]);
    const sample = [0, 0, 2, 3, 3, 3, 5, 7, 8];
    const drawn = sample.map((i) => b[i]);
    const [p, q] = [covariance(a), covariance(drawn)];
    const det = (m) => m[0][0] * m[1][1] - m[0][1] ** 2;
    const root = Math.sqrt(dot(p[0], q[0]) + dot(p[1], q[1]) + 2 * Math.sqrt(det(p) * det(q)));
    const gap = list(2, (i) => sum(a.map((r) => r[i])) / 12 - sum(drawn.map((r) => r[i])) / 9);
    const expected = dot(gap, gap) + p[0][0] + p[1][1] + q[0][0] + q[1][1] - 2 * root;
    expect(fid(a, b).of(sample)).toBeCloseTo(expected, 8);
  });

  test("takes features far longer than there are chunks, and chunks that are all alike", () => {
    const long = cloud(new Generator(3), 8, 2048);
    expect(
      value(
        fid(
          long,
          long.map((row) => row.map((x) => x + 0.5)),
        ),
      ),
    ).toBeCloseTo(512, 3);
    const centre = list(4, (i) => sum(real.map((row) => row[i])) / 30);
    expect(value(fid(real, [centre, centre, centre]))).toBeCloseTo(variance, 8);
  });
});

describe("KID and diversity", () => {
  test("on two points each, by hand", () => {
    // Within: (0·1 + 1)³ = 1 and (1·2 + 1)³ = 27. Across: (1 + 1 + 8 + 27) / 4.
    expect(value(kidAgainst([[[0]], [[1]]])([[[1]], [[2]]]))).toBe(1 + 27 - 2 * 9.25);
    expect(value(diversity([[[0, 0]], [[3, 4]], [[6, 8]]]))).toBeCloseTo(20 / 3, 12);
  });

  test("KID is unbiased although the chunks of a scene are alike", () => {
    const random = new Generator(4);
    const scenes = () => cloud(random, 12, 6).map((vector) => [vector, vector, vector]);
    const kids = list(300, () => value(kidAgainst(scenes())(scenes())));
    expect(Math.abs(sum(kids) / 300)).toBeLessThan(0.08);
  });
});

describe("intervals", () => {
  const covers = (statistic, truth) => {
    const { low, high } = bounds(estimate(statistic));
    return low <= truth && truth <= high;
  };

  test("cover a mean about 95% of the time, although a scene's states are dependent", () => {
    const random = new Generator(5);
    const scene = () => [50 * (3 + random.normal()) + Math.sqrt(50) * random.normal(), 50];
    const covered = sum(list(200, () => covers(pooled(list(10, scene)), 3))) / 200;
    expect(covered).toBeGreaterThan(0.92);
    expect(covered).toBeLessThan(0.98);
  });

  test.each([true, false])("cover a mean over three seeds (scenes shared: %p)", (shareScenes) => {
    const random = new Generator(8);
    const seedOf = (shift) => list(6, () => [shift + random.normal(), 1]);
    const draw = () => pooled(list(3, () => seedOf(random.normal())).flat());
    const seeds = { count: 3, shareScenes };
    expect(sum(list(100, () => covers({ ...draw(), seeds }, 0)))).toBeWithin(92, 100);
  });

  test("cover a KID about 95% of the time", () => {
    const random = new Generator(6);
    // Against real chunks that are all 0, the KID of ±1 plus 1 is E(xy + 1)³ − 1 = 3·1 + 3·4 + 16.
    const kid = kidAgainst([[[0]], [[0]]]);
    const draw = () => alone(list(20, () => [2 * random.integer(2)]));
    const covered = sum(list(60, () => covers(kid(draw()), 31))) / 60;
    expect(covered).toBeGreaterThan(0.86);
  });

  test("of a difference are paired by scene", () => {
    const random = new Generator(7);
    const control = list(20, () => [10 * random.normal(), 1]);
    const method = control.map(([x]) => [x - 0.1, 1]);
    const [ours, theirs] = [method, control].map((totals) => {
      const found = estimate(pooled(totals));
      return { event_js: found, coverage: found };
    });
    const found = compare("event_js", ours, "rdrop", theirs);
    expect(found.control_high - found.control_low).toBeGreaterThan(4);
    expect(found.gain_low).toBeWithin(0.08, 0.1);
    expect(found.gain_high).toBeWithin(0.1, 0.12);
    expect(found.p).toBeLessThan(1e-6);
    expect(compare("coverage", ours, "standard", theirs).gain).toBeCloseTo(-0.1);
  });

  test("do not exist for under three scenes, and a zero gain has p = 1", () => {
    const of = (scenes) => estimate(pooled(list(scenes, (i) => [i, 1])));
    expect(bounds(of(2))).toEqual({ low: null, high: null });
    expect(of(0).value).toBeNull();
    expect(pValue(combine([of(3), of(3)], (a, b) => a - b))).toBe(1);
  });
});

test("a planted distance-KID slope and direction gap come back", () => {
  const exactly = (kid) => ({ clusters: 2, value: kid, replicates: [kid] });
  const estimates = {};
  for (const [metres, bins] of [
    [8, 3],
    [12, 5],
  ]) {
    for (let i = 0; i < bins; i++)
      estimates[`kid_${metres}m_at_${4 * i}m`] = exactly(1 + i * metres);
    estimates[`kid_x_${metres}m`] = exactly(1);
    estimates[`kid_y_${metres}m`] = exactly(4);
  }
  expect(meanKid(estimates)).toBe(19);
  const trends = withKidTrends(estimates, 2);
  const names = ["kid_slope_8m", "kid_slope_12m", "kid_x_less_y_8m", "kid_gap_8m"];
  expect(names.map((name) => trends[name].value)).toEqual([1, 1.5, -3, 3]);
  expect(withKidTrends(estimates, null).kid_slope_8m.value).toBeNull();
});
