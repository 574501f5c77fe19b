/** The five primitives as launches: which kernel, how many threads, and what each one sees. */
import type { Backend, Input, View } from "../../backend.ts";
import { type Fold, type Formula, IDENTITY, PLUS, SUM, TIMES } from "../../formula.ts";
import { rowMajor, type Shape, sizeOf } from "../../shape.ts";
import {
  type FormulaKernel,
  mapKernel,
  type Origin,
  reduceKernel,
  usedInputs,
} from "./formula-kernels.ts";
import { GATHER, MATMUL, SCATTER_ADD, TILE } from "./kernels.ts";
import { type Block, Pool } from "./pool.ts";
import { type Layout, Queue } from "./queue.ts";

type GpuView = View<Block>;

/** The longest loop that a thread is given, since a driver resets a GPU that stays busy too long. */
const MAX_TURNS = 4096;

/** How many elements of a line one thread folds. Longer lines are shared, and folded again. */
const FOLDED_PER_THREAD = 128;

const ROWS_WORTH_A_COPY = 32;

/** At most `length` elements along an axis, from `start`. */
function part(view: GpuView, axis: number, start: number, length: number): GpuView {
  const shape = view.shape.with(axis, Math.min(length, view.shape[axis] - start));
  return { ...view, shape, offset: view.offset + start * view.stride[axis] };
}

/** The starts of the view's lines along `axes`: the kernel moves along those by itself. */
function pinned({ stride, offset }: Layout, ...axes: number[]): Layout {
  return { stride: stride.map((step, axis) => (axes.includes(axis) ? 0 : step)), offset };
}

/** A view of nothing, whose `place` tells a thread its own index along an axis, times `step`. */
function counter(shape: Shape, axis: number, step = 1): Layout {
  return { stride: shape.map((_, each) => (each === axis ? step : 0)), offset: 0 };
}

/** Sorts the inputs that a formula reads into the arguments of its kernel. */
function sortInputs(formula: Formula, inputs: Input<Block>[], out: Block) {
  const used = usedInputs(formula).map((position) => inputs[position]);
  const views = used.filter((input) => typeof input !== "number");
  return {
    origins: used.map((input): Origin => {
      if (typeof input === "number") return "number";
      return input.buffer === out ? "output" : "array";
    }),
    views,
    arrays: views.map((view) => view.buffer).filter((buffer) => buffer !== out),
    numbers: used.filter((input) => typeof input === "number"),
  };
}

export class GpuBackend implements Backend<Block> {
  readonly name = "gpu";
  readonly #queue: Queue;
  readonly #pool: Pool;
  /** By formula, by fold (a map has none), and by where the inputs come from. */
  readonly #kernels = new WeakMap<Formula, Map<Fold | undefined, Map<string, FormulaKernel>>>();

  constructor(
    device: GPUDevice,
    readonly description: string,
  ) {
    this.#queue = new Queue(device);
    this.#pool = new Pool(device, () => this.#queue.submit());
  }

  allocate(size: number): Block {
    return this.#pool.allocate(size);
  }

  free(buffer: Block): void {
    this.#pool.free(buffer);
  }

  write(buffer: Block, values: Float32Array): void {
    this.#queue.write(buffer, values);
  }

  read(buffer: Block, offset: number, size: number): Promise<Float32Array> {
    return this.#queue.read(buffer, offset, size);
  }

  map(formula: Formula, inputs: Input<Block>[], out: GpuView): void {
    const { origins, views, arrays, numbers } = sortInputs(formula, inputs, out.buffer);
    const kernel = this.#kernelFor(formula, origins);
    this.#queue.launch(kernel, {
      shape: out.shape,
      views: [out, ...views],
      out: out.buffer,
      arrays,
      numbers: [...numbers, ...kernel.constants],
    });
  }

  reduce(fold: Fold, formula: Formula, inputs: Input<Block>[], axis: number, out: GpuView): void {
    const length = (inputs.find((input) => typeof input !== "number") as GpuView).shape[axis];
    const parts = Math.ceil(length / FOLDED_PER_THREAD);
    const foldInto = (totals: GpuView): void => {
      const { origins, views, arrays, numbers } = sortInputs(formula, inputs, totals.buffer);
      const kernel = this.#kernelFor(formula, origins, fold);
      const steps = views.map((view) => view.stride[axis]);
      this.#queue.launch(kernel, {
        shape: totals.shape,
        views: [totals, counter(totals.shape, axis), ...views.map((view) => pinned(view, axis))],
        out: totals.buffer,
        arrays,
        numbers: [length, parts, ...steps, ...numbers, ...kernel.constants],
      });
    };
    if (parts === 1) foldInto(out);
    else {
      using partial = this.#scratch(out.shape.with(axis, parts));
      foldInto(partial);
      this.reduce(fold, IDENTITY, [partial], axis, out);
    }
  }

  matmul(a: GpuView, b: GpuView, out: GpuView): void {
    if (out.shape.slice(-2).includes(1)) {
      this.#multiplyVector(a, b, out);
      return;
    }
    const last = out.shape.length - 1;
    // A transposed b, as in every linear layer, would have each thread on a cache line of its own.
    const worthCopying = b.stride[last] > 1 && out.shape[last - 1] >= ROWS_WORTH_A_COPY;
    using copy = worthCopying ? this.#rowMajorCopy(b) : undefined;
    const multiplyFrom = (k: number, into: GpuView): void =>
      this.#multiplyTiles(
        part(a, last, k, MAX_TURNS),
        part(copy ?? b, last - 1, k, MAX_TURNS),
        into,
      );
    multiplyFrom(0, out);
    for (let k = MAX_TURNS; k < a.shape[last]; k += MAX_TURNS) {
      using more = this.#scratch(out.shape);
      multiplyFrom(k, more);
      this.map(PLUS, [out, more], out);
    }
  }

  gather(source: GpuView, axis: number, index: GpuView, out: GpuView): void {
    this.#queue.launch(GATHER, {
      shape: out.shape,
      views: [out, pinned(source, axis), index],
      out: out.buffer,
      arrays: [source.buffer, index.buffer],
      numbers: [source.shape[axis], source.stride[axis]],
    });
  }

  scatterAdd(source: GpuView, axis: number, index: GpuView, out: GpuView): void {
    const steps = [out, source, index].map((view) => view.stride[axis]);
    for (let start = 0; start < index.shape[axis]; start += MAX_TURNS) {
      const [values, indices] = [source, index].map((view) => part(view, axis, start, MAX_TURNS));
      this.#queue.launch(SCATTER_ADD, {
        shape: index.shape.with(axis, 1),
        views: [out, values, indices],
        out: out.buffer,
        arrays: [source.buffer, index.buffer],
        numbers: [indices.shape[axis], out.shape[axis], ...steps],
      });
    }
  }

  /** Later reads reject. */
  close(): void {
    this.#queue.health.fail("This tensor's gpu back end has been closed");
  }

  #multiplyTiles(a: GpuView, b: GpuView, out: GpuView): void {
    const [down, across] = [out.shape.length - 2, out.shape.length - 1];
    const [rows, depth, columns] = [a.shape[down], a.shape[across], b.shape[across]];
    const gap = Math.ceil(columns / TILE);
    const shape = [...out.shape.slice(0, -2), Math.ceil(rows / TILE), gap];
    const matrices = [out, a, b].map((view) => pinned(view, down, across));
    const steps = [...a.stride.slice(-2), ...b.stride.slice(-2), out.stride[down]];
    this.#queue.launch(MATMUL, {
      shape,
      views: [...matrices, counter(shape, down, TILE), counter(shape, across)],
      out: out.buffer,
      arrays: [a.buffer, b.buffer],
      numbers: [rows, depth, columns, gap, ...steps],
    });
  }

  /**
   * One row, as for a decoded token, makes too few tiles to keep a GPU busy. As a sum over
   * [..., rows, columns, depth], threads share out the depth as well.
   */
  #multiplyVector(a: GpuView, b: GpuView, out: GpuView): void {
    const axis = out.shape.length;
    const shape = [...out.shape, a.shape[axis - 1]];
    const [bStep, bColumn] = b.stride.slice(-2);
    const left = { ...a, shape, stride: a.stride.toSpliced(-1, 0, 0) };
    const right = { ...b, shape, stride: [...b.stride.slice(0, -2), 0, bColumn, bStep] };
    const sums = { ...out, shape: [...out.shape, 1], stride: [...out.stride, 0] };
    this.reduce(SUM, TIMES, [left, right], axis, sums);
  }

  #kernelFor(formula: Formula, origins: Origin[], fold?: Fold): FormulaKernel {
    return this.#kernels
      .getOrInsertComputed(formula, () => new Map())
      .getOrInsertComputed(fold, () => new Map())
      .getOrInsertComputed(origins.join(), () =>
        fold ? reduceKernel(fold, formula, origins) : mapKernel(formula, origins),
      );
  }

  /** What was broadcast is copied once, and stays broadcast. */
  #rowMajorCopy(view: GpuView): GpuView & Disposable {
    const repeats = (axis: number): boolean => view.stride[axis] === 0;
    const shape = view.shape.map((length, axis) => (repeats(axis) ? 1 : length));
    const copy = this.#scratch(shape);
    this.map(IDENTITY, [{ ...view, shape }], copy);
    const stride = copy.stride.map((step, axis) => (repeats(axis) ? 0 : step));
    return { ...copy, shape: view.shape, stride };
  }

  /** Commands run in order, so the buffer may be freed as soon as its last one is queued. */
  #scratch(shape: Shape): GpuView & Disposable {
    const buffer = this.allocate(sizeOf(shape));
    const stride = rowMajor(shape);
    return { buffer, shape, stride, offset: 0, [Symbol.dispose]: () => this.free(buffer) };
  }
}
