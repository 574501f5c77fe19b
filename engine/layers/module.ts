/** A module is an object whose fields hold tensors and other modules, directly or in arrays. */

import { noGrad } from "../grad-mode.ts";
import { copy_ } from "../ops/inplace.ts";
import { warnOnce } from "../plumbing/options.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { sameShape, shapeError } from "../shape.ts";
import { Tensor } from "../tensor.ts";

/** Tensors by name. */
export type StateDict = Record<string, Tensor>;

/** The base of layers and models. Give it fields, and a `forward` method that uses them. */
export abstract class Module {
  /** False after `eval()`. Dropout and BatchNorm act on it. */
  training = true;

  /** Every tensor in a public field, under its dotted path, such as `layers.0.weight`. */
  stateDict(): StateDict {
    const tensors = [...members(this, "")].filter(([, member]) => member instanceof Tensor);
    return Object.fromEntries(tensors) as StateDict;
  }

  /** The tensors that require a gradient; one that is shared appears under its first name. */
  namedParameters(): [string, Tensor][] {
    const named = Object.entries(this.stateDict()).filter(([, tensor]) => tensor.requiresGrad);
    return named.filter(([, tensor], i) => named.findIndex(([, t]) => t === tensor) === i);
  }

  /** The tensors that require a gradient, for an optimiser. */
  parameters(): Tensor[] {
    return this.namedParameters().map(([, tensor]) => tensor);
  }

  /** Copies in every tensor or, if a name or shape differs, none. */
  loadStateDict(state: StateDict, ...extra: []): void {
    refuseExtra("loadStateDict", extra, "to load a part, give { ...model.stateDict(), ...part }");
    copyState(this.stateDict(), state);
  }

  /** Sets `training` here and in every module inside. */
  train(training = true): this {
    for (const [, member] of members(this, "")) {
      if (member instanceof Module) member.training = training;
    }
    return this;
  }

  /** `train(false)`. It does not stop gradients; `noGrad` does. */
  eval(): this {
    return this.train(false);
  }
}

function* members(value: unknown, path: string): Iterable<[string, Tensor | Module]> {
  if (value instanceof Tensor || value instanceof Module) yield [path, value];
  const plain = Array.isArray(value) || (value as object | undefined)?.constructor === Object;
  if (value instanceof Map || value instanceof Set) warnOfHidden(value.values(), path);
  if (!(value instanceof Module || plain)) return;
  for (const [key, field] of Object.entries(value as object)) {
    yield* members(field, path ? `${path}.${key}` : key);
  }
}

function warnOfHidden(items: Iterable<unknown>, path: string): void {
  if (![...items].some((item) => item instanceof Module)) return;
  const message = `The modules in "${path}" are not trained or saved; keep them in an array or object.`;
  warnOnce(`hidden ${path}`, message);
}

function checkState(state: StateDict): void {
  const isPlain = state && !(state instanceof Promise || state instanceof Map);
  if (isPlain && Object.values(state).every((value) => value instanceof Tensor)) return;
  throw new TypeError(
    "loadStateDict takes an object of tensors, such as await loadTorch(bytes) or " +
      "(await readSafetensors(bytes)).tensors",
  );
}

export function copyState(own: StateDict, state: StateDict): void {
  checkState(state);
  // `torch.compile` wraps a module, at any depth, in one that adds this to its keys.
  const given = Object.fromEntries(
    Object.entries(state).map(([name, tensor]) => [
      Object.hasOwn(own, name) ? name : name.replaceAll("_orig_mod.", ""),
      tensor,
    ]),
  );
  const missing = Object.keys(own).filter((name) => !Object.hasOwn(given, name));
  const unexpected = Object.keys(given).filter((name) => !Object.hasOwn(own, name));
  if (missing.length + unexpected.length > 0) {
    throw new Error(`loadStateDict: missing [${missing}], unexpected [${unexpected}]`);
  }
  for (const [name, { shape }] of Object.entries(own)) {
    if (!sameShape(shape, given[name].shape)) {
      throw shapeError("loadStateDict", shape, given[name].shape, `differ for ${name}`);
    }
  }
  using _ = noGrad();
  for (const [name, tensor] of Object.entries(own)) copy_(tensor, given[name]);
}
