import { expect, spyOn, test } from "bun:test";
import * as fc from "fast-check";
import { Generator, Linear, randn, scope, useBackend } from "../../engine/mod.ts";
import { contextFreeLoss } from "../../phases/chart/gates/fit.ts";
import { cropTokens } from "../../phases/chart/training/crops.ts";
import { plainLoss, summedLoss } from "../../phases/gaussiangpt/head.ts";
import {
  Decoder,
  decodeTogether,
  eosToken,
  GaussianGpt,
  generateScene,
  initialWeights,
} from "../../phases/gaussiangpt/mod.ts";
import { legalTokens } from "../../phases/gaussiangpt/tokens.ts";
import { total } from "../../phases/run/mod.ts";
import { opaque } from "../engine/opaque.ts";
import {
  CODEBOOK,
  eagerModel,
  expectClose,
  floorScene,
  randomModel,
  SEEDED,
  TINY,
} from "./helpers.ts";
import { plainHidden } from "./plain-model.ts";

const sequence = (seed, length) =>
  cropTokens(floorScene([20, 20], seed, 0.5), [0, 0], CODEBOOK).slice(0, length);

async function uncachedLogits(model, tokens) {
  using _ = scope();
  const hidden = model.hidden([tokens]).select(1, tokens.length - 1);
  const { first, eos } = legalTokens(tokens, CODEBOOK);
  return eos
    ? (await model.positionLogits(hidden).data()).slice(first)
    : await model.featureLogits(hidden).data();
}

const configs = fc
  .record({
    layers: fc.integer({ min: 1, max: 3 }),
    heads: fc.constantFrom(4, 6),
    headSize: fc.constantFrom(8, 16),
    kvHeads: fc.constantFrom(1, 2),
    valueEmbedEvery: fc.constantFrom(null, 1, 2),
  })
  .map(({ headSize, ...config }) => ({ ...TINY, ...config, width: config.heads * headSize }));

test("other shapes, shared KV heads and value embeddings agree with a plain float64 model", () =>
  fc.assert(
    fc.asyncProperty(configs, async (config) => {
      using _ = scope();
      const model = randomModel(config);
      const tokens = [eosToken(CODEBOOK), 45, 8003, 1234, 8063, 7777, 8000, 7999];
      const expected = await plainHidden(model, tokens);
      expectClose(await model.hidden([tokens]).data(), expected.flat(), 1e-4);
      const decoder = new Decoder(model);
      await decoder.nextLogits(tokens.slice(0, 5));
      expectClose(await decoder.nextLogits(tokens), await uncachedLogits(model, tokens), 1e-4);
    }),
    { ...SEEDED, numRuns: 8 },
  ));

test("cached and uncached logits have the same bits, whatever was asked before", async () => {
  using _ = scope();
  const model = randomModel();
  const request = fc.tuple(
    fc.nat(1),
    fc.oneof(fc.integer({ min: 1, max: 1100 }), fc.constantFrom(512, 513, 1024, 1025)),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(request, { minLength: 2, maxLength: 5 }), async (requests) => {
      using _ = scope();
      const decoder = new Decoder(model, 1 + (requests.length % 3));
      for (const [seed, length, noisy] of requests) {
        const tokens = sequence(seed, length);
        if (noisy) await decoder.nextLogits(tokens, { rate: 0.5, generator: new Generator(0) });
        expect(await decoder.nextLogits(tokens)).toEqual(await uncachedLogits(model, tokens));
      }
    }),
    { ...SEEDED, numRuns: 12 },
  );
});

test("a padded batch's loss is the mean over all of its targets", async () => {
  using _ = scope();
  const model = randomModel();
  const batch = [[...sequence(0, 601), eosToken(CODEBOOK)], sequence(1, 40)];
  const decoder = new Decoder(model);
  const [long, short] = [await decoder.loss(batch[0]), await decoder.loss(batch[1])];
  expect(await model.loss(batch).item()).toBeCloseTo((601 * long + 39 * short) / 640, 4);
});

test("dropout changes the hidden states, and its generator fixes them", async () => {
  using _ = scope();
  const model = randomModel();
  const hidden = (rate, seed) =>
    model.hidden([sequence(0, 9)], { dropout: { rate, generator: new Generator(seed) } }).data();
  expect(await hidden(0.1, 1)).toEqual(await hidden(0.1, 1));
  expect(await hidden(0.1, 1)).not.toEqual(await hidden(0.1, 2));
  expect(await hidden(0, 1)).toEqual(await model.hidden([sequence(0, 9)]).data());
});

test("a fresh model guesses evenly, and token frequencies do better", async () => {
  using _ = scope();
  const tokens = sequence(0, 801);
  const model = new GaussianGpt(TINY, initialWeights(TINY, new Generator(0)));
  const even = (Math.log(8001) + Math.log(CODEBOOK)) / 2;
  expect(await model.loss([tokens]).item()).toBeCloseTo(even, 2);
  expect(contextFreeLoss([tokens], CODEBOOK)(tokens)).toBeLessThan(even - 0.5);

  const oneRow = [eosToken(CODEBOOK), 3, 8001, eosToken(CODEBOOK)];
  const chances = (2 / 23 / 400) * (2 / 65) * (2 / 23);
  expect(contextFreeLoss([oneRow], CODEBOOK)(oneRow)).toBeCloseTo(-Math.log(chances) / 3, 12);
});

test("a seed fixes a scene, on a fresh cache or a used one", async () => {
  using _ = scope();
  const model = eagerModel();
  const used = new Decoder(model);
  const scene = (decoder, seed) => generateScene(decoder, [1, 6], new Generator(seed));
  await fc.assert(
    fc.asyncProperty(fc.nat(), async (seed) => {
      expect(await scene(new Decoder(model), seed)).toEqual(await scene(used, seed));
    }),
    { ...SEEDED, numRuns: 4 },
  );
  expect(await scene(used, 1)).not.toEqual(await scene(used, 2));
});

/** Counts the passes through the model, and the tokens that they read. */
function watch(model) {
  const passes = spyOn(model, "hidden").mock.calls;
  return {
    passes,
    tokens: () => total(passes.map(([batch, { cached }]) => batch.length * cached.slots)),
  };
}

test("scenes in a batch are those that would come alone, in fewer passes", async () => {
  using _ = scope();
  const model = eagerModel({ ...TINY, width: 32, valueEmbedEvery: 2 });
  const scene = (seed, decoder) => generateScene(decoder, [1, 3 + seed], new Generator(seed));
  const { passes } = watch(model);
  const [seeds, alone] = [[0, 1, 2, 3, 4], []];
  for (const seed of seeds) alone.push(await scene(seed, new Decoder(model)));
  const apart = passes.splice(0).length;
  expect(await decodeTogether(model, seeds, scene, { batch: 4, caches: 2 })).toEqual(alone);
  expect(passes.length).toBeLessThan(0.6 * apart);
});

test("so are the logits, for any mix of lengths and kinds of slot", async () => {
  using _ = scope();
  const model = randomModel();
  const steps = fc.array(fc.constantFrom(1, 1, 2, 3, 70), { minLength: 1, maxLength: 5 });
  async function logitsOf([seed, strides], decoder) {
    const [all, logits] = [sequence(seed, 400), []];
    for (const i of strides.keys()) {
      logits.push(await decoder.nextLogits(all.slice(0, total(strides.slice(0, i + 1)))));
    }
    return logits;
  }
  const property = fc.asyncProperty(fc.array(fc.tuple(fc.nat(3), steps)), async (tasks) => {
    using _ = scope();
    const alone = [];
    for (const task of tasks) alone.push(await logitsOf(task, new Decoder(model)));
    expect(await decodeTogether(model, tasks, logitsOf, { batch: 3 })).toEqual(alone);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 15 });
});

test("a task that fails ends the batch with its error", async () => {
  using _ = scope();
  async function task(failAt, decoder) {
    for (let length = 1; length !== failAt; length++) await decoder.nextLogits(sequence(0, length));
    throw new Error(`failed at ${failAt}`);
  }
  await expect(decodeTogether(randomModel(), [90, 3, 80], task)).rejects.toThrow("failed at 3");
});

test("a batch of none is refused, and does not skip the tasks", async () => {
  using _ = scope();
  const values = decodeTogether(randomModel(), [1], async (item) => item, { batch: 0 });
  await expect(values).rejects.toThrow("batch must be 1 or more");
});

test("with a cache for each prompt, and room for them, going back and forth reads no token twice", async () => {
  using _ = scope();
  for (const [caches, room, read] of [
    [1, Infinity, 101 + 100 + 120 + 120],
    [2, 2048, 101 + 101 + 20 + 20],
    [2, 1, 101 + 101 + 121 + 121],
  ]) {
    const model = randomModel();
    const [{ tokens }, decoder] = [watch(model), new Decoder(model, caches, room)];
    const prompts = [0, 1].map((seed) =>
      sequence(seed, 121)
        .with(1, 0)
        .with(2, 8000 + seed),
    );
    for (const length of [101, 121]) {
      for (const prompt of prompts) await decoder.nextLogits(prompt.slice(0, length));
    }
    expect(Math.abs(tokens() - read)).toBeLessThanOrEqual(3);
  }
});

test("the retries of an empty column ask the model nothing new", async () => {
  const asked = [];
  async function nextLogits(tokens) {
    asked.push(tokens.length);
    return new Float32Array(8001).fill(100, 8000); // EOS.
  }
  const { steps } = await generateScene(
    { codebook: CODEBOOK, nextLogits },
    [2, 3],
    new Generator(0),
  );
  expect([asked, steps.every(({ retried }) => retried)]).toEqual([[1], true]);
});

test.each([0.3, 30])(
  "the head's loss as one op is the plain one, at a scale of %d",
  async (size) => {
    using _ = scope();
    async function valuesOf(loss) {
      const random = new Generator(0);
      const leaves = [randn([5, 8], random).mul(size), randn([300, 8], random)];
      const value = loss(...leaves.map((x) => x.requiresGrad_()), [0, 299, 7, 7, 100]);
      value.mul(3).backward();
      return await Promise.all([value, ...leaves.map((x) => x.grad)].map((x) => x.data()));
    }
    const [ours, plain] = [await valuesOf(summedLoss), await valuesOf(plainLoss)];
    for (const [i, values] of ours.entries()) expectClose(values, plain[i], 1e-5 * (1 + size));
  },
);

test("a sequence past the model's context is refused", async () => {
  using _ = scope();
  const decoder = new Decoder(randomModel({ ...TINY, context: 10 }));
  await expect(decoder.nextLogits(sequence(0, 11))).rejects.toThrow(
    "11 tokens, but the model's context is 10",
  );
});

test("it is a module of the engine's layers, under the official key names", () => {
  using _ = scope();
  const config = { ...TINY, width: 32, valueEmbedEvery: 2 };
  const weights = initialWeights(config, new Generator(0));
  const model = new GaussianGpt(config, weights);
  expect(model.transformer.h[1].attn.c_q).toBeInstanceOf(Linear);
  expect(Object.keys(model.stateDict()).sort()).toEqual(Object.keys(weights).sort());
  for (const [name, weight] of Object.entries(model.stateDict()))
    expect(weight).toBe(weights[name]);
});

test("it gives the same bits on a back end that acts like a GPU, and frees all it takes", async () => {
  async function exercise() {
    using _ = scope();
    const model = randomModel({ ...TINY, width: 32, valueEmbedEvery: 2 });
    const decoder = new Decoder(model);
    const logits = [];
    for (const length of [255, 256, 257, 600, 30])
      logits.push(await decoder.nextLogits(sequence(0, length)));
    const table = model.stateDict()["transformer.wte.weight"].requiresGrad_();
    model.loss([sequence(0, 21), sequence(1, 9)]).backward();
    return [logits, await table.grad.data()];
  }
  const expected = await exercise();
  const device = opaque();
  await useBackend(device);
  try {
    expect(await exercise()).toEqual(expected);
    expect(device.liveBuffers).toBe(0);
  } finally {
    await useBackend("auto");
  }
});
