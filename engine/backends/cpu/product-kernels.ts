/** The kernels of a matrix product: two multiply, and two copy an operand into the cache. */
import type { Address, Program, Value } from "./program.ts";

export interface Tile {
  rows: number;
  vectors: number;
  /** Steps of k in one turn of the loop. A small tile would spend too much of its time counting. */
  unroll: number;
  /** Bytes from one k to the next, where the kernel is made for them, and so need not count them. */
  aStep?: number; // With 2, A holds bfloat16s, and its depth is even.
  bStep?: number;
}

/** Rows often lie 4 KiB apart, in one cache set. Fetching further along as well avoids that set. */
export const AHEAD = 512;

const HALVES = ["lowerHalf", "upperHalf"] as const;

function repeat<T>(count: number, make: (i: number) => T): T[] {
  return Array.from({ length: count }, (_, i) => make(i));
}

/** Gives a row's address, and moves `cursor` to the next row. */
function nextRow(program: Program, cursor: Value, step: Value): Value {
  const row = program.copy(cursor);
  program.advance(cursor, step);
  return row;
}

/**
 * C = S + A·B, for strips of A's rows and panels of B's columns; S is C itself, or a row of zeros.
 * A tile's sums stay in registers through a run of k, so each number loaded is used several times.
 * Every sum adds its terms in order of k: neither the tile nor the vector width shows in it.
 */
export function tileKernel(program: Program, tile: Tile): void {
  const { rows, vectors, unroll } = tile;
  const halves = tile.aStep === 2;
  const take = (count: number): Value[] => repeat(count, () => program.argument());
  const [strips, columns, runs, runDepth] = take(4);
  const [a, aRowStep, aStep, b, bStep, bPanelStep] = take(6);
  const [c, cRowStep, start, startRowStep, startPanelStep] = take(5);
  const [aStrip] = take(1); // Bytes to the rows of A that come next, which are fetched meanwhile.
  const [vectorBytes, panelWidth] = [4 * program.lanes, vectors * program.lanes];

  /** The sums of one run. It moves `k` and `bRow` on to the next. */
  function multiply(aRows: Value[], k: Value, bRow: Value): Value[][] {
    const sums = repeat(rows, () => repeat(vectors, () => program.copy(program.constant(0))));
    const steps = (count: number): void => {
      for (let step = 0; step < count; step++) {
        const [aOffset, bOffset] = [step * (tile.aStep ?? 0), step * (tile.bStep ?? 0)];
        const right = repeat(vectors, (v) =>
          program.load({ base: bRow, offset: bOffset + v * vectorBytes }),
        );
        // A lone row uses each number of B once, so it waits on memory.
        for (let at = 0; rows === 1 && at < vectors * vectorBytes; at += 64)
          program.prefetch({ base: bRow, offset: bOffset + at + 8 * AHEAD });
        sums.forEach((row, r) => {
          const word = program.splat({ base: aRows[r], index: k, offset: aOffset & ~3 });
          const left = halves ? program.apply(HALVES[step % 2], [word]) : word;
          for (const [v, sum] of row.entries()) program.mulAdd(left, right[v], sum, sum);
        });
        if (!tile.aStep) program.advance(k, aStep);
        if (!tile.bStep) program.advance(bRow, bStep);
      }
      if (tile.aStep) program.advance(k, count * tile.aStep);
      if (tile.bStep) program.advance(bRow, count * tile.bStep);
    };
    const fetchAhead = (): void => {
      const index = program.copy(k);
      program.advance(index, aStrip);
      for (const base of aRows) program.prefetch({ base, index, offset: AHEAD });
    };
    const left = program.copy(runDepth);
    const turn = (): void => {
      if (tile.aStep) fetchAhead();
      steps(unroll);
    };
    program.loop(left, turn, unroll);
    const least = halves ? 2 : 1;
    program.loop(left, () => steps(least), least);
    return sums;
  }

  /** Visits a tile's place in a matrix, a vector at a time. */
  function forEachVector(
    corner: Value,
    rowStep: Value,
    visit: (at: Address, r: number, v: number) => void,
  ): void {
    const base = program.copy(corner);
    for (let r = 0; r < rows; r++) {
      for (let v = 0; v < vectors; v++) visit({ base, offset: v * vectorBytes }, r, v);
      program.advance(base, rowStep);
    }
  }

  program.loop(strips, () => {
    const aRows = repeat(rows, () => nextRow(program, a, aRowStep));
    const [panel, corner, startCorner] = [b, c, start].map((first) => program.copy(first));
    // The lanes that the last vector of a row may store. Only the last panel has too few.
    const lanesLeft = program.copy(columns);
    program.advance(lanesLeft, program.lanes - panelWidth);

    const onePanel = (): void => {
      const [k, bRow] = [program.integer(0), program.copy(panel)];
      const [sofar, sofarRowStep] = [program.copy(startCorner), program.copy(startRowStep)];
      forEachVector(corner, cRowStep, (at) => program.prefetch(at));
      program.loop(program.copy(runs), () => {
        const sums = multiply(aRows, k, bRow);
        forEachVector(sofar, sofarRowStep, (at, r, v) =>
          program.apply("add", [sums[r][v], program.load(at)], sums[r][v]),
        );
        forEachVector(corner, cRowStep, (at, r, v) =>
          program.store(at, sums[r][v], v === vectors - 1 ? lanesLeft : undefined),
        );
        program.copy(corner, sofar);
        program.copy(cRowStep, sofarRowStep);
      });
      program.advance(panel, bPanelStep);
      program.advance(corner, 4 * panelWidth);
      program.advance(startCorner, startPanelStep);
    };
    program.loop(lanesLeft, onePanel, panelWidth, 1);
    repeat(rows, () => {
      program.advance(c, cRowStep);
      program.advance(start, startRowStep);
    });
  });
}

/** Deals each row of a matrix out to its panels, so that the matrix is read in order. */
export function packKernel(program: Program, vectors: number): void {
  const [rows, panels, from, fromRowStep, to, panelStep] = repeat(6, () => program.argument());
  const vectorBytes = 4 * program.lanes;
  const ahead = program.integer(0);
  repeat(4, () => program.advance(ahead, fromRowStep));
  program.loop(rows, () => {
    const [source, target] = [program.copy(from), program.copy(to)];
    program.loop(program.copy(panels), () => {
      for (let offset = 0; offset < vectors * vectorBytes; offset += vectorBytes) {
        if (offset % 64 === 0) program.prefetch({ base: source, index: ahead, offset });
        program.store({ base: target, offset }, program.load({ base: source, offset }));
      }
      program.advance(source, vectors * vectorBytes);
      program.advance(target, panelStep);
    });
    program.advance(from, fromRowStep);
    program.advance(to, vectors * vectorBytes);
  });
}

/** Swaps rows and lanes: first within each block of 4 × 4, and then block with block. */
function transposeSquare(program: Program, square: Value[]): Value[] {
  const { lanes } = program;
  let rows = square;
  for (let round = 0; round < 2; round++) {
    rows = repeat(lanes, (r) => {
      const pair = (r & ~3) + ((r & 3) >> 1);
      const zip = (lane: number): number =>
        (lane & ~3) + 2 * (r & 1) + ((lane & 3) >> 1) + (lane & 1) * lanes;
      return program.shuffle(rows[pair], rows[pair + 2], zip);
    });
  }
  for (let size = 4; size < lanes; size *= 2) {
    rows = repeat(lanes, (r) => {
      const swap = (lane: number): number =>
        (lane & ~size) + (r & size) + (lane & size ? lanes : 0);
      return program.shuffle(rows[r & ~size], rows[r | size], swap);
    });
  }
  return rows;
}

/**
 * y = s + A·x, for a vector x. A tile would use one lane of each vector, so squares of A are turned
 * round in registers, and each lane sums a row. Two squares take turns, so that neither waits for
 * its last sum. A run is `turns` × 16 floats of A, and then `tail` more.
 */
export function vectorKernel(program: Program, tail: number, halves: boolean): void {
  const { lanes } = program;
  const [strips, runs, turns, a, aRowStep, x, xStep, y, start, startStep] = repeat(10, () =>
    program.argument(),
  );
  /** Made one at a time, so that each is used up before the next takes a register. */
  function* columnsIn(words: Value[]): Generator<Value> {
    if (!halves) return yield* words;
    for (const word of words) for (const half of HALVES) yield program.apply(half, [word]);
  }
  const strip = program.integer(0);
  repeat(2 * lanes, () => program.advance(strip, aRowStep));

  program.loop(strips, () => {
    const [corner, factors, sofar] = [a, x, start].map((first) => program.copy(first));
    // Memory is quickest read in order, so the next strip is fetched as it lies, not as it is used.
    const ahead = program.copy(a);
    program.advance(ahead, strip);
    const sumOneRun = (): void => {
      const sums = repeat(2, () => program.copy(program.constant(0)));
      const steps = (count: number): void => {
        const top = program.copy(corner);
        let factor = factors;
        for (const sum of sums) {
          factor = program.copy(factors);
          for (let k = 0; k < count; k += lanes) {
            const base = k + lanes < count ? program.copy(top) : top;
            const square = repeat(lanes, () => {
              const row = program.load({ base, offset: 4 * k });
              if (k === 0) {
                program.prefetch({ base: ahead, offset: AHEAD });
                program.advance(ahead, 64);
              }
              program.advance(base, aRowStep);
              return row;
            });
            const words = transposeSquare(program, square).slice(0, count - k);
            for (const column of columnsIn(words)) {
              program.mulAdd(column, program.splat({ base: factor }), sum, sum);
              program.advance(factor, xStep);
            }
          }
        }
        program.copy(factor, factors);
        program.advance(corner, 4 * count);
      };
      program.loop(program.copy(turns), () => steps(16));
      if (tail > 0) steps(tail);
      for (const [i, sum] of sums.entries()) {
        const offset = 4 * lanes * i;
        program.store(
          { base: y, offset },
          program.apply("add", [sum, program.load({ base: sofar, offset })]),
        );
      }
      program.copy(y, sofar);
    };
    program.loop(program.copy(runs), sumOneRun);
    program.advance(a, strip);
    program.advance(y, 8 * lanes);
    program.advance(start, startStep);
  });
}

/**
 * Transposes strips of `height` rows, a square at a time. If that is less than a vector's length,
 * there is one strip, and the lanes that it cannot fill get copies of its rows. As it reads, it
 * fetches what lies `ahead` bytes on.
 */
export function transposeKernel(program: Program, height: number): void {
  const { lanes } = program;
  const [strips, squares, from, fromRowStep, to, toRowStep] = repeat(6, () => program.argument());
  const ahead = program.argument();
  program.loop(strips, () => {
    const [source, target] = [program.copy(from), program.copy(to)];
    const strip = program.integer(0);
    repeat(lanes, () => program.advance(strip, fromRowStep));
    program.loop(program.copy(squares), () => {
      const base = program.copy(source);
      const rows = repeat(height, () => {
        const row = program.load({ base });
        program.prefetch({ base, index: ahead });
        program.advance(base, fromRowStep);
        return row;
      });
      const square = repeat(lanes, (r) => rows[r % height]);
      for (const row of transposeSquare(program, square)) {
        program.store({ base: target }, row);
        program.advance(target, toRowStep);
      }
      program.advance(source, 4 * lanes);
    });
    program.advance(from, strip);
    program.advance(to, 4 * lanes);
  });
}
