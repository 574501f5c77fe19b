/** The last two axes of a view, as a matrix. */
import type { View } from "../backend.ts";

/** Element (i, j) is the float at `position + i·rowStep + j·columnStep`. */
export interface Matrix {
  position: number;
  rowStep: number;
  columnStep: number;
}

export function matrixOf({ stride }: View, position: number): Matrix {
  return { position, rowStep: stride[stride.length - 2], columnStep: stride[stride.length - 1] };
}

export function rowsAt(position: number, rowStep: number): Matrix {
  return { position, rowStep, columnStep: 1 };
}

export function from({ position, rowStep, columnStep }: Matrix, row: number, column = 0): Matrix {
  return { position: position + row * rowStep + column * columnStep, rowStep, columnStep };
}

export function transposed({ position, rowStep, columnStep }: Matrix): Matrix {
  return { position, rowStep: columnStep, columnStep: rowStep };
}
