/**
 * Sparse float64 vectors and their products, for results that decide a rank or a threshold.
 *
 * Every product adds its terms in increasing order of index, so `sparseDot(a, b)`,
 * `sparseDot(b, a)` and the matching entry of `SparseMatrix.times` have the same bits.
 */

/** A vector that stores only its non-zero entries. */
export interface SparseVector {
  /** Length of the dense vector that this stands for. */
  readonly length: number;
  /** Where it is not zero, in increasing order. */
  readonly indices: Int32Array;
  /** What it is there. */
  readonly values: Float64Array;
}

/** Keeps the non-zero entries of a dense vector. */
export function sparseVector(dense: ArrayLike<number>): SparseVector {
  const indices: number[] = [];
  const values: number[] = [];
  for (let index = 0; index < dense.length; index++) {
    if (dense[index] === 0) continue;
    indices.push(index);
    values.push(dense[index]);
  }
  return {
    length: dense.length,
    indices: new Int32Array(indices),
    values: new Float64Array(values),
  };
}

/** The dot product of two vectors of one length. */
export function sparseDot(a: SparseVector, b: SparseVector): number {
  checkLength(b, a.length);
  let sum = 0;
  let i = 0;
  let j = 0;
  while (i < a.indices.length && j < b.indices.length) {
    if (a.indices[i] < b.indices[j]) i++;
    else if (a.indices[i] > b.indices[j]) j++;
    else sum += a.values[i++] * b.values[j++];
  }
  return sum;
}

/** Sparse rows stored column by column, so that a product visits only the terms that count. */
export class SparseMatrix {
  /** How many rows it was made from. */
  readonly rowCount: number;
  /** Column c owns the entries from `starts[c]` up to `starts[c + 1]`. */
  readonly #starts: Int32Array;
  readonly #rows: Int32Array;
  readonly #values: Float64Array;

  constructor(
    rows: readonly SparseVector[],
    /** The length of every row. */
    readonly columnCount: number,
  ) {
    const starts = new Int32Array(columnCount + 1);
    for (const row of rows) {
      checkLength(row, columnCount);
      for (let i = 0; i < row.indices.length; i++) starts[row.indices[i] + 1]++;
    }
    for (let column = 0; column < columnCount; column++) starts[column + 1] += starts[column];

    this.rowCount = rows.length;
    this.#starts = starts;
    this.#rows = new Int32Array(starts[columnCount]);
    this.#values = new Float64Array(starts[columnCount]);
    const next = starts.slice();
    rows.forEach(({ indices, values }, row) => {
      for (let i = 0; i < indices.length; i++) {
        const entry = next[indices[i]]++;
        this.#rows[entry] = row;
        this.#values[entry] = values[i];
      }
    });
  }

  /** The dot product of `vector` with every row: [rowCount]. Pass `out` to reuse its memory. */
  times(vector: SparseVector, out: Float64Array = new Float64Array(this.rowCount)): Float64Array {
    checkLength(vector, this.columnCount);
    const rows = this.#rows;
    const values = this.#values;
    out.fill(0);
    for (let i = 0; i < vector.indices.length; i++) {
      const column = vector.indices[i];
      const weight = vector.values[i];
      const end = this.#starts[column + 1];
      for (let entry = this.#starts[column]; entry < end; entry++) {
        out[rows[entry]] += weight * values[entry];
      }
    }
    return out;
  }
}

function checkLength(vector: SparseVector, expected: number): void {
  if (vector.length !== expected) {
    throw new RangeError(`sparse vector has length ${vector.length}, expected ${expected}`);
  }
}
