/** The back end to read, and to test the others against: plain loops over `ndarray` views. */
import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import type { Backend, Input, View } from "../backend.ts";
import type { Expr, Formula, Operator } from "../formula.ts";
import { pow } from "../portable.ts";
import { type Shape, sizeOf } from "../shape.ts";
import { gather, scatterAdd } from "./indexing.ts";

type Floats = Float32Array;

const bits = new DataView(new ArrayBuffer(4));

const OPERATORS: Record<Operator, (a: number, b: number, c: number, d: number) => number> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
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
function evaluate({ steps }: Formula, inputs: Floats[], size: number): Floats {
  const values = new Map<Expr, Floats>();
  let result: Floats = new Float32Array();
  for (const step of steps) {
    if (step.op === "input") result = inputs[step.value];
    else if (step.op === "constant") result = new Float32Array(size).fill(step.value);
    else {
      const operator = OPERATORS[step.op];
      const [a, b = a, c = a, d = a] = step.args.map((arg) => values.get(arg) as Floats);
      result = a.map((_, i) => operator(a[i], b[i], c[i], d[i]));
    }
    values.set(step, result);
  }
  return result;
}

function asNdarray({ buffer, shape, stride, offset }: View<Floats>): NdArray<Floats> {
  // ndarray-ops needs at least one axis.
  if (shape.length === 0) return ndarray(buffer, [1], [1], offset);
  return ndarray(buffer, [...shape], [...stride], offset);
}

/** An input's values in row-major order. */
function load(input: Input<Floats>, shape: Shape): Floats {
  const values = new Float32Array(sizeOf(shape));
  if (typeof input === "number") return values.fill(input);
  const source = asNdarray(input);
  ops.assign(ndarray(values, source.shape), source);
  return values;
}

function store(out: View<Floats>, values: Floats): void {
  const target = asNdarray(out);
  ops.assign(target, ndarray(values, target.shape));
}

function evaluateOver(shape: Shape, formula: Formula, inputs: Input<Floats>[]): Floats {
  const loaded = inputs.map((input) => load(input, shape));
  return evaluate(formula, loaded, sizeOf(shape));
}

export const reference: Backend<Floats> & { floats(buffer: Floats): Floats } = {
  name: "reference",
  description: "plain loops",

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
    let totals: Floats = new Float32Array(size).fill(fold.start);
    for (let j = 0; j < length; j++) {
      const slice = totals.map(
        (_, i) => values[(Math.floor(i / inner) * length + j) * inner + (i % inner)],
      );
      totals = evaluate(fold.combine, [totals, slice], size);
    }
    store(out, totals);
  },

  matmul(a, b, out) {
    const [left, right] = [load(a, a.shape), load(b, b.shape)];
    const [rows, depth] = a.shape.slice(-2);
    const columns = out.shape[out.shape.length - 1];
    const result = new Float32Array(sizeOf(out.shape));
    for (let row = 0; row < result.length / columns; row++) {
      const matrix = Math.floor(row / rows) * depth * columns;
      for (let column = 0; column < columns; column++) {
        let sum = 0;
        for (let k = 0; k < depth; k++) {
          sum += left[row * depth + k] * right[matrix + k * columns + column];
        }
        result[row * columns + column] = sum;
      }
    }
    store(out, result);
  },

  gather,
  scatterAdd,
};
