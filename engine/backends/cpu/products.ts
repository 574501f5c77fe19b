/** `matmul` on a CPU: copy a narrow panel of B into the cache, and run all of A past it. */
import type { View } from "../../backend.ts";
import { formula, SUM } from "../../formula.ts";
import { sizeOf } from "../../shape.ts";
import { type Axis, axesOf, walk } from "../axes.ts";
import { type Formulas, positionOf } from "./formulas.ts";
import type { Span } from "./machine.ts";
import { tileKernel, transposeKernel } from "./product-kernels.ts";
import { Program } from "./program.ts";
import { SCRATCH_SIZE, type Team } from "./team.ts";

const TIMES = formula((a, b) => a.mul(b));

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
    const widened = ({ buffer, offset }: View<Span>, stride: number[]): View<Span> => ({
      buffer,
      shape,
      stride,
      offset,
    });
    const left = widened(a, a.stride.toSpliced(-1, 0, 0));
    const right = widened(b, b.stride.toSpliced(-2, 2, 0, b.stride[axis - 1], 1));
    this.formulas.reduce(SUM, TIMES, [left, right], axis, widened(out, [...out.stride, 0]));
  }

  #multiply(a: Matrix, b: Matrix, c: Matrix, rows: number, depth: number, columns: number): void {
    const { lanes, tile } = this.team.machine;
    const panelWidth = lanes * tile.vectors;
    const panelDepth = Math.min(512, SCRATCH_SIZE / panelWidth) & -lanes;
    const usableAsItIs = b.columnStep === 1 && (rows <= tile.rows || b.rowStep <= panelWidth);
    for (let k = 0; k < depth; k += panelDepth) {
      const deep = Math.min(panelDepth, depth - k);
      for (let n = 0; n < columns; n += panelWidth) {
        const wide = Math.min(panelWidth, columns - n);
        const panel = usableAsItIs ? from(b, k, n) : this.#pack(from(b, k, n), deep, wide);
        this.#tiles(from(a, 0, k), panel, from(c, 0, n), rows, deep, wide, k > 0);
      }
    }
  }

  /** Copies a block into this thread's scratch space, with its rows contiguous and adjacent. */
  #pack(block: Matrix, rows: number, columns: number): Matrix {
    const { team } = this;
    const { lanes } = team.machine;
    const rowStep = Math.ceil(columns / lanes) * lanes;
    let done = 0;
    if (block.columnStep !== 1 && block.rowStep === 1) {
      this.#transposeKernel ??= this.#install(transposeKernel);
      for (; done + lanes <= columns; done += lanes) {
        const source = [4 * from(block, 0, done).position, 4 * block.columnStep];
        const squares = Math.ceil(rows / lanes);
        team.call(this.#transposeKernel, [
          squares,
          ...source,
          team.scratch + 4 * done,
          4 * rowStep,
        ]);
      }
    }
    if (done < columns) {
      const source = [4 * from(block, 0, done).position, 4 * block.rowStep, 4 * block.columnStep];
      const target = [team.scratch + 4 * done, 4 * rowStep, 4];
      const copy = this.formulas.copyKernel(block.columnStep === 1);
      team.call(copy, [rows, columns - done, ...source, ...target]);
    }
    return { position: team.scratch / 4, rowStep, columnStep: 1 };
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
        this.#install((program) => tileKernel(program, { rows: height, vectors, resumes })),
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

  #install(write: (program: Program) => void): number {
    const program = new Program(this.team.machine.lanes);
    write(program);
    return this.team.machine.install(program.instructions);
  }
}
