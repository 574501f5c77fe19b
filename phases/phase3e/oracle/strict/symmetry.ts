/** `symmetry_relation`: the symmetries of the output's figure, and whether they are new. */
import type { Symmetry } from "../../../arc/mod.ts";
import { always, type Facet, type Test } from "./evidence.ts";
import { type ParsedGrid, silhouette, symmetriesOf } from "./parsed.ts";

function outputHas(...symmetries: Symmetry[]): Test {
  return always(({ after }) => symmetries.some((name) => after.symmetries.includes(name)));
}

function isIrregular({ symmetries, periodicAxes }: ParsedGrid): boolean {
  return symmetries.length === 0 && periodicAxes.length === 0;
}

export const completesSymmetry = always(
  (pair) => pair.gainedSymmetries.length > 0 && pair.continues,
);

export const symmetryRelation: Facet = {
  labels: {
    reflect_horizontal: outputHas("reflect_h"),
    reflect_vertical: outputHas("reflect_v"),
    reflect_diagonal: outputHas("transpose", "anti_transpose"),
    rotational_symmetry: outputHas("rot180"),
    periodic_symmetry: always(({ after }) => after.periodicAxes.length > 0),
    symmetry_completion: completesSymmetry,
    symmetry_breaking: always(
      ({ isEdit, before, after }) =>
        isEdit && before.symmetries.some((name) => !after.symmetries.includes(name)),
    ),
    /** A new symmetry of the figure is not one of the grid, so its axis had to be found. */
    symmetry_axis_inferred: always(({ gainedSymmetries, output }) =>
      gainedSymmetries.some((name) => !symmetriesOf(output).includes(name)),
    ),
  },
  /** The output is symmetric in some way, if only with its colours ignored. */
  other: [
    "symmetry_other",
    always(
      ({ after, background }) =>
        after.symmetries.length > 0 ||
        symmetriesOf(silhouette(after.figure, background)).length > 0,
    ),
  ],
  absent: always(({ before, after }) => isIrregular(before) && isIrregular(after)),
};
