/** Emits a program as AArch64 code for NEON (4 lanes), callable from C on any system. */
import { CONDITION, Encoder, type Memory, OPCODE, SP, TRANSFER, ZERO } from "./neon-encoding.ts";
import type { Address, Instruction, Value } from "./program.ts";
import { assignRegisters } from "./registers.ts";

const from = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** A function must give these back as it found them, so they are the last to be taken. */
const CALLER_OWNED = { integer: from(19, 28), vector: from(8, 15) };

// x0 points to the arguments, x17 is the encoder's, and macOS and Windows keep x18 to themselves.
const AVAILABLE = {
  integer: [...from(1, 14), ...CALLER_OWNED.integer],
  vector: [...from(3, 7), ...from(16, 31), ...CALLER_OWNED.vector],
};
const ARGUMENTS = 0;

// A variable on the stack passes through x15 or x16, or through vector register 0, 1 or 2.
const [BASE, INDEX] = [15, 16];
const [RESULT, LEFT, RIGHT] = [0, 1, 2];

const [SLOT, PAGE] = [16, 4096];
const LOAD = { integer: TRANSFER.loadInteger, vector: TRANSFER.loadVector };
const STORE = { integer: TRANSFER.storeInteger, vector: TRANSFER.storeVector };

/** The shuffles of a transposition take one instruction each. */
const ZIPS: Record<string, number | undefined> = {
  "0,4,1,5": OPCODE.zipLow,
  "2,6,3,7": OPCODE.zipHigh,
};

type Place = number | Memory;

export function emitNeon(program: Instruction[]): Uint8Array<ArrayBuffer> {
  const instructions = withShortAddresses(program);
  const registers = assignRegisters(instructions, AVAILABLE);
  const slots = new Map<object, number>();
  const slot = (owner: object): Memory => ({
    base: SP,
    offset: SLOT * slots.getOrInsert(owner, slots.size),
  });
  const home = (value: Value): Place => registers.get(value) ?? slot(value);
  const saved = (["integer", "vector"] as const).flatMap((kind) =>
    CALLER_OWNED[kind]
      .filter((owned) => registers.entries().some(([v, at]) => v.kind === kind && at === owned))
      .map((register) => ({ kind, register, at: slot({}) })),
  );
  const factors = factorsOf(instructions);

  // A first pass finds out how much stack the function needs.
  new Emitter(new Encoder(), home, factors).block(instructions);

  const code = new Encoder();
  const frame = SLOT * slots.size;
  // A stack may grow only into the page next to it, so a large frame touches each in turn.
  for (let left = frame; left > 0; left -= PAGE / 2) {
    code.addNumber(SP, SP, -Math.min(left, PAGE / 2));
    if (frame > PAGE / 2) code.transfer(STORE.integer, ZERO, { base: SP, offset: 0 });
  }
  for (const { kind, register, at } of saved) code.transfer(STORE[kind], register, at);
  new Emitter(code, home, factors).block(instructions);
  for (const { kind, register, at } of saved) code.transfer(LOAD[kind], register, at);
  code.addNumber(SP, SP, frame);
  code.word(OPCODE.return);
  return code.finish();
}

/**
 * No instruction adds a base, an index and an offset. So the first two are added beforehand, and
 * their sum serves until either changes: an unrolled loop pays once a turn, not once a load.
 */
function withShortAddresses(block: Instruction[]): Instruction[] {
  let sums: { base: Value; index: Value; sum: Value }[] = [];
  const shortened: Instruction[] = [];
  const sumOf = (base: Value, index: Value): Value => {
    const known = sums.find((each) => each.base === base && each.index === index);
    if (known) return known.sum;
    const sum: Value = { kind: "integer" };
    sums.push({ base, index, sum });
    shortened.push({ op: "copy", out: sum, args: [base] });
    shortened.push({ op: "advance", out: sum, args: [index], number: 0 });
    return sum;
  };
  for (let each of block) {
    if (each.op === "loop") {
      each = { ...each, body: withShortAddresses(each.body) };
      sums = [];
    } else if ("at" in each && each.at.index && each.at.offset) {
      each = { ...each, at: { base: sumOf(each.at.base, each.at.index), offset: each.at.offset } };
    }
    const changed = "out" in each && each.out;
    sums = sums.filter(({ base, index }) => changed !== base && changed !== index);
    shortened.push(each);
  }
  return shortened;
}

function flatten(block: Instruction[]): Instruction[] {
  return block.flatMap((each) => (each.op === "loop" ? flatten(each.body) : each));
}

/**
 * The splats that are only ever multiplied by a whole vector. NEON can multiply by one lane, so
 * these are loaded into the first lane and never spread: a tile's loop is loads and `fmla` alone.
 */
function factorsOf(instructions: Instruction[]): Set<Value> {
  const factors = new Set<Value>();
  for (const instruction of flatten(instructions)) {
    const { op, args } = instruction;
    const multiplies = op === "mul" || op === "mulAdd";
    if (multiplies && factors.has(args[0])) factors.delete(args[1]);
    for (const value of args.slice(multiplies ? 2 : 0)) factors.delete(value);
    if (instruction.op === "splat") factors.add(instruction.out);
    else if ("out" in instruction) factors.delete(instruction.out);
  }
  return factors;
}

class Emitter {
  constructor(
    readonly code: Encoder,
    readonly home: (value: Value) => Place,
    readonly factors: Set<Value>,
  ) {}

  block(instructions: Instruction[]): void {
    for (const instruction of instructions) {
      if (!("out" in instruction)) this.#effect(instruction);
      else {
        const { kind } = instruction.out;
        const place = this.home(instruction.out);
        const spare = kind === "integer" ? BASE : RESULT;
        const register = typeof place === "number" ? place : spare;
        if (kind === "integer") this.#integer(instruction, register);
        else this.#vector(instruction, register);
        if (typeof place !== "number") this.code.transfer(STORE[kind], register, place);
      }
    }
  }

  /** The register that holds `value`, after loading it into `spare` if it is on the stack. */
  #inRegister(value: Value, spare: number): number {
    const place = this.home(value);
    if (typeof place === "number") return place;
    this.code.transfer(LOAD[value.kind], spare, place);
    return spare;
  }

  #pair(a: Value, b: Value): [number, number] {
    return [this.#inRegister(a, LEFT), this.#inRegister(b, RIGHT)];
  }

  #address({ base, index, offset = 0 }: Address): Memory {
    const start = this.#inRegister(base, BASE);
    return index ? { base: start, index: this.#inRegister(index, INDEX) } : { base: start, offset };
  }

  #integer(instruction: Instruction & { out: Value }, register: number): void {
    const { code } = this;
    const [a] = instruction.args;
    if (instruction.op === "advance") {
      this.#inRegister(instruction.out, register);
      if (a) code.word(OPCODE.addIntegers, register, register, this.#inRegister(a, INDEX));
      else code.addNumber(register, register, instruction.number);
    } else if (instruction.op === "integer") code.setInteger(register, instruction.number);
    else if (instruction.op === "argument") {
      code.word(OPCODE.integerFromDouble, register, this.#argument(instruction.number));
    } else if (instruction.op === "distance") {
      code.transfer(TRANSFER.loadFloat, RESULT, this.#address(instruction.at));
      code.word(OPCODE.integerFromFloat, BASE, RESULT);
      code.word(OPCODE.multiplyIntegers, register, BASE, this.#inRegister(a, INDEX));
    } else code.addNumber(register, this.#inRegister(a, INDEX), 0);
  }

  #argument(number: number): number {
    this.code.transfer(TRANSFER.loadDouble, RESULT, { base: ARGUMENTS, offset: 8 * number });
    return RESULT;
  }

  /** `register` may be an argument's too, so it is written only when all have been read. */
  #vector(instruction: Extract<Instruction, { out: Value }>, register: number): void {
    const { code } = this;
    const [a, b, c, d] = instruction.args;
    switch (instruction.op) {
      case "argument":
        code.word(OPCODE.floatFromDouble, register, this.#argument(instruction.number));
        code.word(OPCODE.spreadFirst, register, register);
        break;
      case "spread":
        code.word(OPCODE.floatFromInteger, register, this.#inRegister(a, BASE));
        code.word(OPCODE.spreadFirst, register, register);
        break;
      case "constant":
        code.setVector(register, instruction.lanes);
        break;
      case "copy":
        code.copyVector(register, this.#inRegister(a, register));
        break;
      case "load":
        code.transfer(TRANSFER.loadVector, register, this.#address(instruction.at));
        break;
      case "splat":
        code.transfer(TRANSFER.loadFloat, register, this.#address(instruction.at));
        if (!this.factors.has(instruction.out)) code.word(OPCODE.spreadFirst, register, register);
        break;
      case "add":
      case "sub":
      case "div":
        code.word(OPCODE[instruction.op], register, ...this.#pair(a, b));
        break;
      case "mul":
        this.#multiply("mul", a, b, register);
        break;
      case "mulAdd": {
        // NEON adds the product to the result's register, so `c` goes there first.
        const isFactor = register === this.home(a) || register === this.home(b);
        const sum = isFactor && register !== this.home(c) ? RESULT : register;
        code.copyVector(sum, this.#inRegister(c, sum));
        this.#multiply("mulAdd", a, b, sum);
        code.copyVector(register, sum);
        break;
      }
      case "max": // `fmax` and `fmin` treat NaN and the two zeros otherwise than a formula does.
        this.#choose(OPCODE.greater, [b, a], [b, a], register);
        break;
      case "min":
        this.#choose(OPCODE.greater, [a, b], [b, a], register);
        break;
      case "ifLess":
        this.#choose(OPCODE.greater, [b, a], [c, d], register);
        break;
      case "ifEqual":
        this.#choose(OPCODE.equal, [a, b], [c, d], register);
        break;
      case "sqrt":
      case "round":
        code.word(OPCODE[instruction.op], register, this.#inRegister(a, LEFT));
        break;
      case "intoExponent":
        code.word(OPCODE.shiftLeft23, register, this.#inRegister(a, LEFT));
        break;
      case "fromExponent":
        code.word(OPCODE.shiftRight23, register, this.#inRegister(a, LEFT));
        code.word(OPCODE.floatsFromIntegers, register, register);
        break;
      case "lowerHalf":
        code.word(OPCODE.shiftLeft16, register, this.#inRegister(a, LEFT));
        break;
      case "upperHalf":
        code.word(OPCODE.shiftRight16, register, this.#inRegister(a, LEFT));
        code.word(OPCODE.shiftLeft16, register, register);
        break;
      case "shuffle":
        this.#shuffle(this.#pair(a, b), instruction.lanes, register);
        break;
      default:
        instruction.op satisfies "integer" | "advance" | "distance";
    }
  }

  #multiply(op: "mul" | "mulAdd", a: Value, b: Value, register: number): void {
    if (this.factors.has(a)) [a, b] = [b, a];
    const opcode = OPCODE[this.factors.has(b) ? (`${op}ByFirst` as const) : op];
    this.code.word(opcode, register, ...this.#pair(a, b));
  }

  /** `yes` in the lanes where the comparison holds, and `no` in the others. */
  #choose(comparison: number, [a, b]: Value[], [yes, no]: Value[], register: number): void {
    const { code } = this;
    const overwrites = register === this.home(yes) || register === this.home(no);
    code.word(comparison, overwrites ? RESULT : register, ...this.#pair(a, b));
    const [ifSo, ifNot] = this.#pair(yes, no);
    if (register === ifNot) code.word(OPCODE.insertIf, register, ifSo, RESULT);
    else if (register === ifSo) code.word(OPCODE.insertUnless, register, ifNot, RESULT);
    else code.word(OPCODE.select, register, ifSo, ifNot);
  }

  #shuffle(sources: [number, number], picks: number[], register: number): void {
    const { code } = this;
    const zip = ZIPS[picks.join()];
    if (zip) code.word(zip, register, ...sources);
    else {
      picks.forEach((pick, lane) => {
        code.copyLane(RESULT, lane, sources[pick >> 2], pick & 3);
      });
      code.copyVector(register, RESULT);
    }
  }

  #effect(instruction: Exclude<Instruction, { out: Value }>): void {
    const { code } = this;
    const [a, count] = instruction.args;
    switch (instruction.op) {
      case "loop": {
        code.compare(this.#inRegister(a, BASE), instruction.least);
        const skipped = code.jump(CONDITION.less);
        const top = code.position;
        this.block(instruction.body);
        code.compare(this.#inRegister(a, BASE), instruction.least);
        code.jump(CONDITION.atLeast, top);
        skipped();
        break;
      }
      case "prefetch":
        code.transfer(TRANSFER.prefetch, 0, this.#address(instruction.at));
        break;
      case "store":
      case "storeOne": {
        const transfer = instruction.op === "store" ? TRANSFER.storeVector : TRANSFER.storeFloat;
        code.transfer(transfer, this.#inRegister(a, LEFT), this.#address(instruction.at));
        break;
      }
      case "storeFirst":
        this.#storeFirst(this.#inRegister(a, LEFT), this.#address(instruction.at), count);
        break;
      default:
        instruction satisfies never;
    }
  }

  /** NEON has no masked store, so a part of a vector goes out a lane at a time. */
  #storeFirst(register: number, at: Memory, count: Value): void {
    const { code } = this;
    if ("index" in at) code.word(OPCODE.addIntegers, BASE, at.base, at.index);
    else code.addNumber(BASE, at.base, at.offset);
    const lanes = this.#inRegister(count, INDEX);
    code.compare(lanes, 4);
    const partial = code.jump(CONDITION.less);
    code.transfer(TRANSFER.storeVector, register, { base: BASE, offset: 0 });
    const exits = [code.jump(CONDITION.always)];
    partial();
    for (const lane of [0, 1, 2]) {
      code.compare(lanes, lane + 1);
      exits.push(code.jump(CONDITION.less));
      code.storeLane(register, lane, BASE);
    }
    for (const exit of exits) exit();
  }
}
