/** Connected groups of cells. */
import { type Box, boxAround, type Grid } from "./grid.ts";

/** A group of cells that touch. */
export interface Component {
  /** Row-major indices into the grid. The first is the topmost, leftmost cell. */
  readonly cells: readonly number[];
  /** The colour of the first cell, and with `byColor` of them all. */
  readonly color: number;
  readonly box: Box;
}

/** Which cells join into a component. */
export interface ComponentOptions {
  /** The colour that belongs to no component. Default 0. */
  background?: number;
  /** Whether cells that touch at a corner join. Default false. */
  diagonal?: boolean;
  /** Whether only cells of one colour join. Default false. */
  byColor?: boolean;
}

/** The grid's components, in row-major order of their first cells. */
export function components(grid: Grid, options: ComponentOptions = {}): Component[] {
  const { background = 0, diagonal = false, byColor = false } = options;
  const { height, width, cells: colors } = grid;
  const seen = new Uint8Array(colors.length);
  const found: Component[] = [];

  for (let first = 0; first < colors.length; first++) {
    const color = colors[first];
    if (seen[first] || color === background) continue;
    seen[first] = 1;
    const cells = [first];
    // The list grows while we walk it: a breadth-first flood.
    for (let i = 0; i < cells.length; i++) {
      const y = Math.floor(cells[i] / width);
      const x = cells[i] % width;
      for (let ny = Math.max(y - 1, 0); ny <= Math.min(y + 1, height - 1); ny++) {
        const reach = diagonal || ny === y ? 1 : 0;
        for (let nx = Math.max(x - reach, 0); nx <= Math.min(x + reach, width - 1); nx++) {
          const next = ny * width + nx;
          const joins = byColor ? colors[next] === color : colors[next] !== background;
          if (seen[next] || !joins) continue;
          seen[next] = 1;
          cells.push(next);
        }
      }
    }
    found.push({ cells, color, box: boxAround(cells, grid) });
  }
  return found;
}
