import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { contextsOf, featureDistance, loadArc } from "../../phases/arc/mod.ts";
import { contextDistance } from "../../phases/phase3e/geometry/distance.ts";
import { fingerprint } from "../../phases/phase3e/geometry/fingerprint.ts";
import { cheapestMatching } from "../../phases/phase3e/geometry/matching.ts";
import { METRICS } from "../../phases/phase3e/geometry/metrics.ts";
import { bruteForce } from "../../phases/phase3e/geometry/neighbors.ts";
import { neighborSearch } from "../../phases/phase3e/geometry/search.ts";
import { SEARCH } from "../../phases/phase3e/settings.ts";
import { anyGrid, SEEDED, testTasks, tinyGrid } from "../arc/arbitraries.ts";
import { ARC_DATA, testWithArc } from "../support/mod.ts";

const universeOf = (tasks) => tasks.flatMap(contextsOf).map(fingerprint);
const someTasks = fc.oneof(testTasks(tinyGrid), testTasks(anyGrid));

function byEveryAssignment([row, ...rest], free) {
  if (!row) return 0;
  const without = (taken) => free.filter((column) => column !== taken);
  return Math.min(...free.map((column) => row[column] + byEveryAssignment(rest, without(column))));
}

test("the matching is the cheapest of all", async () => {
  const problem = fc.integer({ min: 1, max: 6 }).chain((columns) => {
    const row = fc.array(fc.nat(20), { minLength: columns, maxLength: columns });
    return fc.tuple(fc.array(row, { maxLength: columns }), fc.constant(columns));
  });
  await fc.assert(
    fc.property(problem, ([costs, columns]) => {
      const expected = byEveryAssignment(costs, [...Array(columns).keys()]);
      expect(cheapestMatching(costs, columns)).toBe(expected);
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

test("a context distance, worked out on paper with numbers for grids", () => {
  const apart = (x, y) => Math.abs(x - y);
  const pair = (input, output) => ({ input, output });
  const a = { query: 0.5, conditioning: [pair(0.1, 0.2)] };
  const b = { query: 0.25, conditioning: [pair(0.9, 0.9), pair(0.2, 0.5)] };
  // 0.4 * 0.25 + 0.6 * (0.2 for the nearer pair + 1 for the other) / 2
  expect(contextDistance(a, b, apart)).toBe(0.46);
  expect(contextDistance({ ...a, conditioning: [] }, { ...b, conditioning: [] }, apart)).toBe(0.1);
  expect(() => contextDistance(b, b, () => Number.NaN)).toThrow("not a finite number");
});

test("distances are symmetric, and neither they nor identities see the order of pairs", async () => {
  await fc.assert(
    fc.property(someTasks, (tasks) => {
      const contexts = tasks.flatMap(contextsOf);
      const [a, b] = [contexts[0], contexts.at(-1)].map(fingerprint);
      const last = contexts.at(-1);
      const reordered = fingerprint({ ...last, conditioning: last.conditioning.toReversed() });
      const distance = contextDistance(a, b, featureDistance);
      expect(contextDistance(b, a, featureDistance)).toBe(distance);
      expect(contextDistance(a, reordered, featureDistance)).toBe(distance);
      expect(reordered.identity).toBe(b.identity);
    }),
    SEEDED,
  );
});

test("the pruned search equals brute force, in any order of tasks", async () => {
  const shuffled = someTasks.chain((tasks) =>
    fc.tuple(fc.constant(tasks), fc.shuffledSubarray(tasks, { minLength: tasks.length })),
  );
  let nearPairs = 0;
  await fc.assert(
    fc.property(shuffled, ([tasks, reordered]) => {
      const universe = universeOf(tasks);
      const search = neighborSearch(universeOf(reordered), METRICS.signature_palette, SEARCH);
      const expected = universe.map((context) =>
        bruteForce(context, universe, featureDistance, SEARCH),
      );
      expect(tasks.flatMap(({ taskId }) => search(taskId))).toEqual(expected);
      nearPairs += expected.flatMap(({ near }) => near).length;
    }),
    SEEDED,
  );
  expect(nearPairs).toBeGreaterThan(50);
});

testWithArc("and so it does on real tasks, near pairs among them", async () => {
  const { tasks } = await loadArc({ data: ARC_DATA, register: "all" }, "phase3e");
  const close = ["08ed6ac7", "a61f2674", "11dc524f", "50c07299"];
  const chosen = tasks.filter(({ taskId }, i) => i % 20 === 0 || close.includes(taskId));
  const universe = universeOf(chosen);
  const search = neighborSearch(universe, METRICS.signature_palette, SEARCH);
  const found = chosen.flatMap(({ taskId }) => search(taskId));
  expect(found).toEqual(
    universe.map((context) => bruteForce(context, universe, featureDistance, SEARCH)),
  );
  expect(found.flatMap(({ near }) => near).length).toBeGreaterThan(10);
});
