/** The kernels that evaluate a formula over planes, rows and columns, and store or fold its values. */
import type { Expr, Fold, Formula } from "../../formula.ts";
import { type Operation, operationsOf, PARTIALS } from "../arithmetic.ts";
import type { Program, Value } from "./program.ts";

/** How an array moves along a row. `STRIDED` goes for all arrays or none, one float at a time. */
export const [NUMBER, STILL, CONTIGUOUS, STRIDED] = [0, 1, 2, 3];

/** Adding this leaves a small whole number n in the lowest bits, as the exponent field n + 127. */
const EXPONENT_BIAS = 8388608 + 127;

function emitStep(program: Program, { op, step }: Operation, args: Value[]): Value {
  switch (op) {
    case "input":
      throw new Error("An input has no instruction");
    case "constant":
      return program.constant(step.value);
    case "mulAdd":
      return program.mulAdd(args[0], args[1], args[2]);
    case "twoToThe": {
      const biased = program.apply("add", [args[0], program.constant(EXPONENT_BIAS)]);
      return program.apply("intoExponent", [biased]);
    }
    case "exponent":
      return program.apply("sub", [program.apply("fromExponent", args), program.constant(127)]);
    default:
      return program.apply(op, args);
  }
}

type Known = Map<Expr, Value>;

/**
 * Emits each step that is not yet known and whose arguments are. Several copies advance side by
 * side, so that the CPU has independent work to do while each one waits for its last result.
 */
function evaluate(
  program: Program,
  formula: Formula,
  copies: Known[],
  input: (position: number, copy: number) => Value | undefined,
): Value[] {
  const { steps } = formula;
  for (const operation of operationsOf(formula)) {
    const { step } = operation;
    copies.forEach((known, copy) => {
      if (known.has(step) || !operation.args.every((arg) => known.has(arg))) return;
      const args = operation.args.map((arg) => known.get(arg) as Value);
      const value =
        step.op === "input" ? input(step.value, copy) : emitStep(program, operation, args);
      if (value) known.set(step, value);
    });
  }
  return copies.map((known) => known.get(steps[steps.length - 1]) as Value);
}

/** One row of the loop nest that both kernels share. */
interface Row {
  /** Counts down the columns that are left. */
  left: Value;
  /** Where the next output goes. */
  out: Value;
  /** The formula's value on the next `count` vectors of columns. */
  next(count: number): Value[];
}

/** Where an array has got to, and its bytes to the next row and to the next column. */
interface Cursor {
  start: Value;
  rowStep: Value;
  columnStep: Value;
}

/** Its counts and starts are copies, for the kernel to move on. */
interface Plane {
  rows: Value;
  columns: Value;
  /** A number has only its `start`, which is its value. */
  arrays: Cursor[];
}

/**
 * Takes the arguments `planes, rows, columns` and then, for each array, either a number or
 * `address, bytes per plane, per row, per column`. `prepare` sees the numbers, before any loop.
 */
export function forEachPlane(
  program: Program,
  layouts: readonly number[],
  prepare: (numbers: (Value | undefined)[]) => (plane: Plane) => void,
): void {
  const [planes, rows, columns] = [0, 1, 2].map(() => program.argument());
  const given = layouts.map((layout) =>
    layout === NUMBER ? [program.argument("vector")] : [0, 1, 2, 3].map(() => program.argument()),
  );
  const visit = prepare(given.map(([value], i) => (layouts[i] === NUMBER ? value : undefined)));
  program.loop(planes, () => {
    const arrays = given.map(([start, planeStep, rowStep, columnStep]) => {
      const own = planeStep ? program.copy(start) : start;
      if (planeStep) program.advance(start, planeStep);
      return { start: own, rowStep, columnStep };
    });
    visit({ rows: program.copy(rows), columns: program.copy(columns), arrays });
  });
}

/** The same for a formula's inputs and then its output. What needs only numbers is `fixed`. */
function overPlanes(
  program: Program,
  formula: Formula,
  layouts: readonly number[],
  visit: (plane: Plane, fixed: Known) => void,
): void {
  forEachPlane(program, [...layouts, CONTIGUOUS], (numbers) => {
    const fixed: Known = new Map();
    evaluate(program, formula, [fixed], (i) => numbers[i]);
    return (plane) => visit(plane, fixed);
  });
}

function forEachRow(
  program: Program,
  formula: Formula,
  layouts: readonly number[],
  visit: (row: Row, outStep: Value) => void,
): void {
  const vectorBytes = 4 * program.lanes;
  const oneRow = ({ columns, arrays }: Plane, fixed: Known): void => {
    // What is the same along a row is computed once a row.
    const still = new Map(fixed);
    evaluate(program, formula, [still], (i) =>
      layouts[i] === STILL ? program.splat({ base: arrays[i].start }) : undefined,
    );
    const cursors = arrays.map(({ start }, i) =>
      layouts[i] <= STILL ? start : program.copy(start),
    );
    const next = (count: number): Value[] => {
      const copies = Array.from({ length: count }, () => new Map(still));
      const values = evaluate(program, formula, copies, (i, copy) =>
        layouts[i] === STRIDED
          ? program.splat({ base: cursors[i] })
          : program.load({ base: cursors[i], offset: copy * vectorBytes }),
      );
      layouts.forEach((layout, i) => {
        if (layout === CONTIGUOUS) program.advance(cursors[i], count * vectorBytes);
        if (layout === STRIDED) program.advance(cursors[i], arrays[i].columnStep);
      });
      return values;
    };
    const last = layouts.length;
    visit({ left: program.copy(columns), out: cursors[last], next }, arrays[last].columnStep);
    for (const { start, rowStep } of arrays) if (rowStep) program.advance(start, rowStep);
  };
  overPlanes(program, formula, layouts, (plane, fixed) =>
    program.loop(plane.rows, () => oneRow(plane, fixed)),
  );
}

export function mapKernel(
  program: Program,
  formula: Formula,
  layouts: readonly number[],
  interleave: number,
): void {
  const { lanes } = program;
  forEachRow(program, formula, layouts, ({ left, out, next }) => {
    const several = (): void => {
      next(interleave).forEach((value, i) => {
        program.store({ base: out, offset: 4 * lanes * i }, value);
      });
      program.advance(out, 4 * lanes * interleave);
    };
    const remainder = (): void => {
      program.store({ base: out }, next(1)[0], left);
      program.advance(out, 4 * lanes);
    };
    program.loop(left, several, lanes * interleave);
    program.loop(left, remainder, lanes, 1);
  });
}

/**
 * For rows too short to keep a CPU busy: it goes down one vector of columns at a time, with several
 * rows side by side. `repeats` marks the inputs, and last the output, whose rows are all the same one.
 * Such an output is a fold's running total, which is input 0 too, and it stays in a register.
 */
export function narrowKernel(
  program: Program,
  formula: Formula,
  layouts: readonly number[],
  repeats: readonly boolean[],
  interleave: number,
): void {
  const folds = repeats[layouts.length];
  const read = (i: number, base: Value): Value =>
    layouts[i] === STILL ? program.splat({ base }) : program.load({ base });

  const strip = ({ rows, columns, arrays }: Plane, fixed: Known): void => {
    const output = arrays[layouts.length];
    const same = new Map(fixed);
    evaluate(program, formula, [same], (i) =>
      repeats[i] && !(folds && i === 0) ? read(i, arrays[i].start) : undefined,
    );
    const cursors = arrays.map(({ start }, i) => (repeats[i] ? start : program.copy(start)));
    const [left, out] = [program.copy(rows), cursors[layouts.length]];
    const total = folds ? program.load({ base: out }) : undefined;
    const next = (count: number): void => {
      const copies = Array.from({ length: count }, () => new Map(same));
      const values = evaluate(program, formula, copies, (i) => {
        if (repeats[i]) return undefined;
        const value = read(i, cursors[i]);
        program.advance(cursors[i], arrays[i].rowStep);
        return value;
      });
      copies.forEach((known, row) => {
        if (total) program.copy(evaluate(program, formula, [known], () => total)[0], total);
        else {
          program.store({ base: out }, values[row], columns);
          program.advance(out, output.rowStep);
        }
      });
    };
    program.loop(left, () => next(interleave), interleave);
    program.loop(left, () => next(1));
    if (total) program.store({ base: out }, total, columns);
    for (const [i, { start }] of arrays.entries()) {
      if ((layouts[i] ?? CONTIGUOUS) === CONTIGUOUS) program.advance(start, 4 * program.lanes);
    }
  };
  overPlanes(program, formula, layouts, (plane, fixed) =>
    program.loop(plane.columns, () => strip(plane, fixed), program.lanes, 1),
  );
}

export function stridedMapKernel(
  program: Program,
  formula: Formula,
  layouts: readonly number[],
): void {
  forEachRow(program, formula, layouts, ({ left, out, next }, outStep) => {
    program.loop(left, () => {
      program.storeOne({ base: out }, next(1)[0]);
      program.advance(out, outStep);
    });
  });
}

/** Column c goes into partial result c mod 16, and the partial results then fold as a tree. */
export function foldKernel(
  program: Program,
  fold: Fold,
  formula: Formula,
  layouts: readonly number[],
  interleave: number,
): void {
  const { lanes } = program;
  const vectors = PARTIALS / lanes;
  const start = program.constant(fold.start);
  const combine = (...pair: Value[]): Value =>
    evaluate(program, fold.combine, [new Map()], (i) => pair[i])[0];

  forEachRow(program, formula, layouts, ({ left, out, next }) => {
    let partials = Array.from({ length: vectors }, () => program.copy(start));
    const absorb = (values: Value[]): void => {
      values.forEach((value, i) => {
        program.copy(combine(partials[i % vectors], value), partials[i % vectors]);
      });
    };
    const inRow = (value: Value, i: number): Value => {
      const column = program.constant((lane) => i * lanes + lane);
      return program.apply("ifLess", [column, program.apply("spread", [left]), value, start]);
    };
    const most = Math.max(vectors, interleave);
    if (most > vectors) program.loop(left, () => absorb(next(most)), most * lanes);
    program.loop(left, () => absorb(next(vectors)), PARTIALS);
    program.loop(left, () => absorb(next(vectors).map(inRow)), PARTIALS, 1);

    while (partials.length > 1) {
      const upper = partials.slice(partials.length / 2);
      partials = upper.map((value, i) => combine(partials[i], value));
    }
    let [total] = partials;
    for (let half = lanes / 2; half >= 1; half /= 2) {
      const partner = program.shuffle(total, total, (lane) => lane ^ half);
      total = combine(total, partner);
    }
    program.storeOne({ base: out }, total);
  });
}
