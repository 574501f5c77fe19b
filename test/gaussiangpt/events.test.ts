import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { coupledDivergence, jensenShannon } from "../../phases/chart/divergence.ts";
import { chartPair, pairFault, secondOrigin } from "../../phases/chart/pairs.ts";
import {
  chartOf,
  compareRows,
  decode,
  EXIT,
  eosToken,
  eventOf,
  legalOrigins,
  parsedEvent,
} from "../../phases/gaussiangpt/mod.ts";
import { normalised, pick, tokenWeights } from "../../phases/gaussiangpt/sampling.ts";
import { compareColumns } from "../../phases/gaussiangpt/tokens.ts";
import { CODEBOOK, expectClose, SEEDED } from "./helpers.ts";

const upTo = (max) => fc.integer({ min: 0, max });

/** Rows and a target within one window, anywhere on the plane. */
const states = fc
  .tuple(
    fc.uniqueArray(fc.tuple(upTo(19), upTo(19), upTo(19), upTo(CODEBOOK - 1)), {
      selector: (row) => `${row.slice(0, 3)}`,
    }),
    fc.tuple(upTo(19), upTo(19)),
    fc.tuple(fc.integer({ min: -99, max: 99 }), fc.integer({ min: -99, max: 99 })),
  )
  .map(([rows, target, [dx, dy]]) => ({
    rows: rows
      .filter((row) => compareColumns(row, target) <= 0)
      .map(([x, y, z, feature]) => [x + dx, y + dy, z, feature])
      .sort(compareRows),
    target: [target[0] + dx, target[1] + dy],
  }));

test("top-k and top-p keep what a full sort keeps, ties included", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.integer({ min: -12, max: 3 }), { minLength: 1, size: "medium" }),
      fc.constantFrom(0.013, 0.47, 0.903, 0.9991),
      fc.integer({ min: 1, max: 99 }),
      async (logits, topP, topK) => {
        const order = [...logits.keys()].sort((a, b) => logits[b] - logits[a]);
        const floor = logits[order[Math.min(topK, logits.length) - 1]];
        const chances = normalised(
          logits.map((logit) => (logit < floor ? 0 : Math.exp(logit / 0.9))),
        );
        let before = 0;
        for (const index of order) {
          const chance = chances[index];
          if (before > topP) chances[index] = 0;
          before += chance;
        }
        const weights = await tokenWeights(new Float32Array(logits), {
          temperature: 0.9,
          topP,
          topK,
        });
        expectClose(normalised(weights), normalised(chances), 1e-6);
      },
    ),
    { ...SEEDED, numRuns: 300 },
  ));

test("logits that are not finite are a failure", async () => {
  for (const bad of [NaN, Infinity]) {
    for (const temperature of [0, 1]) {
      await expect(tokenWeights(Float32Array.of(0, bad), { temperature, topP: 1 })).rejects.toThrow(
        "not finite",
      );
    }
  }
});

test("a draw follows the cumulative weights, and never lands on a weight of 0", () => {
  const draws = [0, 0.24, 0.25, 1 - Number.EPSILON / 2].map((u) => pick([0, 1, 0, 3, 0], u));
  expect(draws).toEqual([1, 1, 3, 3]);
});

test("every token's event is what the parser does with it", () =>
  fc.assert(
    fc.property(states, fc.nat(), (state, choice) => {
      const origins = legalOrigins(state);
      const chart = chartOf(state, origins[choice % origins.length], CODEBOOK);
      const tokens = [...Array(8000).keys(), eosToken(CODEBOOK)];
      const events = tokens.map((token) => eventOf(token, chart.targetToken));
      expect(events).toEqual(
        tokens.map((token) => parsedEvent(token, state.target, chart, CODEBOOK)),
      );
      expect(events.filter((event) => event !== EXIT)).toEqual([...Array(20).keys()]);
    }),
    SEEDED,
  ));

test("encoding round-trips under every legal origin, and keeps the rows' order", () =>
  fc.assert(
    fc.property(states, (state) => {
      const origins = legalOrigins(state);
      expect(origins.length).toBeGreaterThan(0);
      for (const origin of origins) {
        const [, { tokens }] = chartPair(state, origins[0], origin, CODEBOOK);
        expect(decode(tokens, origin)).toEqual(state.rows);
        const positions = tokens.filter((_, i) => i % 2 === 1);
        expect(positions).toEqual(positions.toSorted((a, b) => a - b));
      }
      const [[lowX, lowY], [highX, highY]] = [origins[0], origins.at(-1)];
      for (const outside of [
        [lowX - 1, lowY],
        [lowX, lowY - 1],
        [highX + 1, highY],
        [highX, highY + 1],
      ]) {
        expect(() => chartOf(state, outside, CODEBOOK)).toThrow("does not fit");
      }
    }),
    SEEDED,
  ));

test("charts of different evidence are no pair", () => {
  const rows = [
    [5, 5, 0, 1],
    [5, 6, 2, 3],
  ];
  const chart = (state) => chartOf({ rows, target: [6, 6], ...state }, [1, 1], CODEBOOK);
  const fault = (state) =>
    pairFault([chartOf({ rows, target: [6, 6] }, [0, 0], CODEBOOK), chart(state)]);
  expect(fault({})).toBeNull();
  expect(fault({ rows: rows.slice(1) })).toBe("the lengths differ");
  expect(fault({ rows: [rows[0], [5, 6, 2, 4]] })).toBe("the features differ");
  expect(fault({ rows: [rows[0], [5, 7, 2, 3]] })).toBe("the global rows differ");
  expect(fault({ rows: [rows[0], [5, 4, 2, 3]] })).toBe("the rows are out of order");
  expect(fault({ target: [6, 7] })).toBe("the targets differ");
});

test("the second origin is the nearest, inside the clamp range if it can be", () => {
  const spanningY = (x) => ({
    rows: [
      [x, 10, 0, 0],
      [x, 29, 0, 0],
    ],
    target: [x + 1, 20],
  });
  expect(secondOrigin(spanningY(8), [8, 10], [40, 40])).toEqual([7, 10]);
  expect(secondOrigin(spanningY(0), [0, 10], [40, 40])).toEqual([-1, 10]);
  expect(secondOrigin({ rows: [[0, 10, 0, 0]], target: [0, 20] }, [0, 10], [40, 40])).toEqual([
    0, 9,
  ]);
  expect(secondOrigin({ ...spanningY(20), target: [39, 20] }, [20, 10], [40, 40])).toBeNull();
});

test("JS and coupled samples have their known values", () => {
  expect(jensenShannon([0.3, 0.7], [0.3, 0.7])).toBe(0);
  expect(jensenShannon([1, 0], [0, 1])).toBeCloseTo(Math.LN2, 14);
  expect(jensenShannon([1, 0], [0.5, 0.5])).toBeCloseTo(0.75 * Math.log(4 / 3), 14);

  const [p, q] = [
    [0.2, 0.3, 0.5],
    [0.4, 0.3, 0.3],
  ];
  const uniforms = Array.from({ length: 1000 }, (_, i) => (i + 0.5) / 1000);
  const unequal = uniforms.filter((u) => pick(p, u) !== pick(q, u)).length / 1000;
  expect(coupledDivergence(p, q)).toBeCloseTo(unequal, 12);
  expect(unequal).toBe(0.4);
});
