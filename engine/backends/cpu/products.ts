/** `matmul` on a CPU: copy a narrow panel of B into the cache, and run a block of A past it. */
import type { View } from "../../backend.ts";
import { SUM, TIMES } from "../../formula.ts";
import { sizeOf } from "../../shape.ts";
import { type Axis, axesOf, walk } from "../axes.ts";
import { type Formulas, positionOf } from "./formulas.ts";
import type { Span } from "./machine.ts";
import { tileKernel, transposeKernel } from "./product-kernels.ts";
import type { Team } from "./team.ts";

/** A block of A and a panel of B stay in the second-level cache together. */
const [BLOCK_ROWS, BLOCK_DEPTH] = [256, 512];

/** In floats, with room for the widest panel, and for a block with its padding. */
const PANEL_SIZE = BLOCK_DEPTH * 64;
const SCRATCH_SIZE = PANEL_SIZE + (BLOCK_ROWS + 32) * (BLOCK_DEPTH + 32);

/** Cuts `total` into equal shares of about `most` or less, each a multiple of `grain`. */
function evenShare(total: number, most: number, grain: number): number {
  return Math.ceil(total / Math.ceil(total / most) / grain) * grain;
}

/** Element (i, j) is the float at `position + i·rowStep + j·columnStep`. */
interface Matrix {
  position: number;
  rowStep: number;
  columnStep: number;
}

function matrixOf({ stride }: View<Span>, position: number): Matrix {
  return { position, rowStep: stride[stride.length - 2], columnStep: stride[stride.length - 1] };
}

function from({ position, rowStep, columnStep }: Matrix, row: number, column: number): Matrix {
  return { position: position + row * rowStep + column * columnStep, rowStep, columnStep };
}

function transposed({ buffer, shape, stride, offset }: View<Span>): View<Span> {
  const swap = (values: readonly number[]): number[] => [
    ...values.slice(0, -2),
    ...values.slice(-2).reverse(),
  ];
  return { buffer, shape: swap(shape), stride: swap(stride), offset };
}

export class Products {
  readonly #tileKernels = new Map<number, number>();
  #transposeKernel: number | undefined;

  constructor(
    readonly team: Team,
    readonly formulas: Formulas,
  ) {}

  matmul(a: View<Span>, b: View<Span>, out: View<Span>): void {
    const last = out.shape.length - 1;
    const [rows, depth, columns] = [a.shape[last - 1], a.shape[last], b.shape[last]];
    const thin = rows === 1 || columns === 1;
    if (thin && a.stride[last] === 1 && b.stride[last - 1] === 1) this.#dotProducts(a, b, out);
    else if (columns === 1 && rows > 1) this.matmul(transposed(b), transposed(a), transposed(out));
    else {
      const rowAxis = { length: rows, steps: [a.stride[last - 1], 0, out.stride[last - 1]] };
      const columnAxis = { length: columns, steps: [0, b.stride[last], 1] };
      const batch = axesOf(out.shape.slice(0, -2), [a.stride, b.stride, out.stride]);
      // Threads that divide the rows each pack all of B, which only many rows repay.
      const divisible = (axis: Axis): boolean => axis !== rowAxis || 4 * rows >= columns;
      const cycles = (sizeOf(out.shape) * depth) / (2 * this.team.machine.lanes);
      const starts = [positionOf(a), positionOf(b), positionOf(out)];
      this.team.divide(
        cycles,
        [...batch, rowAxis, columnAxis],
        divisible,
        starts,
        (axes, first) => {
          const [m, n] = axes.splice(-2).map(({ length }) => length);
          walk(axes, first, ([i, j, k]) =>
            this.#multiply(matrixOf(a, i), matrixOf(b, j), matrixOf(out, k), m, depth, n),
          );
        },
      );
    }
  }

  /** With a single row or column, nothing is used twice: just stream both operands once. */
  #dotProducts(a: View<Span>, b: View<Span>, out: View<Span>): void {
    const axis = out.shape.length;
    const shape = [...out.shape, a.shape[axis - 1]]; // [..., M, N, K]
    const left = { ...a, shape, stride: a.stride.toSpliced(-1, 0, 0) };
    const right = { ...b, shape, stride: b.stride.toSpliced(-2, 2, 0, b.stride[axis - 1], 1) };
    const sums = { ...out, shape: [...out.shape, 1], stride: [...out.stride, 0] };
    this.formulas.reduce(SUM, TIMES, [left, right], axis, sums);
  }

  #multiply(a: Matrix, b: Matrix, c: Matrix, rows: number, depth: number, columns: number): void {
    const { lanes, tile } = this.team.machine;
    const panelWidth = lanes * tile.vectors;
    const packsB = b.columnStep !== 1 || (rows > tile.rows && b.rowStep > panelWidth);
    // Rows a multiple of 1 KiB apart crowd into the same few cache sets, and evict each other.
    const crowded = a.rowStep % 256 === 0;
    // If A lies by columns, a tile fetches a whole cache line for every few floats that it uses.
    const scattered = a.columnStep > 1;
    const packsA = columns >= 4 * panelWidth && (crowded || scattered || rows > 4 * BLOCK_ROWS);
    const blockRows = packsA ? evenShare(rows, BLOCK_ROWS, tile.rows) : rows;
    const blockDepth = evenShare(depth, BLOCK_DEPTH, lanes);

    for (let m = 0; m < rows; m += blockRows) {
      const high = Math.min(blockRows, rows - m);
      for (let k = 0; k < depth; k += blockDepth) {
        const deep = Math.min(blockDepth, depth - k);
        const block = packsA ? this.#packBlock(from(a, m, k), high, deep) : from(a, m, k);
        for (let n = 0; n < columns; n += panelWidth) {
          const wide = Math.min(panelWidth, columns - n);
          const panel = packsB ? this.#packPanel(from(b, k, n), deep, wide) : from(b, k, n);
          this.#tiles(block, panel, from(c, m, n), high, deep, wide, k > 0);
        }
      }
    }
  }

  /** The copy's rows are contiguous, and spread over all of the cache's sets. */
  #packBlock(block: Matrix, rows: number, columns: number): Matrix {
    const oddLines = Math.ceil(columns / 16) | 1;
    const position = this.team.scratch(SCRATCH_SIZE) / 4 + PANEL_SIZE;
    return this.#copy(block, { position, rowStep: 16 * oddLines, columnStep: 1 }, rows, columns);
  }

  /** B is read a vector at a time, so its copy has contiguous rows. */
  #packPanel(panel: Matrix, rows: number, columns: number): Matrix {
    const { lanes } = this.team.machine;
    const rowStep = Math.ceil(columns / lanes) * lanes;
    return this.#copy(
      panel,
      { position: this.team.scratch(SCRATCH_SIZE) / 4, rowStep, columnStep: 1 },
      rows,
      columns,
    );
  }

  #copy(source: Matrix, target: Matrix, rows: number, columns: number): Matrix {
    const { team } = this;
    const { lanes } = team.machine;
    const read = (column: number): number => 4 * (source.position + column * source.columnStep);
    const written = (column: number): number => 4 * (target.position + column);
    let done = 0;
    if (source.columnStep > 1 && source.rowStep === 1) {
      this.#transposeKernel ??= this.team.compile(transposeKernel);
      for (; done + lanes <= columns; done += lanes) {
        const squares = Math.ceil(rows / lanes);
        const args = [
          squares,
          read(done),
          4 * source.columnStep,
          written(done),
          4 * target.rowStep,
        ];
        team.call(this.#transposeKernel, args);
      }
    }
    if (done < columns) {
      team.call(this.formulas.copyKernel(source.columnStep), [
        rows,
        columns - done,
        read(done),
        4 * source.rowStep,
        4 * source.columnStep,
        written(done),
        4 * target.rowStep,
        4,
      ]);
    }
    return target;
  }

  /** Full tiles down the panel, and then one shorter tile for the rows left over. */
  #tiles(
    a: Matrix,
    b: Matrix,
    c: Matrix,
    rows: number,
    depth: number,
    columns: number,
    resumes: boolean,
  ): void {
    const { lanes, tile } = this.team.machine;
    const vectors = Math.ceil(columns / lanes);
    for (let row = 0; row < rows; ) {
      const height = Math.min(tile.rows, rows - row);
      const count = Math.floor((rows - row) / height);
      const key = (height * 16 + vectors) * 2 + Number(resumes);
      const kernel = this.#tileKernels.getOrInsertComputed(key, () =>
        this.team.compile((program) =>
          tileKernel(program, { ...tile, rows: height, vectors, resumes }),
        ),
      );
      this.team.call(kernel, [
        count,
        depth,
        columns - (vectors - 1) * lanes,
        4 * (a.position + row * a.rowStep),
        4 * a.rowStep,
        4 * a.columnStep,
        4 * b.position,
        4 * b.rowStep,
        4 * (c.position + row * c.rowStep),
        4 * c.rowStep,
      ]);
      row += count * height;
    }
  }
}
