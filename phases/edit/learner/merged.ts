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

export function addRow(total: Float64Array, row: Float32Array, times: number): void {
  for (let i = 0; i < total.length; i++) total[i] += times * row[i];
}

function meanRow(rows: Float32Array[]): Float64Array {
  const total = new Float64Array(HIDDEN);
  for (const row of rows) addRow(total, row, 1 / rows.length);
  return total;
}

export class MergedWeights {
  /** Each group's column times its size, since a sum is size times mean: [rows, groups]. */
  readonly inputs: number[][];
  /** Each group's mean weight row before training: [groups, HIDDEN]. */
  readonly firstMeans: Tensor;
  /** Each group's size, repeated along its row: [groups, HIDDEN]. */
  readonly sizes: Tensor;
  readonly #groups: Group[];

  constructor(rows: readonly Entries[], initial: Initial) {
    const groups = groupEqualColumns(rows);
    const means = new Float32Array(groups.length * HIDDEN);
    groups.forEach(({ columns }, group) => {
      means.set(meanRow(columns.map((column) => initial.row(column))), group * HIDDEN);
    });
    this.#groups = groups;
    this.inputs = rows.map((_, row) =>
      groups.map(({ columns, values }) => values[row] * columns.length),
    );
    this.firstMeans = tensor(means, [groups.length, HIDDEN]);
    this.sizes = tensor(groups.map(({ columns }) => [columns.length])).expand(
      this.firstMeans.shape,
    );
  }

  /**
   * How far gradients have moved each column's weights, once `decay` is taken out:
   * a column's weights are now `decay · initial.row(column) + movement`.
   */
  async movements(means: Tensor, decay: number): Promise<[number, Float32Array][]> {
    const moved = await means.detach().sub(this.firstMeans.mul(decay)).data();
    return this.#groups.flatMap(({ columns }, group) => {
      const movement = moved.subarray(group * HIDDEN, (group + 1) * HIDDEN);
      return columns.map((column): [number, Float32Array] => [column, movement]);
    });
  }
}
