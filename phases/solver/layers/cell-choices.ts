/** All that a stack can be made from: tests and paints, as bit strings over the target cells. */
import { type Grid, sameShape } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import type { Pause, Prices } from "../family.ts";
import { addComparisons, codesOf, tableOf } from "../language/comparisons.ts";
import { Enumerator } from "../language/enumerator.ts";
import type { Language } from "../language/term.ts";
import { type Bits, BitTable, both, has, noBits, put, shared } from "../lists/bits.ts";
import { type Breadth, Tests } from "../lists/conditions.ts";
import type { Choice, Position } from "../lists/decision-list.ts";
import type { Targets } from "../lists/targets.ts";
import { type Picture, pictureOf } from "../pictures/picture.ts";
import type { Piece } from "../pictures/pieces.ts";
import { countBits, fullRow, highestBit, shiftRow } from "../pictures/rows.ts";
import type { Drawing } from "../scenes/drawing.ts";
import { COLORS, hashOf, NONE, range, Shortlist } from "../tools.ts";
import type { CellTest, Layer, Paint } from "./layer.ts";

const LAYER_BITS = 3;
const BREADTH: Breadth = [
  { tests: Infinity, pursued: 3 },
  { tests: 2500, pursued: 1 },
  { tests: 1000, pursued: 0 },
];
/** Chains dearer than this are kept only if they resemble what is wanted. */
const CHEAP_BITS = 15;
/** Dearer terms are not made, or not made into arguments: there are too many cells to keep them all. */
const [DEAREST_TERM, DEAREST_ARGUMENT] = [12, 7];

/** Tests and paints for one problem. Declare it with `using`. */
export class CellChoices implements Disposable {
  readonly #tests: Tests<CellTest>;
  /** For each paint, the cells that it gets right, and those that it gets wrong. */
  readonly #right: BitTable;
  readonly #wrong: BitTable;
  readonly #paints: { paint: Paint; bits: number }[] = [];
  readonly #rowOf = new Map<number, number>();
  /** The first paints are plain colours and the input, and are always tried with tests. */
  #plainPaints = 0;
  readonly #outputs: Picture[];
  readonly #wantedCells: number[];
  /** Room for one piece's bit strings. */
  readonly #scratch: Bits[];

  /** `wanted` are the cells that the backdrop gets wrong. */
  constructor(
    private readonly targets: Targets,
    private readonly wanted: Bits,
    readonly budget: Budget,
  ) {
    const { size, pairs } = targets;
    this.#tests = new Tests(size, budget);
    [this.#right, this.#wrong] = [new BitTable(size), new BitTable(size)];
    this.#outputs = pairs.map(({ output }) => pictureOf(output));
    this.#wantedCells = range(size).filter((i) => has(wanted, i));
    this.#scratch = range(4).map(() => noBits(size));
    for (const color of COLORS) this.#addColors({ color }, 3, () => color);
    this.#plainPaints = this.#paints.length;
  }

  #addPaint(paint: Paint, bits: number, right: Bits, wrong: Bits): void {
    const key = hashOf(wrong, hashOf(right));
    const row = this.#rowOf.get(key) ?? this.#paints.length;
    if (row === this.#paints.length) {
      if (this.#right.isFull) return;
      this.#right.add(right);
      this.#wrong.add(wrong);
      this.#rowOf.set(key, row);
    } else if (this.#paints[row].bits <= bits) return;
    this.#paints[row] = { paint, bits };
  }

  #addColors(paint: Paint, bits: number, colorAt: (cell: number) => number): void {
    const { size, colors } = this.targets;
    const [right, wrong] = [noBits(size), noBits(size)];
    for (let i = 0; i < size; i++) {
      const color = colorAt(i);
      if (color !== NONE) put(color === colors[i] ? right : wrong, i);
    }
    if (shared(right, this.wanted)) this.#addPaint(paint, bits, right, wrong);
  }

  /** Adds a language's terms, cheapest first. Each gives tests, and paints: itself, or by a table. */
  *addTerms(language: Language<Grid>, prices: Prices): Generator<Pause> {
    const { targets, budget } = this;
    const terms = new Enumerator(language, targets.grounds, budget, prices, DEAREST_ARGUMENT);
    for (const column of terms.grow(DEAREST_TERM)) {
      addComparisons(this.#tests, column, budget);
      const { term, type, bits, values } = column;
      if (type === "colour") this.#addColors({ term }, bits, (i) => values[i]);
      const { codes, levels } = codesOf(column);
      const needs = new Int32Array(levels.length);
      for (const i of this.#wantedCells) needs[codes[i]] |= 1 << targets.colors[i];
      budget.spend(6 * values.length);
      yield 0;
      if (needs.some((colors) => colors & (colors - 1))) continue;
      const inks = needs.map(highestBit);
      const { lookup, size } = tableOf(column, inks);
      this.#addColors(lookup, bits + 5 * size, (i) => inks[codes[i]]);
    }
  }

  /** A drawing gives a test and a paint. `marks` are its cells and colours, over the target cells. */
  addDrawing(drawing: Drawing, bits: number, marks: readonly number[]): void {
    const [covered, right] = [noBits(this.targets.size), noBits(this.targets.size)];
    for (const mark of marks) {
      const cell = mark >> 4;
      put(covered, cell);
      right[cell >> 5] &= ~(1 << cell);
      if ((mark & 15) === this.targets.colors[cell]) put(right, cell);
    }
    this.budget.spend(3000 + 10 * marks.length + this.targets.size / 2);
    this.#tests.add({ drawing }, bits + 2, covered);
    if (shared(right, this.wanted))
      this.#addPaint({ drawing }, bits + 1, right, both(covered, right, true));
  }

  /** The cells on which all the outputs agree become a paint. */
  addSharedPicture(): void {
    const [first, ...others] = this.targets.pairs.map(({ output }) => output);
    if (others.length === 0 || !others.every((other) => sameShape(other, first))) return;
    const isAgreed = (color: number, i: number) => others.every(({ cells }) => cells[i] === color);
    const agreed = Array.from(first.cells, (color, i) => (isAgreed(color, i) ? color : NONE));
    const digits = agreed.map((color) => (color === NONE ? "." : color)).join("");
    const rows = digits.match(new RegExp(`.{${first.width}}`, "g")) ?? [];
    const bits = 12 + agreed.filter((color) => color > 0).length / others.length;
    this.#addColors({ rows }, bits, (i) => agreed[i % agreed.length]);
  }

  /** Writes which target cells a piece fills, and at which it differs from the target. */
  #compare(pictures: readonly Picture[]): void {
    const [filled, differs] = this.#scratch;
    filled.fill(0);
    differs.fill(0);
    let at = 0;
    for (let d = 0; d < pictures.length; d++) {
      const { top, left, height, planes } = pictures[d];
      const output = this.#outputs[d];
      const full = fullRow(output.width);
      for (let y = 0; y < output.height; y++, at += output.width) {
        let any = 0;
        let differ = 0;
        for (let p = 0; p < 4; p++) {
          const row =
            y >= top && y < top + height ? shiftRow(planes[4 * (y - top) + p], left) & full : 0;
          any |= row;
          differ |= row ^ output.planes[4 * y + p];
        }
        filled[at >> 5] |= any << at;
        differs[at >> 5] |= differ << at;
        if ((at & 31) + output.width <= 32) continue;
        filled[(at >> 5) + 1] |= any >>> -at;
        differs[(at >> 5) + 1] |= differ >>> -at;
      }
    }
  }

  /** A piece becomes a test and two paints. Returns how much it resembles what is wanted, 0 to 1. */
  addPiece({ chain, bits }: Omit<Piece, "sized">, pictures: readonly Picture[]): number {
    this.#compare(pictures);
    const [filled, differs, right, wrong] = this.#scratch;
    this.budget.spend(1200 + 1.5 * this.targets.size);
    const count = countBits(filled);
    if (count === 0) return 0;
    const resemblance = (hits: number, misses: number) =>
      hits && (hits * hits) / ((hits + misses) * this.#wantedCells.length);
    const isKept = (likeness: number) => likeness > (bits <= CHEAP_BITS ? 0 : 0.12);

    const covered = shared(filled, this.wanted);
    let best = resemblance(covered, count - covered);
    if (bits <= CHEAP_BITS || isKept(best)) this.#tests.add({ chain }, bits + 2, filled);
    for (const opaque of [false, true]) {
      const painted = opaque ? this.targets.all : filled;
      for (let i = 0; i < right.length; i++) {
        right[i] = painted[i] & ~differs[i];
        wrong[i] = painted[i] & differs[i];
      }
      const likeness = resemblance(shared(right, this.wanted), countBits(wrong));
      if (isKept(likeness)) this.#addPaint({ chain, opaque }, bits + 1, right, wrong);
      best = Math.max(best, likeness);
    }
    return best;
  }

  /** Paints that are right wherever they still matter, and others with tests that make them so. */
  choices({ undecided, wanted, worth }: Position): Choice<Layer>[] {
    const gains = this.#right.scan(wanted, wanted, this.budget);
    const losses = this.#wrong.scan(undecided, undecided, this.budget);
    const left = countBits(wanted);
    const [clean, widest, closest] = [5, 3, 4].map((size) => new Shortlist<number>(size));
    const rows = new Set<number>();
    this.#paints.forEach(({ bits }, row) => {
      const gain = gains[2 * row];
      const loss = losses[2 * row];
      if (gain === 0) return;
      const value = (worth * gain) / left;
      if (row < this.#plainPaints) rows.add(row);
      else if (loss === 0) clean.offer(row, bits - value);
      else {
        widest.offer(row, 2 * bits - value);
        closest.offer(row, bits - (value * gain) / (gain + loss));
      }
    });

    this.budget.spend(10 * this.#paints.length);
    const best = new Shortlist<Choice<Layer>>(10);
    for (const row of new Set([...clean.items, ...rows, ...widest.items, ...closest.items])) {
      const { paint, bits } = this.#paints[row];
      const [right, wrong] = [this.#right.row(row), this.#wrong.row(row)];
      const members = right.map((word, i) => word | wrong[i]);
      const start = { tests: [], rivals: [], bits: bits + LAYER_BITS, members };
      const value = (worth * gains[2 * row]) / left;
      if (start.bits - value >= best.bar) continue;
      const aim = { good: both(right, wanted), bad: both(wrong, undecided), worth: value };
      for (const found of this.#tests.narrow(start, aim, BREADTH)) {
        const [layer, paints] = [{ paint, where: found.tests }, found.members];
        const rivals = found.rivals.map(({ rule, bits }) => ({
          rule: { paint, where: rule },
          bits,
        }));
        const gain = (worth * shared(paints, wanted)) / left;
        best.offer({ layer, bits: found.bits, paints, rivals }, found.bits - gain);
      }
    }
    return best.items;
  }

  [Symbol.dispose](): void {
    for (const table of [this.#wrong, this.#right, this.#tests]) table[Symbol.dispose]();
  }
}
