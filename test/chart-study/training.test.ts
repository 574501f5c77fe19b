import { beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Generator, noGrad, randn, scope, tidy, useBackend } from "../../engine/mod.ts";
import { collectGarbage } from "../../engine/plumbing/collector.ts";
import { heldBytes, watchPeakBytes } from "../../engine/plumbing/held.ts";
import { jensenShannon } from "../../phases/chart/divergence.ts";
import { scoreHeldOut } from "../../phases/chart/outcomes/held-out.ts";
import { pairFault, secondOrigin } from "../../phases/chart/pairs.ts";
import { sceneStates } from "../../phases/chart/states.ts";
import { ARM_NAMES, fineTuning, pretraining } from "../../phases/chart/training/arms.ts";
import { Batches } from "../../phases/chart/training/batches.ts";
import { generatedCorpus } from "../../phases/chart/training/corpus.ts";
import { train } from "../../phases/chart/training/loop.ts";
import { batchLoss, pairedTerms } from "../../phases/chart/training/loss.ts";
import { predict } from "../../phases/chart/training/predictions.ts";
import { generateFlat } from "../../phases/chart/training/rooms.ts";
import { finalState, pairStretch, stretchesOf } from "../../phases/chart/training/sequences.ts";
import {
  chartOf,
  Decoder,
  EXIT,
  encodeCheckpoint,
  GaussianGpt,
  initialWeights,
  loadCheckpoint,
  replayScene,
  sceneFromRows,
} from "../../phases/gaussiangpt/mod.ts";
import { opaque } from "../engine/opaque.ts";
import { chartEvents } from "../gaussiangpt/helpers.ts";
import { tempFolder } from "../support/mod.ts";

const config = {
  layers: 2,
  width: 16,
  heads: 2,
  kvHeads: 1,
  codebook: 64,
  context: 4096,
  valueEmbedEvery: null,
};
/** Four slices of each of three flats, so that prompts are short. */
const strips = [0, 1, 2].map((i) => {
  const rows = generateFlat(i, 64)
    .columns.flat()
    .filter(([x, y]) => x < 4 && y < 32);
  return { id: `${i}`, family: `${i}`, scene: sceneFromRows([4, 32], rows) };
});
const corpus = { codebook: 64, train: strips };
const batches = new Batches(corpus);
const dropout = () => ({ rate: 0.1, generator: new Generator("dropout") });
const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;

/** The official start has zero projections, under which neither context nor dropout would matter. */
function noisyModel(sizes = config) {
  const random = new Generator("weights");
  const weights = initialWeights(sizes, random);
  for (const name in weights) {
    weights[name] = weights[name].add(randn(weights[name].shape, random).mul(0.3)).requiresGrad_();
  }
  return new GaussianGpt(sizes, weights);
}

async function gradientOf(model, loss) {
  for (const weight of model.parameters()) weight.grad = undefined;
  loss.backward();
  return [...(await model.stateDict()["transformer.h.0.mlp.c_fc.weight"].grad.data())];
}

/** Three slices of a flat, 27 columns deep, with one empty column past the bootstrap. */
function strip() {
  const rows = generateFlat(0, 64).columns.flat();
  const kept = rows.filter(([x, y]) => x < 3 && y < 27 && !(x === 2 && y === 22));
  return replayScene(sceneFromRows([3, 27], kept), 64);
}

/** The long way round: one state, one chart and one pass, through the audit's own events. */
async function alone(decoder, { tokens, origin }, { index, target, event, feature }) {
  const targetToken = 400 * (target[0] - origin[0]) + 20 * (target[1] - origin[1]);
  const events = await chartEvents(decoder, {
    tokens: tokens.slice(0, index + 1),
    origin,
    targetToken,
  });
  if (feature === null) return { events, surprises: [-Math.log(events[event])] };
  const weights = [...(await decoder.nextLogits(tokens.slice(0, index + 2)))].map(Math.exp);
  const features = weights.map((weight) => weight / sum(weights));
  return { events, features, surprises: [-Math.log(events[event]), -Math.log(features[feature])] };
}

const kl = (p, q) => sum(p.map((x, i) => (x > 0 ? x * Math.log(x / q[i]) : 0)));

beforeAll(() => useBackend("auto", { threads: 1 }));

describe("paired sequences", () => {
  test("hold exactly the sampler's states, each with its rows and then EXIT", async () => {
    const rollout = await strip();
    const found = stretchesOf(rollout).flatMap((stretch) => {
      const { charts, slots } = pairStretch(rollout, stretch, stretch.origin, 64);
      return [...Map.groupBy(slots, ({ target }) => target).values()].map((own) => ({
        prompt: charts[0].tokens.slice(0, own[0].index + 1),
        labels: own.map(({ event, feature }) => [event, feature]),
      }));
    });
    const expected = [...sceneStates(rollout)].map((state) => ({
      prompt: chartOf(state, state.origin, 64).tokens,
      labels: [...state.answer.map((row) => row.slice(2)), [EXIT, null]],
    }));
    expect(found).toHaveLength(21);
    expect(found).toEqual(expected);
  });

  test("with different evidence are no pair", async () => {
    const rollout = await strip();
    const stretch = stretchesOf(rollout).at(-1);
    const state = finalState(rollout, stretch);
    const [[x, y, z, feature], ...rest] = state.rows;
    for (const rows of [
      rest,
      [[x, y, z, feature ^ 1], ...rest],
      [[x, y, z - 1, feature], ...rest],
    ]) {
      const charts = [state, { ...state, rows }].map((one) => chartOf(one, stretch.origin, 64));
      expect(pairFault(charts)).toContain("differ");
    }
  });

  test("a batch has 32 slots under two origins, and the same window in every arm", async () => {
    const batches = new Batches(generatedCorpus({ train: 3, validation: 0, test: 0 }, config));
    for (let number = 0; number < 10; number++) {
      const { crop, selections } = await batches.draw(0, number, true);
      expect(selections.flatMap(({ slots }) => slots)).toHaveLength(32);
      for (const { sequence } of selections)
        expect(sequence.charts[0].origin).not.toEqual(sequence.charts[1].origin);
      expect((await batches.draw(0, number, false)).crop).toEqual(crop);
      expect((await batches.draw(1, number, false)).crop).not.toEqual(crop);
    }
  });
});

describe("the paired loss", () => {
  test.each([0, 1, 2])(
    "on selected slots equals the full computation, and alternates: batch %i",
    async (number) => {
      using _ = scope();
      const model = noisyModel();
      const { selections } = await batches.draw(0, 0, true);
      const terms = pairedTerms(model, { number, selections }, "other_chart");

      const decoder = new Decoder(model);
      const sides = [[], []];
      for (const [side, found] of sides.entries()) {
        for (const { sequence, slots } of selections) {
          for (const slot of slots) found.push(await alone(decoder, sequence.charts[side], slot));
        }
      }
      const [a, b] = number === 1 ? sides.toReversed() : sides;
      const meanKl = (p, q, part) =>
        mean(p.flatMap((one, i) => (one[part] ? [kl(one[part], q[i][part])] : [])));
      expect(await terms.event.item()).toBeCloseTo(meanKl(a, b, "events"), 5);
      expect(await terms.event.item()).not.toBeCloseTo(meanKl(b, a, "events"), 4);
      expect(await terms.feature.item()).toBeCloseTo(meanKl(a, b, "features"), 4);
      expect(await terms.column_a.item()).toBeCloseTo(mean(a.flatMap((one) => one.surprises)), 4);
      expect(await terms.column_b.item()).toBeCloseTo(mean(b.flatMap((one) => one.surprises)), 4);
    },
  );

  test("gives the teacher no gradient, and the student the true one", async () => {
    using _ = scope();
    const model = noisyModel();
    const batch = await batches.draw(0, 0, true);
    const terms = pairedTerms(model, batch, "other_chart");
    expect(terms.column_a.requiresGrad).toBe(false);
    const gradient = await gradientOf(model, terms.event);

    // Step along the gradient, and let only the student feel it.
    using _noGrad = noGrad();
    const teacher = await predict(model, batch.selections, 0).events.exp().data();
    const name = "transformer.h.0.mlp.c_fc.weight";
    const step = 0.01 / Math.hypot(...gradient);
    const lossAt = async (along) => {
      const moved = model.stateDict()[name].add(model.stateDict()[name].grad.mul(along));
      const student = new GaussianGpt(config, { ...model.stateDict(), [name]: moved });
      return kl([...teacher], await predict(student, batch.selections, 1).events.exp().data()) / 32;
    };
    const slope = ((await lossAt(step)) - (await lossAt(-step))) / (2 * step);
    expect(slope / sum(gradient.map((g) => g * g))).toBeCloseTo(1, 1);
  });

  test("is 0 for equal origins without dropout", async () => {
    using _ = scope();
    const rollout = await strip();
    const stretch = stretchesOf(rollout).at(-1);
    const sequence = pairStretch(rollout, stretch, stretch.origin, 64);
    const batch = { number: 0, selections: [{ sequence, slots: sequence.slots }] };
    const { event, feature } = pairedTerms(noisyModel(), batch, "other_chart");
    expect([await event.item(), await feature.item()]).toEqual([0, 0]);
  });

  test("R-Drop's term and its gradient come from dropout, and are not zero", async () => {
    using _ = scope();
    const model = noisyModel();
    const batch = await batches.draw(0, 0, true);
    expect(await pairedTerms(model, batch, "same_chart").event.item()).toBe(0);
    const { event } = pairedTerms(model, batch, "same_chart", dropout());
    expect(await event.item()).toBeGreaterThan(1e-5);
    expect(Math.hypot(...(await gradientOf(model, event)))).toBeGreaterThan(1e-5);
  });

  test.each([
    ["standard", 0, 0, 0],
    ["augmentation", 0.25, 0, 0],
    ["rdrop", 0.25, 1.5, 0],
    ["chart_event", 0.25, 1.5, 0],
    ["chart_event_feature", 0.25, 1.5, 1.5],
  ])("%s adds up its own terms", async (arm, column, event, feature) => {
    using _ = scope();
    const terms = batchLoss(
      noisyModel(),
      await batches.draw(0, 0, true),
      { arm, beta: 0.5, lambda: 3 },
      dropout(),
    );
    let expected = 0;
    for (const [name, weight] of Object.entries({
      full: 1,
      column_a: column,
      column_b: column,
      event,
      feature,
    })) {
      if (weight > 0) expected += weight * (await terms[name].item());
    }
    expect(await terms.total.item()).toBeCloseTo(expected, 5);
  });
});

test("recomputing the layers gives every gradient the same bits, in far less memory", async () => {
  const batch = await batches.draw(0, 0, true);
  async function gradients(recomputes) {
    using _ = scope();
    const model = noisyModel({ ...config, layers: 5, width: 32, valueEmbedEvery: 2 });
    model.recomputes = recomputes;
    collectGarbage();
    const before = heldBytes();
    const objective = { arm: "chart_event_feature", beta: 1, lambda: 1 };
    const { total } = tidy(() => batchLoss(model, batch, objective, dropout()));
    const kept = heldBytes() - before;
    total.backward();
    const values = await Promise.all(model.parameters().map(({ grad }) => grad.data()));
    return { kept, bits: values.map((each) => Bun.hash(each)) };
  }
  const [plain, recomputed] = [await gradients(false), await gradients(true)];
  expect(recomputed.bits).toEqual(plain.bits);
  expect(recomputed.kept).toBeLessThan(plain.kept / 2);
});

test("held-out JS and NLL equal the audit's events, state by state", async () => {
  using _ = scope();
  const [model, rollout] = [noisyModel(), await strip()];
  const decoder = new Decoder(model);
  const expected = { slots: 0, js: 0, nll: 0 };
  for (const stretch of stretchesOf(rollout)) {
    const other = secondOrigin(finalState(rollout, stretch), stretch.origin, rollout.size);
    const { charts, slots } = pairStretch(rollout, stretch, other, 64);
    for (const slot of slots) {
      const [a, b] = [await alone(decoder, charts[0], slot), await alone(decoder, charts[1], slot)];
      expected.slots++;
      expected.js += jensenShannon(a.events, b.events);
      expected.nll += (a.surprises[0] + b.surprises[0]) / 2;
    }
  }
  const found = await scoreHeldOut(model, rollout, 100, new Generator(0));
  expect(found).toMatchObject({
    slots: expected.slots,
    js: expect.closeTo(expected.js, 4),
    nll: expect.closeTo(expected.nll, 2),
  });
  // The empty column's group of five is retried, and so is left out of the matching.
  expect(found.states).toHaveLength(21 - 5);
});

describe("the training loop", () => {
  /** Tools whose process "dies" after `killedAt` updates. */
  function toolsWith(disk = {}, killedAt = -1) {
    const folder = tempFolder();
    let updates = 0;
    return {
      progress() {
        if (++updates === killedAt) throw new Error("killed");
      },
      keep: async (pieces) => Buffer.concat(await Array.fromAsync(pieces)),
      save(state) {
        disk.state = structuredClone(state);
        return join(folder, "unit");
      },
      restore: () => structuredClone(disk.state),
    };
  }
  const settings = { beta: 1, lambda: 1, updates: 2 };
  const run = async (recipe, tools = toolsWith()) => {
    using _ = scope();
    const checkpoint = await encodeCheckpoint(noisyModel());
    return await train({ corpus, start: { checkpoint } }, batches, recipe, tools);
  };

  test("a new model learns", async () => {
    const { log } = await train(
      { corpus, start: { config } },
      batches,
      pretraining(24),
      toolsWith(),
    );
    expect(log[0].full).toBeCloseTo((Math.log(8001) + Math.log(64)) / 2, 1);
    expect(mean(log.slice(-5).map((row) => row.full))).toBeLessThan(log[0].full - 1);
  });

  test("arms end in different weights, and the paired ones make the same passes", async () => {
    const results = [];
    for (const arm of ARM_NAMES) results.push(await run(fineTuning(arm, 0, settings)));
    expect(new Set(results.map(({ checkpoint }) => Bun.hash(checkpoint))).size).toBe(5);
    const [standard, ...paired] = results.map(({ log }) =>
      sum(log.map((row) => row.forward_passes)),
    );
    expect(standard).toBe(2);
    expect(new Set(paired).size).toBe(1);
    expect(paired[0]).toBeGreaterThan(6);
  });

  test("accumulation averages consecutive batches", async () => {
    const frozen = { ...settings, rate: 0 };
    const apart = await run(fineTuning("chart_event", 0, frozen));
    const together = await run(
      fineTuning("chart_event", 0, { ...frozen, updates: 1, accumulation: 2 }),
    );
    expect(together.log[0].total).toBeCloseTo(mean(apart.log.map((row) => row.total)), 6);
  });

  test("it resumes after a kill, to the same bits", async () => {
    const recipe = fineTuning("chart_event_feature", 0, { ...settings, updates: 8 });
    const disk = {};
    await expect(run(recipe, toolsWith(disk, 6))).rejects.toThrow("killed");
    expect(disk.state.log).toHaveLength(4);
    expect(await run(recipe, toolsWith(disk))).toEqual(await run(recipe));
  });

  test("recomputing the layers changes no bit of the checkpoint", async () => {
    const recipe = fineTuning("rdrop", 0, settings);
    const runs = [];
    for (const recompute of [false, true]) {
      collectGarbage();
      const peakBytes = watchPeakBytes();
      const training = { corpus, start: { config: { ...config, layers: 6 } }, recompute };
      runs.push([await train(training, batches, recipe, toolsWith()), peakBytes()]);
    }
    expect(runs[1][0]).toEqual(runs[0][0]);
    expect(runs[1][1]).toBeLessThan(0.7 * runs[0][1]);
  });

  test("a loss that is not finite stops the arm, and its last good checkpoint loads", async () => {
    using _ = scope();
    const result = await run(fineTuning("rdrop", 0, { ...settings, updates: 8, rate: 1e30 }));
    expect(result.failure).toMatch(/rdrop_seed0 stopped: the loss of update \d is not finite/);
    const kept = await loadCheckpoint(result.failure.split("updates, is ")[1]);
    expect(await kept.loss([(await batches.draw(0, 0, false)).crop]).item()).toBeFinite();
  });

  test("it runs unchanged on a back end that hides its buffers, and frees them all", async () => {
    const recipe = fineTuning("chart_event_feature", 0, settings);
    const expected = await run(recipe);
    const hidden = opaque();
    try {
      await useBackend(hidden);
      expect(await run(recipe)).toEqual(expected);
      const afterOne = hidden.liveBuffers;
      await run({ ...recipe, updates: 1 });
      expect(hidden.liveBuffers).toBe(afterOne);
    } finally {
      await useBackend("auto", { threads: 1 });
    }
  });
});
