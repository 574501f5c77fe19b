/** The sampler's rules that the golden calls do not reach. */

import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Generator } from "../../engine/mod.ts";
import { modelResponder } from "../../phases/gaussiangpt/generate.ts";
import {
  DEFAULT_SAMPLER,
  eosToken,
  replayScene,
  sceneFromRows,
  windowTokens,
} from "../../phases/gaussiangpt/mod.ts";
import { ColumnParser } from "../../phases/gaussiangpt/parser.ts";
import { runSampler } from "../../phases/gaussiangpt/sampler.ts";
import { legalTokens } from "../../phases/gaussiangpt/tokens.ts";
import { CODEBOOK, floorScene, SEEDED } from "./helpers.ts";

function parse(positions) {
  const parser = new ColumnParser(
    [
      [0, 1],
      [0, 2],
      [0, 3],
    ],
    [0, 0],
    CODEBOOK,
  );
  const tokens = [...positions.flatMap((position) => [position, 8000]), eosToken(CODEBOOK)];
  tokens.every((token) => parser.push(token));
  return [parser.columns.map((rows) => rows.map((row) => row[2])), parser.reached];
}

test("the parser skips empty columns, ends where rows run out, and is blocked by an early row", () => {
  expect(parse([20, 25, 61, 80])).toEqual([[[0, 5], [], [1]], 3]);
  expect(parse([20, 47])).toEqual([[[0], [7], []], 2]);
  expect(parse([])).toEqual([[[], [], []], 1]);
  expect(parse([19, 20, 40])).toEqual([[[], [], []], 3]);
});

/** The main pass of a 1 by 25 scene. `answers` gives each call's columns: "#" full, "." empty. */
async function mainPass(answers) {
  const calls = [];
  const rollout = await runSampler(
    [1, 25],
    { ...DEFAULT_SAMPLER, yOffset: 0, retries: 2 },
    async ({ kind, targets }) => {
      const answer = kind === "bootstrap1" ? "#".repeat(20) : answers[calls.length];
      if (kind !== "bootstrap1") calls.push(`${kind} ${targets[0][1]}+${targets.length}`);
      const columns = targets.map((target, i) => (answer[i] === "#" ? [[...target, 0, 0]] : []));
      return { columns, reached: answer.length };
    },
  );
  return {
    calls,
    filled: rollout.columns
      .slice(20)
      .map((rows) => ".#"[rows.length])
      .join(""),
    rollout,
  };
}

test("a group whose rows run out ends early, and the next call starts after it", async () => {
  const { calls, filled } = await mainPass(["##", ".", "#", "##"]);
  expect(calls).toEqual(["group 20+5", "group 22+3", "single_retry 22+1", "group 23+2"]);
  expect(filled).toBe("#####");
});

test("redraws are counted afresh only after a column with rows", async () => {
  const { calls, filled, rollout } = await mainPass(["#.###", ".", "..#.", "#"]);
  expect(calls).toEqual([
    "group 20+5",
    "group_retry 21+4",
    "group_retry 21+4",
    "single_retry 24+1",
  ]);
  expect(filled).toBe("#..##");
  expect(rollout.steps.slice(20).map(({ retried }) => retried)).toEqual([
    false,
    true,
    true,
    true,
    true,
  ]);

  const afresh = await mainPass([".####", ".", "#.###", ".", "####"]);
  expect(afresh.calls.slice(3)).toEqual(["group_retry 21+4", "group_retry 21+4"]);
  expect(afresh.filled).toBe("#####");
});

test("only retries past the fifth warm the temperature", async () => {
  // EOS leads the lowest legal token by 1, so the temperature sets the chance of a row.
  const model = {
    codebook: CODEBOOK,
    async nextLogits(tokens) {
      const { count, eos } = legalTokens(tokens, CODEBOOK);
      const logits = new Float32Array(count + Number(eos)).fill(-1e4).fill(0, 0, 1);
      return logits.fill(1, count);
    },
  };
  const drawsRow = async (retry) => {
    const respond = modelResponder(model, { temperature: 1, topP: 1 }, { uniform: () => 0.28 });
    const { columns } = await respond({
      targets: [[0, 0]],
      origin: [0, 0],
      prompt: [],
      budget: 2,
      retry,
    });
    return columns[0].length;
  };
  expect([await drawsRow(0), await drawsRow(5), await drawsRow(6)]).toEqual([0, 0, 1]);
});

test("replaying a scene of any size gives the scene back", () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 26 }),
      fc.integer({ min: 1, max: 36 }),
      fc.constantFrom(1, 5),
      fc.nat(),
      async (x, y, yRange, seed) => {
        const generator = new Generator(seed);
        const columns = floorScene([x, y], seed).columns.map((rows) =>
          generator.uniform() < 0.2 ? [] : rows,
        );
        const rollout = await replayScene({ size: [x, y], columns }, CODEBOOK, {
          ...DEFAULT_SAMPLER,
          yRange,
        });
        expect(rollout.columns).toEqual(columns);
      },
    ),
    { ...SEEDED, numRuns: 25 },
  ));

test("the fullest window is found anywhere in a scene", () => {
  const rows = [
    [0, 0, 0, 0],
    [10, 11, 0, 0],
    [29, 30, 0, 0],
    [29, 30, 1, 0],
    [30, 30, 0, 0],
  ];
  expect(windowTokens(sceneFromRows([35, 35], rows))).toBe(1 + 2 * 3);
  expect(windowTokens(floorScene([3, 5], 0, 0))).toBe(1 + 2 * 15);
});

test("a size that no scene file may have is refused before the first call", async () => {
  for (const size of [
    [0, 5],
    [2.5, 4],
    [501, 1],
  ]) {
    const sampling = runSampler(size, DEFAULT_SAMPLER, () => expect.unreachable());
    await expect(sampling).rejects.toThrow("a side may have 1 to 500");
  }
});
