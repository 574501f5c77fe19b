/** The baseline family: 5 shape rules by 10 canvas rules, chosen on the conditioning pairs. */
import {
  type Arm,
  boundingBox,
  crop,
  type Grid,
  MAX_SIDE,
  makeGrid,
  type Pair,
  type Shape,
  SYMMETRIES,
  sameShape,
  transform,
} from "../arc/mod.ts";
import { total } from "../run/mod.ts";
import { byFrequency, countCells, pasteTopLeft } from "./cells.ts";
import { rankBy, settle } from "./figures.ts";

/** Fits a rule for the output's shape to the pairs; null when the rule does not apply to them. */
type ShapeRule = (pairs: readonly Pair[], arm: Arm) => ((input: Grid) => Shape) | null;

function medianDelta(pairs: readonly Pair[], input: Grid, side: keyof Shape): number {
  const deltas = pairs.map((pair) => pair.output[side] - pair.input[side]).sort((a, b) => a - b);
  const upperMedian = deltas[Math.floor(deltas.length / 2)];
  return Math.min(Math.max(input[side] + upperMedian, 1), MAX_SIDE);
}

const SHAPE_RULES: Record<string, ShapeRule> = {
  same_as_input: () => (input) => input,
  transpose_input: () => (input) => ({ height: input.width, width: input.height }),
  conditioning_unanimous_output: (pairs) =>
    pairs.every(({ output }) => sameShape(output, pairs[0].output)) ? () => pairs[0].output : null,
  conditioning_median_delta: (pairs) => (input) => ({
    height: medianDelta(pairs, input, "height"),
    width: medianDelta(pairs, input, "width"),
  }),
  nearest_conditioning_shape: (pairs, arm) => (input) =>
    rankBy(pairs, (pair) => [settle(arm.distance(pair.input, input))])[0].output,
};

/** What to paste at the top left of the canvas; null for nothing. */
const CANVAS_RULES: Record<string, (input: Grid) => Grid | null> = {
  constant_background: () => null,
  ...Object.fromEntries(
    SYMMETRIES.map((move) => [`${move}_top_left`, (input: Grid) => transform(input, move)]),
  ),
  nonzero_bbox_top_left: (input) => {
    const box = boundingBox(input);
    return box && crop(input, box);
  },
};

/** In the order that breaks ties: by canvas rule, then by shape rule. */
export const BASELINE_CANDIDATES = Object.keys(CANVAS_RULES).flatMap((canvasRule) =>
  Object.keys(SHAPE_RULES).map((shapeRule) => ({ shapeRule, canvasRule })),
);

/** The share of the output's cells that the baseline gets wrong: all, if its shape is wrong. */
export function residualMass(baseline: Grid, output: Grid): number {
  if (!sameShape(baseline, output)) return 1;
  const wrong = countCells(output, (cell) => baseline.cells[cell] !== output.cells[cell]);
  return wrong / output.cells.length;
}

/** The baseline rule that gets least of these pairs wrong. */
export function selectBaseline(pairs: readonly Pair[], arm: Arm) {
  const [background] = byFrequency(pairs.flatMap(({ output }) => [...output.cells]));
  const candidates = BASELINE_CANDIDATES.flatMap(({ shapeRule, canvasRule }) => {
    const shapeFor = SHAPE_RULES[shapeRule](pairs, arm);
    if (!shapeFor) return [];
    const apply = (input: Grid) => {
      const [shape, pasted] = [shapeFor(input), CANVAS_RULES[canvasRule](input)];
      return pasted ? pasteTopLeft(pasted, shape, background) : makeGrid(shape, () => background);
    };
    const residuals = pairs.map(({ input, output }) => residualMass(apply(input), output));
    const meanResidual = settle(total(residuals) / pairs.length);
    const maxResidual = settle(Math.max(...residuals));
    return [{ choice: { shapeRule, canvasRule, background, meanResidual, maxResidual }, apply }];
  });
  return rankBy(candidates, ({ choice }) => [choice.meanResidual, choice.maxResidual])[0];
}
