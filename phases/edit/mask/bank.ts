/** The mask stage that picks the best of many candidate masks on the conditioning pairs. */
import { gridKey, sameShape } from "../../arc/mod.ts";
import { fittingSet, shared } from "../bank.ts";
import { byFrequency, maskOf } from "../cells.ts";
import { maskFigures, rankBy } from "../figures.ts";
import { MaskLearner } from "../learner/mask-learner.ts";
import {
  type Canvas,
  type Example,
  editColors,
  keyDigest,
  type MaskStage,
  type PredictedMasks,
  type Problem,
} from "../problem.ts";
import { looksOnlyAtGrids, MASK_FAMILIES, type MaskFamily, type Masks } from "./families.ts";
import { VARIANTS } from "./morphology.ts";

const TIE_BREAK = "arc-p3d-mask-target-v3";

/** A family's masks, each in every variant, by id. */
function candidatesOf(family: MaskFamily, masks: Masks, { baseline }: Canvas) {
  const variants = family.variants === false ? ["identity"] : Object.keys(VARIANTS);
  return Object.entries(masks).flatMap(([name, plain]) => {
    const stem = `${family.name}:${name}`;
    if (!sameShape(plain, baseline) || plain.cells.some((cell) => cell > 1)) {
      throw new Error(`${stem} is not a mask of 0 and 1 in the baseline's shape`);
    }
    const plainId = `${stem}:identity`;
    return variants.map(
      (variant) =>
        [`${stem}:${variant}`, { family, plainId, mask: VARIANTS[variant](plain) }] as const,
    );
  });
}

async function selectMask(
  families: readonly MaskFamily[],
  problem: Problem,
): Promise<PredictedMasks> {
  const { examples } = problem;
  const learner = new MaskLearner(problem);

  /** Every candidate of every family, fitted on `known`, with its mask on `canvas`. */
  async function candidateMasks(known: Example[], canvas: Canvas) {
    const found = [];
    for (const family of families) {
      const fit = async () =>
        candidatesOf(family, await family.predict(known, canvas, learner), canvas);
      found.push(
        await (looksOnlyAtGrids(family) ? shared(family.name, known, canvas, fit) : fit()),
      );
    }
    return new Map(found.flat());
  }

  const onQuery = await candidateMasks(examples, problem.query);
  const onExamples = await Array.fromAsync(examples, (example) =>
    candidateMasks(fittingSet(problem, example), example.canvas),
  );

  const [modal] = byFrequency(editColors(examples));
  const gold = examples.map(({ edits }) => edits);
  const nonmodal = examples.map(({ edits, output }) =>
    maskOf(edits, (cell) => edits.cells[cell] === 1 && output.cells[cell] !== modal),
  );
  const scored = [...onQuery].map(([id, { family, plainId, mask }]) => {
    // A candidate that exists only thanks to the left-out pair predicts nothing on that pair.
    const masks = gold.map((edits, i) => onExamples[i].get(id)?.mask ?? maskOf(edits, () => false));
    const { f1, precision, massError, overEdit } = maskFigures(masks, gold);
    const nonmodalRecall = maskFigures(masks, nonmodal).recall;
    const scores = { f1, nonmodalRecall, precision, massError, overEdit };
    return { id, family, plainId, mask, masks, scores };
  });

  const ranked = rankBy(scored, ({ id, family, scores }) => [
    -(scores.f1 ?? 0),
    -(scores.nonmodalRecall ?? 0),
    -(scores.precision ?? 0),
    scores.massError ?? 0,
    scores.overEdit ?? 0,
    families.indexOf(family),
    keyDigest(TIE_BREAK, problem, id),
  ]);
  return {
    examples: ranked[0].masks,
    query: ranked[0].mask,
    curves: learner.curves,
    candidates: ranked.map(({ id, family, plainId, mask, scores }) => ({
      id,
      family: family.name,
      plainId,
      sourceBinding: family.sourceBinding ?? false,
      scores,
      query: gridKey(mask),
    })),
  };
}

/** A mask stage that selects among the candidates of these families. */
export function maskBank(families = MASK_FAMILIES): MaskStage {
  return {
    families: families.map(({ name }) => name),
    fit: (problem) => selectMask(families, problem),
  };
}
