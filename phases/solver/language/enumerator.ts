/** Makes a language's terms, cheapest first, and keeps one for each distinct list of values. */
import type { Budget } from "../budget.ts";
import type { Prices } from "../family.ts";
import { hashOf, NONE, sum } from "../tools.ts";
import type { Hole, Term, Type, Values, Within } from "./term.ts";
import { holesOf, isTested, type Language } from "./term.ts";

/** A term, with its values on a problem. */
export interface Column {
  /** No other term of its enumerator has this. */
  readonly id: number;
  readonly term: Term;
  readonly type: Type;
  readonly bits: number;
  /** For each subject. */
  readonly parts: readonly Values[];
  /** The parts, end to end. */
  readonly values: Values;
  readonly isConstant: boolean;
}

/** Arguments for a row, and what they cost together. */
export interface Arguments {
  readonly args: readonly Column[];
  readonly bits: number;
}

const USUAL_WORK = 14;

/** Several lists of numbers, end to end. */
function joined(lists: readonly Values[]): Values {
  const all = new Int32Array(sum(lists, ({ length }) => length));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  return all;
}

/** The terms of one language on some subjects. It can be asked for dearer ones again and again. */
export class Enumerator<Subject> {
  /** The terms that may fill each kind of hole, cheapest first. */
  readonly #banks = new Map<Hole, Column[]>();
  readonly #seen = new Set<number>();
  readonly #inner = new Map<Within<Subject>, Enumerator<unknown>>();
  readonly #rows;
  /** Every term of up to this many bits has been made. */
  #reached = 0;

  /** Terms dearer than `dearestArgument` are given out but not kept, which saves memory. */
  constructor(
    language: Language<Subject>,
    private readonly subjects: readonly Subject[],
    private readonly budget: Budget,
    private readonly prices: Prices,
    private readonly dearestArgument = Infinity,
  ) {
    this.#rows = Object.entries(language.rows).map(([name, row]) => ({
      name,
      row,
      holes: holesOf(name),
      // A term then costs at least a bit more than its arguments, which are made before it.
      price: Math.max(1, prices(name, row.bits)),
    }));
    budget.spend(1000 * this.#rows.length);
  }

  /** Every way to fill these holes, with the terms made so far, for more than `low` bits and at most `high`. */
  fill(holes: readonly Hole[], low: number, high: number): Arguments[] {
    if (holes.length === 0) return low < 0 && high >= 0 ? [{ args: [], bits: 0 }] : [];
    const found: Arguments[] = [];
    for (const first of this.#banks.get(holes[0]) ?? []) {
      if (first.bits > high) break;
      if (holes.length === 1 && first.bits <= low) continue;
      for (const { args, bits } of this.fill(holes.slice(1), low - first.bits, high - first.bits))
        found.push({ args: [first, ...args], bits: first.bits + bits });
    }
    return found;
  }

  /** The enumerator of a row's arguments, made ready up to a cost. */
  #sourceFor(within: Within<Subject> | undefined, bits: number): Enumerator<unknown> {
    if (!within) return this as Enumerator<unknown>;
    const inner = this.#inner.getOrInsertComputed(
      within,
      ({ language, of }) =>
        new Enumerator(language, this.subjects.map(of), this.budget, this.prices),
    );
    Array.from(inner.grow(Math.ceil(bits)));
    return inner;
  }

  /** The new terms of up to this many bits. */
  *grow(bits: number): Generator<Column> {
    while (this.#reached < bits) {
      const band = ++this.#reached;
      const drafts = this.#rows.flatMap(({ name, row, holes, price }) => {
        const room = band - price;
        const ways = room < 0 ? [] : this.#sourceFor(row.within, room).fill(holes, room - 1, room);
        return ways.map(({ args, bits }) => ({ name, row, args, bits: price + bits }));
      });
      for (const { name, row, args, bits } of drafts.sort((a, b) => a.bits - b.bits)) {
        if (row.needsVariety && args.some(({ isConstant }) => isConstant)) continue;
        const parts = this.subjects.map((it, i) => row.run(it, ...args.map((arg) => arg.parts[i])));
        const values = joined(parts);
        this.budget.spend(1200 + 300 * parts.length + (row.work ?? USUAL_WORK) * values.length);
        const type = row.type === "same" ? args[0].type : row.type;
        const key = hashOf(values, type.length + 32 * type.charCodeAt(1));
        if (this.#seen.has(key)) continue;
        const isConstant = values.every((value) => value === values[0]);
        if (isConstant && (values[0] ?? NONE) === NONE) continue;
        this.#seen.add(key);
        const term: Term = args.length ? [name, ...args.map((arg) => arg.term)] : name;
        const column = { id: this.#seen.size, term, type, bits, parts, values, isConstant };
        if (bits <= this.dearestArgument) this.#keep(column);
        yield column;
      }
    }
  }

  #keep(column: Column): void {
    const { type, bits, isConstant } = column;
    this.#banks.getOrInsert(type, []).push(column);
    if (isTested(type) && !isConstant) this.#banks.getOrInsert("any", []).push(column);
    if (type !== "number") return;
    const lengths = this.#banks.getOrInsert("length", []);
    const length = { ...column, bits: bits + (isConstant ? 0 : 2) };
    lengths.splice(lengths.findLastIndex((other) => other.bits <= length.bits) + 1, 0, length);
  }
}
