import { expect, test } from "bun:test";
import { meanOverScenes } from "../../phases/chart/gates/gate.ts";
import { matchedMeans, stratify } from "../../phases/chart/matching.ts";
import { seamBetween, seamScale, seamScore } from "../../phases/chart/seam.ts";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));

test("repeating a scene's states does not narrow an interval", () => {
  const rows = list(12, (i) => ({ family: `${i}`, value: i }));
  const repeated = rows.flatMap((row) => list(50, () => row));
  const [once, often] = [rows, repeated].map((all) => meanOverScenes(all, ({ value }) => value));
  expect(once.high - once.low).toBeGreaterThan(3);
  expect(often).toEqual(once);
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
