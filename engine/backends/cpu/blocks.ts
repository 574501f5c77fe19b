/** Copying and multiplying blocks that fit in the cache, on one thread, as calls of kernels. */
import { BFLOAT16_STRIDE } from "../../backend.ts";
import { IDENTITY } from "../../formula.ts";
import { PRODUCT_RUN } from "../arithmetic.ts";
import { from, type Matrix, rowsAt, transposed } from "../matrices.ts";
import type { Formulas } from "./formulas.ts";
import {
  AHEAD,
  packKernel,
  type Tile,
  tileKernel,
  transposeKernel,
  vectorKernel,
} from "./product-kernels.ts";
import type { Team } from "./team.ts";

/** A right operand, whose rows are contiguous within each panel of columns. */
export interface Panels {
  position: number;
  rowStep: number;
  /** From one panel to the next. Without it, whole rows are contiguous. */
  panelStep?: number;
  /** Whether `rowStep` is one of our own few, and so worth a kernel made for it. */
  ours: boolean;
}

/** C, `rows` × `columns`, is A·B, or if `adds` grows by that. */
interface Product {
  a: Matrix;
  b: Panels;
  c: Matrix;
  rows: number;
  depth: number;
  columns: number;
  adds: boolean;
}

/**
 * Eight sums under way keep the multipliers busy, even if each row has only one. But so many rows of
 * A that lie 4 KiB apart would push each other out of the first-level cache.
 */
const mostRows = ({ rowStep }: Matrix): number => (rowStep % 512 === 0 ? 6 : 8);

/** A single row's tile is this wide, to have enough sums under way at once. */
const ROW_VECTORS = 4;

/** In floats, on any machine. */
const WIDEST_TILE = 64;

/** Rows this many floats apart, for at least `columns` each, spread over all of the cache's sets. */
export const spreadOut = (columns: number): number => 16 * (Math.ceil(columns / 16) | 1);

/** A right operand with contiguous rows, left where it is. */
export function inPlace({ position, rowStep }: Matrix, ours = false): Panels {
  return { position, rowStep, ours };
}

export class Blocks {
  readonly panelWidth: number;
  readonly #tileKernels = new Map<number, number>();
  readonly #zeros: number;
  readonly #vectorKernels: number[] = [];
  readonly #transposeKernels: number[] = [];
  #packKernel: number | undefined;

  constructor(
    readonly team: Team,
    readonly formulas: Formulas,
  ) {
    const { machine, heap } = team;
    this.panelWidth = machine.lanes * machine.tile.vectors;
    const { address } = heap.allocate(WIDEST_TILE);
    machine.floats(address, WIDEST_TILE).fill(0);
    this.#zeros = address / 4;
  }

  /** If `padded`, the target's rows have room for whole vectors, and that room may be overwritten. */
  copy(source: Matrix, target: Matrix, rows: number, columns: number, padded = false): Matrix {
    const { team, formulas } = this;
    const { lanes } = team.machine;
    const turns = source.rowStep === 1 && source.columnStep > 1 && target.columnStep === 1;
    const strip = padded ? Math.min(lanes, columns) : lanes;
    const high = turns ? rows - (rows % lanes) : 0;
    const wide = columns - (columns % strip);
    if (high * wide === 0) {
      formulas.mapBlock(IDENTITY, [source], target, rows, columns);
      return target;
    }
    this.#transposeKernels[strip] ??= team.compile((program) => transposeKernel(program, strip));
    // A few long rows go on in the next copy. Otherwise the next strip is what will be read soon.
    const ahead = columns <= 2 * lanes ? AHEAD : 4 * lanes * source.columnStep;
    // biome-ignore format: a line for each operand
    team.call(this.#transposeKernels[strip], [
      wide / strip, high / lanes,
      4 * source.position, 4 * source.columnStep,
      4 * target.position, 4 * target.rowStep,
      ahead,
    ]);
    if (wide < columns)
      this.copy(from(source, 0, wide), from(target, 0, wide), high, columns - wide, padded);
    if (high < rows) this.copy(from(source, high), from(target, high), rows - high, columns);
    return target;
  }

  /** Copies a right operand to `position`, so that each of its panels is contiguous. */
  pack(b: Matrix, position: number, depth: number, columns: number): Panels {
    const { panelWidth, team } = this;
    const { lanes, tile } = team.machine;
    const rowStep = Math.min(panelWidth, Math.ceil(columns / lanes) * lanes);
    const panelStep = spreadOut(panelWidth * depth);
    const dealt = b.columnStep === 1 ? Math.floor(columns / panelWidth) : 0;
    if (dealt > 0) {
      this.#packKernel ??= team.compile((program) => packKernel(program, tile.vectors));
      const places = [b.position, b.rowStep, position, panelStep];
      team.call(this.#packKernel, [depth, dealt, ...places.map((x) => 4 * x)]);
    }
    for (let panel = dealt, n = dealt * panelWidth; n < columns; panel++, n += panelWidth) {
      const target = rowsAt(position + panel * panelStep, rowStep);
      this.copy(from(b, 0, n), target, depth, Math.min(panelWidth, columns - n), true);
    }
    return { position, rowStep, panelStep, ours: true };
  }

  /** C = A·B or, if `adds`, C += A·B. The depth starts where a run does. */
  multiply(
    a: Matrix,
    b: Panels,
    c: Matrix,
    rows: number,
    depth: number,
    columns: number,
    adds: boolean,
  ): void {
    const { lanes } = this.team.machine;
    const rest = depth % PRODUCT_RUN;
    if (rest > 0 && rest < depth) {
      const after = { ...b, position: b.position + (depth - rest) * b.rowStep };
      this.multiply(a, b, c, rows, depth - rest, columns, adds);
      this.multiply(from(a, 0, depth - rest), after, c, rows, rest, columns, true);
      return;
    }
    const whole = { a, b, c, rows, depth, columns, adds };
    const halves = a.columnStep === BFLOAT16_STRIDE;
    const isVector = columns === 1 && rows > 1 && c.rowStep === 1;
    if (isVector && a.rowStep === 1 && !halves) {
      const row = transposed(rowsAt(b.position, b.rowStep));
      this.multiply(row, inPlace(transposed(a)), transposed(c), 1, depth, rows, adds);
      return;
    }
    if (isVector && (a.columnStep === 1 || halves) && rows >= 2 * lanes) {
      const done = this.#timesVector(whole);
      if (done < rows)
        this.#tiles({ ...whole, a: from(a, done), c: from(c, done), rows: rows - done });
      return;
    }
    // A last panel that needs fewer vectors gets a kernel of its own.
    const width = this.#widthOf(b, rows);
    const narrow = columns % width;
    if (narrow > 0 && narrow < columns && narrow <= width - lanes) {
      const wide = columns - narrow;
      const last = { ...b, position: b.position + (wide / width) * (b.panelStep ?? width) };
      this.#tiles({ ...whole, columns: wide });
      this.#tiles({ ...whole, b: last, c: from(c, 0, wide), columns: narrow });
    } else this.#tiles(whole);
  }

  #widthOf(b: Panels, rows: number): number {
    return rows === 1 && !b.panelStep ? ROW_VECTORS * this.team.machine.lanes : this.panelWidth;
  }

  /** Gives how many rows it did, which is all but the last few. */
  #timesVector({ a, b, c, rows, depth, adds }: Product): number {
    const { team } = this;
    const height = 2 * team.machine.lanes;
    const [strips, runDepth] = [Math.floor(rows / height), Math.min(depth, PRODUCT_RUN)];
    const floats = runDepth * a.columnStep;
    const [tail, halves] = [floats % 16, a.columnStep === BFLOAT16_STRIDE];
    const key = 2 * tail + Number(halves);
    this.#vectorKernels[key] ??= team.compile((program) => vectorKernel(program, tail, halves));
    // biome-ignore format: a line for each operand
    team.call(this.#vectorKernels[key], [
      strips, depth / runDepth, (floats - tail) / 16,
      4 * a.position, 4 * a.rowStep,
      4 * b.position, 4 * b.rowStep,
      4 * c.position,
      4 * (adds ? c.position : this.#zeros), adds ? 4 * height : 0,
    ]);
    return strips * height;
  }

  #compile(key: number, tile: Tile): number {
    const kernel = this.team.compile((program) => tileKernel(program, tile));
    return this.#tileKernels.getOrInsert(key, kernel);
  }

  /** Strips of full tiles, and then one lower strip for the rows left over. */
  #tiles({ a, b, c, rows, depth, columns, adds }: Product): void {
    const { lanes, tile, target, fusedUnroll } = this.team.machine;
    const unroll = (this.team.arithmetic === "fused" && fusedUnroll) || tile.unroll;
    const width = this.#widthOf(b, rows);
    const vectors = Math.ceil(Math.min(width, columns) / lanes);
    const tallest = Math.min(mostRows(a), Math.floor((tile.rows * tile.vectors) / vectors));
    // JavaScriptCore makes slow code of an address that has both an index and an offset.
    const knowsA =
      a.columnStep === BFLOAT16_STRIDE || (a.columnStep === 1 && target.name === "native");
    const aStep = knowsA ? 4 * a.columnStep : 0;
    const bStep = b.ours ? 4 * b.rowStep : 0;
    const runDepth = Math.min(depth, PRODUCT_RUN);
    for (let row = 0; row < rows; ) {
      const height = Math.min(tallest, rows - row);
      const strips = Math.floor((rows - row) / height);
      const key = ((bStep * 8 + aStep) * 16 + height) * 16 + vectors;
      const kernel =
        this.#tileKernels.get(key) ??
        this.#compile(key, { rows: height, vectors, unroll, aStep, bStep });
      const left = a.position + row * a.rowStep;
      const out = c.position + row * c.rowStep;
      // biome-ignore format: a line for each operand
      this.team.call(kernel, [
        strips, columns, depth / runDepth, runDepth,
        4 * left, 4 * a.rowStep, 4 * a.columnStep,
        4 * b.position, 4 * b.rowStep, 4 * (b.panelStep ?? width),
        4 * out, 4 * c.rowStep,
        4 * (adds ? out : this.#zeros), adds ? 4 * c.rowStep : 0, adds ? 4 * width : 0,
        row + height < rows ? 4 * height * a.rowStep : 0,
      ]);
      row += strips * height;
    }
  }
}
