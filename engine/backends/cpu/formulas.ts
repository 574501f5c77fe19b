/** `map` and `reduce` on a CPU: choose the loops and a kernel for the layouts at hand. */
import type { Input, View } from "../../backend.ts";
import { type Fold, type Formula, IDENTITY, formula as trace } from "../../formula.ts";
import { type Shape, sizeOf } from "../../shape.ts";
import { type Axis, axesOf, innermost, walk } from "../axes.ts";
import {
  CONTIGUOUS,
  foldKernel,
  mapKernel,
  NUMBER,
  STILL,
  STRIDED,
  stridedMapKernel,
} from "./formula-kernels.ts";
import type { Span } from "./machine.ts";
import { Program } from "./program.ts";
import type { Team } from "./team.ts";

type Inputs = readonly Input<Span>[];

/** Positions count floats from address 0, so that strides apply to them directly. */
export function positionOf({ buffer, offset }: View<Span>): number {
  return buffer.address / 4 + offset;
}

/** A formula's kernels, by layout, and which of its inputs it reads at all. */
interface Compiled {
  reads: boolean[];
  maps: Map<number, number>;
  folds: Map<Fold, { kernels: Map<number, number>; running: Formula }>;
}

export class Formulas {
  readonly #compiled = new WeakMap<Formula, Compiled>();

  constructor(readonly team: Team) {}

  map(formula: Formula, inputs: Inputs, out: View<Span>): void {
    const arrays = this.#arrays(formula, inputs, out);
    this.#map(formula, arrays, loopsOf(out.shape, arrays));
  }

  reduce(fold: Fold, formula: Formula, inputs: Inputs, axis: number, out: View<Span>): void {
    const { shape } = inputs.find((input) => typeof input !== "number") as View<Span>;
    const arrays = this.#arrays(formula, inputs, out);
    const axes = loopsOf(shape.with(axis, 1), arrays);
    const steps = arrays.map((x) => (x === out || typeof x === "number" ? 0 : x.stride[axis]));
    const along = { length: shape[axis], steps };
    const { kernels, running } = this.#compile(formula).folds.getOrInsertComputed(fold, () => ({
      kernels: new Map(),
      running: trace(
        (total, ...rest) => fold.combine.of(total, formula.of(...rest)),
        1 + formula.arity,
      ),
    }));

    if (steps.every((step) => step <= 1)) {
      const layouts = layoutsOf(arrays, along, false);
      const kernel = this.#kernel(kernels, layouts, false, (program) =>
        foldKernel(program, fold, formula, layouts, this.team.machine.interleave),
      );
      this.#launch(kernel, formula, arrays, [...axes, along]);
      return;
    }
    // Down columns, a fold is a map that keeps coming back to one row of running totals.
    this.map(IDENTITY, [fold.start], out);
    axes.splice(Math.max(0, axes.length - 1), 0, along);
    for (const each of axes) each.steps = [each.steps[formula.arity], ...each.steps];
    this.#map(running, [out, ...arrays], axes);
  }

  /** The kernel that copies rows with the given steps between columns, for packing. */
  copyKernel(contiguous: boolean): number {
    return this.#mapKernel(IDENTITY, [contiguous ? CONTIGUOUS : STRIDED], !contiguous);
  }

  #map(formula: Formula, arrays: Inputs, axes: Axis[]): void {
    const columns = innermost(axes, arrays.length);
    const strided = columns.steps.some((step) => step > 1) || columns.steps[formula.arity] === 0;
    axes.push(columns);
    const kernel = this.#mapKernel(formula, layoutsOf(arrays, columns, strided), strided);
    this.#launch(kernel, formula, arrays, axes);
  }

  #mapKernel(formula: Formula, layouts: number[], strided: boolean): number {
    return this.#kernel(this.#compile(formula).maps, layouts, strided, (program) => {
      if (strided) stridedMapKernel(program, formula, layouts);
      else mapKernel(program, formula, layouts, this.team.machine.interleave);
    });
  }

  #kernel(
    cache: Map<number, number>,
    layouts: number[],
    strided: boolean,
    write: (program: Program) => void,
  ): number {
    let key = strided ? 1 : 0;
    for (const layout of layouts) key = 4 * key + layout;
    let kernel = cache.get(key);
    if (kernel === undefined) {
      const program = new Program(this.team.machine.lanes);
      write(program);
      kernel = this.team.machine.install(program.instructions);
      cache.set(key, kernel);
    }
    return kernel;
  }

  /** The kernel loops over the last two axes, and this loops over the others. */
  #launch(kernel: number, formula: Formula, arrays: Inputs, loops: Axis[]): void {
    const { team } = this;
    const vectors = sizeOf(loops.map(({ length }) => length)) / team.machine.lanes;
    const cycles = vectors * (arrays.length + formula.steps.length / 4);
    const starts = arrays.map((x) => (typeof x === "number" ? 0 : positionOf(x)));
    const hasOwnOutputs = ({ steps }: Axis): boolean => steps[formula.arity] !== 0;
    team.divide(cycles, loops, hasOwnOutputs, starts, (axes, from) => {
      const columns = innermost(axes, arrays.length);
      const rows = innermost(axes, arrays.length);
      walk(axes, from, (positions) => {
        const args = [rows.length, columns.length];
        arrays.forEach((x, i) => {
          if (typeof x === "number") args.push(x);
          else args.push(4 * positions[i], 4 * rows.steps[i], 4 * columns.steps[i]);
        });
        team.call(kernel, args);
      });
    });
  }

  /** The inputs and then the output. An input that the formula never reads becomes a 0. */
  #arrays(formula: Formula, inputs: Inputs, out: View<Span>): Inputs {
    const arrays = this.#compile(formula).reads.map((read, i) => (read ? inputs[i] : 0));
    arrays.push(out);
    return arrays;
  }

  #compile(formula: Formula): Compiled {
    return this.#compiled.getOrInsertComputed(formula, prepare);
  }
}

function prepare({ arity, steps }: Formula): Compiled {
  const reads = Array.from({ length: arity }, (_, position) =>
    steps.some(({ op, value }) => op === "input" && value === position),
  );
  return { reads, maps: new Map(), folds: new Map() };
}

const NO_STRIDES: readonly number[] = [];

function loopsOf(shape: Shape, arrays: Inputs): Axis[] {
  const strides = arrays.map((x) => (typeof x === "number" ? NO_STRIDES : x.stride));
  return axesOf(shape, strides);
}

/** The inputs' layouts along the innermost loop. */
function layoutsOf(arrays: Inputs, { steps }: Axis, strided: boolean): number[] {
  const layouts = arrays.map((x, i) => {
    if (typeof x === "number") return NUMBER;
    return strided ? STRIDED : steps[i] === 0 ? STILL : CONTIGUOUS;
  });
  layouts.pop();
  return layouts;
}
