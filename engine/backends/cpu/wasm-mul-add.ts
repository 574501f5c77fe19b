/**
 * A fused multiply-add in WebAssembly. `relaxed_madd` is one where the runtime chooses to fuse.
 * Elsewhere the same bits come from float64, by the method of ../arithmetic.ts.
 */
import {
  type Code,
  ELSE,
  END,
  each,
  f64,
  IF,
  joinHalves,
  name,
  op,
  PREAMBLE,
  section,
  shuffle,
  simd,
  sized,
  V128,
  widenHalf,
  words,
} from "./wasm-encoding.ts";

export const RELAXED_MUL_ADD = simd(0x105);

const [and, or, xor, anyTrue] = [0x4e, 0x50, 0x51, 0x53].map(op);
const [equal32, lessUnsigned32, add32, add64] = [0x37, 0x3a, 0xae, 0xce].map(op);
const { add, sub, mul, less, greater } = f64;

let fuses: boolean | undefined;

/** With a = 1 + 2⁻¹², a·a - (1 + 2⁻¹¹) is 2⁻²⁴ if it is rounded once, and 0 if twice. */
export function relaxedFuses(): boolean {
  const [F32, SPLAT, FIRST_LANE] = [0x7d, simd(0x13), [...simd(0x1f), 0]];
  // The numbers are arguments, or a compiler might work the answer out by other rules.
  const operands = [0, 0, 1].flatMap((parameter) => [0x20, parameter, ...SPLAT]);
  const code = Uint8Array.from([
    ...PREAMBLE,
    ...section(1, [0x60, 2, F32, F32, 1, F32]),
    ...section(3, [0]),
    ...section(7, [...name("run"), 0, 0]),
    ...section(10, sized([0, ...operands, ...RELAXED_MUL_ADD, ...FIRST_LANE, END])),
  ]);
  const run = (): CallableFunction =>
    new WebAssembly.Instance(new WebAssembly.Module(code)).exports.run as CallableFunction;
  fuses ??= WebAssembly.validate(code) && run()(1 + 1 / 4096, -1 - 1 / 2048) !== 0;
  return fuses;
}

export const EXACT_MUL_ADD_LOCALS = 8;

/** `locals` are a, b, c and then the temporaries. Leaves a·b + c on the stack. */
export function exactMulAdd(locals: Code[]): Code {
  const get = (local: Code): Code => [0x20, ...local];
  const set = (local: Code, value: Code): Code => [...value, 0x21, ...local];
  const [a, b, c] = locals.map(get);
  const [result, error] = locals.slice(3);
  const halves = [0, 1].map((half) => {
    const [product, addend, sum] = locals.slice(5 + 3 * half);
    const wide = (x: Code): Code => widenHalf(x, half);
    const start = [
      ...set(product, mul(wide(a), wide(b))),
      ...set(addend, wide(c)),
      ...set(sum, add(get(product), get(addend))),
    ];
    return { start, product: get(product), addend: get(addend), sum: get(sum) };
  });
  const [low, high] = halves;

  // Rounding twice errs only if the sum lies midway between two float32s. For a normal result its
  // low bits show that, and a tiny one is simply taken the long way.
  const lowWords = shuffle(low.sum, high.sum, [0, 2, 4, 6]);
  const midway = equal32(and(lowWords, each(0x1fffffff)), each(0x10000000));
  const tiny = lessUnsigned32(add32(and(get(result), each(0x7fffffff)), each(-1)), each(0x800000));

  const roundedToOdd = ({ product, addend, sum }: typeof low): Code => {
    const fromAddend = sub(sum, product);
    const lost = add(sub(product, sub(sum, fromAddend)), sub(addend, fromAddend));
    const isShort = less(get(error), each(0));
    const inexact = or(isShort, greater(get(error), each(0)));
    // All ones, which is −1, where the true sum is nearer to zero than the rounded one.
    const overshot = and(inexact, xor(isShort, less(sum, each(0))));
    return [...set(error, lost), ...or(add64(sum, overshot), and(inexact, words(1, 0, 1, 0)))];
  };
  return [
    ...low.start,
    ...high.start,
    ...set(result, joinHalves(low.sum, high.sum)),
    ...anyTrue(or(midway, tiny)),
    ...[IF, V128, ...joinHalves(roundedToOdd(low), roundedToOdd(high)), ELSE, ...get(result), END],
  ];
}
