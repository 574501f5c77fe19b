/**
 * What the signature arms see of a grid. The signature gives the figure up to turns, position and
 * colour names, and the metadata gives the size and the colours' counts. The grids that share a view
 * are its fibre.
 */
import {
  boundingBox,
  cellAt,
  colorCounts,
  crop,
  EMPTY_SIGNATURE,
  type Grid,
  gridKey,
  makeGrid,
  objectSignature,
  type Pair,
  type Shape,
  SYMMETRIES,
  type Symmetry,
  sameShape,
  transform,
} from "../arc/mod.ts";

/** All that the 28 numbers of metadata say beyond the signature. */
export interface Metadata extends Shape {
  readonly counts: readonly number[];
}

/** What the signature erases. */
export const GAUGES = ["orientation", "position", "colour"] as const;
/** One of `GAUGES`. */
export type Gauge = (typeof GAUGES)[number];

/** A grid's view. The last three are there only if they have been given back. */
export interface View extends Metadata {
  readonly signature: string;
  readonly orientation?: Symmetry;
  readonly position?: readonly [top: number, left: number];
  /** The colour of each role. */
  readonly colour?: readonly number[];
}

/** A demonstration, as an arm sees it. */
export interface ViewPair {
  readonly input: View;
  readonly output: View;
}

/** A guess at the demonstrations behind some views. The spec calls it a lift. */
export interface Reconstruction {
  readonly views: readonly ViewPair[];
  readonly pairs: readonly Pair[];
}

/** A grid's size and colour counts. */
export const metadataOf = (grid: Grid): Metadata => ({
  height: grid.height,
  width: grid.width,
  counts: colorCounts(grid),
});

/** The figure that a signature spells out, with roles 1, 2… for colours. */
export function figureOf(signature: string): Grid {
  if (signature === EMPTY_SIGNATURE) return makeGrid({ height: 1, width: 1 }, () => 0);
  const [size, body] = signature.split("|");
  const [width, height] = size.split("x").map(Number);
  const figure = makeGrid({ height, width }, () => 0);
  for (const [x, y, role] of body.split(";").map((cell) => cell.split(":").map(Number)))
    figure.cells[y * width + x] = role;
  return figure;
}

/** A grid's view, with some of what the signature erases given back. */
export function viewOf(grid: Grid, restored: readonly Gauge[] = []): View {
  const view = { ...metadataOf(grid), signature: objectSignature(grid) };
  const box = boundingBox(grid);
  if (!box || restored.length === 0) return view;
  const content = crop(grid, box);
  for (const orientation of SYMMETRIES) {
    const figure = transform(figureOf(view.signature), orientation);
    const colour = [0];
    const isMatch =
      figure.width === content.width &&
      figure.cells.every((role, i) => {
        colour[role] ??= content.cells[i];
        return colour[role] === content.cells[i] && !role === !content.cells[i];
      });
    const truth = { orientation, position: [box.top, box.left], colour };
    if (isMatch)
      return { ...view, ...Object.fromEntries(restored.map((gauge) => [gauge, truth[gauge]])) };
  }
  throw new Error("a grid is no turn of its own signature");
}

/** Whether a grid is in a view's fibre. */
export function hasView(grid: Grid, view: View): boolean {
  if (!sameShape(grid, view) || !Bun.deepEquals(colorCounts(grid), view.counts)) return false;
  const restored = GAUGES.filter((gauge) => view[gauge]);
  return Bun.deepEquals(viewOf(grid, restored), view);
}

/** The first and the last value that a coordinate can have. */
export type Span = readonly [first: number, last: number];

/** The figure in one orientation, and where its corner can lie. */
export interface Pose {
  readonly figure: Grid;
  readonly tops: Span;
  readonly lefts: Span;
}

/** The different orientations in which the figure fits the grid. There is at least one. */
export function posesOf({ signature, height, width, orientation, position }: View): Pose[] {
  const canonical = figureOf(signature);
  const turned = (orientation ? [orientation] : SYMMETRIES).map((turn) =>
    transform(canonical, turn),
  );
  const figures = new Map(turned.map((figure) => [gridKey(figure), figure]));
  const [top, left] = position ?? [0, 0];
  return [...figures.values()].flatMap((figure): Pose[] => {
    const [lastTop, lastLeft] = [height - figure.height, width - figure.width];
    if (top > lastTop || left > lastLeft) return [];
    const tops: Span = [top, position ? top : lastTop];
    return [{ figure, tops, lefts: [left, position ? left : lastLeft] }];
  });
}

/** For each role, the colours that it may have: those with as many cells. Role 0 is colour 0. */
export function colorsOf({ signature, counts, colour }: View): number[][] {
  if (colour) return colour.map((color) => [color]);
  const roles = colorCounts(figureOf(signature)).filter((count, role) => count || role === 0);
  return roles.map((cells, role) =>
    role ? counts.flatMap((count, color) => (color && count === cells ? [color] : [])) : [0],
  );
}

/** Gives each role the first of its colours that no earlier role has. */
export function assignColors(options: readonly number[][]): number[] {
  const chosen: number[] = [];
  for (const colors of options)
    chosen.push(colors.find((color) => !chosen.includes(color)) as number);
  return chosen;
}

/** The grid of a fibre that has this figure at this corner, in these colours. */
export function memberOf(
  size: Shape,
  figure: Grid,
  top: number,
  left: number,
  colors: readonly number[],
): Grid {
  return makeGrid(size, (y, x) => colors[cellAt(figure, y - top, x - left)]);
}
