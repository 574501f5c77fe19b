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
    const [top, left] = [row * (height + gap), column * (width + gap)];
    const panel = crop(grid, { top, left, height, width });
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
  const isRight = (i: number) =>
    open.every(({ colors, target }) => [clear, target].includes(colors[i]));
  for (const _ of samples[0].colors) {
    const top = range(samples[0].colors.length).find((i) => !order.includes(i) && isRight(i));
    if (top === undefined) break;
    order.push(top);
    open = open.filter(({ colors }) => colors[top] === clear);
  }
  const fits = open.every(({ target }) => target === clear);
  return fits ? [{ rule: { order, clear }, bits: order.length + (clear && 3) }] : [];
}

function fitCut({ demonstrations }: Problem, cut: Cut): Proposal<Rule>[] {
  const samples: Sample[] = [];
  for (const { input, output } of demonstrations) {
    const panels = cutUp(input, cut);
    if (!panels || !sameShape(panels[0], output)) return [];
    for (const [i, target] of output.cells.entries())
      samples.push({ colors: panels.map(({ cells }) => cells[i]), target });
  }
  const kinds = distinct(samples, ({ colors, target }) => `${colors}>${target}`);
  const found = [...fitTruth(kinds), ...COLORS.flatMap((clear) => fitOrder(kinds, clear))];
  const extra = (cut.folded ? 10 : 6) + 200 / samples.length; // A few cells fit some rule by chance.
  return found.map(({ rule, bits }) => ({ rule: { ...cut, ...rule }, bits: bits + extra }));
}

function describeCombination(rule: Combination): string {
  const numbers = (panels: readonly number[]) => listed(panels.map((i) => `${i + 1}`));
  if ("order" in rule)
    return `pile up panels ${numbers(rule.order)}, the first on top, and look through ${colorName(rule.clear)}`;
  const filledIn = (key: string) => `(${numbers(range(key.length).filter((i) => +key[i]))})`;
  const cases = [...Map.groupBy(Object.keys(rule.truth), (key) => rule.truth[key])];
  const told = cases.map(
    ([color, keys]) => `${colorName(color)} for ${listed(keys.map(filledIn), "or")}`,
  );
  return `paint each place by which panels are filled there: ${told.join("; ")}`;
}

/** Truth tables and overlays of equal panels. */
export const panels: Family<Rule> = {
  name: "panels",
  search(problem, budget) {
    budget.spend(2e5);
    const [{ input, output }] = problem.demonstrations;
    return [0, 1, 2].flatMap((gap) => {
      const rows = (input.height + gap) / (output.height + gap);
      const columns = (input.width + gap) / (output.width + gap);
      if (rows % 1 || columns % 1 || rows * columns < 2 || rows * columns > MOST_PANELS) return [];
      return [false, true].flatMap((folded) => fitCut(problem, { rows, columns, gap, folded }));
    });
  },
  apply(rule, input) {
    const parts = cutUp(input, rule);
    if (!parts) return undefined;
    return makeGrid(parts[0], (y, x) => {
      const colors = parts.map(({ cells, width }) => cells[y * width + x]);
      if ("truth" in rule) return rule.truth[truthKey(colors)] ?? 0;
      return colors[rule.order.find((i) => colors[i] !== rule.clear) ?? MOST_PANELS] ?? rule.clear;
    });
  },
  describe(rule) {
    const { rows, columns, gap, folded } = rule;
    const cut = `cut the input into ${rows} × ${columns} equal panels, ${gap} apart, and number them in reading order`;
    const fold = folded ? "; flip them as if the input were folded onto the first" : "";
    return [cut + fold, describeCombination(rule)];
  },
  steps: (rule, input) =>
    (cutUp(input, rule) ?? []).map((grid, i) => ({ label: `panel ${i + 1}`, grid, line: 0 })),
};
