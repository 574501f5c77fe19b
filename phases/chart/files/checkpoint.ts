/** Checkpoints: the official Lightning `.ckpt`, and safetensors that carry the model's settings. */

import { closeSync, openSync, readSync } from "node:fs";
import { z } from "zod";
import { encodeSafetensors, readSafetensors, scope, tensor } from "../../../engine/mod.ts";
import { InputError, messageOf } from "../../run/errors.ts";
import { GaussianGpt } from "../model.ts";
import { tableRows } from "../tokens.ts";
import { GATE_CHANNELS, type ModelConfig, type Weights, weightShapes } from "../weights.ts";
import { parseJson, reading, validated } from "./input.ts";
import { lightningSettings } from "./lightning.ts";
import { field, type StoredTensor, TorchArchive } from "./torch-load.ts";

/** A path, or the bytes that `encodeCheckpoint` gave. */
export type CheckpointSource = string | Uint8Array;

const FORMAT_VERSION = "1";
const PREFIX = "gpt._orig_mod.transformer.";
/** `_orig_mod.` is there only if the model was compiled. */
const ANY_PREFIX = /^gpt\.(_orig_mod\.)?transformer\./;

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
  const found = validated(settingsSchema, settings);
  const { n_embd: width, n_head: heads, n_kv_head: kvHeads, codebook_size: codebook } = found;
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
  return {
    layers: found.n_layer,
    width,
    heads,
    kvHeads,
    codebook,
    context: found.n_ctx,
    valueEmbedEvery,
  };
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

/** Safetensors under the official key names. */
export function encodeCheckpoint(
  { config, weights }: GaussianGpt,
  metadata: Record<string, string> = {},
): Promise<Uint8Array> {
  const named = Object.keys(weightShapes(config)).map((name) => [PREFIX + name, weights[name]]);
  const model_config = JSON.stringify(settingsOf(config));
  return encodeSafetensors(Object.fromEntries(named), {
    ...metadata,
    format_version: FORMAT_VERSION,
    model_config,
  });
}

/** Reads no weights, and so needs no back end. */
export async function checkpointConfig(source: CheckpointSource): Promise<ModelConfig> {
  if (isSafetensors(source)) return (await fromSafetensors(source, false)).config;
  return withLightning(source as string, (config) => config);
}

/** One tensor at a time, so that it takes little more memory than the weights themselves. */
export async function loadCheckpoint(source: CheckpointSource): Promise<GaussianGpt> {
  const { config, weights } = isSafetensors(source)
    ? await fromSafetensors(source, true)
    : withLightning(source as string, (config, stored) => {
        const loaded = Object.entries(stored).map(([name, { read, shape }]) => [
          name,
          tensor(read(), shape),
        ]);
        return { config, weights: Object.fromEntries(loaded) as Weights };
      });
  for (const [name, weight] of Object.entries(weights)) {
    using _ = scope();
    if (Number.isFinite(await weight.sum().item())) continue;
    throw new InputError(`${nameOf(source)}: ${name} has values that are not finite`);
  }
  return new GaussianGpt(config, weights);
}

const nameOf = (source: CheckpointSource) =>
  typeof source === "string" ? source : "the checkpoint";

/** By content, as names vary: a safetensors file has its JSON header after 8 bytes. */
function isSafetensors(source: CheckpointSource): boolean {
  if (typeof source !== "string") return true;
  return reading(source, () => {
    const start = Buffer.alloc(9);
    const descriptor = openSync(source, "r");
    readSync(descriptor, start);
    closeSync(descriptor);
    return start.toString("latin1", 8) === "{";
  });
}

/** The transformer's entries without their prefix. The VQ-VAE's are left behind. */
function transformerPart<Value>(entries: Iterable<[unknown, Value]>): Record<string, Value> {
  const ours = [...entries].filter(([key]) => typeof key === "string" && ANY_PREFIX.test(key));
  return Object.fromEntries(
    ours.map(([key, value]) => [String(key).replace(ANY_PREFIX, ""), value]),
  );
}

/** An unknown weight means an architecture other than ours, whose logits we would get wrong. */
function checkShapes(
  config: ModelConfig,
  found: Record<string, { shape: readonly number[] }>,
): void {
  const shapes = weightShapes(config);
  for (const [name, shape] of Object.entries(shapes)) {
    if (!found[name]) throw new InputError(`the weight ${name} is missing`);
    if (`${found[name].shape}` !== `${shape}`) {
      throw new InputError(
        `${name} is [${found[name].shape}], but the settings make it [${shape}]`,
      );
    }
  }
  const unknown = Object.keys(found).find((name) => !Object.hasOwn(shapes, name));
  if (unknown) throw new InputError(`the weight ${unknown} is no part of the scene model`);
}

function withLightning<Value>(
  path: string,
  use: (config: ModelConfig, stored: Record<string, StoredTensor>) => Value,
): Value {
  return reading(path, () => {
    using archive = new TorchArchive(path);
    const settings = lightningSettings(archive.root);
    const state = field(archive.root, "state_dict");
    if (!(state instanceof Map)) throw new InputError("it has no state_dict");
    const records = Object.entries(transformerPart(state));
    const stored = Object.fromEntries(
      records.map(([name, record]) => [name, archive.tensor(record, name)]),
    );
    const table = stored["transformer.wte.weight"];
    if (!table) throw new InputError("the weight transformer.wte.weight is missing");

    // The settings omit the codebook. From 64 entries up, the padded vocabulary gives it away.
    const codebook = table.shape[0] - tableRows(0);
    if (!(codebook >= 64)) {
      throw new InputError(`its vocabulary of ${table.shape[0]} leaves no codebook of 64 or more`);
    }
    const config = configFrom({ ...settings, codebook_size: codebook });
    checkShapes(config, stored);
    return use(config, stored);
  });
}

async function fromSafetensors(source: CheckpointSource, withWeights: boolean) {
  try {
    const file = typeof source === "string" ? Bun.file(source) : source;
    const only = (name: string) => withWeights && ANY_PREFIX.test(name);
    const { tensors, metadata } = await readSafetensors(file, { only });
    if (!metadata.model_config)
      throw new InputError("its metadata has no model_config, the model's settings");
    if ((metadata.format_version ?? FORMAT_VERSION) !== FORMAT_VERSION) {
      throw new InputError(
        `its format_version is ${metadata.format_version}, not ${FORMAT_VERSION}`,
      );
    }
    const config = configFrom(parseJson(metadata.model_config));
    const weights = transformerPart(Object.entries(tensors));
    if (withWeights) checkShapes(config, weights);
    return { config, weights };
  } catch (error) {
    const isRefusal = error instanceof InputError || messageOf(error).startsWith("safetensors: ");
    throw isRefusal ? new InputError(`${nameOf(source)}: ${messageOf(error)}`) : error;
  }
}
