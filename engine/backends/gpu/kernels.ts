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

/** One thread of `MATMUL` computes this many rows of as many columns. */
export const TILE = 4;

/**
 * A thread loads 8 numbers for 16 products, where one result per thread would load 32. Its columns
 * lie `gap` apart, so that neighbouring threads read neighbouring numbers. A tile may hang over
 * the matrix's edge: WebGPU makes any read safe, and those sums are dropped.
 */
export const MATMUL: Kernel = {
  arrays: 2,
  integers: 9,
  floats: 0,
  source: `function (a, b, rows, depth, columns, gap, aRow, aStep, bStep, bColumn, outRow) {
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
        const y = b[right + j * gap * bColumn];
        sums0[j] += x[0] * y;
        sums1[j] += x[1] * y;
        sums2[j] += x[2] * y;
        sums3[j] += x[3] * y;
      }
      left += aStep;
      right += bStep;
    }

    for (let j = 0; j < 4; j++) {
      const top = place(0) + row * outRow + column + j * gap;
      if (column + j * gap < columns) {
        put(top, sums0[j]);
        if (row + 1 < rows) put(top + outRow, sums1[j]);
        if (row + 2 < rows) put(top + 2 * outRow, sums2[j]);
        if (row + 3 < rows) put(top + 3 * outRow, sums3[j]);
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
