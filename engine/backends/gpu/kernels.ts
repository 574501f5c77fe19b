/**
 * gpu.js kernels: JavaScript that every thread of a launch runs, each on its own element. They
 * are strings because gpu.js parses a function's text, which Bun would have rewritten.
 *
 * A launch comes with a list of views. `place(n)` is where the thread's element lies in the nth,
 * and view 0 is the output, which `put` writes and `got` reads. See natives.ts.
 */

export interface Kernel {
  /** Its arguments are the arrays, then the whole numbers, then the floats. */
  readonly source: string;
  readonly arrays: number;
  readonly integers: number;
  readonly floats: number;
}

/** The side of the square of results that one thread of `MATMUL` computes. */
export const TILE = 4;

/**
 * A thread loads 8 numbers for 16 products, where one result per thread would load 32. A tile
 * may hang over the matrix's edge: WebGPU makes any read safe, and those sums are dropped.
 */
export const MATMUL: Kernel = {
  arrays: 2,
  integers: 8,
  floats: 0,
  source: `function (a, b, rows, depth, columns, aRow, aStep, bStep, bColumn, outRow) {
    const row = place(3);
    const column = place(4);
    let left = place(1) + row * aRow;
    let right = place(2) + column * bColumn;

    const sums0 = [0, 0, 0, 0];
    const sums1 = [0, 0, 0, 0];
    const sums2 = [0, 0, 0, 0];
    const sums3 = [0, 0, 0, 0];
    for (let k = 0; k < depth; k++) {
      const x = [a[left], a[left + aRow], a[left + 2 * aRow], a[left + 3 * aRow]];
      for (let j = 0; j < 4; j++) {
        const y = b[right + j * bColumn];
        sums0[j] += x[0] * y;
        sums1[j] += x[1] * y;
        sums2[j] += x[2] * y;
        sums3[j] += x[3] * y;
      }
      left += aStep;
      right += bStep;
    }

    const corner = place(0) + row * outRow + column;
    for (let j = 0; j < 4; j++) {
      if (column + j < columns) {
        put(corner + j, sums0[j]);
        if (row + 1 < rows) put(corner + outRow + j, sums1[j]);
        if (row + 2 < rows) put(corner + 2 * outRow + j, sums2[j]);
        if (row + 3 < rows) put(corner + 3 * outRow + j, sums3[j]);
      }
    }
  }`,
};

export const GATHER: Kernel = {
  arrays: 2,
  integers: 2,
  floats: 0,
  source: `function (source, index, limit, sourceStep) {
    const chosen = checked(index[place(2)], limit);
    put(place(0), source[place(1) + chosen * sourceStep]);
  }`,
};

/**
 * One thread takes a whole line along the axis, in order. So no two threads add to one place,
 * and the sums come out the same on every run, which atomic additions would not.
 */
export const SCATTER_ADD: Kernel = {
  arrays: 2,
  integers: 5,
  floats: 0,
  source: `function (source, index, count, limit, outStep, sourceStep, indexStep) {
    const line = place(0);
    const values = place(1);
    const indices = place(2);
    for (let j = 0; j < count; j++) {
      const at = line + checked(index[indices + j * indexStep], limit) * outStep;
      put(at, got(at) + source[values + j * sourceStep]);
    }
  }`,
};
