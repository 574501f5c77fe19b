/**
 * Finds the actions that would draw something useful. It works backwards: an object draws once for
 * each value that an argument may have, and that drawing is scored against the output. A term then
 * costs only a look-up for each object, so the search is a sum over values, not a product of terms.
 */
import type { Budget } from "../budget.ts";
import type { Pause, Prices, Proposal } from "../family.ts";
import { holesOf, type Term } from "../language/term.ts";
import { type Bits, has, noBits, put, shared } from "../lists/bits.ts";
import type { Targets } from "../lists/decision-list.ts";
import { countBits } from "../pictures/picture.ts";
import { hashOf, least, mix, NONE, range, Shortlist } from "../tools.ts";
import { ACTIONS, type Drawing, isOn, SURFACES } from "./drawing.ts";
import { ANY_INK, AS_DRAWN, type Inventory } from "./inventory.ts";
import { learnStamps, stampOf } from "./stamps.ts";
import type { Stroke } from "./stroke.ts";

type Deed = Pick<Drawing, "action" | "on">;

/** An action as all the objects perform it. */
export interface Sketch extends Deed {
  readonly bits: number;
  /** The strokes, end to end, over the numbers of the target cells. */
  readonly marks: Int32Array;
  /** Object i's stroke runs from ends[i] to ends[i + 1]. */
  readonly ends: Int32Array;
  /** The cells of the strokes that look right. */
  readonly reach: Bits;
  /** Other actions that draw the same here, with what they cost more. */
  readonly rivals: Proposal<Deed>[];
}

/** The best sketches are kept, and a few of each action, so that a rule's smaller layers are not crowded out. */
const [MOST_SKETCHES, MOST_OF_ONE_ACTION] = [50, 2];
/** How many cells each ink gets right: [empty or filled, ink]. */
const hits = new Int32Array(2 * 11);

/** What the surveys of one problem share. */
export interface Changes {
  readonly targets: Targets;
  /** The inputs' cells, end to end, and those that differ from their targets. */
  readonly before: Uint8Array;
  readonly changed: Bits;
  /** How many kinds of change each demonstration has. */
  readonly kinds: readonly number[];
  /** For each action, the score of each stroke drawn so far. Many objects are in several segmentations. */
  readonly scores: Map<string, Map<number, number>>;
}

/** A dearer action must do some good in the demonstration with most kinds of change, or is dropped at once. */
const CHEAP_BITS = 7;

/** The useful actions of one inventory's objects. */
export class Survey {
  readonly #best = new Shortlist<Sketch>(MOST_SKETCHES);
  readonly #stamps = new Shortlist<Sketch>(8);
  readonly #sketchOf = new Map<number, Sketch>();
  readonly #actions;
  /** For each object, a hash that is the same in every segmentation. */
  readonly #identities: number[];
  /** The objects of the demonstration on which dear actions are tried first. */
  readonly #scouts: number[];
  #reached = NONE;

  constructor(
    readonly inventory: Inventory,
    private readonly changes: Changes,
    private readonly budget: Budget,
    prices: Prices,
  ) {
    const { objects, spans } = inventory;
    this.#identities = objects.map(({ object, demonstration }) =>
      mix(mix(object.pattern, object.cells[0]), demonstration),
    );
    const scouted =
      least(range(spans.length), (d) => countBits(spans[d]) - 1000 * changes.kinds[d]) ?? 0;
    this.#scouts = range(objects.length).filter((i) => has(spans[scouted], i));
    this.#actions = Object.entries(ACTIONS).map(([name, action]) => {
      const holes = holesOf(name);
      const price = Math.max(holes.length ? 3 : 0, prices(name, action.bits));
      // The slow actions look through all the objects, and so depend on the segmentation.
      const scores = changes.scores.getOrInsert(
        (action.work ?? 0) >= 3000 ? `${name} ${inventory.segmentation}` : name,
        new Map(),
      );
      return {
        name,
        action,
        holes,
        price,
        scores,
        best: new Shortlist<Sketch>(MOST_OF_ONE_ACTION),
      };
    });
  }

  get sketches(): Sketch[] {
    const lists = [this.#best, this.#stamps, ...this.#actions.map(({ best }) => best)];
    return [...new Set(lists.flatMap(({ items }) => items))];
  }

  /** Tries every action, with every way to fill its holes, of up to this many bits. */
  *grow(bits: number): Generator<Pause> {
    const { inventory, budget } = this;
    const { objects } = inventory;
    while (this.#reached < bits) {
      const band = ++this.#reached;
      yield* inventory.grow(Math.max(band < 6 ? 4 : 5, band - 3));
      if (band === 7) this.#tryStamps();
      for (const { name, action, holes, price, scores, best } of this.#actions) {
        for (const { args, bits } of inventory.terms.fill(holes, band - 1 - price, band - price)) {
          const [first, second] = args.map(({ values }) => values);
          const strokeOf = (i: number) => {
            const [a, b] = [first ? first[i] : 0, second ? second[i] : 0];
            const stroke =
              a === NONE || b === NONE
                ? undefined
                : action.draw(objects[i].object, objects[i].scene, a, b);
            budget.spend(200 + (action.work ?? 0) + 20 * (stroke?.length ?? 0));
            return stroke;
          };
          const scoreOf = (i: number) => {
            const a = first ? first[i] : 0;
            const other =
              holes[0] === "object" && a !== NONE
                ? this.#identities[i - objects[i].object.index + a]
                : a;
            const key = mix(mix(this.#identities[i], other), second ? second[i] : 0);
            return scores.get(key) ?? scores.getOrInsert(key, this.#score(i, strokeOf(i)));
          };
          budget.spend(400 + 25 * this.#scouts.length);
          if (price + bits > CHEAP_BITS && !this.#scouts.some(scoreOf)) continue;
          const term: Term = args.length ? [name, ...args.map((arg) => arg.term)] : name;
          this.#try(term, price + bits, scoreOf, strokeOf, best);
        }
        yield 0;
      }
    }
  }

  #tryStamps(): void {
    const { objects } = this.inventory;
    for (const { rule, bits } of learnStamps(objects, this.budget)) {
      const strokes = objects.map(({ object, scene }) => stampOf(rule, object, scene));
      this.budget.spend(30 * objects.length * rule.marks.length);
      this.#try(
        rule,
        bits,
        (i) => this.#score(i, strokes[i]),
        (i) => strokes[i],
        this.#stamps,
      );
    }
  }

  /**
   * For each surface, in ten bits, the most changed cells that one ink gets right. An ink must agree
   * with every unchanged cell, but a changed one may still be put right by a higher layer.
   */
  #score(object: number, stroke: Stroke | undefined): number {
    if (!stroke?.length) return 0;
    const { colors, starts } = this.changes.targets;
    const start = starts[this.inventory.objects[object].demonstration];
    let onEmpty = ANY_INK;
    let onFilled = ANY_INK;
    hits.fill(0);
    for (let n = 0; n < stroke.length && onEmpty | onFilled; n++) {
      const was = this.changes.before[start + (stroke[n] >> 4)];
      const color = colors[start + (stroke[n] >> 4)];
      const isAsDrawn = +(color === (stroke[n] & 15));
      if (was !== color) {
        hits[(was ? 11 : 0) + color]++;
        hits[(was ? 11 : 0) + AS_DRAWN] += isAsDrawn;
      } else if (was) onFilled &= (1 << color) | (isAsDrawn << AS_DRAWN);
      else onEmpty &= 1 | (isAsDrawn << AS_DRAWN);
    }
    let [any, empty, filled] = [0, 0, 0];
    for (let ink = 0; ink <= AS_DRAWN; ink++) {
      // Almost any stroke can erase, so that counts for less.
      const over = ink ? hits[11 + ink] : (hits[11] + 3) >> 2;
      if (((onEmpty & onFilled) >> ink) & 1) any = Math.max(any, hits[ink] + over);
      if ((onEmpty >> ink) & 1) empty = Math.max(empty, hits[ink]);
      if ((onFilled >> ink) & 1) filled = Math.max(filled, over);
    }
    return Math.min(any, 1023) | (Math.min(empty, 1023) << 10) | (Math.min(filled, 1023) << 20);
  }

  /** Keeps an action if it gets many changed cells right for its cost. */
  #try(
    action: Deed["action"],
    cost: number,
    scoreOf: (i: number) => number,
    strokeOf: (i: number) => Stroke | undefined,
    ofAction: Shortlist<Sketch>,
  ): void {
    const { objects } = this.inventory;
    const promises = [0, 0, 0];
    for (let i = 0; i < objects.length; i++) {
      const score = scoreOf(i);
      promises[0] += score & 1023;
      promises[1] += (score >> 10) & 1023;
      promises[2] += score >> 20;
    }
    this.budget.spend(500 + 25 * objects.length);
    SURFACES.forEach((on, s) => {
      const bits = cost + s;
      const isUseful = promises[s] > (s ? promises[0] : 0);
      if (!isUseful || (bits + 4) / promises[s] >= Math.max(this.#best.bar, ofAction.bar)) return;

      const [marks, ends, reach] = [[] as number[], [0], noBits(this.changes.targets.size)];
      objects.forEach(({ demonstration }, i) => {
        const start = this.changes.targets.starts[demonstration];
        const looksRight = (scoreOf(i) >> (10 * s)) & 1023;
        for (const mark of strokeOf(i) ?? []) {
          if (!isOn(on, this.changes.before[start + (mark >> 4)])) continue;
          marks.push(16 * start + mark);
          if (looksRight) put(reach, start + (mark >> 4));
        }
        ends.push(marks.length);
      });
      this.budget.spend(3000 + 15 * marks.length);
      const key = hashOf(marks, hashOf(ends));
      const twin = this.#sketchOf.get(key);
      if (twin && twin.bits <= bits) {
        if (twin.rivals.length < 4)
          twin.rivals.push({ rule: { action, on }, bits: bits - twin.bits });
        return;
      }
      const sketch = {
        action,
        on,
        bits,
        marks: Int32Array.from(marks),
        ends: Int32Array.from(ends),
        reach,
        rivals: [],
      };
      // Where several objects draw one cell, it counts once.
      const rank = (bits + 4) / Math.min(promises[s], shared(reach, this.changes.changed));
      if (rank < Math.max(this.#best.bar, ofAction.bar)) this.#sketchOf.set(key, sketch);
      for (const list of [this.#best, ofAction]) list.offer(sketch, rank);
    });
  }
}
