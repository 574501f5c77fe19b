/** Small models, scenes and files for the chart tests. */

import { expect } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { encodeTorch, Generator, randn } from "../../engine/mod.ts";
import { int64Tensor } from "../../phases/gaussiangpt/files/input.ts";
import { eventsFromLogits, GaussianGpt, sceneFromRows } from "../../phases/gaussiangpt/mod.ts";
import { weightShapes } from "../../phases/gaussiangpt/weights.ts";
import { tempFolder } from "../support/mod.ts";

export const SEEDED = { seed: 5, numRuns: 60 };
export const CODEBOOK = 64;
export const TINY = {
  layers: 2,
  width: 16,
  heads: 2,
  kvHeads: 1,
  codebook: CODEBOOK,
  context: 16384,
  valueEmbedEvery: null,
};

export function expectClose(found, expected, tolerance) {
  expect(found.length).toBe(expected.length);
  const errors = Array.from(found, (value, i) => Math.abs(value - expected[i]));
  expect(errors.reduce((a, b) => Math.max(a, b), 0)).toBeLessThanOrEqual(tolerance);
}

/** Unlike the official starting point, it has no weight of 0, so that every part matters. */
export function randomModel(config = TINY, seed = 0) {
  const generator = new Generator(seed);
  const weights = Object.entries(weightShapes(config)).map(([name, shape]) => [
    name,
    randn(shape, generator).mul(1 / Math.sqrt(shape.at(-1))),
  ]);
  return new GaussianGpt(config, Object.fromEntries(weights));
}

/** Every column has a floor, and with the chance `clutter` one more row. */
export function floorScene(size, seed = 0, clutter = 0.3) {
  const generator = new Generator(seed);
  const rows = [];
  for (let x = 0; x < size[0]; x++) {
    for (let y = 0; y < size[1]; y++) {
      rows.push([x, y, 0, generator.integer(CODEBOOK)]);
      if (generator.uniform() < clutter)
        rows.push([x, y, 1 + generator.integer(19), generator.integer(CODEBOOK)]);
    }
  }
  return sceneFromRows(size, rows);
}

export function write(name, content, folder = tempFolder()) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** A scene as the bytes of a tokenized `.pt` file, which `findScenes` and the official code read. */
export function encodeScene({ columns }) {
  const rows = columns.flat();
  const coords = rows.flatMap(([x, y, z]) => [x, y, z - 1]);
  const features = rows.map((row) => row[3]);
  return encodeTorch({
    coords: int64Tensor(coords, [rows.length, 3]),
    feature_ids: int64Tensor(features, [rows.length, 1]),
  });
}

export const tokenized = (rows) => encodeScene({ columns: [rows] });

/** What a Lightning checkpoint holds, with plain dicts for settings. Give it to `encodeTorch`. */
export function lightningRecord(model, prefix = "gpt._orig_mod.transformer.") {
  const { config } = model;
  const weights = Object.entries(model.stateDict());
  const state_dict = Object.fromEntries(weights.map(([name, weight]) => [prefix + name, weight]));
  const model_config = {
    gpt_size: {
      n_layer: config.layers,
      n_embd: config.width,
      n_head: config.heads,
      n_kv_head: config.kvHeads,
    },
    n_ctx: config.context,
    value_embed_every_n_layers: config.valueEmbedEvery,
  };
  return { state_dict, hyper_parameters: { model_config } };
}

export const chartEvents = async (decoder, chart, sampling) =>
  eventsFromLogits(await decoder.nextLogits(chart.tokens), chart, sampling);

/** A random model nearly always leaves a column empty. This one favours a window's first 5 columns. */
export function eagerModel(config = TINY) {
  const model = randomModel(config);
  const weights = model.stateDict();
  weights.resid_lambdas.copy_(1);
  weights.x0_lambdas.copy_(1);
  weights["transformer.wte.weight"].narrow(1, 0, 1).copy_(2);
  weights["lm_head.weight"].narrow(0, 0, 100).narrow(1, 0, 1).copy_(2);
  return model;
}
