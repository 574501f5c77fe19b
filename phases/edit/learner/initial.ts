/** A learner's randomness, all from one derived seed: its first weights, batches and dropout. */
import { Generator, ones, tensor, zeros } from "../../../engine/mod.ts";
import { type Curve, keyDigest, type Problem } from "../problem.ts";
import { inputWidth } from "./features.ts";

export const HIDDEN = 192;

const SEED_KEY = "arc-p3d-structured-edit-residual-v1";
const SEED_MODULUS = 0x7fff_ffffn;

export type ModelKind = Curve["model"];

export function deriveSeed(problem: Problem, kind: ModelKind): number {
  return Number(BigInt(`0x${keyDigest(SEED_KEY, problem, kind).slice(0, 16)}`) % SEED_MODULUS);
}

function xavierUniform(count: number, fanIn: number, fanOut: number, generator: Generator) {
  const bound = Math.sqrt(6 / (fanIn + fanOut));
  const values = new Float32Array(count);
  for (let i = 0; i < count; i++) values[i] = (2 * generator.uniform() - 1) * bound;
  return values;
}

export class Initial {
  /** The first layer's bias is the weight row of one more input, which is always 1. */
  readonly biasColumn: number;
  readonly #root: Generator;
  readonly #rows = new Map<number, Float32Array>();

  constructor(problem: Problem, kind: ModelKind) {
    this.biasColumn = inputWidth(problem.query);
    this.#root = new Generator(deriveSeed(problem, kind));
    this.#rows.set(this.biasColumn, new Float32Array(HIDDEN));
  }

  /** The same stream at every call. */
  stream(name: string): Generator {
    return this.#root.fork(name);
  }

  /** The first layer's weights for one input. Each has its own stream, so unused rows are free. */
  row(column: number): Float32Array {
    return this.#rows.getOrInsertComputed(column, () =>
      xavierUniform(HIDDEN, this.biasColumn, HIDDEN, this.stream(`row ${column}`)),
    );
  }

  /** A later layer's weights: [outputs, HIDDEN]. */
  matrix(name: string, outputs: number): Float32Array {
    return xavierUniform(outputs * HIDDEN, HIDDEN, outputs, this.stream(name));
  }

  /** The weights of everything after the first layer. */
  head(outputs: number) {
    return {
      normWeight: ones([HIDDEN]),
      normBias: zeros([HIDDEN]),
      hiddenWeight: tensor(this.matrix("hidden", HIDDEN), [HIDDEN, HIDDEN]),
      hiddenBias: zeros([HIDDEN]),
      outputWeight: tensor(this.matrix("output", outputs), [outputs, HIDDEN]),
      outputBias: zeros([outputs]),
    };
  }
}
