/**
 * Conservation of event mass. The model gives a probability to each of some 8,000 tokens, and the
 * chart study sums those into 21 events: a row at one of the target column's 20 heights, or EXIT.
 * The sum must neither lose probability nor count any twice.
 *
 * Each way of summing is checked before anything rescales its result, which would hide either fault.
 * Each property also checks that it met both kinds of token, those in the column and those beyond it.
 */
import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { Generator, scope, tensor, useBackend } from "../../engine/mod.ts";
import { sceneStates } from "../../phases/chart/states.ts";
import { eventLogits } from "../../phases/chart/training/predictions.ts";
import { eventMasses } from "../../phases/gaussiangpt/events.ts";
import {
  chartOf,
  Decoder,
  EXIT,
  firstLegalPosition,
  legalOrigins,
  POSITIONS,
  replayScene,
} from "../../phases/gaussiangpt/mod.ts";
import { normalised, tokenWeights } from "../../phases/gaussiangpt/sampling.ts";
import { total } from "../../phases/run/mod.ts";
import { CODEBOOK, randomModel, TINY } from "../gaussiangpt/helpers.ts";
import { cases, counterexampleOf } from "./harness.ts";
import { smallScenes } from "./studies.ts";

const LOST = "the events must hold all of the probability";

afterAll(() => useBackend("auto"));

/** A place where a position is predicted: its first legal token, and how its logits are spread. */
const slots = fc.record({
  first: fc.oneof(fc.integer({ min: 0, max: POSITIONS }), fc.constantFrom(0, 7985, POSITIONS)),
  columnsAhead: fc.oneof(fc.nat(2), fc.nat(399)),
  spread: fc.constantFrom(0, 1, 30),
  eosLead: fc.constantFrom(0, 10),
  seed: fc.nat(),
});

/** The slot's logits, for all positions and then EOS, and the token of its target's lowest height. */
function fill({ first, columnsAhead, spread, eosLead, seed }) {
  const random = new Generator(seed);
  const logits = Float32Array.from({ length: POSITIONS + 1 }, () => spread * random.uniform());
  logits[POSITIONS] += eosLead;
  return { first, logits, targetToken: 20 * Math.min(399, Math.floor(first / 20) + columnsAhead) };
}

const samplings = fc.record({
  temperature: fc.oneof(
    fc.constantFrom(1, 0, 1e-300),
    fc.double({ min: 0.01, max: 5, noNaN: true }),
  ),
  topP: fc.oneof(fc.constant(1), fc.double({ min: 1e-9, max: 1, noNaN: true })),
  topK: fc.option(fc.integer({ min: 1, max: 50 }), { nil: undefined }),
});

/**
 * A height has its own token's probability, or none if the mask rules it out, and all events sum
 * to 1. Returns whether the probability was divided between the column and EXIT.
 */
function expectConserved(masses, chances, { first, targetToken }, digits) {
  expect(masses).toHaveLength(21);
  for (let z = 0; z < EXIT; z++) {
    if (targetToken + z < first) expect(masses[z]).toBe(0);
    else expect(masses[z]).toBeCloseTo(chances[targetToken + z - first], digits);
  }
  expect(total(masses), LOST).toBeCloseTo(1, digits);
  return masses[EXIT] > 0 && total(masses.slice(0, EXIT)) > 0;
}

/** Runs a check that returns what `expectConserved` did. A tenth of its cases must be divided. */
async function holdsFor(arbitraries, check, count) {
  const divided = [];
  const property = fc.property(...arbitraries, async (...values) => {
    divided.push(await check(...values));
  });
  await fc.assert(property, cases("event mass", count));
  expect(divided.filter(Boolean).length).toBeGreaterThan(divided.length / 10);
}

const measuredBy = (sum) => async (slot, sampling) => {
  const { first, logits, targetToken } = fill(slot);
  const chances = normalised(await tokenWeights(logits.slice(first), sampling));
  const [bos, feature] = [POSITIONS + CODEBOOK, POSITIONS];
  const tokens = first === 0 ? [bos] : [bos, first - 1, feature];
  return expectConserved(
    sum(chances, { tokens, targetToken }),
    chances,
    { first, targetToken },
    10,
  );
};

test("the events that are measured hold all of the probability, however tokens are sampled", () =>
  holdsFor([slots, samplings], measuredBy(eventMasses), 150));

test("so do the events that are trained on, on every back end", () => {
  const backends = fc.constantFrom("auto", "wasm", "reference");
  const check = async (slot, backend) => {
    await useBackend(backend);
    using _ = scope();
    const { first, logits, targetToken } = fill(slot);
    const weights = Array.from(logits.slice(first), Math.exp);
    const summed = await eventLogits(tensor([logits]), [first], [targetToken]).data();
    const masses = Array.from(summed, (logit) => Math.exp(logit) / total(weights));
    return expectConserved(masses, normalised(weights), { first, targetToken }, 4);
  };
  return holdsFor([slots, backends], check, 60);
});

test("so do a model's events at any state of a scene, under any origin that fits it", async () => {
  await useBackend("auto");
  using _ = scope();
  const decoder = new Decoder(randomModel({ ...TINY, layers: 1 }));
  const check = async (scene, whichState, whichOrigin) => {
    const states = [...sceneStates(await replayScene(scene, CODEBOOK))];
    const state = states[whichState % states.length];
    const origins = legalOrigins(state);
    const chart = chartOf(state, origins[whichOrigin % origins.length], CODEBOOK);

    const logits = await decoder.nextLogits(chart.tokens);
    const chances = normalised(Array.from(logits, Math.exp));
    const slot = { first: firstLegalPosition(chart.tokens), targetToken: chart.targetToken };
    return expectConserved(eventMasses(chances, chart), chances, slot, 10);
  };
  await holdsFor([smallScenes, fc.nat(), fc.nat()], check, 40);
});

test("a planted bug is caught: a sum that forgets that EOS is an EXIT too", async () => {
  const withoutEos = (chances, chart) => eventMasses(chances.with(-1, 0), chart);
  const { values, message } = await counterexampleOf(
    fc.property(slots, samplings, async (...both) => void (await measuredBy(withoutEos)(...both))),
  );
  expect(message).toContain(LOST);
  // The least that shows it: equal logits.
  expect(values[0]).toMatchObject({ columnsAhead: 0, spread: 0, eosLead: 0 });
});
