/**
 * The inner loop of a matrix product, where WebAssembly cannot fuse. Each sum stays in float64, and
 * is cut back to float32's digits after every step. That gives the fused result unless a sum lands
 * midway between two float32s, or outside their normal range. The loop only notes whether either
 * happened, and if so it starts again with the exact steps of wasm-mul-add.ts.
 */
import type { Instruction, Value } from "./program.ts";
import {
  type Code,
  ELSE,
  END,
  f64,
  IF,
  i32,
  joinHalves,
  op,
  VOID,
  widenHalf,
  words,
} from "./wasm-encoding.ts";

const [and, or, anyTrue, splat] = [0x4e, 0x50, 0x53, 0x11].map(op);
const [add64, shiftLeft32, mostUnsigned, atLeastUnsigned] = [0xce, 0xab, 0xb9, 0x40].map(op);

/** Two float64s with these bits. */
const both = (low: number, high: number): Code => words(low, high, low, high);
const twoToThe = (power: number): Code => both(0, (1023 + power) << 20);

/** A float64 has 29 more digits. Adding just under half of their range, and cutting them, rounds. */
const [NEARLY_HALF, DIGITS] = [both((1 << 28) - 1, 0), both(-1 << 29, -1)];

/**
 * Shift each word of a raised sum left by 3. The low word then holds the digits to be cut, which are
 * all 1s at a tie. The high word begins with 9 bits of the exponent, and sums are scaled so that
 * those are below 254 only for 0 and the normal float32s. So the largest words seen tell all.
 */
const [SCALE, LEAST_ALARMING] = [127, both(-1 << 3, 254 << 23)];

/**
 * JavaScriptCore builds a constant vector anew at each use, so this hides that it is one. The kernel's
 * parameter is an address, whose lowest bit is 0.
 */
function disguised(constant: Code): Code {
  const [PARAMETER, I32_AND] = [[0x20, 0], 0x71];
  return or(constant, splat([...PARAMETER, ...i32(1), I32_AND]));
}

/** What this file needs of the emitter. */
export interface Emitter {
  get(value: Value): Code;
  set(value: Value, code: Code): Code;
  emit(block: Instruction[]): Code;
}

const vector = (): Value => ({ kind: "vector" });
const outOf = (step: Instruction): Value[] => ("out" in step ? [step.out] : []);

/** The sums, if all that `body` does is to load factors and add their products to those. */
export function sumsOf(body: Instruction[]): Value[] {
  const sums = body.flatMap((step) => (step.op === "mulAdd" ? [step.out] : []));
  const suits = (step: Instruction): boolean => {
    if (step.op === "loop" || step.op.startsWith("store")) return false;
    if (step.op === "mulAdd" && step.args[2] !== step.out) return false;
    const others = step.op === "mulAdd" ? step.args.slice(0, 2) : [...step.args, ...outOf(step)];
    return !others.some((value) => sums.includes(value));
  };
  return body.every(suits) ? [...new Set(sums)] : [];
}

/** `repeat(turn)` is the loop with `turn` as its body. */
export function summingLoop(
  body: Instruction[],
  sums: Value[],
  repeat: (turn: Code) => Code,
  { get, set, emit }: Emitter,
): Code {
  const [raised, largest, nearlyHalf, digits, scale] = Array.from({ length: 5 }, vector);
  // The float64 halves of each variable. Sums and left factors are scaled, and right factors are not.
  const [scaled, plain] = [new Map<Value, Value[]>(), new Map<Value, Value[]>()];
  function widen(value: Value, known: typeof plain): Code {
    if (known.has(value)) return [];
    const isSplat = body.some((step) => step.op === "splat" && step.out === value);
    const halves = isSplat ? [vector()] : [vector(), vector()];
    known.set(value, [halves[0], halves[1] ?? halves[0]]);
    return halves.flatMap((half, i) => {
      const wide = widenHalf(get(value), i);
      return set(half, known === scaled ? f64.mul(wide, get(scale)) : wide);
    });
  }

  // Words are compared in pairs, and then pairs of pairs. One after another, each would wait long.
  const waiting: (Value | undefined)[] = [];
  function note(code: Code, level = 0): Code {
    const partner = waiting[level];
    waiting[level] = partner ? undefined : vector();
    return partner
      ? note(mostUnsigned(code, get(partner)), level + 1)
      : set(waiting[level] as Value, code);
  }

  function translate(step: Instruction): Code {
    if (step.op !== "mulAdd") {
      for (const out of outOf(step)) for (const known of [scaled, plain]) known.delete(out);
      return emit([step]);
    }
    const homes = [scaled, plain, scaled];
    const widening = step.args.flatMap((value, i) => widen(value, homes[i]));
    const [a, b, sum] = step.args.map((value, i) => homes[i].get(value) as Value[]);
    const halves = [0, 1].flatMap((i) => [
      set(raised, add64(f64.add(f64.mul(get(a[i]), get(b[i])), get(sum[i])), get(nearlyHalf))),
      set(sum[i], and(get(raised), get(digits))),
      note(shiftLeft32(get(raised), i32(3))),
    ]);
    return [widening, ...halves].flat();
  }

  const changed = new Set(body.flatMap(outOf).filter((value) => !sums.includes(value)));
  const copies = [...changed].map((value) => [value, { kind: value.kind }]);
  const start = [
    set(largest, both(0, 0)),
    set(nearlyHalf, disguised(NEARLY_HALF)),
    set(digits, disguised(DIGITS)),
    set(scale, disguised(twoToThe(SCALE))),
    sums.flatMap((sum) => widen(sum, scaled)),
    copies.flatMap(([value, copy]) => set(copy, get(value))),
  ];
  const turn = [
    ...body.flatMap(translate),
    ...waiting.flatMap((rest) => (rest ? set(largest, mostUnsigned(get(largest), get(rest))) : [])),
  ];
  const unscaled = (sum: Value): Code[] =>
    (scaled.get(sum) as Value[]).map((half) => f64.mul(get(half), twoToThe(-SCALE)));
  return [
    ...start,
    repeat(turn),
    anyTrue(atLeastUnsigned(get(largest), LEAST_ALARMING)),
    [IF, VOID],
    copies.flatMap(([value, copy]) => set(value, get(copy))),
    repeat(emit(body)),
    [ELSE],
    sums.flatMap((sum) => set(sum, joinHalves(...unscaled(sum)))),
    [END],
  ].flat();
}
