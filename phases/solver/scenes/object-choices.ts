/** The demonstrations' objects under one segmentation: what they could draw, and which of them should. */
import type { Pair } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import type { Proposal } from "../family.ts";
import { type Bits, bitsWhere, has, noBits, put, shared } from "../lists/bits.ts";
import { type Breadth, type Signed, Tests } from "../lists/conditions.ts";
import { type Choice, joinCells, type Position, type Targets } from "../lists/decision-list.ts";
import { countBits, popCount } from "../pictures/picture.ts";
import { COLORS, hashOf, NONE, range, Shortlist, sum } from "../tools.ts";
import { ACTIONS } from "./actions/table.ts";
import { ATTRIBUTES } from "./attributes.ts";
import { addComparisons, type Column, type Comparison, codesOf, columnsOf } from "./columns.ts";
import { sceneOf } from "./scene.ts";
import { type Example, learnStamps, type Stamp, stampOf } from "./stamps.ts";
import type { Stroke } from "./stroke.ts";

/** The stroke's own colours, one colour, or an attribute: a colour itself, or by way of a table. */
export type Ink =
  "as drawn" | number | { readonly attribute: string; readonly table?: Record<number, number> };

/** Each object that passes every test draws something. */
export interface ObjectRule {
  /** The segmentation. Stored programs fix this field's name. */
  readonly notion: string;
  readonly where: readonly Signed<Comparison>[];
  readonly action: string | Stamp;
  readonly ink: Ink;
  /** Whether only the input's empty cells are drawn on. */
  readonly behind: boolean;
}

/** An object, and the number of its demonstration's first cell. */
interface PlacedObject extends Example {
  readonly start: number;
}

/** An action as all the objects perform it. */
interface Drawing extends Pick<ObjectRule, "action" | "behind"> {
  readonly bits: number;
  /** The strokes, end to end, over the numbers of the target cells. */
  readonly marks: Int32Array;
  /** Object i's stroke runs from ends[i] to ends[i + 1]. */
  readonly ends: Int32Array;
  /** Other actions that draw the same here, with what they cost more. */
  readonly rivals: Proposal<Pick<ObjectRule, "action" | "behind">>[];
}

/** A drawing with an ink, before it is known which objects perform it. */
interface InkedDrawing {
  readonly drawing: Drawing;
  readonly ink: Ink;
  readonly bits: number;
  /** The objects that would paint wanted cells and no wrong one, and those that would err. */
  readonly good: Bits;
  readonly bad: Bits;
  /** The objects that have this ink at all. */
  readonly able: Bits;
  readonly gain: number;
}

const LAYER_BITS = 4;
const MOST_DRAWINGS = 120;

const BREADTH: Breadth = [
  { tests: Infinity, pursued: 2 },
  { tests: Infinity, pursued: 0 },
];
/** Beside the ten colours, the bit that says that a stroke's own colours are right. */
const AS_DRAWN = 10;
const ANY_INK = (2 << AS_DRAWN) - 1;

/** Objects, tests and drawings for one problem. Declare it with `using`. */
export class ObjectChoices implements Disposable {
  readonly #objects: PlacedObject[];
  readonly #before: Uint8Array;
  readonly #columns: Column[];
  readonly #tests: Tests<Comparison>;
  readonly #drawings = new Shortlist<Drawing>(MOST_DRAWINGS);
  readonly #drawingOf = new Map<number, Drawing>();

  constructor(
    private readonly segmentation: string,
    pairs: readonly Pair[],
    private readonly targets: Targets,
    budget: Budget,
  ) {
    const inputs = pairs.map(({ input }) => input);
    const scenes = inputs.map((input) => sceneOf(input, segmentation));
    this.#objects = scenes.flatMap((scene, d) =>
      scene.objects.map((object) => ({
        object,
        scene,
        output: pairs[d].output,
        start: targets.starts[d],
      })),
    );
    this.#before = joinCells(inputs);
    this.#columns = columnsOf(ATTRIBUTES, scenes);
    this.#tests = new Tests(this.#objects.length, 2000);
    budget.spend(3e5 + 2e4 * this.#objects.length);
    addComparisons(this.#tests, this.#columns, budget);
    for (const { rule, bits } of learnStamps(this.#objects, budget)) {
      this.#tryAction(
        rule,
        bits,
        this.#objects.map(({ object, scene }) => stampOf(rule, object, scene)),
        budget,
      );
    }
    for (const [name, { bits, draw }] of CHEAPEST_FIRST) {
      if (budget.left)
        this.#tryAction(
          name,
          bits,
          this.#objects.map(({ object, scene }) => draw(object, scene)),
          budget,
        );
    }
  }

  /** Keeps an action if some objects would draw changed cells with it, and little that is wrong. */
  #tryAction(
    action: Drawing["action"],
    bits: number,
    strokes: (Stroke | undefined)[],
    budget: Budget,
  ): void {
    const [before, { colors }] = [this.#before, this.targets];
    const length = sum(strokes, (stroke) => stroke?.length ?? 0);
    budget.spend(2000 + 120 * strokes.length + 25 * length);
    for (const behind of [false, true]) {
      let promise = 0;
      let hidden = 0;
      strokes.forEach((stroke = [], i) => {
        const { start } = this.#objects[i];
        // Changed cells may be put right by a higher layer. The others must agree with some ink.
        let inks = ANY_INK;
        let changed = 0;
        for (let n = 0; n < stroke.length && inks; n++) {
          const cell = start + (stroke[n] >> 4);
          if (behind && before[cell]) hidden++;
          else if (before[cell] !== colors[cell]) changed++;
          else inks &= (1 << colors[cell]) | (+(colors[cell] === (stroke[n] & 15)) << AS_DRAWN);
        }
        if (inks && changed) promise += inks === 1 ? changed / 4 : changed;
      });
      const cost = bits + +behind;
      const rank = (cost + 4) / promise;
      if (!promise || (behind && !hidden) || rank >= this.#drawings.bar) continue;

      const [marks, ends] = [[] as number[], [0]];
      strokes.forEach((stroke = [], i) => {
        const { start } = this.#objects[i];
        for (const mark of stroke)
          if (!behind || !before[start + (mark >> 4)]) marks.push(16 * start + mark);
        ends.push(marks.length);
      });
      budget.spend(15 * length);
      const key = hashOf(marks, hashOf(ends));
      const twin = this.#drawingOf.get(key);
      if (twin && twin.bits <= cost) {
        twin.rivals.push({ rule: { action, behind }, bits: cost - twin.bits });
        continue;
      }
      const drawing = {
        action,
        behind,
        bits: cost,
        marks: Int32Array.from(marks),
        ends: Int32Array.from(ends),
        rivals: [],
      };
      this.#drawingOf.set(key, drawing);
      this.#drawings.offer(drawing, rank);
    }
  }

  /** The inks worth trying with a drawing. `inks` has, for each object, the bits of those that suit it. */
  #inksFor(
    inks: Int32Array,
    gains: Int32Array,
  ): { ink: Ink; bits: number; bitOf(i: number): number }[] {
    const gainers = range(inks.length).filter((i) => gains[i] && inks[i]);
    const useful = gainers.reduce((all, i) => all | inks[i], 0);
    const plain = [AS_DRAWN, ...COLORS]
      .filter((bit) => (useful >> bit) & 1)
      .map((bit) => ({
        ink: bit === AS_DRAWN ? ("as drawn" as const) : bit,
        bits: bit === AS_DRAWN ? 0 : bit ? 3 : 1,
        bitOf: () => bit,
      }));
    if (popCount(useful & ~(1 << AS_DRAWN)) < 2) return plain;

    const varied = this.#columns.flatMap((column) => {
      const { name: attribute, kind, bits, values } = column;
      const direct =
        kind === "colour" &&
        2 * sum(gainers, (i) => (values[i] >= 0 ? (inks[i] >> values[i]) & 1 : 0)) > gainers.length;
      const found = direct
        ? [{ ink: { attribute } as Ink, bits: bits + 1, bitOf: (i: number) => values[i] }]
        : [];
      const { codes, levels } = codesOf(column);
      if (levels.length >= inks.length) return found;
      const needs = new Int32Array(levels.length).fill(ANY_INK);
      for (const i of gainers) needs[codes[i]] &= inks[i] & ~(1 << AS_DRAWN);
      if (needs.includes(0)) return found;
      const colors = needs.map((need) => (need === ANY_INK ? NONE : 31 - Math.clz32(need)));
      const entries = levels
        .map((value, code) => [value, colors[code]])
        .filter(([, color]) => color !== NONE);
      return [
        ...found,
        {
          ink: { attribute, table: Object.fromEntries(entries) },
          bits: bits + 4 * entries.length,
          bitOf: (i: number) => colors[codes[i]],
        },
      ];
    });
    return [...plain, ...varied];
  }

  /** The drawings and inks that would gain most, if only the right objects performed them. */
  #trials({ undecided, wanted, worth }: Position, budget: Budget): InkedDrawing[] {
    const { colors } = this.targets;
    const count = this.#objects.length;
    const perCell = worth / countBits(wanted);
    const [inks, gains] = [new Int32Array(count), new Int32Array(count)];
    const counted = new Int32Array(colors.length);
    const trials = new Shortlist<InkedDrawing>(12);
    this.#drawings.items.forEach((drawing, serial) => {
      const { marks, ends } = drawing;
      let most = 0;
      for (let i = 0; i < count; i++) {
        let open = ANY_INK;
        for (let n = ends[i]; n < ends[i + 1] && open; n++) {
          const cell = marks[n] >> 4;
          if (has(undecided, cell))
            open &= (1 << colors[cell]) | (+(colors[cell] === (marks[n] & 15)) << AS_DRAWN);
        }
        // A cell that several objects paint counts for the first. Each of the others gains at least 1.
        let [fresh, any] = [0, 0];
        for (let n = ends[i]; n < ends[i + 1] && open; n++) {
          const cell = marks[n] >> 4;
          if (!has(wanted, cell)) continue;
          any = 1;
          if (counted[cell] !== serial + 1) fresh++;
          counted[cell] = serial + 1;
        }
        inks[i] = open;
        gains[i] = fresh || any;
        most += gains[i];
      }
      budget.spend(20 * count + 4 * marks.length);
      if (most === 0 || drawing.bits - perCell * most >= trials.bar) return;

      budget.spend(4000 + 300 * count);
      for (const { ink, bits, bitOf } of this.#inksFor(inks, gains)) {
        const able = bitsWhere(count, (i) => bitOf(i) !== NONE);
        const bad = bitsWhere(count, (i) => has(able, i) && !((inks[i] >> bitOf(i)) & 1));
        const good = bitsWhere(count, (i) => gains[i] && has(able, i) && !has(bad, i));
        const gain = gains.reduce((total, each, i) => total + each * has(good, i), 0);
        budget.spend(1000 + 30 * count);
        const cost = LAYER_BITS + drawing.bits + bits;
        // Many objects that err will take dear tests to leave out.
        const doubt = Math.min(10, 4 * Math.sqrt(countBits(bad)));
        if (gain)
          trials.offer(
            { drawing, ink, bits: cost, good, bad, able, gain },
            cost + doubt - perCell * gain,
          );
      }
    });
    return trials.items;
  }

  /** The best rules that get no undecided cell wrong. */
  choices(position: Position, budget: Budget): Choice<ObjectRule>[] {
    const perCell = position.worth / countBits(position.wanted);
    const best = new Shortlist<Choice<ObjectRule>>(5);
    for (const { drawing, ink, bits, good, bad, able, gain } of this.#trials(position, budget)) {
      const { action, behind, marks, ends } = drawing;
      for (const found of this.#tests.narrow(
        { tests: [], rivals: [], bits, members: able },
        good,
        bad,
        perCell * gain,
        BREADTH,
        budget,
      )) {
        const paints = noBits(this.targets.size);
        for (let i = 0; i < this.#objects.length; i++) {
          if (has(found.members, i))
            for (let n = ends[i]; n < ends[i + 1]; n++) put(paints, marks[n] >> 4);
        }
        budget.spend(3000 + 2 * marks.length);
        const layer = { notion: this.segmentation, where: found.tests, action, ink, behind };
        const rivals = [
          ...found.rivals.map(({ rule: where, bits }) => ({ rule: { ...layer, where }, bits })),
          ...drawing.rivals
            .slice(0, 4)
            .map(({ rule, bits }) => ({ rule: { ...layer, ...rule }, bits })),
        ];
        best.offer(
          { layer, bits: found.bits, paints, rivals },
          found.bits - perCell * shared(paints, position.wanted),
        );
      }
    }
    return best.items;
  }

  [Symbol.dispose](): void {
    this.#tests[Symbol.dispose]();
  }
}

const CHEAPEST_FIRST = Object.entries(ACTIONS).sort(([, a], [, b]) => a.bits - b.bits);
