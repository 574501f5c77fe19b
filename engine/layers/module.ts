/**
 * A module is an object whose fields hold tensors and other modules, directly or in collections.
 */

import { noGrad } from "../grad-mode.ts";
import { copy_ } from "../ops/inplace.ts";
import { toSnakeCase } from "../plumbing/names.ts";
import { withDefaults } from "../plumbing/options.ts";
import { recording, refuseToRecord } from "../plumbing/recording.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { sameShape, shapeError } from "../shape.ts";
import { type Operand, shapeOf, Tensor } from "../tensor.ts";

/** Tensors by name. */
export type StateDict = Record<string, Tensor>;

/** The names that did not match, when a state was loaded with `{ strict: false }`. */
export interface UnmatchedKeys {
  /** The module's tensors that the state lacks. They are left as they were. */
  missingKeys: string[];
  /** The state's tensors that the module lacks. */
  unexpectedKeys: string[];
}

/** BatchNorm's count of batches. As in PyTorch, a file may be older than that count and lack it. */
const COUNTER = /(^|\.)numBatchesTracked$/;

/**
 * The base of layers and models. Give it fields, and a `forward` method that uses them. A field may
 * hold a tensor, a module, or an array, map, set or plain object of them.
 *
 * @example
 * class Scaled extends Module {
 *   gain = ones([2]).requiresGrad_();
 *   layer = new Linear(2, 1, new Generator(1));
 *   forward(x: Tensor) {
 *     return this.layer.forward(x.mul(this.gain));
 *   }
 * }
 * Object.keys(new Scaled().stateDict()); // ["gain", "layer.weight", "layer.bias"]
 */
export abstract class Module {
  #training = true;

  /** False after `eval()`. Dropout and BatchNorm act on it. */
  get training(): boolean {
    recording?.watch(this, () => this.#training);
    return this.#training;
  }

  set training(training: boolean) {
    refuseToRecord("mode");
    this.#training = training;
  }

  /** Every tensor in a public field, under its dotted path, such as `layers.0.weight`. */
  stateDict(...extra: []): StateDict {
    refuseExtra("stateDict", extra, "it has no options");
    const all = [...members(this, "", [])];
    return toStateDict(
      all.filter((entry): entry is [string, Tensor] => entry[1] instanceof Tensor),
    );
  }

  /**
   * `stateDict()` with its keys in snake case, such as `running_mean`. Save it with `encodeTorch`
   * or `encodeSafetensors`, and PyTorch's `load_state_dict` takes it.
   */
  torchStateDict(): StateDict {
    return toStateDict(Object.entries(this.stateDict()).map(([name, x]) => [toSnakeCase(name), x]));
  }

  /** The tensors that require a gradient; one that is shared appears under its first name. */
  namedParameters(...extra: []): [string, Tensor][] {
    refuseExtra("namedParameters", extra, "it has no options");
    const named = Object.entries(this.stateDict()).filter(([, tensor]) => tensor.requiresGrad);
    return named.filter(([, tensor], i) => named.findIndex(([, t]) => t === tensor) === i);
  }

  /** The tensors that require a gradient, in the order of the fields, for an optimiser. */
  parameters(...extra: []): Tensor[] {
    refuseExtra("parameters", extra, "it has no options");
    return this.namedParameters().map(([, tensor]) => tensor);
  }

  /**
   * Copies in every tensor or, if a name or shape differs, none. The keys may be ours or PyTorch's.
   * `strict` is true by default; if it is false, names that do not match are passed over.
   */
  loadStateDict(state: StateDict, options: { strict?: boolean } = {}): UnmatchedKeys {
    const { strict } = withDefaults("loadStateDict", options, { strict: true });
    const own = this.stateDict();
    const given = underNames(Object.keys(own), state);
    const missingKeys = Object.keys(own).filter((name) => !given.has(name) && !COUNTER.test(name));
    const unexpectedKeys = [...given.keys()].filter((name) => !Object.hasOwn(own, name));
    if (strict && missingKeys.length + unexpectedKeys.length > 0) {
      throw new Error(
        `loadStateDict: missing [${missingKeys}], unexpected [${unexpectedKeys}]. ` +
          "To load the rest all the same, pass { strict: false }",
      );
    }
    copyMatching(own, given);
    return { missingKeys, unexpectedKeys };
  }

  /** Sets `training` here and in every module inside. */
  train(training = true): this {
    for (const [, member] of members(this, "", [])) {
      if (member instanceof Module) member.training = training;
    }
    return this;
  }

  /** `train(false)`. It does not stop gradients; `noGrad` does. */
  eval(): this {
    return this.train(false);
  }
}

/**
 * `within` is the way from the root to here, so that a field which points back up ends the walk.
 */
function* members(
  value: unknown,
  path: string,
  within: unknown[],
): Iterable<[string, Tensor | Module]> {
  if (typeof value !== "object" || value === null || within.includes(value)) return;
  if (value instanceof Tensor || value instanceof Module) yield [path, value];
  for (const [key, field] of fieldsOf(value)) {
    yield* members(field, path ? `${path}.${key}` : key, [...within, value]);
  }
}

/** An item of a set, or of a map whose key is an object, is named by its position. */
function fieldsOf(value: object): [string, unknown][] {
  if (value instanceof Map || value instanceof Set) {
    return [...value.entries()].map(([key, item], i) => [
      String(key instanceof Object ? i : key),
      item,
    ]);
  }
  const isPlain =
    Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain || value instanceof Module ? Object.entries(value) : [];
}

function toStateDict(entries: [string, Tensor][]): StateDict {
  const state = Object.fromEntries(entries);
  const hidden = entries.find(([name, tensor]) => state[name] !== tensor);
  if (hidden) throw new Error(`Two of the module's tensors are both named "${hidden[0]}"`);
  return state;
}

/**
 * The entries of `state`, each under the one of `names` that its key stands for, if there is one.
 */
function underNames(names: string[], state: StateDict): Map<string, Operand> {
  const isPlain = state && !(state instanceof Promise || state instanceof Map);
  const isValue = (value: unknown): boolean => value instanceof Tensor || typeof value === "number";
  if (!isPlain || !Object.values(state).every(isValue)) {
    throw new TypeError(
      "loadStateDict takes an object of tensors, such as await loadTorch(bytes) or " +
        "(await readSafetensors(bytes)).tensors",
    );
  }
  const meanings = new Map(names.map((name) => [toSnakeCase(name), name]));
  for (const name of names) meanings.set(name, name);
  // `torch.compile` wraps a module, at any depth, in one that adds this to its keys.
  const nameFor = (key: string): string =>
    meanings.get(key) ?? meanings.get(key.replaceAll("_orig_mod.", "")) ?? key;
  const given = new Map<string, Operand>();
  for (const [key, value] of Object.entries(state)) {
    // Of two keys for one tensor, as in { ...model.stateDict(), ...part }, the later counts.
    given.set(nameFor(key), value);
  }
  return given;
}

/** Copies into each of `own` what is `given` for it or, if any shape differs, nothing. */
export function copyMatching(own: StateDict, given: Map<string, Operand>): void {
  const matching = [...given].filter(([name]) => Object.hasOwn(own, name));
  for (const [name, value] of matching) {
    const [wanted, found] = [own[name].shape, shapeOf("loadStateDict", value)];
    if (!sameShape(wanted, found))
      throw shapeError("loadStateDict", wanted, found, `differ for ${name}`);
  }
  using _ = noGrad();
  for (const [name, value] of matching) copy_(own[name], value);
}
