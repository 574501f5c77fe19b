/** `cardinality_relation`: whether something counted in the input shows in the output. */
import { sameGrid } from "../../../arc/mod.ts";
import { blocksOf } from "../parts.ts";
import type { Change } from "./change.ts";
import {
  allOf,
  always,
  alwaysFor,
  anyOf,
  distinct,
  type Facet,
  isRule,
  type Test,
} from "./evidence.ts";
import type { ParsedGrid } from "./parsed.ts";

type Measure = (parsed: ParsedGrid) => number;

const objects: Measure = (parsed) => parsed.objects.length;
const colors: Measure = (parsed) => parsed.colors.length;
const cells: Measure = (parsed) => parsed.cellCount;
const clusters: Measure = (parsed) => parsed.clusters.length;
const COUNTS = [objects, colors, cells, clusters];
const SIDES: Measure[] = [({ grid }) => grid.height, ({ grid }) => grid.width];
/** Where a count can show in an output. */
const RESPONSES = [...SIDES, cells, objects];

type Point = { count: number; response: number };

/**
 * Whether some count of the inputs and some measure of the outputs fit together. The count must
 * vary, and the measure must not be one that the outputs simply inherit from the inputs.
 */
function linked(counts: Measure[], responses: Measure[], fit: (points: Point[]) => boolean): Test {
  return (pairs) =>
    responses.some(
      (measure) =>
        pairs.some(({ before, after }) => measure(before) !== measure(after)) &&
        counts.some((count) => {
          const points = pairs.map(({ before, after }) => ({
            count: count(before),
            response: measure(after),
          }));
          return distinct(points.map((point) => point.count)) > 1 && fit(points);
        }),
    );
}

const equal = (points: Point[]) => points.every(({ count, response }) => count === response);

const proportional = (points: Point[]) =>
  points.every(({ count, response }) => response * points[0].count === points[0].response * count);

/** On one sloping line. Any two points are, so it takes three different counts. */
function linear(points: Point[]): boolean {
  const [first, ...rest] = points;
  const steps = rest.map((p) => ({
    count: p.count - first.count,
    response: p.response - first.response,
  }));
  const slope = steps.find((step) => step.count !== 0) as Point;
  return (
    distinct(points.map(({ count }) => count)) > 2 &&
    slope.response !== 0 &&
    steps.every((step) => step.response * slope.count === slope.response * step.count)
  );
}

export const sideEqualsCount = linked(COUNTS, SIDES, equal);
const sideFollowsCount = linked(COUNTS, SIDES, proportional);

/** The item with strictly the most (`sign` 1) or the least (-1) of something, among several. */
function extreme<Item>(items: readonly Item[], size: (item: Item) => number, sign: number) {
  const [first, second] = items.toSorted((a, b) => sign * (size(b) - size(a)));
  return second !== undefined && size(first) !== size(second) ? first : undefined;
}

/** The object that is singled out is always the largest, or always the smallest. */
export const picksBySize = alwaysFor([1, -1], (pair, sign) => {
  const winner = extreme(pair.before.objects, (object) => object.cells.length, sign);
  return winner !== undefined && pair.singledOut.includes(winner);
});

/** The only colour left is always the commonest, or always the rarest. */
export const picksByFrequency = alwaysFor(
  [1, -1],
  ({ before, after }, sign) =>
    after.colors.length === 1 &&
    after.colors[0] === extreme(before.colors, (color) => before.counts[color], sign),
);

/** The output has one colour, and a count of the input decides which. */
const countPicksColor = allOf(
  always(({ after }) => after.colors.length === 1),
  (pairs) =>
    COUNTS.some((count) =>
      isRule(pairs.map(({ before, after }) => [count(before), after.colors[0]])),
    ),
);

function copiesOfInput({ input, output }: Change): number {
  return blocksOf(output, input).filter((block) => sameGrid(block, input)).length;
}

/** The output holds the input as many times as a count says, and that count varies. */
const countSetsCopies: Test = (pairs) => {
  const copies = pairs.map(copiesOfInput);
  return (
    distinct(copies) > 1 &&
    COUNTS.some((count) => pairs.every(({ before }, i) => count(before) === copies[i]))
  );
};

export const countShows = anyOf(
  linked(COUNTS, RESPONSES, equal),
  sideFollowsCount,
  countPicksColor,
  countSetsCopies,
);

export const cardinalityRelation: Facet = {
  labels: {
    count_objects: linked([objects], RESPONSES, equal),
    count_colors: linked([colors], RESPONSES, equal),
    count_cells: linked([cells], RESPONSES, equal),
    count_components: linked([clusters], RESPONSES, equal),
    compare_cardinalities: anyOf(picksBySize, picksByFrequency),
    cardinality_controls_shape: sideFollowsCount,
    cardinality_controls_palette: countPicksColor,
    cardinality_controls_repetition: countSetsCopies,
  },
  other: ["cardinality_other", linked(COUNTS, SIDES, linear)],
  absent: always(({ before, after }) => COUNTS.every((count) => count(before) === count(after))),
};
