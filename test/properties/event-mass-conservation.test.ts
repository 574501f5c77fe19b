/**
 * Summing tokens into the 21 column events neither loses probability nor counts any twice. Both ways
 * of summing are checked before anything rescales their result, which would hide either fault.
 */

import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Generator, scope, tensor } from "../../engine/mod.ts";
import { eventLogits } from "../../phases/chart/training/predictions.ts";
import { eventMasses } from "../../phases/gaussiangpt/events.ts";
import { EXIT, POSITIONS } from "../../phases/gaussiangpt/mod.ts";
import { normalised, tokenWeights } from "../../phases/gaussiangpt/sampling.ts";
import { total } from "../../phases/run/mod.ts";

const SEEDED = { seed: 5, numRuns: 100 };

/** A position slot: its first legal token, its target, and logits for all positions and then EOS. */
const slots = fc
  .record({
    first: fc.oneof(fc.integer({ min: 0, max: POSITIONS }), fc.constantFrom(0, 7985, POSITIONS)),
    columnsAhead: fc.oneof(fc.nat(2), fc.nat(399)),
    spread: fc.constantFrom(0, 1, 30),
    eosLead: fc.constantFrom(0, 10),
    seed: fc.nat(),
  })
  .map(({ first, columnsAhead, spread, eosLead, seed }) => {
    const random = new Generator(seed);
    const logits = Float32Array.from({ length: POSITIONS + 1 }, () => spread * random.uniform());
    logits[POSITIONS] += eosLead;
    return {
      first,
      logits,
      targetToken: 20 * Math.min(399, Math.floor(first / 20) + columnsAhead),
    };
  });

const samplings = fc.record({
  temperature: fc.oneof(
    fc.constantFrom(0, 1e-300, 1),
    fc.double({ min: 0.01, max: 5, noNaN: true }),
  ),
  topP: fc.oneof(fc.constant(1), fc.double({ min: 1e-9, max: 1, noNaN: true })),
  topK: fc.option(fc.integer({ min: 1, max: 50 }), { nil: undefined }),
});

/** A height has its own token's probability, or none if the mask rules it out; all sum to 1. */
function expectConserved(masses, chances, { first, targetToken }, digits) {
  expect(masses).toHaveLength(21);
  for (let z = 0; z < EXIT; z++) {
    if (targetToken + z < first) expect(masses[z]).toBe(0);
    else expect(masses[z]).toBeCloseTo(chances[targetToken + z - first], digits);
  }
  expect(total(masses)).toBeCloseTo(1, digits);
}

test("the events that are measured hold all of the tokens' probability, however it is sampled", () =>
  fc.assert(
    fc.asyncProperty(slots, samplings, async (slot, sampling) => {
      const { first, logits, targetToken } = slot;
      const chances = normalised(await tokenWeights(logits.slice(first), sampling));
      const tokens = first === 0 ? [8064] : [8064, first - 1, POSITIONS];
      expectConserved(eventMasses(chances, { tokens, targetToken }), chances, slot, 10);
    }),
    SEEDED,
  ));

test("so do the events that are trained on", () =>
  fc.assert(
    fc.asyncProperty(slots, async (slot) => {
      using _ = scope();
      const { first, logits, targetToken } = slot;
      const weights = Array.from(logits.slice(first), Math.exp);
      const summed = await eventLogits(tensor([logits]), [first], [targetToken]).data();
      const masses = Array.from(summed, (logit) => Math.exp(logit) / total(weights));
      expectConserved(masses, normalised(weights), slot, 4);
    }),
    SEEDED,
  ));
