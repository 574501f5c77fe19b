/** The cells that a rule has to explain: those of the demonstrations' outputs, one grid after another. */
import { cellAt, type Grid, makeGrid, type Pair, type Shape, sameShape } from "../../arc/mod.ts";
import { sum } from "../tools.ts";
import { type Bits, bitsWhere } from "./bits.ts";

/** The grid whose features the output's cells have: the input, repeated or cut to their size. */
export function groundOf(input: Grid, size: Shape): Grid {
  if (sameShape(input, size)) return input;
  return makeGrid(size, (y, x) => cellAt(input, y % input.height, x % input.width));
}

export class Targets {
  readonly size: number;
  /** For each demonstration: its ground, the number of its first cell, and all its cells. */
  readonly grounds: Grid[];
  readonly starts: number[];
  readonly spans: Bits[];
  /** For each cell, its colour in the output and in the ground. */
  readonly colors: Uint8Array;
  readonly before: Uint8Array;
  readonly all: Bits;
  readonly changed: Bits;
  readonly filled: Bits;

  constructor(readonly pairs: readonly Pair[]) {
    const outputs = pairs.map(({ output }) => output.cells);
    this.grounds = pairs.map(({ input, output }) => groundOf(input, output));
    this.colors = Buffer.concat(outputs);
    this.before = Buffer.concat(this.grounds.map(({ cells }) => cells));
    this.size = this.colors.length;
    const where = (test: (cell: number) => unknown) => bitsWhere(this.size, test);
    this.starts = outputs.map((_, d) => sum(outputs.slice(0, d), ({ length }) => length));
    this.spans = this.starts.map((from, d) =>
      where((i) => i >= from && i < from + outputs[d].length),
    );
    this.all = where(() => true);
    this.changed = where((i) => this.colors[i] !== this.before[i]);
    this.filled = where((i) => this.colors[i]);
  }
}
