/** `completion_relation`: whether the output finishes something that the input began. */
import { type Component, cellAt, gridKey } from "../../../arc/mod.ts";
import type { Change } from "./change.ts";
import { allOf, always, distinct, type Facet } from "./evidence.ts";
import { silhouette } from "./parsed.ts";
import { completesSymmetry } from "./symmetry.ts";

const DIRECTIONS = [
  [0, 1],
  [1, 0],
  [1, 1],
  [1, -1],
];

/** Whether a painted cell is on a straight stroke of its colour that starts from the input. */
function isOnStroke({ input, output, background }: Change, cell: number): boolean {
  const color = output.cells[cell];
  return DIRECTIONS.some(([dy, dx]) => {
    let length = 1;
    let anchored = false;
    for (const sign of [1, -1]) {
      let [y, x] = [Math.floor(cell / output.width), cell % output.width];
      for (;;) {
        [y, x] = [y + sign * dy, x + sign * dx];
        anchored ||= cellAt(input, y, x, background) !== background;
        if (cellAt(output, y, x, -1) !== color) break;
        length++;
      }
    }
    return anchored && length >= 3;
  });
}

/** Whether some 2x2 block is painted all in one colour, which no thin line does. */
function paintsThickly(pair: Change): boolean {
  const { width, cells } = pair.output;
  return pair.edits.some(
    (cell) =>
      cell % width < width - 1 &&
      [cell + 1, cell + width, cell + width + 1].every(
        (next) => cells[next] === cells[cell] && pair.isEdited(next),
      ),
  );
}

function isSolid({ cells, box }: Component): boolean {
  return cells.length === box.height * box.width;
}

/** Solid or hollow, and at least two cells each way. */
function isRectangle(part: Component, gridWidth: number): boolean {
  const { top, left, height, width } = part.box;
  const onRim = (cell: number) =>
    [top, top + height - 1].includes(Math.floor(cell / gridWidth)) ||
    [left, left + width - 1].includes(cell % gridWidth);
  const isFrame = part.cells.length === 2 * (height + width - 2) && part.cells.every(onRim);
  return height > 1 && width > 1 && (isSolid(part) || isFrame);
}

export const fillsHoles = always(
  ({ isAddition, edits, before }) => isAddition && edits.every((cell) => before.enclosed.has(cell)),
);

/** The output repeats along an axis on which the input does not, or does for a shorter stretch. */
export const completesPattern = always(
  (pair) =>
    pair.continues &&
    pair.after.periodicAxes.some(
      (axis) => !pair.keepsShape || !pair.before.periodicAxes.includes(axis),
    ),
);

/** Inputs with different silhouettes are all filled out to one and the same silhouette. */
export const completesTemplate = allOf(
  always((pair) => pair.isAddition && pair.after.counts[pair.background] > 0),
  (pairs) => {
    const silhouettes = (side: "input" | "output") =>
      distinct(pairs.map((pair) => gridKey(silhouette(pair[side], pair.background))));
    return silhouettes("output") === 1 && silhouettes("input") > 1;
  },
);

export const completionRelation: Facet = {
  labels: {
    fill_holes: fillsHoles,
    complete_line_or_ray: always(
      (pair) =>
        pair.isAddition && !paintsThickly(pair) && pair.edits.every((at) => isOnStroke(pair, at)),
    ),
    /** Every cluster that gets paint was begun in the input, and ends as a rectangle. */
    complete_rectangle_or_box: always((pair) => {
      const isPainted = (cell: number) => pair.isEdited(cell);
      const isFinished = (cluster: Component) =>
        !cluster.cells.every(isPainted) && isRectangle(cluster, pair.output.width);
      return (
        pair.isAddition &&
        pair.after.clusters.filter(({ cells }) => cells.some(isPainted)).every(isFinished)
      );
    }),
    complete_repeating_pattern: completesPattern,
    complete_symmetry: completesSymmetry,
    /** Solid patches of one colour vanish, and colours that were around them show through. */
    complete_occluded_object: always((pair) => {
      const { input, before, after, edits } = pair;
      return (
        pair.isMend &&
        !pair.isAddition &&
        after.counts[input.cells[edits[0]]] === 0 &&
        after.colors.every((color) => before.counts[color] > 0) &&
        after.colors.some((color) => after.counts[color] > before.counts[color]) &&
        pair.patches.every(isSolid)
      );
    }),
    complete_global_template: completesTemplate,
  },
  other: ["completion_other", always((pair) => pair.isAddition)],
  absent: always(({ before, after }) => after.cellCount <= before.cellCount),
};
