/**
 * `Linear(input_dim, 192)` in factored form: the same function and the same training as the dense
 * layer, at a hundredth of the cost.
 *
 * A canvas's share of the product is computed once, not once for each of its cells. And columns that
 * are equal in every training row get equal gradients, so AdamW moves their weight rows by the same
 * steps: one row, their mean, is trained in their place. A column that is zero in every row gets no
 * gradient, and its weights only decay.
 */
import { cat, type Tensor, tensor } from "../../../engine/mod.ts";
import type { Canvas } from "../problem.ts";
import { CELL_COLUMNS, canvasEntries, cellEntries, type Entries } from "./features.ts";
import { HIDDEN, type Initial } from "./initial.ts";
import { rowsOf } from "./packed.ts";

/** The cells of one canvas that are training rows. */
export type Sample = { canvas: Canvas; cells: number[] };

/** What is trained: a row for each group of equal columns, [groups, HIDDEN]. */
type Means = { cellMeans: Tensor; canvasMeans: Tensor };

type Group = { columns: number[]; values: Float32Array };

function groupEqualColumns(rows: readonly Entries[]): Group[] {
  const columns = new Map<number, Float32Array>();
  const blank = () => new Float32Array(rows.length);
  rows.forEach((entries, row) => {
    for (const [column, value] of entries) columns.getOrInsertComputed(column, blank)[row] = value;
  });
  const groups = new Map<string, Group>();
  for (const [column, values] of columns) {
    const key = Buffer.from(values.buffer).toString("latin1");
    groups.getOrInsert(key, { columns: [], values }).columns.push(column);
  }
  return [...groups.values()];
}

function addRow(total: Float64Array, row: Float32Array, times: number): void {
  for (let i = 0; i < total.length; i++) total[i] += times * row[i];
}

function mergeColumns(rows: readonly Entries[], initial: Initial) {
  const groups = groupEqualColumns(rows);
  const meanRow = ({ columns }: Group) => {
    const total = new Float64Array(HIDDEN);
    for (const column of columns) addRow(total, initial.row(column), 1 / columns.length);
    return total;
  };
  const firstMeans = tensor(groups.map(meanRow));
  return {
    firstMeans,
    /** Each group's column times its size, since a sum is size times mean: [rows, groups]. */
    inputs: rows.map((_, row) => groups.map(({ columns, values }) => values[row] * columns.length)),
    sizes: tensor(groups.map(({ columns }) => [columns.length])).expand(firstMeans.shape),

    /** By column. Its weights are now `decay · initial.row(column) + movement`. */
    async movements(means: Tensor, decay: number) {
      const moved = await means.detach().sub(firstMeans.mul(decay)).data();
      return groups.flatMap(({ columns }, group) => {
        const movement = moved.subarray(group * HIDDEN, (group + 1) * HIDDEN);
        return columns.map((column) => [column, movement] as const);
      });
    },
  };
}

/** The columns that vary from cell to cell: [cells, CELL_COLUMNS]. */
function cellInputs(canvas: Canvas): Tensor {
  const cells = canvas.baseline.cells.length;
  const inputs = new Float32Array(cells * CELL_COLUMNS);
  for (let cell = 0; cell < cells; cell++) {
    for (const [column, x] of cellEntries(canvas, cell)) inputs[cell * CELL_COLUMNS + column] = x;
  }
  return tensor(inputs, [cells, CELL_COLUMNS]);
}

export function firstLayer(samples: readonly Sample[], initial: Initial) {
  const sharedEntries = (canvas: Canvas): Entries => [
    ...canvasEntries(canvas),
    [initial.biasColumn, 1],
  ];
  const cellRows = samples.flatMap(({ canvas, cells }) =>
    cells.map((cell) => cellEntries(canvas, cell)),
  );
  const canvasRows = samples.map(({ canvas }) => sharedEntries(canvas));
  const [perCell, perCanvas] = [cellRows, canvasRows].map((rows) => mergeColumns(rows, initial));
  // A row is its merged cell columns, then which canvas it is on, one-hot.
  const whichCanvas = samples.flatMap(({ cells }, own) =>
    cells.map(() => samples.map((_, other) => (other === own ? 1 : 0))),
  );
  const inputs = tensor(perCell.inputs.map((row, i) => [...row, ...whichCanvas[i]]));
  const canvasInputs = tensor(perCanvas.inputs);

  return {
    weights: { cellMeans: perCell.firstMeans, canvasMeans: perCanvas.firstMeans },
    /** How many weights of the dense layer each of those stands for. */
    copies: [perCell.sizes, perCanvas.sizes],

    /** The layer's output for a batch of training rows, or for them all: [rows, HIDDEN]. */
    forward({ cellMeans, canvasMeans }: Means, batch?: Tensor): Tensor {
      const canvasShares = canvasInputs.matmul(canvasMeans);
      return rowsOf(inputs, batch).matmul(cat([cellMeans, canvasShares], 0));
    },

    /** The layer as it now stands, for any canvas. `decay` is the product of all weight decay. */
    async freeze({ cellMeans, canvasMeans }: Means, decay: number) {
      const movements = new Map([
        ...(await perCell.movements(cellMeans, decay)),
        ...(await perCanvas.movements(canvasMeans, decay)),
      ]);
      const product = (entries: Entries) => {
        const total = new Float64Array(HIDDEN);
        for (const [column, value] of entries) {
          addRow(total, initial.row(column), value * decay);
          const movement = movements.get(column);
          if (movement) addRow(total, movement, value);
        }
        return total;
      };
      const weights = tensor(Array.from({ length: CELL_COLUMNS }, (_, i) => product([[i, 1]])));
      return (canvas: Canvas) =>
        cellInputs(canvas)
          .matmul(weights)
          .add(tensor(product(sharedEntries(canvas))));
    },
  };
}
