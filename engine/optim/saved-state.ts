/** An optimiser's state in its two saved forms: ours, which is all tensors, and PyTorch's. */

import type { StateDict } from "../layers/module.ts";
import { tensor } from "../ops/create.ts";
import { data, item } from "../ops/read.ts";
import { toCamelCase, toSnakeCase } from "../plumbing/names.ts";
import { Tensor } from "../tensor.ts";

/** The value of an option, as it is saved. */
export type Setting = number | boolean | string | readonly number[];

export interface OptimizerState {
  /** The options, and `initialLr` if a schedule has set it. */
  settings: Record<string, Setting>;
  /** How many steps each parameter has made. */
  steps: number[];
  /** Each under its parameter's position and its own name, as in `0.mean`. */
  averages: StateDict;
}

/** What a PyTorch optimiser's `state_dict` gives, and its `load_state_dict` takes. */
export type TorchOptimizerState = {
  state: Record<string, Record<string, Tensor | number | null>>;
  param_groups: Record<string, Setting | Tensor | readonly string[] | null>[];
};

export function isSetting(value: unknown): value is Setting {
  if (Array.isArray(value)) return value.every(Number.isFinite);
  return Number.isFinite(value) || typeof value === "boolean" || typeof value === "string";
}

/** Float32 would round a rate, so the settings are JSON, with one byte in each element. */
export function toTensors({ settings, steps, averages }: OptimizerState): StateDict {
  const json = new TextEncoder().encode(JSON.stringify(settings));
  return { ...averages, steps: tensor(steps), options: tensor(json) };
}

/** A state may have no `options`. The optimiser then keeps its own. */
async function fromTensors({ steps, options, ...averages }: StateDict): Promise<OptimizerState> {
  const json = options && new TextDecoder().decode(Uint8Array.from(await data(options)));
  return { settings: json ? JSON.parse(json) : {}, steps: [...(await data(steps))], averages };
}

const TORCH_NAMES = new Map([
  ["mean", "exp_avg"],
  ["meanSquare", "exp_avg_sq"],
  ["maxMeanSquare", "max_exp_avg_sq"],
  ["velocity", "momentum_buffer"],
]);
const OUR_NAMES = new Map([...TORCH_NAMES].map(([ours, theirs]) => [theirs, ours]));

/** These say how PyTorch computes a step, and not what it computes. */
const NOT_SETTINGS = ["params", "param_names", "foreach", "fused", "capturable", "differentiable"];

/** PyTorch has no entry for a parameter that has made no step. */
export function toTorch({ settings, steps, averages }: OptimizerState): TorchOptimizerState {
  const state: TorchOptimizerState["state"] = {};
  for (const [i, step] of steps.entries()) if (step > 0) state[i] = { step };
  for (const [key, average] of Object.entries(averages)) {
    const [i, name] = key.split(".");
    if (state[i]) state[i][TORCH_NAMES.get(name) ?? toSnakeCase(name)] = average;
  }
  const group = Object.entries(settings).map(([name, value]) => [toSnakeCase(name), value]);
  // The ids need only match the keys of `state`, which in JavaScript are strings.
  const params = steps.map((_, i) => String(i));
  return { state, param_groups: [{ ...Object.fromEntries(group), params }] };
}

const plain = async <T>(value: T | Tensor): Promise<T | number> =>
  value instanceof Tensor ? item(value) : value;

async function fromTorch({
  state,
  param_groups: groups,
}: TorchOptimizerState): Promise<OptimizerState> {
  if (groups.length !== 1) {
    throw new RangeError(
      `loadStateDict: this state has ${groups.length} groups, and an optimiser has one. ` +
        "Give each its own, as in { ...state, param_groups: [state.param_groups[0]] }",
    );
  }
  const [group] = groups;
  const found: OptimizerState = { settings: {}, steps: [], averages: {} };
  for (const [name, value] of Object.entries(group)) {
    if (NOT_SETTINGS.includes(name)) continue;
    // With no decay it is all one how it would be applied, so Adam and AdamW take each other's state.
    if (name === "decoupled_weight_decay" && group.weight_decay === 0) continue;
    const setting = name === "adjust_lr_fn" ? (value ?? "original") : await plain(value);
    found.settings[toCamelCase(name)] = setting as Setting;
  }
  for (const [i, id] of (group.params as string[]).entries()) {
    const { step, ...buffers } = state[id] ?? {};
    const kept = Object.entries(buffers).filter(([, buffer]) => buffer !== null);
    for (const [name, buffer] of kept) {
      found.averages[`${i}.${OUR_NAMES.get(name) ?? toCamelCase(name)}`] = buffer as Tensor;
    }
    // SGD and Muon count no steps, and need only know whether there has been one.
    found.steps.push((await plain(step)) ?? Math.min(1, kept.length));
  }
  return found;
}

export function readState(saved: StateDict | TorchOptimizerState): Promise<OptimizerState> {
  if (Array.isArray(saved?.param_groups)) return fromTorch(saved as TorchOptimizerState);
  if ((saved as StateDict)?.steps instanceof Tensor) return fromTensors(saved as StateDict);
  throw new TypeError(
    "loadStateDict takes an optimiser's state, ours or PyTorch's, such as await loadTorch(bytes)",
  );
}
