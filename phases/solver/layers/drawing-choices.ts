/** From sketches to layers: which objects should draw, and in what colour. */
import type { Budget } from "../budget.ts";
import { type Bits, bitsWhere, has, noBits, put, shared } from "../lists/bits.ts";
import type { Breadth } from "../lists/conditions.ts";
import type { Choice, Position } from "../lists/decision-list.ts";
import type { Targets } from "../lists/targets.ts";
import { countBits } from "../pictures/rows.ts";
import type { Drawing, Ink } from "../scenes/drawing.ts";
import { ANY_INK, AS_DRAWN, type Inventory } from "../scenes/inventory.ts";
import type { Sketch, Survey } from "../scenes/survey.ts";
import { NONE, Shortlist } from "../tools.ts";
import type { Layer } from "./layer.ts";

/** A sketch with an ink, before it is known which objects perform it. */
interface Trial {
  readonly inventory: Inventory;
  readonly sketch: Sketch;
  readonly ink: Ink;
  readonly bits: number;
  /** The objects that would paint wanted cells and no wrong one, and those that would err. */
  readonly good: Bits;
  readonly bad: Bits;
  /** The objects that have this ink at all. */
  readonly able: Bits;
  /** What the cells that it could paint are worth, in bits. */
  readonly worth: number;
}

const LAYER_BITS = 4;
const BREADTH: Breadth = [
  { tests: Infinity, pursued: 2 },
  { tests: 2000, pursued: 0 },
];

/** For each object, the inks that get no undecided cell wrong, and how many wanted cells it paints. */
function suitedInks({ marks, ends }: Sketch, { undecided, wanted }: Position, { colors }: Targets) {
  const count = ends.length - 1;
  const [inks, gains] = [new Int32Array(count), new Int32Array(count)];
  const counted = noBits(colors.length);
  const gainers: number[] = [];
  for (let i = 0; i < count; i++) {
    let open = ANY_INK;
    for (let n = ends[i]; n < ends[i + 1] && open; n++) {
      const cell = marks[n] >> 4;
      if (has(undecided, cell))
        open &= (1 << colors[cell]) | (+(colors[cell] === (marks[n] & 15)) << AS_DRAWN);
    }
    // A cell that several objects paint counts for the first. Each of the others gains a little.
    let any = 0;
    for (let n = ends[i]; n < ends[i + 1] && open; n++) {
      const cell = marks[n] >> 4;
      if (!has(wanted, cell)) continue;
      any = 1;
      gains[i] += 1 - has(counted, cell);
      put(counted, cell);
    }
    inks[i] = open;
    if (any) gainers.push(i);
  }
  return { inks, gains, gainers, most: countBits(counted) };
}

/** The sketches and inks that would gain most, if only the right objects performed them. */
function trialsOf(
  surveys: Survey[],
  position: Position,
  targets: Targets,
  budget: Budget,
): Trial[] {
  const left = countBits(position.wanted);
  const perCell = position.worth / left;
  const trials = new Shortlist<Trial>(30);
  const hopes = surveys.flatMap(({ inventory, sketches }) =>
    sketches.map((sketch) => {
      const bits = LAYER_BITS + inventory.bits + sketch.bits;
      // An object's own cells are the one sketch that may be wanted without having changed.
      const gain = sketch.action === "its own cells" ? left : shared(sketch.reach, position.wanted);
      return { inventory, sketch, bits, hope: gain ? bits - perCell * gain : Infinity };
    }),
  );
  budget.spend(hopes.length * (200 + targets.size / 16));
  for (const { inventory, sketch, bits, hope } of hopes.sort((a, b) => a.hope - b.hope || 0)) {
    if (hope >= trials.bar) break;
    const { inks, gains, gainers, most } = suitedInks(sketch, position, targets);
    const count = inks.length;
    budget.spend(1000 + 20 * count + 4 * sketch.marks.length);
    if (most === 0 || bits - perCell * most >= trials.bar) continue;

    for (const { ink, bits: inkBits, bitOf } of inventory.inksFor(inks, gainers)) {
      const suits = (i: number) => bitOf(i) !== NONE && (inks[i] >> bitOf(i)) & 1;
      const gain = gainers.reduce((total, i) => (suits(i) ? total + gains[i] : total), 0);
      const cost = bits + inkBits;
      if (!gain || cost - perCell * gain >= trials.bar) continue;
      const able = bitsWhere(count, (i) => bitOf(i) !== NONE);
      const bad = bitsWhere(count, (i) => has(able, i) && !suits(i));
      const good = noBits(count);
      for (const i of gainers) if (suits(i)) put(good, i);
      budget.spend(1000 + 30 * count);
      // Many objects that err will take dear tests to leave out.
      const doubt = Math.min(12, 4 * Math.sqrt(countBits(bad)));
      const worth = perCell * gain;
      trials.offer(
        { inventory, sketch, ink, bits: cost, good, bad, able, worth },
        cost + doubt - worth,
      );
    }
  }
  return trials.items;
}

const layerOf = (drawing: Drawing): Layer => ({ paint: { drawing }, where: [] });

/** The best drawings that get no undecided cell wrong. */
export function drawingChoices(
  surveys: Survey[],
  position: Position,
  targets: Targets,
  budget: Budget,
) {
  const perCell = position.worth / countBits(position.wanted);
  const best = new Shortlist<Choice<Layer>>(12);
  for (const trial of trialsOf(surveys, position, targets, budget)) {
    const { inventory, sketch, ink } = trial;
    const [{ action, on, marks, ends }, { segmentation, tests, objects }] = [sketch, inventory];
    for (const found of tests.narrow(inventory.everyone(trial.bits, trial.able), trial, BREADTH)) {
      const paints = noBits(targets.size);
      for (let i = 0; i < objects.length; i++) {
        if (!has(found.members, i)) continue;
        for (let n = ends[i]; n < ends[i + 1]; n++) put(paints, marks[n] >> 4);
      }
      budget.spend(5000 + 2 * marks.length);
      const drawing = { segmentation, where: found.tests, action, ink, on };
      const rivals = [
        ...found.rivals.map(({ rule: where, bits }) => ({ rule: { where }, bits })),
        ...sketch.rivals,
        ...(on === "any" ? [{ rule: { on: "empty" as const }, bits: 2 }] : []),
      ].map(({ rule, bits }) => ({ rule: layerOf({ ...drawing, ...rule }), bits }));
      const selection = JSON.stringify([segmentation, found.tests]);
      const topic = { rule: selection, bits: 0.8 * (found.bits - trial.bits + inventory.bits) };
      const choice = { layer: layerOf(drawing), bits: found.bits, paints, rivals, topic };
      best.offer(choice, found.bits - perCell * shared(paints, position.wanted));
    }
  }
  return best.items;
}
