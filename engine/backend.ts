/** All that the core asks of a device: some memory and five primitives. */
import type { Arithmetic } from "./backends/arithmetic.ts";
import type { Fold, Formula } from "./formula.ts";
import type { Shape, Strides } from "./shape.ts";

/** Element (i, j, …) is the float32 at `offset + i·stride[0] + j·stride[1] + …` in `buffer`. */
export interface View<Buffer = unknown> {
  readonly buffer: Buffer;
  readonly shape: Shape;
  readonly stride: Strides;
  readonly offset: number;
}

/**
 * A stride of half a float, between bfloat16s that lie two to a float, the first in its low bits.
 * Only `matmul` takes one, down the columns of `b`, and only where `readsHalves`.
 */
export const BFLOAT16_STRIDE = 0.5;

/** A formula's input: a view, or one number for every element. */
export type Input<Buffer = unknown> = View<Buffer> | number;

/**
 * Calls take effect in order, but may do so after they return. The core has already checked and
 * broadcast every shape, and never passes an empty view. `out` overlaps no input, except that
 * `map` may be given the very same view as both.
 */
export interface Backend<Buffer = unknown> {
  readonly name: string;
  /** What it runs on, in words, for a manifest. */
  readonly description: string;
  /** How it rounds a multiply-add, if it makes a promise about that. */
  readonly arithmetic?: Arithmetic;

  /** Room for `size` floats (possibly 0), with arbitrary contents. */
  allocate(size: number): Buffer;
  free(buffer: Buffer): void;
  /** Fills a whole buffer. The caller may change `values` afterwards. */
  write(buffer: Buffer, values: Float32Array): void;
  /** A copy of the floats as they stand after all calls made so far. */
  read(buffer: Buffer, offset: number, size: number): Promise<Float32Array>;
  /** One float at once, for printing, where the host can see the memory. */
  peek?(buffer: Buffer, position: number): number;

  /** out[i] = formula(inputs[0][i], inputs[1][i], …) */
  map(formula: Formula, inputs: Input<Buffer>[], out: View<Buffer>): void;
  /** Folds the formula's values along `axis`, where `out` has length 1. One input is a view. */
  reduce(
    fold: Fold,
    formula: Formula,
    inputs: Input<Buffer>[],
    axis: number,
    out: View<Buffer>,
  ): void;
  /** [..., M, K] times [..., K, N] into [..., M, N], whose rows are contiguous. */
  matmul(a: View<Buffer>, b: View<Buffer>, out: View<Buffer>): void;
  /** out[…, j, …] = source[…, index[…, j, …], …]. An index outside `axis` is an error. */
  gather(source: View<Buffer>, axis: number, index: View<Buffer>, out: View<Buffer>): void;
  /** out[…, index[…, j, …], …] += source[…, j, …]. An index outside `axis` is an error. */
  scatterAdd(source: View<Buffer>, axis: number, index: View<Buffer>, out: View<Buffer>): void;

  readonly readsHalves?: boolean;
  /** The short cuts that a back end may offer. Without them, ops are made of the five above. */
  readonly attention?: FusedAttention<Buffer>;
  /** `scatterAdd` with = for +=. */
  scatter?(source: View<Buffer>, axis: number, index: View<Buffer>, out: View<Buffer>): void;
  /** The first indices in the order of `sort`, as many as `out` has room for along `axis`. */
  order?(source: View<Buffer>, axis: number, descending: boolean, out: View<Buffer>): void;
}

/** Query i sees the keys up to i + `diagonal`, and `scale` multiplies its scores. */
export interface AttentionRule {
  readonly scale: number;
  readonly diagonal: number;
}

/** ops/attention-blocks.ts says what each name holds. All share their batch axes. */
export type AttentionViews<Buffer, Name extends string> = Record<
  Name | "q" | "k" | "v" | "shift",
  View<Buffer>
> & { bias?: View<Buffer>; mask?: View<Buffer> };

export interface FusedAttention<Buffer = unknown> {
  suits(queries: number, width: number): boolean;
  /** Fills `result`, `shift` and `total`. */
  forward(views: AttentionViews<Buffer, "result" | "total">, rule: AttentionRule): void;
  /** Fills `dq`, `dk` and `dv`, of which the last two arrive as zeros. */
  backward(
    views: AttentionViews<Buffer, "grad" | "along" | "dq" | "dk" | "dv">,
    rule: AttentionRule,
  ): void;
}

let current: Backend | undefined;
let openDefault: () => Backend;

/** The back end on which tensors are made and ops run. */
export function backend(): Backend {
  current ??= openDefault();
  return current;
}

/** Gives the one before. Undefined is the default, which opens when it is next needed. */
export function setBackend(next: Backend | undefined): Backend | undefined {
  const before = current;
  current = next;
  return before;
}

export function setDefaultBackend(open: () => Backend): void {
  openDefault = open;
}
