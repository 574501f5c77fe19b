/** Emits a program as a WebAssembly module with 128-bit SIMD. Each variable becomes a local. */
import type { Address, Instruction, Value } from "./program.ts";
import {
  BRANCH_IF,
  type Code,
  ELSE,
  END,
  I32,
  IF,
  i32,
  LOOP,
  leb,
  list,
  name,
  PREAMBLE,
  section,
  simd,
  sized,
  V128,
  VOID,
} from "./wasm-encoding.ts";
import { EXACT_MUL_ADD_LOCALS, exactMulAdd, RELAXED_MUL_ADD } from "./wasm-mul-add.ts";
import { summingLoop, sumsOf } from "./wasm-sums.ts";

export const WASM_MAX_PAGES = 65536;

const [I32_ADD, I32_AT_LEAST, F32_FROM_I32, F32_FROM_F64, I32_FROM_I64] = [
  0x6a, 0x4e, 0xb2, 0xb6, 0xa7,
];
const [F64_LOAD, I64_FROM_F64] = [0x2b, 0xb0];
const [F32_LOAD, I32_FROM_F32, I32_MUL] = [0x2a, 0xa8, 0x6c];
const [LOAD, LOAD_SPLAT, STORE, STORE_LANE] = [0x00, 0x09, 0x0b, 0x5a].map(simd);
const [CONST, SHUFFLE, SPLAT, BIT_SELECT] = [0x0c, 0x0d, 0x13, 0x52].map(simd);

/** Ops that take their arguments in order from the stack. `max` and `min` are `pmax` and `pmin`. */
const SIMPLE = {
  copy: [],
  add: simd(0xe4),
  sub: simd(0xe5),
  mul: simd(0xe6),
  div: simd(0xe7),
  min: simd(0xea),
  max: simd(0xeb),
  sqrt: simd(0xe3),
  round: simd(0x6a),
  intoExponent: [...i32(23), ...simd(0xab)],
  fromExponent: [...i32(23), ...simd(0xad), ...simd(0xfa)],
  lowerHalf: [...i32(16), ...simd(0xab)],
  upperHalf: [...i32(16), ...simd(0xad), ...i32(16), ...simd(0xab)],
  spread: [F32_FROM_I32, ...SPLAT],
};
const COMPARE = { ifEqual: simd(0x41), ifLess: simd(0x43) };

/** `relaxed` is for a runtime whose `relaxed_madd` is known to round once. */
export function emitWasm(instructions: Instruction[], relaxed = false): Uint8Array<ArrayBuffer> {
  // Local 0 is the one parameter: the address of the arguments.
  const locals = new Map<Value, number>();
  const local = (value: Value): number[] => leb(locals.getOrInsert(value, locals.size + 1));
  const get = (value: Value): number[] => [0x20, ...local(value)];
  const set = (value: Value, code: Code): Code => [...code, 0x21, ...local(value)];
  const access = (opcode: number[], at: Address, value: number[] = [], skip = 0): number[] => [
    ...get(at.base),
    ...(at.index ? [...get(at.index), I32_ADD] : []),
    ...value,
    ...opcode,
    2,
    ...leb((at.offset ?? 0) + skip),
  ];
  const atLeast = (value: Value, least: number): number[] => [
    ...get(value),
    ...i32(least),
    I32_AT_LEAST,
  ];
  const storeLane = (at: Address, value: Value, lane: number): number[] => [
    ...access(STORE_LANE, at, get(value), 4 * lane),
    lane,
  ];

  const temporaries = Array.from(
    { length: EXACT_MUL_ADD_LOCALS },
    (): Value => ({ kind: "vector" }),
  );

  /** Leaves the instruction's result, if it has one, on the stack. */
  function compute(instruction: Instruction): number[] {
    const [a, b, c, d] = instruction.args;
    switch (instruction.op) {
      case "argument": {
        const float64 = [0x20, 0, F64_LOAD, 3, ...leb(8 * instruction.number)];
        const isVector = instruction.out.kind === "vector";
        return [
          ...float64,
          ...(isVector ? [F32_FROM_F64, ...SPLAT] : [I64_FROM_F64, I32_FROM_I64]),
        ];
      }
      case "integer":
        return i32(instruction.number);
      case "advance":
        return [...get(instruction.out), ...(a ? get(a) : i32(instruction.number)), I32_ADD];
      case "constant":
        return [...CONST, ...new Uint8Array(Float32Array.from(instruction.lanes).buffer)];
      case "shuffle": {
        const bytes = instruction.lanes.flatMap((lane) => [0, 1, 2, 3].map((i) => 4 * lane + i));
        return [...get(a), ...get(b), ...SHUFFLE, ...bytes];
      }
      case "ifLess":
      case "ifEqual":
        return [...[c, d, a, b].flatMap(get), ...COMPARE[instruction.op], ...BIT_SELECT];
      case "mulAdd":
        if (relaxed) return [...[a, b, c].flatMap(get), ...RELAXED_MUL_ADD];
        return exactMulAdd([a, b, c, ...temporaries].map(local));
      case "prefetch":
        return [];
      case "load":
        return access(LOAD, instruction.at);
      case "splat":
        return access(LOAD_SPLAT, instruction.at);
      case "distance":
        return [...access([F32_LOAD], instruction.at), I32_FROM_F32, ...get(a), I32_MUL];
      case "store":
        return access(STORE, instruction.at, get(a));
      case "storeOne":
        return storeLane(instruction.at, a, 0);
      case "storeFirst": {
        const { at } = instruction;
        const some = [0, 1, 2].map((i) => [atLeast(b, i + 1), IF, VOID, storeLane(at, a, i), END]);
        return [atLeast(b, 4), IF, VOID, access(STORE, at, get(a)), ELSE, some, END].flat(3);
      }
      case "loop": {
        const { least, body } = instruction;
        const test = atLeast(a, least);
        const repeat = (turn: Code): Code =>
          [test, IF, VOID, LOOP, VOID, turn, test, BRANCH_IF, 0, END, END].flat();
        const sums = relaxed ? [] : sumsOf(body);
        if (sums.length > 0) return summingLoop(body, sums, repeat, { get, set, emit });
        return repeat(emit(body));
      }
      default:
        return [...instruction.args.flatMap(get), ...SIMPLE[instruction.op]];
    }
  }

  function emit(block: Instruction[]): number[] {
    return block.flatMap((instruction) =>
      "out" in instruction ? set(instruction.out, compute(instruction)) : compute(instruction),
    );
  }

  const code = emit(instructions);
  const declared = list([...locals.keys()].map(({ kind }) => [1, kind === "vector" ? V128 : I32]));
  const sharedMemory = [0x02, 0x03, 0, ...leb(WASM_MAX_PAGES)];
  return Uint8Array.from([
    ...PREAMBLE,
    ...section(1, [0x60, 1, I32, 0]), // One type: (i32) → nothing.
    ...section(2, [...name("host"), ...name("memory"), ...sharedMemory]), // One import.
    ...section(3, [0]), // One function, of that type.
    ...section(7, [...name("run"), 0, 0]), // One export.
    ...section(10, sized([...declared, ...code, END])),
  ]);
}
