/**
 * `gather`, `scatter` and `scatterAdd` on a CPU. Each element of a list pairs with the place in a
 * table that its index names. A kernel would follow any index, so all of them are checked first.
 */
import type { View } from "../../backend.ts";
import { type Fold, formula } from "../../formula.ts";
import { rowMajor, sizeOf } from "../../shape.ts";
import { type Axis, axesOf } from "../axes.ts";
import { indexError } from "../indexing.ts";
import { CONTIGUOUS, forEachPlane } from "./formula-kernels.ts";
import { type Formulas, positionOf } from "./formulas.ts";
import { callOver, innerLoops } from "./loops.ts";
import type { Span } from "./machine.ts";
import type { Address, Program } from "./program.ts";

export type LookUp = "gather" | "scatter" | "scatterAdd";

/**
 * Its arrays are the table, the index and the list. After them comes the jump: the table's bytes
 * for one unit of an index. With `inVectors`, one index serves a whole row.
 */
function lookUpKernel(program: Program, op: LookUp, inVectors: boolean): void {
  const width = inVectors ? program.lanes : 1;
  const read = (at: Address) => (inVectors ? program.load(at) : program.splat(at));

  forEachPlane(program, Array(3).fill(CONTIGUOUS), () => {
    const jump = program.argument();
    return ({ rows, columns, arrays }) =>
      program.loop(rows, () => {
        const [table, index, list] = arrays.map(({ start }) => program.copy(start));
        const left = program.copy(columns);
        const move = (): void => {
          const place = { base: table, index: program.distance({ base: index }, jump) };
          const [from, to] = op === "gather" ? [place, { base: list }] : [{ base: list }, place];
          const value =
            op === "scatterAdd" ? program.apply("add", [read(to), read(from)]) : read(from);
          if (inVectors) {
            program.store(to, value, left);
            for (const cursor of [table, list]) program.advance(cursor, 4 * width);
          } else {
            program.storeOne(to, value);
            for (const [i, cursor] of [table, index, list].entries())
              program.advance(cursor, arrays[i].columnStep);
          }
        };
        program.loop(left, move, width, 1);
        for (const { start, rowStep } of arrays) program.advance(start, rowStep);
      });
  });
}

/** 0 is always an index, so it can stand for "no fault". */
const FAULT = formula((index, last) => index.ifEqual(index.round().max(0).min(last), 0, index));
const ANY_FAULT: Fold = {
  start: 0,
  combine: formula((found, next) => next.ifEqual(0, found, next)),
};

/** Past 2²⁴, the nearest float32 may lie above a whole number. */
const floatAtMost = (n: number): number => (Math.fround(n) <= n ? n : floatAtMost(n - 1));

/** A row of fewer floats than this goes as quickly one at a time. */
const LEAST_FOR_VECTORS = 4;

export class LookUps {
  readonly #kernels = new Map<string, number>();

  constructor(readonly formulas: Formulas) {}

  run(op: LookUp, table: View<Span>, axis: number, index: View<Span>, list: View<Span>): void {
    const { team } = this.formulas;
    this.#check(index, table.shape[axis]);
    // The jump goes last, as a plain number with no strides.
    const strides = [table.stride.with(axis, 0), index.stride, list.stride, undefined];
    const starts = [positionOf(table), positionOf(index), positionOf(list), 4 * table.stride[axis]];
    const loops = axesOf(index.shape, strides);
    // Two threads must not write to one place, as they might if they divided the indexed axis.
    const divisible = ({ steps }: Axis): boolean => op === "gather" || steps[0] !== 0;

    team.divide(sizeOf(index.shape), loops, divisible, starts, (axes, from) => {
      const inner = innerLoops(axes);
      const { length, steps } = inner.columns;
      const inVectors =
        length >= LEAST_FOR_VECTORS && steps[0] === 1 && steps[1] === 0 && steps[2] === 1;
      const kernel = this.#kernels.getOrInsertComputed(inVectors ? `${op} rows` : op, () =>
        team.compile((program) => lookUpKernel(program, op, inVectors)),
      );
      callOver(team, kernel, axes, inner, from, strides);
    });
  }

  /** Folds each row of distinct indices to its fault, and throws at the first. */
  #check(index: View<Span>, limit: number): void {
    const { team } = this.formulas;
    const axes = axesOf(index.shape, [index.stride]).filter(({ steps }) => steps[0] !== 0);
    const shape = [1, ...axes.map(({ length }) => length)];
    const stride = [0, ...axes.map(({ steps }) => steps[0])];
    const rows = shape.with(-1, 1);
    const buffer = team.temporaries.allocate(sizeOf(rows));
    const faults = { buffer, shape: rows, stride: rowMajor(rows), offset: 0 };
    const inputs = [{ ...index, shape, stride }, floatAtMost(limit - 1)];
    this.formulas.reduce(ANY_FAULT, FAULT, inputs, axes.length, faults);
    team.temporaries.free(buffer);
    team.inTurn([buffer.address], ([address]) => {
      for (const fault of team.machine.floats(address, sizeOf(rows))) {
        if (fault !== 0) throw indexError(fault, limit);
      }
    });
  }
}
