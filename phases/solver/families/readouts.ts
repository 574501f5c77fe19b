/**
 * The search for read-outs. It works backwards: the output says how many objects there are, and what
 * colour and length each needs, and those are looked up among the tests and terms.
 */
import { crop, type Grid, sameGrid, sameShape } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import { areaOf, type Family, keepsSize, type Problem, type Proposal } from "../family.ts";
import type { Comparison } from "../language/comparisons.ts";
import { bitsWhere, both, has, shared } from "../lists/bits.ts";
import type { Condition } from "../lists/conditions.ts";
import { type Inventory, inventoriesOf } from "../scenes/inventory.ts";
import {
  AS_THEY_LIE,
  type Chart,
  CUTS,
  describeReadout,
  JOINS,
  LAYOUTS,
  type Layout,
  lattice,
  type Readout,
  readOut,
} from "../scenes/readout.ts";
import { distinct, NONE, range, Shortlist, sum, type Vector } from "../tools.ts";

/** What one object must become. */
interface Item {
  readonly color: number;
  readonly length: number;
}

/** The outputs, read as charts. `items` has a list for each demonstration. */
interface Reading extends Pick<Chart, "layout" | "size"> {
  readonly items: readonly (readonly Item[])[];
}

/** Any grid can be read a cell at a time, so only a small one is. */
const MOST_ITEMS = { listed: 30, asTheyLie: 100 };
const DEAREST = 45;
const BREADTH = [
  { tests: Infinity, pursued: 3 },
  { tests: Infinity, pursued: 0 },
];

/** The items of an output, if it has this layout. */
function itemsIn(output: Grid, { slot, along }: Layout): Item[] | undefined {
  const items: Item[] = [];
  const places = range(output.cells.length).map((i) => [
    Math.floor(i / output.width),
    i % output.width,
  ]);
  const slots = places.map(([y, x]) => slot(y, x, output));
  for (const [i, color] of output.cells.entries()) {
    if (slots[i] === NONE) continue;
    items[slots[i]] ??= { color, length: 0 };
    if (color) items[slots[i]] = { color, length: items[slots[i]].length + 1 };
  }
  const isRight = places.every(([y, x], i) => {
    const item = items[slots[i]];
    const isCovered = item && (!along || along(y, x, output) < item.length);
    return output.cells[i] === (isCovered ? item.color : 0);
  });
  return isRight ? items : undefined;
}

/** The different ways in which all the outputs can be read as charts. */
function readingsOf(problem: Problem): Reading[] {
  const outputs = problem.demonstrations.map(({ output }) => output);
  const { height, width } = outputs[0];
  const isFixed = outputs.every((output) => sameShape(output, outputs[0]));
  const readings = Object.entries(LAYOUTS).flatMap(([layout, how]): Reading[] => {
    const items = outputs.map((output) => itemsIn(output, how));
    const most = layout === AS_THEY_LIE ? MOST_ITEMS.asTheyLie : MOST_ITEMS.listed;
    if (!items.every((list) => !!list) || items.some(({ length }) => length > most)) return [];
    const tight = how.size || layout === AS_THEY_LIE ? [{ layout, items }] : [];
    if (layout === AS_THEY_LIE) return keepsSize(problem) ? [] : tight;
    const drawn = items.map((list) => list.slice(0, list.findLastIndex(({ color }) => color) + 1));
    if (keepsSize(problem)) return [{ layout, items: drawn, size: "the input's" }];
    return isFixed ? [{ layout, items: drawn, size: { height, width } }, ...tight] : tight;
  });
  return distinct(readings, ({ layout, items }) => JSON.stringify([layout === AS_THEY_LIE, items]));
}

/** A condition's members, for each demonstration, in reading order and then by each rank. */
function* ordersOf(inventory: Inventory, condition: Condition<Comparison>, budget: Budget) {
  const { segmentation, objects, columns, spans } = inventory;
  const { tests: where, members, bits } = condition;
  const lists = spans.map((span) =>
    range(objects.length).filter((i) => has(span, i) && has(members, i)),
  );
  yield { rule: { segmentation, where }, bits, lists };
  if (lists.every(({ length }) => length < 2)) return;
  for (const { term, values, bits: extra } of columns
    .filter(({ type }) => type === "rank")
    .slice(0, 120)) {
    budget.spend(2000 + 200 * sum(lists, ({ length }) => length));
    const sorted = lists.map((list) => list.toSorted((a, b) => values[a] - values[b]));
    yield { rule: { segmentation, where, order: term }, bits: bits + extra, lists: sorted };
  }
}

/** Whether an image is the output, or with a step one of several that follow each other in it. */
function occurs(image: Grid, output: Grid, step?: Vector): boolean {
  if (!step || sameShape(image, output)) return !step && sameGrid(image, output);
  const at = (n: number) => crop(output, { ...image, top: n * step[0], left: n * step[1] }, 10);
  const isFlush = step[0] ? image.width === output.width : image.height === output.height;
  return (
    isFlush && range(step[0] ? output.height : output.width).some((n) => sameGrid(image, at(n)))
  );
}

function* cutouts(inventory: Inventory, budget: Budget): Generator<Proposal<Readout>> {
  const { objects, tests, spans } = inventory;
  for (const [c, [cut, cutOut]] of Object.entries(CUTS).entries()) {
    const images = objects.map(({ object, scene }) => cutOut(object, scene));
    budget.spend(sum(images, (image) => 1500 + 30 * (image?.cells.length ?? 0)));
    for (const [joined, step] of Object.entries(JOINS)) {
      const good = bitsWhere(
        objects.length,
        (i) => images[i] && occurs(images[i], objects[i].output, step),
      );
      if (spans.some((span) => !shared(span, good))) continue;
      const everyone = inventory.everyone(inventory.bits + 6 + c + (step ? 3 : 0));
      const narrowed = tests.narrow(
        everyone,
        good,
        both(everyone.members, good, true),
        80,
        BREADTH,
        budget,
      );
      const conditions = [everyone, ...narrowed].flatMap((found) => [
        found,
        ...found.rivals.map(({ rule, bits }) => ({
          ...found,
          tests: rule,
          bits: found.bits + bits,
        })),
      ]);
      for (const found of conditions) {
        for (const { rule, bits, lists } of ordersOf(inventory, found, budget)) {
          const taken = lists.map((list) => list.slice(0, step ? undefined : 1));
          if (taken.every((list) => list.length && list.every((i) => has(good, i))))
            yield { rule: { ...rule, cut, joined }, bits };
        }
      }
    }
  }
}

function* charts(
  inventory: Inventory,
  { items, ...chart }: Reading,
  budget: Budget,
): Generator<Proposal<Readout>> {
  const { objects, tests, spans, columns } = inventory;
  const isLattice = chart.layout === AS_THEY_LIE;
  const everyone = inventory.everyone(inventory.bits + 8 + (chart.size ? 2 : 0));
  const counting = (isCounted: (item: Item) => unknown) =>
    tests.counting(
      everyone,
      spans,
      items.map((list) => list.filter(isCounted).length),
      budget,
    );
  const conditions = [
    ...(isLattice ? [everyone, ...counting(({ color }) => color)] : []),
    ...counting(() => true),
  ];
  const isPlain = items.every((list) => list.every((item) => Bun.deepEquals(item, list[0])));

  for (const found of conditions.slice(0, isPlain ? 16 : 6)) {
    for (const { rule, bits, lists } of ordersOf(inventory, found, budget).take(
      isLattice || isPlain ? 1 : 200,
    )) {
      const slotsOf = (list: number[]) =>
        isLattice ? lattice(list.map((i) => objects[i].object)).slots : range(list.length);
      const [members, wanted] = [
        lists.flat(),
        lists.flatMap((list, d) => slotsOf(list).map((slot) => items[d][slot])),
      ];
      if (!members.length || !wanted.every(Boolean)) continue;
      // Some order suits some table by chance, so sorted objects must keep their own colours.
      if ("order" in rule && members.some((i, n) => objects[i].object.color !== wanted[n].color))
        continue;
      const inks = new Int32Array(objects.length);
      for (const [n, i] of members.entries()) inks[i] = 1 << wanted[n].color;
      budget.spend(1e4 + 20 * columns.length);
      const suited = inventory
        .inksFor(inks, members)
        .filter(({ bitOf }) => members.every((i) => inks[i] === 1 << bitOf(i)));
      const lengths = columns.filter(
        ({ type, values }) =>
          type === "number" && members.every((i, n) => values[i] === wanted[n].length),
      );
      for (const { ink, bits: inkBits } of suited.sort((a, b) => a.bits - b.bits).slice(0, 2)) {
        yield { rule: { ...rule, ...chart, ink }, bits: bits + inkBits };
        for (const { term, bits: lengthBits } of LAYOUTS[chart.layout].along
          ? lengths.slice(0, 2)
          : [])
          yield {
            rule: { ...rule, ...chart, ink, length: term },
            bits: bits + inkBits + lengthBits,
          };
      }
    }
  }
}

/** Objects, picked and sorted. */
export const readouts: Family<Readout> = {
  name: "readouts",
  *search(problem, budget, prices) {
    const { demonstrations } = problem;
    const readings = readingsOf(problem);
    budget.spend(1000 * sum(demonstrations, ({ output }) => output.cells.length));
    if (keepsSize(problem) && readings.length === 0) return;
    yield 3000 * areaOf(problem);

    using held = new DisposableStack();
    const inventories = inventoriesOf(problem, held, budget, prices);
    const best = new Shortlist<Proposal<Readout>>(8);
    const tried = new Set<string>();
    function fits({ rule, bits }: Proposal<Readout>): boolean {
      if (
        bits >= Math.min(DEAREST, best.bar) ||
        tried.size === tried.add(JSON.stringify(rule)).size
      )
        return false;
      return demonstrations.every(({ input, output }) => {
        budget.spend(3e4 + 30 * output.cells.length);
        const result = readOut(rule, input);
        return result && sameGrid(result, output);
      });
    }

    for (const dearest of [6, 8, 10, 12]) {
      for (const inventory of inventories.filter(({ lag }) => dearest - lag > 3)) {
        yield* inventory.grow(dearest - inventory.lag);
        const sources = readings.map((reading) => charts(inventory, reading, budget));
        for (const drafts of keepsSize(problem)
          ? sources
          : [cutouts(inventory, budget), ...sources]) {
          for (const draft of drafts) if (fits(draft)) best.offer(draft, draft.bits);
          yield 0;
        }
        yield* best.items.slice();
      }
    }
  },
  apply: readOut,
  describe: describeReadout,
};
