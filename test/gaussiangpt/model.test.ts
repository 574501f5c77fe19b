import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Generator, Linear, scope, useBackend } from "../../engine/mod.ts";
import { contextFreeLoss } from "../../phases/chart/gates/fit.ts";
import { cacheBytesPerToken, KvCache } from "../../phases/gaussiangpt/cache.ts";
import {
  cropTokens,
  Decoder,
  eosToken,
  GaussianGpt,
  generateScene,
  initialWeights,
} from "../../phases/gaussiangpt/mod.ts";
import { legalTokens } from "../../phases/gaussiangpt/tokens.ts";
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
  cropTokens(floorScene([20, 20], seed), [0, 0], CODEBOOK).slice(0, length);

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

test("cached and uncached logits agree, whatever was asked before", async () => {
  using _ = scope();
  const model = randomModel();
  const request = fc.tuple(
    fc.nat(1),
    fc.oneof(fc.integer({ min: 1, max: 1000 }), fc.constantFrom(256, 257, 512, 513)),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(request, { minLength: 2, maxLength: 5 }), async (requests) => {
      using _ = scope();
      // This cache grows every 256 tokens.
      const decoder = new Decoder(model, new KvCache(TINY, 256 * cacheBytesPerToken(TINY)));
      for (const [seed, length, noisy] of requests) {
        const tokens = sequence(seed, length);
        if (noisy) await decoder.nextLogits(tokens, { rate: 0.5, generator: new Generator(0) });
        expectClose(await decoder.nextLogits(tokens), await uncachedLogits(model, tokens), 1e-4);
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
