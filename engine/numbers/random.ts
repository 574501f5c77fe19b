/** Seeded randomness. There is no global generator: whatever draws is handed one. */

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import seedrandom from "seedrandom";
import { recording, refuseToRecord } from "../plumbing/recording.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import { log } from "./portable.ts";

/** Where a generator stands in its stream. These are plain values, for `encodeTorch` or JSON. */
export type GeneratorState = { seed: string; words: number[]; spareNormal: number | null };

/**
 * A stream of random numbers that its seed fixes, on every platform.
 *
 * @example
 * const random = new Generator(1);
 * const state = random.getState();
 * random.uniform() === random.setState(state).uniform(); // true
 */
export class Generator {
  #seed: string;
  #next: seedrandom.StatefulPRNG<seedrandom.State.Xor128>;
  #spareNormal: number | undefined;

  constructor(seed: string | number) {
    // Hashed, because xorshift gives related streams for related seeds.
    this.#seed = bytesToHex(sha256(utf8ToBytes(String(seed))));
    this.#next = seedrandom.xor128(this.#seed, { state: true });
    recording?.made.add(this);
  }

  /** A stream that will draw what this one would from here on. Neither moves the other. */
  clone(): Generator {
    return new Generator("").setState(this.getState());
  }

  /** All that it takes to draw the same numbers from here on. Save it with a checkpoint. */
  getState(): GeneratorState {
    refuseToRecord("draw", this);
    const { x, y, z, w } = this.#next.state();
    return { seed: this.#seed, words: [x, y, z, w], spareNormal: this.#spareNormal ?? null };
  }

  /** Goes on from what `getState` gave. The layers that hold this generator then do so too. */
  setState(state: GeneratorState): this {
    refuseToRecord("draw", this);
    const { seed, words, spareNormal } = state ?? {};
    if (typeof seed !== "string" || words?.length !== 4 || !words.every(Number.isInteger)) {
      throw new TypeError("setState takes what a generator's getState() gave");
    }
    const [x, y, z, w] = words;
    this.#seed = seed;
    this.#next = seedrandom.xor128("", { state: { x, y, z, w } });
    this.#spareNormal = spareNormal ?? undefined;
    return this;
  }

  /** An independent stream that depends on the seed and `key` alone, not on earlier draws. */
  fork(key: string | number): Generator {
    recording?.watch(this, () => this.#seed);
    return new Generator(`${this.#seed}/${key}`);
  }

  /** Uniform on [0, 1), with 32 random bits. */
  uniform(...extra: []): number {
    refuseExtra("uniform", extra, "write low + (high - low) * uniform()");
    refuseToRecord("draw", this);
    return this.#next();
  }

  /** A whole number from 0 to `end` - 1. */
  integer(end: number, ...extra: []): number {
    refuseExtra("integer", extra, "write low + integer(high - low)");
    refuseToRecord("draw", this);
    return Math.floor(this.#next() * end);
  }

  /** Standard normal, by Marsaglia's polar method, which makes two at a time. */
  normal(...extra: []): number {
    refuseExtra("normal", extra, "write mean + std * normal()");
    refuseToRecord("draw", this);
    const spare = this.#spareNormal;
    this.#spareNormal = undefined;
    if (spare !== undefined) return spare;
    for (;;) {
      const x = 2 * this.#next() - 1;
      const y = 2 * this.#next() - 1;
      const radiusSquared = x * x + y * y;
      if (radiusSquared === 0 || radiusSquared >= 1) continue;
      const scale = Math.sqrt((-2 * log(radiusSquared)) / radiusSquared);
      this.#spareNormal = y * scale;
      return x * scale;
    }
  }

  /** 0 to `length` - 1 in random order. */
  permutation(length: number): Int32Array {
    const order = new Int32Array(length);
    for (let i = 0; i < length; i++) {
      const j = this.integer(i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    return order;
  }
}

/** For whatever draws: in PyTorch the generator is mostly left out. */
export function checkGenerator(op: string, generator: Generator): Generator {
  if (typeof generator?.uniform === "function") return generator;
  throw new TypeError(`${op} needs a generator: pass one made by new Generator(seed)`);
}
