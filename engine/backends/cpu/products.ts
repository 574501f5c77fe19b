/** `matmul` on a CPU: copy a block of B into the cache, and run all of A's rows past it. */
import { BFLOAT16_STRIDE, type View } from "../../backend.ts";
import { PLUS } from "../../formula.ts";
import { rowMajor, sizeOf } from "../../shape.ts";
import { PRODUCT_RUN } from "../arithmetic.ts";
import { type Axis, axesOf, walk } from "../axes.ts";
import { from, type Matrix, matrixOf, rowsAt, transposed } from "../matrices.ts";
import { type Blocks, inPlace, spreadOut } from "./blocks.ts";
import { narrowed, positionOf } from "./formulas.ts";
import type { Span } from "./machine.ts";

const LARGEST_BLOCK = 1 << 18;

/** Where a thread's scratch holds its padded copies of B and A, and a product that is yet to be turned. */
const [B_FLOATS, A_FLOATS, TURNED_FLOATS] = [LARGEST_BLOCK + 4096, 1 << 16, 1 << 15];

/** A left operand that lies by columns is copied this many rows at a time, in whole tiles. */
const COPIED_ROWS = 240;

const PAGE_FLOATS = 1024;

/** With so few rows, B is not worth a copy. */
const FEW_ROWS = 32;

export class Products {
  /** A block of B takes half of the second-level cache. No sum's order depends on that. */
  readonly #blockFloats: number;

  constructor(readonly blocks: Blocks) {
    const floats = blocks.team.machine.cacheBytes.second / 4 / 2;
    this.#blockFloats = Math.min(Math.max(floats, PRODUCT_RUN * blocks.panelWidth), LARGEST_BLOCK);
  }

  matmul(a: View<Span>, b: View<Span>, out: View<Span>): void {
    const { team } = this.blocks;
    const last = out.shape.length - 1;
    const [rows, depth, columns] = [a.shape[last - 1], a.shape[last], b.shape[last]];
    if (depth > PRODUCT_RUN * PRODUCT_RUN) {
      this.#inParts(a, b, out);
      return;
    }
    const rowAxis = { length: rows, steps: [a.stride[last - 1], 0, out.stride[last - 1]] };
    const columnAxis = { length: columns, steps: [0, b.stride[last], 1] };
    const batch = axesOf(out.shape.slice(0, -2), [a.stride, b.stride, out.stride]);
    // Threads that divide the columns copy a part of B each, so that nothing is copied twice.
    const divisible = (axis: Axis): boolean => axis !== rowAxis || rows > 2 * columns;
    const cycles =
      ((sizeOf(out.shape) / rows) * Math.max(rows, 8) * depth) / (2 * team.machine.lanes);
    const starts = [positionOf(a), positionOf(b), positionOf(out)];
    team.divide(cycles, [...batch, rowAxis, columnAxis], divisible, starts, (axes, first) => {
      const [m, n] = axes.splice(-2).map(({ length }) => length);
      walk(axes, first, ([i, j, k]) =>
        this.#product(matrixOf(a, i), matrixOf(b, j), matrixOf(out, k), m, depth, n),
      );
    });
  }

  #product(a: Matrix, b: Matrix, c: Matrix, rows: number, depth: number, columns: number): void {
    // A few rows times a weight, as in decoding. And only a left operand can hold bfloat16s.
    const fewRows = b.columnStep !== 1 && rows <= FEW_ROWS && rows < columns && rows <= depth;
    if (fewRows || b.rowStep === BFLOAT16_STRIDE) {
      for (let m = 0; m < rows; m += FEW_ROWS) {
        this.#turned(from(a, m), b, from(c, m), Math.min(FEW_ROWS, rows - m), depth, columns);
      }
    } else if (columns === 1) this.blocks.multiply(a, inPlace(b), c, rows, depth, 1, false);
    else this.#multiply(a, b, c, rows, depth, columns);
  }

  /** The kernel adds up one run of runs. A longer sum is a run of such parts, and so on. */
  #inParts(a: View<Span>, b: View<Span>, out: View<Span>): void {
    const { team, formulas } = this.blocks;
    const last = out.shape.length - 1;
    let length = PRODUCT_RUN;
    while (length * PRODUCT_RUN < a.shape[last]) length *= PRODUCT_RUN;
    const buffer = team.temporaries.allocate(sizeOf(out.shape));
    const part = { buffer, shape: out.shape, stride: rowMajor(out.shape), offset: 0 };
    for (let k = 0; k < a.shape[last]; k += length) {
      this.matmul(narrowed(a, last, k, length), narrowed(b, last - 1, k, length), k ? part : out);
      if (k) formulas.map(PLUS, [out, part], out);
    }
    team.temporaries.free(buffer);
  }

  /** Cᵀ = Bᵀ·Aᵀ has the same sums. There the large operand is on the left, and is never copied. */
  #turned(a: Matrix, b: Matrix, c: Matrix, rows: number, depth: number, columns: number): void {
    const { blocks } = this;
    const { lanes } = blocks.team.machine;
    if (rows === 1) {
      const vector = inPlace(transposed(a));
      blocks.multiply(transposed(b), vector, transposed(c), columns, depth, 1, false);
      return;
    }
    const width = Math.ceil(rows / lanes) * lanes;
    const turned = rowsAt(blocks.team.scratch() + B_FLOATS + A_FLOATS, width);
    const most = 16 * Math.floor(TURNED_FLOATS / width / 16);
    for (let n = 0; n < columns; n += most) {
      const count = Math.min(most, columns - n);
      this.#multiply(transposed(from(b, 0, n)), transposed(a), turned, count, depth, rows, width);
      blocks.copy(transposed(turned), from(c, 0, n), rows, count);
    }
  }

  /** C may have `room` beyond its columns, as whole vectors are quicker to store than parts. */
  #multiply(
    a: Matrix,
    b: Matrix,
    c: Matrix,
    rows: number,
    depth: number,
    columns: number,
    room = columns,
  ): void {
    const { blocks } = this;
    const { panelWidth, team } = blocks;
    const packsB =
      b.columnStep !== 1 ||
      room > columns ||
      (rows > 4 * team.machine.tile.rows && b.rowStep > panelWidth);
    // If A lies by columns, a tile fetches a whole cache line for every few floats that it uses.
    // A copy pays if it serves several panels, or if each of those lines lies in a page of its own.
    const packsA = a.columnStep > 1 && columns >= (a.columnStep > PAGE_FLOATS ? 1 : 4) * panelWidth;
    const panels = Math.ceil(columns / panelWidth);
    const fit = Math.floor(this.#blockFloats / PRODUCT_RUN / panelWidth);
    // Where B stays in place, a shallow one has room for more columns, and so takes fewer calls.
    const most = packsB ? fit : fit * Math.max(1, Math.floor(PRODUCT_RUN / Math.max(rows, depth)));
    const blockColumns = panelWidth * Math.ceil(panels / Math.ceil(panels / most));
    const blockDepth = PRODUCT_RUN * (packsA ? 1 : Math.max(1, Math.floor(fit / panels)));
    const blockRows = packsA ? COPIED_ROWS : rows;
    const scratch = team.scratch();

    for (let n = 0; n < columns; n += blockColumns) {
      const wide = Math.min(blockColumns, columns - n);
      const stored = Math.min(blockColumns, room - n);
      for (let k = 0; k < depth; k += blockDepth) {
        const deep = Math.min(blockDepth, depth - k);
        const right = packsB
          ? blocks.pack(from(b, k, n), scratch, deep, wide)
          : inPlace(from(b, k, n));
        for (let m = 0; m < rows; m += blockRows) {
          const high = Math.min(blockRows, rows - m);
          const left = packsA
            ? blocks.copy(from(a, m, k), rowsAt(scratch + B_FLOATS, spreadOut(deep)), high, deep)
            : from(a, m, k);
          blocks.multiply(left, right, from(c, m, n), high, deep, stored, k > 0);
        }
      }
    }
  }
}
