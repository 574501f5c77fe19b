/** `correspondence_basis`: what ties a part of the output to a part of the input. */
import { type Box, crop, gridKey, type Symmetry, transform } from "../../../arc/mod.ts";
import { liesAt } from "../parts.ts";
import { countShows, picksByFrequency, picksBySize } from "./cardinality.ts";
import type { Change } from "./change.ts";
import { fillsHoles } from "./completion.ts";
import {
  allEdits,
  allOf,
  always,
  alwaysFor,
  anyOf,
  distinct,
  type Facet,
  isRule,
  type Observation,
  type Test,
} from "./evidence.ts";
import { type ColorObject, isUniform, type ParsedGrid } from "./parsed.ts";

/** Every pair changes some object, and over them all a trait of an object decides its fate. */
function fateFollows(trait: (object: ColorObject, parsed: ParsedGrid) => unknown): Test {
  const observe = (pair: Change) =>
    pair.before.objects.map((object): Observation => {
      // An object that moves is erased wholly or partly, as its step happens to fall: one fate.
      const fate = pair.fate(object);
      return [trait(object, pair.before), fate === pair.background ? "mixed" : fate];
    });
  const isInformative = (pair: Change) =>
    pair.before.objects.some((object) => pair.fate(object) !== "kept");
  return allOf(allEdits, always(isInformative), (pairs) => isRule(pairs.flatMap(observe)));
}

/** How many different values of `measure` in the grid exceed the object's own. */
function rankBy(measure: (object: ColorObject) => number) {
  const orders = new WeakMap<ParsedGrid, number[]>();
  const order = ({ objects }: ParsedGrid) =>
    [...new Set(objects.map(measure))].sort((a, b) => b - a);
  return (object: ColorObject, parsed: ParsedGrid) =>
    orders.getOrInsertComputed(parsed, order).indexOf(measure(object));
}

function surrounds(outer: Box, inner: Box): boolean {
  return (
    outer.top < inner.top &&
    outer.left < inner.left &&
    outer.top + outer.height > inner.top + inner.height &&
    outer.left + outer.width > inner.left + inner.width
  );
}

/** The output is always the same corner of the input: top left, top right, and so on. */
const cutsCorner = alwaysFor([0, 1, 2, 3], ({ input, output, keepsShape }, corner) => {
  const top = corner < 2 ? 0 : input.height - output.height;
  const left = corner % 2 === 0 ? 0 : input.width - output.width;
  return !keepsShape && !isUniform(output) && liesAt(input, output, top, left);
});

/** The input is two panels, and the two cells at one place in them decide the output's cell. */
export const overlaysPanels: Test = (pairs) => {
  const isTwoPanels = ({ input, output }: Change) =>
    input.height === output.height
      ? input.width >> 1 === output.width
      : input.height >> 1 === output.height && input.width === output.width;
  const observe = ({ input, output }: Change) => {
    const [top, left] = [input.height - output.height, input.width - output.width];
    const first = crop(input, { ...output, top: 0, left: 0 }).cells;
    const second = crop(input, { ...output, top, left }).cells;
    return Array.from(
      output.cells,
      (color, at): Observation => [`${first[at]}${second[at]}`, color],
    );
  };
  return pairs.every(isTwoPanels) && isRule(pairs.flatMap(observe));
};

/** Every edited cell takes the colour of its mirror image in the input. */
const copiesMirrorImage = alwaysFor<Symmetry>(["reflect_h", "reflect_v"], (pair, name) => {
  if (!pair.isEdit) return false;
  const mirrored = transform(pair.input, name);
  const paintsColor = pair.edits.some((cell) => pair.output.cells[cell] !== pair.background);
  return (
    paintsColor && pair.edits.every((cell) => pair.output.cells[cell] === mirrored.cells[cell])
  );
});

export const correspondenceBasis: Facet = {
  labels: {
    by_color: fateFollows((object) => object.color),
    by_shape: fateFollows((object) => object.shape),
    by_size: anyOf(
      fateFollows((object) => object.cells.length),
      picksBySize,
    ),
    by_position: anyOf(
      fateFollows(rankBy(({ box }) => -box.top)),
      fateFollows(rankBy(({ box }) => -box.left)),
      cutsCorner,
      overlaysPanels,
    ),
    by_count_order: anyOf(
      fateFollows(rankBy((object) => object.cells.length)),
      picksByFrequency,
      countShows,
    ),
    by_symmetry_axis: copiesMirrorImage,
    /** Every edited cell takes the colour of a marker. */
    by_marker: always(({ isEdit, edits, before, output }) => {
      const colors = before.markers.map((marker) => marker.color);
      return isEdit && edits.every((cell) => colors.includes(output.cells[cell]));
    }),
    /** Touching another object decides an object's fate, or paint goes only next to objects. */
    by_adjacency: anyOf(
      fateFollows((object, parsed) => parsed.objectsNear(object.cells).size > 1),
      always(
        ({ isAddition, edits, before }) =>
          isAddition && edits.every((cell) => before.objectsNear([cell]).size > 0),
      ),
    ),
    by_containment: anyOf(
      fateFollows((object, { objects }) => objects.some(({ box }) => surrounds(box, object.box))),
      fillsHoles,
    ),
  },
  /** Cell for cell: most of the input's coloured cells stay as they are. */
  other: [
    "correspondence_other",
    always(({ keepsShape, edits, input, before, background }) => {
      const lost = edits.filter((cell) => input.cells[cell] !== background).length;
      return keepsShape && 2 * lost < before.cellCount;
    }),
  ],
  /** Different inputs all give one output. */
  absent: (pairs) =>
    distinct(pairs.map(({ output }) => gridKey(output))) === 1 &&
    distinct(pairs.map(({ input }) => gridKey(input))) > 1,
};
