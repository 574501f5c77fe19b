/** Emits a program as x86-64 code for AVX2 (8 lanes) or AVX-512 (16), callable from C on Linux. */
import type { Address, Instruction, Value } from "./program.ts";
import { assignRegisters } from "./registers.ts";
import { Encoder, type Memory, type Place, type VectorOpcode } from "./x86-encoding.ts";

const [RAX, RSP, RBP, RDI, R11] = [0, 4, 5, 7, 11];
const CALLER_OWNED = [3, RBP, 12, 13, 14, 15];

// A variable on the stack passes through RAX or R11, or through vector register 0 or 1.
const INTEGER_REGISTERS = [1, 2, 6, 8, 9, 10, 3, 12, 13, 14, 15];
const [SPARE, OTHER_SPARE] = [0, 1];
const K1 = 1;

const [MOVE_TO, MOVE_FROM, MOVE_NUMBER, ADD_TO, WITH_NUMBER] = [0x89, 0x8b, 0xc7, 0x01, 0x81];
const [ADD, AND, SUBTRACT, COMPARE] = [0, 4, 5, 7]; // What WITH_NUMBER does.
const [JUMP, JUMP_IF_LESS, JUMP_UNLESS_LESS] = [[0xe9], [0x0f, 0x8c], [0x0f, 0x8d]];
const PREDICATE = { ifEqual: 0x00, ifLess: 0x11 };

const opcode = (table: number, prefix: number, byte: number): VectorOpcode => ({
  table,
  prefix,
  byte,
});
const V = {
  load: opcode(1, 0, 0x10),
  store: opcode(1, 0, 0x11),
  splat: opcode(2, 1, 0x18),
  add: opcode(1, 0, 0x58),
  mul: opcode(1, 0, 0x59),
  sub: opcode(1, 0, 0x5c),
  addProductTo: opcode(2, 1, 0xb8), // register += source · place
  multiplyThenAdd: opcode(2, 1, 0xa8), // register = register · source + place
  min: opcode(1, 0, 0x5d),
  div: opcode(1, 0, 0x5e),
  max: opcode(1, 0, 0x5f),
  sqrt: opcode(1, 0, 0x51),
  round: opcode(3, 1, 0x08),
  shift: opcode(1, 1, 0x72),
  and: opcode(1, 1, 0xdb),
  floatsFromIntegers: opcode(1, 0, 0x5b),
  compare: opcode(1, 0, 0xc2),
  blendByMaskRegister: opcode(2, 1, 0x65),
  blendByVector: opcode(3, 1, 0x4a),
  blendByNumber: opcode(3, 1, 0x0c),
  zipLow: opcode(1, 0, 0x14),
  zipHigh: opcode(1, 0, 0x15),
  joinHalves: opcode(3, 1, 0x06),
  permute: opcode(2, 1, 0x16),
  permuteTwo: opcode(2, 1, 0x77),
  storeByVector: opcode(2, 1, 0x2e),
  storeOne: { ...opcode(1, 2, 0x11), scalar: true },
  floatFromDouble: { ...opcode(1, 3, 0x5a), scalar: true },
  floatFromInteger: { ...opcode(1, 2, 0x2a), scalar: true, wide: true },
  integerFromDouble: { ...opcode(1, 3, 0x2c), scalar: true, wide: true },
  integerFromFloat: { ...opcode(1, 2, 0x2c), scalar: true, wide: true },
  clear: { ...opcode(1, 0, 0x57), scalar: true },
};

/** The shuffles of a transposition are single instructions, where any other takes up to four. */
function shortcutFor(picks: number[]): { opcode: VectorOpcode; immediate?: number } | undefined {
  const lanes = picks.length;
  const all = (pick: (lane: number) => number): boolean => picks.every((p, i) => p === pick(i));
  const zip = (lane: number): number => (lane & ~3) + ((lane & 3) >> 1) + (lane & 1) * lanes;
  if (all(zip)) return { opcode: V.zipLow };
  if (all((lane) => zip(lane) + 2)) return { opcode: V.zipHigh };
  if (lanes === 8 && all((lane) => (picks[lane & 4] & ~3) + (lane & 3))) {
    return { opcode: V.joinHalves, immediate: (picks[0] >> 2) | (picks[4] << 2) };
  }
  return undefined;
}

export function emitX86(instructions: Instruction[], lanes: number): Uint8Array<ArrayBuffer> {
  const vectorRegisters = Array.from({ length: 2 * lanes - 2 }, (_, i) => i + 2);
  const available = { integer: INTEGER_REGISTERS, vector: vectorRegisters };
  const registers = assignRegisters(instructions, available);
  const slots = new Map<Value, number>();
  const home = (value: Value): Place =>
    registers.get(value) ?? { base: RSP, offset: 64 * slots.getOrInsert(value, slots.size) };

  // A first pass finds out how much stack the function needs.
  new Emitter(new Encoder(lanes), home).block(instructions);

  const code = new Encoder(lanes);
  for (const register of CALLER_OWNED) code.bytes(0x40 | (register >> 3), 0x50 | (register & 7));
  code.integer(MOVE_TO, RSP, RBP);
  code.integer(WITH_NUMBER, SUBTRACT, RSP, 64 * slots.size);
  code.integer(WITH_NUMBER, AND, RSP, -64);
  new Emitter(code, home).block(instructions);
  code.integer(MOVE_TO, RBP, RSP);
  for (const register of CALLER_OWNED.toReversed()) {
    code.bytes(0x40 | (register >> 3), 0x58 | (register & 7));
  }
  code.bytes(0xc5, 0xf8, 0x77, 0xc3); // vzeroupper; ret
  return code.finish();
}

class Emitter {
  constructor(
    readonly code: Encoder,
    readonly home: (value: Value) => Place,
  ) {}

  block(instructions: Instruction[]): void {
    for (const instruction of instructions) {
      if (!("out" in instruction)) this.#effect(instruction);
      else if (instruction.out.kind === "integer") this.#integer(instruction);
      else {
        const place = this.home(instruction.out);
        const register = typeof place === "number" ? place : SPARE;
        this.#vector(instruction, register);
        if (register !== place) this.code.vector(V.store, { register, place });
      }
    }
  }

  /** The register that holds `value`, after loading it into `spare` if it is on the stack. */
  #inRegister(value: Value, spare: number): number {
    const place = this.home(value);
    if (typeof place === "number") return place;
    if (value.kind === "integer") this.code.integer(MOVE_FROM, spare, place);
    else this.code.vector(V.load, { register: spare, place });
    return spare;
  }

  #address({ base, index, offset = 0 }: Address): Memory {
    return {
      base: this.#inRegister(base, RAX),
      index: index && this.#inRegister(index, R11),
      offset,
    };
  }

  #integer(instruction: Instruction & { out: Value }): void {
    const { code } = this;
    const [a] = instruction.args;
    const place = this.home(instruction.out);
    if (instruction.op === "distance") {
      code.vector(V.integerFromFloat, { register: RAX, place: this.#address(instruction.at) });
      code.multiply(RAX, this.home(a));
      code.integer(MOVE_TO, RAX, place);
    } else if (a)
      code.integer(instruction.op === "copy" ? MOVE_TO : ADD_TO, this.#inRegister(a, RAX), place);
    else if (instruction.op === "advance")
      code.integer(WITH_NUMBER, ADD, place, instruction.number);
    else if (instruction.op === "integer") code.integer(MOVE_NUMBER, 0, place, instruction.number);
    else if (instruction.op === "argument") {
      const argument = { base: RDI, offset: 8 * instruction.number };
      code.vector(V.integerFromDouble, { register: RAX, place: argument });
      code.integer(MOVE_TO, RAX, place);
    }
  }

  /** `register` may be an argument's too, so only the last step writes to it. */
  #vector(instruction: Instruction & { out: Value }, register: number): void {
    const { code, home } = this;
    const [a, b, c, d] = instruction.args;
    switch (instruction.op) {
      case "argument":
        this.#spread(V.floatFromDouble, { base: RDI, offset: 8 * instruction.number }, register);
        break;
      case "spread":
        this.#spread(V.floatFromInteger, home(a), register);
        break;
      case "constant":
        code.vector(V.load, { register, place: code.pool(Float32Array.from(instruction.lanes)) });
        break;
      case "copy":
        code.vector(V.load, { register, place: home(a) });
        break;
      case "load":
      case "splat":
        code.vector(V[instruction.op], { register, place: this.#address(instruction.at) });
        break;
      case "add":
      case "sub":
      case "mul":
      case "div":
        code.vector(V[instruction.op], {
          register,
          source: this.#inRegister(a, SPARE),
          place: home(b),
        });
        break;
      case "mulAdd":
        this.#mulAdd(a, b, c, register);
        break;
      case "max": // These give their second operand on a tie or a NaN, so `a` goes second.
      case "min":
        code.vector(V[instruction.op], {
          register,
          source: this.#inRegister(b, SPARE),
          place: home(a),
        });
        break;
      case "sqrt":
        code.vector(V.sqrt, { register, place: home(a) });
        break;
      case "round":
        code.vector(V.round, { register, place: home(a), immediate: 8 });
        break;
      case "intoExponent":
      case "fromExponent": {
        const up = instruction.op === "intoExponent";
        const place = this.#inRegister(a, SPARE);
        code.vector(V.shift, { register: up ? 6 : 2, source: register, place, immediate: 23 });
        if (!up) code.vector(V.floatsFromIntegers, { register, place: register });
        break;
      }
      case "lowerHalf": {
        const place = this.#inRegister(a, SPARE);
        code.vector(V.shift, { register: 6, source: register, place, immediate: 16 });
        break;
      }
      case "upperHalf": {
        const place = code.pool(new Int32Array(code.lanes).fill(-1 << 16));
        code.vector(V.and, { register, source: this.#inRegister(a, SPARE), place });
        break;
      }
      case "ifLess":
      case "ifEqual": {
        this.#compare(this.#inRegister(a, SPARE), home(b), PREDICATE[instruction.op]);
        const choice = { register, source: this.#inRegister(d, OTHER_SPARE), place: home(c) };
        if (code.lanes === 16) code.vector(V.blendByMaskRegister, { ...choice, masked: true });
        else code.vector(V.blendByVector, { ...choice, immediate: SPARE << 4 });
        break;
      }
      case "shuffle":
        this.#shuffle(a, b, instruction.lanes, register);
    }
  }

  /** x86 overwrites one of the three operands, so one of them must be in the result's register. */
  #mulAdd(a: Value, b: Value, c: Value, register: number): void {
    const { code, home } = this;
    if (home(b) === register) [a, b] = [b, a];
    if (home(a) === register) {
      const source = this.#inRegister(b, OTHER_SPARE);
      code.vector(V.multiplyThenAdd, { register, source, place: home(c) });
      return;
    }
    if (typeof home(a) !== "number") [a, b] = [b, a];
    if (home(c) !== register) code.vector(V.load, { register, place: home(c) });
    const source = this.#inRegister(a, OTHER_SPARE);
    code.vector(V.addProductTo, { register, source, place: home(b) });
  }

  #spread(convert: VectorOpcode, place: Place, register: number): void {
    // Clearing first cuts a false dependence on whatever the register held.
    this.code.vector(V.clear, { register: SPARE, source: SPARE, place: SPARE });
    this.code.vector(convert, { register: SPARE, source: SPARE, place });
    this.code.vector(V.splat, { register, place: SPARE });
  }

  /** Leaves a mask in k1 under AVX-512, and in the spare vector under AVX2. */
  #compare(source: number, place: Place, immediate: number): void {
    const register = this.code.lanes === 16 ? K1 : SPARE;
    this.code.vector(V.compare, { register, source, place, immediate });
  }

  #shuffle(a: Value, b: Value, picks: number[], register: number): void {
    const { code, home } = this;
    const shortcut = shortcutFor(picks);
    if (shortcut) {
      const operands = { register, source: this.#inRegister(a, SPARE), place: home(b) };
      code.vector(shortcut.opcode, { ...operands, immediate: shortcut.immediate });
      return;
    }
    code.vector(V.load, { register: SPARE, place: code.pool(Int32Array.from(picks)) });
    if (a === b) code.vector(V.permute, { register, source: SPARE, place: home(a) });
    else if (code.lanes === 16) {
      const source = this.#inRegister(a, OTHER_SPARE);
      code.vector(V.permuteTwo, { register: SPARE, source, place: home(b) });
      code.vector(V.load, { register, place: SPARE });
    } else {
      code.vector(V.permute, { register: OTHER_SPARE, source: SPARE, place: home(a) });
      code.vector(V.permute, { register: SPARE, source: SPARE, place: home(b) });
      const immediate = picks.reduce((fromB, pick, lane) => fromB | ((pick >> 3) << lane), 0);
      code.vector(V.blendByNumber, { register, source: OTHER_SPARE, place: SPARE, immediate });
    }
  }

  #effect(instruction: Exclude<Instruction, { out: Value }>): void {
    const { code, home } = this;
    const [a, count] = instruction.args;
    if (instruction.op === "loop") {
      code.integer(WITH_NUMBER, COMPARE, home(a), instruction.least);
      const skipped = code.jump(JUMP_IF_LESS);
      const top = code.position;
      this.block(instruction.body);
      code.integer(WITH_NUMBER, COMPARE, home(a), instruction.least);
      code.jump(JUMP_UNLESS_LESS, top);
      skipped();
      return;
    }
    const place = this.#address(instruction.at);
    if (instruction.op === "prefetch") {
      code.prefetch(place);
      return;
    }
    if (instruction.op === "storeOne") {
      code.vector(V.load, { register: SPARE, place: home(a) });
      code.vector(V.storeOne, { register: SPARE, place });
      return;
    }
    const register = this.#inRegister(a, OTHER_SPARE);
    if (count) this.#storeFirst(register, place, count);
    else code.vector(V.store, { register, place });
  }

  #storeFirst(register: number, place: Memory, count: Value): void {
    const { code } = this;
    code.integer(WITH_NUMBER, COMPARE, this.home(count), code.lanes);
    const partial = code.jump(JUMP_IF_LESS);
    code.vector(V.store, { register, place });
    const done = code.jump(JUMP);
    partial();
    const GREATER = 0x1e;
    const laneNumbers = code.pool(Float32Array.from({ length: code.lanes }, (_, lane) => lane));
    this.#spread(V.floatFromInteger, this.home(count), SPARE);
    this.#compare(SPARE, laneNumbers, GREATER);
    if (code.lanes === 16) code.vector(V.store, { register, place, masked: true });
    else code.vector(V.storeByVector, { register, source: SPARE, place });
    done();
  }
}
