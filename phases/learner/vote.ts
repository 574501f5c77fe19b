/** Choosing the answers. Each step's drawing votes for the outputs that it shows for the queries. */
import { portable } from "../../engine/mod.ts";
import { type Grid, gridKey, makeGrid } from "../arc/mod.ts";
import { type Drawing, type Window, windowsOf } from "./reconstruction.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

/** The part of a drawing that shows one query's output: [1 + c, x, y], [x] and [y]. */
export type Sketch = Record<keyof Drawing, Float32Array>;

/** An answer to a whole puzzle. */
export interface Candidate {
  /** One for each query. */
  grids: Grid[];
  /** Its share of the vote. That ranks the candidates, but is not calibrated. */
  probability: number;
}

export interface Vote {
  /** A running average of the sketches, which votes too. */
  average: Sketch[];
  /** By the grids' keys. The last to have gained comes last. */
  totals: Map<string, { grids: Grid[]; total: number }>;
}

export function sketchesOf({ queries }: Task, drawing: State): Promise<Sketch[]> {
  const sketch = async (example: number): Promise<Sketch> => {
    const parts = [drawing.logits, drawing.rows, drawing.columns];
    const read = parts.map((part) => part.select(0, 1).select(0, example).data());
    const [logits, rows, columns] = await Promise.all(read);
    return { logits, rows, columns };
  };
  return Promise.all(Array.from({ length: queries }, (_, query) => sketch(query - queries)));
}

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

function bestWindow(mask: Float32Array, length?: number): Window {
  const windows = windowsOf(mask.length).filter((window) => !length || window.length === length);
  const scores = windows.map(({ start, length }) => sum([...mask.subarray(start, start + length)]));
  return windows[scores.indexOf(Math.max(...scores))];
}

/** The grids that the sketches show, and their doubt: the mean of -ln p of the chosen colours. */
export function decide(task: Task, sketches: Sketch[]): { grids: Grid[]; doubt: number } {
  const { x: X, y: Y } = task.lengths;
  let doubt = 0;
  const grids = sketches.map(({ logits, rows, columns }, query) => {
    const known = task.certain[1] ? task.shapes.at(query - task.queries)?.[1] : undefined;
    const [down, across] = [bestWindow(rows, known?.height), bestWindow(columns, known?.width)];
    return makeGrid({ height: down.length, width: across.length }, (x, y) => {
      const at = (down.start + x) * Y + across.start + y;
      const cell = task.colors.map((_, c) => logits[c * X * Y + at]);
      const top = Math.max(...cell);
      const surprise = portable.log(sum(cell.map((logit) => portable.exp(logit - top))));
      doubt += surprise / (down.length * across.length * task.queries);
      return task.colors[cell.indexOf(top)];
    });
  });
  return { grids, doubt };
}

/** A sure drawing counts for more than a doubtful one. Early and averaged ones count for little. */
export function cast(task: Task, vote: Vote, sketches: Sketch[], step: number): void {
  vote.average = sketches.map((sketch, query) => {
    const blend = (part: keyof Sketch): Float32Array =>
      sketch[part].map((value, i) => 0.97 * (vote.average[query]?.[part][i] ?? 0) + 0.03 * value);
    return { logits: blend("logits"), rows: blend("rows"), columns: blend("columns") };
  });
  for (const voter of [sketches, vote.average]) {
    const { grids, doubt } = decide(task, voter);
    const weight = portable.exp(-10 * doubt - (step < 150 ? 10 : 0) - (voter === sketches ? 0 : 4));
    const key = grids.map(gridKey).join();
    const total = weight + (vote.totals.get(key)?.total ?? 0);
    vote.totals.delete(key);
    vote.totals.set(key, { grids, total });
  }
}

/** The first `count`, best first. Of two with equal totals, the later to gain wins. */
export function leaders({ totals }: Vote, count: number): Candidate[] {
  const ranked = [...totals.values()].reverse().sort((a, b) => b.total - a.total);
  const all = sum(ranked.map(({ total }) => total));
  return ranked.slice(0, count).map(({ grids, total }) => ({ grids, probability: total / all }));
}
