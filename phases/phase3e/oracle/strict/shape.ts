/** `shape_relation`: how the output's height and width follow from the input. */
import { type Shape, sameShape } from "../../../arc/mod.ts";
import { isMultiple } from "../parts.ts";
import { sideEqualsCount } from "./cardinality.ts";
import { allOf, always, distinct, type Facet } from "./evidence.ts";

function fitsInside(small: Shape, large: Shape): boolean {
  return small.height <= large.height && small.width <= large.width && !sameShape(small, large);
}

export const shapeRelation: Facet = {
  labels: {
    shape_preserved: always((pair) => pair.keepsShape),
    shape_transposed: always(
      ({ input, output, keepsShape }) =>
        !keepsShape && input.height === output.width && input.width === output.height,
    ),
    shape_cropped: always(({ input, output }) => fitsInside(output, input)),
    /** The same rows and columns are added every time, and they do not make a multiple. */
    shape_padded: allOf(
      always(({ input, output }) => fitsInside(input, output) && !isMultiple(output, input)),
      (pairs) =>
        distinct(pairs.map(({ input, output }) => output.height - input.height)) === 1 &&
        distinct(pairs.map(({ input, output }) => output.width - input.width)) === 1,
    ),
    shape_scaled_or_tiled: always(({ input, output }) => isMultiple(output, input)),
    /** The output has the size of an object, a cluster or the whole figure, larger than one cell. */
    shape_extracted_from_object: always(({ before, output, keepsShape }) => {
      if (keepsShape || output.cells.length === 1) return false;
      const boxes = [...before.objects, ...before.clusters].map(({ box }) => box);
      return [...boxes, before.figure].some((box) => sameShape(box, output));
    }),
    shape_constructed_from_count: sideEqualsCount,
  },
  other: ["shape_other", always((pair) => !pair.keepsShape)],
};
