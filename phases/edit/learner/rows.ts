/** A table of training rows. Copying a batch's rows whole is far quicker than a gather by element. */
import { type Tensor, tensor } from "../../../engine/mod.ts";

export class Rows {
  readonly #rows: Float32Array[];
  readonly #all: Tensor;
  #batch?: Float32Array;

  constructor(rows: number[][]) {
    this.#rows = rows.map((row) => Float32Array.from(row));
    this.#all = tensor(this.#rows);
  }

  /** The rows of a batch, or them all: [rows, width]. Every batch has one size. */
  take(batch?: Int32Array): Tensor {
    if (!batch) return this.#all;
    const width = this.#rows[0].length;
    this.#batch ??= new Float32Array(batch.length * width);
    for (let i = 0; i < batch.length; i++) this.#batch.set(this.#rows[batch[i]], i * width);
    return tensor(this.#batch, [batch.length, width]);
  }
}
