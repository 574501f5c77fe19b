/**
 * Cell tables: up to three features of a cell decide what becomes of it. A cell takes a fixed colour
 * or copies a feature that is a colour, as when it stays as it is.
 */
import { COLOR_COUNT } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import { type Family, inputsOf, keepsSize, type Problem, type Proposal } from "../family.ts";
import { targetsOf } from "../lists/decision-list.ts";
import { chainPicture, OPERATIONS } from "../pictures/operations.ts";
import { atCorner, framed, gridOf, popCount } from "../pictures/picture.ts";
import { contextOf } from "../pictures/pieces.ts";
import { type Column, codesOf, columnsOf, featureColumns } from "../scenes/columns.ts";
import { FEATURES, type Feature } from "../scenes/features.ts";
import { least, NONE, named, range, rowsFor, Shortlist, sum } from "../tools.ts";

/** A colour, or the name of the feature to copy. */
type Action = number | string;

interface Table {
  readonly features: readonly string[];
  /** By the features' values, joined with commas. */
  readonly entries: Record<string, Action>;
  readonly otherwise: Action;
}

/** What one operation makes of the input is a feature too. */
const PIECES = rowsFor(
  OPERATIONS,
  (name, { bits }): Record<string, Feature> => ({
    [`colour after "${name}"`]: {
      kind: "colour",
      bits: bits + 1,
      of(grid) {
        const picture = chainPicture([name], contextOf(grid));
        return picture
          ? Int32Array.from(gridOf(framed(picture, atCorner(grid))).cells)
          : new Int32Array(grid.cells.length);
      },
    },
  }),
);
const ALL_FEATURES = { ...FEATURES, ...PIECES };

/** Ten colours and this many features to copy make the 32 bits of a set of actions. */
const COPIED = 22;
const MOST_KEYS = 1 << 16;
const MOST_GROUPS = 160;

/** The cells of all the inputs, demonstrations first, and what may be done to each. */
class Cells {
  readonly actions: Action[];
  /** For each cell of a demonstration, the actions that give its target, as bits. */
  readonly #allowed: Int32Array;
  readonly #demonstration: Uint8Array;
  /** The order in which cells are checked. Those that refute a table move to the front. */
  readonly #order: Int32Array;
  /** For each key: the actions that suit all its cells so far, which cell came first, and when. */
  readonly #open = new Int32Array(MOST_KEYS);
  readonly #first = new Int32Array(MOST_KEYS);
  readonly #stamps = new Int32Array(MOST_KEYS);
  #stamp = 0;

  constructor(
    problem: Problem,
    columns: readonly Column[],
    private readonly budget: Budget,
  ) {
    const { size, colors, starts } = targetsOf(problem.demonstrations);
    const own = columns[0].values;
    const changed = range(size).filter((i) => own[i] !== colors[i]);
    const useful = new Shortlist<Column>(COPIED - 1);
    for (const column of columns.slice(1).filter(({ kind }) => kind === "colour")) {
      useful.offer(
        column,
        column.bits -
          (30 * sum(changed, (i) => +(column.values[i] === colors[i]))) / (changed.length + 1),
      );
    }
    const copied = [columns[0], ...useful.items];
    this.actions = [...range(COLOR_COUNT), ...copied.map(({ name }) => name)];
    this.#allowed = Int32Array.from(colors, (color, i) =>
      copied.reduce(
        (bits, { values }, k) => bits | (+(values[i] === color) << (COLOR_COUNT + k)),
        1 << color,
      ),
    );
    this.#demonstration = colors.map((_, i) => starts.findLastIndex((start) => start <= i));
    this.#order = Int32Array.from(range(size));
  }

  /** Whether, in each group of cells with the same three codes, one action suits them all. */
  agree(a: Uint16Array, b: Uint16Array, c: Uint16Array, bLevels: number, cLevels: number): boolean {
    const [order, open, stamps, stamp] = [this.#order, this.#open, this.#stamps, ++this.#stamp];
    for (let n = 0, groups = 0; n < order.length; n++) {
      const i = order[n];
      const key = (a[i] * bLevels + b[i]) * cLevels + c[i];
      if (stamps[key] !== stamp) {
        stamps[key] = stamp;
        open[key] = -1;
        this.#first[key] = n;
        groups++;
      }
      open[key] &= this.#allowed[i];
      if (open[key] !== 0 && groups <= MOST_GROUPS) continue;
      this.#promote(this.#first[key]);
      this.#promote(n);
      this.budget.spend(60 + 5 * n);
      return false;
    }
    return true;
  }

  #promote(n: number): void {
    const cell = this.#order[n];
    this.#order[n] = this.#order[n >> 2];
    this.#order[n >> 2] = cell;
  }

  /** The table for features that `agree`, and its cost. */
  tabulate(columns: readonly Column[]): Proposal<Table> {
    const coded = columns.map(codesOf);
    const groups = new Map<number, { cell: number; open: number; seenIn: number }>();
    const total = columns[0].values.length;
    for (let i = 0; i < total; i++) {
      let key = 0;
      for (const { codes, levels } of coded) key = key * levels.length + codes[i];
      const group = groups.get(key) ?? groups.getOrInsert(key, { cell: i, open: -1, seenIn: 0 });
      if (i >= this.#allowed.length) continue;
      group.open &= this.#allowed[i];
      group.seenIn |= 1 << this.#demonstration[i];
    }
    this.budget.spend(25 * total + 1500 * groups.size);

    // The action that suits most groups is the default; the rest go to as few actions as can be.
    let rest = [...groups.values()].filter(({ seenIn }) => seenIn);
    const unseen = groups.size - rest.length;
    let bits = 4 + sum(columns, (column) => column.bits) + groups.size / 4;
    const entries: Record<string, Action> = {};
    let otherwise: Action | undefined;
    while (rest.length) {
      const suited = (action: number) => sum(rest, ({ open }) => (open >>> action) & 1);
      const index =
        least(
          range(this.actions.length),
          (k) => (k === COLOR_COUNT ? 0 : k < COLOR_COUNT ? 0.1 : 0.6) - suited(k),
        ) ?? 0;
      const action = this.actions[index];
      bits += typeof action === "number" ? 3 : named(ALL_FEATURES, action).bits;
      for (const { cell, open, seenIn } of otherwise === undefined ? [] : rest) {
        if (!((open >>> index) & 1)) continue;
        entries[columns.map(({ values }) => values[cell]).join()] = action;
        // Leave one demonstration out, and an entry that only it shows would have been missed.
        bits += columns.length + (popCount(seenIn) > 1 ? 1 : 4);
      }
      otherwise ??= action;
      rest = rest.filter(({ open }) => !((open >>> index) & 1));
    }
    // Values that only a query has are guesses, the worse the more often the default was wrong.
    bits += (8 * unseen * Object.keys(entries).length) / (groups.size - unseen);
    return {
      rule: { features: columns.map(({ name }) => name), entries, otherwise: otherwise ?? 0 },
      bits,
    };
  }
}

function search(problem: Problem, budget: Budget): Proposal<Table>[] {
  if (!keepsSize(problem)) return [];
  const inputs = inputsOf(problem);
  budget.spend(6e3 * sum(inputs, ({ cells }) => cells.length));
  const columns = [...featureColumns(inputs, budget), ...columnsOf(PIECES, inputs)].sort(
    (a, b) => a.bits - b.bits,
  );
  const coded = columns.map(codesOf);
  const cells = new Cells(problem, columns, budget);
  const best = new Shortlist<Proposal<Table>>(5);
  const nothing = { codes: new Uint16Array(columns[0].values.length), levels: [0] };
  const fitted = new Set<number>();

  function attempt(i: number, j = NONE, k = NONE): void {
    const [a, b, c] = [coded[i], coded[j] ?? nothing, coded[k] ?? nothing];
    if (a.levels.length * b.levels.length * c.levels.length > MOST_KEYS) return;
    // A table that fits needs no further feature.
    if (fitted.has(i) || fitted.has(j) || fitted.has(k) || fitted.has(1000 * (i + 1) + j)) return;
    if (8 + columns[i].bits + (columns[j]?.bits ?? 0) + (columns[k]?.bits ?? 0) >= best.bar) return;
    if (!cells.agree(a.codes, b.codes, c.codes, b.levels.length, c.levels.length)) return;
    const table = cells.tabulate(
      [i, j, k].filter((index) => index !== NONE).map((index) => columns[index]),
    );
    best.offer(table, table.bits);
    if (k === NONE) fitted.add(j === NONE ? i : 1000 * (i + 1) + j);
  }

  const count = columns.length;
  for (let i = 0; i < count; i++) attempt(i);
  for (let i = 1; i < count && budget.left; i++) for (let j = 0; j < i; j++) attempt(i, j);
  for (let k = 0; k < count; k++) {
    for (let i = k + 2; i < count && budget.left; i++)
      for (let j = k + 1; j < i; j++) attempt(i, j, k);
  }
  return best.items;
}

/** Tables from a cell's features to its colour. */
export const tables: Family<Table> = {
  name: "tables",
  search,
  apply({ features, entries, otherwise }, input) {
    const fields = new Map<string, Int32Array>();
    const valuesOf = (name: string) =>
      fields.getOrInsertComputed(name, () => named(ALL_FEATURES, name).of(input));
    const cells = input.cells.map((own, i) => {
      const action = entries[features.map((name) => valuesOf(name)[i]).join()] ?? otherwise;
      const color = typeof action === "number" ? action : valuesOf(action)[i];
      return color === NONE ? own : color;
    });
    return { ...input, cells };
  },
  describe({ features, entries, otherwise }) {
    const words = (action: Action) =>
      typeof action === "number" ? `paint colour ${action}` : `take "${action}"`;
    const keysOf = Map.groupBy(Object.keys(entries), (key) => entries[key]);
    return [
      `look up, for each cell, (${features.join("; ")})`,
      ...[...keysOf].map(([action, keys]) => `for (${keys.join("), (")}): ${words(action)}`),
      `otherwise: ${words(otherwise)}`,
    ];
  },
};
