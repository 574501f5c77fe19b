/** The published oracle: the label tests, gate formulas and certificate rules of the source study. */
import { median } from "../../../run/mod.ts";
import type { Oracle, Sketched } from "../oracle.ts";
import { FACET_NAMES, groupBySketch, informative, informativeFacets, tokens } from "../sketch.ts";
import { labelAll } from "./labels.ts";

/** Contexts of one sketch are solved if they share one target. So one that is alone always is. */
const lookUp: Oracle["lookUp"] = (contexts, sameTarget) =>
  groupBySketch(contexts).flatMap((group) => {
    const solved = group.slice(1).every((other) => sameTarget(group[0], other));
    const source = { contexts_with_this_sketch: group.length };
    return group.map(({ id }) => ({ id, solved, findsItself: group.length === 1, source }));
  });

/** Three digits in a row, or a label that is no text. */
function leaks({ sketch, diagnostics }: Sketched): boolean {
  const isText = FACET_NAMES.every((facet) => sketch[facet].every((x) => typeof x === "string"));
  return !isText || /\d{3}/.test(JSON.stringify([sketch, diagnostics]));
}

export const published: Oracle = {
  name: "published",
  description: "the source study's tests, which look at the query and its answer",
  bindingPath: "results/arc/phase3e-program-sketch-oracle-v2",
  label: labelAll,
  poolsPairs: false,

  countedFacets: informativeFacets,
  lookUp,
  leaks,
  leakUniverse: "all",
  tokens: (sketch) => tokens(sketch, (facet) => informative(sketch, facet)),

  closeNeighborsNeeded: 1,
  ratedNeighbors: "close",
  rateOfNothing: 0,
  median,

  weaknesses:
    "Two of the three published gates cannot fail: any two grids at all get labels in five " +
    "facets, so no sketch says too little or only restates its category. On the 36 registered " +
    "tasks, noise in place of every answer passes all three. The lookup counts a context that is " +
    'alone with its sketch as solved. All the "leakage" on the 108 tasks is contexts that look ' +
    "themselves up.",
  reported: {
    protocol: {
      sketch_v2_vacuous_fraction: 0,
      prior_laundering_violation_fraction: 0,
      unique_core_sketch_fraction: 0.36,
      core_sketch_exact_lookup_fraction: 0.04,
    },
    expanded: {
      sketch_v2_vacuous_fraction: 0,
      prior_laundering_violation_fraction: 0,
      unique_core_sketch_fraction: 0.55,
      core_sketch_exact_lookup_fraction: 0.351,
    },
  },
};
