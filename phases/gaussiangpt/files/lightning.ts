/** The model's settings inside a Lightning checkpoint, where they are a pickled OmegaConf tree. */

import { PickledObject } from "../../../engine/mod.ts";
import { InputError } from "../../run/mod.ts";
import { WINDOW } from "../tokens.ts";
import { field } from "./input.ts";

/** The settings that `model.ts` implements, as JSON. A checkpoint that omits one is taken to agree. */
const SUPPORTED: Record<string, unknown[]> = {
  position_vocab_size: [8000],
  chunk_shape: [WINDOW, [WINDOW, WINDOW, WINDOW]],
  chunk_order: ["xyz"],
  rope_basis: ["position"],
  rope_bos_coord: [[-1, -1, -1]],
  num_position_tokens: [1],
  sparse_position_hard_constraints: [true],
  shared_vocab: [false],
  dense_chunks: [false],
  learned_pos_embed: [false],
};

/** A container's children or a leaf's value. Parents are never followed, so cycles do no harm. */
function unwrap(node: unknown): unknown {
  if (!(node instanceof PickledObject && node.name.startsWith("omegaconf."))) return node;
  return field(node.state, "_content") ?? field(node.state, "_val") ?? null;
}

const child = (node: unknown, key: string) => unwrap(field(unwrap(node), key));

/** A scalar, or a short list of them. */
function setting(node: unknown, key: string): unknown {
  const scalar = (value: unknown) => (typeof value === "object" && value !== null ? "…" : value);
  const value = child(node, key);
  return Array.isArray(value) ? value.slice(0, 8).map(unwrap).map(scalar) : scalar(value);
}

/** By the official names, with the official defaults. The codebook's size is not among them. */
export function lightningSettings(checkpoint: unknown): Record<string, unknown> {
  const config = child(field(checkpoint, "hyper_parameters"), "model_config");
  if (!(config instanceof Map)) {
    throw new InputError(
      "it has no hyper_parameters.model_config, so it is no GaussianGPT checkpoint",
    );
  }
  for (const [key, allowed] of Object.entries(SUPPORTED)) {
    const found = JSON.stringify(setting(config, key));
    const wanted = allowed.map((value) => JSON.stringify(value));
    if (found !== undefined && !wanted.includes(found)) {
      throw new InputError(
        `its ${key} is ${found}; only the scene model's ${wanted[0]} is supported`,
      );
    }
  }
  const size = config.get("gpt_size");
  const period = setting(config, "value_embed_every_n_layers");
  return {
    n_layer: setting(size, "n_layer"),
    n_embd: setting(size, "n_embd"),
    n_head: setting(size, "n_head"),
    n_kv_head: setting(size, "n_kv_head") ?? setting(size, "n_head"),
    n_ctx: setting(config, "n_ctx") ?? setting(size, "n_ctx"),
    value_embed_every_n_layers: period === undefined ? 2 : period,
  };
}
