/**
 * What the solver has learned, and the guide: a small network that reads a problem's facts, and says
 * of each row, family and form how much likelier it is here than its table's guess.
 */
import { computeNow, openSafetensors, portable, type Tensor, tensor } from "../../../engine/mod.ts";
import type { Prices } from "../family.ts";
import { COLOR_NAMES } from "../words.ts";
// Bun gives the file's path, and a compiled executable keeps the file.
import weightsPath from "./weights.safetensors" with { type: "file" };

/** Plain numbers, which belong to no back end. */
type Weights = { readonly shape: readonly number[]; readonly values: Float32Array };

/** The guide's weights. An output is the logarithm of how much likelier something is than its guess. */
export interface GuideWeights<T> {
  /** [keys]: what holds on every problem. These alone are the fitted costs. */
  readonly bias: T;
  /** [facts] */
  readonly mean: T;
  /** [facts, hidden] */
  readonly hidden: T;
  /** [hidden, keys] */
  readonly output: T;
}

/** Each part is a correction to guesses, so a model without it still works. */
export interface Model {
  /** The key of each of the guide's outputs. */
  readonly keys: readonly string[];
  readonly guide?: GuideWeights<Weights>;
  /** The weight of each kind of evidence for an answer. */
  readonly confidence?: Record<string, number>;
  /** The same after calibration. A search stops by the first, so that calibrating changes no answer. */
  readonly calibrated?: Record<string, number>;
  /**
   * What it costs to say that a suspect demonstration is spoilt. It is not learned: a model in training
   * has none, and takes every demonstration on trust.
   */
  readonly spoiltBits?: number;
}

/** The guesses alone, from which training starts. */
export const UNTRAINED: Model = { keys: [] };

/** Reads a model's file. */
export async function readModel(file: Blob | Uint8Array): Promise<Model> {
  const { tensors, metadata } = await openSafetensors(file);
  const read = async (it: (typeof tensors)[string]) => ({
    shape: it.shape,
    values: await it.data(),
  });
  const names = ["bias", "mean", "hidden", "output", "confidence", "calibrated"];
  const [bias, mean, hidden, output, ...rest] = await Promise.all(
    names.map((it) => read(tensors[it])),
  );
  const kinds: string[] = JSON.parse(metadata.evidence);
  const [confidence, calibrated] = rest.map(({ values }) =>
    Object.fromEntries(kinds.map((kind, i) => [kind, values[i]])),
  );
  const guide = { bias, mean, hidden, output };
  return { keys: JSON.parse(metadata.keys), guide, confidence, calibrated };
}

/** The model that comes with the solver. */
export const TRAINED: Model = { ...(await readModel(Bun.file(weightsPath))), spoiltBits: 15 };

const COLOR = new RegExp(`\\b(${COLOR_NAMES.slice(1).join("|")})\\b`, "g");
const keys = new Map<string, string>();

/** Rows that differ only in a colour or a direction share a key, so nothing is learned of one alone. */
export const keyOf = (row: string): string =>
  keys.getOrInsertComputed(row, () =>
    row
      .replace(COLOR, "a colour")
      .replace(/\b(up|down)-(left|right)\b/g, "aslant")
      .replace(/left to right|top to bottom|up and down|left and right/g, "along an axis")
      .replace(/\b(up|down|left|right|top|bottom|above|below)\b/g, "a side")
      .replace(/\b(row|column)s?\b/g, "line")
      .replace(/\b(height|width)\b/g, "length"),
  );

/** [problems, facts] to [problems, keys]. */
export function guide(facts: Tensor, { bias, mean, hidden, output }: GuideWeights<Tensor>): Tensor {
  return facts.sub(mean).matmul(hidden).tanh().matmul(output).add(bias);
}

/**
 * The most that a price may fall and rise, in bits. It rises less, because training saw only what the
 * search had reached: a row may have gone unused just for being dear.
 */
const [MOST_FALL, MOST_RISE] = [2, 1];

/** The prices of rows on a problem with these facts. */
export function pricesFor(facts: readonly number[], model: Model): Prices {
  const weights = model.guide;
  if (!weights) return (_, guess) => guess;
  const logs = computeNow(() => {
    const tensors = Object.entries(weights).map(([name, it]) => [
      name,
      tensor(it.values, it.shape),
    ]);
    return guide(tensor([facts]), Object.fromEntries(tensors));
  });
  // In sixteenths of a bit, sums of prices are exact.
  const shiftOf = (log: number) =>
    Math.max(-MOST_RISE, Math.min(MOST_FALL, Math.round(16 * Math.LOG2E * log) / 16));
  const shifts = new Map(model.keys.map((key, i) => [key, shiftOf(logs[i])]));
  return (row, guess) => guess - (shifts.get(keyOf(row)) ?? 0);
}

/** By what factor the guide would change the work for a family or a form. */
export const shareOf = (name: string, prices: Prices): number =>
  portable.exp(-Math.LN2 * prices(name, 0));
