/** Symmetry repair: hidden or spoilt cells are restored from the grid's own shifts, mirrors and turns. */
import type { Grid, Pair } from "../../arc/mod.ts";
import { boxAround, cellsWhere, crop, palette, sameShape } from "../../arc/mod.ts";
import { type Family, keepsSize, type Step } from "../family.ts";
import { changedCells } from "../invariants.ts";
import { cellOf, OUTSIDE, rowOf, type Vector } from "../steps.ts";
import { COLORS, cellsOf, least, NONE, range, remembered } from "../tools.ts";
import { colorName, stepWords } from "../words.ts";

interface Repair {
  /** The colour that hides cells; "any", to find it in each grid; or "noise", for no one colour. */
  readonly hidden: number | "any" | "noise";
  /** Whether the output is only the box around the restored cells. */
  readonly patch: boolean;
}

/** Takes (y, x) to (a·y + b·x + dy, c·y + d·x + dx). */
type Motion = readonly [a: number, b: number, c: number, d: number, dy: number, dx: number];

/** Every shift, mirror and turn that takes some of the grid onto itself. */
function motionsOf({ height, width }: Grid): Motion[] {
  const motions: Motion[] = [];
  const span = (from: number, to: number) => range(to - from + 1).map((i) => i + from);
  for (const dy of span(1 - height, height - 1)) {
    motions.push([-1, 0, 0, 1, height - 1 + dy, 0]);
    for (const dx of span(1 - width, width - 1)) {
      if (dy || dx) motions.push([1, 0, 0, 1, dy, dx]);
      if (2 * Math.abs(dy) > height || 2 * Math.abs(dx) > width) continue;
      motions.push([-1, 0, 0, -1, height - 1 + dy, width - 1 + dx]);
      motions.push([0, 1, -1, 0, dy, width - 1 + dx], [0, -1, 1, 0, height - 1 + dy, dx]);
    }
  }
  for (const d of span(1 - width, width - 1)) {
    const far = width - 1 + d;
    motions.push([1, 0, 0, -1, 0, far], [0, 1, 1, 0, d, -d], [0, -1, -1, 0, far, far]);
  }
  return motions;
}

function moved(grid: Grid, m: Motion, cell: number): number {
  const y = rowOf(grid, cell);
  const x = cell - y * grid.width;
  return cellOf(grid, m[0] * y + m[1] * x + m[4], m[2] * y + m[3] * x + m[5]);
}

/** The motions under which known cells agree, but for a share of them, best supported first. */
function symmetries(grid: Grid, hidden: number, tolerance: number): Motion[] {
  const { cells } = grid;
  // A stride that is prime and large visits cells from all over the grid, so misfits show early.
  const known = range(cells.length)
    .map((i) => (i * 997) % cells.length)
    .filter((cell) => cells[cell] !== hidden);
  const found: [Motion, number][] = [];
  for (const motion of motionsOf(grid)) {
    let agree = 0;
    let differ = 0;
    let colors = 0;
    for (let i = 0; i < known.length && differ <= tolerance * (agree + 20); i++) {
      const other = moved(grid, motion, known[i]);
      if (other === OUTSIDE || other === known[i] || cells[other] === hidden) continue;
      if (cells[other] !== cells[known[i]]) differ++;
      else {
        agree++;
        colors |= 1 << cells[other];
      }
    }
    const isVaried = (colors & (colors - 1)) !== 0;
    if (differ <= tolerance * agree && isVaried && 8 * agree >= known.length)
      found.push([motion, agree - 3 * differ]);
  }
  return found.sort((a, b) => b[1] - a[1]).map(([motion]) => motion);
}

/** Copies through the symmetries into the hidden cells, until nothing changes. */
function uncover(grid: Grid, hidden: number): Grid {
  const motions = symmetries(grid, hidden, 0);
  const cells = grid.cells.slice();
  let open = cellsOf(grid, hidden);
  for (let before = Infinity; open.length < before; ) {
    before = open.length;
    for (const motion of motions) {
      for (const cell of open) cells[cell] = cells[moved(grid, motion, cell)] ?? hidden;
      open = open.filter((cell) => cells[cell] === hidden);
    }
  }
  return { ...grid, cells };
}

/** Each cell takes the colour of most of its images under the best near-symmetries. */
function denoise(grid: Grid): Grid {
  const motions = symmetries(grid, NONE, 0.45).slice(0, 24);
  const cells = grid.cells.map((own, cell) => {
    const votes = COLORS.map((color): number => (color === own ? 1.5 : 0));
    for (const other of motions.map((motion) => moved(grid, motion, cell)))
      if (other !== OUTSIDE) votes[grid.cells[other]]++;
    return votes.indexOf(Math.max(...votes));
  });
  return { ...grid, cells };
}

const repairsOf = remembered((_: Grid) => new Map<Repair["hidden"], Grid>());

function repair(grid: Grid, hidden: Repair["hidden"]): Grid {
  return repairsOf(grid).getOrInsertComputed(hidden, () => {
    if (hidden === "noise") return denoise(denoise(grid));
    if (hidden !== "any") return uncover(grid, hidden);
    // The hiding colour is the one that can be removed most completely.
    const remains = (color: number) =>
      cellsOf(repair(grid, color), color).length / cellsOf(grid, color).length;
    return repair(grid, least(palette(grid), remains) ?? 0);
  });
}

/** The colours that could be hiding something in a demonstration. */
function suspects({ input, output }: Pair): number[] {
  const fitsOutput = (color: number) => sameShape(boxAround(cellsOf(input, color), input), output);
  if (!sameShape(input, output)) return palette(input).filter(fitsOutput);
  const changed = new Set(input.cells.filter((color, i) => color !== output.cells[i]));
  return changed.size === 1 ? [...changed] : [];
}

/** A whole grid's best mirror axis of each kind, and its shortest periods, for a reader. */
function symmetriesOf(grid: Grid): Pick<Step, "label" | "axes"> {
  const { height, width } = grid;
  const found = symmetries(grid, NONE, 0);
  const ofKind = (kind: string) => found.filter((motion) => motion.slice(0, 4).join() === kind);
  const axis = (kind: string, ends: (dy: number, dx: number) => Record<"from" | "to", Vector>) =>
    ofKind(kind)
      .slice(0, 1)
      .map((motion) => ends(motion[4], motion[5]));
  const shifts = ofKind("1,0,0,1").filter(([, , , , dy, dx]) => dy > 0 || (dy === 0 && dx > 0));
  const steps = shifts.slice(0, 2).map(([, , , , dy, dx]) => stepWords(dy, dx));
  return {
    label: steps.length ? `it repeats when moved ${steps.join(", or ")}` : "its mirror axes",
    axes: [
      ...axis("-1,0,0,1", (dy) => ({ from: [(dy + 1) / 2, 0], to: [(dy + 1) / 2, width] })),
      ...axis("1,0,0,-1", (_, dx) => ({ from: [0, (dx + 1) / 2], to: [height, (dx + 1) / 2] })),
      ...axis("0,1,1,0", (dy) => ({ from: [dy, 0], to: [dy + width, width] })),
      ...axis("0,-1,-1,0", (dy) => ({ from: [dy + 1, 0], to: [dy + 1 - width, width] })),
    ],
  };
}

/** Repairs by symmetry. */
export const symmetry: Family<Repair> = {
  name: "symmetry",
  *search(problem, budget) {
    const each = problem.demonstrations.map(suspects);
    const patch = !keepsSize(problem);
    const options: Repair["hidden"][] = COLORS.filter((c) => each.every((own) => own.includes(c)));
    if (options.length === 0 && each.every(({ length }) => length)) options.push("any");
    if (!patch) options.push("noise");
    // One demonstration is enough to rule an option out.
    const pair = least(problem.demonstrations, ({ input }) => input.cells.length) as Pair;
    const { input, output } = pair;
    for (const hidden of options) {
      const work = (hidden === "any" ? 4e4 : 1.2e4) * input.cells.length;
      yield hidden === "noise" ? work : work / 8;
      budget.spend(work);
      const result = symmetry.apply({ hidden, patch }, input);
      if (result && 2 * changedCells({ input: result, output }) < changedCells(pair))
        yield { rule: { hidden, patch }, bits: typeof hidden === "number" ? 10 : 13 };
    }
  },
  apply({ hidden, patch }, input) {
    const whole = repair(input, hidden);
    if (!patch) return whole;
    const restored = cellsWhere(input, (color, i) => color === hidden || color !== whole.cells[i]);
    return restored.length ? crop(whole, boxAround(restored, input)) : undefined;
  },
  describe: ({ hidden, patch }) => [
    hidden === "noise"
      ? "find the shifts, mirrors and turns that nearly map the grid onto itself, and give each cell the colour that most of its images have"
      : `${hidden === "any" ? "one colour" : colorName(hidden)} hides some cells: give each the colour that it must have under the shifts, mirrors and turns that map the rest of the grid onto itself`,
    ...(patch ? ["keep only the box around the restored cells"] : []),
  ],
  steps({ hidden }, input) {
    const repaired = repair(input, hidden);
    return [
      { ...symmetriesOf(repaired), grid: input, line: 0 },
      { label: "", grid: repaired, line: 0 },
    ];
  },
};
