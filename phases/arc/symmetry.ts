/** The eight rotations and reflections of a grid. */
import type { Grid } from "./grid.ts";

/** Each one mirrors the source's rows and columns or not, then transposes or not. */
const MOVES = {
  identity: { flipY: false, flipX: false, transpose: false },
  /** Clockwise. */
  rot90: { flipY: true, flipX: false, transpose: true },
  rot180: { flipY: true, flipX: true, transpose: false },
  rot270: { flipY: false, flipX: true, transpose: true },
  /** Left and right change places. */
  reflect_h: { flipY: false, flipX: true, transpose: false },
  /** Top and bottom change places. */
  reflect_v: { flipY: true, flipX: false, transpose: false },
  transpose: { flipY: false, flipX: false, transpose: true },
  anti_transpose: { flipY: true, flipX: true, transpose: true },
};

/** One of `SYMMETRIES`. */
export type Symmetry = keyof typeof MOVES;
/** The eight rotations and reflections, `identity` first. `reflect_h` exchanges left and right. */
export const SYMMETRIES = Object.keys(MOVES) as Symmetry[];

/** The grid, turned or mirrored. */
export function transform(grid: Grid, symmetry: Symmetry): Grid {
  const { flipY, flipX, transpose } = MOVES[symmetry];
  const [height, width] = transpose ? [grid.width, grid.height] : [grid.height, grid.width];

  // A symmetry reads the source from a starting corner, with a step for each axis.
  const corner = (flipY ? grid.cells.length - grid.width : 0) + (flipX ? grid.width - 1 : 0);
  const down = flipY ? -grid.width : grid.width;
  const across = flipX ? -1 : 1;
  const stepY = transpose ? across : down;
  const stepX = transpose ? down : across;

  const cells = new Uint8Array(height * width);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      cells[y * width + x] = grid.cells[corner + y * stepY + x * stepX];
    }
  }
  return { height, width, cells };
}
