/** `spatial_transform_relation`: whether the input's content moves, turns or changes size. */
import {
  type Box,
  cellsWhere,
  type Grid,
  type Symmetry,
  sameGrid,
  sameShape,
} from "../../../arc/mod.ts";
import { blocksOf, isMultiple, turnsInto, windows } from "../parts.ts";
import type { Change } from "./change.ts";
import { always, alwaysFor, anyOf, distinct, type Facet, type Test } from "./evidence.ts";
import { type ColorObject, isUniform, lookOf, type ParsedGrid } from "./parsed.ts";

function turnsBy(symmetries: Symmetry[]): Test {
  const turns = ({ input, output }: Change, name: Symmetry) =>
    !sameGrid(input, output) && turnsInto(input, output, [name]);
  return alwaysFor(symmetries, turns);
}

export const rotates = turnsBy(["rot90", "rot180", "rot270"]);
export const reflects = turnsBy(["reflect_h", "reflect_v", "transpose", "anti_transpose"]);

/** The objects of `parsed` that `other` does not have in the same place. */
function displaced(parsed: ParsedGrid, other: ParsedGrid): ColorObject[] {
  const place = (object: ColorObject) => `${lookOf(object)} ${object.box.top} ${object.box.left}`;
  const places = new Set(other.objects.map(place));
  return parsed.objects.filter((object) => !places.has(place(object)));
}

/** By how many different steps the objects move; 0 unless the very same objects are all there. */
export function countSteps({ isEdit, before, after }: Change): number {
  if (!isEdit || before.objects.length !== after.objects.length) return 0;
  // Objects that look alike are matched in reading order, which a common step keeps.
  const arrivals = Map.groupBy(displaced(after, before), lookOf);
  const steps = displaced(before, after).map((object) => {
    const box = arrivals.get(lookOf(object))?.shift()?.box;
    return box && `${box.top - object.box.top} ${box.left - object.box.left}`;
  });
  return steps.includes(undefined) ? 0 : distinct(steps);
}

/** An object of three cells or more leaves its place and turns up in another. */
function movesAnObject({ before, after }: Change): boolean {
  const gone = new Set(displaced(before, after).map(lookOf));
  return displaced(after, before).some(
    (object) => object.cells.length > 2 && gone.has(lookOf(object)),
  );
}

function isEnlarged(large: Grid, small: Grid): boolean {
  if (!isMultiple(large, small) || isUniform(small)) return false;
  const pixel = { height: large.height / small.height, width: large.width / small.width };
  return blocksOf(large, pixel).every(
    (block, cell) => isUniform(block) && block.cells[0] === small.cells[cell],
  );
}

/** Whether everything outside `box` has one colour. */
function hasPlainSurround(grid: Grid, { top, left, height, width }: Box): boolean {
  const outside = cellsWhere(grid, (_, cell) => {
    const [y, x] = [Math.floor(cell / grid.width) - top, (cell % grid.width) - left];
    return y < 0 || y >= height || x < 0 || x >= width;
  });
  return distinct(outside.map((cell) => grid.cells[cell])) === 1;
}

const crops = always(
  ({ input, output }) => !isUniform(output) && windows(input, output).length > 0,
);
const pads = always(({ input, output }) =>
  windows(output, input).some((box) => hasPlainSurround(output, box)),
);
const scales = always(
  ({ input, output }) => isEnlarged(output, input) || isEnlarged(input, output),
);

/** Every input-sized block is plain or the input, perhaps turned; at least two are the input. */
export const tiles = always(({ input, output }) => {
  const blocks = blocksOf(output, input).filter((block) => !isUniform(block));
  return blocks.length > 1 && blocks.every((block) => turnsInto(input, block));
});

export const resizes = anyOf(crops, pads, scales, tiles);

/** Each output position always copies one input position, and each is copied equally often. */
const mapsCoordinates: Test = (pairs) => {
  const [first] = pairs;
  const fits = ({ input, output }: Change) =>
    sameShape(input, first.input) && sameShape(output, first.output) && !sameGrid(input, output);
  if (pairs.length < 3 || !pairs.every(fits)) return false;
  // A position's history is the list of colours that it has over the pairs.
  const histories = (side: "input" | "output") =>
    Map.groupBy(first[side].cells.keys(), (at) => pairs.map((p) => p[side].cells[at]).join(""));
  const [sources, copies] = [histories("input"), histories("output")];
  const factor = first.output.cells.length / first.input.cells.length;
  return (
    sources.size >= 4 &&
    [...sources].every(([history, { length }]) => copies.get(history)?.length === factor * length)
  );
};

export const spatialRelation: Facet = {
  labels: {
    translate: always((pair) => countSteps(pair) === 1),
    rotate: rotates,
    reflect: reflects,
    crop: crops,
    pad: pads,
    scale: scales,
    tile: tiles,
    rearrange_objects: always((pair) => countSteps(pair) > 1),
    coordinate_map: mapsCoordinates,
  },
  /** Cells change places while every colour keeps its count, or some object moves. */
  other: [
    "spatial_other",
    always(
      (pair) =>
        (pair.isEdit && Bun.deepEquals(pair.before.counts, pair.after.counts)) ||
        movesAnObject(pair),
    ),
  ],
  /** No coloured cell is vacated. */
  absent: always(
    ({ keepsShape, edits, output, background }) =>
      keepsShape && edits.every((cell) => output.cells[cell] !== background),
  ),
};
