/**
 * How many nats it takes to correct a drawing into the known grids. A grid may lie anywhere on the
 * canvas, in a window of rows and one of columns, and the network says which windows are likely.
 */
import { arange, type Operand, portable, stack, type Tensor, tensor } from "../../engine/mod.ts";
import type { Grid } from "../arc/mod.ts";
import type { Task } from "./task.ts";

/** What the network draws. The two sides are each example's input and output. */
export interface Drawing {
  /** [side, e, 1 + c, x, y]: how likely each colour is in each cell, black first. */
  logits: Tensor;
  /** [side, e, x] and [side, e, y]: how much each row and each column belongs to the grid. */
  rows: Tensor;
  columns: Tensor;
}

/** A run of rows or columns. */
export type Window = { start: number; length: number };

/** All windows within `size` rows or columns: the shortest first, and of those the earliest. */
export function windowsOf(size: number): Window[] {
  return Array.from({ length: size }, (_, i) => i + 1).flatMap((length) =>
    Array.from({ length: size - length + 1 }, (_, start) => ({ start, length })),
  );
}

/** From a mask [size] to the log-probability of each window of this length, [starts]. */
function windowLikelihood(size: number, length: number, certain: boolean) {
  const rivals = windowsOf(size).filter((window) => !certain || window.length === length);
  const first = rivals.findIndex((window) => window.length === length);
  // The score is the sum inside less the sum outside, which is twice the inside less a constant.
  const twiceInside = tensor(
    rivals.map(({ start, length }) =>
      Array.from({ length: size }, (_, i) => (i >= start && i < start + length ? 2 : 0)),
    ),
  );
  const starts = size - length + 1;
  return (mask: Tensor): Tensor => twiceInside.matmul(mask).logSoftmax().narrow(0, first, starts);
}

/** [tops, lefts, cells]: where each cell's true colour lies in the flat [1 + c, x, y] logits. */
function placementsOf({ colors, lengths }: Task, { height, width, cells }: Grid): Tensor {
  const { x: X, y: Y } = lengths;
  const rowsOf = (count: number): Tensor => arange(count).mul(Y).unsqueeze(1);
  const planes = tensor(Array.from(cells, (color) => colors.indexOf(color) * X * Y));
  const atCorner = planes.add(rowsOf(height).add(arange(width)).flatten());
  const corners = rowsOf(X - height + 1).add(arange(Y - width + 1));
  return corners.unsqueeze(2).add(atCorner);
}

/** Where sizes must be learned, the first 100 steps are lenient, so that none is fixed too early. */
export const strictnessAt = (step: number): number =>
  portable.pow(0.1, Math.max(0, 1 - step / 100));

/** The cost of all known grids, from a drawing and a strictness. */
export function reconstruction(task: Task): (drawing: Drawing, strictness: Operand) => Tensor {
  const costs = task.grids.flatMap((sides, example) =>
    sides.map((grid, side) => {
      const certain = task.certain[side];
      const placements = placementsOf(task, grid);
      const ofRows = windowLikelihood(task.lengths.x, grid.height, certain);
      const ofColumns = windowLikelihood(task.lengths.y, grid.width, certain);
      const own = (all: Tensor): Tensor => all.select(0, side).select(0, example);

      return ({ logits, rows, columns }: Drawing, strictness: Operand): Tensor => {
        const beta = certain ? 1 : strictness;
        const cells = own(logits).logSoftmax(0).flatten().gather(0, placements.flatten());
        const colors = cells.reshape(placements.shape).sum(2); // [tops, lefts]
        const tops = ofRows(own(rows).mul(beta).mul(beta)).unsqueeze(1);
        const lefts = ofColumns(own(columns).mul(beta).mul(beta));
        return colors.add(tops).add(lefts).mul(beta).logsumexp().div(beta).neg();
      };
    }),
  );
  return (drawing, strictness) => stack(costs.map((cost) => cost(drawing, strictness))).sum();
}
