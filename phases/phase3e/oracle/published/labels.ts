/**
 * The published label tests, one to a line. All but those of counting look at the query and its
 * target alone, so the leave-one-out contexts of one task can have different sketches.
 * Colour 0 is always the blank.
 */
import {
  boundingBox,
  colorCounts,
  components,
  crop,
  type Grid,
  type Pair,
  palette,
  type Symmetry,
  sameGrid,
  sameShape,
  transform,
} from "../../../arc/mod.ts";
import type { Example, Sketched } from "../oracle.ts";
import { blocksOf, hasPeriod, turnsInto, windows } from "../parts.ts";
import type { Sketch } from "../sketch.ts";

/** Each name is that of the mirror's axis. The other diagonal is not tried. */
const MIRRORS: Record<string, Symmetry> = {
  reflect_vertical: "reflect_h",
  reflect_horizontal: "reflect_v",
  reflect_diagonal: "transpose",
  rotational_symmetry: "rot180",
};

/** Whether rows or columns recur at a period of 1 to 3. The second period may be cut short. */
function repeats(grid: Grid): boolean {
  return [grid, transform(grid, "transpose")].some((one) =>
    [1, 2, 3].some((period) => one.width > period && hasPeriod(one, period)),
  );
}

function gridFacts(grid: Grid) {
  const counts = colorCounts(grid);
  const most = Math.max(...counts);
  return {
    ...grid,
    colors: palette(grid),
    ink: grid.cells.length - counts[0],
    blobs: components(grid).length,
    hasLoneColor: counts.includes(1, 1),
    /** A tie goes to the colour that is met first. */
    commonest: grid.cells.find((color) => counts[color] === most),
    mirrors: Object.keys(MIRRORS).filter((name) => sameGrid(transform(grid, MIRRORS[name]), grid)),
    repeats: repeats(grid),
  };
}

/** Whether a cell changes, and equal colours of the input always become equal colours. */
function isCellMap({ input, output }: Pair): boolean {
  if (!sameShape(input, output) || sameGrid(input, output)) return false;
  const becomes = new Map<number, number>();
  return input.cells.every((x, i) => becomes.getOrInsert(x, output.cells[i]) === output.cells[i]);
}

const hasMore = <Item>(these: Item[], those: Item[]) => these.some((x) => !those.includes(x));

type PairFacts = ReturnType<typeof pairFacts>;

/** `x` is the input and `y` the output. */
function pairFacts(pair: Pair) {
  const [x, y] = [pair.input, pair.output].map(gridFacts);
  const bounds = boundingBox(x);
  const box = bounds && crop(x, bounds);
  const blocks = blocksOf(y, x);
  return {
    x,
    y,
    /** The input, cut to its non-zero cells. */
    box,
    sameSize: sameShape(x, y),
    sameColors: x.colors.join() === y.colors.join(),
    isBox: box !== null && sameGrid(box, y),
    cellMap: isCellMap(pair),
    tiled: blocks.length > 0 && blocks.every((block) => turnsInto(x, block)),
    gainsMirror: hasMore(y.mirrors, x.mirrors),
    isInputUnder: (...symmetries: Symmetry[]) => sameShape(x, y) && turnsInto(x, y, symmetries),
  };
}

/** The labels whose tests pass, or else the fallback. */
function facet(fallback: string, tests: Record<string, boolean>): string[] {
  const labels = Object.keys(tests).filter((label) => tests[label]);
  return labels.length > 0 ? labels.sort() : [fallback];
}

/** `pairs` are the conditioning pairs and the query's. */
function sketchOf(query: PairFacts, pairs: readonly PairFacts[]): Sketch {
  const { x, y, box, sameSize, sameColors, isBox, cellMap, tiled, gainsMirror } = query;
  const varies = (measure: (pair: PairFacts) => unknown) => new Set(pairs.map(measure)).size > 1;
  const countsObjects = varies((pair) => pair.x.blobs);
  const symmetry = {
    ...Object.fromEntries(y.mirrors.map((name) => [name, true])),
    periodic_symmetry: y.repeats,
    symmetry_completion: gainsMirror,
    symmetry_breaking: hasMore(x.mirrors, y.mirrors),
  };

  return {
    shape_relation: facet("shape_other", {
      shape_preserved: sameSize,
      shape_transposed: !sameSize && y.height === x.width && y.width === x.height,
      shape_cropped: windows(x, y).length > 0,
      shape_padded: windows(y, x).length > 0,
      shape_scaled_or_tiled: tiled,
      shape_extracted_from_object: box !== null && !sameShape(box, x) && sameShape(box, y),
    }),
    palette_relation: facet("palette_other", {
      palette_preserved: sameColors,
      palette_color_added: hasMore(y.colors, x.colors),
      palette_color_removed: hasMore(x.colors, y.colors),
      palette_permuted: cellMap && sameColors,
      palette_role_recolored: cellMap && !sameColors,
      palette_background_changed: x.commonest !== y.commonest,
    }),
    object_relation: facet("object_other", {
      object_identity_preserved: sameSize && y.blobs === x.blobs,
      object_removed: y.blobs < x.blobs,
      object_created: y.blobs > x.blobs,
      object_selected: isBox,
      object_marker_guided: x.hasLoneColor,
    }),
    cardinality_relation: facet("none", {
      count_objects: countsObjects,
      cardinality_controls_shape: countsObjects && varies(({ y }) => `${y.height}x${y.width}`),
      cardinality_controls_palette: countsObjects && varies(({ y }) => y.colors.length),
      count_colors: varies(({ x }) => x.colors.length),
      count_cells: varies(({ x }) => x.ink),
    }),
    completion_relation: facet("none", {
      complete_symmetry: sameSize && gainsMirror,
      fill_holes: sameSize && y.ink > x.ink && x.cells.every((c, i) => c === 0 || c === y.cells[i]),
      complete_repeating_pattern: sameSize && y.repeats && !x.repeats,
    }),
    spatial_transform_relation: facet("none", {
      rotate: query.isInputUnder("rot90", "rot180", "rot270"),
      reflect: query.isInputUnder("reflect_h", "reflect_v", "transpose", "anti_transpose"),
      tile: tiled,
      crop: y.height < x.height || y.width < x.width,
      pad: y.height > x.height || y.width > x.width,
    }),
    symmetry_relation: facet("none", symmetry),
    correspondence_basis: facet("correspondence_other", {
      by_color: x.colors.some((color) => y.colors.includes(color)),
      by_position: sameSize,
      by_shape: isBox,
      by_marker: x.hasLoneColor,
      by_adjacency: x.blobs >= 2,
    }),
    rule_scope: facet("scope_other", {
      local_pixel: sameSize,
      shape_level: !sameSize,
      global_count: countsObjects,
      global_symmetry: Object.values(symmetry).includes(true),
      global_pattern: tiled,
      multi_object_relation: x.blobs >= 2,
    }),
  };
}

/** The share of cells that change, to the nearest quarter. An exact half goes to the even one. */
function editMassBin({ x, y }: PairFacts): number {
  const quarters = (4 * x.cells.filter((color, i) => color !== y.cells[i]).length) / x.cells.length;
  return (quarters % 1 === 0.5 ? 2 * Math.round(quarters / 2) : Math.round(quarters)) / 4;
}

/** Examples that share pair objects, as a task's contexts do, share the work on them. */
export function labelAll(examples: readonly Example[]): Sketched[] {
  const known = new Map<Pair, PairFacts>();
  const factsOf = (pair: Pair) => known.getOrInsertComputed(pair, pairFacts);
  return examples.map(({ conditioning, answer }) => {
    const query = factsOf(answer);
    const { x, y, sameSize } = query;
    return {
      sketch: sketchOf(query, [query, ...conditioning.map(factsOf)]),
      diagnostics: {
        edit_mass_bin: sameSize ? editMassBin(query) : "shape_change",
        object_count_bin: Math.min(y.blobs, 5),
        shape_delta_bin: [Math.sign(y.height - x.height), Math.sign(y.width - x.width)],
      },
    };
  });
}
