/**
 * The search for read-outs. It works backwards: the output says how many objects there are, and what
 * colour and length each needs, and those are looked up among the tests and terms.
 */
import { crop, type Grid, sameGrid, sameShape } from "../../arc/mod.ts";
import type { Family, Pause, Problem, Proposal } from "../family.ts";
import { areaOf, keepsSize, resume } from "../family.ts";
import type { Comparison } from "../language/comparisons.ts";
import type { Column } from "../language/enumerator.ts";
import { both, has, shared } from "../lists/bits.ts";
import type { Condition } from "../lists/conditions.ts";
import { type InkChoice, type Inventory, inventoriesOf } from "../scenes/inventory.ts";
import type { Chart, Layout, Readout } from "../scenes/readout.ts";
import {
  AS_THEY_LIE,
  CUTS,
  describeReadout,
  JOINS,
  LAYOUTS,
  lattice,
  readOut,
} from "../scenes/readout.ts";
import { columnOf, rowOf, type Vector } from "../steps.ts";
import { count, distinct, NONE, range, Shortlist, sum } from "../tools.ts";

/** What one object must become. */
type Item = Readonly<Record<"color" | "length", number>>;

/** The outputs, read as charts. `items` has a list for each demonstration. */
interface Reading extends Pick<Chart, "layout" | "size"> {
  readonly items: readonly (readonly Item[])[];
}

/** Any grid can be read a cell at a time, so only a small one is. */
const MOST_ITEMS = { listed: 30, asTheyLie: 100 };
const DEAREST = 45;
const BREADTH = [3, 0].map((pursued) => ({ tests: Infinity, pursued }));

/** The items of an output, if it has this layout. */
function itemsIn(output: Grid, { slot, along }: Layout): Item[] | undefined {
  const items: Item[] = [];
  const places = [...output.cells].map((color, i) => [
    rowOf(output, i),
    columnOf(output, i),
    color,
  ]);
  for (const [y, x, color] of places) {
    const [at, own] = [slot(y, x, output), items[slot(y, x, output)] ?? { color, length: 0 }];
    if (at !== NONE) items[at] = color ? { color, length: own.length + 1 } : own;
  }
  const isRight = places.every(([y, x, color]) => {
    const item = items[slot(y, x, output)];
    return color === (item && (!along || along(y, x, output) < item.length) ? item.color : 0);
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
    if (layout === AS_THEY_LIE) return keepsSize(problem) ? [] : [{ layout, items }];
    const tight = how.size ? [{ layout, items }] : [];
    const drawn = items.map((list) => list.slice(0, list.findLastIndex(({ color }) => color) + 1));
    if (keepsSize(problem)) return [{ layout, items: drawn, size: "the input's" }];
    return isFixed ? [{ layout, items: drawn, size: { height, width } }, ...tight] : tight;
  });
  return distinct(readings, ({ layout, items }) => JSON.stringify([layout === AS_THEY_LIE, items]));
}

/** A condition's members, for each demonstration, in reading order and then by each rank. */
function* ordersOf(inventory: Inventory, { tests: where, members, bits }: Condition<Comparison>) {
  const { segmentation, objects, columns, spans, budget } = inventory;
  const lists = spans.map((span) =>
    range(objects.length).filter((i) => has(span, i) && has(members, i)),
  );
  yield { rule: { segmentation, where }, bits, lists };
  if (lists.every(({ length }) => length < 2)) return;
  for (const rank of columns.filter(({ type }) => type === "rank").slice(0, 120)) {
    budget.spend(2000 + 200 * sum(lists, ({ length }) => length));
    const sorted = lists.map((list) => list.toSorted((a, b) => rank.values[a] - rank.values[b]));
    yield {
      rule: { segmentation, where, order: rank.term },
      bits: bits + rank.bits,
      lists: sorted,
    };
  }
}

/** Whether an image is the output, or with a step one of several that follow each other in it. */
function occurs(image: Grid, output: Grid, step?: Vector): boolean {
  if (!step || sameShape(image, output)) return !step && sameGrid(image, output);
  const at = (n: number) => crop(output, { ...image, top: n * step[0], left: n * step[1] }, 10);
  const [across, along] = step[0] ? (["width", "height"] as const) : (["height", "width"] as const);
  return (
    image[across] === output[across] && range(output[along]).some((n) => sameGrid(image, at(n)))
  );
}

function* cutouts(inventory: Inventory): Generator<Proposal<Readout>> {
  const { objects, tests, spans, budget } = inventory;
  for (const [c, [cut, cutOut]] of Object.entries(CUTS).entries()) {
    const images = objects.map(({ object, scene }) => cutOut(object, scene));
    budget.spend(sum(images, (image) => 1500 + 30 * (image?.cells.length ?? 0)));
    for (const [joined, step] of Object.entries(JOINS)) {
      const good = inventory.where(({ output }, i) => images[i] && occurs(images[i], output, step));
      if (spans.some((span) => !shared(span, good))) continue;
      const all = inventory.everyone(inventory.bits + 5 + c + (step ? 3 : 0));
      const bad = both(all.members, good, true);
      const narrowed = tests.narrow(all, { good, bad, worth: 80 }, BREADTH);
      const conditions = [all, ...narrowed].flatMap((found) => [
        found,
        ...found.rivals.map(({ rule, bits }) => ({
          ...found,
          tests: rule,
          bits: found.bits + bits,
        })),
      ]);
      for (const { rule, bits, lists } of conditions.flatMap((it) => [
        ...ordersOf(inventory, it),
      ])) {
        const taken = lists.map((list) => list.slice(0, step ? undefined : 1));
        const isRight = taken.every((list) => list.length && list.every((i) => has(good, i)));
        if (isRight) yield { rule: { ...rule, cut, joined }, bits };
      }
    }
  }
}

function* charts(inventory: Inventory, { items, ...chart }: Reading): Generator<Proposal<Readout>> {
  const { objects, tests, spans, columns, budget } = inventory;
  const isLattice = chart.layout === AS_THEY_LIE;
  const all = inventory.everyone(inventory.bits + 8 + (chart.size ? 2 : 0));
  const counting = (isCounted: (item: Item) => unknown) => {
    const counts = items.map((list) => count(list, isCounted));
    return tests.counting(all, spans, counts);
  };
  const conditions = [
    ...(isLattice ? [all, ...counting((it) => it.color)] : []),
    ...counting(Boolean),
  ];
  const isPlain = items.every((list) => list.every((item) => Bun.deepEquals(item, list[0])));
  const slotsOf = (list: number[]) =>
    isLattice ? lattice(list.map((i) => objects[i].object)).slots : range(list.length);

  for (const found of conditions.slice(0, isPlain ? 16 : 6)) {
    const orders = ordersOf(inventory, found).take(isLattice || isPlain ? 1 : 200);
    for (const { rule, bits, lists } of orders) {
      const members = lists.flat();
      const wanted = lists.flatMap((list, d) => slotsOf(list).map((slot) => items[d][slot]));
      if (!members.length || !wanted.every(Boolean)) continue;
      // Some order suits some table by chance, so sorted objects must keep their own colours.
      const keepColors = members.every((i, n) => objects[i].object.color === wanted[n].color);
      if ("order" in rule && !keepColors) continue;
      const inks = new Int32Array(objects.length);
      for (const [n, i] of members.entries()) inks[i] = 1 << wanted[n].color;
      budget.spend(1e4 + 20 * columns.length);
      const suits = ({ bitOf }: InkChoice) => members.every((i) => inks[i] === 1 << bitOf(i));
      const suited = inventory.inksFor(inks, members).filter(suits);
      const isLength = ({ type, values }: Column) =>
        type === "number" && members.every((i, n) => values[i] === wanted[n].length);
      const lengths = LAYOUTS[chart.layout].along ? columns.filter(isLength).slice(0, 2) : [];
      for (const { ink, bits: inkBits } of suited.sort((a, b) => a.bits - b.bits).slice(0, 2)) {
        for (const { term: length, bits: extra } of [{ term: undefined, bits: 0 }, ...lengths])
          yield { rule: { ...rule, ...chart, ink, length }, bits: bits + inkBits + extra };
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

    const [best, tried] = [new Shortlist<Proposal<Readout>>(8), new Set<string>()];
    function check(draft: Proposal<Readout>): void {
      if (draft.bits >= Math.min(DEAREST, best.bar)) return;
      if (tried.size === tried.add(JSON.stringify(draft.rule)).size) return;
      const fits = demonstrations.every(({ input, output }) => {
        budget.spend(3e4 + 30 * output.cells.length);
        return Bun.deepEquals(readOut(draft.rule, input), output);
      });
      if (fits) best.offer(draft, draft.bits);
    }
    function* searchOf(inventory: Inventory): Generator<Pause> {
      for (const dearest of [4, 6, 8, 10, 12]) {
        yield* inventory.grow(dearest);
        if (!keepsSize(problem)) cutouts(inventory).forEach(check);
        for (const reading of readings) charts(inventory, reading).forEach(check);
      }
    }

    using held = new DisposableStack();
    const inventories = inventoriesOf(problem, budget, prices);
    const searches = inventories.map(({ inventory }) => searchOf(held.use(inventory)));
    for (let work = 2e6; work < 1e9; work *= 3) {
      for (const [i, { share }] of inventories.entries()) {
        yield* resume(searches[i], share * work, budget);
        yield* best.items.slice();
      }
    }
  },
  apply: readOut,
  describe: describeReadout,
};
