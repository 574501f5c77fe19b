/**
 * How units are timed under `--estimate`. The start of a scene is no guide to its time: prompts grow,
 * and a model that is yet to be trained draws nothing. So a stand-in answers at once, and each request
 * is charged what the real model takes for one of its length.
 */

import {
  type Batching,
  cacheCapacity,
  Decoder,
  decodeTogether,
  eosToken,
  firstLegalPosition,
  type GaussianGpt,
  isPosition,
  type ModelConfig,
  modelBytes,
  POSITIONS,
  type TokenModel,
  WINDOW,
} from "../gaussiangpt/mod.ts";
import { mean, type UnitTools } from "../run/mod.ts";
import { PROFILES } from "./profiles.ts";

export type Skip = NonNullable<UnitTools["skip"]>;

/** Runs a task on each item, and gives it a model to ask. */
export type EachItem = <Item, Value>(
  items: readonly Item[],
  task: (item: Item, model: TokenModel) => Promise<Value>,
) => Promise<Value[]>;

export const isLarge = ({ width }: ModelConfig): boolean => width > PROFILES.full.model.width;

/** A model as small as ours is taken to draw our flats, and any other the official training crops. */
function rowsPerColumn(config: ModelConfig): number {
  return Math.min(
    isLarge(config) ? 6 : 1.5,
    Math.max(1, Math.floor(config.context / (2 * WINDOW * WINDOW)) - 1),
  );
}

export const usualWindowTokens = (config: ModelConfig): number =>
  2 * WINDOW * WINDOW * rowsPerColumn(config);

/** Logits that fill every column: heights go round, and each round makes two columns. */
function fillingLogits(tokens: readonly number[], config: ModelConfig): Float32Array {
  if (isPosition(tokens[tokens.length - 1]))
    return new Float32Array(config.codebook).fill(30, 0, 1);
  const [first, rows] = [firstLegalPosition(tokens), rowsPerColumn(config)];
  const height = (((first - 1) % WINDOW) + 1) % (2 * rows);
  const startsColumn = height === 0 || height === Math.ceil(rows);
  const column = Math.floor((first - 1) / WINDOW) + Number(startsColumn);
  const next = Math.min(POSITIONS, WINDOW * column + height) - first;
  return new Float32Array(POSITIONS - first + 1).fill(30, next, next + 1);
}

/** A probe lasts `PROBE_MS`, or up to `LONG_MS` if it takes that to warm up. */
const [PROBE_MS, LONG_MS, WARM_TURNS] = [200, 1000, 10];

/** The seconds for one of `batch` sequences to read `fresh` tokens after `cached` ones. */
async function probe(model: GaussianGpt, skip: Skip, cached: number, fresh: number, batch: number) {
  // The sampler's targets lie some 70% into the window, so most positions are masked.
  const tokens = Array.from({ length: cached + fresh }, (_, i) => (i % 2 ? 0.7 : 1) * POSITIONS);
  tokens[0] = eosToken(model.config.codebook);
  const started = performance.now();
  const turns: number[] = [];
  const goesOn = () =>
    performance.now() - started < (turns.length < WARM_TURNS ? LONG_MS : PROBE_MS);
  async function repeat(place: number, decoder: TokenModel) {
    do {
      (decoder as Decoder).assume(tokens.slice(0, cached), tokens.length);
      await Promise.resolve(); // The rest of the batch makes its caches first.
      const asked = performance.now();
      await decoder.nextLogits(tokens);
      if (place === 0) turns.push(performance.now() - asked);
    } while (goesOn());
  }
  await decodeTogether(model, [...Array(batch).keys()], repeat, { batch });
  skip({ seconds: (started - performance.now()) / 1000 }); // A real unit makes no probe.
  // The earlier turns also compile the code.
  return (mean(turns.slice(turns.length >> 1)) ?? 0) / 1000 / batch;
}

const PIECE = 128;
const probed = new Map<string, Promise<number>>();

/** Gives the seconds of any request. A token's time grows in step with the tokens before it. */
export async function timerFor(model: GaussianGpt, skip: Skip, batch = 1) {
  const far = Math.max(1, Math.min(usualWindowTokens(model.config), model.config.context - PIECE));
  const once = (...sizes: [number, number, number]) =>
    probed.getOrInsertComputed(JSON.stringify([model.config, sizes]), () =>
      probe(model, skip, ...sizes),
    );
  async function perToken(fresh: number, batch: number) {
    const growth = Math.max(0, (await once(far, fresh, 1)) - (await once(1, fresh, 1))) / far;
    const start = await once(1, fresh, batch);
    return (context: number) => (start + growth * context) / fresh;
  }
  const read = await perToken(Math.min(PIECE, model.config.context - 1), 1);
  const step = await perToken(1, batch);
  return (length: number, cached = 0) =>
    step(length) + Math.max(0, length - cached - 1) * read((cached + length) / 2);
}

async function rehearse(
  model: GaussianGpt,
  skip: Skip,
  { batch, caches, room = Infinity }: Batching,
) {
  const { config } = model;
  const secondsOf = await timerFor(model, skip, batch);
  const usual = cacheCapacity(config, usualWindowTokens(config));
  skip({
    seconds: 0,
    bytes: batch * Math.min(caches, room / usual) * modelBytes(config, usual).cache,
    assuming: `Scenes that are yet to be generated are taken to have ${rowsPerColumn(config)} voxels a column.`,
  });
  // With no layers its caches take no room, but it still knows which tokens they would hold.
  const bookkeeper = new Decoder({ config: { ...config, layers: 0 } } as GaussianGpt, caches, room);
  return {
    codebook: config.codebook,
    async nextLogits(tokens, dropout) {
      const cached = dropout ? 0 : bookkeeper.assume(tokens, tokens.length);
      skip({ seconds: secondsOf(tokens.length, cached) });
      return fillingLogits(tokens, config);
    },
  } satisfies TokenModel;
}

/** How a unit asks its model: in batches or, under `--estimate`, through the stand-in. */
export function asking(model: GaussianGpt, batching: Batching, { skip }: UnitTools): EachItem {
  if (!skip) return (items, task) => decodeTogether(model, items, task, batching);
  return async (items, task) => {
    const batch = Math.max(1, Math.min(batching.batch, items.length));
    const standIn = await rehearse(model, skip, { ...batching, batch });
    return await Array.fromAsync(items, (item) => task(item, standIn));
  };
}
