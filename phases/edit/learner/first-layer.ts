/**
 * `Linear(input_dim, 192)` in factored form: the same function and the same training as the dense
 * layer, at a hundredth of the cost. A canvas's share of the product is computed once, not once
 * for each of its cells.
 */
import { cat, type Tensor, tensor } from "../../../engine/mod.ts";
import type { Canvas } from "../problem.ts";
import { CELL_COLUMNS, canvasEntries, cellEntries, type Entries } from "./features.ts";
import { HIDDEN, type Initial } from "./initial.ts";
import { addRow, MergedWeights } from "./merged.ts";
import { Rows } from "./rows.ts";

/** The cells of one canvas that are training rows. */
export type Sample = { canvas: Canvas; cells: number[] };

/** One row for each group of equal columns: see merged.ts. */
type Means = { cellMeans: Tensor; canvasMeans: Tensor };

export class FirstLayer {
  readonly #perCell: MergedWeights;
  readonly #perCanvas: MergedWeights;
  /** A row's merged cell columns, then which canvas it is on, one-hot: [rows, groups + canvases]. */
  readonly #inputs: Rows;
  readonly #canvasInputs: Tensor;

  constructor(
    samples: readonly Sample[],
    private readonly initial: Initial,
  ) {
    const cellRows = samples.flatMap(({ canvas, cells }) =>
      cells.map((cell) => cellEntries(canvas, cell)),
    );
    const canvasRows = samples.map(({ canvas }) => this.#sharedEntries(canvas));
    const whichCanvas = samples.flatMap(({ cells }, own) =>
      cells.map(() => samples.map((_, other) => (other === own ? 1 : 0))),
    );
    this.#perCell = new MergedWeights(cellRows, initial);
    this.#perCanvas = new MergedWeights(canvasRows, initial);
    this.#inputs = new Rows(this.#perCell.inputs.map((row, i) => [...row, ...whichCanvas[i]]));
    this.#canvasInputs = tensor(this.#perCanvas.inputs);
  }

  #sharedEntries(canvas: Canvas): Entries {
    return [...canvasEntries(canvas), [this.initial.biasColumn, 1]];
  }

  firstWeights(): Means {
    return { cellMeans: this.#perCell.firstMeans, canvasMeans: this.#perCanvas.firstMeans };
  }

  /** How many weights of the dense layer each of those weights stands for. */
  multiplicities(): Means {
    return { cellMeans: this.#perCell.sizes, canvasMeans: this.#perCanvas.sizes };
  }

  /** The layer's output for a batch of training rows, or for them all: [rows, HIDDEN]. */
  forward({ cellMeans, canvasMeans }: Means, batch?: Int32Array): Tensor {
    const canvasShares = this.#canvasInputs.matmul(canvasMeans);
    return this.#inputs.take(batch).matmul(cat([cellMeans, canvasShares], 0));
  }

  /** The layer as it now stands, for any canvas. `decay` is the product of all weight decay. */
  async freeze(
    { cellMeans, canvasMeans }: Means,
    decay: number,
  ): Promise<(canvas: Canvas) => Tensor> {
    const movements = new Map([
      ...(await this.#perCell.movements(cellMeans, decay)),
      ...(await this.#perCanvas.movements(canvasMeans, decay)),
    ]);
    const product = (entries: Entries) => {
      const total = new Float64Array(HIDDEN);
      for (const [column, value] of entries) {
        addRow(total, this.initial.row(column), value * decay);
        const movement = movements.get(column);
        if (movement) addRow(total, movement, value);
      }
      return total;
    };
    const cellWeights = new Float32Array(CELL_COLUMNS * HIDDEN);
    for (let column = 0; column < CELL_COLUMNS; column++) {
      cellWeights.set(product([[column, 1]]), column * HIDDEN);
    }

    return (canvas) => {
      const cells = canvas.baseline.cells.length;
      const inputs = new Float32Array(cells * CELL_COLUMNS);
      for (let cell = 0; cell < cells; cell++) {
        for (const [column, x] of cellEntries(canvas, cell))
          inputs[cell * CELL_COLUMNS + column] = x;
      }
      return tensor(inputs, [cells, CELL_COLUMNS])
        .matmul(tensor(cellWeights, [CELL_COLUMNS, HIDDEN]))
        .add(tensor(product(this.#sharedEntries(canvas))));
    };
  }
}
