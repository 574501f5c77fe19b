/** Learns which cells or objects a rule is for, as a few tests that must all pass. */
import type { Budget } from "../budget.ts";
import type { Proposal } from "../family.ts";
import { countBits } from "../pictures/rows.ts";
import { distinct, hashOf, log2, Shortlist } from "../tools.ts";
import { type Bits, BitTable, both, shared } from "./bits.ts";

/** A test, or with `not` its opposite. */
export type Signed<Test> = Test & { readonly not?: boolean };

/** Tests that must all pass, and the members that pass them. */
export interface Condition<Test> {
  readonly tests: readonly Signed<Test>[];
  readonly bits: number;
  readonly members: Bits;
  /** Other tests that pick the same members here, with what they cost more. */
  readonly rivals: readonly Proposal<readonly Signed<Test>[]>[];
}

/** The members to keep and to leave out, and what keeping them all would be worth, in bits. */
type Aim = { readonly good: Bits; readonly bad: Bits; readonly worth: number };

/** How widely to look: at each depth, the tests scanned and how many imperfect ones are pursued. */
export type Breadth = readonly { readonly tests: number; readonly pursued: number }[];

/** Tests with their results. Those with the same results share a row, which costs as the cheapest. */
export class Tests<Test> implements Disposable {
  readonly #table: BitTable;
  readonly #tests: Shortlist<Proposal<Test>>[] = [];
  readonly #bits: number[] = [];
  readonly #rowOf = new Map<number, number>();

  /** `size` is the number of cells or objects that are tested. */
  constructor(
    readonly size: number,
    private readonly budget: Budget,
  ) {
    this.#table = new BitTable(size);
  }

  get length(): number {
    return this.#tests.length;
  }

  add(test: Test, bits: number, members: Bits): void {
    const key = hashOf(members);
    const row = this.#rowOf.get(key) ?? this.length;
    if (row === this.length) {
      if (this.#table.isFull) return;
      this.#table.add(members);
      this.#rowOf.set(key, row);
      this.#tests.push(new Shortlist(3));
    }
    this.#tests[row].offer({ rule: test, bits }, bits);
    this.#bits[row] = this.#tests[row].items[0].bits;
  }

  /** A condition with one more test. Choice 2r is test r, and choice 2r + 1 is its opposite. */
  #extend(start: Condition<Test>, choice: number): Condition<Test> {
    const [row, not] = [choice >> 1, (choice & 1) === 1];
    const [best, ...others] = this.#tests[row].items.map(({ rule, bits }) => ({
      test: not ? { ...rule, not } : (rule as Signed<Test>),
      extra: bits - this.#bits[row],
    }));
    return {
      tests: [...start.tests, best.test],
      rivals: [
        ...start.rivals.map(({ rule, bits }) => ({ rule: [...rule, best.test], bits })),
        ...others.map(({ test, extra }) => ({ rule: [...start.tests, test], bits: extra })),
      ],
      bits: start.bits + this.#bits[row] + 1,
      members: both(start.members, this.#table.row(row), not),
    };
  }

  /** The cheapest conditions, of up to two tests, that leave so many members in each of some sets. */
  counting(start: Condition<Test>, sets: readonly Bits[], counts: readonly number[]) {
    const best = new Shortlist<Condition<Test>>(40);
    const offer = (found: Condition<Test>) => {
      if (sets.every((set, i) => shared(set, found.members) === counts[i]))
        best.offer(found, found.bits);
    };
    const tryAfter = (first: Condition<Test>, rows: number) => {
      const probes = [sets[0], sets[sets.length - 1]].map((set) => both(set, first.members));
      const found = this.#table.scan(
        probes[0],
        probes[1],
        this.budget,
        Math.min(rows, this.length),
      );
      const [totalA, totalB] = probes.map(countBits);
      for (let choice = 0; choice < found.length; choice++) {
        const a = choice & 1 ? totalA - found[choice - 1] : found[choice];
        const b = choice & 1 ? totalB - found[choice] : found[choice + 1];
        if (a !== counts[0] || b !== counts[counts.length - 1]) continue;
        if (first.bits + this.#bits[choice >> 1] + 1 >= best.bar) continue;
        this.budget.spend(3000);
        offer(this.#extend(first, choice));
      }
    };
    offer(start);
    tryAfter(start, Infinity);
    for (let choice = 0; choice < 2 * Math.min(20, this.length); choice++)
      tryAfter(this.#extend(start, choice), 200);
    return distinct(best.items, ({ members }) => hashOf(members));
  }

  /**
   * Narrows `start` until it has no bad member, keeping as many good ones as it can. An imperfect
   * test is pursued if it raises the share of good members for many of them, as in Quinlan's FOIL.
   */
  narrow(start: Condition<Test>, aim: Aim, breadth: Breadth): Condition<Test>[] {
    const { good, bad, worth } = aim;
    const [goodLeft, badLeft] = [both(good, start.members), both(bad, start.members)];
    const [goodCount, badCount] = [countBits(goodLeft), countBits(badLeft)];
    if (badCount === 0) return [start];
    if (breadth.length === 0) return [];

    const [{ tests, pursued }, ...deeper] = breadth;
    const counts = this.#table.scan(goodLeft, badLeft, this.budget, Math.min(tests, this.length));
    const perfect = new Shortlist<number>(2);
    const promising = new Shortlist<number>(Math.max(1, pursued));
    const each = worth / goodCount;
    const doubt = log2(1 + badCount / goodCount);
    for (let choice = 0, costs = this.#bits; choice < counts.length; choice++) {
      const kept = choice & 1 ? goodCount - counts[choice - 1] : counts[choice];
      const wrong = choice & 1 ? badCount - counts[choice] : counts[choice + 1];
      const cost = costs[choice >> 1] - each * kept;
      if (wrong === 0) {
        if (kept && cost < perfect.bar) perfect.offer(choice, cost);
      } else if (pursued && cost < promising.bar && wrong * goodCount < badCount * kept) {
        const outlook = cost + (each * kept * log2(1 + wrong / kept)) / doubt;
        if (outlook < promising.bar) promising.offer(choice, outlook);
      }
    }

    const extend = (choice: number) => this.#extend(start, choice);
    const further = promising.items.flatMap((choice) => this.narrow(extend(choice), aim, deeper));
    return [...perfect.items.map(extend), ...further];
  }

  [Symbol.dispose](): void {
    this.#table[Symbol.dispose]();
  }
}
