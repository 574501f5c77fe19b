/** How x86-64 instructions are spelled in bytes (Intel's manual, volume 2, chapter 2). */

/** [base + index + offset], or a vector in the pool of constants that follows the code. */
export type Memory = { base: number; index?: number; offset: number } | { pooled: number };

/** A register's number, or a place in memory. */
export type Place = number | Memory;

export interface VectorOpcode {
  /** 1 for the 0F table, 2 for 0F38 and 3 for 0F3A. */
  table: number;
  /** 0 for none, 1 for 66, 2 for F3 and 3 for F2. */
  prefix: number;
  byte: number;
  /** Works on one number. Only registers 0 to 15 can take part. */
  scalar?: boolean;
  /** Its integer operand has 64 bits. */
  wide?: boolean;
}

export interface VectorOperands {
  register: number;
  /** The extra source register of a three-operand form. */
  source?: number;
  place: Place;
  immediate?: number;
  /** Under mask register k1 (AVX-512). */
  masked?: boolean;
}

export const int32 = (number: number): number[] => [
  ...new Uint8Array(Int32Array.of(number).buffer),
];

const bit = (number: number, position: number): number => (number >> position) & 1;

/** The X and B bits, which extend a place's register numbers beyond 7. */
function extensionOf(place: Place): number {
  if (typeof place === "number") return (bit(place, 4) << 1) | bit(place, 3);
  return "pooled" in place ? 0 : (bit(place.index ?? 0, 3) << 1) | bit(place.base, 3);
}

export class Encoder {
  readonly #code: number[] = [];
  readonly #pool: number[] = [];
  readonly #pooled = new Map<string, number>();
  /** Offsets into the pool, which count from the end of their instruction. */
  readonly #references: { at: number; end: number; pooled: number }[] = [];

  constructor(readonly lanes: number) {}

  get position(): number {
    return this.#code.length;
  }

  bytes(...bytes: number[]): void {
    this.#code.push(...bytes);
  }

  pool(vector: Float32Array | Int32Array): Memory {
    const bytes = new Uint8Array(vector.buffer);
    const add = (): number => this.#pool.push(...bytes) - bytes.length;
    return { pooled: this.#pooled.getOrInsertComputed(bytes.join(), add) };
  }

  /** A 64-bit integer instruction. */
  integer(opcode: number, register: number, place: Place, immediate?: number): void {
    this.bytes(0x48 | (bit(register, 3) << 2) | extensionOf(place), opcode);
    this.#operands(register, place, immediate === undefined ? [] : int32(immediate));
  }

  /** register *= place, as 64-bit integers. */
  multiply(register: number, place: Place): void {
    this.bytes(0x48 | (bit(register, 3) << 2) | extensionOf(place), 0x0f, 0xaf);
    this.#operands(register, place, []);
  }

  /** prefetcht0 */
  prefetch(place: Memory): void {
    this.bytes(0x40 | extensionOf(place), 0x0f, 0x18);
    this.#operands(1, place, []);
  }

  /** A vector instruction: EVEX for 512 bits, and VEX otherwise. Register bits go in inverted. */
  vector(opcode: VectorOpcode, operands: VectorOperands): void {
    const { register, source = 0, place, immediate, masked } = operands;
    const first = ((~((bit(register, 3) << 2) | extensionOf(place)) & 7) << 5) | opcode.table;
    const second = (opcode.wide ? 0x80 : 0) | ((~source & 15) << 3) | opcode.prefix;
    if (this.lanes === 16 && !opcode.scalar) {
      const third = 0x40 | (bit(~source, 4) << 3) | (masked ? 1 : 0);
      this.bytes(0x62, first | (bit(~register, 4) << 4), second | 4, third);
    } else this.bytes(0xc4, first, second | (opcode.scalar ? 0 : 4));
    this.bytes(opcode.byte);
    this.#operands(register, place, immediate === undefined ? [] : [immediate]);
  }

  /** A jump to `target`, or forwards to wherever the returned function is called. */
  jump(opcode: number[], target = 0): () => void {
    const end = this.position + opcode.length + 4;
    this.bytes(...opcode, ...int32(target - end));
    return () => this.#patch(end - 4, this.position - end);
  }

  finish(): Uint8Array<ArrayBuffer> {
    while (this.position % 64 !== 0) this.bytes(0xcc);
    for (const { at, end, pooled } of this.#references)
      this.#patch(at, this.position + pooled - end);
    return Uint8Array.from(this.#code.concat(this.#pool));
  }

  #patch(at: number, number: number): void {
    this.#code.splice(at, 4, ...int32(number));
  }

  /** The ModRM byte and all that follows it. */
  #operands(register: number, place: Place, immediate: number[]): void {
    const middle = (register & 7) << 3;
    if (typeof place === "number") this.bytes(0xc0 | middle | (place & 7));
    else if ("pooled" in place) {
      const at = this.position + 1;
      this.#references.push({ at, end: at + 4 + immediate.length, pooled: place.pooled });
      this.bytes(middle | 5, 0, 0, 0, 0);
    } else {
      const NO_INDEX = 4;
      const scaleIndexBase = (((place.index ?? NO_INDEX) & 7) << 3) | (place.base & 7);
      this.bytes(0x84 | middle, scaleIndexBase, ...int32(place.offset));
    }
    this.bytes(...immediate);
  }
}
