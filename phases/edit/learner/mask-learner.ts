/** The mask MLP: for each cell, the probability that it is edited. */
import { binaryCrossEntropyWithLogits, portable } from "../../../engine/mod.ts";
import { total } from "../../run/mod.ts";
import { perCell } from "../cells.ts";
import { type Canvas, type Curve, type Example, editColors, type Problem } from "../problem.ts";
import { Initial } from "./initial.ts";
import { curvePoints, fit, type Objective } from "./train.ts";

export const THRESHOLDS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

export function maskObjective(examples: readonly Example[]): Objective {
  const labels = examples.flatMap(({ edits }) => [...edits.cells]);
  const edited = total(labels);
  const posWeight = Math.min(Math.max((labels.length - edited) / Math.max(1, edited), 1), 20);
  return {
    samples: examples.map(({ canvas, edits }) => ({ canvas, cells: [...edits.cells.keys()] })),
    labels,
    outputs: 1,
    dropout: 0,
    loss: (logits, edits) => binaryCrossEntropyWithLogits(logits.squeeze(1), edits, { posWeight }),
  };
}

/** Trains once for each set of a problem's examples, always from the same first weights. */
export class MaskLearner {
  readonly curves: Curve[] = [];
  readonly #initial: Initial;
  readonly #canvases: Canvas[];
  /** By the pairs trained on: logits on each of the canvases. */
  readonly #logits = new Map<string, number[][]>();

  constructor(private readonly problem: Problem) {
    this.#initial = new Initial(problem, "mask");
    this.#canvases = [problem.query, ...problem.examples.map(({ canvas }) => canvas)];
  }

  /** `canvas` is the problem's query or one of its examples. With no edit to learn from, zeros. */
  async probabilities(examples: Example[], canvas: Canvas): Promise<number[]> {
    const key = examples.map(({ pair }) => pair).join();
    const logits = this.#logits.get(key) ?? (await this.#train(examples));
    this.#logits.set(key, logits);
    if (editColors(examples).length === 0) return perCell(canvas.baseline, () => 0);
    return logits[this.#canvases.indexOf(canvas)].map((logit) => 1 / (1 + portable.exp(-logit)));
  }

  async #train(examples: Example[]): Promise<number[][]> {
    if (examples.length === 0) return [];
    const { maxSteps, examples: all } = this.problem;
    const trained = await fit(maskObjective(examples), this.#initial, maxSteps, this.#canvases);
    const leftOut = all.find((example) => !examples.includes(example))?.pair ?? null;
    this.curves.push({ model: "mask", leftOut, points: curvePoints(trained.losses) });
    return trained.logits;
  }
}
