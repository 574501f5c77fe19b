/** The colour stage that picks the best of many rules on the conditioning pairs. */
import { type Grid, gridKey } from "../../arc/mod.ts";
import { fraction, total } from "../../run/mod.ts";
import { fittingSet, shared } from "../bank.ts";
import { byFrequency, countCells, gridOf, type Mask, maskOf } from "../cells.ts";
import { rankBy, settle } from "../figures.ts";
import {
  baselineColors,
  type Canvas,
  type ColorPredictor,
  type ColorStage,
  type Example,
  editColors,
  keyDigest,
  type Problem,
} from "../problem.ts";
import { COLOR_FAMILIES, type ColorFamily } from "./families.ts";

const TIE_BREAK = "arc-p3d-edit-color-rule-v2";
/** Rules this near the best in accuracy count towards an ensemble. */
const ENSEMBLE_MARGIN = 0.05;

/** Every rule of every family, fitted on `examples`, with its colours on `canvas`. */
function applyRules(families: readonly ColorFamily[], examples: Example[], canvas: Canvas) {
  const [modal] = byFrequency(editColors(examples));
  const rulesOf = (family: ColorFamily) =>
    Object.entries(family.predict(examples, canvas)).map(([name, coloring]) => {
      const colors = gridOf(canvas.baseline, (cell) => coloring[cell] ?? modal);
      const unseen = maskOf(canvas.baseline, (cell) => coloring[cell] === undefined);
      const id: string = `${family.name}:${name}`;
      return [id, { family, colors, unseen }] as const;
    });
  // A user's family may read the arm's vector. Ours look only at grids.
  const apply = (family: ColorFamily) =>
    COLOR_FAMILIES.includes(family)
      ? shared(family.name, examples, canvas, () => rulesOf(family))
      : rulesOf(family);
  return new Map(modal === undefined ? [] : families.flatMap(apply));
}

/** The best rule's colour stands unless the other two agree. */
function vote([best, second, third]: Grid[]): Grid {
  if (!third) return best;
  const agree = (cell: number) => second.cells[cell] === third.cells[cell];
  return gridOf(best, (cell) => (agree(cell) ? second : best).cells[cell]);
}

/** `colors` has one grid per example: the baseline where the rule predicts nothing. */
function scoreRule(examples: Example[], colors: Grid[], masks: Mask[], modal: number) {
  const count = (holds: (example: Example, cell: number, i: number) => unknown) =>
    total(examples.map((example, i) => countCells(colors[i], (cell) => holds(example, cell, i))));
  const accuracy = (among: (example: Example, cell: number) => unknown) => {
    const right = count((e, cell, i) => among(e, cell) && isRight(e, cell, i));
    return fraction(right, count(among));
  };
  const isRight = ({ output }: Example, cell: number, i: number) =>
    colors[i].cells[cell] === output.cells[cell];
  const edited = ({ edits }: Example, cell: number) => edits.cells[cell] === 1;

  return {
    accuracy: accuracy(edited),
    nonmodalRecall: accuracy((e, cell) => edited(e, cell) && e.output.cells[cell] !== modal),
    strayCells: count(
      (e, cell, i) => masks[i].cells[cell] && !edited(e, cell) && !isRight(e, cell, i),
    ),
  };
}

function fitRules(families: readonly ColorFamily[], problem: Problem): ColorPredictor {
  const { examples, query } = problem;
  const [modal] = byFrequency(editColors(examples));
  if (modal === undefined) return () => ({ ...baselineColors(problem), candidates: [] });

  const fitted = examples.map(({ canvas }) => applyRules(families, examples, canvas));
  const heldOut = examples.map((example) =>
    applyRules(families, fittingSet(problem, example), example.canvas),
  );
  // A rule that exists only thanks to the left-out pair predicts nothing on that pair.
  const colorsOf = (id: string, perExample: typeof fitted) =>
    perExample.map((rules, i) => rules.get(id)?.colors ?? examples[i].canvas.baseline);
  const onQuery = [...applyRules(families, examples, query)];

  return (masks) => {
    const scored = onQuery.map(([id, rule]) => {
      return { id, ...rule, scores: scoreRule(examples, colorsOf(id, heldOut), masks, modal) };
    });
    const ranked = rankBy(scored, ({ id, family, scores }) => [
      -(scores.accuracy ?? 0),
      -(scores.nonmodalRecall ?? 0),
      scores.strayCells,
      families.indexOf(family),
      keyDigest(TIE_BREAK, problem, id),
    ]);
    const accuracies = ranked.map(({ scores }) => scores.accuracy ?? 0);
    const close = accuracies.filter((value) => settle(accuracies[0] - value) <= ENSEMBLE_MARGIN);
    const voters = ranked.slice(0, close.length >= 3 ? 3 : 1);

    return {
      examples: examples.map((_, i) => vote(voters.map(({ id }) => colorsOf(id, fitted)[i]))),
      query: vote(voters.map(({ colors }) => colors)),
      curves: [],
      candidates: ranked.map(({ id, family, scores, colors, unseen }, rank) => ({
        id,
        family: family.name,
        sourceBinding: family.sourceBinding ?? false,
        selected: rank < voters.length,
        scores,
        query: gridKey(colors),
        unseen: gridKey(unseen),
      })),
    };
  };
}

/** A colour stage that selects among the rules of these families. */
export function colorBank(families = COLOR_FAMILIES): ColorStage {
  return {
    families: families.map(({ name }) => name),
    fit: async (problem) => fitRules(families, problem),
  };
}
