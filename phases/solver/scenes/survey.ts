/**
 * Finds the actions that would draw something useful. It works backwards: an object draws once for
 * each value that an argument may have, and that drawing is scored against the output. A term then
 * costs only a look-up for each object, so the search is a sum over values, not a product of terms.
 */
import type { Pause, Prices, Proposal } from "../family.ts";
import { kindsOfChange } from "../invariants.ts";
import type { Column } from "../language/enumerator.ts";
import { holesOf } from "../language/term.ts";
import { type Bits, has, noBits, put, shared } from "../lists/bits.ts";
import type { Targets } from "../lists/targets.ts";
import { countBits } from "../pictures/rows.ts";
import { hashOf, least, mix, NONE, range, Shortlist, sum } from "../tools.ts";
import type { Stroke } from "./actions/strokes.ts";
import { ACTIONS, type Drawing, isOn, SURFACES } from "./drawing.ts";
import { ANY_INK, AS_DRAWN, type Inventory } from "./inventory.ts";
import { learnStamps, stampOf } from "./stamps.ts";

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
  /** Tries the same action with other arguments. */
  vary?(): void;
}

/** An action, as it is tried: what each object draws, how well, and the list of its like. */
interface Attempt extends Pick<Sketch, "action" | "bits" | "vary"> {
  strokeOf(object: number): Stroke | undefined;
  scoreOf(object: number): number;
  readonly peers: Shortlist<Sketch>;
}

/** The best sketches are kept, and a few of each action, so that a rule's smaller layers are not crowded out. */
const [MOST_SKETCHES, MOST_OF_ONE_ACTION] = [50, 2];
/** How many cells each ink gets right: [empty or filled, ink]. */
const hits = new Int32Array(2 * 11);

/** For each action, the score of each stroke drawn so far. Many objects are in several segmentations. */
export type Scores = Map<string, Map<number, number>>;

/** A dearer action must do some good in the demonstration with most kinds of change, or is dropped at once. */
const CHEAP_BITS = 7;
const DEAREST_ACTION = 14;
/** So many of the best sketches are tried with every term in the place of each argument. */
const VARIED = 6;

/** The useful actions of one inventory's objects. */
export class Survey {
  readonly #best = new Shortlist<Sketch>(MOST_SKETCHES);
  /** The best of each action, and of the stamps. */
  readonly #peers = new Map<string, Shortlist<Sketch>>();
  readonly #sketchOf = new Map<number, Sketch>();
  /** For each object, a hash that is the same in every segmentation. */
  readonly #identities: number[];
  /** The objects of the demonstration on which dear actions are tried first. */
  readonly #scouts: number[];

  constructor(
    readonly inventory: Inventory,
    private readonly targets: Targets,
    private readonly scores: Scores,
  ) {
    const { objects, spans } = inventory;
    this.#identities = objects.map(({ object, demonstration }) =>
      mix(mix(object.pattern, object.cells[0]), demonstration),
    );
    const kinds = targets.pairs.map((pair) => kindsOfChange(pair).size);
    const scouted = least(spans.keys(), (d) => countBits(spans[d]) - 1000 * kinds[d]) ?? 0;
    this.#scouts = range(objects.length).filter((i) => has(spans[scouted], i));
  }

  get sketches(): Sketch[] {
    return [...new Set([this.#best, ...this.#peers.values()].flatMap(({ items }) => items))];
  }

  /** Tries every action with every way to fill its holes, the cheapest first. */
  *search(prices: Prices): Generator<Pause> {
    const { inventory } = this;
    const actions = Object.entries(ACTIONS).map(([name, { bits }]) => {
      const holes = holesOf(name);
      const price = Math.max(holes.length ? 3 : 0, prices(name, bits));
      return { holes, price, perform: this.#performer(name, price) };
    });
    for (let band = 0; band <= DEAREST_ACTION; band++) {
      yield* inventory.grow(Math.max(5, band - 2));
      if (band === CHEAP_BITS) this.#tryStamps();
      for (const { holes, price, perform } of actions) {
        const ways = inventory.terms.fill(holes, band - 1 - price, band - price);
        for (const { args } of ways) perform(args);
        if (ways.length) yield 0;
      }
      // With its other argument right, an action shows which value each object needs.
      for (const { vary } of band < CHEAP_BITS ? [] : this.#best.items.slice(0, VARIED)) {
        vary?.();
        yield 0;
      }
    }
  }

  /** Gives a function that tries an action with some arguments, unless it has been tried with them. */
  #performer(name: string, price: number): (args: readonly Column[]) => void {
    const { objects, budget, terms, segmentation } = this.inventory;
    const [{ draw, work }, holes, tried] = [ACTIONS[name], holesOf(name), new Set<number>()];
    // The slow actions look through all the objects, and so depend on the segmentation.
    const scores = this.scores.getOrInsert(work >= 3000 ? name + segmentation : name, new Map());
    const peers = this.#peers.getOrInsert(name, new Shortlist(MOST_OF_ONE_ACTION));
    const perform = (args: readonly Column[]) => {
      budget.spend(400 + 25 * this.#scouts.length);
      if (tried.size === tried.add(mix(mix(0, args[0]?.id), args[1]?.id)).size) return;
      const [first, second] = args.map(({ values }) => values);
      const strokeOf = (i: number) => {
        const [a, b, { object, scene }] = [
          first ? first[i] : 0,
          second ? second[i] : 0,
          objects[i],
        ];
        const stroke = a === NONE || b === NONE ? undefined : draw(object, scene, a, b);
        budget.spend(200 + work + 20 * (stroke?.length ?? 0));
        return stroke;
      };
      const scoreOf = (i: number) => {
        let a = first ? first[i] : 0;
        if (holes[0] === "object" && a !== NONE)
          a = this.#identities[i - objects[i].object.index + a];
        const key = mix(mix(this.#identities[i], a), second ? second[i] : 0);
        return scores.get(key) ?? scores.getOrInsert(key, this.#score(i, strokeOf(i)));
      };
      const bits = price + sum(args, (arg) => arg.bits);
      if (bits > CHEAP_BITS && !this.#scouts.some(scoreOf)) return;
      function vary(): void {
        for (const [i, hole] of holes.entries())
          for (const other of terms.fill([hole], -1, Infinity))
            perform(args.with(i, other.args[0]));
      }
      const action = args.length ? [name, ...args.map(({ term }) => term)] : name;
      this.#try({ action, bits, vary, scoreOf, strokeOf, peers });
    };
    return perform;
  }

  #tryStamps(): void {
    const { objects, budget } = this.inventory;
    const peers = this.#peers.getOrInsert("stamps", new Shortlist(8));
    for (const { rule: action, bits } of learnStamps(objects, budget)) {
      const strokes = objects.map(({ object, scene }) => stampOf(action, object, scene));
      budget.spend(30 * objects.length * action.marks.length);
      const scoreOf = (i: number) => this.#score(i, strokes[i]);
      this.#try({ action, bits, scoreOf, strokeOf: (i) => strokes[i], peers });
    }
  }

  /**
   * For each surface, in ten bits, the most changed cells that one ink gets right. An ink must agree
   * with every unchanged cell, but a changed one may still be put right by a higher layer.
   */
  #score(object: number, stroke: Stroke | undefined): number {
    if (!stroke?.length) return 0;
    const { colors, before, starts } = this.targets;
    const start = starts[this.inventory.objects[object].demonstration];
    let onEmpty = ANY_INK;
    let onFilled = ANY_INK;
    hits.fill(0);
    for (let n = 0; n < stroke.length && onEmpty | onFilled; n++) {
      const was = before[start + (stroke[n] >> 4)];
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
  #try({ action, bits: cost, vary, scoreOf, strokeOf, peers }: Attempt): void {
    const [{ objects, budget }, { size, starts, before, changed }] = [this.inventory, this.targets];
    const promises = [0, 0, 0];
    for (let i = 0; i < objects.length; i++) {
      const score = scoreOf(i);
      for (let s = 0; s < 3; s++) promises[s] += (score >> (10 * s)) & 1023;
    }
    budget.spend(500 + 25 * objects.length);
    SURFACES.forEach((on, s) => {
      const [bits, bar] = [cost + s, Math.max(this.#best.bar, peers.bar)];
      if (promises[s] <= (s ? promises[0] : 0) || (bits + 4) / promises[s] >= bar) return;
      const [marks, ends, reach] = [[] as number[], [0], noBits(size)];
      objects.forEach(({ demonstration }, i) => {
        const [start, looksRight] = [starts[demonstration], (scoreOf(i) >> (10 * s)) & 1023];
        for (const mark of strokeOf(i) ?? []) {
          if (!isOn(on, before[start + (mark >> 4)])) continue;
          marks.push(16 * start + mark);
          if (looksRight) put(reach, start + (mark >> 4));
        }
        ends.push(marks.length);
      });
      budget.spend(3000 + 15 * marks.length);
      const key = hashOf(marks, hashOf(ends));
      const twin = this.#sketchOf.get(key);
      if (twin && twin.bits <= bits) {
        if (twin.rivals.length < 4)
          twin.rivals.push({ rule: { action, on }, bits: bits - twin.bits });
        return;
      }
      const strokes = { marks: Int32Array.from(marks), ends: Int32Array.from(ends) };
      const sketch = { action, on, bits, vary, ...strokes, reach, rivals: [] };
      // Where several objects draw one cell, it counts once.
      const rank = (bits + 4) / Math.min(promises[s], shared(reach, changed));
      if (rank < bar) this.#sketchOf.set(key, sketch);
      for (const list of [this.#best, peers]) list.offer(sketch, rank);
    });
  }
}
