/** The 13 mask families. To add one, write a function like these and give it a row in the table. */
import { total } from "../../run/mod.ts";
import { type Mask, maskOf, pasteTopLeft, resample } from "../cells.ts";
import {
  baselineColor,
  colorPair,
  inputColor,
  type Key,
  type Keying,
  mapValues,
  OBJECT_ROLES,
  periodic,
} from "../keys.ts";
import { type MaskLearner, THRESHOLDS } from "../learner/mask-learner.ts";
import type { Canvas, Example } from "../problem.ts";
import { fillBoundingBox, outline } from "./morphology.ts";
import { editVotes } from "./patch-vote.ts";

/** Candidate masks by name, each in the shape of the canvas's baseline. */
export type Masks = Record<string, Mask>;

/** A kind of rule for which cells are edited. */
export type MaskFamily = {
  name: string;
  /** Fits the family to the examples and applies it to a canvas, whose output it never sees. */
  predict(examples: Example[], canvas: Canvas, learner: MaskLearner): Masks | Promise<Masks>;
  /** Finds cells by a colour or object, which the query may not have. */
  sourceBinding?: boolean;
  /** Set to false to leave out the morphological variants. */
  variants?: boolean;
};

/** Decides from how many of the votes cast say "edit". */
type Quorum = (edits: number, votes: number) => boolean;

const union: Quorum = (edits) => edits > 0;
const intersection: Quorum = (edits, votes) => edits > 0 && edits === votes;
const majority: Quorum = (edits, votes) => edits > 0 && 2 * edits >= votes;

/** Stretches the masks over the canvas and lets them vote on each cell. */
function overlay(masks: Mask[], canvas: Canvas, quorum: Quorum): Mask {
  const aligned = masks.map((mask) => resample(mask, canvas.baseline).cells);
  const edits = (cell: number) => total(aligned.map((cells) => cells[cell]));
  return maskOf(canvas.baseline, (cell) => quorum(edits(cell), masks.length));
}

function goldMasks(quorum: Quorum): MaskFamily["predict"] {
  return (examples, canvas) => {
    const masks = examples.map(({ edits }) => edits);
    return { cells: overlay(masks, canvas, quorum) };
  };
}

function boxes(examples: Example[], canvas: Canvas): Masks {
  const filled = examples.map(({ edits }) => fillBoundingBox(edits));
  return mapValues({ union, intersection, majority }, (quorum) => overlay(filled, canvas, quorum));
}

function boxOutlines(examples: Example[], canvas: Canvas): Masks {
  return mapValues(boxes(examples, canvas), outline);
}

/** One candidate per keying: the conditioning cells that share a cell's key vote on it. */
function byKey(keyings: Record<string, Keying>, quorum: Quorum): MaskFamily["predict"] {
  return (examples, canvas) =>
    mapValues(keyings, (keying) => {
      const tallies = new Map<Key, { edits: number; votes: number }>();
      for (const example of examples) {
        for (const [cell, key] of keying(example.canvas).entries()) {
          const tally = tallies.getOrInsert(key, { edits: 0, votes: 0 });
          tally.edits += example.edits.cells[cell];
          tally.votes++;
        }
      }
      tallies.delete(undefined);
      const keys = keying(canvas);
      return maskOf(canvas.baseline, (cell) => {
        const tally = tallies.get(keys[cell]);
        return tally !== undefined && quorum(tally.edits, tally.votes);
      });
    });
}

const PERIODS = periodic({
  row: (y) => y,
  column: (_, x) => x,
  checkerboard: (y, x) => y + x,
  diagonal: (y, x) => x - y,
});

function thresholded(canvas: Canvas, probabilities: number[], thresholds: number[]): Masks {
  const mask = (least: number) => maskOf(canvas.baseline, (cell) => probabilities[cell] >= least);
  return Object.fromEntries(thresholds.map((least) => [least.toFixed(2), mask(least)]));
}

function nearestPatches(examples: Example[], canvas: Canvas): Masks {
  return thresholded(canvas, editVotes(examples, canvas), [0.25, 0.5, 0.75]);
}

function deltaOverlays(examples: Example[], { baseline }: Canvas): Masks {
  return Object.fromEntries(
    examples.map(({ pair, edits }) => [`pair_${pair}`, pasteTopLeft(edits, baseline, 0)]),
  );
}

async function learned(examples: Example[], canvas: Canvas, learner: MaskLearner): Promise<Masks> {
  return thresholded(canvas, await learner.probabilities(examples, canvas), THRESHOLDS);
}

/** In the protocol's order, which breaks ties. */
export const MASK_FAMILIES: readonly MaskFamily[] = [
  {
    name: "empty_mask",
    predict: (_, { baseline }) => ({ none: maskOf(baseline, () => false) }),
    variants: false,
  },
  { name: "conditioning_mask_union", predict: goldMasks(union) },
  { name: "conditioning_mask_intersection", predict: goldMasks(intersection) },
  { name: "conditioning_mask_majority", predict: goldMasks(majority) },
  { name: "conditioning_bbox_fill", predict: boxes },
  { name: "conditioning_bbox_outline", predict: boxOutlines },
  { name: "row_col_periodic_mask", predict: byKey(PERIODS, majority) },
  {
    name: "source_color_mask",
    predict: byKey({ input: inputColor, baseline: baselineColor }, union),
    sourceBinding: true,
  },
  {
    name: "source_color_pair_mask",
    predict: byKey({ pair: colorPair }, union),
    sourceBinding: true,
  },
  { name: "object_role_mask", predict: byKey(OBJECT_ROLES, union), sourceBinding: true },
  { name: "nearest_residual_patch_mask", predict: nearestPatches },
  { name: "delta_overlay_mask", predict: deltaOverlays },
  { name: "legacy_mlp_threshold_mask", predict: learned },
];

/** Of a user's family we cannot know: it may read the arm's vector, or ask the learner. */
export const looksOnlyAtGrids = (family: MaskFamily) =>
  MASK_FAMILIES.includes(family) && family.predict !== learned;
