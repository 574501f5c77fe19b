/** Checkpoints: the official Lightning `.ckpt`, and safetensors that carry the model's settings. */

import { createWriteStream } from "node:fs";
import { Writable } from "node:stream";
import { z } from "zod";
import {
  Bfloat16Linear,
  encodeSafetensors,
  openSafetensors,
  readTorch,
  type Shape,
  type StateDict,
  scope,
  streamSafetensors,
  tensor,
  updateTorch,
} from "../../../engine/mod.ts";
import { InputError, parseJson, total, validated } from "../../run/mod.ts";
import { GaussianGpt } from "../model.ts";
import { tableRows } from "../tokens.ts";
import { GATE_CHANNELS, isPacked, type ModelConfig, weightShapes } from "../weights.ts";
import { field, naming, reading, storedTensor } from "./input.ts";
import { lightningSettings } from "./lightning.ts";

/** A path, a file, or the bytes that `encodeCheckpoint` gave. */
export type CheckpointSource = string | Blob | Uint8Array;

const FORMAT_VERSION = "1";
const PREFIX = "gpt._orig_mod.transformer.";

const settingsSchema = z.object({
  n_layer: z.int().min(1).max(1024),
  n_embd: z.int().min(8).max(65536),
  n_head: z.int().min(1),
  n_kv_head: z.int().min(1),
  n_ctx: z.int().min(1),
  value_embed_every_n_layers: z.int().min(1).nullable(),
  codebook_size: z
    .int()
    .min(2)
    .max(1 << 20),
});

/** From the official names. */
function configFrom(settings: unknown): ModelConfig {
  const found = validated(settingsSchema, settings, "its settings");
  const { n_layer: layers, n_embd: width, n_head: heads, n_kv_head: kvHeads } = found;
  const { n_ctx: context, codebook_size: codebook } = found;
  const valueEmbedEvery = found.value_embed_every_n_layers;
  if (width % (8 * heads) !== 0) {
    throw new InputError(`its head size, ${width} / ${heads}, is not a multiple of 8`);
  }
  if (heads % kvHeads !== 0)
    throw new InputError(`its ${heads} heads cannot share ${kvHeads} KV heads`);
  if ((codebook & (codebook - 1)) !== 0)
    throw new InputError(`its codebook of ${codebook} is no power of two`);
  if (valueEmbedEvery !== null && width < GATE_CHANNELS) {
    throw new InputError(`value embeddings need a width of ${GATE_CHANNELS}, not ${width}`);
  }
  return { layers, width, heads, kvHeads, codebook, context, valueEmbedEvery };
}

function settingsOf(config: ModelConfig): z.infer<typeof settingsSchema> {
  return {
    n_layer: config.layers,
    n_embd: config.width,
    n_head: config.heads,
    n_kv_head: config.kvHeads,
    n_ctx: config.context,
    value_embed_every_n_layers: config.valueEmbedEvery,
    codebook_size: config.codebook,
  };
}

/** A model as safetensors, under the official key names and with its settings as metadata. */
export const encodeCheckpoint = (model: GaussianGpt): Promise<Uint8Array> =>
  encodeSafetensors(...contentsOf(model));

/** The bytes of `encodeCheckpoint`, a weight at a time. */
export const streamCheckpoint = (model: GaussianGpt): AsyncIterable<Uint8Array> =>
  streamSafetensors(...contentsOf(model));

function contentsOf(model: GaussianGpt): [StateDict, Record<string, string>] {
  if (model.config.bfloat16) throw new TypeError("load the model as float32 to save it");
  const [names, weights] = [Object.keys(weightShapes(model.config)), model.stateDict()];
  const named = Object.fromEntries(names.map((name) => [PREFIX + name, weights[name]]));
  const model_config = JSON.stringify(settingsOf(model.config));
  return [named, { format_version: FORMAT_VERSION, model_config }];
}

/** A checkpoint's sizes. It reads no weights, and so needs no back end. */
export async function checkpointConfig(source: CheckpointSource): Promise<ModelConfig> {
  return opening(source, async ({ config }) => config);
}

/**
 * Loads an official Lightning `.ckpt`, or what `encodeCheckpoint` wrote. It reads one tensor at a
 * time, and never the optimisers or the VQ-VAE, so it takes little more memory than the weights.
 * `bfloat16` rounds the blocks' matrices to that type, as the official training did in its products.
 * The model then takes about half the memory and decodes faster, but needs a CPU and cannot train.
 */
export function loadCheckpoint(
  source: CheckpointSource,
  { bfloat16 = false } = {},
): Promise<GaussianGpt> {
  return opening(source, async ({ config: sizes, stored }) => {
    const config = bfloat16 ? { ...sizes, bfloat16 } : sizes;
    const weights: StateDict = {};
    for (const [name, { data, shape }] of stored) {
      const values = await data();
      if (!Number.isFinite(total(values)))
        throw new InputError(`${name} has values that are not finite`);
      weights[name] = (isPacked(config, name) ? Bfloat16Linear.pack : tensor)(values, shape);
    }
    return new GaussianGpt(config, weights);
  });
}

/** Writes a `.ckpt` with the weights of `tuned`, and all else as in the `.ckpt` that is its `base`. */
export async function saveLightning(tuned: string, base: string, path: string): Promise<void> {
  using _ = scope();
  const model = await loadCheckpoint(tuned);
  const weights = model.stateDict();
  await reading(base, async (file) => {
    const { config, keys } = await openLightning(file);
    if (!Bun.deepEquals(config, model.config)) throw new InputError(`its sizes are not ${tuned}'s`);
    const entries = keys.filter(weightName).map((key) => [key, weights[weightName(key) ?? ""]]);
    const destination = Writable.toWeb(createWriteStream(path)) as WritableStream;
    await updateTorch(file, "state_dict", Object.fromEntries(entries), destination);
  });
}

/** By content, as names vary: a safetensors file has its JSON header after 8 bytes. */
export const isSafetensors = async (file: Blob) => (await file.slice(8, 9).text()) === "{";

type Opened = Awaited<ReturnType<typeof openOurs>>;

function opening<Value>(source: CheckpointSource, use: (opened: Opened) => Promise<Value>) {
  const open = async (file: Blob) =>
    use(await ((await isSafetensors(file)) ? openOurs(file) : openLightning(file)));
  if (typeof source === "string") return reading(source, open);
  const file = source instanceof Blob ? source : new Blob([source as Uint8Array<ArrayBuffer>]);
  return naming("the checkpoint", () => open(file));
}

/** A key less the transformer's prefix, and less the `_orig_mod.` of each compiled part. */
const weightName = (key: unknown): string | undefined =>
  /^gpt\.transformer\.(.*)/s.exec(
    typeof key === "string" ? key.replaceAll("_orig_mod.", "") : "",
  )?.[1];

/** The transformer's entries by their names. The VQ-VAE's are left behind. */
function transformerPart<Value>(entries: Iterable<[unknown, Value]>): Map<string, Value> {
  const found = new Map<string, Value>();
  for (const [key, value] of entries) {
    const name = weightName(key);
    if (name && found.has(name)) throw new InputError(`the weight ${name} is there twice`);
    if (name) found.set(name, value);
  }
  return found;
}

/** An unknown weight means an architecture other than ours, whose logits we would get wrong. */
function checkShapes(config: ModelConfig, found: Map<string, { shape: Shape }>): void {
  const shapes = weightShapes(config);
  for (const [name, wanted] of Object.entries(shapes)) {
    const shape = found.get(name)?.shape;
    if (!shape) throw new InputError(`the weight ${name} is missing`);
    if (`${shape}` === `${wanted}`) continue;
    throw new InputError(`${name} is [${shape}], but the settings make it [${wanted}]`);
  }
  const unknown = found.keys().find((name) => !Object.hasOwn(shapes, name));
  if (unknown) throw new InputError(`the weight ${unknown} is no part of the scene model`);
}

async function openLightning(file: Blob) {
  const checkpoint = await readTorch(file);
  const settings = lightningSettings(checkpoint);
  const state = field(checkpoint, "state_dict");
  if (!(state instanceof Map)) throw new InputError("it has no state_dict");
  const records = transformerPart(state);
  const stored = new Map(records.keys().map((name) => [name, storedTensor(records, name)]));

  // The settings omit the codebook. From 64 entries up, the padded vocabulary gives it away.
  const [vocabulary] = storedTensor(records, "transformer.wte.weight").shape;
  const codebook = vocabulary - tableRows(0);
  if (!(codebook >= 64)) {
    throw new InputError(`its vocabulary of ${vocabulary} leaves no codebook of 64 or more`);
  }
  const config = configFrom({ ...settings, codebook_size: codebook });
  checkShapes(config, stored);
  return { config, stored, keys: [...state.keys()] };
}

async function openOurs(file: Blob) {
  const { tensors, metadata } = await openSafetensors(file);
  const { model_config, format_version = FORMAT_VERSION } = metadata;
  if (!model_config) throw new InputError("its metadata has no model_config, the model's settings");
  if (format_version !== FORMAT_VERSION) {
    throw new InputError(`its format_version is ${format_version}, not ${FORMAT_VERSION}`);
  }
  const config = configFrom(parseJson(model_config, "its model_config"));
  const stored = transformerPart(Object.entries(tensors));
  checkShapes(config, stored);
  return { config, stored };
}
