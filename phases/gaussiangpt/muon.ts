/**
 * The Muon that GaussianGPT is trained with, in float32. It departs from PyTorch's, and so from the
 * engine's, in three ways: Polar Express (arXiv 2505.16932) orthogonalises the momentum, NorMuon
 * (arXiv 2510.05491) evens out its rows, and the decay spares the weights that the update enlarges.
 */

import {
  assign,
  compile,
  elementwise,
  formula,
  Optimizer,
  type Shape,
  type StateDict,
  type Tensor,
  tidy,
} from "../../engine/mod.ts";

const DEFAULTS = {
  lr: 0.02,
  /** How much of the velocity a step keeps. */
  momentum: 0.95,
  /** How much of each row's mean square a step keeps. */
  beta2: 0.95,
  /** Where it acts, a step shrinks a weight by its rate times this. */
  weightDecay: 0.2,
};

/** Each round sends every singular value s to as + bs³ + cs⁵, with these a, b and c. */
const POLAR_EXPRESS = [
  [8.156554524902461, -22.48329292557795, 15.878769915207462],
  [4.042929935166739, -2.808917465908714, 0.5000178451051316],
  [3.8916678022926607, -2.772484153217685, 0.5060648178503393],
  [3.285753657755655, -2.3681294933425376, 0.46449024233003106],
  [2.3465413258596377, -1.7097828382687081, 0.42323551169305323],
];
/** The least divisor. A new model's projections are 0, so most of its first gradients are too. */
const TINY = 1e-10;

const MIX = formula((a, x, b, y) => a.mul(x).add(b.mul(y)));
const mix = elementwise("mix", (a, x, b, y) => MIX.of(a, x, b, y));
const belowUnitNorm = elementwise("belowUnitNorm", (x, squares) =>
  x.div(squares.sqrt().mul(1.02).add(1e-6)),
);
const over = elementwise("over", (x, y) => x.div(y.max(TINY)));
const STEP = formula((weight, direction, scale, rate, decay) => {
  const update = direction.mul(scale);
  return weight.sub(rate.mul(update.mul(weight).ifLess(0, update, update.add(decay.mul(weight)))));
});

/** NorMuon keeps one mean square for each row, or for each column of a wide matrix. */
const averagedAxis = ([rows, columns]: Shape): number => (rows >= columns ? 1 : 0);

const orthogonalise = compile((matrix: Tensor): Tensor => {
  const tall = matrix.shape[0] > matrix.shape[1]; // Use the smaller of the two Gram matrices.
  const round = (x: Tensor, [a, b, c]: number[]): Tensor =>
    tidy(() => {
      const gram = tall ? x.transpose().matmul(x) : x.matmul(x.transpose());
      const factor = mix(b, gram, c, gram.matmul(gram));
      return mix(a, x, 1, tall ? x.matmul(factor) : factor.matmul(x));
    });
  return POLAR_EXPRESS.reduce(round, belowUnitNorm(matrix, matrix.square().sum()));
});

/** For matrices only. The official code gives the other parameters to an `AdamW`. */
export class OfficialMuon extends Optimizer {
  /** A schedule may change these between steps. */
  readonly options: typeof DEFAULTS;

  constructor(parameters: readonly Tensor[], options: Partial<typeof DEFAULTS> = {}) {
    super(parameters, ["velocity", "meanSquare"], (shape, average) => {
      if (shape.length !== 2) throw new RangeError(`Muon: [${shape.join(", ")}] is not a matrix`);
      return average === "velocity" ? shape : shape.with(averagedAxis(shape), 1);
    });
    const unknown = Object.keys(options).find((name) => !(name in DEFAULTS));
    if (unknown) throw new TypeError(`OfficialMuon has no option ${unknown}`);
    this.options = { ...DEFAULTS, ...options };
  }

  protected update(weight: Tensor, grad: Tensor, { velocity, meanSquare }: StateDict): void {
    const { lr, momentum, beta2, weightDecay } = this.options;
    const blend = [momentum, velocity, 1 - momentum, grad];
    assign(velocity, MIX, blend);
    const direction = orthogonalise(mix(...blend)); // Blending again looks one step ahead.

    // Each row is divided by its usual size, and the whole is brought back to the norm that it had.
    const squares = direction.square().mean(averagedAxis(weight.shape), true);
    assign(meanSquare, MIX, [beta2, meanSquare, 1 - beta2, squares]);
    const restoring = over(squares.sum(), over(squares, meanSquare).sum());
    const scale = over(restoring, meanSquare).sqrt();

    const [rows, columns] = weight.shape;
    const rate = lr * Math.sqrt(Math.max(1, rows / columns));
    assign(weight, STEP, [weight, direction, scale, rate, weightDecay]);
  }
}
