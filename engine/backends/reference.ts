/** The back end to read: plain loops, which define the bits that every CPU back end must give. */
import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import { type Backend, HALF, type Input, type View } from "../backend.ts";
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

/** Σ left(k)·right(k). A run adds its products in order of k. */
function dot(length: number, left: (k: number) => number, right: (k: number) => number): number {
  const mulAdd = MUL_ADD[reference.arithmetic];
  const totals: number[] = [];
  for (let start = 0; start < length; start += PRODUCT_RUN) {
    let sum = 0;
    for (let k = start; k < Math.min(length, start + PRODUCT_RUN); k++)
      sum = mulAdd(left(k), right(k), sum);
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

function asNdarray({ buffer, shape, stride, offset }: View<Floats>): NdArray<Floats> {
  // ndarray-ops needs at least one axis.
  if (shape.length === 0) return ndarray(buffer, [1], [1], offset);
  return ndarray(buffer, [...shape], [...stride], offset);
}

/** An input's values in row-major order. */
function load(input: View<Floats>): Floats {
  const values = new Float32Array(sizeOf(input.shape));
  const source = asNdarray(input);
  ops.assign(ndarray(values, source.shape), source);
  return values;
}

/** A bfloat16 is the upper half of a float32. */
function loadHalves({ buffer, shape, stride, offset }: View<Floats>): Floats {
  const halves = new Uint16Array(buffer.buffer, buffer.byteOffset);
  const source = ndarray(
    halves,
    [...shape],
    stride.map((step) => 2 * step),
    2 * offset,
  );
  const words = new Uint32Array(sizeOf(shape));
  ops.lshifts(ndarray(words, source.shape), source, 16);
  return new Float32Array(words.buffer);
}

function store(out: View<Floats>, values: Floats): void {
  const target = asNdarray(out);
  ops.assign(target, ndarray(values, target.shape));
}

function evaluateOver(shape: Shape, formula: Formula, inputs: Input<Floats>[]): Floats {
  const loaded = inputs.map((input) => (typeof input === "number" ? input : load(input)));
  return evaluate(formula, loaded, sizeOf(shape));
}

export const reference: Backend<Floats> & {
  floats(buffer: Floats): Floats;
  arithmetic: Arithmetic;
} = {
  name: "reference",
  description: "plain loops",
  arithmetic: "fused",
  readsHalves: true,

  allocate: (size) => new Float32Array(size),
  free: () => {},
  write: (buffer, values) => buffer.set(values),
  read: async (buffer, offset, size) => buffer.slice(offset, offset + size),
  floats: (buffer) => buffer,

  map: (formula, inputs, out) => store(out, evaluateOver(out.shape, formula, inputs)),

  reduce(fold, formula, inputs, axis, out) {
    const { shape } = inputs.find((input) => typeof input !== "number") as View<Floats>;
    const values = evaluateOver(shape, formula, inputs); // [outer, length, inner]
    const [length, inner, size] = [shape[axis], sizeOf(shape.slice(axis + 1)), sizeOf(out.shape)];
    const terms = Array.from(
      { length },
      (_, j): Floats =>
        Float32Array.from(
          { length: size },
          (_, i) => values[(Math.floor(i / inner) * length + j) * inner + (i % inner)],
        ),
    );
    const count = foldsAdjacent(formula, inputs, axis) ? PARTIALS : 1;
    store(
      out,
      inRuns(terms, count * FOLD_RUN, (run) => foldRun(fold, run, count)),
    );
  },

  matmul(a, b, out) {
    const [left, right] = [load(a), b.stride.includes(HALF) ? loadHalves(b) : load(b)];
    const [rows, depth] = a.shape.slice(-2);
    const columns = out.shape[out.shape.length - 1];
    const result = new Float32Array(sizeOf(out.shape));
    for (let row = 0; row < result.length / columns; row++) {
      const matrix = Math.floor(row / rows) * depth * columns;
      for (let column = 0; column < columns; column++) {
        result[row * columns + column] = dot(
          depth,
          (k) => left[row * depth + k],
          (k) => right[matrix + k * columns + column],
        );
      }
    }
    store(out, result);
  },

  gather,
  scatterAdd,
  attention: referenceAttention({ evaluate, dot }),
};
