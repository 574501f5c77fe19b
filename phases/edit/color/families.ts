/** The 10 colour-rule families. To add one, write a function like these and give it a table row. */
import { makeGrid, PADDING } from "../../arc/mod.ts";
import { byFrequency, centre, patchAt, perCell, resample } from "../cells.ts";
import {
  baselineColor,
  colorPair,
  inputColor,
  type Key,
  type Keying,
  mappedInput,
  mapValues,
  OBJECT_ROLES,
  periodic,
} from "../keys.ts";
import { type Canvas, type Example, editColors } from "../problem.ts";

/** A colour for each cell of a canvas; undefined where the rule has not seen the cell's key. */
type Coloring = (number | undefined)[];
type Colorings = Record<string, Coloring>;

/** A kind of rule for the colour that an edited cell gets. */
export type ColorFamily = {
  name: string;
  /** Fits the family to the examples' edited cells and colours a canvas: candidates by name. */
  predict(examples: Example[], canvas: Canvas): Colorings;
  /** Reads the colour off a colour or object, which the query may not have. */
  sourceBinding?: boolean;
};

function constants(examples: Example[], { baseline }: Canvas): Colorings {
  const seen = byFrequency(editColors(examples));
  return Object.fromEntries(seen.map((color) => [color, perCell(baseline, () => color)]));
}

function modal(examples: Example[], { baseline }: Canvas): Colorings {
  const [commonest] = byFrequency(editColors(examples));
  return { modal: perCell(baseline, () => commonest) };
}

/** Gives a cell the commonest colour of the edited conditioning cells that share its key. */
function majorityMap(examples: Example[], canvas: Canvas, keying: Keying): Coloring {
  const seen = new Map<Key, number[]>();
  for (const example of examples) {
    const [edited, colors] = [example.edits.cells, example.output.cells];
    for (const [cell, key] of keying(example.canvas).entries()) {
      if (edited[cell] && key !== undefined) seen.getOrInsert(key, []).push(colors[cell]);
    }
  }
  const table = new Map([...seen].map(([key, colors]) => [key, byFrequency(colors)[0]]));
  return keying(canvas).map((key) => table.get(key));
}

function byKey(keyings: Record<string, Keying>): ColorFamily["predict"] {
  return (examples, canvas) => mapValues(keyings, (key) => majorityMap(examples, canvas, key));
}

const patchMajority: Keying = ({ input, baseline }) => {
  const commonest = (y: number, x: number) =>
    byFrequency(patchAt(input, y, x).filter((color) => color !== PADDING))[0];
  return [...resample(makeGrid(input, commonest), baseline).cells];
};

function paletteRank(canvas: Canvas): number[] {
  const palette = byFrequency(canvas.input.cells);
  return Array.from(mappedInput(canvas).cells, (color) => palette.indexOf(color));
}

function paletteRanks(examples: Example[], canvas: Canvas): Colorings {
  const editPalette = byFrequency(editColors(examples));
  const ranks = paletteRank(canvas);
  return {
    same: ranks.map((rank) => editPalette[rank]),
    nearest: ranks.map((rank) => editPalette[Math.min(rank, editPalette.length - 1)]),
    learned: majorityMap(examples, canvas, paletteRank),
  };
}

function positions({ baseline }: Canvas): { y: number; x: number }[] {
  const { height, width } = baseline;
  return perCell(baseline, (y, x) => ({ y: centre(y, height), x: centre(x, width) }));
}

function nearestEdited(examples: Example[], canvas: Canvas): Colorings {
  const colors = editColors(examples);
  const edited = examples.flatMap((example) =>
    positions(example.canvas).filter((_, cell) => example.edits.cells[cell]),
  );
  const nearest = positions(canvas).map(({ y, x }) => {
    let best = { distance: Infinity, index: -1 };
    for (let index = 0; index < edited.length; index++) {
      const dy = edited[index].y - y;
      const dx = edited[index].x - x;
      const distance = dy * dy + dx * dx;
      // The margin keeps rounding from deciding between cells that are equally near.
      if (distance < best.distance - 1e-12) best = { distance, index };
    }
    return colors[best.index];
  });
  return { nearest };
}

const PERIODS = periodic({ row: (y) => y, column: (_, x) => x });

/** In the protocol's order, which breaks ties. */
export const COLOR_FAMILIES: readonly ColorFamily[] = [
  { name: "constant_edit_color", predict: constants },
  { name: "modal_edit_color", predict: modal },
  { name: "baseline_color_map", predict: byKey({ map: baselineColor }), sourceBinding: true },
  { name: "input_nn_color_map", predict: byKey({ map: inputColor }), sourceBinding: true },
  { name: "input_patch_majority_map", predict: byKey({ map: patchMajority }), sourceBinding: true },
  { name: "baseline_to_input_pair_map", predict: byKey({ map: colorPair }), sourceBinding: true },
  { name: "relative_palette_rank_map", predict: paletteRanks, sourceBinding: true },
  { name: "object_role_color_map", predict: byKey(OBJECT_ROLES), sourceBinding: true },
  { name: "row_col_periodic_color", predict: byKey(PERIODS) },
  { name: "nearest_edited_neighbor_color", predict: nearestEdited },
];
