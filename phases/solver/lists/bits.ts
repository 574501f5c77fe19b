/** Sets as strings of bits, and tables of them that are scanned in one call. */
import type { Budget } from "../budget.ts";
import { popCount } from "../pictures/picture.ts";
import { countKernel } from "./kernel.ts";

/** Member i is bit i % 32 of word i / 32. The length is a whole number of 128-bit vectors. */
export type Bits = Int32Array;

/** An empty set with room for this many members. */
export const noBits = (size: number): Bits =>
  new Int32Array(4 * Math.max(1, Math.ceil(size / 128)));

/** 1 if i is a member, and 0 if not. */
export const has = (bits: Bits, i: number): number => (bits[i >> 5] >>> i) & 1;

/** Makes i a member. */
export function put(bits: Bits, i: number): void {
  bits[i >> 5] |= 1 << i;
}

/** The numbers below `size` that pass a test. */
export function bitsWhere(size: number, test: (i: number) => unknown): Bits {
  const bits = noBits(size);
  for (let i = 0; i < size; i++) if (test(i)) put(bits, i);
  return bits;
}

/** The members of `a` that are in `b`, or with `negated` those that are not. */
export function both(a: Bits, b: Bits, negated = false): Bits {
  const result = new Int32Array(a.length);
  const flip = negated ? -1 : 0;
  for (let i = 0; i < a.length; i++) result[i] = a[i] & (b[i] ^ flip);
  return result;
}

/** How many members two sets share. */
export function shared(a: Bits, b: Bits): number {
  let count = 0;
  for (let i = 0; i < a.length; i++) count += popCount(a[i] & b[i]);
  return count;
}

const PAGE_WORDS = 65536 / 4;
const TABLE_BYTES = 32 << 20;

/** All tables lie in one memory, one above another. */
class TableMemory {
  readonly #memory = new WebAssembly.Memory({ initial: 1 });
  readonly kernel = countKernel(this.#memory);
  words = new Int32Array(this.#memory.buffer);
  /** The first free word. */
  top = 0;

  claim(words: number): number {
    this.top += words;
    if (this.top > this.words.length) {
      this.#memory.grow(Math.ceil((this.top - this.words.length) / PAGE_WORDS));
      this.words = new Int32Array(this.#memory.buffer);
    }
    return this.top - words;
  }
}

const tableMemory = new TableMemory();

/** Sets of one size. Declare it with `using`: tables must be freed in the reverse of their order. */
export class BitTable implements Disposable {
  length = 0;
  readonly capacity: number;
  /** Words in a row. The three parts below are offsets in words. */
  readonly #stride: number;
  readonly #probes: number;
  readonly #counts: number;
  readonly #rows: number;

  constructor(size: number, capacity: number) {
    this.#stride = noBits(size).length;
    this.capacity = Math.min(capacity, Math.floor(TABLE_BYTES / (4 * this.#stride + 16)) - 2);
    this.#probes = tableMemory.claim(2 * this.#stride);
    this.#counts = tableMemory.claim(4 * Math.ceil(this.capacity / 2));
    this.#rows = tableMemory.claim(this.#stride * this.capacity);
  }

  get isFull(): boolean {
    return this.length === this.capacity;
  }

  add(bits: Bits): void {
    if (this.isFull) throw new RangeError(`The table holds ${this.capacity} sets at most.`);
    tableMemory.words.set(bits, this.#rows + this.#stride * this.length++);
  }

  row(index: number): Bits {
    const start = this.#rows + this.#stride * index;
    return tableMemory.words.subarray(start, start + this.#stride);
  }

  /** [rows, 2]: what each of the first rows shares with two sets. The next scan overwrites it. */
  scan(first: Bits, second: Bits, budget: Budget, rows = this.length): Int32Array {
    const { words, kernel } = tableMemory;
    const stride = this.#stride;
    for (let i = 0; i < stride; i++) {
      const at = this.#probes + i + (i & ~3);
      words[at] = first[i];
      words[at + 4] = second[i];
    }
    if (rows)
      kernel(
        4 * this.#rows,
        4 * (this.#rows + stride * rows),
        4 * stride,
        4 * this.#probes,
        4 * this.#counts,
      );
    budget.spend(500 + rows * (8 + stride / 2));
    return words.subarray(this.#counts, this.#counts + 2 * rows);
  }

  [Symbol.dispose](): void {
    tableMemory.top = this.#probes;
  }
}
