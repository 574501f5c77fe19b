/**
 * What fixes the bits of a result on a CPU, beyond IEEE 754 itself: whether a product is rounded
 * before it is added, and the order of a long sum. `reference.ts` spells it all out as loops.
 */
import type { Expr, Formula, Operator } from "../formula.ts";
import type { Strides } from "../shape.ts";

/** `fused` rounds a·b + c once, and `separate` rounds the product first. */
export const ARITHMETICS = ["fused", "separate"] as const;
/** One of `ARITHMETICS`. */
export type Arithmetic = (typeof ARITHMETICS)[number];

/**
 * Added one by one, the terms of a long sum end up too small to change its total. So a sum is cut
 * into runs of this many, each summed from 0, and the runs' totals are summed in the same way.
 */
export const FOLD_RUN = 128;
export const PRODUCT_RUN = 256;

/** A fold along adjacent floats keeps this many partial results, whatever the vector width. */
export const PARTIALS = 16;

/** Whether all that the formula reads lies side by side along `axis`, or stands still. */
export function foldsAdjacent(
  { steps }: Formula,
  inputs: readonly (number | { stride: Strides })[],
  axis: number,
): boolean {
  return steps.every(({ op, value }) => {
    const input = op === "input" ? inputs[value] : 0;
    return typeof input === "number" || input.stride[axis] <= 1;
  });
}

/** Fused attention takes this many queries, and this many keys, at a time. */
export const QUERY_BLOCK = 64;
export const KEY_BLOCK = PRODUCT_RUN;
export const WIDEST_HEAD = 256;
export const suitsCpu = (_queries: number, width: number): boolean => width <= WIDEST_HEAD;

const double = new Float64Array(1);
const doubleBits = new BigInt64Array(double.buffer);

/**
 * a·b + c for float32s, rounded once. The product is exact in float64, but the sum may not be, and
 * if it is rounded to a tie between two float32s, the second rounding can go the wrong way. So an
 * inexact sum moves to whichever neighbour has an odd last bit, which is never such a tie.
 */
export function fusedMulAdd(a: number, b: number, c: number): number {
  const product = a * b;
  const sum = product + c;
  // Nearly always, moving the sum a little shows that it is nowhere near a tie.
  if (Math.fround(sum * (1 + 1e-15)) === Math.fround(sum * (1 - 1e-15))) return Math.fround(sum);
  const fromC = sum - product;
  const lost = product - (sum - fromC) + (c - fromC); // Exactly, by Knuth's two-sum.
  if (lost === 0 || !Number.isFinite(sum)) return Math.fround(sum);
  double[0] = sum;
  if (lost < 0 !== sum < 0) doubleBits[0]--;
  doubleBits[0] |= 1n;
  return Math.fround(double[0]);
}

export const MUL_ADD: Record<Arithmetic, typeof fusedMulAdd> = {
  fused: fusedMulAdd,
  separate: (a, b, c) => Math.fround(Math.fround(a * b) + c),
};

/** How to compute one step of a formula. */
export interface Operation {
  step: Expr;
  op: Operator | "mulAdd" | "input" | "constant";
  args: readonly Expr[];
}

/** The formula's steps in order, with the two that `Expr.mulAdd` makes joined into one. */
export function operationsOf({ steps }: Formula): Operation[] {
  const joined = new Set(steps.filter((step) => step.fuses).map((step) => step.args[0]));
  const operationOf = (step: Expr): Operation =>
    step.fuses
      ? { step, op: "mulAdd", args: [...step.args[0].args, step.args[1]] }
      : { step, op: step.op, args: step.args };
  return steps.filter((step) => !joined.has(step)).map(operationOf);
}
