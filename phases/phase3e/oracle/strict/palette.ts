/** `palette_relation`: what happens to the colours. */
import { COLOR_COUNT } from "../../../arc/mod.ts";
import type { Change } from "./change.ts";
import { always, distinct, type Facet } from "./evidence.ts";
import { majorityColor, type ParsedGrid } from "./parsed.ts";

/** Whether `parsed` has a colour that `other` lacks. */
function hasExtraColor(parsed: ParsedGrid, other: ParsedGrid): boolean {
  return parsed.counts.some((count, color) => count > 0 && other.counts[color] === 0);
}

function changesPalette({ before, after }: Change): boolean {
  return hasExtraColor(after, before) || hasExtraColor(before, after);
}

/** The one new colour of each old colour over some edits, or null if a colour has two. */
export function colorMap(pairs: readonly Change[]): number[] | null {
  const map = new Array<number>(COLOR_COUNT).fill(-1);
  for (const { input, output } of pairs) {
    for (let cell = 0; cell < input.cells.length; cell++) {
      const color = input.cells[cell];
      if (map[color] >= 0 && map[color] !== output.cells[cell]) return null;
      map[color] = output.cells[cell];
    }
  }
  return map;
}

function renamesColors(pair: Change): boolean {
  const newColors = pair.isEdit ? colorMap([pair])?.filter((color) => color >= 0) : undefined;
  return newColors !== undefined && distinct(newColors) === newColors.length;
}

function keepsSilhouette({ input, output, edits, background }: Change): boolean {
  return edits.every((cell) => ![input.cells[cell], output.cells[cell]].includes(background));
}

export const paletteRelation: Facet = {
  labels: {
    palette_preserved: always((pair) => !changesPalette(pair)),
    palette_permuted: always(renamesColors),
    /** Only coloured cells change colour, and no one-to-one renaming explains it. */
    palette_role_recolored: always(
      (pair) => pair.isEdit && keepsSilhouette(pair) && !renamesColors(pair),
    ),
    palette_color_added: always(({ before, after }) => hasExtraColor(after, before)),
    palette_color_removed: always(({ before, after }) => hasExtraColor(before, after)),
    palette_background_changed: always(({ input, output, keepsShape }) => {
      const [from, to] = [majorityColor(input), majorityColor(output)];
      return keepsShape && from !== null && to !== null && from !== to;
    }),
  },
  other: ["palette_other", always(changesPalette)],
};
