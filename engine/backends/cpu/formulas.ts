/**
 * `map` and `reduce` on a CPU: choose the loops and a kernel for the layouts at hand. This runs
 * for every op, however small, so it keeps to plain loops and makes few objects.
 */
import type { Input, View } from "../../backend.ts";
import { type Fold, type Formula, IDENTITY, formula as trace } from "../../formula.ts";
import { rowMajor, sizeOf } from "../../shape.ts";
import { FOLD_RUN, foldsAdjacent, PARTIALS } from "../arithmetic.ts";
import { type Axis, axesOf } from "../axes.ts";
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
import { type Arrays, callOver, innerLoops } from "./loops.ts";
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
  kernels: Map<number, number>;
  /** By layout, and then by which arrays have one row for all. */
  narrowKernels: Map<number, Map<number, number>>;
  /** For each fold: its routine along rows, and the one that adds a row to running totals. */
  folded: Map<Fold, { alongRows: Routine; running: Routine }>;
}

function routineOf(formula: Formula, fold?: Fold): Routine {
  const reads = Array.from({ length: formula.arity }, (_, position) =>
    formula.steps.some(({ op, value }) => op === "input" && value === position),
  );
  return { formula, fold, reads, kernels: new Map(), narrowKernels: new Map(), folded: new Map() };
}

/** The inputs and then the output. */
function arraysOf({ reads }: Routine, inputs: readonly Input<Span>[], out: View<Span>): Arrays {
  const count = inputs.length + 1;
  const arrays: Arrays = { starts: new Array(count), strides: new Array(count) };
  for (let i = 0; i < count; i++) {
    const x = i === inputs.length ? out : reads[i] ? inputs[i] : 0;
    arrays.starts[i] = typeof x === "number" ? x : positionOf(x);
    arrays.strides[i] = typeof x === "number" ? undefined : x.stride;
  }
  return arrays;
}

/** Rows of at most so many columns go to the narrow kernel, if there are at least so many of them. */
const [NARROW_COLUMNS, NARROW_ROWS] = [32, 8];

const hasOwnOutputs = ({ steps }: Axis): boolean => steps[steps.length - 1] !== 0;

/** `steps` are those of the innermost loop. */
function isStrided({ formula, fold }: Routine, steps: readonly number[]): boolean {
  let strided = !fold && steps[formula.arity] !== 1;
  for (let i = 0; i < formula.arity; i++) strided ||= steps[i] > 1;
  return strided;
}

function layoutOf(isArray: unknown, step: number, strided: boolean): number {
  return !isArray ? NUMBER : strided ? STRIDED : step === 0 ? STILL : CONTIGUOUS;
}

export class Formulas {
  readonly #routines = new WeakMap<Formula, Routine>();

  constructor(readonly team: Team) {}

  map(formula: Formula, inputs: readonly Input<Span>[], out: View<Span>): void {
    const routine = this.#routineOf(formula);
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
    const { args } = this.team;
    const count = inputs.length + 1;
    const [areArrays, steps]: [boolean[], number[]] = [new Array(count), new Array(count)];
    let filled = 0;
    args[filled++] = 1;
    args[filled++] = rows;
    args[filled++] = columns;
    for (let i = 0; i < count; i++) {
      const x = i < inputs.length ? inputs[i] : out;
      areArrays[i] = typeof x !== "number";
      steps[i] = typeof x === "number" ? 0 : x.columnStep;
      args[filled++] = typeof x === "number" ? x : 4 * x.position;
      if (typeof x === "number") continue;
      args[filled++] = 0;
      args[filled++] = 4 * x.rowStep;
      args[filled++] = 4 * x.columnStep;
    }
    this.team.send(this.#kernel(this.#routineOf(formula), areArrays, steps), filled);
  }

  #routineOf(formula: Formula): Routine {
    return this.#routines.get(formula) ?? this.#routines.getOrInsert(formula, routineOf(formula));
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
    const { folded } = this.#routineOf(formula);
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

  /** `areArrays` holds something true for each array that is no plain number. */
  #kernel(routine: Routine, areArrays: readonly unknown[], steps: readonly number[]): number {
    const { formula, kernels } = routine;
    const strided = isStrided(routine, steps);
    let key = strided ? 1 : 0;
    for (let i = 0; i < formula.arity; i++)
      key = 4 * key + layoutOf(areArrays[i], steps[i], strided);
    return kernels.get(key) ?? kernels.getOrInsert(key, this.#compile(routine, areArrays, steps));
  }

  #compile(routine: Routine, areArrays: readonly unknown[], steps: readonly number[]): number {
    const { formula, fold, reads } = routine;
    const strided = isStrided(routine, steps);
    const layouts = reads.map((_, i) => layoutOf(areArrays[i], steps[i], strided));
    const { interleave } = this.team.machine;
    return this.team.compile((program) => {
      if (fold) foldKernel(program, fold, formula, layouts, interleave);
      else if (strided) stridedMapKernel(program, formula, layouts);
      else mapKernel(program, formula, layouts, interleave);
    });
  }

  #narrowKernel(routine: Routine, strides: Arrays["strides"], rows: Axis, columns: Axis): number {
    const { formula, narrowKernels } = routine;
    const layoutAt = (i: number): number => layoutOf(strides[i], columns.steps[i], false);
    let [byLayout, byRepeats] = [0, 0];
    for (let i = 0; i < formula.arity; i++) byLayout = 4 * byLayout + layoutAt(i);
    for (let i = 0; i <= formula.arity; i++)
      byRepeats = 2 * byRepeats + Number(rows.steps[i] === 0);

    const kernels = narrowKernels.getOrInsertComputed(byLayout, () => new Map());
    return kernels.getOrInsertComputed(byRepeats, () => {
      const layouts = Array.from({ length: formula.arity }, (_, i) => layoutAt(i));
      const repeats = rows.steps.map((step) => step === 0);
      const { interleave } = this.team.machine;
      return this.team.compile((program) =>
        narrowKernel(program, formula, layouts, repeats, interleave),
      );
    });
  }

  #launch(routine: Routine, arrays: Arrays, loops: Axis[]): void {
    const { team } = this;
    const { starts, strides } = arrays;
    let cycles = (starts.length + routine.formula.steps.length / 4) / team.machine.lanes;
    for (const { length } of loops) cycles *= length;

    team.divide(cycles, loops, hasOwnOutputs, starts, (axes, from) => {
      const inner = innerLoops(axes);
      const { rows, columns } = inner;
      const isNarrow = columns.length <= NARROW_COLUMNS && rows.length >= NARROW_ROWS;
      const kernel =
        isNarrow && !routine.fold && !isStrided(routine, columns.steps)
          ? this.#narrowKernel(routine, strides, rows, columns)
          : this.#kernel(routine, strides, columns.steps);
      callOver(team, kernel, axes, inner, from, strides);
    });
  }
}
