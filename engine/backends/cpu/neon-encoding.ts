/**
 * How AArch64 instructions are spelled (Arm's architecture reference manual, chapter C4). Each is
 * one 32-bit word: an opcode, with up to three register numbers laid over it at bits 0, 5 and 16.
 */

/** Register 31 is the stack pointer in an address, and zero elsewhere. */
export const [SP, ZERO] = [31, 31];

/** The encoder's own register, for a number that does not fit into its instruction. */
const LARGE = 17;

export const OPCODE = {
  // On 64-bit integers.
  addIntegers: 0x8b206000,
  multiplyIntegers: 0x9b007c00,
  compareIntegers: 0xeb206000,
  integerFromDouble: 0x9e780000,
  integerFromFloat: 0x9e380000,
  floatFromInteger: 0x9e220000,
  floatFromDouble: 0x1e624000,
  spreadBits: 0x4e040c00, // dup v.4s, w
  // On four floats.
  add: 0x4e20d400,
  sub: 0x4ea0d400,
  mul: 0x6e20dc00,
  div: 0x6e20fc00,
  mulAdd: 0x4e20cc00, // The result is added to.
  mulByFirst: 0x4f809000, // Every lane times the first lane of the last register.
  mulAddByFirst: 0x4f801000,
  sqrt: 0x6ea1f800,
  round: 0x4e218800, // Ties go to the even number.
  greater: 0x6ea0e400,
  equal: 0x4e20e400,
  floatsFromIntegers: 0x6e21d800,
  // On bits and lanes.
  or: 0x4ea01c00,
  select: 0x6e601c00, // The result's register holds the mask.
  insertIf: 0x6ea01c00, // The last register holds the mask.
  insertUnless: 0x6ee01c00,
  shiftLeft16: 0x4f305400, // shl
  shiftRight16: 0x6f300400, // ushr
  shiftLeft23: 0x4f375400,
  shiftRight23: 0x6f290400,
  spreadFirst: 0x4e040400,
  zipLow: 0x4e803800,
  zipHigh: 0x4e807800,
  // Other.
  jumpTo: 0xd61f0000,
  return: 0xd65f03c0,
  refetch: 0xd5033fdf, // isb: drops the instructions that this core has fetched ahead.
};

/** A load or a store, of `bytes` bytes. */
export interface Transfer {
  opcode: number;
  bytes: number;
}

export const TRANSFER = {
  loadInteger: { opcode: 0xf8400000, bytes: 8 },
  storeInteger: { opcode: 0xf8000000, bytes: 8 },
  loadVector: { opcode: 0x3cc00000, bytes: 16 },
  storeVector: { opcode: 0x3c800000, bytes: 16 },
  loadDouble: { opcode: 0xfc400000, bytes: 8 },
  loadFloat: { opcode: 0xbc400000, bytes: 4 },
  storeFloat: { opcode: 0xbc000000, bytes: 4 },
  prefetch: { opcode: 0xf8800000, bytes: 8 }, // Its register is 0: into the first level, to keep.
};

/** [base + index] or [base + offset]. No instruction adds all three. */
export type Memory = { base: number; index: number } | { base: number; offset: number };

export const CONDITION = { atLeast: 10, less: 11, always: 14 };

export class Encoder {
  readonly #words: number[] = [];

  get position(): number {
    return this.#words.length;
  }

  word(opcode: number, out = 0, a = 0, b = 0): void {
    this.#words.push(opcode | out | (a << 5) | (b << 16));
  }

  /** Sixteen bits at a time, leaving out those that are all as the sign is. */
  setInteger(out: number, number: number): void {
    const [SET, SET_INVERTED, KEEP_REST] = [0xd2800000, 0x92800000, 0xf2800000];
    const fill = number < 0 ? 0xffff : 0;
    const [low, ...rest] = new Uint16Array(BigInt64Array.of(BigInt(number)).buffer);
    this.word(fill ? SET_INVERTED : SET, out, low ^ fill);
    rest.forEach((part, i) => {
      if (part !== fill) this.word(KEEP_REST | ((i + 1) << 21), out, part);
    });
  }

  /** out = a + number */
  addNumber(out: number, a: number, number: number): void {
    const [ADD, SUBTRACT] = [0x91000000, 0xd1000000];
    const size = Math.abs(number);
    if (size < 4096) this.word((number < 0 ? SUBTRACT : ADD) | (size << 10), out, a);
    else this.word(OPCODE.addIntegers, out, a, this.#large(number));
  }

  compare(a: number, number: number): void {
    if (number >= 0 && number < 4096) this.word(0xf1000000 | (number << 10), ZERO, a);
    else this.word(OPCODE.compareIntegers, ZERO, a, this.#large(number));
  }

  transfer({ opcode, bytes }: Transfer, register: number, at: Memory): void {
    const [SCALED, INDEXED] = [0x01000000, 0x00206800];
    const { base } = at;
    if ("index" in at) this.word(opcode | INDEXED, register, base, at.index);
    else if (at.offset >= 0 && at.offset < 4096 * bytes && at.offset % bytes === 0) {
      this.word(opcode | SCALED | ((at.offset / bytes) << 10), register, base);
    } else if (at.offset >= -256 && at.offset < 256) {
      this.word(opcode | ((at.offset & 511) << 12), register, base);
    } else this.word(opcode | INDEXED, register, base, this.#large(at.offset));
  }

  /** Stores one lane at `cursor`, and moves `cursor` past it. */
  storeLane(register: number, lane: number, cursor: number): void {
    this.word(0x0d9f8000 | ((lane >> 1) << 30) | ((lane & 1) << 12), register, cursor);
  }

  copyLane(out: number, lane: number, source: number, sourceLane: number): void {
    this.word(0x6e040400 | (lane << 19) | (sourceLane << 13), out, source);
  }

  copyVector(out: number, source: number): void {
    if (out !== source) this.word(OPCODE.or, out, source, source);
  }

  /** Builds the bits in an integer register, so that code needs no table of constants. */
  setVector(out: number, floats: number[]): void {
    const bits = new Uint32Array(Float32Array.from(floats).buffer);
    this.word(OPCODE.spreadBits, out, this.#large(bits[0]));
    bits.forEach((word, lane) => {
      if (word !== bits[0]) this.word(0x4e041c00 | (lane << 19), out, this.#large(word));
    });
  }

  /** A jump to `target`, or forwards to wherever the returned function is called. */
  jump(condition: number, target = this.position): () => void {
    const at = this.position;
    const aim = (to: number): void => {
      if (Math.abs(to - at) >= 1 << 18) throw new RangeError("A kernel's loop is over 1 MiB long");
      this.#words[at] = 0x54000000 | (((to - at) & 0x7ffff) << 5) | condition;
    };
    aim(target);
    return () => aim(this.position);
  }

  finish(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(Uint32Array.from(this.#words).buffer);
  }

  #large(number: number): number {
    this.setInteger(LARGE, number);
    return LARGE;
  }
}
