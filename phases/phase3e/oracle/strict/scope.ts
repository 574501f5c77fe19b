/** `rule_scope`: how much of the input the rule has to see. */
import { cellAt, type Grid, PADDING } from "../../../arc/mod.ts";
import { countShows } from "./cardinality.ts";
import { completesPattern, completesTemplate } from "./completion.ts";
import { overlaysPanels } from "./correspondence.ts";
import { allEdits, allOf, always, anyOf, type Facet, type Test } from "./evidence.ts";
import { colorMap } from "./palette.ts";
import { countSteps, reflects, resizes, rotates, tiles } from "./spatial.ts";
import { completesSymmetry } from "./symmetry.ts";

/** A cell's 3x3 neighbourhood as one number. */
function patchAt(grid: Grid, cell: number): number {
  const [y, x] = [Math.floor(cell / grid.width), cell % grid.width];
  let code = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      code = code * (PADDING + 1) + cellAt(grid, y + dy, x + dx, PADDING);
    }
  }
  return code;
}

/** The patch decides the new colour, and the patches that get edited recur twice on average. */
const followsPatches: Test = (pairs) => {
  const table = new Map<number, number>();
  for (const { input, output } of pairs) {
    const agrees = (color: number, cell: number) =>
      table.getOrInsert(patchAt(input, cell), color) === color;
    if (!output.cells.every(agrees)) return false;
  }
  const edited = pairs.flatMap((pair) => pair.edits.map((cell) => patchAt(pair.input, cell)));
  return 2 * new Set(edited).size <= edited.length;
};

export const ruleScope: Facet = {
  labels: {
    local_pixel: anyOf(
      allOf(allEdits, (pairs) => colorMap(pairs) !== null),
      overlaysPanels,
    ),
    local_patch: allOf(allEdits, (pairs) => colorMap(pairs) === null, followsPatches),
    /** Objects are recoloured, erased, moved or cut out whole, and nothing else happens. */
    object_level: always((pair) => {
      const { isEdit, edits, before } = pair;
      const repaints =
        isEdit &&
        edits.every((cell) => before.objectAt(cell)) &&
        before.objects.every((object) => pair.fate(object) !== "mixed");
      return repaints || countSteps(pair) > 0 || pair.cutOut.length > 0;
    }),
    /** A patch of edits touches two objects or more. */
    multi_object_relation: always(
      (pair) =>
        pair.isEdit && pair.patches.some(({ cells }) => pair.before.objectsNear(cells).size > 1),
    ),
    global_count: countShows,
    global_symmetry: anyOf(completesSymmetry, rotates, reflects),
    global_pattern: anyOf(completesPattern, completesTemplate, tiles),
    shape_level: resizes,
  },
  /** The rule leaves most of the grid alone. */
  other: [
    "scope_other",
    always(({ isEdit, edits, input }) => isEdit && 2 * edits.length < input.cells.length),
  ],
  absent: always(({ keepsShape, isEdit }) => keepsShape && !isEdit),
};
