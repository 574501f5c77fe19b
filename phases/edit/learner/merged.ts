/**
 * First-layer weights, kept only for the distinct columns of the training inputs.
 *
 * Columns that are equal in every training row get equal gradients, so AdamW moves their weight
 * rows by the same steps. One row, their mean, is trained in their place. A column that is zero in
 * every row gets no gradient, and its weights only decay.
 */
import { type Tensor, tensor } from "../../../engine/mod.ts";
import type { Entries } from "./features.ts";
import { HIDDEN, type Initial } from "./initial.ts";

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

function meanRow(rows: Float32Array[]): Float64Array {
  const total = new Float64Array(HIDDEN);
  for (const row of rows) for (let i = 0; i < HIDDEN; i++) total[i] += row[i];
  return total.map((value) => value / rows.length);
}

export class MergedWeights {
  /** Each group's column times its size, since a sum is size times mean: [rows, groups]. */
  readonly inputs: Tensor;
  /** Each group's mean weight row, to be trained: [groups, HIDDEN]. */
  readonly means: Tensor;
  readonly #groups: Group[];
  readonly #firstMeans: Float32Array;
  /** [groups, 1] */
  readonly #inverseRootSizes: Tensor;

  constructor(
    rows: readonly Entries[],
    initial: Initial,
  ) {
    const groups = groupEqualColumns(rows);
    const inputs = new Float32Array(rows.length * groups.length);
    this.#firstMeans = new Float32Array(groups.length * HIDDEN);
    groups.forEach(({ columns, values }, group) => {
      for (let row = 0; row < rows.length; row++) {
        inputs[row * groups.length + group] = values[row] * columns.length;
      }
      this.#firstMeans.set(meanRow(columns.map((column) => initial.row(column))), group * HIDDEN);
    });
    this.#groups = groups;
    this.inputs = tensor(inputs, [rows.length, groups.length]);
    this.means = tensor(this.#firstMeans, [groups.length, HIDDEN]).requiresGrad_();
    this.#inverseRootSizes = tensor(groups.map(({ columns }) => [1 / Math.sqrt(columns.length)]));
  }

  /**
   * Divides each group's gradient by the root of its size n. Backward leaves n·g, where g is one
   * member's gradient. One call gives √n·g, whose norm counts every member, as clipping must;
   * a second gives g, for the optimiser.
   */
  shrinkGradient(): void {
    this.means.grad &&= this.means.grad.mul(this.#inverseRootSizes);
  }

  /**
   * How far gradients have moved each column's weights, once `decay` is taken out:
   * a column's weights are now `decay · initial.row(column) + movement`.
   */
  async movements(decay: number): Promise<[column: number, movement: Float64Array][]> {
    const means = await this.means.data();
    return this.#groups.flatMap(({ columns }, group) => {
      const start = group * HIDDEN;
      const movement = new Float64Array(HIDDEN).map(
        (_, i) => means[start + i] - decay * this.#firstMeans[start + i],
      );
      return columns.map((column): [number, Float64Array] => [column, movement]);
    });
  }
}
