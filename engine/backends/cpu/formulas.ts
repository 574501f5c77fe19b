/**
 * `map` and `reduce` on a CPU: choose the loops and a kernel for the layouts at hand. This runs
 * for every op, however small, so it keeps to plain loops and makes few objects.
 */
import type { Input, View } from "../../backend.ts";
import { type Fold, type Formula, IDENTITY, formula as trace } from "../../formula.ts";
import { rowMajor, type Strides, sizeOf } from "../../shape.ts";
import { FOLD_RUN, foldsAdjacent, PARTIALS } from "../arithmetic.ts";
import { type Axis, axesOf, walk } from "../axes.ts";
import type { Matrix } from "../matrices.ts";
import {
  CONTIGUOUS,
  foldKernel,
  mapKernel,
  NUMBER,
  narrowKernel,
  STILL,
  STRIDED,
  stridedMapKernel,
} from "./formula-kernels.ts";
import type { Span } from "./machine.ts";
import type { Team } from "./team.ts";

/** Positions count floats from address 0, so that strides apply to them directly. */
export function positionOf({ buffer, offset }: View<Span>): number {
  return buffer.address / 4 + offset;
}

/** At most `length` elements along an axis, from `start`. */
export function narrowed(
  view: View<Span>,
  axis: number,
  start: number,
  length: number,
): View<Span> {
  const shape = view.shape.with(axis, Math.min(length, view.shape[axis] - start));
  return { ...view, shape, offset: view.offset + start * view.stride[axis] };
}

/** The first `count` runs along an axis, as two axes: which run, and where in it. */
function asRuns(view: View<Span>, axis: number, count: number, run: number): View<Span> {
  const shape = view.shape.toSpliced(axis, 1, count, run);
  return { ...view, shape, stride: view.stride.toSpliced(axis, 0, run * view.stride[axis]) };
}

/** A formula, perhaps under a fold, and its kernels by layout. */
interface Routine {
  formula: Formula;
  fold?: Fold;
  /** Which inputs it reads at all. */
  reads: boolean[];
  kernels: Map<number | string, number>;
  /** For each fold: its routine along rows, and the one that adds a row to running totals. */
  folded: Map<Fold, { alongRows: Routine; running: Routine }>;
}

function routineOf(formula: Formula, fold?: Fold): Routine {
  const reads = Array.from({ length: formula.arity }, (_, position) =>
    formula.steps.some(({ op, value }) => op === "input" && value === position),
  );
  return { formula, fold, reads, kernels: new Map(), folded: new Map() };
}

/** The inputs and then the output. A number has no strides, and its value stands as its start. */
interface Arrays {
  starts: number[];
  strides: (Strides | undefined)[];
}

function arraysOf({ reads }: Routine, inputs: readonly Input<Span>[], out: View<Span>): Arrays {
  const arrays: Arrays = { starts: [], strides: [] };
  for (let i = 0; i <= inputs.length; i++) {
    const x = i === inputs.length ? out : reads[i] ? inputs[i] : 0;
    arrays.starts.push(typeof x === "number" ? x : positionOf(x));
    arrays.strides.push(typeof x === "number" ? undefined : x.stride);
  }
  return arrays;
}

/** Stands in for a loop that a kernel has and the arrays do not. */
const ONCE: Axis = { length: 1, steps: new Array(64).fill(0) };

/** Rows of at most so many columns go to the narrow kernel, if there are at least so many of them. */
const [NARROW_COLUMNS, NARROW_ROWS] = [16, 32];

const hasOwnOutputs = ({ steps }: Axis): boolean => steps[steps.length - 1] !== 0;

/** `steps` are those of the innermost loop. */
function isStrided({ formula, fold }: Routine, steps: readonly number[]): boolean {
  let strided = !fold && steps[formula.arity] !== 1;
  for (let i = 0; i < formula.arity; i++) strided ||= steps[i] > 1;
  return strided;
}

export class Formulas {
  readonly #routines = new WeakMap<Formula, Routine>();

  constructor(readonly team: Team) {}

  map(formula: Formula, inputs: readonly Input<Span>[], out: View<Span>): void {
    const routine = this.#routines.getOrInsertComputed(formula, routineOf);
    const arrays = arraysOf(routine, inputs, out);
    this.#launch(routine, arrays, axesOf(out.shape, arrays.strides));
  }

  reduce(
    fold: Fold,
    formula: Formula,
    inputs: readonly Input<Span>[],
    axis: number,
    out: View<Span>,
  ): void {
    const { shape } = inputs.find((input) => typeof input !== "number") as View<Span>;
    const byRow = foldsAdjacent(formula, inputs, axis);
    const [length, run] = [shape[axis], byRow ? PARTIALS * FOLD_RUN : FOLD_RUN];
    if (length <= run) {
      this.#foldRun(fold, formula, inputs, axis, out, length, byRow);
      return;
    }
    // The runs' totals lie side by side only if their terms did, and so are folded the same way.
    const [whole, runs, size] = [
      Math.floor(length / run),
      Math.ceil(length / run),
      sizeOf(out.shape),
    ];
    const stride = rowMajor(out.shape).map((step) => (byRow ? step * runs : step));
    const totals = {
      buffer: this.team.temporaries.allocate(runs * (size + 1)),
      shape: out.shape.with(axis, runs),
      stride: stride.with(axis, byRow ? 1 : size + 1),
      offset: 0,
    };
    const each = (change: (view: View<Span>) => View<Span>): Input<Span>[] =>
      inputs.map((input) => (typeof input === "number" ? input : change(input)));
    const wholeRuns = each((view) => asRuns(view, axis, whole, run));
    this.#foldRun(fold, formula, wholeRuns, axis + 1, asRuns(totals, axis, whole, 1), run, byRow);
    if (whole < runs) {
      const rest = each((view) => narrowed(view, axis, whole * run, run));
      this.#foldRun(
        fold,
        formula,
        rest,
        axis,
        narrowed(totals, axis, whole, 1),
        length % run,
        byRow,
      );
    }
    this.reduce(fold, IDENTITY, [totals], axis, out);
    this.team.temporaries.free(totals.buffer);
  }

  /** `map` on a block that one thread has to itself, in a single call. */
  mapBlock(
    formula: Formula,
    inputs: readonly (Matrix | number)[],
    out: Matrix,
    rows: number,
    columns: number,
  ): void {
    const args = [rows, columns];
    const [strides, steps]: [Arrays["strides"], number[]] = [[], []];
    for (let i = 0; i <= inputs.length; i++) {
      const x = i < inputs.length ? inputs[i] : out;
      strides.push(typeof x === "number" ? undefined : steps);
      steps.push(typeof x === "number" ? 0 : x.columnStep);
      if (typeof x === "number") args.push(x);
      else args.push(4 * x.position, 4 * x.rowStep, 4 * x.columnStep);
    }
    const routine = this.#routines.getOrInsertComputed(formula, routineOf);
    this.team.call(this.#kernel(routine, strides, steps), args);
  }

  #foldRun(
    fold: Fold,
    formula: Formula,
    inputs: readonly Input<Span>[],
    axis: number,
    out: View<Span>,
    length: number,
    byRow: boolean,
  ): void {
    const { folded } = this.#routines.getOrInsertComputed(formula, routineOf);
    const { alongRows, running } = folded.getOrInsertComputed(fold, () => ({
      alongRows: routineOf(formula, fold),
      running: routineOf(
        trace((total, ...rest) => fold.combine.of(total, formula.of(...rest)), 1 + formula.arity),
      ),
    }));
    const totals = { ...out, stride: out.stride.with(axis, 0) };
    const arrays = byRow
      ? arraysOf(alongRows, inputs, totals)
      : arraysOf(running, [totals, ...inputs], totals);
    const axes = axesOf(out.shape, arrays.strides);
    const along = {
      length,
      steps: arrays.strides.map((stride) => stride?.[axis] ?? 0),
    };
    if (byRow) {
      axes.push(along);
      this.#launch(alongRows, arrays, axes);
    } else {
      // Down columns, a fold is a map that keeps coming back to one row of running totals.
      this.map(IDENTITY, [fold.start], out);
      axes.splice(Math.max(0, axes.length - 1), 0, along);
      this.#launch(running, arrays, axes);
    }
  }

  #kernel(routine: Routine, strides: Arrays["strides"], steps: readonly number[]): number {
    const { formula, fold, kernels } = routine;
    const strided = isStrided(routine, steps);
    const layoutOf = (i: number): number =>
      !strides[i] ? NUMBER : strided ? STRIDED : steps[i] === 0 ? STILL : CONTIGUOUS;
    let key = strided ? 1 : 0;
    for (let i = 0; i < formula.arity; i++) key = 4 * key + layoutOf(i);

    let kernel = kernels.get(key);
    if (kernel === undefined) {
      const layouts = Array.from({ length: formula.arity }, (_, i) => layoutOf(i));
      const { interleave } = this.team.machine;
      kernel = this.team.compile((program) => {
        if (fold) foldKernel(program, fold, formula, layouts, interleave);
        else if (strided) stridedMapKernel(program, formula, layouts);
        else mapKernel(program, formula, layouts, interleave);
      });
      kernels.set(key, kernel);
    }
    return kernel;
  }

  #narrowKernel(routine: Routine, strides: Arrays["strides"], rows: Axis, columns: Axis): number {
    const { formula, kernels } = routine;
    const layouts = strides
      .slice(0, -1)
      .map((stride, i) => (!stride ? NUMBER : columns.steps[i] === 0 ? STILL : CONTIGUOUS));
    const repeats = rows.steps.map((step) => step === 0);
    const { interleave } = this.team.machine;
    return kernels.getOrInsertComputed(`${layouts} ${repeats}`, () =>
      this.team.compile((program) => narrowKernel(program, formula, layouts, repeats, interleave)),
    );
  }

  /** The kernel loops over the last two axes, and this loops over the others. */
  #launch(routine: Routine, { starts, strides }: Arrays, loops: Axis[]): void {
    const { team } = this;
    let cycles = (starts.length + routine.formula.steps.length / 4) / team.machine.lanes;
    for (const { length } of loops) cycles *= length;

    team.divide(cycles, loops, hasOwnOutputs, starts, (axes, from) => {
      const columns = axes.pop() ?? ONCE;
      // A call costs as much as several short rows, so give the kernel the longer of two loops.
      const outerIsLonger =
        axes.length > 1 && axes[axes.length - 2].length > 8 * axes[axes.length - 1].length;
      const rows = (outerIsLonger ? axes.splice(-2, 1)[0] : axes.pop()) ?? ONCE;
      const { steps } = columns;
      const isNarrow = columns.length <= NARROW_COLUMNS && rows.length >= NARROW_ROWS;
      const kernel =
        isNarrow && !routine.fold && !isStrided(routine, steps)
          ? this.#narrowKernel(routine, strides, rows, columns)
          : this.#kernel(routine, strides, steps);
      walk(axes, from, (positions) => {
        const args = [rows.length, columns.length];
        for (let i = 0; i < starts.length; i++) {
          if (strides[i]) args.push(4 * positions[i], 4 * rows.steps[i], 4 * columns.steps[i]);
          else args.push(starts[i]);
        }
        team.call(kernel, args);
      });
    });
  }
}
