/**
 * Cell tables: up to three features of a cell decide what becomes of it. A cell takes a fixed colour
 * or copies a feature that is a colour, as when it stays as it is.
 */
import { COLOR_COUNT, type Grid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import {
  areaOf,
  type Family,
  inputsOf,
  keepsSize,
  type Pause,
  type Prices,
  type Problem,
  type Proposal,
} from "../family.ts";
import { codesOf } from "../language/comparisons.ts";
import { type Column, Enumerator } from "../language/enumerator.ts";
import { Language, type Row, type Term } from "../language/term.ts";
import { CELLS, DEAREST_ARGUMENT } from "../layers/features.ts";
import { targetsOf } from "../lists/decision-list.ts";
import { chainPicture, OPERATIONS } from "../pictures/operations.ts";
import { atCorner, framed, gridOf, popCount } from "../pictures/picture.ts";
import { contextOf } from "../pictures/pieces.ts";
import { least, NONE, range, rowsFor, Shortlist, sum } from "../tools.ts";
import { colorName, listed } from "../words.ts";

/** A colour, or a term whose colour is copied. */
type Action = number | Term;

interface Table {
  readonly features: readonly Term[];
  /** By the features' values, joined with commas. */
  readonly entries: Record<string, Action>;
  readonly otherwise: Action;
}

/** A column without its values, which take more room than their codes. */
type Feature = Pick<Column, "term" | "type" | "bits"> & ReturnType<typeof codesOf>;

/** What one operation makes of the input is a feature too. */
const LANGUAGE = new Language({
  ...CELLS.rows,
  ...rowsFor(
    OPERATIONS,
    (name, { bits }): Record<string, Row<Grid>> => ({
      [`its colour after the step “${name}”`]: {
        type: "colour",
        bits: bits + 1,
        run(grid) {
          const picture = chainPicture([name], contextOf(grid));
          return new Int32Array(
            picture ? gridOf(framed(picture, atCorner(grid))).cells : grid.cells.map(() => 0),
          );
        },
      },
    }),
  ),
});

/** In each round, the dearest feature, and the most that a table's features may cost together. */
const ROUNDS = [
  [7, 13],
  [8, 15],
  [9, 17],
  [10, 19],
  [11, 21],
  [11, 24],
];

/** Ten colours and this many features to copy make the 32 bits of a set of actions. */
const COPIED = 22;
const MOST_KEYS = 1 << 16;
const MOST_GROUPS = 160;

/** The cells of all the inputs, demonstrations first, and what may be done to each. */
class Cells {
  readonly actions: Proposal<Action>[];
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
    columns: readonly Feature[],
    private readonly budget: Budget,
  ) {
    const { size, colors, starts } = targetsOf(problem.demonstrations);
    const own = problem.demonstrations.flatMap(({ input }) => [...input.cells]);
    const changed = range(size).filter((i) => own[i] !== colors[i]);
    const useful = new Shortlist<Feature>(COPIED - 1);
    for (const column of columns.slice(1).filter(({ type }) => type === "colour")) {
      const right = sum(changed, (i) => +(column.levels[column.codes[i]] === colors[i]));
      useful.offer(column, column.bits - (30 * right) / (changed.length + 1));
    }
    budget.spend(200 * size + 2 * columns.length * changed.length);
    const copied = [columns[0], ...useful.items];
    this.actions = [
      ...range(COLOR_COUNT).map((rule) => ({ rule, bits: 3 })),
      ...copied.map(({ term, bits }) => ({ rule: term, bits })),
    ];
    this.#allowed = Int32Array.from(colors, (color, i) =>
      copied.reduce(
        (bits, { codes, levels }, k) => bits | (+(levels[codes[i]] === color) << (COLOR_COUNT + k)),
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
  tabulate(columns: readonly Feature[]): Proposal<Table> {
    const groups = new Map<number, { cell: number; open: number; seenIn: number }>();
    const total = columns[0].codes.length;
    for (let i = 0; i < total; i++) {
      let key = 0;
      for (const { codes, levels } of columns) key = key * levels.length + codes[i];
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
      const { rule: action, bits: actionBits } = this.actions[index];
      bits += actionBits;
      for (const { cell, open, seenIn } of otherwise === undefined ? [] : rest) {
        if (!((open >>> index) & 1)) continue;
        entries[columns.map(({ codes, levels }) => levels[codes[cell]]).join()] = action;
        // Leave one demonstration out, and an entry that only it shows would have been missed.
        bits += columns.length + (popCount(seenIn) > 1 ? 1 : 4);
      }
      otherwise ??= action;
      rest = rest.filter(({ open }) => !((open >>> index) & 1));
    }
    // Values that only a query has are guesses, the worse the more often the default was wrong.
    bits += (8 * unseen * Object.keys(entries).length) / (groups.size - unseen);
    return {
      rule: { features: columns.map(({ term }) => term), entries, otherwise: otherwise ?? 0 },
      bits,
    };
  }
}

function* search(
  problem: Problem,
  budget: Budget,
  prices: Prices,
): Generator<Proposal<Table> | Pause> {
  if (!keepsSize(problem)) return;
  yield 6000 * areaOf(problem);
  const terms = new Enumerator(LANGUAGE, inputsOf(problem), budget, prices, DEAREST_ARGUMENT);
  const columns: Feature[] = [];
  const best = new Shortlist<Proposal<Table>>(5);
  /** A table that fits needs no further feature. */
  const fitted = new Set<number>();
  let spentBits = 0;

  for (const [dearest, total] of ROUNDS) {
    const known = columns.length;
    for (const column of terms.grow(dearest)) {
      columns.push({ term: column.term, type: column.type, bits: column.bits, ...codesOf(column) });
      budget.spend(8 * column.values.length);
      yield 0;
    }
    const cells = new Cells(problem, columns, budget);
    const nothing = { codes: new Uint16Array(columns[0].codes.length), levels: [0], bits: 0 };

    function attempt(i: number, j = NONE, k = NONE): void {
      const [a, b, c] = [columns[i], columns[j] ?? nothing, columns[k] ?? nothing];
      const bits = a.bits + b.bits + c.bits;
      if ((i < known && bits <= spentBits) || 8 + bits >= best.bar) return;
      if (a.levels.length * b.levels.length * c.levels.length > MOST_KEYS) return;
      if (
        fitted.has(i) ||
        fitted.has(j) ||
        fitted.has(k) ||
        fitted.has(1e4 * (i + 1) + j) ||
        fitted.has(1e4 * (i + 1) + k) ||
        fitted.has(1e4 * (j + 1) + k)
      )
        return;
      if (!cells.agree(a.codes, b.codes, c.codes, b.levels.length, c.levels.length)) return;
      const table = cells.tabulate([i, j, k].flatMap((index) => columns[index] ?? []));
      best.offer(table, table.bits);
      if (k === NONE) fitted.add(j === NONE ? i : 1e4 * (i + 1) + j);
    }

    for (const [i, { bits }] of columns.entries()) {
      attempt(i);
      for (let j = 0; j < i && bits + columns[j].bits <= total; j++) {
        attempt(i, j);
        for (let k = 0; k < j && bits + columns[j].bits + columns[k].bits <= total; k++)
          attempt(i, j, k);
      }
      yield 0;
    }
    spentBits = total;
    yield* best.items;
  }
}

/** Tables from a cell's features to its colour. */
export const tables: Family<Table> = {
  name: "tables",
  search,
  apply({ features, entries, otherwise }, input) {
    const keys = features.map((term) => LANGUAGE.evaluate(term, input));
    const copied = new Map<Term, Int32Array>();
    const valuesOf = (term: Term) =>
      copied.getOrInsertComputed(term, () => LANGUAGE.evaluate(term, input));
    const cells = input.cells.map((own, i) => {
      const action = entries[keys.map((values) => values[i]).join()] ?? otherwise;
      const color = typeof action === "number" ? action : valuesOf(action)[i];
      return color === NONE ? own : color;
    });
    return { ...input, cells };
  },
  describe({ features, entries, otherwise }) {
    const words = (action: Action) =>
      typeof action === "number"
        ? `paint it ${colorName(action)}`
        : action === "its colour"
          ? "leave it as it is"
          : `give it ${LANGUAGE.describe(action)}`;
    const cases = [...Map.groupBy(Object.keys(entries), (key) => words(entries[key]))];
    if (cases.length === 0) return [`for each cell of the input, ${words(otherwise)}`];
    const answers = (key: string) =>
      `(${key
        .split(",")
        .map((value, i) => LANGUAGE.show(features[i], +value))
        .join("; ")})`;
    return [
      `for each cell of the input, find ${features.map((term) => LANGUAGE.describe(term)).join("; and ")}`,
      ...cases.map(([action, keys]) => `if you find ${listed(keys.map(answers), "or")}, ${action}`),
      `otherwise, ${words(otherwise)}`,
    ];
  },
};
