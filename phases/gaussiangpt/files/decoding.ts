/** A folder for the official decoder, which turns generated tokens into Gaussians. */

import * as fs from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import {
  encodeTorch,
  PickledObject,
  readTorch,
  StoredTensor,
  type TorchValue,
} from "../../../engine/mod.ts";
import { InputError, rename } from "../../run/mod.ts";
import { checkpointConfig, isSafetensors, saveLightning } from "./checkpoint.ts";
import { int64Tensor, naming, reading } from "./input.ts";
import { findScenes } from "./scenes.ts";

/** What `prepareForDecoder` reads and writes. */
interface DecoderFolder {
  /** A sampler's output folder, with `shards/` in it. It is only read. */
  scenes: string;
  /** The model that made the scenes. */
  checkpoint: string;
  /** If that is safetensors: the `.ckpt` that it was fine-tuned from, which holds the VQ-VAE. */
  base?: string;
  /** A new folder. */
  out: string;
}

/** A shard holds nothing but dicts, lists, scalars and tensors of token ids. */
async function asSaved(value: unknown, depth = 0): Promise<TorchValue> {
  if (value instanceof PickledObject || depth > 8) {
    throw new InputError("it holds more than the sampler's scenes and settings");
  }
  if (value instanceof StoredTensor)
    return int64Tensor([...(await value.data())], [...value.shape]);
  if (!(value instanceof Map || Array.isArray(value))) return value as TorchValue;
  const items: [unknown, TorchValue][] = [];
  for (const [key, item] of value.entries()) items.push([key, await asSaved(item, depth + 1)]);
  return Array.isArray(value) ? items.map(([, item]) => item) : Object.fromEntries(items);
}

/**
 * Copies generated scenes to where the official decoder may write beside them, and names their model
 * in each shard's `metadata.checkpoint`. Returns that model's path, which is always a `.ckpt`.
 */
export async function prepareForDecoder(folder: DecoderFolder): Promise<string> {
  const { scenes, checkpoint, base } = folder;
  const out = resolve(folder.out);
  if (fs.existsSync(out)) throw new InputError(`${folder.out} exists already; choose a new folder`);
  if (out.startsWith(resolve(scenes) + sep)) {
    throw new InputError(`${folder.out} is inside ${scenes}, which would then no longer verify`);
  }
  const files = await findScenes(scenes, (await checkpointConfig(checkpoint)).codebook);
  const shards = [...new Bun.Glob("shards/*.pt").scanSync(scenes)];
  if (shards.length === 0) throw new InputError(`${scenes}: it has no shards/, as generate writes`);
  const isLightning = !(await reading(checkpoint, isSafetensors));
  if (isLightning === Boolean(base)) {
    throw new InputError(
      isLightning
        ? `${checkpoint} is a .ckpt already, and needs no base`
        : `${checkpoint} holds no VQ-VAE: give the .ckpt that it was fine-tuned from as its base`,
    );
  }

  const model = base ? join(out, "model.ckpt") : resolve(checkpoint);
  const draft = await naming(folder.out, async () => {
    fs.mkdirSync(dirname(out), { recursive: true });
    return fs.mkdtempSync(`${out}.draft-`);
  });
  using _ = { [Symbol.dispose]: () => fs.rmSync(draft, { recursive: true, force: true }) };
  const fresh = join(draft, "folder");
  for (const name of shards) {
    const shard = await reading(join(scenes, name), async (file) => asSaved(await readTorch(file)));
    const { metadata, ...rest } = shard as Record<string, Record<string, TorchValue>>;
    const named = { ...rest, metadata: { ...metadata, checkpoint: model } };
    await Bun.write(join(fresh, name), await encodeTorch(named));
  }
  for (const { id, path, index } of files) {
    if (index === null) await Bun.write(join(fresh, `${id}.pt`), Bun.file(path));
  }
  if (base) await saveLightning(checkpoint, base, join(fresh, "model.ckpt"));
  rename(fresh, out);
  return model;
}
