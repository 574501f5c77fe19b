/** Panels: the input is several pictures of the output's size, which are combined cell by cell. */
import { crop, type Grid, makeGrid, type Symmetry, sameShape, transform } from "../../arc/mod.ts";
import type { Family, Problem, Proposal } from "../family.ts";
import { COLORS, distinct, range } from "../tools.ts";
import { colorName, listed } from "../words.ts";

interface Cut {
  readonly rows: number;
  readonly columns: number;
  /** The thickness of the lines between panels. */
  readonly gap: number;
  /** Whether every other panel is mirrored, as if the input were folded. */
  readonly folded: boolean;
}

type Combination =
  /** By which panels are filled at a cell, written as 0s and 1s. */
  | { readonly truth: Record<string, number> }
  /** The panels from the top down, and the colour through which lower ones show. */
  | { readonly order: readonly number[]; readonly clear: number };

type Rule = Cut & Combination;

const MOST_PANELS = 9;
const FOLDS: Symmetry[] = ["identity", "reflect_h", "reflect_v", "rot180"];

function cutUp(grid: Grid, { rows, columns, gap, folded }: Cut): Grid[] | undefined {
  const [height, width] = [(grid.height + gap) / rows - gap, (grid.width + gap) / columns - gap];
  if (![height, width].every((side) => Number.isInteger(side) && side > 0)) return undefined;
  return range(rows * columns).map((i) => {
    const [row, column] = [Math.floor(i / columns), i % columns];
    const panel = crop(grid, {
      top: row * (height + gap),
      left: column * (width + gap),
      height,
      width,
    });
    return folded ? transform(panel, FOLDS[2 * (row % 2) + (column % 2)]) : panel;
  });
}

/** What the panels show at one place, and what the output has there. */
interface Sample {
  readonly colors: readonly number[];
  readonly target: number;
}

const truthKey = (colors: readonly number[]): string => colors.map(Math.sign).join("");

function fitTruth(samples: readonly Sample[]): Proposal<Combination>[] {
  const truth = Object.fromEntries(samples.map(({ colors, target }) => [truthKey(colors), target]));
  const fits = samples.every(({ colors, target }) => truth[truthKey(colors)] === target);
  return fits ? [{ rule: { truth }, bits: 1.5 * Object.keys(truth).length }] : [];
}

/** A panel can go on top if it is right wherever it shows. What it covers is then settled. */
function fitOrder(samples: readonly Sample[], clear: number): Proposal<Combination>[] {
  const order: number[] = [];
  let open = samples;
  for (const _ of samples[0].colors) {
    const top = range(samples[0].colors.length).find(
      (panel) =>
        !order.includes(panel) &&
        open.every(({ colors, target }) => colors[panel] === clear || colors[panel] === target),
    );
    if (top === undefined) break;
    order.push(top);
    open = open.filter(({ colors }) => colors[top] === clear);
  }
  return open.every(({ target }) => target === clear)
    ? [{ rule: { order, clear }, bits: order.length + (clear && 3) }]
    : [];
}

function fitCut({ demonstrations }: Problem, cut: Cut): Proposal<Rule>[] {
  const samples: Sample[] = [];
  for (const { input, output } of demonstrations) {
    const panels = cutUp(input, cut);
    if (!panels || !sameShape(panels[0], output)) return [];
    output.cells.forEach((target, i) => {
      samples.push({ colors: panels.map(({ cells }) => cells[i]), target });
    });
  }
  const kinds = distinct(samples, ({ colors, target }) => `${colors}>${target}`);
  return [...fitTruth(kinds), ...COLORS.flatMap((clear) => fitOrder(kinds, clear))].map(
    ({ rule, bits }) => ({
      rule: { ...cut, ...rule },
      // A few cells fit some rule by chance.
      bits: bits + (cut.folded ? 10 : 6) + 200 / samples.length,
    }),
  );
}

/** Truth tables and overlays of equal panels. */
export const panels: Family<Rule> = {
  name: "panels",
  search(problem, budget) {
    budget.spend(2e5);
    const [{ input, output }] = problem.demonstrations;
    return [0, 1, 2].flatMap((gap) => {
      const [rows, columns] = [
        (input.height + gap) / (output.height + gap),
        (input.width + gap) / (output.width + gap),
      ];
      if (!Number.isInteger(rows) || !Number.isInteger(columns)) return [];
      if (rows * columns < 2 || rows * columns > MOST_PANELS) return [];
      return [false, true].flatMap((folded) => fitCut(problem, { rows, columns, gap, folded }));
    });
  },
  apply(rule, input) {
    const parts = cutUp(input, rule);
    if (!parts) return undefined;
    return makeGrid(parts[0], (y, x) => {
      const colors = parts.map(({ cells, width }) => cells[y * width + x]);
      if ("truth" in rule) return rule.truth[truthKey(colors)] ?? 0;
      return (
        rule.order.map((panel) => colors[panel]).find((color) => color !== rule.clear) ?? rule.clear
      );
    });
  },
  describe(rule) {
    const { rows, columns, gap, folded } = rule;
    const cut = `cut the input into ${rows} × ${columns} equal panels, ${gap} apart, and number them in reading order`;
    const filledIn = (key: string) =>
      `(${listed([...key].flatMap((bit, i) => (+bit ? `${i + 1}` : [])))})`;
    return [
      folded ? `${cut}; flip them as if the input were folded onto the first` : cut,
      "truth" in rule
        ? `paint each place by which panels are filled there: ${[
            ...Map.groupBy(Object.keys(rule.truth), (key) => rule.truth[key]),
          ]
            .map(([color, keys]) => `${colorName(color)} for ${listed(keys.map(filledIn), "or")}`)
            .join("; ")}`
        : `pile up panels ${listed(rule.order.map((panel) => `${panel + 1}`))}, the first on top, and look through ${colorName(rule.clear)}`,
    ];
  },
  steps: (rule, input) =>
    (cutUp(input, rule) ?? []).map((grid, i) => ({ label: `panel ${i + 1}`, grid, line: 0 })),
};
