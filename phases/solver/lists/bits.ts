/** Sets as strings of bits, and tables of them that are scanned in one call. */
import type { Budget } from "../budget.ts";
import { popCount } from "../pictures/rows.ts";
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

/** A page of WebAssembly's memory. */
const PAGE_WORDS = 65536 / 4;
const MOST_PAGES = 256;

/** All tables lie in one memory, in pages. The first two hold a scan's probes and its counts. */
class Pages {
  readonly #memory = new WebAssembly.Memory({ initial: 2 });
  readonly kernel = countKernel(this.#memory);
  words = new Int32Array(this.#memory.buffer);
  /** The first word of each page that no table has. */
  readonly free: number[] = [];

  claim(): number {
    if (this.free.length === 0) {
      const first = this.#memory.grow(16);
      for (let page = 15; page >= 0; page--) this.free.push((first + page) * PAGE_WORDS);
      this.words = new Int32Array(this.#memory.buffer);
    }
    return this.free.pop() as number;
  }
}

const pages = new Pages();

/** Sets of one size, up to 16 MiB of them. Declare it with `using`. */
export class BitTable implements Disposable {
  length = 0;
  /** Words in a row. */
  readonly #stride: number;
  readonly #rowsPerPage: number;
  readonly #pages: number[] = [];
  #counts = new Int32Array();

  constructor(size: number) {
    this.#stride = noBits(size).length;
    this.#rowsPerPage = Math.floor(PAGE_WORDS / this.#stride);
  }

  get isFull(): boolean {
    return this.length === MOST_PAGES * this.#rowsPerPage;
  }

  #start(index: number): number {
    const page = this.#pages[Math.floor(index / this.#rowsPerPage)];
    return page + this.#stride * (index % this.#rowsPerPage);
  }

  add(bits: Bits): void {
    if (this.isFull) throw new RangeError(`The table holds ${this.length} sets at most.`);
    if (this.length % this.#rowsPerPage === 0) this.#pages.push(pages.claim());
    pages.words.set(bits, this.#start(this.length++));
  }

  /** A row, which is good until a table next grows. */
  row(index: number): Bits {
    return pages.words.subarray(this.#start(index), this.#start(index) + this.#stride);
  }

  /** [rows, 2]: what each of the first rows shares with two sets. The next scan overwrites it. */
  scan(first: Bits, second: Bits, budget: Budget, rows = this.length): Int32Array {
    const { words, kernel } = pages;
    const stride = this.#stride;
    for (let i = 0; i < stride; i++) {
      const at = i + (i & ~3);
      words[at] = first[i];
      words[at + 4] = second[i];
    }
    if (this.#counts.length < 2 * rows) this.#counts = new Int32Array(3 * rows);
    for (let done = 0; done < rows; done += this.#rowsPerPage) {
      const [start, count] = [this.#start(done), Math.min(this.#rowsPerPage, rows - done)];
      kernel(4 * start, 4 * (start + stride * count), 4 * stride, 0, 4 * PAGE_WORDS);
      this.#counts.set(words.subarray(PAGE_WORDS, PAGE_WORDS + 2 * count), 2 * done);
    }
    budget.spend(500 + rows * (8 + stride / 2));
    return this.#counts.subarray(0, 2 * rows);
  }

  [Symbol.dispose](): void {
    pages.free.push(...this.#pages.splice(0));
  }
}
