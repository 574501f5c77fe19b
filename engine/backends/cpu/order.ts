/** Sorting on a CPU, which unlike a GPU can look at the values: a radix sort of their bits. */
import type { View } from "../../backend.ts";
import { axesOf, walk } from "../axes.ts";

type Floats = View<Float32Array>;

/** Shorter lists are sorted by insertion. */
const LEAST_FOR_RADIX = 48;

const [MAGNITUDE, INFINITY] = [0x7fffffff, 0x7f800000];

/** A whole number that grows with the float of these bits. Both zeros tie, and so do all NaNs. */
function rankOf(bits: number): number {
  const size = bits & MAGNITUDE;
  const sign = bits >> 31;
  return size > INFINITY ? INFINITY + 1 : (size ^ sign) - sign;
}

/** Pairs of a key and an index. Sorting keeps equal keys in the order in which they came. */
class Pairs {
  #pairs: Int32Array;
  #spare: Int32Array;
  readonly #starts = new Int32Array(256);

  constructor(readonly room: number) {
    this.#pairs = new Int32Array(2 * room);
    this.#spare = new Int32Array(2 * room);
  }

  indexAt(i: number): number {
    return this.#pairs[2 * i + 1];
  }

  /** Puts the `wanted` least of a line first, in order. `sign` is -1 to seek the greatest. */
  select(bits: Int32Array, at: number, step: number, length: number, sign: number, wanted: number) {
    let pairs = this.#pairs;
    let count = 0;
    let bar = MAGNITUDE;
    for (let index = 0; index < length; index++, at += step) {
      const key = Math.imul(sign, rankOf(bits[at]));
      if (key >= bar) continue;
      // When the room is full, only the best stay, and a newcomer must beat the worst of those.
      if (count === this.room) {
        pairs = this.#sort(count);
        count = wanted;
        bar = pairs[2 * wanted - 2];
      }
      pairs[2 * count] = key;
      pairs[2 * count++ + 1] = index;
    }
    this.#sort(count);
  }

  #sort(count: number): Int32Array {
    if (count < LEAST_FOR_RADIX) this.#insertEach(count);
    else for (let shift = 0; shift < 32; shift += 8) this.#dealByByte(count, shift);
    return this.#pairs;
  }

  #insertEach(count: number): void {
    const pairs = this.#pairs;
    for (let next = 2; next < 2 * count; next += 2) {
      const key = pairs[next];
      const index = pairs[next + 1];
      let at = next;
      for (; at > 0 && pairs[at - 2] > key; at -= 2) {
        pairs[at] = pairs[at - 2];
        pairs[at + 1] = pairs[at - 1];
      }
      pairs[at] = key;
      pairs[at + 1] = index;
    }
  }

  #dealByByte(count: number, shift: number): void {
    const from = this.#pairs;
    const to = this.#spare;
    const starts = this.#starts.fill(0);
    const flip = shift === 24 ? 128 : 0; // The sign bit, so that negative keys come first.
    for (let i = 0; i < 2 * count; i += 2) starts[((from[i] >> shift) & 255) ^ flip] += 2;
    for (let byte = 0, start = 0; byte < 256; byte++) {
      const size = starts[byte];
      starts[byte] = start;
      start += size;
    }
    for (let i = 0; i < 2 * count; i += 2) {
      const byte = ((from[i] >> shift) & 255) ^ flip;
      const at = starts[byte];
      starts[byte] = at + 2;
      to[at] = from[i];
      to[at + 1] = from[i + 1];
    }
    this.#pairs = to;
    this.#spare = from;
  }
}

/** The indices that put each line along `axis` in order, or as many of them as `out` has room for. */
export function order(source: Floats, axis: number, descending: boolean, out: Floats): void {
  // Each `| 0` makes a number an integer to the compiler, and the loops several times as fast.
  const [length, wanted] = [source.shape[axis] | 0, out.shape[axis] | 0];
  const { buffer, byteOffset } = source.buffer;
  const bits = new Int32Array(buffer, byteOffset, source.buffer.length);
  const pairs = new Pairs(Math.min(length, 3 * wanted) | 0);
  const lines = axesOf(out.shape.with(axis, 1), [source.stride, out.stride]);
  const [step, outStep] = [source.stride[axis] | 0, out.stride[axis] | 0];
  walk(lines, [source.offset, out.offset], ([from, to]) => {
    pairs.select(bits, from | 0, step, length, descending ? -1 : 1, wanted);
    for (let i = 0; i < wanted; i++) out.buffer[(to | 0) + i * outStep] = pairs.indexAt(i);
  });
}
