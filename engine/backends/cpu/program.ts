/**
 * The small language in which each fast kernel is written, once: integers for addresses and
 * counts, vectors of float32, and loops. `wasm.ts` and `x86.ts` turn a program into machine code.
 */
import type { Arithmetic } from "../arithmetic.ts";

/** A variable. There are as many as a kernel likes; finding registers is the emitter's job. */
export interface Value {
  readonly kind: "integer" | "vector";
}

/** base + index + offset, in bytes. */
export interface Address {
  base: Value;
  index?: Value;
  offset?: number;
}

export type VectorOp =
  | "add"
  | "sub"
  | "mul"
  | "div"
  /** a·b + c, rounded once. */
  | "mulAdd"
  | "max"
  | "min"
  | "sqrt"
  | "round"
  | "ifLess"
  | "ifEqual"
  /** Moves the lowest bits of each lane up into the exponent field. */
  | "intoExponent"
  /** Each lane's exponent field, as a float. */
  | "fromExponent"
  /** The bfloat16 in the low or the high 16 bits of each lane, as a float. */
  | "lowerHalf"
  | "upperHalf"
  /** An integer variable, as a float in every lane. */
  | "spread";

type Load = "load" | "splat";
type Store = "store" | "storeOne" | "storeFirst";

export type Instruction = { args: Value[] } & (
  | { op: VectorOp | "copy"; out: Value }
  | { op: "argument" | "integer" | "advance"; out: Value; number: number }
  | { op: "constant" | "shuffle"; out: Value; lanes: number[] }
  | { op: Load | "distance"; out: Value; at: Address }
  | { op: Store | "prefetch"; at: Address }
  | { op: "loop"; least: number; body: Instruction[] }
);

export class Program {
  readonly #prologue: Instruction[] = [];
  readonly #main: Instruction[] = [];
  readonly #constants = new Map<string, Value>();
  #block = this.#main;
  #arguments = 0;

  constructor(
    readonly lanes: number,
    readonly arithmetic: Arithmetic = "fused",
  ) {}

  get instructions(): Instruction[] {
    return [...this.#prologue, ...this.#main];
  }

  /** The kernel's next argument. All arrive as float64s; a vector has the number in every lane. */
  argument(kind: Value["kind"] = "integer"): Value {
    const out = { kind };
    this.#prologue.push({ op: "argument", out, args: [], number: this.#arguments++ });
    return out;
  }

  constant(value: number | ((lane: number) => number)): Value {
    const valueAt = typeof value === "number" ? () => value : value;
    const lanes = Array.from({ length: this.lanes }, (_, lane) => valueAt(lane));
    const key = new Uint32Array(Float32Array.from(lanes).buffer).join();
    return this.#constants.getOrInsertComputed(key, () => {
      const out: Value = { kind: "vector" };
      this.#prologue.push({ op: "constant", out, args: [], lanes });
      return out;
    });
  }

  integer(number: number): Value {
    return this.#define({ op: "integer", out: { kind: "integer" }, args: [], number });
  }

  /** Into a new variable, or into `out`. */
  copy(value: Value, out: Value = { kind: value.kind }): Value {
    return this.#define({ op: "copy", out, args: [value] });
  }

  /** integer += by */
  advance(integer: Value, by: Value | number): void {
    const [args, number] = typeof by === "number" ? [[], by] : [[by], 0];
    this.#define({ op: "advance", out: integer, args, number });
  }

  /** Into a new variable, or into `out`. */
  apply(op: VectorOp, args: Value[], out: Value = { kind: "vector" }): Value {
    return this.#define({ op, out, args });
  }

  /** a·b + c, in the program's arithmetic. */
  mulAdd(a: Value, b: Value, c: Value, out?: Value): Value {
    if (this.arithmetic === "fused") return this.apply("mulAdd", [a, b, c], out);
    return this.apply("add", [c, this.apply("mul", [a, b])], out);
  }

  /** Each lane picks one of the lanes of `a` followed by `b`. */
  shuffle(a: Value, b: Value, pick: (lane: number) => number): Value {
    const lanes = Array.from({ length: this.lanes }, (_, lane) => pick(lane));
    return this.#define({ op: "shuffle", out: { kind: "vector" }, args: [a, b], lanes });
  }

  /** A whole vector. It may run past the end of an array, so the heap is padded. */
  load(at: Address): Value {
    return this.#define({ op: "load", out: { kind: "vector" }, args: [], at });
  }

  /** One float, in every lane. */
  splat(at: Address): Value {
    return this.#define({ op: "splat", out: { kind: "vector" }, args: [], at });
  }

  /** An integer: `step` times the float at this address, which must be a whole number. */
  distance(at: Address, step: Value): Value {
    return this.#define({ op: "distance", out: { kind: "integer" }, args: [step], at });
  }

  /** All lanes or, if `count` is given and smaller, the first `count`. */
  store(at: Address, value: Value, count?: Value): void {
    if (count) this.#block.push({ op: "storeFirst", at, args: [value, count] });
    else this.#block.push({ op: "store", at, args: [value] });
  }

  storeOne(at: Address, value: Value): void {
    this.#block.push({ op: "storeOne", at, args: [value] });
  }

  /** A hint that this cache line will soon be read. Any address is safe. */
  prefetch(at: Address): void {
    this.#block.push({ op: "prefetch", at, args: [] });
  }

  /** while (counter >= least) { write(); counter -= step; } */
  loop(counter: Value, write: () => void, step = 1, least = step): void {
    const outer = this.#block;
    const body: Instruction[] = [];
    this.#block = body;
    write();
    this.advance(counter, -step);
    this.#block = outer;
    outer.push({ op: "loop", args: [counter], least, body });
  }

  #define(instruction: Instruction & { out: Value }): Value {
    this.#block.push(instruction);
    return instruction.out;
  }
}
