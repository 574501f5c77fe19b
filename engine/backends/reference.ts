/** The back end to read: plain loops, which define the bits that every CPU back end must give. */
import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import { type Backend, BFLOAT16_STRIDE, type Input, type View } from "../backend.ts";
import type { Expr, Fold, Formula, Operator } from "../formula.ts";
import { pow } from "../numbers/portable.ts";
import { type Shape, sizeOf } from "../shape.ts";
import {
  type Arithmetic,
  FOLD_RUN,
  foldsAdjacent,
  MUL_ADD,
  operationsOf,
  PARTIALS,
  PRODUCT_RUN,
} from "./arithmetic.ts";
import { gather, scatterAdd } from "./indexing.ts";
import { referenceAttention } from "./reference-attention.ts";

type Floats = Float32Array;

const bits = new DataView(new ArrayBuffer(4));

const OPERATORS: Record<
  Operator | "mulAdd",
  (a: number, b: number, c: number, d: number) => number
> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  mulAdd: (a, b, c) => MUL_ADD[reference.arithmetic](a, b, c),
  max: (a, b) => (Number.isNaN(b) || b === a ? a : Math.max(a, b)),
  min: (a, b) => (Number.isNaN(b) || b === a ? a : Math.min(a, b)),
  sqrt: Math.sqrt,
  round: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  twoToThe: (n) => (n < -126 ? 0 : pow(2, n)),
  exponent: (a) => {
    bits.setFloat32(0, a);
    return (bits.getUint32(0) >>> 23) - 127;
  },
  ifLess: (a, b, then, otherwise) => (a < b ? then : otherwise),
  ifEqual: (a, b, then, otherwise) => (a === b ? then : otherwise),
};

/** Evaluates one step at a time over whole arrays. Storing in a Float32Array does the rounding. */
function evaluate(formula: Formula, inputs: (Floats | number)[], size: number): Floats {
  const spread = (x: Floats | number): Floats =>
    typeof x === "number" ? new Float32Array(size).fill(x) : x;
  const values = new Map<Expr, Floats>();
  let result: Floats = new Float32Array();
  for (const { step, op, args } of operationsOf(formula)) {
    if (op === "input") result = spread(inputs[step.value]);
    else if (op === "constant") result = spread(step.value);
    else {
      const [a, b = a, c = a, d = a] = args.map((arg) => values.get(arg) as Floats);
      result = a.map((_, i) => OPERATORS[op](a[i], b[i], c[i], d[i]));
    }
    values.set(step, result);
  }
  return result;
}

/** Cuts `terms` into runs, and folds each; then the runs' totals likewise, until one is left. */
function inRuns<T>(terms: T[], run: number, fold: (run: T[]) => T): T {
  const totals: T[] = [];
  for (let start = 0; start < terms.length; start += run)
    totals.push(fold(terms.slice(start, start + run)));
  return totals.length === 1 ? totals[0] : inRuns(totals, run, fold);
}

/** The sum of the products of two vectors' elements. A run adds its products in order. */
function dot(left: NdArray<Floats>, right: NdArray<Floats>): number {
  const mulAdd = MUL_ADD[reference.arithmetic];
  const totals: number[] = [];
  for (let start = 0; start < left.size; start += PRODUCT_RUN) {
    let sum = 0;
    for (let k = start; k < Math.min(left.size, start + PRODUCT_RUN); k++)
      sum = mulAdd(left.get(k), right.get(k), sum);
    totals.push(sum);
  }
  return inRuns(totals, PRODUCT_RUN, (run) => run.reduce((a, b) => Math.fround(a + b), 0));
}

/** Term j joins partial result j mod `count`. The upper half then joins the lower, and so on. */
function foldRun({ start, combine }: Fold, terms: Floats[], count: number): Floats {
  const join = (a: Floats, b: Floats): Floats => evaluate(combine, [a, b], a.length);
  const partials = Array.from({ length: count }, (): Floats => terms[0].map(() => start));
  for (const [j, term] of terms.entries()) partials[j % count] = join(partials[j % count], term);
  for (let half = count / 2; half >= 1; half /= 2) {
    for (let i = 0; i < half; i++) partials[i] = join(partials[i], partials[i + half]);
  }
  return partials[0];
}

/** ndarray-ops needs at least one axis, so a single number gets one. */
function asNdarray({ buffer, shape, stride, offset }: View<Floats>): NdArray<Floats> {
  return ndarray(buffer, [1, ...shape], [0, ...stride], offset);
}

/** The values in row-major order. */
function packed(source: NdArray<Floats>): Floats {
  const values = new Float32Array(source.size);
  ops.assign(ndarray(values, source.shape), source);
  return values;
}

const load = (view: View<Floats>): Floats => packed(asNdarray(view));

/** A bfloat16 is the upper half of a float32. */
function loadBfloat16({ buffer, shape, stride, offset }: View<Floats>): Floats {
  const [halves, steps] = [new Uint16Array(buffer.buffer), stride.map((step) => 2 * step)];
  const words = ndarray(new Uint32Array(sizeOf(shape)), [...shape]);
  ops.lshifts(words, ndarray(halves, [...shape], steps, 2 * offset), 16);
  return new Float32Array(words.data.buffer);
}

function store(out: View<Floats>, values: Floats): void {
  const target = asNdarray(out);
  ops.assign(target, ndarray(values, target.shape));
}

function evaluateOver(shape: Shape, formula: Formula, inputs: Input<Floats>[]): Floats {
  const loaded = inputs.map((input) => (typeof input === "number" ? input : load(input)));
  return evaluate(formula, loaded, sizeOf(shape));
}

export const reference: Backend<Floats> & { arithmetic: Arithmetic } = {
  name: "reference",
  description: "plain loops",
  arithmetic: "fused",
  readsHalves: true,

  allocate: (size) => new Float32Array(size),
  free: () => {},
  write: (buffer, values) => buffer.set(values),
  read: async (buffer, offset, size) => buffer.slice(offset, offset + size),
  peek: (buffer, position) => buffer[position],

  map: (formula, inputs, out) => store(out, evaluateOver(out.shape, formula, inputs)),

  reduce(fold, formula, inputs, axis, out) {
    const { shape } = inputs.find((input) => typeof input !== "number") as View<Floats>;
    const [outer, inner] = [sizeOf(shape.slice(0, axis)), sizeOf(shape.slice(axis + 1))];
    const values = ndarray(evaluateOver(shape, formula, inputs), [outer, shape[axis], inner]);
    const terms = Array.from({ length: shape[axis] }, (_, j) => packed(values.pick(null, j, null)));
    const count = foldsAdjacent(formula, inputs, axis) ? PARTIALS : 1;
    const totals = inRuns(terms, count * FOLD_RUN, (run) => foldRun(fold, run, count));
    store(out, totals);
  },

  matmul(a, b, out) {
    const [matrices, [rows, depth]] = [sizeOf(a.shape.slice(0, -2)), a.shape.slice(-2)];
    const [columns] = b.shape.slice(-1);
    const floatsOfB = b.stride.includes(BFLOAT16_STRIDE) ? loadBfloat16(b) : load(b);
    const left = ndarray(load(a), [matrices, rows, depth]);
    const right = ndarray(floatsOfB, [matrices, depth, columns]);
    const result = ndarray(new Float32Array(sizeOf(out.shape)), [matrices, rows, columns]);
    for (let m = 0; m < matrices; m++) {
      for (let i = 0; i < rows; i++) {
        for (let j = 0; j < columns; j++)
          result.set(m, i, j, dot(left.pick(m, i, null), right.pick(m, null, j)));
      }
    }
    store(out, result.data);
  },

  gather,
  scatterAdd,
  attention: referenceAttention({ evaluate, dot }),
};
