/** The mask stage that picks the best of many candidate masks on the conditioning pairs. */
import { gridKey, sameShape } from "../../arc/mod.ts";
import { byFrequency, type Mask, maskOf } from "../cells.ts";
import { maskFigures, overlap } from "../figures.ts";
import { MaskLearner } from "../learner/mask-learner.ts";
import {
  type Canvas,
  type Example,
  editColors,
  fittingSet,
  keyDigest,
  type Problem,
} from "../problem.ts";
import { rankBy } from "../ranking.ts";
import { SharedWork } from "../shared.ts";
import type { MaskStage, PredictedMasks } from "../stages.ts";
import { looksOnlyAtGrids, MASK_FAMILIES, type MaskFamily } from "./families.ts";
import { VARIANTS } from "./morphology.ts";

const TIE_BREAK = "arc-p3d-mask-target-v3";

type Candidates = [id: string, { family: MaskFamily; plainId: string; mask: Mask }][];

async function candidatesOf(
  family: MaskFamily,
  examples: Example[],
  canvas: Canvas,
  learner: MaskLearner,
): Promise<Candidates> {
  const variants = family.variants === false ? ["identity"] : Object.keys(VARIANTS);
  const masks = Object.entries(await family.predict(examples, canvas, learner));
  return masks.flatMap(([name, mask]): Candidates => {
    if (!fits(mask, canvas)) {
      throw new Error(`${family.name}:${name} is not a mask of 0 and 1 in the baseline's shape`);
    }
    const id = (variant: string) => `${family.name}:${name}:${variant}`;
    const plainId = id("identity");
    return variants.map((variant) => [
      id(variant),
      { family, plainId, mask: VARIANTS[variant](mask) },
    ]);
  });
}

const shared = new SharedWork<Promise<Candidates>>();

/** Every candidate of every family, fitted on `examples`, with its mask on `canvas`. */
async function candidateMasks(
  families: readonly MaskFamily[],
  examples: Example[],
  canvas: Canvas,
  learner: MaskLearner,
) {
  const found: Candidates = [];
  for (const family of families) {
    const compute = () => candidatesOf(family, examples, canvas, learner);
    const isShared = looksOnlyAtGrids(family);
    found.push(
      ...(await (isShared ? shared.get(family.name, examples, canvas, compute) : compute())),
    );
  }
  return new Map(found);
}

function fits(mask: Mask, { baseline }: Canvas): boolean {
  return sameShape(mask, baseline) && mask.cells.every((cell) => cell <= 1);
}

async function selectMask(
  families: readonly MaskFamily[],
  problem: Problem,
): Promise<PredictedMasks> {
  const { examples } = problem;
  const learner = new MaskLearner(problem);
  const onQuery = await candidateMasks(families, examples, problem.query, learner);
  const onExamples: (typeof onQuery)[] = [];
  for (const example of examples) {
    const others = fittingSet(problem, example);
    onExamples.push(await candidateMasks(families, others, example.canvas, learner));
  }

  const [modal] = byFrequency(editColors(examples));
  const gold = examples.map(({ edits }) => edits);
  const nonmodal = examples.map(({ edits, output }) =>
    maskOf(edits, (cell) => edits.cells[cell] === 1 && output.cells[cell] !== modal),
  );
  const scored = [...onQuery].map(([id, { family, plainId, mask }]) => {
    // A candidate that exists only thanks to the left-out pair predicts nothing on that pair.
    const masks = gold.map((edits, i) => onExamples[i].get(id)?.mask ?? maskOf(edits, () => false));
    const { f1, precision, massError, overEdit } = maskFigures(overlap(masks, gold));
    const nonmodalRecall = maskFigures(overlap(masks, nonmodal)).recall;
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
