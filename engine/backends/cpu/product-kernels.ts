/** The two kernels of a matrix product: one multiplies, and one turns its right operand round. */
import type { Program, Value } from "./program.ts";

export interface Tile {
  rows: number;
  vectors: number;
  /** Steps of k in one turn of the loop. A small tile would spend too much of its time counting. */
  unroll: number;
  /** Whether to go on from the sums already in C, rather than from 0. */
  resumes: boolean;
}

function repeat<T>(count: number, make: (i: number) => T): T[] {
  return Array.from({ length: count }, (_, i) => make(i));
}

/**
 * C = A·B for a column of tiles. A tile's sums stay in registers while k runs, so each number
 * loaded is used several times. Every sum adds its terms in order of k, and rounds each product
 * first, as Wasm has no fused multiply-add: neither the tile nor the vector width shows in it.
 */
export function tileKernel(program: Program, { rows, vectors, unroll, resumes }: Tile): void {
  const [tiles, depth, lastLanes, a, aRowStep, aStep, b, bStep, c, cRowStep] = repeat(10, () =>
    program.argument(),
  );
  const column = (base: Value, vector: number) => ({ base, offset: 4 * program.lanes * vector });
  /** Gives a row's address, and moves `cursor` to the next row. */
  const nextRow = (cursor: Value, step: Value): Value => {
    const row = program.copy(cursor);
    program.advance(cursor, step);
    return row;
  };

  program.loop(tiles, () => {
    const aRows = repeat(rows, () => nextRow(a, aRowStep));
    const cursor = program.copy(c);
    const sums = repeat(rows, () => {
      if (!resumes) return repeat(vectors, () => program.copy(program.constant(0)));
      const row = nextRow(cursor, cRowStep);
      return repeat(vectors, (v) => program.load(column(row, v)));
    });

    const [k, bRow] = [program.integer(0), program.copy(b)];
    const step = (): void => {
      const right = repeat(vectors, (v) => program.load(column(bRow, v)));
      sums.forEach((row, r) => {
        const left = program.splat({ base: aRows[r], index: k });
        row.forEach((sum, v) => {
          program.apply("add", [sum, program.apply("mul", [left, right[v]])], sum);
        });
      });
      program.advance(k, aStep);
      program.advance(bRow, bStep);
    };
    const stepsLeft = program.copy(depth);
    if (unroll > 1) program.loop(stepsLeft, () => repeat(unroll, step), unroll);
    program.loop(stepsLeft, step);

    for (const row of sums) {
      row.forEach((sum, v) => {
        program.store(column(c, v), sum, v === vectors - 1 ? lastLanes : undefined);
      });
      program.advance(c, cRowStep);
    }
  });
}

/**
 * Transposes a strip that is one vector's length high, a square at a time. Zipping the first half
 * of the rows with the second, once for each bit of a lane's number, swaps rows and lanes.
 */
export function transposeKernel(program: Program): void {
  const { lanes } = program;
  const [squares, from, fromRowStep, to, toRowStep] = repeat(5, () => program.argument());
  program.loop(squares, () => {
    const cursor = program.copy(from);
    let rows = repeat(lanes, () => {
      const row = program.load({ base: cursor });
      program.advance(cursor, fromRowStep);
      return row;
    });
    for (let round = 1; round < lanes; round *= 2) {
      rows = repeat(lanes, (r) => {
        const first = (r % 2) * (lanes / 2);
        const zip = (lane: number): number => first + (lane >> 1) + (lane % 2) * lanes;
        return program.shuffle(rows[r >> 1], rows[(r >> 1) + lanes / 2], zip);
      });
    }
    for (const row of rows) {
      program.store({ base: to }, row);
      program.advance(to, toRowStep);
    }
    program.advance(from, 4 * lanes);
  });
}
